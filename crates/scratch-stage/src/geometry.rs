//! Rectangles and affine matrices, rounded as Scratch rounds them.

/// A rectangle in stage coordinates, where y grows upwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The minimum x.
    pub left: f64,
    /// The maximum x.
    pub right: f64,
    /// The minimum y.
    pub bottom: f64,
    /// The maximum y.
    pub top: f64,
}

impl Rect {
    pub(crate) fn from_points(points: impl Iterator<Item = [f64; 2]>) -> Rect {
        let mut rect =
            Rect { left: f64::INFINITY, right: f64::NEG_INFINITY, bottom: f64::INFINITY, top: f64::NEG_INFINITY };
        for [x, y] in points {
            rect.left = if x < rect.left { x } else { rect.left };
            rect.right = if x > rect.right { x } else { rect.right };
            rect.bottom = if y < rect.bottom { y } else { rect.bottom };
            rect.top = if y > rect.top { y } else { rect.top };
        }
        rect
    }

    #[inline]
    pub(crate) fn from_center([x, y]: [f64; 2], [half_width, half_height]: [f64; 2]) -> Rect {
        Rect { left: x - half_width, right: x + half_width, bottom: y - half_height, top: y + half_height }
    }

    pub(crate) fn contains(&self, [x, y]: [f64; 2]) -> bool {
        self.left <= x && x <= self.right && self.bottom <= y && y <= self.top
    }

    /// Clamps every edge to the stage. A rectangle outside it collapses onto its border.
    pub(crate) fn clamped(&self, [half_width, half_height]: [f64; 2]) -> Rect {
        Rect {
            left: self.left.clamp(-half_width, half_width),
            right: self.right.clamp(-half_width, half_width),
            bottom: self.bottom.clamp(-half_height, half_height),
            top: self.top.clamp(-half_height, half_height),
        }
    }

    pub(crate) fn round_out(&self) -> PixelRect {
        if (self.left + self.bottom).is_nan() {
            return PixelRect::EMPTY;
        }
        PixelRect { left: floor(self.left), right: ceil(self.right), bottom: floor(self.bottom), top: ceil(self.top) }
    }
}

/// A rectangle with integer stage coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelRect {
    /// The minimum x.
    pub left: i32,
    /// The maximum x.
    pub right: i32,
    /// The minimum y.
    pub bottom: i32,
    /// The maximum y.
    pub top: i32,
}

impl PixelRect {
    /// Intersects no rectangle, and is the identity of `union`.
    pub(crate) const EMPTY: PixelRect = PixelRect { left: i32::MAX, right: i32::MIN, bottom: i32::MAX, top: i32::MIN };

    /// Returns whether the rectangles share a point, edges included.
    #[inline]
    pub(crate) fn intersects(&self, other: &PixelRect) -> bool {
        // Without short-circuiting, the caller has one predictable branch and not four unpredictable ones.
        (self.left <= other.right)
            & (other.left <= self.right)
            & (self.bottom <= other.top)
            & (other.bottom <= self.top)
    }

    pub(crate) fn intersection(&self, other: &PixelRect) -> PixelRect {
        PixelRect {
            left: self.left.max(other.left),
            right: self.right.min(other.right),
            bottom: self.bottom.max(other.bottom),
            top: self.top.min(other.top),
        }
    }

    pub(crate) fn union(&self, other: &PixelRect) -> PixelRect {
        PixelRect {
            left: self.left.min(other.left),
            right: self.right.max(other.right),
            bottom: self.bottom.min(other.bottom),
            top: self.top.max(other.top),
        }
    }
}

/// An affine transform, stored in 32 bits and applied in 64.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matrix {
    /// The image of the unit vector along x.
    pub x_axis: [f32; 2],
    /// The image of the unit vector along y.
    pub y_axis: [f32; 2],
    /// The image of (0, 0).
    pub origin: [f32; 2],
}

impl Matrix {
    /// Returns the linear part of the map from a costume's unit square to the stage, and the offset of its origin
    /// from the sprite's position. `rotation` comes from [`compute_rotation`], and `scale` is in percent.
    #[inline]
    pub(crate) fn from_placement(
        size: [f64; 2],
        rotation_center: [f64; 2],
        rotation: [f32; 2],
        scale: [f32; 2],
    ) -> (Matrix, [f64; 2]) {
        let scaled = |length: f64, axis: usize| round_to_f32(length * f64::from(scale[axis]) / 100.0);
        let [width, height] = [0, 1].map(|axis| scaled(size[axis], axis));
        let [right, down] = [0, 1].map(|axis| scaled(rotation_center[axis] - size[axis] / 2.0, axis));
        let [cos, sin] = rotation.map(f64::from);
        let matrix = Matrix {
            x_axis: [(width * cos) as f32, (width * sin) as f32],
            y_axis: [(height * -sin) as f32, (height * cos) as f32],
            origin: [0.0; 2],
        };
        (matrix, [cos * right + sin * down, sin * right - cos * down])
    }

    /// Returns the matrix of an unrotated layer of `size` that is centred on the stage.
    pub(crate) fn for_layer(size: [f64; 2]) -> Matrix {
        let center = size.map(|side| side / 2.0);
        let (matrix, offset) = Matrix::from_placement(size, center, compute_rotation(90.0), [100.0; 2]);
        matrix.with_origin(offset)
    }

    #[inline]
    pub(crate) fn with_origin(self, [x, y]: [f64; 2]) -> Matrix {
        Matrix { origin: [x as f32, y as f32], ..self }
    }

    #[inline]
    pub(crate) fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x_axis, y_axis, origin] = self.to_f64();
        [0, 1].map(|axis| x * x_axis[axis] + y * y_axis[axis] + origin[axis])
    }

    #[inline]
    pub(crate) fn to_f64(self) -> [[f64; 2]; 3] {
        [self.x_axis, self.y_axis, self.origin].map(|column| column.map(f64::from))
    }

    /// Returns the columns of the inverse, unrounded. They are not finite if the matrix is singular.
    pub(crate) fn inverse_columns(&self) -> [[f64; 2]; 3] {
        let [[a, b], [c, d], [x, y]] = self.to_f64();
        let factor = 1.0 / (a * d - c * b);
        [[d, -b], [-c, a], [c * y - x * d, x * b - a * y]].map(|column| column.map(|n| factor * n))
    }

    /// Returns half the width and height of the transformed unit square's bounding box.
    pub(crate) fn half_extent(&self) -> [f64; 2] {
        let [x_axis, y_axis, _] = self.to_f64();
        [0, 1].map(|i| (0.5 * x_axis[i]).abs() + (0.5 * y_axis[i]).abs())
    }
}

/// Returns the cosine and sine of the rotation for `direction`. Scratch's unit square is flipped on both axes, so an
/// upright sprite is rotated by 180 degrees.
pub(crate) fn compute_rotation(direction: f64) -> [f32; 2] {
    let angle = (270.0 - direction) * std::f64::consts::PI / 180.0;
    [angle.cos() as f32, angle.sin() as f32]
}

/// Rounds `value` as storing it in a `Float32Array` does.
#[inline]
pub(crate) fn round_to_f32(value: f64) -> f64 {
    f64::from(value as f32)
}

/// JavaScript's `Math.round`: ties round towards positive infinity.
#[inline]
pub(crate) fn round_half_up(value: f64) -> f64 {
    // Adding and subtracting this rounds to the nearest integer, with ties to even.
    const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;
    let nearest = if value.abs() < 1e15 { value + ROUNDING_BIAS - ROUNDING_BIAS } else { value.floor() };
    if value - nearest >= 0.5 { nearest + 1.0 } else { nearest }
}

/// Rounds down, saturating. `f64::floor` is a library call on baseline x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(value < f64::from(truncated)))
}

/// Rounds up, saturating.
#[inline]
pub(crate) fn ceil(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_add(i32::from(value > f64::from(truncated)))
}

/// Clips `span` to the x for which `slope * x + offset` lies in `range`. An empty result has its start above its end.
#[inline]
pub(crate) fn clip_span(span: [f64; 2], slope: f64, offset: f64, range: [f64; 2]) -> [f64; 2] {
    if slope == 0.0 {
        let inside = range[0] <= offset && offset <= range[1];
        return if inside { span } else { [1.0, -1.0] };
    }
    let [a, b] = range.map(|limit| (limit - offset) / slope);
    let [low, high] = if slope > 0.0 { [a, b] } else { [b, a] };
    [if low > span[0] { low } else { span[0] }, if high < span[1] { high } else { span[1] }]
}

/// Returns the integers in the closed interval from `low` to `high`.
#[inline]
pub(crate) fn integers_within([low, high]: [f64; 2]) -> std::ops::Range<i32> {
    ceil(low)..floor(high).saturating_add(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_towards_positive_infinity() {
        let rounded = [0.5, -0.5, -1.5, 0.499_999_999_999_999_94, 1e12 + 0.5].map(round_half_up);
        assert_eq!(rounded, [1.0, 0.0, -1.0, 0.0, 1e12 + 1.0]);
    }
}
