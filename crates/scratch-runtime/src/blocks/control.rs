//! Control.

use scratch_blocks::TargetRef;
use scratch_blocks::control::ControlBlocks;
use scratch_blocks::results::{Terminate, Wait};

use crate::context::{GlobalContext, LocalContext};

pub(super) struct Control;

fn get_counter_mut(context: &mut GlobalContext) -> &mut f64 {
    context.state_mut().extensions.states.get_or_default::<Control, f64>()
}

impl ControlBlocks<GlobalContext> for Control {
    fn control_wait(context: &mut LocalContext, seconds: f64) -> Wait {
        context.request_redraw();
        context.wait_seconds(seconds)
    }

    fn control_create_clone_of(context: &mut GlobalContext, of: TargetRef) {
        let source = match of {
            TargetRef::Myself => context.target_id(),
            TargetRef::Sprite(sprite) => context.state().world.original_id(sprite),
            _ => return,
        };
        context.create_clone(source);
    }

    fn control_delete_this_clone(context: &mut GlobalContext) -> Terminate {
        let (target, is_clone) = (context.target_id(), context.target().is_clone);
        if is_clone {
            context.delete_clone(target);
            let state = context.state_mut();
            state.scheduler.kill_thread(state.scheduler.running);
        }
        Terminate(is_clone)
    }

    fn control_get_counter(context: &GlobalContext) -> f64 {
        context.state().extensions.states.get::<Control, f64>().copied().unwrap_or_default()
    }

    fn control_incr_counter(context: &mut GlobalContext) {
        *get_counter_mut(context) += 1.0;
    }

    fn control_clear_counter(context: &mut GlobalContext) {
        *get_counter_mut(context) = 0.0;
    }
}
