//! Errors in an input recording.

use crate::options::Options;

/// An error in an input recording.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum RecordingError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("the recording has version {0}, which needs a newer pounce")]
    UnsupportedVersion(u32),
    #[error("invalid fps {0}: expected a number in {range:?}", range = Options::FRAME_RATES)]
    InvalidFps(f64),
    #[error("invalid stage_size {0:?}: expected sides from 1 to {max}", max = Options::MAX_STAGE_SIDE)]
    InvalidStageSize([u32; 2]),
    #[error(
        "invalid event in frame {frame}: expected \"key\" and \"down\", or \"slider\" and \"value\", or one of \
         \"mouse\", \"wheel\", \"drag\", \"answer\", \"click\", \"turbo\" and \"device\""
    )]
    InvalidEvent { frame: u64 },
    #[error(
        "invalid event in frame {frame}: {name:?} is not a key; use one character, or a name such as \"space\" or \
         \"left arrow\""
    )]
    InvalidKey { frame: u64, name: String },
}
