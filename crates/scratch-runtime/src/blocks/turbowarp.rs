//! TurboWarp's own blocks.

use scratch_blocks::results::StringValue;
use scratch_blocks::turbowarp::TurboWarpBlocks;

use crate::context::{GlobalContext, LocalContext};

pub(super) struct TurboWarp;

impl TurboWarpBlocks<GlobalContext> for TurboWarp {
    fn tw_getLastKeyPressed(context: &mut LocalContext) -> StringValue {
        let name = context.input().last_key.clone();
        context.alloc_str(&name)
    }

    fn tw_getButtonIsDown(context: &LocalContext, button: f64) -> bool {
        (0..).zip(context.input().mouse.buttons).any(|(number, is_down)| is_down && f64::from(number) == button)
    }
}
