//! The reasons that a test does not pass.

use pounce_core::Error;
use serde::{Deserialize, Serialize};

use super::matcher::format_list;

/// The difference between a project and an expectation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    /// A description of the expected state.
    pub expected: String,
    /// A description of the actual state.
    pub actual: String,
}

/// The reason that a test did not pass.
#[derive(Debug)]
pub enum TestFailure {
    /// An expectation was false.
    Mismatch(Mismatch),
    /// The test could not be applied to the project, which may still be correct: a name is missing or ambiguous, or no
    /// answer could be computed for a question.
    NeedsReview(Mismatch),
    /// The run could not continue.
    Error(Error),
}

impl From<Error> for TestFailure {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound { kind, name, candidates } => Self::NeedsReview(Mismatch {
                expected: format!("a {kind} named \"{name}\""),
                actual: match candidates.is_empty() {
                    true => "none at all".to_owned(),
                    false => format!("only {}", format_list(candidates.iter())),
                },
            }),
            Error::Ambiguous { kind, name, example } => Self::NeedsReview(Mismatch {
                expected: format!("one {kind} named \"{name}\""),
                actual: format!("several, such as \"{example}\""),
            }),
            other => Self::Error(other),
        }
    }
}
