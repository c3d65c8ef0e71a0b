//! Applies a matrix to path data, with Scratch's rounding and its departures from the SVG grammar.

use std::fmt::Write;

use super::affine::{Affine, Point};

/// Returns `data` transformed by `matrix`. A missing or undefined number is written as `NaN`, where a renderer
/// stops reading the path.
pub(super) fn transform_path(data: &str, matrix: Affine) -> String {
    let mut writer = PathWriter { matrix, output: String::with_capacity(data.len() * 2) };
    let (mut current, mut start, mut control) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    let mut previous_command = ' ';
    let mut numbers = Vec::new();
    let is_command = |character: char| "mlhvcsqtaz".contains(character.to_ascii_lowercase());
    for (letter, operands) in data.matches(is_command).zip(data.split(is_command).skip(1)) {
        let letter = char::from(letter.as_bytes()[0]);
        let command = letter.to_ascii_lowercase();
        if previous_command == 'z' && !matches!(command, 'm' | 'z') {
            // Scratch leaves the start of this subpath untransformed.
            writer.output.push('M');
            writer.write_numbers(&current);
        }
        let operand_count = match command {
            'z' => {
                writer.output.push('Z');
                (current, previous_command) = (start, command);
                continue;
            }
            'h' | 'v' => 1,
            's' | 'q' => 4,
            'c' => 6,
            'a' => 7,
            _ => 2,
        };
        read_numbers(operands, &mut numbers);
        numbers.resize(numbers.len().next_multiple_of(operand_count), f64::NAN);
        for (repetition, values) in numbers.chunks(operand_count).enumerate() {
            let origin = if letter == command { current } else { [0.0; 2] };
            let get_point = |index: usize| [values[index] + origin[0], values[index + 1] + origin[1]];
            let reflect_after = |commands: [char; 2]| match commands.contains(&previous_command) {
                true => [0, 1].map(|axis| 2.0 * current[axis] - control[axis]),
                false => current,
            };
            let end = match command {
                'h' => [values[0] + origin[0], current[1]],
                'v' => [current[0], values[0] + origin[1]],
                _ => get_point(operand_count - 2),
            };
            match command {
                'm' if repetition == 0 => {
                    start = end;
                    writer.write_segment('M', &[end]);
                }
                'c' | 's' => {
                    let first = if command == 'c' { get_point(0) } else { reflect_after(['c', 's']) };
                    control = get_point(operand_count - 4);
                    writer.write_segment('C', &[first, control, end]);
                }
                'q' | 't' => {
                    control = if command == 'q' { get_point(0) } else { reflect_after(['q', 't']) };
                    writer.write_segment('Q', &[control, end]);
                }
                'a' if matrix.determinant() != 0.0 => writer.write_arc(values, end),
                _ => writer.write_segment('L', &[end]),
            }
            (current, previous_command) = (end, command);
        }
    }
    writer.output
}

/// Replaces `numbers` with those in `text`. Scratch does not split arc flags that have no separator.
fn read_numbers(text: &str, numbers: &mut Vec<f64>) {
    numbers.clear();
    numbers.extend(svgtypes::NumberListParser::from(text.trim_start_matches([',', ' '])).map_while(Result::ok));
}

struct PathWriter {
    matrix: Affine,
    output: String,
}

impl PathWriter {
    /// Writes `numbers`, rounded to four decimal places.
    fn write_numbers(&mut self, numbers: &[f64]) {
        for number in numbers {
            // Formatting an integer is several times faster than formatting a float.
            let result = match number.abs() < 1e14 {
                true => write!(self.output, "{}e-4 ", (number * 1e4).round() as i64),
                false => write!(self.output, "{number} "),
            };
            result.expect("writing to a string cannot fail");
        }
    }

    fn write_segment(&mut self, command: char, points: &[Point]) {
        self.output.push(command);
        for &point in points {
            self.write_numbers(&self.matrix.map_point(point));
        }
    }

    fn write_arc(&mut self, operands: &[f64], end: Point) {
        self.output.push('A');
        self.write_numbers(&transform_ellipse([operands[0], operands[1]], operands[2], self.matrix));
        let (large_arc, mut sweep) = (operands[3], operands[4]);
        if self.matrix.determinant() < 0.0 {
            sweep = f64::from(sweep as i32 ^ 1);
        }
        self.output += &format!("{large_arc} {sweep}");
        self.write_segment(' ', &[end]);
    }
}

/// Returns the radii and the rotation in degrees of an ellipse after `matrix`, by transforming its implicit
/// equation `xx x² + xy x y + yy y² = 1`. For a circle the rotation is 0/0 up to rounding errors, and Scratch
/// draws the arc only if that is not NaN, so the order of the operations matters.
fn transform_ellipse([rx, ry]: [f64; 2], degrees: f64, matrix: Affine) -> [f64; 3] {
    use std::f64::consts::{PI, SQRT_2};
    let angle = -degrees * PI / 180.0;
    let ((sin, cos), double_sin) = (angle.sin_cos(), (2.0 * angle).sin());
    let xx = cos * cos / rx / rx + sin * sin / ry / ry;
    let xy = double_sin / rx / rx - double_sin / ry / ry;
    let yy = sin * sin / rx / rx + cos * cos / ry / ry;

    // The y axis points up from here on.
    let [a, b, c, d] = [matrix.0[0], -matrix.0[2], -matrix.0[1], matrix.0[3]];
    let (xx, xy, yy) = (
        xx * d * d - xy * d * c + yy * c * c,
        -2.0 * xx * b * d + xy * a * d + xy * b * c - 2.0 * yy * a * c,
        xx * b * b - xy * a * b + yy * a * a,
    );
    let eigenvalue_gap = (xx * xx + xy * xy - 2.0 * xx * yy + yy * yy).sqrt();
    let major = SQRT_2 * ((xx + yy - eigenvalue_gap) / (4.0 * xx * yy - xy * xy)).sqrt();
    let major_eigenvalue = 1.0 / major / major;
    let minor = 1.0 / (xx + yy - major_eigenvalue).sqrt();
    let minor_eigenvalue = 1.0 / minor / minor;

    const TOLERANCE: f64 = 1e-8;
    let sin_squared = (xx - major_eigenvalue) / (minor_eigenvalue - major_eigenvalue);
    let sin = if -TOLERANCE < sin_squared && sin_squared < 0.0 { 0.0 } else { sin_squared.sqrt() };
    let magnitude = if (1.0 - sin).abs() < TOLERANCE { 1.0f64 } else { sin }.asin();
    let angle = if xy / (major_eigenvalue - minor_eigenvalue) < 0.0 { -magnitude } else { magnitude };
    let scale = matrix.determinant().abs();
    [major * scale, minor * scale, -angle.to_degrees()]
}
