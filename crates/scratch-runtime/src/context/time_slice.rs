//! Runs one thread's time slice: enters generated code, and handles its yields and the interrupt.
//!
//! The functions that take a `code` require that it is this run's program, linked with this context.

use std::sync::atomic::Ordering::SeqCst;

use loopsignal_abi::{Code, PointKind, Signal, VmContext, resume_caught_panic};

use super::{GlobalContext, State};
use crate::error::{Limit, RuntimeError};
use crate::ids::ThreadId;
use crate::scheduler::{Status, WaitCondition};

impl State {
    /// Resets the stack limit, then handles a caught panic, a halt and garbage collection.
    /// The reset comes first so that a concurrent interrupt is not lost.
    pub fn handle_interrupt(&mut self) {
        self.vm.reset_stack_limit();
        resume_caught_panic();
        let is_halting = match &self.batch {
            Some(batch) => self.vm.interrupts.is_halting() || batch.order.has_failed.load(SeqCst),
            None => self.vm.interrupts.take_halt(),
        };
        if is_halting {
            self.set_error(RuntimeError::Halted);
        }
        if self.world.heap.needs_collection() {
            self.collect_garbage();
        }
    }

    #[inline(always)]
    fn poll_interrupt(&mut self) {
        if self.vm.is_interrupted() {
            self.handle_interrupt();
        }
    }

    /// Makes `id` the running thread.
    #[inline(always)]
    fn switch_to(&mut self, id: ThreadId) {
        (self.scheduler.running, self.scheduler.running_target) = (id, self.scheduler.threads[id].target);
    }

    /// Prepares the running thread and its target for generated code.
    #[inline(always)]
    fn link_running_thread(&mut self, id: ThreadId) {
        if self.scheduler.threads[id].current_frame.is_empty() {
            self.allocate_frame(id);
        }
        let storage = self.world.targets[self.scheduler.running_target].state.storage.base();
        // SAFETY: the context is live, no generated code is running in it, and only this thread writes the field.
        unsafe { (*self.vm.linkage.context.as_ptr()).own = storage };
    }

    #[cold]
    fn allocate_frame(&mut self, id: ThreadId) {
        self.try_reserve_memory(8 * self.vm.frame_word_count);
        self.scheduler.threads[id].current_frame = vec![0; self.vm.frame_word_count].into();
    }

    /// Saves the frames of a yield through several calls, and returns the kind of the innermost resume point.
    #[inline(never)]
    fn save_unwound_frames(&mut self, id: ThreadId) -> PointKind {
        let thread = &mut self.scheduler.threads[id];
        let capacity = thread.saved_frames.capacity();
        let kind = self.vm.save_unwound_frames(thread);
        let added_word_count = thread.saved_frames.capacity() - capacity;
        if thread.call_depth > self.settings.call_depth_limit {
            self.exceed_limit(Limit::CallDepth(self.settings.call_depth_limit));
        } else if added_word_count > 0 {
            self.try_reserve_memory(8 * added_word_count);
        }
        kind
    }
}

impl GlobalContext {
    /// Returns the context of generated code, through which runtime functions reach `self` until `self` is next used.
    #[inline(always)]
    pub(crate) fn lend(&mut self, frame: *mut u64) -> *mut VmContext {
        let context = self.state.vm.linkage.context.as_ptr();
        // SAFETY: the context is live, no generated code is running in it, and only this thread writes the fields.
        unsafe { ((*context).frame, (*context).runtime) = (frame, std::ptr::from_mut(self).cast()) };
        context
    }

    /// Evaluates the edge hat of the thread `id`, which has not started. A hat that yields is false.
    ///
    /// # Safety
    /// `code` is this run's program, linked with this context.
    pub(crate) unsafe fn evaluate_edge_hat(&mut self, code: &impl Code, id: ThreadId) -> bool {
        let state = &mut self.state;
        let Some(function) = state.vm.linkage.conditions[state.scheduler.threads[id].script as usize] else {
            return false;
        };
        state.switch_to(id);
        state.link_running_thread(id);
        let frame = state.scheduler.threads[id].current_frame.as_mut_ptr();
        // SAFETY: `code` belongs to the context, which now has this thread's storage and frame.
        let signal = unsafe { code.start(self.lend(frame), function) };
        let is_true = signal == Signal::Return as u64 && self.heap().to_bool(self.target().state.storage.result());
        let state = &mut self.state;
        state.vm.unwound_frames.clear();
        state.poll_interrupt();
        state.scheduler.running = ThreadId::default();
        is_true
    }

    /// Runs the thread `id` until it yields to the others.
    ///
    /// # Safety
    /// `code` is this run's program, linked with this context.
    #[inline(always)]
    pub(crate) unsafe fn run_time_slice(&mut self, code: &(impl Code + ?Sized), id: ThreadId) {
        self.state.switch_to(id);
        let wait = &self.state.scheduler.threads[id].wait;
        if matches!(wait, WaitCondition::None | WaitCondition::Glide { is_guarded: true, .. }) || !self.retry_wait() {
            let state = &mut self.state;
            state.link_running_thread(id);
            state.vm.interrupts.begin_time_slice();
            state.scheduler.active_count += 1;
            state.clock.timer_read_count = 0;
            // SAFETY: the contracts are the same, and the thread has been linked.
            while unsafe { self.run_innermost_call(code, id) } {}
            self.state.world.free_deleted_clones();
        }
        self.state.scheduler.running = ThreadId::default();
    }

    /// Runs the innermost call of `id` until it returns or yields, and returns whether the time slice continues.
    ///
    /// # Safety
    /// `code` is this run's program, linked with this context, and `id` is the running, linked thread.
    #[inline(always)]
    unsafe fn run_innermost_call(&mut self, code: &(impl Code + ?Sized), id: ThreadId) -> bool {
        let state = &mut self.state;
        let thread = &mut state.scheduler.threads[id];
        let (resume_point, script, frame) =
            (state.vm.pop_frame(thread), thread.script, thread.current_frame.as_mut_ptr());
        let signal = match resume_point {
            // SAFETY: `code` belongs to the context, and `point` wrote the frame.
            Some(point) => unsafe { code.resume(self.lend(frame), point) },
            // SAFETY: `code` belongs to the context, and function `script` is the thread's script.
            None => unsafe { code.start(self.lend(frame), script) },
        };
        let state = &mut self.state;
        let thread = &mut state.scheduler.threads[id];
        if signal != Signal::Yield as u64 && thread.saved_frames.is_empty() {
            thread.status = Status::Done;
        }
        let is_running = thread.status == Status::Running;
        let yield_kind = match signal == Signal::Yield as u64 {
            true if state.vm.unwound_frames.is_empty() => Some(state.vm.keep_current_frame(thread)),
            true => Some(state.save_unwound_frames(id)),
            false => None,
        };
        let is_expired = state.vm.interrupts.is_warp_timer_expired();
        state.poll_interrupt();
        let continues = match yield_kind {
            Some(PointKind::Yield) => false,
            Some(PointKind::WarpPoll) => !is_expired,
            _ => true,
        };
        if continues && is_expired {
            // Only warp code yields to the timer, and none has polled yet.
            state.vm.interrupts.raise();
        }
        continues && is_running && state.diagnostics.error.is_none()
    }
}

/// Returns the running script, and the functions that wait for the one that was last entered, innermost first.
///
/// # Safety
/// A [`Runtime`](crate::Runtime) has passed `context` to [`Code::start`] or [`Code::resume`], and that call lasts
/// for `'a`. No generated code runs meanwhile.
pub unsafe fn get_call_stack<'a>(context: *mut VmContext) -> Option<(u32, impl Iterator<Item = u32> + 'a)> {
    // SAFETY: `lend` stored a `GlobalContext` there, and the runtime does not use it until the call returns.
    let state = unsafe { &*(*context).runtime.cast::<GlobalContext>() }.state();
    let thread = state.scheduler.threads.get(state.scheduler.running)?;
    Some((thread.script, state.vm.iter_callers(thread)))
}
