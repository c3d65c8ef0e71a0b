//! Compiles units into the code table: on first entry, and on request from tier-up.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Instant;

use loopsignal_abi::{Export, InterpretedCode, SharedVmContext, VmContext};
use loopsignal_mir::{Backend, CodegenOptions, FuncId, PointKind, TargetCpu, Unit};
use loopsignal_opt::{AnalyzedModule, Entry, TierUpInstrumentation, UnitOptions};

use crate::backends::{Backends, Tier};
use crate::code_table::{CodeTable, CompiledUnit};
use crate::error::CompileError;
use crate::hotness::{FOREGROUND_THRESHOLD, MAX_FOREGROUND_SIZE, estimate_executed_count, is_hot};
use crate::log::{CodeRange, CompilationFailure, CompilationLog, CompilationRecord};
use crate::options::{Options, Strategy};

/// The interpreter checks whether to compile a unit itself once in this many calls.
const FOREGROUND_CHECK_PERIOD: u64 = 32;
/// The size of the native stack on which a unit is compiled.
pub(crate) const COMPILER_STACK_SIZE: usize = 16 << 20;
/// The lazy-compilation stub switches to a new stack if less than this remains.
const MIN_REMAINING_STACK: usize = 2 << 20;

/// The state that an engine shares with its forks and its tier-up workers.
pub(crate) struct Compiler {
    pub plan: Arc<AnalyzedModule>,
    pub options: Options,
    pub backends: Backends,
    pub code_table: CodeTable,
    /// For each tier, whether its tier-up worker is compiling.
    pub is_worker_busy: [AtomicBool; 3],
    /// For each unit, the highest tier that a thread has started to compile it in for tier-up.
    claimed_tiers: Vec<AtomicU8>,
    pub exports: Vec<Export>,
    /// The bytecode of each unit that has been interpreted.
    bytecode: Vec<OnceLock<Box<dyn InterpretedCode>>>,
    log: Mutex<CompilationLog>,
    /// The function of each unit that has received code, in chronological order.
    compiled_functions: Mutex<Vec<FuncId>>,
    creation_time: Instant,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The lazy-compilation stub: the code of every unit that has no machine code. Runs the unit's bytecode, or compiles it.
///
/// # Safety
/// As for any [`loopsignal_abi::Entry`]: `context` satisfies the contract of [`loopsignal_abi::Code::start`], and
/// `unit_id` is the index in the code table from which the caller loaded this function.
unsafe extern "C" fn enter_lazily(
    context: *mut VmContext,
    unit_id: u64,
    arg0: f64,
    arg1: f64,
    arg2: f64,
    arg3: f64,
    arg4: f64,
    arg5: f64,
    arg6: f64,
    arg7: f64,
) -> u64 {
    // SAFETY: `Compiler::new` stores the compiler's address, and the engine that entered the code keeps it alive.
    let compiler = unsafe { &*(*context).engine.cast::<Compiler>() };
    let bytecode = match compiler.bytecode[unit_id as usize].get() {
        // SAFETY: `context` belongs to the code table, and `unit_id` is a unit of the module.
        Some(_) if unsafe { compiler.try_foreground_tier_up(context, unit_id as u32) } => None,
        Some(bytecode) => Some(&**bytecode),
        None => compiler.compile_lazily(unit_id as u32),
    };
    match bytecode {
        // SAFETY: `context` is valid for the module, and `exports` are the functions that were linked to its imports.
        Some(bytecode) => unsafe {
            bytecode.run(context, &compiler.exports, [arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7])
        },
        // SAFETY: `context` belongs to the code table, whose entry for `unit_id` is now the unit's machine code.
        None => unsafe {
            compiler.code_table.get_code(context, unit_id as u32)(
                context, unit_id, arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7,
            )
        },
    }
}

impl Compiler {
    /// Creates a compiler and its code table. `exports` has the runtime function of each import of `plan`.
    ///
    /// # Safety
    /// `vm_context` has the offsets of `plan`, and satisfies the contract of [`CodeTable::new`].
    pub unsafe fn new(
        plan: Arc<AnalyzedModule>,
        vm_context: SharedVmContext,
        exports: Vec<Export>,
        backends: Backends,
        options: Options,
    ) -> Arc<Self> {
        let offsets = plan.module().vm_offsets();
        let compiler = Arc::new_cyclic(|compiler: &Weak<Self>| Self {
            // SAFETY: the caller upholds the contract.
            code_table: unsafe {
                CodeTable::new(vm_context, offsets, &exports, enter_lazily, compiler.as_ptr().cast())
            },
            plan,
            options,
            backends,
            is_worker_busy: Default::default(),
            claimed_tiers: (0..offsets.units).map(|_| AtomicU8::new(0)).collect(),
            exports,
            bytecode: (0..offsets.units).map(|_| OnceLock::new()).collect(),
            log: Mutex::default(),
            compiled_functions: Mutex::default(),
            creation_time: Instant::now(),
        });
        if matches!(options.strategy, Strategy::Shuffled(_)) {
            for unit_id in (0..offsets.units).filter(|&unit_id| compiler.is_osr_entry(compiler.plan.entry(unit_id))) {
                compiler.code_table.announce_tier(unit_id, compiler.get_initial_tier(unit_id));
            }
        }
        compiler
    }

    pub fn lock_log(&self) -> MutexGuard<'_, CompilationLog> {
        lock(&self.log)
    }

    /// Returns the functions that have received code, after the first `skip_count`. A function may repeat.
    pub fn get_compiled_functions(&self, skip_count: usize) -> Vec<FuncId> {
        lock(&self.compiled_functions)[skip_count..].to_vec()
    }

    /// Returns whether `entry` is the back edge of a warp loop, where a lower tier can transfer control.
    pub fn is_osr_entry(&self, entry: Entry) -> bool {
        matches!(entry, Entry::Osr(_, point) if self.plan.points()[point.index()].kind == PointKind::WarpPoll)
    }

    /// Returns the OSR entries of `function`.
    pub fn get_osr_entries(&self, function: FuncId) -> impl Iterator<Item = Entry> {
        let resume_points = self.plan.module().functions[function.index()].resumes.iter();
        resume_points.map(move |&(point, _)| Entry::Osr(function, point)).filter(|&entry| self.is_osr_entry(entry))
    }

    /// Returns the execution count of `entry`, over the tiers that have counters.
    pub fn get_execution_count(&self, entry: Entry) -> u64 {
        let unit_id = entry.unit(self.plan.module());
        [Tier::Interpreter, Tier::Baseline].map(|tier| self.code_table.get_execution_count(unit_id, tier)).iter().sum()
    }

    /// Compiles the interpreted `unit_id` on this thread if it is hot and the baseline worker is busy, since interpreting
    /// it until the worker is free would take longer. Returns whether it installed machine code.
    ///
    /// # Safety
    /// `context` is the code table's context or a fork of it, and `unit_id` is a unit of the module.
    #[inline]
    unsafe fn try_foreground_tier_up(&self, context: *mut VmContext, unit_id: u32) -> bool {
        // SAFETY: the two functions have the same contract.
        let entry_count = unsafe { self.code_table.get_interpreted_count(context, unit_id) };
        if !entry_count.is_multiple_of(FOREGROUND_CHECK_PERIOD)
            || !self.is_worker_busy[Tier::Baseline as usize].load(Relaxed)
        {
            return false;
        }
        let entry = self.plan.entry(unit_id);
        let size = self.plan.summaries().size(entry.function()) as u64;
        let count =
            self.get_osr_entries(entry.function()).chain([entry]).map(|entry| self.get_execution_count(entry)).sum();
        size <= MAX_FOREGROUND_SIZE
            && is_hot(estimate_executed_count(count, size), size, FOREGROUND_THRESHOLD)
            && stacker::maybe_grow(MIN_REMAINING_STACK, COMPILER_STACK_SIZE, || self.tier_up(entry, Tier::Baseline))
    }

    /// Compiles `entry` in `tier`, unless another thread has started to. Returns whether it installed machine code.
    pub fn tier_up(&self, entry: Entry, tier: Tier) -> bool {
        let claimed_tier = &self.claimed_tiers[entry.unit(self.plan.module()) as usize];
        claimed_tier.fetch_max(tier as u8, Relaxed) < tier as u8 && self.compile_and_install(entry, tier)
    }

    fn get_initial_tier(&self, unit_id: u32) -> Tier {
        match self.options.strategy {
            Strategy::Tiered => Tier::Interpreter,
            Strategy::Only(tier) => tier,
            Strategy::Shuffled(seed) => {
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((seed, unit_id));
                self.backends.tiers()[hash as usize % self.backends.tiers().len()]
            }
        }
    }

    /// Compiles `unit_id` in its initial tier. Returns its bytecode, or `None` if machine code was installed.
    ///
    /// # Panics
    /// If the interpreter cannot compile the unit, which is a bug in a MIR pass: there is no lower tier.
    #[cold]
    fn compile_lazily(&self, unit_id: u32) -> Option<&dyn InterpretedCode> {
        // The caller may be deep in a script's recursion.
        stacker::maybe_grow(MIN_REMAINING_STACK, COMPILER_STACK_SIZE, || {
            let (entry, tier) = (self.plan.entry(unit_id), self.get_initial_tier(unit_id));
            if tier != Tier::Interpreter && self.compile_and_install(entry, tier) {
                return None;
            }
            lock(&self.compiled_functions).push(entry.function());
            let (bytecode, _) = self
                .compile(entry, Tier::Interpreter, |_, _| self.backends.interpreter)
                .unwrap_or_else(|error| panic!("cannot compile {entry} to bytecode: {error}"));
            Some(&**self.bytecode[unit_id as usize].get_or_init(|| bytecode))
        })
    }

    /// Runs the MIR passes for `tier` on `entry`, then the backend that `select_backend` returns for the result.
    /// Returns the code and the backend's name.
    fn compile<Code: 'static>(
        &self,
        entry: Entry,
        tier: Tier,
        select_backend: impl FnOnce(&Unit<'_>, CodegenOptions) -> &'static dyn Backend<Code = Code>,
    ) -> Result<(Code, &'static str), CompileError> {
        let Options { strategy, level, verify, .. } = self.options;
        let is_tiered = strategy == Strategy::Tiered;
        let is_final_tier = matches!(strategy, Strategy::Only(_)) || tier == self.backends.highest_tier();
        let get_count = |entry| self.get_execution_count(entry);
        let unit_options = UnitOptions {
            // The first tier's compile time is start-up latency.
            level: if is_tiered && tier == Tier::Interpreter { level.min(1) } else { level },
            is_native: tier != Tier::Interpreter,
            counting: (!is_final_tier).then_some(TierUpInstrumentation { tier: tier as u8 }),
            counts: is_tiered.then_some(&get_count),
            verify,
        };
        let start = Instant::now();
        let unit = self.plan.unit(entry, unit_options).map_err(Arc::new)?;
        let pass_duration = start.elapsed();
        let codegen_options = CodegenOptions { level, cpu: TargetCpu::Native };
        let backend = select_backend(&unit, codegen_options);
        let code = backend.compile(&unit, codegen_options)?;
        self.lock_log().compilations.push(CompilationRecord {
            entry,
            tier,
            backend_name: backend.name(),
            instruction_count: unit.function.size(),
            start_time: start - self.creation_time,
            pass_duration,
            backend_duration: start.elapsed() - pass_duration,
        });
        Ok((code, backend.name()))
    }

    /// Compiles `entry` to machine code of `tier` and installs it. Returns whether that succeeded, and logs a failure.
    fn compile_and_install(&self, entry: Entry, tier: Tier) -> bool {
        let tier_backend =
            self.backends.get_compiler(tier).expect("the engine compiles only in tiers that have a compiler");
        let is_final_tier_up = self.options.strategy == Strategy::Tiered && tier == self.backends.highest_tier();
        let select_backend = |unit: &Unit<'_>, options| {
            if is_final_tier_up { self.backends.select_fastest(unit, options) } else { tier_backend }
        };
        let attempt = || {
            let (code, backend_name) = self.compile(entry, tier, select_backend)?;
            let id = entry.unit(self.plan.module());
            self.install(vec![CompiledUnit { id, tier, backend_name: backend_name.to_owned(), code }])
        };
        self.catch_failure(entry, tier_backend.name(), attempt).is_some()
    }

    /// Runs `attempt`, a compilation of `entry`. If it fails or panics, logs that and returns `None`.
    pub fn catch_failure<T>(
        &self,
        entry: Entry,
        backend_name: &'static str,
        attempt: impl FnOnce() -> Result<T, CompileError>,
    ) -> Option<T> {
        let log_failure = |error| {
            let function_name = self.plan.module().functions[entry.function().index()].name.clone();
            self.lock_log().failures.push(CompilationFailure { function_name, backend_name, error });
        };
        catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Err(CompileError::Panicked)).map_err(log_failure).ok()
    }

    /// Installs each of `units` unless the unit already has machine code of the same or a higher tier.
    pub fn install(&self, units: Vec<CompiledUnit>) -> Result<(), CompileError> {
        self.code_table.install(units, |unit, address| {
            let (entry, addresses) = (self.plan.entry(unit.id), address..address + unit.code.bytes.len() as u64);
            self.lock_log().code_ranges.push(CodeRange { entry, backend_name: unit.backend_name.clone(), addresses });
            lock(&self.compiled_functions).push(entry.function());
        })
    }
}
