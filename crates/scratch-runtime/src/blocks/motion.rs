//! Motion.

use scratch_blocks::TargetRef;
use scratch_blocks::motion::{MotionBlocks, RotationStyle};
use scratch_blocks::results::Wait;
use scratch_value::math;

use crate::context::{GlobalContext, LocalContext};

pub(super) struct Motion;

impl MotionBlocks<GlobalContext> for Motion {
    fn motion_movesteps(context: &mut LocalContext, steps: f64) {
        let mut target = context.target_mut();
        let ([x, y], [dx, dy]) = (target.position(), target.heading());
        context.move_to([x + steps * dx, y + steps * dy]);
    }

    fn motion_turnright(context: &mut LocalContext, degrees: f64) {
        let mut target = context.target_mut();
        target.set_direction(target.direction() + degrees);
    }

    fn motion_turnleft(context: &mut LocalContext, degrees: f64) {
        Self::motion_turnright(context, -degrees);
    }

    fn motion_goto(context: &mut GlobalContext, to: TargetRef) {
        if let Some(position) = pick_destination(context, to) {
            context.move_to(position);
        }
    }

    #[inline(always)]
    fn motion_gotoxy(context: &mut LocalContext, x: f64, y: f64) {
        context.move_to([x, y]);
    }

    fn motion_glideto(context: &mut GlobalContext, seconds: f64, to: TargetRef) -> Wait {
        begin_glide_to(context, seconds, to, false)
    }

    fn motion_glidesecstoxy(context: &mut LocalContext, seconds: f64, x: f64, y: f64) -> Wait {
        context.begin_glide(seconds, [x, y], false)
    }

    fn motion_pointindirection(context: &mut LocalContext, direction: f64) {
        context.target_mut().set_direction(direction);
    }

    fn motion_pointtowards(context: &mut GlobalContext, towards: TargetRef) {
        let [from_x, from_y] = context.target().position();
        let direction = match find_position(context, towards) {
            Some([x, y]) => 90.0 - math::degrees((y - from_y).atan2(x - from_x)),
            None if towards == TargetRef::Random => math::round(context.random() * 360.0) - 180.0,
            None => return,
        };
        context.target_mut().set_direction(direction);
    }

    fn motion_changexby(context: &mut LocalContext, dx: f64) {
        let [x, y] = context.target().position();
        context.move_to([x + dx, y]);
    }

    fn motion_setx(context: &mut LocalContext, x: f64) {
        context.move_to([x, context.target().position()[1]]);
    }

    fn motion_changeyby(context: &mut LocalContext, dy: f64) {
        let [x, y] = context.target().position();
        context.move_to([x, y + dy]);
    }

    fn motion_sety(context: &mut LocalContext, y: f64) {
        context.move_to([context.target().position()[0], y]);
    }

    fn motion_ifonedgebounce(context: &mut GlobalContext) {
        const MIN_SPEED: f64 = 0.2;
        let drawable = context.target().drawable;
        let [right, top] = context.settings().stage_size.map(|side| f64::from(side) / 2.0);
        let bounds = context.state_mut().world.stage.bounds(drawable);
        let gaps = [right + bounds.left, top - bounds.top, right - bounds.right, top + bounds.bottom];
        let Some(edge) = gaps.iter().position(|&gap| gap <= 0.0) else { return };
        let [dx, up] = context.target_mut().heading();
        let (dx, down) = match edge {
            0 => (dx.abs().max(MIN_SPEED), -up),
            1 => (dx, up.abs().max(MIN_SPEED)),
            2 => (-dx.abs().max(MIN_SPEED), -up),
            _ => (dx, -up.abs().max(MIN_SPEED)),
        };
        context.target_mut().set_direction(math::degrees(down.atan2(dx)) + 90.0);
        let (bounds, [x, y]) = (context.state_mut().world.stage.bounds(drawable), context.target().position());
        let get_correction = |low: f64, high: f64, edge: f64| (-edge - low).max(0.0) + (edge - high).min(0.0);
        context.move_to([
            x + get_correction(bounds.left, bounds.right, right),
            y + get_correction(bounds.bottom, bounds.top, top),
        ]);
    }

    fn motion_setrotationstyle(context: &mut LocalContext, style: Option<RotationStyle>) {
        let mut target = context.target_mut();
        target.set_rotation_style(style.unwrap_or(target.state.properties.rotation_style));
    }

    fn motion_xposition(context: &LocalContext) -> f64 {
        snap_to_integer(context.target().position()[0])
    }

    fn motion_yposition(context: &LocalContext) -> f64 {
        snap_to_integer(context.target().position()[1])
    }

    fn motion_direction(context: &LocalContext) -> f64 {
        context.target().direction()
    }
}

/// Returns the nearest integer if `coordinate` is within 1e-9 of it.
#[inline]
fn snap_to_integer(coordinate: f64) -> f64 {
    // Adding and subtracting this rounds any coordinate that can have a fraction.
    const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;
    let integer = (coordinate + ROUNDING_BIAS - ROUNDING_BIAS).copysign(coordinate);
    if (coordinate - integer).abs() < 1e-9 { integer } else { coordinate }
}

/// Returns the position of `object` if it is the mouse or a sprite.
pub(super) fn find_position(context: &GlobalContext, object: TargetRef) -> Option<[f64; 2]> {
    match object {
        TargetRef::Mouse => Some(context.input().mouse_position()),
        TargetRef::Sprite(sprite) => Some(context.original(sprite).position()),
        _ => None,
    }
}

fn pick_destination(context: &mut GlobalContext, to: TargetRef) -> Option<[f64; 2]> {
    if to == TargetRef::Random {
        return Some(context.settings().stage_size.map(|side| math::round(f64::from(side) * (context.random() - 0.5))));
    }
    find_position(context, to)
}

pub(super) fn begin_glide_to(context: &mut GlobalContext, seconds: f64, to: TargetRef, is_guarded: bool) -> Wait {
    pick_destination(context, to).map_or(Wait(false), |position| context.begin_glide(seconds, position, is_guarded))
}
