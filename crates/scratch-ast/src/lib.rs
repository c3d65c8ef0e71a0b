//! A Scratch project as a typed tree with its names resolved.
//!
//! Invariants:
//!
//! - The tree holds only blocks that a script can reach, and a node comes after every node that it contains.
//! - A node has one argument per input of its [`BlockSpec`](scratch_blocks::BlockSpec).
//! - Names are resolved as Scratch resolves them, also in damaged projects.
//! - This crate knows neither MIR nor the runtime.
//!
//! This counts the blocks that a project's scripts can reach:
//!
//! ```
//! use scratch_ast::{Dialect, Program};
//!
//! let json = br#"{"targets": [{"isStage": true, "name": "Stage", "blocks": {
//!     "a": {"opcode": "event_whenflagclicked", "next": "b", "topLevel": true},
//!     "b": {"opcode": "looks_nextbackdrop"}}}]}"#;
//! let project = sb3_loader::load_bytes(json.to_vec(), Default::default())?;
//! let program = Program::new(project, Dialect::Scratch)?;
//! let looks = program.nodes.iter().filter(|node| node.block.opcode.starts_with("looks_"));
//! assert_eq!((program.nodes.len(), looks.count()), (2, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod build;
mod data_lookup;
mod error;
mod monitor;
mod node;
mod parallel_safety;
mod print;
mod program;
mod unsupported;

pub use build::BuildOptions;
pub use data_lookup::DataAccess;
pub use error::{BuildError, BuildErrorKind};
pub use monitor::{Monitor, Subject};
pub use node::{Arg, Node, NodeId, ProcedureId, SharedInput, with_stack_space};
pub use program::{Dialect, List, Procedure, Program, Script, Sprite, Variable};
pub use sb3_loader::{Conversion, Costume, MonitorMode, Sound};
pub use scratch_blocks::{ListId, SpriteId, VariableId};
pub use unsupported::UnsupportedExtension;
