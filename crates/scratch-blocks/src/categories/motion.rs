//! Motion.

use scratch_value::Value;

use crate::inputs::{Any, Number, Target};
use crate::results::Wait;

crate::menu! {
    /// How a sprite's direction turns its costume.
    pub enum RotationStyle (ignores_case: false) { AllAround = "all around", LeftRight = "left-right", Fixed = "don't rotate" }
}

crate::blocks! {
    /// The functions of the motion blocks.
    pub trait MotionBlocks for Scratch {
        motion_movesteps(Local, STEPS: Number): "move {} steps";
        motion_turnright(Local, DEGREES: Number): "turn right {} degrees";
        motion_turnleft(Local, DEGREES: Number): "turn left {} degrees";
        motion_goto(Global, TO: Target): "go to {}";
        motion_gotoxy(Local, X: Number, Y: Number): "go to x: {} y: {}";
        motion_glideto(Global, SECS: Number, TO: Target) -> Wait: "glide {} secs to {}";
        motion_glidesecstoxy(Local, SECS: Number, X: Number, Y: Number) -> Wait: "glide {} secs to x: {} y: {}";
        motion_pointindirection(Local, DIRECTION: Number): "point in direction {}";
        motion_pointtowards(Global, TOWARDS: Target): "point towards {}";
        motion_changexby(Local, DX: Number): "change x by {}";
        motion_setx(Local, X: Number): "set x to {}";
        motion_changeyby(Local, DY: Number): "change y by {}";
        motion_sety(Local, Y: Number): "set y to {}";
        motion_ifonedgebounce(Global): "if on edge, bounce";
        motion_setrotationstyle(Local, STYLE: RotationStyle): "set rotation style {}";
        motion_xposition(ReadLocal) -> f64: "x position";
        motion_yposition(ReadLocal) -> f64: "y position";
        motion_direction(ReadLocal) -> f64: "direction";
    }
    without functions {
        motion_scroll_right(DISTANCE: Number): "scroll right {}" = NoOp;
        motion_scroll_up(DISTANCE: Number): "scroll up {}" = NoOp;
        motion_align_scene(ALIGNMENT: Any): "align scene {}" = NoOp;
        motion_xscroll() -> Value: "x scroll" = Constant(Literal::Undefined);
        motion_yscroll() -> Value: "y scroll" = Constant(Literal::Undefined);
    }
}
