//! Exit codes.

/// The reason that a process ends. The discriminant is its exit code; code 2 is the argument parser's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    /// The command succeeded.
    Success = 0,
    /// An error occurred, or a check or test failed.
    Failure = 1,
    /// The project is waiting for an answer, and none is left.
    Unanswered = 3,
    /// The timeout expired.
    TimedOut = 124,
    /// SIGHUP was received.
    HungUp = 129,
    /// SIGINT (Ctrl-C) was received.
    Interrupted = 130,
    /// SIGTERM was received.
    Terminated = 143,
}

impl ExitStatus {
    /// Returns whether a signal ended the process.
    pub fn is_signal(self) -> bool {
        matches!(self, Self::HungUp | Self::Interrupted | Self::Terminated)
    }
}
