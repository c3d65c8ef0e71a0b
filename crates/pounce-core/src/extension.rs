//! Adds blocks of your own.
//!
//! Declare them with [`blocks!`], implement the trait that it defines and [`Extension`], and put
//! `create_registry().with(...)` in [`Options::registry`](crate::Options::registry). The `extension` example shows it.

pub use scratch_blocks::{BlockSet, blocks, inputs, menu, results};
pub use scratch_extensions::create_registry;
pub use scratch_runtime::{
    DataContext, Extension, GlobalContext, Key, LocalContext, PendingResult, Registry, StringContext, ThreadState,
};
pub use scratch_value::{Heap, Value};
