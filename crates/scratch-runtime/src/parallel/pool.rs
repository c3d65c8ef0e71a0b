//! The operating system threads that run workers, started when they are first needed.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crossbeam::channel::{Receiver, Sender, unbounded};

use super::worker::Worker;

const STACK_BYTES: usize = 8 << 20;

type Job = (Worker, fn(&mut Worker));
type JobResult = std::thread::Result<Worker>;

/// Its threads end when it is dropped.
pub(super) struct Pool {
    jobs: (Sender<Job>, Receiver<Job>),
    results: (Sender<JobResult>, Receiver<JobResult>),
    thread_count: usize,
}

impl Default for Pool {
    fn default() -> Self {
        Self { jobs: unbounded(), results: unbounded(), thread_count: 0 }
    }
}

fn run_job((mut worker, work): Job) -> JobResult {
    catch_unwind(AssertUnwindSafe(|| work(&mut worker))).map(|()| worker)
}

impl Pool {
    /// Calls `work` on the first of `workers` on this thread, and on the others on the pool's, unless those start too
    /// late to help. Returns, or unwinds, only once no worker is running.
    pub fn run(&mut self, mut workers: Vec<Worker>, work: fn(&mut Worker)) -> Vec<Worker> {
        let worker_count = workers.len();
        for worker in workers.drain(1..) {
            self.jobs.0.send((worker, work)).expect("the pool holds a receiver");
        }
        while self.thread_count + 1 < worker_count {
            self.add_thread();
        }
        let mut results: Vec<_> = workers.into_iter().map(|worker| run_job((worker, work))).collect();
        results.extend(self.jobs.1.try_iter().map(|(worker, _)| Ok(worker)));
        results.extend(self.results.1.iter().take(worker_count - results.len()));
        results.into_iter().map(|result| result.unwrap_or_else(|payload| resume_unwind(payload))).collect()
    }

    fn add_thread(&mut self) {
        let (jobs, results) = (self.jobs.1.clone(), self.results.0.clone());
        let serve = move || jobs.iter().for_each(|job| _ = results.send(run_job(job)));
        // If no thread can be started, the caller's does all the work.
        std::thread::Builder::new().name("scripts".to_owned()).stack_size(STACK_BYTES).spawn(serve).ok();
        self.thread_count += 1;
    }
}
