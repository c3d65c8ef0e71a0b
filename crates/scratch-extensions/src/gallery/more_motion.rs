//! TurboWarp's More Motion extension.

use std::f64::consts::PI;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Number;
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, LocalContext, Program, Rect};
use scratch_value::Value;

scratch_blocks::menu! {
    enum Dimension (ignores_case: false) {
        Width = "width", Height = "height", CostumeWidth = "costume width", CostumeHeight = "costume height",
    }
}

scratch_blocks::blocks! {
    trait MoreMotionBlocks for TurboWarp {
        nkmoremotion_changexy(Local, X: Number, Y: Number): "change x: {} y: {}";
        nkmoremotion_pointto(Local, X: Number, Y: Number): "point towards x: {} y: {}";
        nkmoremotion_rotationStyle(Local) -> StringValue: "rotation style" + IDEMPOTENT;
        nkmoremotion_fence(Local): "manually fence";
        nkmoremotion_steptowards(Local, STEPS: Number, X: Number, Y: Number): "move {} steps towards x: {} y: {}";
        nkmoremotion_tweentowards(Local, PERCENT: Number, X: Number, Y: Number): "move {}% of the way to x: {} y: {}";
        nkmoremotion_directionto(ReadLocal, X: Number, Y: Number) -> f64: "direction to x: {} y: {} (old)";
        nkmoremotion_directionto2(ReadLocal, X: Number, Y: Number) -> f64: "direction to x: {} y: {}";
        nkmoremotion_distanceto(ReadLocal, X: Number, Y: Number) -> f64: "distance from x: {} y: {}";
        nkmoremotion_spritewh(Global, WHAT: Dimension) -> Value: "sprite {}" + IDEMPOTENT;
        nkmoremotion_touchingxy(Global, X: Number, Y: Number) -> bool: "touching x: {} y: {} ?" + IDEMPOTENT;
        nkmoremotion_touchingrect(Global, X1: Number, Y1: Number, X2: Number, Y2: Number) -> bool:
            "touching rectangle x1: {} y1: {} x2: {} y2: {} ?" + IDEMPOTENT;
    }
}

/// Multiplying by this rounds differently from Scratch's own conversion.
const DEGREES_PER_RADIAN: f64 = 180.0 / PI;

pub(crate) struct MoreMotion;

pub(crate) fn create(_: &Program) -> MoreMotion {
    MoreMotion
}

impl Extension for MoreMotion {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "nkmoremotion", name: "More Motion", path: "NexusKitten/moremotion.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Returns the vector from the running target to (`x`, `y`).
fn get_offset(context: &LocalContext, x: f64, y: f64) -> [f64; 2] {
    let [from_x, from_y] = context.target().position();
    [x - from_x, y - from_y]
}

/// Moves the running target `fraction` of the way to (`x`, `y`).
fn move_by_fraction(context: &mut LocalContext, fraction: f64, x: f64, y: f64) {
    let [dx, dy] = get_offset(context, x, y);
    MoreMotion::nkmoremotion_changexy(context, dx * fraction, dy * fraction);
}

impl MoreMotionBlocks<GlobalContext> for MoreMotion {
    fn nkmoremotion_changexy(context: &mut LocalContext, dx: f64, dy: f64) {
        let [x, y] = context.target().position();
        context.move_to([x + dx, y + dy]);
    }

    fn nkmoremotion_pointto(context: &mut LocalContext, x: f64, y: f64) {
        let direction = Self::nkmoremotion_directionto2(context, x, y);
        context.target_mut().set_direction(direction);
    }

    fn nkmoremotion_rotationStyle(context: &mut LocalContext) -> StringValue {
        let name = context.target().rotation_style().name();
        context.alloc_str(name)
    }

    fn nkmoremotion_fence(context: &mut LocalContext) {
        let position = context.target_mut().get_fenced_position();
        context.move_to(position);
    }

    fn nkmoremotion_steptowards(context: &mut LocalContext, steps: f64, x: f64, y: f64) {
        let fraction = steps / Self::nkmoremotion_distanceto(context, x, y);
        if fraction >= 1.0 { context.move_to([x, y]) } else { move_by_fraction(context, fraction, x, y) }
    }

    fn nkmoremotion_tweentowards(context: &mut LocalContext, percent: f64, x: f64, y: f64) {
        move_by_fraction(context, percent / 100.0, x, y);
    }

    fn nkmoremotion_directionto(context: &LocalContext, x: f64, y: f64) -> f64 {
        let [dx, dy] = get_offset(context, x, y);
        let angle = DEGREES_PER_RADIAN * (dx / dy).atan();
        if context.target().position()[1] > y { angle + 180.0 } else { angle }
    }

    fn nkmoremotion_directionto2(context: &LocalContext, x: f64, y: f64) -> f64 {
        let [dx, dy] = get_offset(context, x, y);
        DEGREES_PER_RADIAN * dx.atan2(dy)
    }

    fn nkmoremotion_distanceto(context: &LocalContext, x: f64, y: f64) -> f64 {
        let [dx, dy] = get_offset(context, x, y);
        (dx * dx + dy * dy).sqrt()
    }

    fn nkmoremotion_spritewh(context: &mut GlobalContext, dimension: Option<Dimension>) -> Value {
        let Some(dimension) = dimension else { return Value::UNDEFINED };
        let size = if matches!(dimension, Dimension::Width | Dimension::Height) {
            let bounds = context.get_bounds();
            [bounds.right - bounds.left, bounds.top - bounds.bottom]
        } else {
            let costume = context.target().costume();
            context.get_saved_costume_size(costume)
        };
        Value::number(size[usize::from(matches!(dimension, Dimension::Height | Dimension::CostumeHeight))].abs().ceil())
    }

    fn nkmoremotion_touchingxy(context: &mut GlobalContext, x: f64, y: f64) -> bool {
        context.covers_point([x, y])
    }

    fn nkmoremotion_touchingrect(context: &mut GlobalContext, x1: f64, y1: f64, x2: f64, y2: f64) -> bool {
        context.covers_rect(Rect { left: x1.min(x2), right: x1.max(x2), bottom: y1.min(y2), top: y1.max(y2) })
    }
}
