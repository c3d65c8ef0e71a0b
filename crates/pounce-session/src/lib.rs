//! Runs a project as a process: the headless and window run loops, files, signals, game packages and saved data.
//!
//! # Invariants
//!
//! - An output file appears complete or not at all, and is never an input or another output ([`files`]).
//! - A temporary file is removed on every exit that the process can observe, signals included.
//! - A project's strings never reach a terminal as control codes ([`console`]).
//! - The crate parses no command line, and names no backend: the caller passes them in.
//! - All `unsafe` code is in `platform`, but for loading a game's machine code.

pub mod console;
mod delegate;
mod error;
mod exit_status;
pub mod files;
mod frame_limiter;
pub mod game;
pub mod headless;
mod host;
pub mod interrupt;
pub mod metrics;
mod outputs;
pub mod perf_map;
mod platform;
mod process;
mod recorder;
mod run;
mod saved_data;
mod speech;
#[cfg(feature = "window")]
pub mod window;

pub use delegate::{SessionConfig, SessionDelegate};
pub use error::Error;
pub use exit_status::ExitStatus;
pub use outputs::OutputOptions;
pub use process::{exit_process, initialize_process};
pub use run::{ProjectRun, RunOptions};
pub use saved_data::LocalStorage;
pub use speech::SpeechDestination;
