//! Starts and stops scripts, and creates and deletes clones.

use scratch_blocks::event::event_whenflagclicked;
use scratch_blocks::results::{StringValue, Wait};
use scratch_blocks::{BlockSpec, MessageId, SpriteId};

use super::{GlobalContext, State};
use crate::ids::{TargetId, ThreadId};
use crate::questions::Questions;
use crate::scheduler::{Thread, ThreadState, Trigger, WaitCondition};

/// The threads that a broadcast has started. See [`GlobalContext::wait_for_receivers`].
#[derive(Default)]
pub struct Receivers(Vec<ThreadId>);

impl State {
    #[inline(always)]
    fn start_script(&mut self, target: TargetId, script: u32, restarts: bool) -> Option<ThreadId> {
        if self.scheduler.threads.is_full() && !self.try_reserve_memory(Thread::BYTE_COUNT) && self.has_exceeded_limit()
        {
            return None;
        }
        let slot = self.world.script_slot(target, script);
        slot.thread = self.scheduler.start_thread(script, target, slot.thread, restarts)?;
        Some(slot.thread)
    }

    pub(super) fn has_exceeded_limit(&self) -> bool {
        matches!(self.diagnostics.error, Some(crate::error::RuntimeError::Limit { .. }))
    }

    /// Starts the scripts of `trigger`, front to back, and passes each new thread to `on_start`.
    #[inline]
    pub fn start_hats(&mut self, trigger: Trigger, mut on_start: impl FnMut(ThreadId)) {
        let (starts, restarts) =
            (self.scheduler.hats.take_starts(trigger, &self.world), self.scheduler.hats.restarts(trigger));
        for &(target, script) in &starts {
            self.start_script(target, script, restarts).map(&mut on_start);
        }
        self.scheduler.hats.restore_starts(trigger, starts);
    }

    /// Starts `target`'s scripts of `trigger`.
    pub fn start_hats_of(&mut self, trigger: Trigger, target: TargetId) {
        self.start_target_hats(trigger, target, drop);
    }

    #[inline]
    fn start_target_hats(&mut self, trigger: Trigger, target: TargetId, mut on_start: impl FnMut(ThreadId)) {
        let (sprite, restarts) = (self.world.targets[target].sprite, self.scheduler.hats.restarts(trigger));
        for index in 0.. {
            let Some(script) = self.scheduler.hats.get_script(trigger, sprite, index) else { break };
            self.start_script(target, script, restarts).map(&mut on_start);
        }
    }

    /// Stops `target`'s threads other than `spared`, with its questions and the sounds that it waits for.
    pub fn stop_scripts_of(&mut self, target: TargetId, spared: ThreadId) {
        self.stop_awaited_sounds(target);
        self.withdraw_questions(target);
        for slot in &self.world.targets[target].scripts {
            if slot.thread != spared && self.scheduler.threads.get_queued(slot.thread).is_some() {
                self.scheduler.kill_thread(slot.thread);
            }
        }
    }
}

impl GlobalContext {
    /// Starts the scripts under the event hat `hat`. With a `field`, only those whose first field equals it in any case.
    pub fn start_hats(&mut self, hat: &'static BlockSpec, field: Option<&str>) {
        if let Some(trigger) = self.state.scheduler.hats.find_trigger(hat, field) {
            self.state.start_hats(trigger, drop);
        }
    }

    /// Sends `message` to every target, or to each instance of `sprite`. Each new thread gets a copy of `thread_state`.
    pub fn broadcast_with_state<T: ThreadState + Clone + Default>(
        &mut self,
        message: MessageId,
        sprite: Option<SpriteId>,
        thread_state: &T,
    ) -> Receivers {
        let mut threads = Vec::new();
        match sprite {
            Some(sprite) => {
                for target in Vec::from_iter(self.iter_instances(sprite)) {
                    self.state.start_target_hats(message.into(), target, |thread| threads.push(thread));
                }
            }
            None => self.state.start_hats(message.into(), |thread| threads.push(thread)),
        }
        for &thread in &threads {
            self.state.scheduler.threads[thread].states.get_or_default::<T>().clone_from(thread_state);
        }
        self.state.try_reserve_memory(threads.len() * (size_of::<(ThreadId, T)>() + thread_state.byte_count()));
        Receivers(threads)
    }

    /// Makes the running thread wait until the threads of `receivers` have ended.
    pub fn wait_for_receivers(&mut self, Receivers(threads): Receivers) -> Wait {
        let Some(thread) = self.running_thread() else { return Wait(false) };
        thread.awaited = threads;
        self.begin_wait(WaitCondition::Threads)
    }

    /// Starts the scripts of `trigger`, and makes the running thread wait for their end.
    pub(crate) fn start_hats_and_wait(&mut self, trigger: Option<Trigger>) -> Wait {
        let (Some(trigger), Some(thread)) = (trigger, self.running_thread()) else { return Wait(false) };
        let (mut awaited, state) = (std::mem::take(&mut thread.awaited), &mut self.state);
        let capacity = awaited.capacity();
        awaited.clear();
        state.start_hats(trigger, |thread| awaited.push(thread));
        if awaited.capacity() > capacity {
            state.try_reserve_memory(size_of::<ThreadId>() * awaited.capacity());
        }
        let running = state.scheduler.running;
        state.scheduler.threads[running].awaited = awaited;
        self.begin_wait(WaitCondition::Threads)
    }

    /// Creates a clone of `source` and starts its scripts, unless `source` is the stage or the limit is reached.
    pub fn create_clone(&mut self, source: TargetId) {
        let state = &mut self.state;
        let is_at_limit = state.world.clone_count() >= state.settings.max_clones;
        state.diagnostics.clone_limit.is_reached |= is_at_limit;
        let target = &state.world.targets[source];
        if is_at_limit
            || target.is_stage()
            || (!state.try_reserve_memory(target.byte_count()) && state.has_exceeded_limit())
        {
            return;
        }
        let clone = state.world.add_clone(source);
        if let Some(trigger) = state.scheduler.hats.clone_start {
            state.start_hats_of(trigger, clone);
        }
        self.run_hooks(|hooks, context| context.with_target(clone, |context| (hooks.on_clone)(context, source)));
    }

    /// Deletes `clone` and stops its scripts.
    pub(crate) fn delete_clone(&mut self, clone: TargetId) {
        self.run_hooks(|hooks, context| context.with_target(clone, hooks.on_delete_clone));
        self.state.stop_scripts_of(clone, ThreadId::default());
        self.state.world.delete_clone(clone);
    }

    /// Clicks the stop sign. A block that calls this must return `Terminate(true)`.
    pub fn stop_all(&mut self) {
        self.run_hooks(|hooks, context| (hooks.on_stop_all)(context));
        self.state.stop_all_sounds();
        self.state.questions = Questions::default();
        for id in Vec::from_iter(self.state.world.creation_order.iter()) {
            let state = &mut self.state;
            if state.world.targets[id].is_clone {
                self.delete_clone(id);
            } else {
                state.world.target_mut(id).clear_bubble();
                state.clear_sound_effects(id);
                state.world.target_mut(id).clear_effects();
            }
        }
        let state = &mut self.state;
        state.scheduler.kill_thread(state.scheduler.running);
        state.scheduler.drop_queue();
    }

    /// Clicks the green flag. A block that calls this must return `Terminate(true)`.
    pub fn click_green_flag(&mut self) {
        self.stop_all();
        self.run_hooks(|hooks, context| (hooks.on_green_flag)(context));
        let state = &mut self.state;
        (state.input.answer, state.clock.timer_start) = (StringValue::EMPTY, state.clock.now);
        state
            .world
            .targets
            .values_mut()
            .flat_map(|target| &mut target.scripts)
            .for_each(|slot| slot.was_hat_true = false);
        self.start_hats(&event_whenflagclicked, None);
    }
}
