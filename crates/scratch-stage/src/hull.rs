//! The convex hull of a costume, which gives a sprite its tight bounds.

use crate::effects::EffectParams;
use crate::geometry::round_to_f32;
use crate::silhouette::Silhouette;

/// A costume is sampled once per unit of its size, up to this many times along a side.
const MAX_STEPS: f64 = 8192.0;

/// Returns the hull's vertices, in the unit square that a sprite's matrix maps onto the stage.
pub(crate) fn compute_hull(silhouette: &Silhouette, size: [f64; 2], effects: &EffectParams) -> Vec<[f32; 2]> {
    let [width, height] = size;
    let vertices = compute_convex_hull(find_row_extremes(silhouette, size, effects));
    let to_unit_square = |[x, y]: [f64; 2]| {
        [(0.5 - x / width - 1.0 / width / 2.0) as f32, (y / height - 0.5 + 1.0 / height / 2.0) as f32]
    };
    vertices.into_iter().map(to_unit_square).collect()
}

/// Returns the leftmost and rightmost opaque point of each row, in costume units. The scan from the right starts at
/// `width - 1`, so its points are fractional if the width is.
fn find_row_extremes(silhouette: &Silhouette, size: [f64; 2], effects: &EffectParams) -> Vec<[f64; 2]> {
    let [width, height] = size;
    let [x_step, y_step] = size.map(|side| (side / MAX_STEPS).ceil().max(1.0));
    let steps = |step: f64| (0u32..).map(move |i| f64::from(i) * step);
    let distorts = effects.distorts();
    let Some([_, [first_row, last_row]]) = silhouette.opaque_uv_range() else {
        return Vec::new();
    };

    let mut extremes = Vec::new();
    for y in steps(y_step).take_while(|&y| y < height) {
        let v = round_to_f32(y / height);
        if !distorts && (v < first_row || v > last_row) {
            continue;
        }
        let is_opaque = |x: &f64| {
            let point = [round_to_f32(x / width), v];
            let point = if distorts { effects.distort(point, size) } else { point };
            silhouette.covers(point, true)
        };
        let Some(left) = steps(x_step).take_while(|&x| x < width).find(is_opaque) else {
            continue;
        };
        let from_right = steps(x_step).map(|x| width - 1.0 - x);
        let right = from_right.take_while(|&x| x >= 0.0).find(is_opaque);
        extremes.extend([[left, y], [right.unwrap_or(left), y]]);
    }
    extremes
}

/// Andrew's monotone chain.
fn compute_convex_hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut vertices = compute_half_hull(points.iter());
    vertices.extend(compute_half_hull(points.iter().rev()));
    vertices
}

fn compute_half_hull<'a>(sorted: impl Iterator<Item = &'a [f64; 2]>) -> Vec<[f64; 2]> {
    let mut chain: Vec<[f64; 2]> = Vec::new();
    for &c in sorted {
        while let [.., a, b] = chain[..]
            && (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0])
        {
            chain.pop();
        }
        chain.push(c);
    }
    chain.pop();
    chain
}
