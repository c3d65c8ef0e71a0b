//! The notation's error type.

/// An error in the source text.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {kind}")]
pub struct NotationError {
    /// The 1-based line number.
    pub line: usize,
    /// The cause.
    pub kind: NotationErrorKind,
}

/// The cause of a [`NotationError`].
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum NotationErrorKind {
    #[error("invalid token at {0:?}")]
    InvalidToken(String),
    #[error("expected {expected}, found {found}")]
    Unexpected { expected: &'static str, found: String },
    #[error("no block is named {0}")]
    UnknownBlock(String),
    #[error("{opcode} takes {expected} operands")]
    OperandCount { opcode: &'static str, expected: usize },
    #[error("{opcode} needs a name for {field}")]
    MissingName { opcode: &'static str, field: &'static str },
}

impl NotationErrorKind {
    pub(crate) fn unexpected(expected: &'static str, found: impl std::fmt::Debug) -> Self {
        Self::Unexpected { expected, found: format!("{found:?}") }
    }
}
