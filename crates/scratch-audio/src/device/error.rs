//! The error type of the speaker and the microphone.

/// The reason why a speaker or a microphone could not be opened.
#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    /// The system has no default device.
    #[error("no audio device was found")]
    NotFound,
    /// The default device is absent, busy or unsupported. Holds the system's message.
    #[error("no usable audio device: {0}")]
    Unusable(String),
}

impl DeviceError {
    pub(super) fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string())
    }
}
