//! Events.

use scratch_blocks::event::{EventBlocks, Sensor};
use scratch_blocks::results::Wait;
use scratch_blocks::sensing::SensingBlocks;
use scratch_blocks::{MessageId, TargetRef};

use super::sensing::Sensing;
use crate::context::GlobalContext;

pub(super) struct Event;

impl EventBlocks<GlobalContext> for Event {
    fn event_whentouchingobject(context: &mut GlobalContext, object: TargetRef) -> bool {
        Sensing::sensing_touchingobject(context, object)
    }

    fn event_whengreaterthan(context: &mut GlobalContext, sensor: Option<Sensor>, threshold: f64) -> bool {
        match sensor {
            Some(Sensor::Timer) => context.state().clock.timer_seconds() > threshold,
            Some(Sensor::Loudness) => context.read_loudness() > threshold,
            None => false,
        }
    }

    fn event_broadcast(context: &mut GlobalContext, message: Option<MessageId>) {
        if let Some(message) = message {
            context.state_mut().start_hats(message.into(), drop);
        }
    }

    fn event_broadcastandwait(context: &mut GlobalContext, message: Option<MessageId>) -> Wait {
        context.start_hats_and_wait(message.map(Into::into))
    }
}
