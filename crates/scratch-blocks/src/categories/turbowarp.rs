//! The blocks that TurboWarp has without any extension.

use crate::inputs::{Any, Number};
use crate::results::StringValue;

crate::blocks! {
    /// The functions of TurboWarp's own blocks.
    pub trait TurboWarpBlocks for TurboWarp {
        tw_getLastKeyPressed(Local) -> StringValue: "last key pressed" + IDEMPOTENT;
        tw_getButtonIsDown(ReadLocal, MOUSE_BUTTON: Number) -> bool: "{} mouse button down?";
    }
    without functions {
        procedures_return(VALUE: Any): "return {}" = Inline(Return);
    }
}
