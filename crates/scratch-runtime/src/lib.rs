//! Scratch's scheduler, its targets, and the functions of the core blocks.
//!
//! A [`Runtime`] runs code that any backend made, through [`loopsignal_abi::Code`].
//!
//! Invariants:
//!
//! - It knows no file, window, decoder or system clock. Its [`Host`] supplies time and receives speech and sound.
//! - A block's function reaches the state only through the context of its effect class: [`StringContext`],
//!   [`LocalContext`] or [`GlobalContext`]. A worker can therefore run any block that is not global.
//! - Errors and panics never unwind through generated code. They raise the interrupt, and the code yields.
//! - Garbage is collected, and deleted clones are freed, only while no generated code is running.
//! - Modules import in one direction: `runtime` and `parallel`, `blocks`, `context`, then the parts of the state.

mod batch;
mod blocks;
mod call_history;
mod clock;
mod color;
mod context;
mod error;
mod host;
mod ids;
mod input;
mod interrupt;
mod parallel;
mod questions;
mod registry;
mod runtime;
mod scheduler;
mod settings;
mod sounds;
mod type_map;
mod vm;
mod world;

pub use color::to_rgba;
pub use context::{
    DataContext, Extension, GlobalContext, LocalContext, PendingResult, Receivers, StringContext, TimeoutId,
    get_call_stack,
};
pub use error::{Limit, RuntimeError, ScriptLocation};
pub use host::*;
pub use ids::TargetId;
pub use input::*;
pub use interrupt::InterruptHandle;
pub use parallel::BatchCounts;
pub use registry::Registry;
pub use runtime::{MonitorValue, Obstacle, Runtime, TargetView};
pub use scheduler::ThreadState;
pub use scratch_ast::Program;
pub use scratch_audio::Command as SoundCommand;
pub use scratch_blocks::ExtensionInfo;
pub use scratch_stage::{Alignment, BlendMode, Camera, Pen, Rect, Text};
pub use settings::{Setting, Settings};
pub use vm::Linkage;
pub use world::{Target, TargetMut, add_custom_fonts, create_costume_source, is_svg_file};
