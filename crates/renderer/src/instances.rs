//! The vertex and instance data of each shader.

use bytemuck::{Pod, Zeroable};
use scratch_stage::{Appearance, BlendMode, Camera, Effect, Matrix, PixelRect, Stroke};

/// A pixel whose centre is on a costume's bottom edge is covered in WebGL, and one on the top edge in wgpu. Lowering
/// the costume by one step of a rasteriser's subpixel grid gives WebGL's result.
const TIE_BREAK: f64 = 1.0 / 256.0;

/// The fields are described in `quad.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    corner: [f32; 2],
    axes: [[f32; 2]; 2],
    clip: [f32; 4],
    color_effects: [f32; 4],
    distortion: [f32; 3],
    cell_count: [f32; 2],
}

impl Quad {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 6] = wgpu::vertex_attr_array![
        0 => Float32x2, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x3, 5 => Float32x2
    ];

    pub(crate) const WHOLE_STAGE: Quad = Quad {
        corner: [-1.0, 1.0],
        axes: [[2.0, 0.0], [0.0, -2.0]],
        clip: [-1.0, -1.0, 1.0, 1.0],
        color_effects: [0.0, 0.0, 0.0, 1.0],
        distortion: [-1.0, 0.0, 0.0],
        cell_count: [0.0; 2],
    };

    /// Creates an axis-aligned quad from its top left `corner` and its `size`, in stage units.
    pub(crate) fn from_rect(corner: [f64; 2], size: [f64; 2], half_stage: [f64; 2]) -> Quad {
        let [width, height] = to_clip_space(size, half_stage);
        Quad { corner: to_clip_space(corner, half_stage), axes: [[width, 0.0], [0.0, -height]], ..Quad::WHOLE_STAGE }
    }

    pub(crate) fn from_appearance(appearance: &Appearance, half_stage: [f64; 2]) -> Quad {
        let matrix = appearance.matrix;
        let [x_axis, y_axis, origin] =
            [matrix.x_axis, matrix.y_axis, matrix.origin].map(|column| column.map(f64::from));
        let mut corner = [0, 1].map(|i| origin[i] + (x_axis[i] - y_axis[i]) / 2.0);
        corner[1] -= TIE_BREAK;
        let get = |effect| appearance.effects.get(effect);
        let get_or = |effect, default: f32| get(effect).map_or(default, |parameter| parameter as f32);
        let cell_count = |side| appearance.costume_size().map(|length| (length / side) as f32);
        Quad {
            corner: to_clip_space(corner, half_stage),
            axes: [x_axis.map(|t| -t), y_axis].map(|axis| to_clip_space(axis, half_stage)),
            color_effects: [
                get_or(Effect::Color, 0.0),
                f32::from(get(Effect::Color).is_some()),
                get_or(Effect::Brightness, 0.0),
                get_or(Effect::Ghost, 1.0),
            ],
            distortion: [get_or(Effect::Fisheye, -1.0), get_or(Effect::Whirl, 0.0), get_or(Effect::Mosaic, 0.0)],
            cell_count: get(Effect::Pixelate).map_or([0.0; 2], cell_count),
            ..Quad::WHOLE_STAGE
        }
    }

    /// Returns the quad as `camera` sees it.
    pub(crate) fn through_camera(self, camera: Option<Camera>, half_stage: [f64; 2]) -> Quad {
        let Some(camera) = camera else { return self };
        let [x_axis, y_axis, origin] = [self.axes[0], self.axes[1], self.corner]
            .map(|point| [0, 1].map(|axis| point[axis] * half_stage[axis] as f32));
        let matrix = camera.transform_matrix(Matrix { x_axis, y_axis, origin });
        let [x_axis, y_axis, corner] =
            [matrix.x_axis, matrix.y_axis, matrix.origin].map(|point| to_clip_space(point.map(f64::from), half_stage));
        Quad { corner, axes: [x_axis, y_axis], ..self }
    }

    pub(crate) fn with_clip(self, clip: PixelRect, half_stage: [f64; 2]) -> Quad {
        let [[left, bottom], [right, top]] = [[clip.left, clip.bottom], [clip.right, clip.top]]
            .map(|corner| to_clip_space(corner.map(f64::from), half_stage));
        Quad { clip: [left, bottom, right, top], ..self }
    }
}

fn to_clip_space(point: [f64; 2], half_stage: [f64; 2]) -> [f32; 2] {
    [0, 1].map(|axis| (point[axis] / half_stage[axis]) as f32)
}

/// The fields are described in `stroke.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Capsule {
    ends: [[f32; 2]; 2],
    color: [f32; 4],
    radii: [f32; 2],
    pixels_to_clip: [f32; 2],
}

impl Capsule {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2, 3 => Float32x2];

    /// `zoom` is the layer's pixels per stage unit.
    pub(crate) fn new(stroke: &Stroke, blend_mode: BlendMode, zoom: f32, half_stage: [f64; 2]) -> Capsule {
        let radius = stroke.pen.diameter * zoom / 2.0 + 0.5;
        let margin = if blend_mode == BlendMode::Mask { Stroke::QUAD_MARGIN as f32 } else { 0.0 };
        Capsule {
            ends: [stroke.from, stroke.to].map(|end| end.map(|t| t * zoom)),
            color: stroke.color().map(|channel| channel / 255.0),
            radii: [radius, radius + margin],
            pixels_to_clip: half_stage.map(|half| 1.0 / (half as f32 * zoom)),
        }
    }
}

/// The fields are described in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshVertex {
    pub(crate) position: [f32; 2],
    pub(crate) color: [f32; 4],
}

impl MeshVertex {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x4];
}
