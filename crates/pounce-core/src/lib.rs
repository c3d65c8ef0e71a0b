//! Compiles Scratch 3 projects to native code and runs them, with the results that Scratch gives.
//!
//! A [`Compiled`] project is immutable and owns its options. It starts any number of [`Player`]s, each of which owns
//! its machine code and its state.
//!
//! # Invariants
//!
//! - Safe code cannot separate a runtime from the code that was linked with it: a `Player` lends neither mutably.
//! - Every write from the host is checked against the assumptions of type inference.
//! - The crate opens no window or sound device, prints nothing and installs no signal handler.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `llvm` | The optimising backend |
//! | `render` | Screenshots and monitors |
//! | `audio` | Sound decoding: warnings for damaged sounds, and their real durations. Opens no device. |

mod backends;
mod compiled;
mod coverage;
mod error;
pub mod extension;
mod frame_period;
mod host_adapter;
mod listing;
mod names;
mod options;
mod player;
mod profile;
mod recording;
#[cfg(feature = "render")]
mod screenshot;
#[cfg(feature = "audio")]
mod sounds;
mod state_dump;
mod visuals;
mod warnings;
mod warp_timer;

pub use backends::{ALL_BACKENDS, BASELINE_BACKENDS, HAS_LLVM};
pub use compiled::{Compiled, Timings, find_all_warnings};
pub use coverage::Coverage;
pub use error::Error;
pub use frame_period::{FramePeriod, FrameTiming};
#[cfg(feature = "render")]
pub use image::RgbaImage;
pub use listing::ListingFormat;
pub use loopsignal_engine::{Backends, CompilationLog, CompilationRecord, Options as CodeOptions, Strategy, Tier};
pub use loopsignal_opt::Form;
pub use options::{Limits, Options, Overrides, Preset, Probes, Writable};
pub use player::Player;
pub use profile::{Profile, Routine};
pub use recording::{Control, Direction, Event, OtherButton, Playback, Recording, RecordingError};
pub use scratch_ast::Dialect;
pub use scratch_runtime::{
    Cursor, Device, DeviceEvent, GamepadState, HostRequest, Prompt, StorageChange, StorageKey, StoredString,
    StoredValue, WindowState,
};
pub use scratch_runtime::{Host, Input, Limit, MouseButton, NullHost, RuntimeError, ScriptLocation, SoundCommand};
pub use scratch_value::Units;
#[cfg(feature = "render")]
pub use screenshot::PictureOptions;
pub use state_dump::write_state;
pub use warnings::CompatibilityWarning;
