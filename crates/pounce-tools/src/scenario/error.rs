//! Errors in a scenario file.

use std::path::PathBuf;

/// An error in a scenario file. A variant's message omits its source: print the whole chain.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum ScenarioError {
    #[error("line {line}")]
    AtLine { line: usize, source: Box<Self> },
    #[error("`{key}`")]
    InKey { key: &'static str, source: Box<Self> },
    #[error("{}{hint}", error.message())]
    Syntax { error: toml::de::Error, hint: &'static str },
    #[error("the scenario has version {0}, which needs a newer pounce")]
    NewerVersion(i64),
    #[error("there is no version {0}; the first is 1")]
    InvalidVersion(i64),
    #[error("the scenario has no tests; start each with a line that says [[test]]")]
    NoTests,
    #[error("`steps` is empty, so the test could never fail")]
    NoSteps,
    #[error("a step needs one of: {}", .0.join(", "))]
    UnknownStep(Vec<&'static str>),
    #[error("`{0}` and `{1}` cannot be used together")]
    ConflictingKeys(&'static str, &'static str),
    #[error(
        "no time passes in this step, so `change` would always be 0; add `within` or `for`, or put it in the `expect` of an action"
    )]
    InstantChange,
    #[error("`change` applies only to a variable or a number of a sprite, a list or the pen")]
    MisplacedChange,
    #[error("{pattern:?} is not a regular expression: {error}")]
    InvalidPattern { pattern: String, error: regress::Error },
    #[error("{0:?} is not a formula; use numbers, `result`, $1, $2, + - * / and parentheses")]
    InvalidFormula(String),
    #[error("`{key}` needs `{missing}` too")]
    MissingKey { key: &'static str, missing: &'static str },
    #[error("`{0}` does not belong in this step")]
    UnexpectedKey(String),
    #[error("say what to expect, with one of: {}", .0.join(", "))]
    NoExpectation(Vec<&'static str>),
    #[error("`{key}` is not a comparison; use one of: {}", expected.join(", "))]
    UnknownComparison { key: String, expected: Vec<&'static str> },
    #[error("`{key}` needs a number such as 2.5, not {actual}")]
    NotANumber { key: &'static str, actual: String },
    #[error("`contains` is empty, so it would match any value")]
    EmptySubstring,
    #[error("expected a number or text in quotes, not this {0}")]
    NotAScalar(&'static str),
    #[error("expected {0}")]
    InvalidValue(&'static str),
    #[error("{0:?} is not a key; use one character, or a name such as \"space\" or \"left arrow\"")]
    InvalidKeyName(String),
    #[error("cannot read {}: {error}", path.display())]
    Image { path: PathBuf, error: image::ImageError },
}
