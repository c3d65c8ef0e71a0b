//! Finds reporters that several inputs link to. See [`SharedInput`].

use rustc_hash::FxHashMap;
use sb3_loader::{Block, Input};
use scratch_blocks::{SpriteId, VariableId};
use scratch_value::Value;

use super::declarations::Declarations;
use crate::node::SharedInput;

/// Declares the shared inputs of `blocks`, and returns each one's index by the address of its `Input`.
pub(super) fn declare_shared_inputs(declarations: &mut Declarations, blocks: &[Block]) -> FxHashMap<*const Input, u32> {
    let mut indexes = FxHashMap::default();
    if declarations.program.follows_turbowarp() {
        return indexes;
    }
    let inputs = blocks.iter().flat_map(|block| &block.inputs).filter(|(name, _)| !name.starts_with("SUBSTACK"));
    let mut links: Vec<_> = inputs
        .filter_map(|(_, input)| if let &Input::Block(reporter) = input { Some((reporter, input)) } else { None })
        .filter(|&(reporter, _)| !blocks[reporter].shadow)
        .collect();
    links.sort_by_key(|&(reporter, _)| reporter);
    for group in links.chunk_by(|left, right| left.0 == right.0).filter(|group| group.len() > 1) {
        let first_index = declarations.program.shared_inputs.len() as u32;
        declare_group(declarations, group.len());
        indexes.extend(group.iter().map(|&(_, input)| std::ptr::from_ref(input)).zip(first_index..));
    }
    indexes
}

/// Declares the state of the `input_count` inputs that link to one reporter.
fn declare_group(declarations: &mut Declarations, input_count: usize) {
    let values =
        declarations.add_list(SpriteId::STAGE, "shared values".to_owned(), vec![Value::UNDEFINED; input_count]);
    declarations.program.lists[values.0 as usize].is_internal = true;
    let receiver = add_internal_variable(declarations, "shared receiver");
    for position in 1..=input_count as u32 {
        let is_visited = add_internal_variable(declarations, "shared input visited");
        declarations.program.shared_inputs.push(SharedInput { position, is_visited, receiver, values });
    }
}

fn add_internal_variable(declarations: &mut Declarations, name: &str) -> VariableId {
    let variable = declarations.add_variable(SpriteId::STAGE, name.to_owned(), Value::ZERO, false);
    declarations.program.variables[variable.0 as usize].is_internal = true;
    variable
}
