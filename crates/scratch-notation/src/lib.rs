//! A compact text notation for Scratch projects, and a generator of random ones. docs/testing.md has the grammar.
//!
//! Invariant: the output is deterministic, and is what the editor would save, so the real engines run it too.
//!
//! ```
//! let sb3 = scratch_notation::to_sb3(
//!     r#"def greet(name) warp { say(join("Hello, ", name)) }
//!        on whenflagclicked() { repeat 2 { greet("world") } }"#,
//! )?;
//! assert!(sb3.starts_with(b"PK"));
//! # Ok::<(), scratch_notation::NotationError>(())
//! ```

#![forbid(unsafe_code)]

mod archive;
mod blocks;
mod error;
mod parser;
mod random;
mod tokens;

pub use error::{NotationError, NotationErrorKind};
pub use random::random_project;
use scratch_blocks::BlockRegistry;
use scratch_extensions::default_registry;

/// Compiles `source` to an .sb3 archive.
pub fn to_sb3(source: &str) -> Result<Vec<u8>, NotationError> {
    to_sb3_with_blocks(source, default_registry().blocks())
}

/// Compiles `source`, which may use any of `blocks`, to an .sb3 archive.
pub fn to_sb3_with_blocks(source: &str, blocks: &BlockRegistry) -> Result<Vec<u8>, NotationError> {
    let targets = parser::parse(source, blocks)?;
    Ok(archive::pack(&archive::build_project_json(&targets, blocks), &targets))
}

/// Compiles `source` to project.json.
pub fn to_json(source: &str) -> Result<serde_json::Value, NotationError> {
    let blocks = default_registry().blocks();
    Ok(archive::build_project_json(&parser::parse(source, blocks)?, blocks))
}
