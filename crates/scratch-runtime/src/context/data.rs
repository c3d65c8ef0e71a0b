//! Reads and writes the variables and lists that the inputs of an extension's block name.

use std::ops::{Deref, DerefMut};

use scratch_ast::{DataAccess, ListId, SpriteId, VariableId};
use scratch_value::{List, Value};

use super::GlobalContext;
use crate::ids::TargetId;

/// The context of a block that may also write the variables and lists that its inputs name.
///
/// The optimiser assumes nothing about those, and reloads them after such a block.
pub struct DataContext<'a>(pub(super) &'a mut GlobalContext);

impl Deref for DataContext<'_> {
    type Target = GlobalContext;
    #[inline(always)]
    fn deref(&self) -> &GlobalContext {
        self.0
    }
}

impl DerefMut for DataContext<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut GlobalContext {
        self.0
    }
}

impl GlobalContext {
    /// Returns `target` if it is an instance of `owner`, and otherwise the original of `owner`.
    #[inline]
    fn find_instance(&self, target: TargetId, owner: SpriteId) -> TargetId {
        let world = &self.state.world;
        if world.targets[target].sprite == owner { target } else { world.original_id(owner) }
    }

    /// Returns the value of `variable` that `target` sees: its own, or else that of the stage or an original sprite.
    #[inline]
    pub fn get_variable(&self, target: TargetId, variable: VariableId) -> Value {
        let declared = &self.program()[variable];
        let instance = &self.state.world.targets[self.find_instance(target, declared.owner)];
        instance.state.storage.variables()[declared.slot as usize]
    }

    /// Returns the items of `list` that the running target sees, likewise.
    #[inline]
    pub fn get_list(&self, list: ListId) -> &[Value] {
        let declared = &self.program()[list];
        let instance = &self.state.world.targets[self.find_instance(self.target_id(), declared.owner)];
        instance.state.storage.lists()[declared.slot as usize].items()
    }
}

impl DataContext<'_> {
    /// Sets the copy of `variable` that `target` sees to `value`.
    ///
    /// # Panics
    /// Unless an input of a block of the class `Data` can name `variable`.
    #[inline]
    pub fn set_variable(&mut self, target: TargetId, variable: VariableId, value: Value) {
        let (access, declared) = (self.program().get_variable_access(variable), &self.program()[variable]);
        assert!(access == DataAccess::Write, "no input names the variable {:?} for writing", declared.name);
        let (instance, slot) = (self.find_instance(target, declared.owner), declared.slot as usize);
        self.state.world.targets[instance].state.storage.variables_mut()[slot] = value;
    }

    /// Replaces the items of the copy of `list` that the running target sees, up to the limit on its length.
    ///
    /// # Panics
    /// Unless an input of a block of the class `Data` can name `list`.
    pub fn set_list(&mut self, list: ListId, mut items: Vec<Value>) {
        let limit = self.settings().list_limit;
        self.state.diagnostics.list_limit.is_reached |= items.len() > limit;
        items.truncate(limit);
        if self.reserve_memory(items.capacity() * size_of::<Value>()) || !self.state.has_exceeded_limit() {
            *self.get_list_mut(list) = List::new(items, limit);
        }
    }

    /// Appends `items`, `repeat_count` times, to the copy of `list` that the running target sees, up to that limit.
    ///
    /// # Panics
    /// Unless an input of a block of the class `Data` can name `list`.
    pub fn extend_list(&mut self, list: ListId, items: &[Value], repeat_count: usize) {
        let (length, limit) = (self.get_list(list).len(), self.settings().list_limit);
        let requested_count = items.len().saturating_mul(repeat_count);
        let added_count = requested_count.min(limit.saturating_sub(length));
        self.state.diagnostics.list_limit.is_reached |= added_count < requested_count;
        // The buffer may double.
        if self.reserve_memory(2 * size_of::<Value>() * added_count) || !self.state.has_exceeded_limit() {
            let list = self.get_list_mut(list);
            items.iter().cycle().take(added_count).for_each(|&item| list.push(item));
        }
    }

    fn get_list_mut(&mut self, list: ListId) -> &mut List {
        let (access, declared) = (self.program().get_list_access(list), &self.program()[list]);
        assert!(access == DataAccess::Write, "no input names the list {:?} for writing", declared.name);
        let (instance, slot) = (self.find_instance(self.target_id(), declared.owner), declared.slot as usize);
        &mut self.state.world.targets[instance].state.storage.lists_mut()[slot]
    }
}
