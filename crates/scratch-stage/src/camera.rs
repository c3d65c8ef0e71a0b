//! The view of TurboWarp's Camera extension.

use crate::geometry::Matrix;

/// Moves, scales and rotates the whole view, backdrop and pen layer included. Collision between drawables is in
/// world coordinates, and ignores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The world point at the centre of the view.
    pub position: [f64; 2],
    /// In percent.
    pub zoom: f64,
    /// In degrees. 90 is upright.
    pub direction: f64,
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { position: [0.0; 2], zoom: 100.0, direction: 90.0 }
    }
}

impl Camera {
    /// Returns the world position of the mouse, when it is at stage position `point`.
    pub fn to_world_position(&self, point: [f64; 2]) -> [f64; 2] {
        self.translate_point(point, [0.0; 2], 1.0)
    }

    /// Like [`Self::to_world_position`], in pixels from the top left of a stage of twice `half_stage`.
    pub(crate) fn to_world_client_position(self, point: [f64; 2], half_stage: [f64; 2]) -> [f64; 2] {
        self.translate_point(point, half_stage, -1.0)
    }

    /// Under rotation this is not the inverse of the view matrix. It reproduces the extension's result.
    fn translate_point(&self, point: [f64; 2], center: [f64; 2], y_sign: f64) -> [f64; 2] {
        let offset = [self.position[0], self.position[1] * y_sign];
        let [x, y] =
            [0, 1].map(|axis| (point[axis] - center[axis]) / (self.zoom / 100.0) + center[axis] + offset[axis]);
        if (self.direction - 90.0) % 360.0 == 0.0 {
            return [x, y];
        }
        let [pivot_x, pivot_y] = [0, 1].map(|axis| self.position[axis] + center[axis]);
        let (dx, dy, [cos, sin]) = (x - pivot_x, y - pivot_y, self.compute_rotation());
        [cos * dx + sin * dy + pivot_x, cos * dy - sin * dx + pivot_y]
    }

    fn compute_rotation(&self) -> [f64; 2] {
        let radians = (90.0 - self.direction) / 180.0 * std::f64::consts::PI;
        [radians.cos(), radians.sin()]
    }

    /// Returns `matrix`, whose image is in world coordinates, followed by the view transform.
    pub fn transform_matrix(&self, matrix: Matrix) -> Matrix {
        let [cos, sin] = self.compute_rotation().map(|t| t * (self.zoom / 100.0));
        let rotate = |[x, y]: [f64; 2]| [cos * x + sin * y, cos * y - sin * x].map(|t| t as f32);
        let [x_axis, y_axis, [x, y]] = matrix.to_f64();
        Matrix {
            x_axis: rotate(x_axis),
            y_axis: rotate(y_axis),
            origin: rotate([x - self.position[0], y - self.position[1]]),
        }
    }
}
