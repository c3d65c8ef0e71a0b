//! Runs a project as a program in an online judge, with the interface of scratch-run. docs/judge.md specifies it.
//!
//! A judge's sandbox may forbid anything else, so this starts no thread, and opens no file but the project.

mod error;
mod input;
mod rewrite;
mod streams;

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use pounce_core::{
    BASELINE_BACKENDS, CodeOptions, Compiled, Error, NullHost, Options, Overrides, Player, Strategy, Tier, Writable,
};
use sb3_loader::Project;
use scratch_ast::Program;
use scratch_runtime::Registry;

pub use self::error::JudgeError;
use self::streams::Streams;

fn create_options(streams: Streams) -> Options {
    Options {
        drawn: false,
        threads: Some(NonZero::<usize>::MIN),
        overrides: Overrides { turbo: Some(true), fencing: Some(false), ..Overrides::default() },
        writable: Writable::Only(Vec::new()),
        registry: Arc::new(Registry::core().with(move |_| streams.clone())),
        // Tier-up would need a thread.
        code: CodeOptions { strategy: Strategy::Only(Tier::Baseline), ..CodeOptions::default() },
        ..Options::deterministic()
    }
}

/// Loads and rewrites the project at `path`. `wrap_error` converts the error of a file that does not load.
fn load_project(path: &Path, options: &Options, wrap_error: fn(Error) -> JudgeError) -> Result<Project, JudgeError> {
    let mut project = sb3_loader::load_path(path, options.loader_limits()).map_err(|error| wrap_error(error.into()))?;
    if let Some(extension) = rewrite::find_extension(&project) {
        return Err(JudgeError::Extension(extension.to_owned()));
    }
    rewrite::rewrite_project(&mut project, options.registry.blocks());
    Ok(project)
}

/// Fails if the project at `path` could not start.
pub fn check_submission(path: &Path) -> Result<(), JudgeError> {
    let options = create_options(Streams::new(false));
    let project = load_project(path, &options, JudgeError::InvalidProject)?;
    Program::build(project, options.build_options()).map(drop).map_err(|error| JudgeError::InvalidProject(error.into()))
}

/// Runs the project at `path` on the standard streams until no script remains. With `defers_output`, its output is
/// written at the end.
pub fn run_submission(path: &Path, defers_output: bool) -> Result<(), JudgeError> {
    let streams = Streams::new(defers_output);
    let options = create_options(streams.clone());
    let project = load_project(path, &options, JudgeError::Run)?;
    let run = || {
        let compiled = Compiled::load(|_| Ok(project), &options)?;
        // Freeing large lists would count towards the time limit.
        let player = Box::leak(Box::new(Player::with_backends(&compiled, Box::new(NullHost), BASELINE_BACKENDS)?));
        streams.halt_on_error(player.machine().watch());
        player.green_flag();
        while player.machine().is_busy() {
            player.step()?;
        }
        Ok(())
    };
    streams.finish(run().map_err(JudgeError::Run))
}
