//! Runs the time slices of consecutive threads on several cores, where `Program::find_parallel_conflicts` proves that
//! the result is the same.
//!
//! Each core has a worker: a context with no targets of its own. A batch lends targets to whichever workers are free,
//! and takes them back in the order of the queue. Time is measured only to decide where a time slice runs.

mod pool;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use loopsignal_abi::Code;
use rustc_hash::FxHashSet;
use scratch_ast::Program;

use self::pool::Pool;
use self::worker::{Batch, Worker};
use crate::context::{GlobalContext, State};
use crate::ids::ThreadId;
use crate::scheduler::Status;
use crate::settings::Settings;

/// The overhead of a batch, and of each of its tasks, in nanoseconds.
const BATCH_COST: u64 = 60_000;
const TASK_COST: u64 = 1_000;
/// A script runs for about this many nanoseconds between the time slices that are sampled.
const SAMPLE_PERIOD: u64 = 20_000;
/// After a frame of this many nanoseconds, any script may have become expensive.
const SLOW_FRAME: u128 = 1_000_000;

/// How much has run in parallel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BatchCounts {
    /// The number of batches.
    pub batches: u64,
    /// The number of time slices in them.
    pub tasks: u64,
}

#[derive(Clone, Copy)]
struct ScriptEstimate {
    /// How many more time slices run before the next sample.
    skip_count: u64,
    /// The duration of a time slice, in nanoseconds.
    cost: u64,
    is_parallel_safe: bool,
}

#[derive(Default)]
pub(crate) struct ParallelExecutor {
    estimates: Vec<ScriptEstimate>,
    parallel_safe_scripts: Vec<usize>,
    frame_start: Option<Instant>,
    /// How many consecutive batches have saved no time, and how many profitable ones to skip because of that.
    miss_count: u32,
    backoff_count: u32,
    workers: Vec<Worker>,
    pool: Pool,
    pub counts: BatchCounts,
}

impl ParallelExecutor {
    pub fn new(program: &Program, settings: &Settings) -> Self {
        let mut estimates =
            vec![ScriptEstimate { skip_count: u64::MAX, cost: 0, is_parallel_safe: false }; program.scripts.len()];
        let conflicts = if settings.threads > 1 { program.find_parallel_conflicts() } else { Vec::new() };
        let parallel_safe_scripts: Vec<_> =
            (0..conflicts.len()).filter(|&script| conflicts[script].is_none()).collect();
        for &script in &parallel_safe_scripts {
            estimates[script] = ScriptEstimate { skip_count: 0, cost: 0, is_parallel_safe: true };
        }
        Self { estimates, parallel_safe_scripts, ..Self::default() }
    }

    /// Counts a time slice of `script`, and returns whether it should go through [`ParallelExecutor::try_run_batch`].
    #[inline]
    pub fn is_sample_due(&mut self, script: u32) -> bool {
        let skip_count = &mut self.estimates[script as usize].skip_count;
        skip_count.checked_sub(1).map(|remaining| *skip_count = remaining).is_none()
    }

    pub fn discard_workers(&mut self) {
        self.workers.clear();
    }

    pub fn begin_frame(&mut self) {
        self.frame_start = (!self.parallel_safe_scripts.is_empty()).then(Instant::now);
    }

    pub fn end_frame(&mut self) {
        if self.frame_start.is_some_and(|start| start.elapsed().as_nanos() > SLOW_FRAME) {
            self.parallel_safe_scripts.iter().for_each(|&script| self.estimates[script].skip_count = 0);
        }
    }

    fn record_cost(&mut self, script: u32, nanoseconds: u64) {
        let cost = &mut self.estimates[script as usize].cost;
        *cost = if *cost == 0 { nanoseconds } else { (3 * *cost + nanoseconds) / 4 }.max(1);
    }

    /// Runs the thread `id` at `queue_index`, batched with the following parallel-safe threads if the estimated saving
    /// exceeds the overhead. Returns the index after the last thread run.
    ///
    /// # Safety
    /// `code` is the run's program, linked with `context`.
    #[cold]
    pub unsafe fn try_run_batch(
        &mut self,
        context: &mut GlobalContext,
        code: &impl Code,
        id: ThreadId,
        queue_index: usize,
    ) -> usize {
        let state = context.state();
        let (script, always_batch) = (state.scheduler.threads[id].script, state.settings.always_batch);
        let get_cost = |id: &ThreadId| self.estimates[state.scheduler.threads[*id].script as usize].cost;
        let may_profit =
            get_cost(&id) > 2 * TASK_COST && get_cost(&id) * state.scheduler.queue.len() as u64 > 2 * BATCH_COST;
        let (threads, end) = if always_batch || may_profit {
            self.find_independent_threads(state, queue_index)
        } else {
            Default::default()
        };
        let (total, longest) =
            (threads.iter().map(get_cost).sum::<u64>(), threads.iter().map(get_cost).max().unwrap_or(0));
        let overhead = TASK_COST * threads.len() as u64;
        let is_profitable = (total / 2).min(total - longest) > BATCH_COST + overhead;
        if always_batch && !threads.is_empty() || is_profitable && self.backoff_count == 0 {
            // SAFETY: the contracts are the same.
            unsafe { self.run_batch(context.state_mut(), code, &threads) };
            return end;
        }
        let start = Instant::now();
        // SAFETY: the contracts are the same.
        unsafe { context.run_time_slice(code, id) };
        self.record_cost(script, start.elapsed().as_nanos() as u64);
        self.backoff_count -= u32::from(is_profitable);
        let estimate = &mut self.estimates[script as usize];
        let skipped_batch = if is_profitable { threads.len() as u64 - 1 } else { 0 };
        estimate.skip_count =
            if always_batch { 0 } else { skipped_batch.max((SAMPLE_PERIOD + 4 * overhead) / estimate.cost) };
        queue_index + 1
    }

    /// Returns the runnable threads from `start` on that are parallel-safe and have distinct targets, and the index after them.
    fn find_independent_threads(&self, state: &State, start: usize) -> (Vec<ThreadId>, usize) {
        let State { scheduler, world, .. } = state;
        let (mut threads, mut targets, mut end) = (Vec::new(), FxHashSet::default(), start);
        for &id in scheduler.queue.get(start..).filter(|_| !scheduler.has_dropped_queue()).unwrap_or_default() {
            let thread = &scheduler.threads[id];
            if !matches!(thread.status, Status::Blocked | Status::Done) {
                // A bubble follows its sprite, and lies among the layers.
                let is_independent = self.estimates[thread.script as usize].is_parallel_safe
                    && world.targets[thread.target].bubble().is_empty()
                    && state.can_lend_target(thread.target);
                if !is_independent || !targets.insert(thread.target) {
                    break;
                }
                threads.push(id);
            }
            end += 1;
        }
        (threads, end)
    }

    /// # Safety
    /// `code` is the run's program, linked with the context of `main`.
    unsafe fn run_batch(&mut self, main: &mut State, code: &impl Code, threads: &[ThreadId]) {
        let (start, worker_count) = (Instant::now(), main.settings.threads.min(threads.len()));
        while self.workers.len() < worker_count {
            self.workers.push(Worker::new(main, code));
        }
        let batch = Arc::new(Batch::lend(main, threads));
        let mut workers: Vec<_> = self.workers.drain(..worker_count).collect();
        workers.iter_mut().for_each(|worker| worker.begin_batch(main, &batch));
        // SAFETY: each worker's code is a fork of `code`, and `Pool::run` ends their work before `main` is used again.
        let mut workers = self.pool.run(workers, |worker| unsafe { worker.run_tasks() });

        let mut strings: Vec<_> = workers.iter_mut().map(Worker::return_strings).collect();
        main.world.heap.end_sharing();
        main.world.generator = batch.order.get_generator();
        let results = workers
            .iter_mut()
            .enumerate()
            .flat_map(|(index, worker)| worker.results.drain(..).map(move |result| (index, result)));
        let mut results: Vec<_> = results.collect();
        results.sort_unstable_by_key(|(_, result)| result.task_index);
        let mut total_nanoseconds = 0;
        for ((worker_index, result), &id) in results.into_iter().zip(threads) {
            total_nanoseconds += result.nanoseconds;
            self.record_cost(main.scheduler.threads[id].script, result.nanoseconds);
            workers[worker_index].commit(result, main, id, &mut strings[worker_index]);
        }
        let panics: Vec<_> = workers.iter_mut().filter_map(|worker| worker.finish_batch(main)).collect();
        self.workers.append(&mut workers);
        if let Some(payload) = panics.into_iter().next() {
            std::panic::resume_unwind(payload);
        }
        main.scheduler.active_count += 1;
        main.handle_interrupt();

        self.counts = BatchCounts { batches: self.counts.batches + 1, tasks: self.counts.tasks + threads.len() as u64 };
        // The other cores are busy, or committing the results costs what was saved.
        self.miss_count = if start.elapsed().as_nanos() as u64 > total_nanoseconds { self.miss_count + 1 } else { 0 };
        self.backoff_count = (1 << self.miss_count.min(10)) >> 3;
    }
}
