//! Finds, stops and deletes the instances of a sprite.

use scratch_ast::{SpriteId, VariableId};
use scratch_blocks::results::Terminate;
use scratch_value::Value;

use super::GlobalContext;
use crate::ids::{TargetId, ThreadId};
use crate::scheduler::Status;

impl GlobalContext {
    /// Iterates over the original of `sprite`, then its clones in the order of their creation.
    #[inline]
    pub fn iter_instances(&self, sprite: SpriteId) -> impl DoubleEndedIterator<Item = TargetId> {
        self.state.world.sprites[sprite.0 as usize].instances.iter()
    }

    /// Returns the number of clones of `sprite`, plus 1 for its original.
    pub fn count_instances(&self, sprite: SpriteId) -> usize {
        self.state.world.sprites[sprite.0 as usize].instances.len()
    }

    /// Iterates over the clones of the running sprite for which `variable` equals `expected`, oldest first.
    #[inline]
    pub fn iter_clones_with_value(&self, variable: VariableId, expected: Value) -> impl Iterator<Item = TargetId> {
        let (world, sprite) = (&self.state.world, self.target().sprite);
        let (slot, expected_number) = (world.program[variable].slot as usize, world.heap.numeric(expected));
        let is_match = move |value: Value| match value.plain_number() {
            Some(number) if !expected_number.is_nan() => number == expected_number,
            _ => world.heap.equals(value, expected),
        };
        let shared_result = (world.program[variable].owner != sprite).then(|| is_match(world.get_variable(variable)));
        self.iter_instances(sprite).skip(1).filter(move |&clone| {
            shared_result.unwrap_or_else(|| is_match(world.targets[clone].state.storage.variables()[slot]))
        })
    }

    /// Returns whether the running target touches any of `targets` other than itself.
    pub fn is_touching_targets(&mut self, targets: &[TargetId]) -> bool {
        let (drawable, world) = (self.target().drawable, &mut self.state.world);
        world.stage.is_touching_any(drawable, targets.iter().map(|&target| world.targets[target].drawable))
    }

    /// Returns whether the running target touches the mouse pointer.
    pub fn is_touching_mouse(&mut self) -> bool {
        let (drawable, state) = (self.target().drawable, &mut self.state);
        state.world.stage.is_touching_point(drawable, state.input.mouse.client_position)
    }

    /// Stops the scripts of `targets`, and returns whether the running one is among them.
    pub fn stop_scripts(&mut self, targets: &[TargetId]) -> Terminate {
        targets.iter().for_each(|&target| self.state.stop_scripts_of(target, ThreadId::default()));
        Terminate(self.running_thread().is_some_and(|thread| thread.status == Status::Done))
    }

    /// Deletes those of `targets` that are clones, last first, and returns whether the running one is among them.
    pub fn delete_clones(&mut self, targets: &[TargetId]) -> Terminate {
        for &target in targets.iter().rev() {
            if self.find_target(target).is_some_and(|target| target.is_clone) {
                self.delete_clone(target);
            }
        }
        let is_deleted = self.state.world.is_deleted(self.target_id());
        if is_deleted {
            let scheduler = &mut self.state.scheduler;
            scheduler.kill_thread(scheduler.running);
        }
        Terminate(is_deleted)
    }
}
