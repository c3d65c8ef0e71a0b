//! Runs projects in the real Scratch or TurboWarp, through tests/reference.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

/// What the real engine did with a project.
#[derive(Debug, Deserialize)]
pub struct Run {
    /// Each line that was said.
    pub said: Vec<String>,
    /// The state after each frame that was asked for, or else the last.
    pub states: Vec<String>,
    /// How long it took.
    pub summary: Summary,
}

/// How long a run took.
#[derive(Debug, Deserialize)]
pub struct Summary {
    /// The time inside its frames, compiling included.
    pub run_ms: f64,
}

/// A file or directory in tests/.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Runs projects one after another, in one browser.
pub fn run(projects: &[PathBuf], flags: &[&str]) -> Result<Vec<Run>, Box<dyn Error>> {
    let output = Command::new(path("reference/reference"))
        .args(projects)
        .arg("--json")
        .args(flags)
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err("the reference runner failed".into());
    }
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?)
}
