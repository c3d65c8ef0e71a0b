//! The errors that end a frame, and the warnings that do not.

use std::fmt;

use crate::settings::Settings;

/// Why a frame could not be completed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuntimeError {
    /// The host interrupted the frame.
    #[error("the run was interrupted")]
    Halted,
    /// The project exceeded a limit.
    #[error("{}{limit}", location.as_ref().map(|location| format!("in {location}: ")).unwrap_or_default())]
    Limit {
        /// The limit.
        limit: Limit,
        /// The script that was running, if one was.
        location: Option<ScriptLocation>,
    },
}

/// A limit that ends a run, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Limit {
    #[error("the project needs more than the limit of {} MB of memory; --memory-limit raises it", .0 >> 20)]
    Memory(usize),
    #[error("a string is longer than the limit of {0} characters; --text-limit raises it, up to 536870888")]
    TextLength(usize),
    #[error("custom blocks are nested deeper than the limit of {0}; --call-depth-limit raises it")]
    CallDepth(usize),
}

/// A script, as a user finds it in the editor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptLocation {
    /// The sprite's name.
    pub sprite: String,
    /// The text of the script's hat.
    pub script: String,
    /// The id of the hat in project.json.
    pub block: String,
}

impl fmt::Display for ScriptLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sprite {:?}, script {:?}", self.sprite, self.script)
    }
}

/// The current frame's first error, and the limits at which Scratch silently does nothing.
#[derive(Default)]
pub(crate) struct Diagnostics {
    pub error: Option<RuntimeError>,
    /// The script that was running when `error` was set.
    pub error_location: Option<ScriptLocation>,
    pub clone_limit: LimitWarning,
    pub list_limit: LimitWarning,
}

#[derive(Default)]
pub(crate) struct LimitWarning {
    pub is_reached: bool,
    is_reported: bool,
}

impl LimitWarning {
    /// Returns true once, after the limit has been reached.
    fn take(&mut self) -> bool {
        self.is_reached && !std::mem::replace(&mut self.is_reported, true)
    }
}

impl Diagnostics {
    pub fn take_warnings(&mut self, settings: &Settings) -> impl Iterator<Item = String> {
        let Settings { max_clones, list_limit, .. } = settings;
        let clones = self
            .clone_limit
            .take()
            .then(|| format!("no clone is made past the limit of {max_clones}; --max-clones raises it"));
        let items = self
            .list_limit
            .take()
            .then(|| format!("no list grows past the limit of {list_limit} items; --list-limit raises it"));
        clones.into_iter().chain(items)
    }
}
