//! What a block of the `Local` effect class can do.

use std::sync::PoisonError;

use loopsignal_abi::{AbiType, Type};
use scratch_ast::Program;
use scratch_blocks::results::Wait;
use scratch_stage::Pen;
use scratch_value::{Heap, List, Value};

use super::LocalContext;
use crate::batch::Line;
use crate::error::Limit;
use crate::input::{InputState, Key};
use crate::scheduler::{Thread, WaitCondition};
use crate::settings::Settings;
use crate::world::{SpriteState, Target, TargetMut, TargetState};

impl LocalContext {
    /// Returns the project.
    #[inline]
    pub fn program(&self) -> &Program {
        &self.state.world.program
    }

    /// Returns the run's settings.
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.state.settings
    }

    /// Returns the state of the keyboard and the mouse.
    #[inline]
    pub fn input(&self) -> &InputState {
        &self.state.input
    }

    /// Returns whether the key that `value` names is down, as `key pressed?` does.
    #[inline]
    pub fn is_key_pressed(&self, value: Value) -> bool {
        self.input().is_key_down(Key::Any)
            && Key::from_value(self.heap(), value, self.program().dialect)
                .is_some_and(|key| self.input().is_key_down(key))
    }

    /// Returns how many frames have begun.
    pub fn frame_count(&self) -> u64 {
        self.state.clock.frame_count
    }

    /// Returns the time of this frame, in milliseconds from the first.
    pub fn frame_time(&self) -> f64 {
        self.state.clock.frame_time
    }

    /// Returns the running target.
    #[inline(always)]
    pub fn target(&self) -> &Target {
        &self.state.world.targets[self.state.scheduler.running_target]
    }

    /// Returns the running target mutably.
    #[inline(always)]
    pub fn target_mut(&mut self) -> TargetMut<'_> {
        let state = &mut self.state;
        state.world.target_mut(state.scheduler.running_target)
    }

    #[inline(always)]
    pub(crate) fn target_state_mut(&mut self) -> &mut TargetState {
        let state = &mut self.state;
        &mut state.world.targets[state.scheduler.running_target].state
    }

    #[inline]
    pub(crate) fn sprite(&self) -> &SpriteState {
        self.state.world.sprite_of(self.state.scheduler.running_target)
    }

    #[inline]
    pub(crate) fn running_thread(&mut self) -> Option<&mut Thread> {
        self.state.scheduler.running_thread()
    }

    /// Ends the frame after this pass, unless turbo mode is on.
    #[inline]
    pub fn request_redraw(&mut self) {
        self.state.world.needs_redraw = true;
    }

    /// Moves the running target to `position`, within the fence, unless it is the stage or being dragged.
    #[inline(always)]
    pub fn move_to(&mut self, position: [f64; 2]) {
        let mut target = self.target_mut();
        if !target.is_stage() && !target.state.is_dragged {
            let (from, listeners) = (target.position(), target.state.move_listeners);
            target.set_position(position);
            if listeners != 0 {
                self.notify_move_listeners(listeners, from);
            }
        }
    }

    /// Returns whether anything can see the pen layer. If not, [`LocalContext::draw_line`] may be skipped.
    #[inline]
    pub fn is_pen_layer_kept(&self) -> bool {
        self.state.world.stage.options().records_pen
    }

    /// Draws a line on the pen layer.
    #[inline]
    pub fn draw_line(&mut self, pen: Pen, from: [f64; 2], to: [f64; 2]) {
        let state = &mut self.state;
        let Some(batch) = &mut state.batch else {
            let drawable = state.world.targets[state.scheduler.running_target].drawable;
            return state.world.stage.draw_sprite_line(drawable, &pen, from, to);
        };
        batch.lines.push(Line { pen, from, to });
        if size_of_val(&batch.lines[..]) > state.settings.memory_limit {
            state.exceed_limit(Limit::Memory(state.settings.memory_limit));
        }
    }

    /// Makes the running thread wait for `seconds`.
    pub fn wait_seconds(&mut self, seconds: f64) -> Wait {
        self.begin_wait(WaitCondition::Time { start: self.state.clock.now, milliseconds: 1000.0 * seconds })
    }

    /// Makes the running target glide to `to`. For `is_guarded`, see [`WaitCondition::Glide`].
    pub(crate) fn begin_glide(&mut self, seconds: f64, to: [f64; 2], is_guarded: bool) -> Wait {
        if seconds <= 0.0 {
            self.move_to(to);
            return Wait(false);
        }
        let (start, from) = (self.state.clock.now, self.target().position());
        self.begin_wait(WaitCondition::Glide { start, milliseconds: seconds * 1000.0, from, to, is_guarded })
    }

    pub(super) fn begin_wait(&mut self, condition: WaitCondition) -> Wait {
        let Some(thread) = self.running_thread() else { return Wait(false) };
        (thread.wait, thread.waits_in_warp) = (condition, false);
        Wait(condition != WaitCondition::Threads || self.retry_wait_once())
    }

    /// Marks the wait that has just begun as one in warp mode, and returns whether it continues.
    pub(crate) fn begin_wait_in_warp(&mut self) -> bool {
        let Some(thread) = self.running_thread() else { return false };
        thread.waits_in_warp = true;
        thread.wait == WaitCondition::Threads || self.retry_wait_once()
    }

    /// Returns whether the running thread's wait continues. In warp mode a wait is tried twice before it yields.
    #[inline]
    pub(crate) fn retry_wait(&mut self) -> bool {
        self.retry_wait_once()
            && (self.running_thread().is_some_and(|thread| !thread.waits_in_warp) || self.retry_wait_once())
    }

    fn retry_wait_once(&mut self) -> bool {
        let (id, now) = (self.state.scheduler.running, self.state.clock.now);
        let is_waiting = match self.state.scheduler.threads[id].wait {
            WaitCondition::None => false,
            WaitCondition::Time { start, milliseconds } => now - start < milliseconds,
            WaitCondition::Glide { start, milliseconds, from, to, .. } => {
                let (is_waiting, progress) = (now - start < milliseconds, (now - start) / milliseconds);
                let previous = self.target().position();
                self.move_to(if is_waiting {
                    [0, 1].map(|axis| from[axis] + progress * (to[axis] - from[axis]))
                } else {
                    to
                });
                let has_effect = self.target().position() != previous || self.target().state.move_listeners != 0;
                self.state.scheduler.active_count += u64::from(has_effect);
                is_waiting
            }
            WaitCondition::Threads => self.state.scheduler.retry_awaiting_threads(id),
        };
        if !is_waiting {
            self.state.scheduler.threads[id].wait = WaitCondition::None;
        }
        is_waiting
    }

    /// Records that the current time slice has had no effect.
    #[inline]
    pub(crate) fn mark_idle(&mut self) {
        let active_count = &mut self.state.scheduler.active_count;
        *active_count = active_count.saturating_sub(1);
    }

    /// Returns the value of `timer`. In a deterministic run, enough reads expire the warp timer.
    #[inline]
    pub(crate) fn read_timer(&mut self) -> f64 {
        const READS_PER_WARP_TIMER: u32 = 1_000_000;
        let state = &mut self.state;
        state.clock.timer_read_count = state.clock.timer_read_count.saturating_add(1);
        if state.clock.timer_read_count == READS_PER_WARP_TIMER && state.settings.deterministic {
            state.vm.interrupts.expire_warp_timer(state.vm.interrupts.time_slice_id());
        }
        state.clock.timer_seconds()
    }

    pub(crate) fn is_halting(&self) -> bool {
        self.state.vm.interrupts.is_halting()
    }

    pub(crate) fn enter_call(&mut self, history: f64, depth: usize, callee: u32) -> f64 {
        self.state.vm.call_histories.lock().unwrap_or_else(PoisonError::into_inner).enter_call(history, depth, callee)
    }

    #[inline]
    pub(crate) fn unwind_frame(&mut self) {
        let state = &mut self.state;
        state.vm.unwind_frame(&state.scheduler.threads[state.scheduler.running]);
    }

    /// Draws the random number for the list index `random`, in the order of the queue even on a worker.
    pub(crate) fn draw_list_random(&mut self) -> f64 {
        let state = &mut self.state;
        state.batch.as_ref().map_or_else(|| state.world.generator.next_fraction(), |batch| batch.random())
    }

    /// Returns whether an item may be added to `list`, which may then double in size.
    #[inline]
    pub(crate) fn try_reserve_list_item(&mut self, list: ListPointer) -> bool {
        let (length, growth) = list.read(|list| (list.items().len(), list.needs_reallocation().then(|| list.bytes())));
        self.state.diagnostics.list_limit.is_reached |= length >= self.state.settings.list_limit;
        growth.is_none_or(|byte_count| self.state.try_reserve_memory(byte_count))
    }

    /// Calls `write` on `list`. Borrowing `self` excludes every other path to the list.
    #[inline(always)]
    pub(crate) fn write_list<T>(&mut self, list: ListPointer, write: impl FnOnce(&mut List, &Heap) -> T) -> T {
        // SAFETY: the list is live, as `ListPointer` says. No script of a batch writes a list that another can read.
        write(unsafe { &mut *list.0 }, self.heap())
    }
}

/// The address of a list of the stage or of the running target.
///
/// Only the trampoline of a runtime function creates one, from an argument of generated code, and it does not outlive
/// that call.
#[derive(Clone, Copy)]
pub(crate) struct ListPointer(*mut List);

impl ListPointer {
    /// Calls `read` on the list. It must not call [`LocalContext::write_list`].
    #[inline(always)]
    pub fn read<T>(self, read: impl FnOnce(&List) -> T) -> T {
        // SAFETY: the list is live, and nothing writes it during `read`.
        read(unsafe { &*self.0 })
    }
}

impl AbiType for ListPointer {
    const TYPE: Option<Type> = Some(Type::Int);
    type Register = u64;

    #[inline(always)]
    fn from_register(address: u64) -> Self {
        Self(address as *mut List)
    }

    fn to_register(self) -> u64 {
        self.0 as u64
    }

    #[inline(always)]
    fn register(bits: u64) -> u64 {
        bits
    }

    fn bits(register: u64) -> u64 {
        register
    }
}
