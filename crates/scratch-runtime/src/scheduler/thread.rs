//! A thread: one run of one script by one target.

use scratch_value::Value;
use slotmap::SlotMap;

use super::thread_state::ThreadStates;
use crate::ids::{TargetId, ThreadId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Running,
    /// Until something resumes it between frames.
    Blocked,
    WaitingForNextFrame,
    Done,
}

/// What a block is waiting for. The scheduler retries it without entering the script's code.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum WaitCondition {
    #[default]
    None,
    Time {
        start: f64,
        milliseconds: f64,
    },
    Glide {
        start: f64,
        milliseconds: f64,
        from: [f64; 2],
        to: [f64; 2],
        /// Whether the script's code evaluates the destination again and retries the glide itself.
        is_guarded: bool,
    },
    /// The end of those in [`Thread::awaited`].
    Threads,
}

#[derive(Default)]
pub(crate) struct Thread {
    pub script: u32,
    pub target: TargetId,
    pub status: Status,
    /// Whether it was stopped, and did not just finish.
    pub is_killed: bool,
    /// `None` if it has been replaced in the queue, or the queue was dropped.
    pub queue_index: Option<u32>,
    pub wait: WaitCondition,
    pub waits_in_warp: bool,
    pub has_woken: bool,
    /// Whether an outlined loop has ended the script or custom block that called it.
    pub is_returning: bool,
    pub awaited: Vec<ThreadId>,
    pub deferred_value: Value,
    pub states: ThreadStates,
    /// The frames of its calls, outermost first. Each is its words, then its point.
    pub saved_frames: Vec<u64>,
    /// How many frames that is.
    pub call_depth: usize,
    /// Where its code writes and reads a frame: a point, then its words. Empty until the thread first runs.
    pub current_frame: Box<[u64]>,
    /// How much of `current_frame` is the innermost call's frame, which is then not in `saved_frames`.
    pub live_word_count: usize,
}

impl Thread {
    /// The size of a thread without its buffers, with its entries in the arena and the queue.
    pub const BYTE_COUNT: usize = size_of::<Self>() + 64;

    /// Calls `visit` on each live word, as a value. A counter or a point looks like a tiny number, never like a string.
    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut [Value])) {
        visit(std::slice::from_mut(&mut self.deferred_value));
        self.states.visit_values_mut(&mut visit);
        for word in self.saved_frames.iter_mut().chain(&mut self.current_frame[..self.live_word_count]) {
            let mut value = [Value::from_bits(*word)];
            visit(&mut value);
            *word = value[0].to_bits();
        }
    }

    fn byte_count(&self) -> usize {
        Self::BYTE_COUNT
            + self.states.byte_count()
            + 8 * (self.saved_frames.capacity() + self.current_frame.len() + self.awaited.capacity())
    }
}

/// The arena of threads. It reuses the allocations of those that have ended.
#[derive(Default)]
pub(crate) struct Threads {
    live: SlotMap<ThreadId, Box<Thread>>,
    #[allow(clippy::vec_box, reason = "a thread moves between the two without being copied")]
    spare: Vec<Box<Thread>>,
}

impl Threads {
    /// Returns whether [`Threads::create`] would allocate.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.spare.is_empty()
    }

    #[inline]
    pub fn create(&mut self, script: u32, target: TargetId, queue_index: u32) -> ThreadId {
        let mut thread = self.spare.pop().unwrap_or_default();
        (thread.script, thread.target, thread.queue_index) = (script, target, Some(queue_index));
        (thread.status, thread.wait, thread.call_depth) = (Status::Running, WaitCondition::None, 0);
        (thread.is_killed, thread.has_woken, thread.is_returning) = (false, false, false);
        self.live.insert(thread)
    }

    #[inline]
    pub fn remove(&mut self, id: ThreadId) {
        const MAX_RETAINED_WORDS: usize = 256;
        let Some(mut thread) = self.live.remove(id) else { return };
        thread.saved_frames.clear();
        thread.states.clear();
        (thread.live_word_count, thread.deferred_value) = (0, Value::ZERO);
        if thread.saved_frames.capacity() > MAX_RETAINED_WORDS {
            thread.saved_frames = Vec::new();
        }
        self.spare.push(thread);
    }

    #[inline]
    pub fn get_mut(&mut self, id: ThreadId) -> Option<&mut Thread> {
        self.live.get_mut(id).map(|thread| &mut **thread)
    }

    #[inline]
    pub fn get(&self, id: ThreadId) -> Option<&Thread> {
        self.live.get(id).map(|thread| &**thread)
    }

    /// Returns the thread `id` if it is in the queue.
    #[inline]
    pub fn get_queued(&self, id: ThreadId) -> Option<&Thread> {
        self.get(id).filter(|thread| thread.queue_index.is_some())
    }

    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut [Value])) {
        self.live.values_mut().for_each(|thread| thread.visit_values_mut(&mut visit));
    }

    pub fn byte_count(&self) -> usize {
        self.live.values().chain(&self.spare).map(|thread| thread.byte_count()).sum()
    }
}

impl std::ops::Index<ThreadId> for Threads {
    type Output = Thread;
    #[inline(always)]
    fn index(&self, id: ThreadId) -> &Thread {
        &self.live[id]
    }
}

impl std::ops::IndexMut<ThreadId> for Threads {
    #[inline(always)]
    fn index_mut(&mut self, id: ThreadId) -> &mut Thread {
        &mut self.live[id]
    }
}
