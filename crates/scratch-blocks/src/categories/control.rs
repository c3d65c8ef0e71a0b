//! Control, and calls of custom blocks.

use crate::inputs::{Boolean, Number, Stack, Target, Variable};
use crate::results::{Terminate, Wait};

crate::menu! {
    /// What `stop` stops.
    pub enum StopOption (ignores_case: false) {
        ThisScript = "this script", All = "all", OtherScriptsInSprite = "other scripts in sprite",
        OtherScriptsInStage = "other scripts in stage",
    }
}

crate::blocks! {
    /// The functions of the control blocks.
    pub trait ControlBlocks for Scratch {
        control_wait(Local, DURATION: Number) -> Wait: "wait {} seconds";
        control_create_clone_of(Global, CLONE_OPTION: Target): "create clone of {}";
        control_delete_this_clone(Global) -> Terminate: "delete this clone";
        control_get_counter(ReadGlobal) -> f64: "counter";
        control_incr_counter(Global): "increment counter";
        control_clear_counter(Global): "clear counter";
    }
    without functions {
        control_repeat(TIMES: Number, SUBSTACK: Stack): "repeat {}{}" = Inline(Repeat);
        control_forever(SUBSTACK: Stack): "forever{}" = Inline(Forever);
        control_if(CONDITION: Boolean, SUBSTACK: Stack): "if {} then{}" = Inline(If);
        control_if_else(CONDITION: Boolean, SUBSTACK: Stack, SUBSTACK2: Stack): "if {} then{}else{}" = Inline(IfElse);
        control_wait_until(CONDITION: Boolean): "wait until {}" = Inline(WaitUntil);
        control_repeat_until(CONDITION: Boolean, SUBSTACK: Stack): "repeat until {}{}" = Inline(RepeatUntil);
        control_while(CONDITION: Boolean, SUBSTACK: Stack): "while {}{}" = Inline(While);
        control_for_each(VARIABLE: Variable, VALUE: Number, SUBSTACK: Stack): "for each {} in {}{}" = Inline(ForEach);
        control_all_at_once(SUBSTACK: Stack): "all at once{}" = Inline(AllAtOnce);
        control_stop(STOP_OPTION: StopOption) -> Terminate: "stop {}" + WRITES_GLOBAL = Inline(Stop);
        control_start_as_clone(): "when I start as a clone" = EventHat;
        procedures_call(): "call" = Inline(Call);
    }
}
