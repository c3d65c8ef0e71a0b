//! Analyses. Each result is a side table, which a change to the control-flow graph invalidates.

mod cfg;
mod dominators;
mod loop_tree;
mod scc;
mod summary;
mod type_inference;

pub use cfg::{
    Definitions, collect_definitions, collect_incoming_arguments, compute_predecessors, compute_reverse_postorder,
};
pub use dominators::DominatorTree;
pub use loop_tree::{LoopBody, LoopTree};
pub use scc::find_sccs;
pub use scratch_value::ObservedProperties;
pub use summary::{Summaries, WriteSet};
pub use type_inference::{FunctionTypeInfo, ModuleTypeInfo};

pub use crate::abstract_value::{AbstractValue, TypeSet};
