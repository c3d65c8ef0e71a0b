//! Advances the clock, and fires timers: those of sleeping threads, and JavaScript's `setTimeout` for extensions.

use rustc_hash::FxHashMap;
use scratch_value::math;

use super::GlobalContext;
use crate::ids::ThreadId;
use crate::scheduler::{Timer, TimerId, Timers};

/// A pending call that [`GlobalContext::clear_timeout`] can cancel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeoutId(TimerId);

type Callback = Box<dyn FnOnce(&mut GlobalContext) + Send>;

/// The callback of each timer that has one.
#[derive(Default)]
pub(crate) struct Callbacks(FxHashMap<TimerId, Callback>);

impl Callbacks {
    pub fn byte_count(&self) -> usize {
        self.0.values().map(|callback| 2 * size_of::<(TimerId, Callback)>() + size_of_val(&**callback)).sum()
    }
}

impl GlobalContext {
    /// Calls `callback` before the input of the first later frame that is at least `milliseconds` later.
    /// The delay is taken as a 32-bit integer. The stop sign does not cancel it.
    pub fn set_timeout(&mut self, milliseconds: f64, callback: impl FnOnce(&mut Self) + Send + 'static) -> TimeoutId {
        let state = &mut self.state;
        state.try_reserve_memory(2 * Timers::TIMER_BYTE_COUNT + size_of_val(&callback));
        let due_time = state.clock.frame_time + f64::from(math::to_int32(milliseconds).max(0));
        let id = state.scheduler.timers.set(due_time, Timer { thread: ThreadId::default(), bubble: None });
        state.timeouts.0.insert(id, Box::new(callback));
        TimeoutId(id)
    }

    /// Cancels the timeout `id`, unless it has fired.
    pub fn clear_timeout(&mut self, TimeoutId(id): TimeoutId) {
        self.state.scheduler.timers.cancel(id);
        self.state.timeouts.0.remove(&id);
    }

    /// Sets the time of the next frame, and fires the timers that are due by then.
    pub(crate) fn advance_clock(&mut self, milliseconds: f64) {
        self.state.clock.frame_time = milliseconds;
        let last_due = self.state.scheduler.timers.get_last_due_id(milliseconds);
        while let Some((id, Timer { thread, bubble })) = self.state.scheduler.timers.pop_until(last_due) {
            let state = &mut self.state;
            if let Some((target, serial)) = bubble
                && state.world.targets.get(target).is_some_and(|target| target.bubble.serial == serial)
            {
                state.world.target_mut(target).clear_bubble();
            }
            match state.timeouts.0.remove(&id) {
                Some(callback) => callback(self),
                None => state.scheduler.resumed.push(thread),
            }
        }
    }
}
