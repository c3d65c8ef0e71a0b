//! The worker process, which isolates the test runner from a project that exhausts memory or cannot be interrupted.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use pounce_core::{Backends, Options, PictureOptions};
use pounce_session::files::ImageFile;
use pounce_session::{ExitStatus, console, interrupt};
use serde::de::DeserializeOwned;

use super::execution::TestExecutor;
use super::feedback::collect_feedback;
use super::protocol::{Job, JobResult, WorkerSetup};
use crate::error::Error;
use crate::scenario::{Test, parse_scenario};

/// Runs the jobs on standard input with `options`, and writes their results to standard output. Terminates the process
/// when standard input is closed, even during a job, so that a worker never outlives its parent.
pub fn serve_jobs(options: &Options, backends: Backends) -> Result<ExitStatus, Error> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)).ok();
        interrupt::terminate(ExitStatus::Success)
    });
    let setup: WorkerSetup = receive_message(&lines)?;
    let tests = parse_scenario(&setup.scenario, Path::new(&setup.directory))?;
    loop {
        let job: Job = receive_message(&lines)?;
        let test = tests.get(job.test_index).ok_or(Error::WorkerProtocol(io::ErrorKind::InvalidData.into()))?;
        let options = Options { drawn: setup.needs_feedback || job.screenshot_path.is_some(), ..options.clone() };
        let executor = TestExecutor { options, backends, timeout: setup.timeout, seeds: &setup.seeds };
        let result =
            run_job(&job, test, &executor, setup.needs_feedback).unwrap_or_else(|error| JobResult::from_error(&error));
        console::print(format!("{}\n", serde_json::json!(result)))?;
    }
}

fn receive_message<T: DeserializeOwned>(lines: &Receiver<String>) -> Result<T, Error> {
    let receive = || Ok(serde_json::from_str(&lines.recv().map_err(io::Error::other)?)?);
    receive().map_err(Error::WorkerProtocol)
}

fn run_job(
    job: &Job,
    test: &Test,
    executor: &TestExecutor<'_>,
    needs_feedback: bool,
) -> Result<JobResult, pounce_core::Error> {
    let mut execution = executor.execute_test(test, &job.source, job.endless_script.as_ref())?;
    let report_error = |error: &pounce_session::Error| console::report("warning", console::format_error(error));
    let screenshot = (executor.options.drawn && !execution.result.has_passed()).then(|| {
        let screenshot = execution.run.player_mut().screenshot(PictureOptions::default());
        screenshot.map_err(Into::into).inspect_err(report_error).ok()
    });
    let screenshot = screenshot.flatten();
    if needs_feedback {
        let (project, blocks) =
            (job.source.load_project(executor.options.loader_limits())?, executor.options.registry.blocks());
        execution.result.feedback = Some(collect_feedback(&mut execution, &project, blocks, screenshot.as_ref()));
    }
    if let Some((path, screenshot)) = job.screenshot_path.as_ref().map(Path::new).zip(screenshot)
        && ImageFile::create(path).and_then(|file| file.finish_with(screenshot)).inspect_err(report_error).is_ok()
    {
        execution.result.screenshot_path = Some(path.display().to_string());
    }
    Ok(execution.result)
}
