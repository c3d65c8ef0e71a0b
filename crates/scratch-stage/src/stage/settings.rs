//! The settings that a project can change while it runs.

use super::Stage;
use crate::camera::Camera;
use crate::image_buffer::Image;

impl Stage {
    /// Sets the width and height, clamped to the valid range. The pen layer is stretched, and nothing else moves.
    pub fn set_size(&mut self, size: [u32; 2]) {
        let size = size.map(|side| side.clamp(1, Image::MAX_SIDE));
        if size != [self.options.width, self.options.height] {
            [self.options.width, self.options.height] = size;
            self.half_size = size.map(|side| f64::from(side) / 2.0);
            self.pen.resize(size, &mut self.costumes);
        }
    }

    /// Returns how far the centre has moved from the top left corner since the stage was created.
    pub fn get_center_shift(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.half_size[axis] - self.initial_half_size[axis])
    }

    /// Sets both [`StageOptions::fencing`](super::StageOptions::fencing) and the size limits. No sprite changes.
    pub fn set_fencing(&mut self, is_enabled: bool) {
        (self.options.fencing, self.options.size_limits) = (is_enabled, is_enabled);
    }

    /// Sets [`StageOptions::high_quality_pen`](super::StageOptions::high_quality_pen). It applies to each sprite from
    /// its next move.
    pub fn set_high_quality_pen(&mut self, is_enabled: bool) {
        if std::mem::replace(&mut self.options.high_quality_pen, is_enabled) != is_enabled {
            self.drawables.iter_mut().for_each(|drawable| drawable.set_position_rounding(!is_enabled));
        }
    }

    /// Takes the size, the limits and the camera of `other`.
    pub fn copy_options_from(&mut self, other: &Stage) {
        self.set_size([other.options.width, other.options.height]);
        self.set_high_quality_pen(other.options.high_quality_pen);
        (self.options.fencing, self.options.size_limits) = (other.options.fencing, other.options.size_limits);
        self.camera = other.camera;
    }

    /// Sets the camera. From the first call on, bubbles are no longer kept on the stage.
    pub fn set_camera(&mut self, camera: Camera) {
        self.camera = Some(camera);
    }

    /// Returns the camera, unless it changes nothing. [`Self::scene`] has already applied it to costumes.
    pub fn get_camera(&self) -> Option<Camera> {
        self.camera.filter(|&camera| camera != Camera::default())
    }

    /// Sets the colour behind the backdrop.
    pub fn set_background_color(&mut self, rgb: [u8; 3]) {
        self.background_color = rgb;
    }

    /// Returns the opaque colour behind the backdrop, which is white by default.
    pub fn get_background_color(&self) -> [u8; 4] {
        let [red, green, blue] = self.background_color;
        [red, green, blue, u8::MAX]
    }
}
