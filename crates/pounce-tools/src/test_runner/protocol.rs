//! The messages between the test runner and its workers. Each is one line of JSON.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::discovery::ProjectSource;
use crate::scenario::Mismatch;

/// The first message to a worker.
#[derive(Serialize, Deserialize)]
pub struct WorkerSetup {
    pub scenario: String,
    /// The directory that the scenario's image paths are relative to.
    pub directory: OsString,
    pub timeout: Duration,
    /// The seeds that replace the scenario's, unless there are none.
    pub seeds: Vec<u64>,
    /// Whether each result needs its [`Feedback`].
    pub needs_feedback: bool,
}

/// A request to run one test on one project.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub source: ProjectSource,
    pub project_index: usize,
    pub test_index: usize,
    /// The file for a screenshot, if the test does not pass.
    pub screenshot_path: Option<OsString>,
    /// The script in which an earlier test of this project met an endless loop.
    pub endless_script: Option<ScriptId>,
}

/// A script or a custom block's definition.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScriptId {
    pub sprite: String,
    /// The id of its first block in project.json.
    pub block: String,
}

/// The response to a [`Job`].
#[derive(Default, Serialize, Deserialize)]
pub struct JobResult {
    pub verdict: Verdict,
    /// The line of the step that failed.
    pub line: Option<usize>,
    /// The seed with which the test did not pass, if it has several.
    pub seed: Option<u64>,
    pub frame_count: u64,
    pub screenshot_path: Option<String>,
    /// Indexes among the hats and commands of the project, of which there are `block_count`.
    pub covered_blocks: Vec<usize>,
    pub block_count: usize,
    /// The script that did not yield, if that caused a timeout.
    pub endless_script: Option<ScriptId>,
    pub feedback: Option<Feedback>,
}

/// What a pupil's page shows about one test.
#[derive(Default, Serialize, Deserialize)]
pub struct Feedback {
    /// The latest actions before a failure.
    pub instructions: Vec<String>,
    /// The stage at a failure, as a `data:` URL.
    pub screenshot_url: Option<String>,
    /// The scripts that did not start, with their text.
    pub idle_scripts: Vec<(ScriptId, String)>,
    /// The text of [`JobResult::endless_script`].
    pub endless_script_text: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Verdict {
    #[default]
    Passed,
    Failed(Mismatch),
    /// The test could not be applied to the project.
    NeedsReview(Mismatch),
    /// The project did not load, or could not continue. Holds the formatted error.
    Error(String),
}

impl JobResult {
    pub fn from_error(error: &impl ToString) -> Self {
        Self { verdict: Verdict::Error(error.to_string()), ..Self::default() }
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Passed)
    }

    /// Returns the cause and the location of a failure, or `None` if the test passed.
    pub fn format_failure(&self) -> Option<String> {
        let cause = match &self.verdict {
            Verdict::Passed => return None,
            Verdict::Failed(Mismatch { expected, actual }) => format!("expected {expected}, found {actual}"),
            Verdict::NeedsReview(Mismatch { expected, actual }) => {
                format!("needs review: expected {expected}, found {actual}")
            }
            Verdict::Error(message) => message.clone(),
        };
        let (line, seed) = (self.line.map(|line| format!("line {line}")), self.seed.map(|seed| format!("seed {seed}")));
        let frame = (self.frame_count > 0).then(|| format!("frame {}", self.frame_count));
        let location = Vec::from_iter([line, seed, frame, self.screenshot_path.clone()].into_iter().flatten());
        Some(if location.is_empty() { cause } else { format!("{cause} ({})", location.join(", ")) })
    }
}

/// Formats the message for a test that exceeded `timeout`, in the script at `location` if that is known.
pub fn format_timeout(timeout: Duration, location: Option<impl std::fmt::Display>) -> String {
    let location = location.map(|location| format!(" in {location}")).unwrap_or_default();
    format!("timed out after {} s{location}; --timeout allows longer", timeout.as_secs_f64())
}
