//! The passes, which [`AnalyzedModule`](crate::AnalyzedModule) runs in order.
//!
//! Unless it says otherwise, a pass expects and leaves the CFG canonical: see [`canonicalize_cfg`].

mod cse;
mod dce;
mod entry_selection;
mod if_conversion;
mod inline;
mod integer_narrowing;
mod licm;
mod numeric_strings;
mod reverse_lowering;
mod search_unrolling;
mod signals;
mod simplify;
mod ssa_construction;
mod type_specialization;
mod variable_promotion;

pub use cse::eliminate_common_subexpressions;
pub use dce::{eliminate_dead_code, eliminate_dead_stores};
pub use entry_selection::select_entry;
pub use if_conversion::convert_ifs_to_selects;
pub use inline::{CallSite, inline_calls, mark_call_sites};
pub use integer_narrowing::narrow_to_integers;
pub use licm::hoist_loop_invariants;
pub use numeric_strings::convert_numeric_strings;
pub use reverse_lowering::{reverse_lower, store_payload};
pub use search_unrolling::unroll_search_loops;
pub use signals::{elide_yields, normalize_merges, remove_single_iteration_loops};
pub use simplify::simplify;
pub use ssa_construction::construct_ssa;
pub use type_specialization::specialize_by_type;
pub use variable_promotion::{forward_stores, promote_variables};

pub use crate::cfg::canonicalize_cfg;
pub use crate::legalize::{LegalizeOptions, legalize};
