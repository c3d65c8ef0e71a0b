//! The timers that resume blocked threads.

use std::collections::BTreeMap;

use crate::ids::{TargetId, ThreadId};

/// Orders timers by when they are due, and then by when they were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TimerId {
    /// The bits of a time that is not negative, which order as the time does.
    due_bits: u64,
    serial: u64,
}

pub(crate) struct Timer {
    pub thread: ThreadId,
    /// A target whose bubble is cleared, if it still has this serial number.
    pub bubble: Option<(TargetId, u64)>,
}

#[derive(Default)]
pub(crate) struct Timers {
    pending: BTreeMap<TimerId, Timer>,
    set_count: u64,
}

impl Timers {
    /// The size of one timer, in a tree whose nodes may be half full.
    pub const TIMER_BYTE_COUNT: usize = 2 * size_of::<(TimerId, Timer)>();

    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    pub fn byte_count(&self) -> usize {
        self.pending.len() * Self::TIMER_BYTE_COUNT
    }

    pub fn set(&mut self, due_time: f64, timer: Timer) -> TimerId {
        self.set_count += 1;
        let id = TimerId { due_bits: due_time.to_bits(), serial: self.set_count };
        self.pending.insert(id, timer);
        id
    }

    pub fn cancel(&mut self, id: TimerId) -> Option<Timer> {
        self.pending.remove(&id)
    }

    /// Returns an upper bound of the timers that are due at `time`. Those that are set later are above it.
    pub fn get_last_due_id(&self, time: f64) -> TimerId {
        TimerId { due_bits: time.to_bits(), serial: self.set_count }
    }

    /// Removes the earliest timer, unless it comes after `last`.
    pub fn pop_until(&mut self, last: TimerId) -> Option<(TimerId, Timer)> {
        self.pending.first_entry().filter(|entry| *entry.key() <= last).map(|entry| entry.remove_entry())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timers_fire_by_due_time_and_then_in_the_order_set() {
        let mut timers = Timers::default();
        let mut set = |due_time, tag| {
            timers.set(due_time, Timer { thread: ThreadId::default(), bubble: Some((TargetId::default(), tag)) })
        };
        let [.., cancelled] = [set(20.0, 0), set(10.0, 1), set(20.0, 2), set(15.0, 3), set(5.0, 4)];
        timers.cancel(cancelled);
        assert!(timers.pop_until(timers.get_last_due_id(9.0)).is_none());
        let last_due = timers.get_last_due_id(20.0);
        timers.set(20.0, Timer { thread: ThreadId::default(), bubble: Some((TargetId::default(), 4)) });
        let tags: Vec<_> = std::iter::from_fn(|| timers.pop_until(last_due)?.1.bubble).map(|(_, tag)| tag).collect();
        assert_eq!(tags, [1, 3, 0, 2]);
    }
}
