//! Input recordings: the `--input` format, which docs/recordings.md specifies.

mod error;
mod event;
mod format;
mod period_key;
mod playback;

pub use error::RecordingError;
pub use event::{Control, Direction, Event, OtherButton};
pub use format::Recording;
pub use playback::Playback;
