//! Errors in a project's blocks.

/// An error in a block that a script can reach.
#[derive(Debug, thiserror::Error)]
#[error("in sprite {sprite:?}, script {script:?}: {kind}")]
pub struct BuildError {
    /// The sprite's name.
    pub sprite: String,
    /// The script's hat or the custom block's definition, as the editor shows it.
    pub script: String,
    /// The block's id in project.json.
    pub block: String,
    /// What is wrong.
    pub kind: BuildErrorKind,
}

/// The kind of a [`BuildError`].
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum BuildErrorKind {
    #[error("the block {0:?} is not supported")]
    Unknown(String),
    #[error("the block {0:?} exists only in TurboWarp; remove --scratch-compat")]
    NeedsTurboWarp(String),
    #[error("the block {0:?} cannot be used as an input")]
    Misplaced(String),
    #[error("blocks are linked in a circle")]
    Circular,
    #[error("a block is linked from too many places")]
    Shared,
    #[error("the block {opcode:?} has no {field}")]
    MissingField { opcode: String, field: &'static str },
    #[error("a block has more than the limit of {0} arguments")]
    TooManyArguments(usize),
    #[error("blocks are nested deeper than the limit of {0}; --nesting-limit raises it")]
    TooDeep(usize),
}
