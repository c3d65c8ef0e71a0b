//! Tier-up: one worker thread for each compiler polls the execution counters of the tier below, and compiles hot units.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use loopsignal_mir::FuncId;
use loopsignal_opt::Entry;

use crate::backends::Tier;
use crate::compiler::{COMPILER_STACK_SIZE, Compiler};
use crate::error::EngineError;
use crate::hotness::{FIXED_COMPILE_COST, estimate_executed_count, get_hotness_threshold, is_hot};

const MIN_POLL_INTERVAL: Duration = Duration::from_micros(250);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(32);
/// An idle worker's poll interval is the engine's age divided by this, which bounds the relative delay of a tier-up.
const POLL_INTERVAL_DIVISOR: u32 = 32;
/// The execution count from which an entry point may be compiled.
const MIN_ENTRY_COUNT: u64 = 3;

/// The worker threads of one engine. Dropping it stops and joins them.
#[derive(Default)]
pub(crate) struct TierUpWorkers {
    is_stopping: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

impl TierUpWorkers {
    /// Starts a worker for each tier above the interpreter.
    pub fn spawn(compiler: &Arc<Compiler>) -> Result<Self, EngineError> {
        let mut workers = Self::default();
        for &[source_tier, target_tier] in compiler.backends.tiers().array_windows() {
            let worker = TierUpWorker {
                compiler: Arc::clone(compiler),
                is_stopping: Arc::clone(&workers.is_stopping),
                source_tier,
                target_tier,
                profiles: BTreeMap::new(),
                seen_function_count: 0,
            };
            let name = compiler.backends.get_name(target_tier).ok_or(EngineError::MissingBackend(target_tier))?;
            let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(COMPILER_STACK_SIZE);
            workers.threads.push(thread.spawn(|| worker.run()).map_err(EngineError::SpawnThread)?);
        }
        Ok(workers)
    }

    /// Makes each worker exit after its current compilation.
    pub fn request_stop(&self) {
        self.is_stopping.store(true, Relaxed);
        self.threads.iter().for_each(|thread| thread.thread().unpark());
    }
}

impl Drop for TierUpWorkers {
    fn drop(&mut self) {
        self.request_stop();
        for thread in self.threads.drain(..) {
            // A worker's panic has already been printed, and its units have kept running in a lower tier.
            thread.join().ok();
        }
    }
}

/// The execution counter of one entry point, as last sampled.
struct EntryProfile {
    entry: Entry,
    unit_id: u32,
    total_count: u64,
    /// The increase between the last two samples.
    recent_count: u64,
    /// Whether the target tier has compiled it, or has failed to.
    is_compiled: bool,
}

impl EntryProfile {
    fn is_osr_entry(&self) -> bool {
        matches!(self.entry, Entry::Osr(..))
    }
}

struct FunctionProfile {
    /// The function's start, its resume entry, and its OSR entries.
    entries: Vec<EntryProfile>,
    instruction_count: u64,
    /// The estimated number of instructions executed since the function was last compiled.
    executed_count: u64,
}

impl FunctionProfile {
    /// Returns the benefit of compiling the function divided by the cost. Recent execution dominates the benefit.
    fn estimate_priority(&self) -> u64 {
        let recent_count: u64 = self.entries.iter().map(|entry| entry.recent_count).sum();
        let benefit = estimate_executed_count(recent_count, self.instruction_count) * 1024 + self.executed_count;
        benefit / (self.instruction_count + 4 * FIXED_COMPILE_COST)
    }

    /// Returns the index of the entry point to compile next: the start or the resume entry if it is entered
    /// repeatedly, or else the OSR entry of the outermost running loop, in which the inner loops stay reducible.
    fn select_entry(&self) -> Option<usize> {
        let candidates = || {
            self.entries
                .iter()
                .enumerate()
                .filter(|(_, entry)| !entry.is_compiled && entry.total_count >= MIN_ENTRY_COUNT)
        };
        let called = candidates().filter(|(_, entry)| !entry.is_osr_entry()).max_by_key(|(_, entry)| entry.total_count);
        let running_loops = candidates().filter(|(_, entry)| entry.is_osr_entry() && entry.recent_count > 0);
        called.or_else(|| running_loops.min_by_key(|(_, entry)| entry.total_count)).map(|(index, _)| index)
    }
}

struct TierUpWorker {
    compiler: Arc<Compiler>,
    is_stopping: Arc<AtomicBool>,
    source_tier: Tier,
    target_tier: Tier,
    profiles: BTreeMap<FuncId, FunctionProfile>,
    /// How many items of [`Compiler::get_compiled_functions`] have been read.
    seen_function_count: usize,
}

impl TierUpWorker {
    fn run(mut self) {
        let (start_time, mut poll_interval) = (Instant::now(), MIN_POLL_INTERVAL);
        while !self.is_stopping.load(Relaxed) {
            std::thread::park_timeout(poll_interval);
            if self.should_pause() {
                continue;
            }
            self.add_new_functions();
            poll_interval = match self.take_hottest_entry(true) {
                Some(entry) => {
                    self.compile_batch(entry);
                    MIN_POLL_INTERVAL
                }
                None => (start_time.elapsed() / POLL_INTERVAL_DIVISOR).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL),
            };
        }
    }

    /// Returns whether the engine is stopping or the tier below is compiling. That tier gains more for its time, and
    /// there may be no core for both.
    fn should_pause(&self) -> bool {
        self.is_stopping.load(Relaxed) || self.compiler.is_worker_busy[self.source_tier as usize].load(Relaxed)
    }

    /// Compiles `first_entry`, then further hot entry points without sleeping.
    fn compile_batch(&mut self, first_entry: Entry) {
        self.compiler.is_worker_busy[self.target_tier as usize].store(true, Relaxed);
        let mut next_entry = Some(first_entry);
        while let Some(entry) = next_entry {
            self.compiler.tier_up(entry, self.target_tier);
            // A loop that ran during the compilation may have ended, so an OSR entry needs a fresh sample.
            next_entry = if self.should_pause() { None } else { self.take_hottest_entry(false) };
        }
        self.compiler.is_worker_busy[self.target_tier as usize].store(false, Relaxed);
    }

    fn add_new_functions(&mut self) {
        let Compiler { plan, code_table, .. } = &*self.compiler;
        let create_entry_profile = |entry: Entry| {
            let unit_id = entry.unit(plan.module());
            let is_compiled = code_table.get_tier(unit_id) >= self.target_tier as u64;
            EntryProfile { entry, unit_id, total_count: 0, recent_count: 0, is_compiled }
        };
        for function in self.compiler.get_compiled_functions(self.seen_function_count) {
            self.seen_function_count += 1;
            self.profiles.entry(function).or_insert_with(|| {
                let entries = [Entry::Start(function), Entry::Resume(function)]
                    .into_iter()
                    .chain(self.compiler.get_osr_entries(function));
                let instruction_count = plan.summaries().size(function) as u64;
                FunctionProfile {
                    entries: entries.map(create_entry_profile).collect(),
                    instruction_count,
                    executed_count: 0,
                }
            });
        }
    }

    fn sample_counters(&mut self) {
        for function in self.profiles.values_mut() {
            for entry in &mut function.entries {
                let total_count = self.compiler.code_table.get_execution_count(entry.unit_id, self.source_tier);
                entry.recent_count = total_count.saturating_sub(std::mem::replace(&mut entry.total_count, total_count));
                function.executed_count += estimate_executed_count(entry.recent_count, function.instruction_count);
            }
        }
    }

    /// Samples the counters, and returns the next entry point of the hot function with the highest priority, which it
    /// marks as compiled. Returns `None` if that is an OSR entry and `allows_osr` is false.
    fn take_hottest_entry(&mut self, allows_osr: bool) -> Option<Entry> {
        self.sample_counters();
        let threshold = get_hotness_threshold(self.target_tier);
        let (index, function) = (self.profiles.values_mut())
            .filter(|function| is_hot(function.executed_count, function.instruction_count, threshold))
            .filter_map(|function| Some((function.select_entry()?, function)))
            .max_by_key(|(_, function)| function.estimate_priority())?;
        let entry = Some(&mut function.entries[index]).filter(|entry| allows_osr || !entry.is_osr_entry())?;
        (entry.is_compiled, function.executed_count) = (true, 0);
        Some(entry.entry)
    }
}
