//! The thread that samples the call stack.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use loopsignal_abi::{Code, SharedVmContext, VmContext};
use loopsignal_engine::Engine;
use loopsignal_mir::FuncId;
use scratch_lower::Source;
use scratch_runtime::{Runtime, RuntimeError};

use super::call_sites::CallSites;

const SAMPLE_INTERVAL: Duration = Duration::from_micros(500);
/// The maximum number of suspended callers in a sample, not counting the script.
const MAX_SUSPENDED_CALLERS: usize = 64;
const BETWEEN_FRAMES: u32 = u32::MAX;
const IN_SCHEDULER: u32 = u32::MAX - 1;

/// The sample count of each stack, outermost function first. The empty stack is the scheduler.
type StackCounts = BTreeMap<Vec<FuncId>, u64>;

#[derive(Default)]
pub struct SampleCounts {
    pub stacks: StackCounts,
    pub frame_time: Duration,
    /// Stacks rooted at a resumed custom block. Only the runtime's thread can read its suspended callers.
    partial_stacks: BTreeMap<FuncId, StackCounts>,
}

/// A handle to the sampling thread, which exits when this is dropped.
pub struct Sampler(Arc<SamplerState>);

struct SamplerState {
    call_sites: Arc<CallSites>,
    /// The function that the scheduler has started or resumed, `IN_SCHEDULER` or `BETWEEN_FRAMES`.
    entry_function: AtomicU32,
    /// For each function, whether `partial_stacks` has an entry.
    has_partial_stacks: Vec<AtomicBool>,
    counts: Mutex<SampleCounts>,
}

impl Sampler {
    pub fn start(call_sites: Arc<CallSites>, engine: &Engine) -> Self {
        let state = Arc::new(SamplerState {
            has_partial_stacks: call_sites.sources.iter().map(|_| AtomicBool::new(false)).collect(),
            call_sites,
            entry_function: BETWEEN_FRAMES.into(),
            counts: Mutex::default(),
        });
        let (weak_state, probes) = (Arc::downgrade(&state), engine.probes());
        std::thread::spawn(move || {
            while let Some(state) = weak_state.upgrade() {
                state.take_sample(|probe| probes.read(probe));
                std::thread::sleep(SAMPLE_INTERVAL);
            }
        });
        Self(state)
    }

    /// Runs one frame with sampling enabled.
    ///
    /// # Safety
    ///
    /// `engine` holds the code of `machine`'s program, linked with `machine`'s context.
    pub unsafe fn step(&self, machine: &mut Runtime, engine: &Engine) -> Result<(), RuntimeError> {
        let start_time = Instant::now();
        self.0.entry_function.store(IN_SCHEDULER, Relaxed);
        // SAFETY: `SampledCode` forwards every call to `engine`, which is linked with `machine`.
        let result = unsafe { machine.step(&SampledCode { state: &self.0, engine }) };
        self.0.entry_function.store(BETWEEN_FRAMES, Relaxed);
        self.0.lock_counts().frame_time += start_time.elapsed();
        result
    }

    pub fn sources(&self) -> &[Source] {
        &self.0.call_sites.sources
    }

    pub fn lock_counts(&self) -> MutexGuard<'_, SampleCounts> {
        self.0.lock_counts()
    }
}

impl SamplerState {
    fn lock_counts(&self) -> MutexGuard<'_, SampleCounts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_sample(&self, read_probe: impl Fn(u32) -> u64) {
        let stack = match self.entry_function.load(Relaxed) {
            BETWEEN_FRAMES => return,
            IN_SCHEDULER => Vec::new(),
            function => self.call_sites.reconstruct_stack(FuncId(function), read_probe),
        };
        let mut counts = self.lock_counts();
        let stacks = match stack.first() {
            Some(&root) if matches!(self.call_sites.sources[root.index()], Source::Procedure { .. }) => {
                self.has_partial_stacks[root.index()].store(true, Relaxed);
                counts.partial_stacks.entry(root).or_default()
            }
            _ => &mut counts.stacks,
        };
        *stacks.entry(stack).or_default() += 1;
    }

    /// Prefixes the partial stacks rooted at `function` with the running thread's suspended callers.
    #[cold]
    fn complete_partial_stacks(&self, function: FuncId, script: u32, suspended: impl Iterator<Item = u32>) {
        let mut callers: Vec<_> = suspended.take(MAX_SUSPENDED_CALLERS).chain([script]).map(FuncId).collect();
        callers.reverse();
        let mut counts = self.lock_counts();
        self.has_partial_stacks[function.index()].store(false, Relaxed);
        for (stack, sample_count) in counts.partial_stacks.remove(&function).unwrap_or_default() {
            *counts.stacks.entry([&callers[..], &stack].concat()).or_default() += sample_count;
        }
    }
}

/// Forwards to an engine, and publishes the entry function to the sampling thread.
struct SampledCode<'a> {
    state: &'a SamplerState,
    engine: &'a Engine,
}

impl SampledCode<'_> {
    #[inline]
    fn enter_function(&self, function: u32, run: impl FnOnce() -> u64) -> u64 {
        self.state.entry_function.store(function, Relaxed);
        let signal = run();
        self.state.entry_function.store(IN_SCHEDULER, Relaxed);
        signal
    }
}

impl Code for SampledCode<'_> {
    #[inline]
    unsafe fn start(&self, context: *mut VmContext, function: u32) -> u64 {
        // SAFETY: the arguments are forwarded unchanged, under the same contract of `Code::start`.
        self.enter_function(function, || unsafe { self.engine.start(context, function) })
    }

    #[inline]
    unsafe fn resume(&self, context: *mut VmContext, point: u32) -> u64 {
        let function = self.engine.plan().points()[point as usize].function;
        // SAFETY: the arguments are forwarded unchanged, under the same contract of `Code::resume`.
        let signal = self.enter_function(function, || unsafe { self.engine.resume(context, point) });
        if self.state.has_partial_stacks[function as usize].load(Relaxed) {
            // SAFETY: the runtime passed `context` to this call, which outlasts the iterator.
            if let Some((script, suspended)) = unsafe { scratch_runtime::get_call_stack(context) } {
                self.state.complete_partial_stacks(FuncId(function), script, suspended);
            }
        }
        signal
    }

    fn fork(&self) -> (SharedVmContext, Box<dyn Code + Send>) {
        self.engine.fork()
    }
}
