//! Declares each block once: its opcode, typed inputs, result and effects.
//!
//! [`blocks!`] turns declarations into [`BlockSpec`]s, which the AST, lowering and the parallel-safety analysis read,
//! and into a trait with one function per block, which the runtime or an extension implements.
//!
//! Invariants:
//!
//! - A block's effect class fixes the type of its function's context, so a function cannot do more than it declares.
//! - The compiler checks each function's parameters and result against its declaration.
//! - This crate knows neither the AST nor the runtime.

#![deny(unsafe_code)]

mod categories;
mod declare;
mod ids;
pub mod inputs;
mod registry;
pub mod results;
mod spec;

pub use categories::{
    control, data, event, intrinsics, looks, motion, operators, replacements, sensing, sound, turbowarp,
};
pub use declare::{BlockContext, BlockSet};
pub use ids::{ListId, MessageId, SpriteId, Symbol, TargetRef, VariableId};
pub use registry::{BlockRegistry, ExtensionInfo};
pub use spec::{BlockSpec, Effects, Family, Implementation, InlineOp, InputKind, InputSpec, Literal, ResultType};

/// What the expansion of [`blocks!`] names.
#[doc(hidden)]
pub mod macro_support {
    pub use loopsignal_abi::export;
    pub use scratch_value::Heap;

    /// Returns `identifier` without the `r#` that a keyword needs.
    pub const fn strip_raw_prefix(identifier: &str) -> &str {
        if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
    }
}
