//! The tools behind `pounce check`, `test`, `judge`, `profile`, `record` and `build`, as a library.
//!
//! # Invariants
//!
//! - Every run is deterministic, so a tool's result does not depend on the machine's speed. Only a profile's timings do.
//! - Each tool checks its outputs against its inputs before it creates any of them.
//! - Strings from a project are escaped for the format that receives them: terminal, JSON, CSV, XML, HTML or SVG.
//! - The crate parses no command line and opens no window.

#![forbid(unsafe_code)]

mod block_text;
pub mod build;
pub mod check;
pub mod discovery;
mod error;
mod formatting;
pub mod judge;
mod offline;
pub mod profile;
mod progress;
mod rewriting;
pub mod scenario;
pub mod test_runner;
pub mod video;

pub use error::Error;
pub use offline::OfflineOptions;
