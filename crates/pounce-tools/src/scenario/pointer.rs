//! Finds the points at which a test clicks, and the keys with which it steers.

use scratch_ast::SpriteId;

use super::failure::{Mismatch, TestFailure};
use super::inspector::Inspector;
use super::model::Location;

/// The spacing, in stage units, of the grid on which a visible point of a sprite is searched for.
const HIT_TEST_SPACING: usize = 2;
/// The distance along an axis, in stage units, within which a following sprite has arrived.
const FOLLOW_TOLERANCE: f64 = 5.0;

pub fn create_visibility_mismatch(name: &str, actual: &str) -> Mismatch {
    Mismatch { expected: format!("to see \"{name}\""), actual: actual.into() }
}

/// For a sprite, returns the point nearest to its position at which it or one of its clones is in front.
pub fn find_pointer_position(inspector: &mut Inspector, location: &Location) -> Result<[f64; 2], TestFailure> {
    let name = match location {
        Location::Point(point) => return Ok(*point),
        Location::Sprite(name) => name,
    };
    let sprite = inspector.find_sprite(name)?;
    let visible = inspector.iterate_instances(sprite).filter(|target| sprite == SpriteId::STAGE || target.is_visible());
    let (layers, positions): (Vec<_>, Vec<_>) = visible.map(|target| (target.layer(), target.position())).unzip();
    let not_visible = |actual: &str| TestFailure::Mismatch(create_visibility_mismatch(name, actual));
    let &[x, y] = positions.first().ok_or_else(|| not_visible("it hidden"))?;
    let [width, height] = inspector.player.machine().settings().stage_size;
    let centre = [width, height].map(|side| f64::from(side) / 2.0);
    let generate_row = |top| (0..width).step_by(HIT_TEST_SPACING).map(move |left| [left, top].map(f64::from));
    let mut points = Vec::from_iter((0..height).step_by(HIT_TEST_SPACING).flat_map(generate_row));
    points.sort_by_cached_key(|[left, top]| (left - centre[0] - x).hypot(centre[1] - top - y).to_bits());
    let stage = inspector.player.stage_mut();
    let point = points.into_iter().find(|&point| {
        let front = stage.pick(point);
        layers.contains(&front.map_or(0, |drawable| stage.layer(drawable)))
    });
    point
        .map(|[left, top]| [left - centre[0], centre[1] - top])
        .ok_or_else(|| not_visible("it covered or off the stage"))
}

/// Returns the point, or the position of the sprite's oldest visible instance.
pub fn find_position(inspector: &Inspector, location: &Location) -> Result<[f64; 2], TestFailure> {
    Ok(match location {
        Location::Point(point) => *point,
        Location::Sprite(name) => inspector.find_visible_instance(name)?.position(),
    })
}

/// Returns those of `keys` (left, right, and optionally up, down) that move `sprite` towards `destination`.
pub fn select_steering_keys<'a>(
    inspector: &Inspector,
    sprite: &str,
    destination: &Location,
    keys: &'a [String],
) -> Result<Vec<&'a String>, TestFailure> {
    let (from, to) = (inspector.find_visible_instance(sprite)?.position(), find_position(inspector, destination)?);
    let distances = [from[0] - to[0], to[0] - from[0], to[1] - from[1], from[1] - to[1]];
    Ok(keys.iter().zip(distances).filter(|&(_, distance)| distance > FOLLOW_TOLERANCE).map(|(key, _)| key).collect())
}
