//! The library's error type.

use std::collections::BTreeSet;

/// An error in loading, running or querying a project.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is not a readable project.
    #[error(transparent)]
    Load(#[from] sb3_loader::LoadError),
    /// A script can reach a block that cannot be compiled.
    #[error(transparent)]
    Build(#[from] scratch_ast::BuildError),
    /// A script can reach blocks of extensions that are not registered.
    #[error("{}--skip-unsupported-blocks runs the project without those blocks", String::from_iter(.0.iter().map(|extension| format!("{extension}; "))))]
    UnsupportedExtensions(Vec<scratch_ast::UnsupportedExtension>),
    /// The run exceeded a limit, or was interrupted.
    #[error(transparent)]
    Runtime(#[from] scratch_runtime::RuntimeError),
    /// The stage could not be rendered.
    #[cfg(feature = "render")]
    #[error(transparent)]
    Render(#[from] renderer::Error),
    /// The pen's strokes were discarded, so the stage cannot be rendered.
    #[error("cannot render the stage, because Options::drawn is false")]
    NotDrawn,
    /// The operation needs a backend that this build lacks.
    #[error("this build has no LLVM backend; build pounce with --features llvm")]
    LlvmUnavailable,
    /// The engine could not link, compile or install code.
    #[error(transparent)]
    Engine(#[from] loopsignal_engine::EngineError),
    /// A bug in pounce.
    #[error("internal error: {0}")]
    Internal(Box<dyn std::error::Error + Send + Sync>),
    /// The project has no variable, list or sprite of that name.
    #[error("there is no {kind} named {name:?}; {}", format_candidates(.candidates))]
    NotFound {
        /// The kind of object that was looked up.
        kind: &'static str,
        /// The name that was looked up.
        name: String,
        /// The names that exist, by ascending edit distance from `name`.
        candidates: Vec<String>,
    },
    /// Several sprites have a variable or list of that name.
    #[error("several sprites have a {kind} named {name:?}; qualify the name, as in {example:?}")]
    Ambiguous {
        /// The kind of object that was looked up.
        kind: &'static str,
        /// The name that was looked up.
        name: String,
        /// A qualified name that would resolve.
        example: String,
    },
    /// The code was compiled on the assumption that the host does not write this variable or list.
    #[error("cannot set {0:?}, because Options::writable does not include it")]
    NotWritable(String),
}

impl Error {
    /// Returns [`Error::NotFound`] for `name`, with `candidates` deduplicated and sorted by similarity.
    pub fn not_found<'a>(kind: &'static str, name: &str, candidates: impl IntoIterator<Item = &'a String>) -> Self {
        let mut candidates = Vec::from_iter(BTreeSet::from_iter(candidates).into_iter().cloned());
        candidates.sort_by_cached_key(|candidate| strsim::levenshtein(&candidate.to_lowercase(), &name.to_lowercase()));
        Self::NotFound { kind, name: name.to_owned(), candidates }
    }

    /// Returns whether the frame was interrupted from another thread.
    pub fn is_interrupt(&self) -> bool {
        matches!(self, Self::Runtime(scratch_runtime::RuntimeError::Halted))
    }

    pub(crate) fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Internal(cause.into())
    }
}

fn format_candidates(names: &[String]) -> String {
    const MAX_LISTED: usize = 5;
    let listed = Vec::from_iter(names.iter().take(MAX_LISTED).map(|name| format!("{name:?}"))).join(", ");
    match names.len() {
        0 => "the project has none".to_owned(),
        1..=MAX_LISTED => format!("the project has {listed}"),
        count => format!("the project has {listed} and {} more", count - MAX_LISTED),
    }
}
