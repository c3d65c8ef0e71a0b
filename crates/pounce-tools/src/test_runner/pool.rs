//! Distributes jobs among worker processes, and replaces a worker that hangs or dies.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use pounce_session::ExitStatus;
use pounce_session::interrupt::InterruptGuard;

use super::protocol::{Job, JobResult, WorkerSetup, format_timeout};
use crate::error::Error;

/// A worker enforces the timeout itself. This much later it is assumed to be stuck, for example in loading.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(5);
/// How long a worker may take to remove its temporary files and exit, before it is killed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);
/// How often a thread that waits for a result checks for a signal.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct WorkerPool<'a> {
    pub setup: WorkerSetup,
    pub worker_count: usize,
    pub create_command: &'a (dyn Fn() -> Command + Sync),
}

/// The reason that a worker gave no result. The worker must be replaced.
#[derive(Debug, thiserror::Error)]
enum WorkerFailure {
    #[error("{}", format_timeout(*.0, None::<&str>))]
    TimedOut(Duration),
    #[error("the worker process died ({}), perhaps for lack of memory", .0.as_ref().map_or_else(ToString::to_string, ToString::to_string))]
    Died(io::Result<std::process::ExitStatus>),
    #[error("internal error: {0}")]
    InvalidResponse(serde_json::Error),
    #[error("interrupted")]
    Interrupted,
}

impl WorkerPool<'_> {
    /// Returns the result of each of `jobs`, or else the exit status for the signal that stopped them. No worker is
    /// running when it returns.
    pub fn run_jobs(&self, jobs: &[Job], progress: &ProgressBar) -> Result<Result<Vec<JobResult>, ExitStatus>, Error> {
        let guard = InterruptGuard::new(None, || {});
        let (next_index, results) = (AtomicUsize::new(0), Vec::from_iter(jobs.iter().map(|_| OnceLock::new())));
        let project_count = jobs.iter().map(|job| job.project_index + 1).max().unwrap_or(0);
        let endless_scripts = vec![OnceLock::new(); project_count];
        let drive_worker = || {
            let mut idle_worker = None;
            let indexes = std::iter::repeat_with(|| next_index.fetch_add(1, Relaxed));
            for index in indexes.take_while(|&index| index < jobs.len() && guard.status().is_none()) {
                let mut worker =
                    idle_worker.take().map_or_else(|| Worker::spawn((self.create_command)(), &self.setup), Ok)?;
                let endless_script = &endless_scripts[jobs[index].project_index];
                let job = Job { endless_script: endless_script.get().cloned(), ..jobs[index].clone() };
                let response = worker.run_job(&job, self.setup.timeout, &guard);
                if let Ok(JobResult { endless_script: Some(script), .. }) = &response {
                    endless_script.get_or_init(|| script.clone());
                }
                idle_worker = response.is_ok().then_some(worker);
                results[index].get_or_init(|| response.unwrap_or_else(|failure| JobResult::from_error(&failure)));
                progress.inc(1);
            }
            Ok::<_, Error>(())
        };
        std::thread::scope(|scope| {
            let threads = Vec::from_iter((0..self.worker_count.min(jobs.len())).map(|_| scope.spawn(drive_worker)));
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(guard.status().map_or_else(|| Ok(results.into_iter().filter_map(OnceLock::into_inner).collect()), Err))
    }
}

struct Worker {
    process: Child,
    responses: Receiver<String>,
}

impl Worker {
    fn spawn(mut command: Command, setup: &WorkerSetup) -> Result<Self, Error> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.map_err(|source| Error::Spawn { program: command.get_program().into(), source })?;
        let (sender, responses) = mpsc::channel();
        let stdout = BufReader::new(process.stdout.take().expect("standard output is piped"));
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut worker = Self { process, responses };
        worker.send_message(setup);
        Ok(worker)
    }

    /// A failed write means that the worker has died, which the wait for its response detects.
    fn send_message(&mut self, message: &impl serde::Serialize) {
        if let Some(stdin) = &mut self.process.stdin {
            stdin.write_all(format!("{}\n", serde_json::json!(message)).as_bytes()).ok();
        }
    }

    fn run_job(&mut self, job: &Job, timeout: Duration, guard: &InterruptGuard) -> Result<JobResult, WorkerFailure> {
        self.send_message(job);
        // A job with a known endless loop may run its test twice.
        let deadline = Instant::now() + timeout * (1 + u32::from(job.endless_script.is_some())) + TIMEOUT_MARGIN;
        loop {
            match self.responses.recv_timeout(POLL_INTERVAL) {
                Ok(line) => return serde_json::from_str(&line).map_err(WorkerFailure::InvalidResponse),
                Err(RecvTimeoutError::Disconnected) => return Err(WorkerFailure::Died(self.process.wait())),
                Err(RecvTimeoutError::Timeout) if guard.status().is_some() => return Err(WorkerFailure::Interrupted),
                Err(RecvTimeoutError::Timeout) if Instant::now() >= deadline => {
                    return Err(WorkerFailure::TimedOut(timeout));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        while self.responses.recv_timeout(SHUTDOWN_TIMEOUT).is_ok() {}
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
