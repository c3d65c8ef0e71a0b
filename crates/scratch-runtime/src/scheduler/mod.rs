//! The queue of threads, in Scratch's order and with its quirks.

mod hats;
mod thread;
mod thread_state;
mod timers;

use scratch_ast::Program;
use scratch_blocks::BlockRegistry;

use self::hats::HatIndex;
pub(crate) use self::hats::Trigger;
use self::thread::Threads;
pub(crate) use self::thread::{Status, Thread, WaitCondition};
pub use self::thread_state::ThreadState;
pub(crate) use self::timers::{Timer, TimerId, Timers};
use crate::ids::{TargetId, ThreadId};

#[derive(Default)]
pub(crate) struct Scheduler {
    pub threads: Threads,
    pub queue: Vec<ThreadId>,
    /// The queue that this pass began with, if `stop all` has dropped it since. Scratch still finishes the pass.
    dropped_queue: Option<Vec<ThreadId>>,
    is_in_pass: bool,
    /// The thread whose time slice this is. Between time slices it matches no thread.
    pub running: ThreadId,
    /// The target whose blocks are being run.
    pub running_target: TargetId,
    pub hats: HatIndex,
    pub timers: Timers,
    /// Blocked threads that run again in the next frame.
    pub resumed: Vec<ThreadId>,
    /// How often each script has started.
    pub start_counts: Vec<u64>,
    /// The time slices and retried waits of this pass that may have had an effect.
    pub active_count: u64,
}

impl Scheduler {
    pub fn new(program: &Program, blocks: &BlockRegistry) -> Self {
        Self { hats: HatIndex::new(program, blocks), start_counts: vec![0; program.scripts.len()], ..Self::default() }
    }

    #[inline]
    pub fn running_thread(&mut self) -> Option<&mut Thread> {
        self.threads.get_mut(self.running)
    }

    /// Starts `script` on `target`, whose latest thread of it is `previous`. Returns `None` if that continues instead.
    #[inline]
    pub fn start_thread(
        &mut self,
        script: u32,
        target: TargetId,
        previous: ThreadId,
        restarts: bool,
    ) -> Option<ThreadId> {
        let id = match self.threads.get(previous).and_then(|thread| Some((thread.status, thread.queue_index?))) {
            Some((status, _)) if !restarts && status != Status::Done => return None,
            Some((_, queue_index)) if restarts => {
                // A script that restarts itself continues to its next yield, outside the queue.
                self.threads[previous].queue_index = None;
                if self.running != previous {
                    self.threads.remove(previous);
                }
                let id = self.threads.create(script, target, queue_index);
                self.queue[queue_index as usize] = id;
                id
            }
            _ => {
                let id = self.threads.create(script, target, self.queue.len() as u32);
                self.queue.push(id);
                id
            }
        };
        self.start_counts[script as usize] += 1;
        Some(id)
    }

    pub fn kill_thread(&mut self, id: ThreadId) {
        if let Some(thread) = self.threads.get_mut(id) {
            (thread.status, thread.is_killed) = (Status::Done, true);
        }
    }

    /// Blocks the running thread, and returns it.
    pub fn block_running_thread(&mut self) -> ThreadId {
        if let Some(thread) = self.running_thread() {
            thread.status = Status::Blocked;
        }
        self.running
    }

    /// Resumes the thread of the timer `id` in the next frame, unless the timer has fired.
    pub fn fire_timer_early(&mut self, id: TimerId) {
        self.resumed.extend(self.timers.cancel(id).map(|timer| timer.thread));
    }

    /// Unblocks the resumed threads, and removes the killed ones from the queue.
    pub fn begin_frame(&mut self) {
        for id in self.resumed.drain(..) {
            if let Some(thread) = self.threads.get_mut(id).filter(|thread| thread.status == Status::Blocked) {
                thread.status = Status::Running;
            }
        }
        self.remove_threads(|thread| thread.is_killed);
    }

    #[inline]
    pub fn begin_pass(&mut self) {
        (self.is_in_pass, self.active_count) = (true, 0);
    }

    /// Returns the thread at `queue_index` of the queue that the current pass walks.
    #[inline]
    pub fn get_pass_thread(&self, queue_index: usize) -> Option<ThreadId> {
        self.dropped_queue.as_ref().unwrap_or(&self.queue).get(queue_index).copied()
    }

    pub fn has_dropped_queue(&self) -> bool {
        self.dropped_queue.is_some()
    }

    #[inline]
    pub fn end_pass(&mut self, has_done_threads: bool) {
        self.is_in_pass = false;
        self.dropped_queue.take().into_iter().flatten().for_each(|id| self.threads.remove(id));
        if has_done_threads {
            self.remove_threads(|thread| thread.status == Status::Done);
        }
    }

    pub fn drop_queue(&mut self) {
        let queue = std::mem::take(&mut self.queue);
        queue.iter().for_each(|&id| self.threads[id].queue_index = None);
        if self.is_in_pass && self.dropped_queue.is_none() {
            self.dropped_queue = Some(queue);
        } else {
            // The running thread is in the queue here only while its edge hat is evaluated.
            queue.into_iter().filter(|&id| id != self.running).for_each(|id| self.threads.remove(id));
        }
    }

    #[inline]
    fn remove_threads(&mut self, is_removed: impl Fn(&Thread) -> bool) {
        let mut queue_index = 0;
        self.queue.retain(|&id| {
            let thread = &mut self.threads[id];
            if is_removed(thread) {
                self.threads.remove(id);
                return false;
            }
            thread.queue_index = Some(queue_index);
            queue_index += 1;
            true
        });
    }

    /// Returns whether any thread that `id` awaits is still queued. If none of those can run, `id` waits a frame.
    #[inline]
    pub fn retry_awaiting_threads(&mut self, id: ThreadId) -> bool {
        while self.threads[id].awaited.last().is_some_and(|&last| self.threads.get_queued(last).is_none()) {
            self.threads[id].awaited.pop();
        }
        let awaited = &self.threads[id].awaited;
        let is_waiting = !awaited.is_empty();
        let mut queued = awaited.iter().rev().filter_map(|&other| self.threads.get_queued(other));
        if is_waiting && queued.all(|other| other.status != Status::Running) {
            self.threads[id].status = Status::WaitingForNextFrame;
            self.active_count += 1;
        }
        is_waiting
    }

    /// Returns whether any thread is running or waiting.
    pub fn is_busy(&self) -> bool {
        self.queue.iter().any(|&id| !self.threads[id].is_killed)
    }

    /// Returns whether no thread can continue until something outside the project resumes one.
    pub fn is_blocked(&self) -> bool {
        let is_blocked = |&id: &ThreadId| {
            let thread = &self.threads[id];
            if thread.wait == WaitCondition::Threads {
                thread.awaited.iter().any(|&other| self.threads.get_queued(other).is_some_and(|other| !other.is_killed))
            } else {
                matches!(thread.status, Status::Blocked | Status::Done)
            }
        };
        self.timers.is_empty() && self.resumed.is_empty() && self.queue.iter().all(is_blocked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start_two_threads() -> (Scheduler, [ThreadId; 2]) {
        let mut scheduler = Scheduler { start_counts: vec![0; 2], ..Scheduler::default() };
        let ids = [0, 1]
            .map(|script| scheduler.start_thread(script, TargetId::default(), ThreadId::default(), true).unwrap());
        (scheduler, ids)
    }

    #[test]
    fn a_restarted_script_keeps_its_position_in_the_queue() {
        let (mut scheduler, [first, second]) = start_two_threads();
        assert_eq!(scheduler.start_thread(0, TargetId::default(), first, false), None);
        let restarted = scheduler.start_thread(0, TargetId::default(), first, true).unwrap();
        assert_eq!(scheduler.queue, [restarted, second]);
        assert!(scheduler.threads.get(first).is_none());
    }

    #[test]
    fn a_pass_finishes_the_queue_that_stop_all_dropped() {
        let (mut scheduler, [_, second]) = start_two_threads();
        scheduler.begin_pass();
        scheduler.drop_queue();
        assert_eq!((scheduler.get_pass_thread(1), scheduler.is_busy()), (Some(second), false));
        scheduler.end_pass(false);
        assert!(scheduler.threads.get(second).is_none());
    }

    #[test]
    fn a_thread_waits_a_frame_if_all_that_it_awaits_are_blocked() {
        let (mut scheduler, [waiter, awaited]) = start_two_threads();
        scheduler.threads[waiter].awaited = vec![awaited];
        assert!(scheduler.retry_awaiting_threads(waiter));
        assert_eq!(scheduler.threads[waiter].status, Status::Running);
        scheduler.threads[awaited].status = Status::Blocked;
        assert!(scheduler.retry_awaiting_threads(waiter));
        assert_eq!(scheduler.threads[waiter].status, Status::WaitingForNextFrame);
        scheduler.kill_thread(awaited);
        scheduler.begin_frame();
        assert!(!scheduler.retry_awaiting_threads(waiter));
    }
}
