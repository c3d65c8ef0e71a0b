//! Enforces the limits, and collects garbage.

use scratch_value::Value;

use super::State;
use crate::error::{Limit, RuntimeError, ScriptLocation};

impl State {
    /// Records the frame's first error, with the running script.
    #[cold]
    pub fn set_error(&mut self, error: RuntimeError) {
        if self.diagnostics.error.is_some() {
            return;
        }
        let program = &self.world.program;
        let location = self.scheduler.threads.get(self.scheduler.running).map(|thread| {
            let script = &program.scripts[thread.script as usize];
            let (sprite, block) = (program[script.sprite].info.name.clone(), program[script.hat].id.clone());
            ScriptLocation { sprite, script: program.title(script), block }
        });
        self.diagnostics.error_location = location.clone();
        self.diagnostics.error = Some(match error {
            RuntimeError::Limit { limit, .. } => RuntimeError::Limit { limit, location },
            RuntimeError::Halted => error,
        });
    }

    /// Records that `limit` was exceeded, and makes the running code yield.
    #[cold]
    pub fn exceed_limit(&mut self, limit: Limit) {
        self.set_error(RuntimeError::Limit { limit, location: None });
        self.vm.interrupts.raise();
    }

    /// Adds `byte_count` to the memory estimate, and returns whether the run can continue.
    #[inline]
    pub fn try_reserve_memory(&mut self, byte_count: usize) -> bool {
        self.memory_estimate = self.memory_estimate.saturating_add(byte_count);
        if self.is_over_memory_limit() {
            self.recount_memory(byte_count);
        }
        self.diagnostics.error.is_none()
    }

    #[inline]
    fn is_over_memory_limit(&self) -> bool {
        self.memory_estimate.saturating_add(self.world.heap.bytes()) > self.settings.memory_limit
    }

    /// Nothing subtracts what is freed, so an estimate above the limit is only a reason to count.
    #[cold]
    fn recount_memory(&mut self, pending_byte_count: usize) {
        if self.diagnostics.error.is_some() {
            return;
        }
        let scheduler_bytes =
            self.scheduler.threads.byte_count() + self.scheduler.timers.byte_count() + self.timeouts.byte_count();
        let live_bytes = self.world.target_byte_count()
            + scheduler_bytes
            + self.questions.byte_count()
            + self.count_extension_bytes();
        self.memory_estimate = live_bytes.saturating_add(pending_byte_count);
        if self.is_over_memory_limit() {
            self.exceed_limit(Limit::Memory(self.settings.memory_limit));
        }
    }

    fn count_extension_bytes(&self) -> usize {
        let target_states = self.world.targets.values().map(|target| &target.state.extension_states);
        let count_bytes = |states| self.extensions.hooks.iter().map(|hooks| (hooks.count_bytes)(states)).sum::<usize>();
        target_states.chain([&self.extensions.states]).map(count_bytes).sum()
    }

    /// Frees the strings that no variable, list, thread or extension holds, if that pays. No generated code may be running.
    pub fn collect_garbage(&mut self) {
        let root_count = (self.world.target_byte_count() + self.count_extension_bytes()) / size_of::<Value>();
        self.world.heap.reserve_gc_threshold(root_count);
        if !self.world.heap.needs_collection() {
            return;
        }
        self.world.heap.collect(|marker| {
            self.world.targets.values().for_each(|target| target.state.storage.mark(marker));
            self.scheduler.threads.visit_values_mut(|values| marker.keep(values));
            for hooks in &self.extensions.hooks {
                (hooks.visit_values)(&self.extensions.states, &mut |values| marker.keep(values));
            }
            marker.keep(&[self.input.answer.into(), self.input.username.into()]);
        });
    }
}
