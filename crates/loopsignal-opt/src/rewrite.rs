//! Batched rewrites of SSA values.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use loopsignal_mir::{Function, Val};

/// Pending replace-all-uses-with edits, which [`Replacements::apply`] makes in one sweep.
#[derive(Default)]
pub(crate) struct Replacements(SecondaryMap<Val, PackedOption<Val>>);

impl Replacements {
    pub fn insert(&mut self, old: Val, new: Val) {
        self.0[old] = Some(self.resolve(new)).filter(|&new| new != old).into();
    }

    /// Returns the value that finally replaces `value`, or `value` itself.
    pub fn resolve(&self, mut value: Val) -> Val {
        while let Some(next) = self.0[value].expand() {
            value = next;
        }
        value
    }

    pub fn resolve_all(&self, values: &mut [Val]) {
        values.iter_mut().for_each(|value| *value = self.resolve(*value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, function: &mut Function) {
        if !self.is_empty() {
            function.map_uses(|value| self.resolve(value));
        }
    }
}

/// Removes the block parameters for which `keep` is false, with their arguments. The entry block keeps all of its own.
pub(crate) fn retain_params(function: &mut Function, keep: impl Fn(Val) -> bool) {
    for source in function.block_ids() {
        let mut edges = std::mem::take(&mut function[source].end.edges);
        for edge in &mut edges {
            let mut params = function[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
        }
        function[source].end.edges = edges;
    }
    function.blocks[1..].iter_mut().for_each(|block| block.params.retain(|&param| keep(param)));
}
