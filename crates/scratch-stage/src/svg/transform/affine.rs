//! Affine matrices in 64 bits, and Scratch's reading of the `transform` attribute.

use std::fmt;

pub(super) type Point = [f64; 2];

/// The coefficients `a` to `f` of SVG's `matrix()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Affine(pub(super) [f64; 6]);

impl Affine {
    pub(super) const IDENTITY: Affine = Affine([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// Parses a transform list. Unlike a browser, Scratch skips a function that follows a comma, and takes a
    /// vertical scale of 0 to be the horizontal one.
    pub(super) fn parse(text: &str) -> Affine {
        let functions = text.split(')').filter_map(|function| function.split_once('('));
        functions.fold(Affine::IDENTITY, |matrix, (name, arguments)| {
            let words = arguments.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
            let mut numbers = words.map(parse_float);
            let values: [f64; 6] = std::array::from_fn(|_| numbers.next().unwrap_or(f64::NAN));
            let get_or = |index: usize, default| if values[index].abs() > 0.0 { values[index] } else { default };
            let angle = values[0] * std::f64::consts::PI / 180.0;
            matrix.multiply(match name.trim() {
                "matrix" => Affine(values),
                "translate" => Affine::translation([values[0], get_or(1, 0.0)]),
                "scale" => Affine([values[0], 0.0, 0.0, get_or(1, values[0]), 0.0, 0.0]),
                "skewX" => Affine([1.0, 0.0, angle.tan(), 1.0, 0.0, 0.0]),
                "skewY" => Affine([1.0, angle.tan(), 0.0, 1.0, 0.0, 0.0]),
                "rotate" => {
                    let (center, (sin, cos)) = ([get_or(1, 0.0), get_or(2, 0.0)], angle.sin_cos());
                    Affine::translation(center)
                        .multiply(Affine([cos, sin, -sin, cos, 0.0, 0.0]))
                        .multiply(Affine::translation(center.map(|t| -t)))
                }
                _ => Affine::IDENTITY,
            })
        })
    }

    fn translation([x, y]: Point) -> Affine {
        Affine([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// Returns the matrix that applies `inner` and then `self`.
    pub(super) fn multiply(self, inner: Affine) -> Affine {
        let [x_axis, y_axis, origin] = [0, 2, 4].map(|index| [inner.0[index], inner.0[index + 1]]);
        let ([a, b], [c, d], [e, f]) = (self.map_vector(x_axis), self.map_vector(y_axis), self.map_point(origin));
        Affine([a, b, c, d, e, f])
    }

    pub(super) fn map_vector(self, [x, y]: Point) -> Point {
        [0, 1].map(|axis| self.0[axis] * x + self.0[axis + 2] * y)
    }

    pub(super) fn map_point(self, point: Point) -> Point {
        let [x, y] = self.map_vector(point);
        [x + self.0[4], y + self.0[5]]
    }

    pub(super) fn determinant(self) -> f64 {
        let [a, b, c, d, ..] = self.0;
        a * d - b * c
    }

    /// Returns the quadratic mean of the scale factors along and across the transformed x axis.
    pub(super) fn mean_scale(self) -> f64 {
        let [a, b, c, d, ..] = self.0;
        let along = a.hypot(b);
        quadratic_mean(along, if along == 0.0 { c.hypot(d) } else { self.determinant() / along })
    }
}

impl fmt::Display for Affine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, e, f] = self.0;
        write!(formatter, "matrix({a} {b} {c} {d} {e} {f})")
    }
}

pub(super) fn quadratic_mean(a: f64, b: f64) -> f64 {
    ((a * a + b * b) / 2.0).sqrt()
}

/// JavaScript's `parseFloat`: the number that `text` starts with, or NaN.
pub(super) fn parse_float(text: &str) -> f64 {
    svgtypes::LengthListParser::from(text).next().and_then(Result::ok).map_or(f64::NAN, |length| length.number)
}
