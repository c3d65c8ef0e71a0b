//! Ahead-of-time compilation, for another process on any CPU of the same architecture.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use loopsignal_mir::{CodegenOptions, FuncId, TargetCpu};
use loopsignal_opt::{AnalyzedModule, Entry, UnitOptions};

use crate::backends::Tier;
use crate::code_table::CompiledUnit;
use crate::compiler::{COMPILER_STACK_SIZE, Compiler};
use crate::error::EngineError;
use crate::serialize::{compute_digest, deserialize_units, serialize_units};

/// The number of MIR instructions that are compiled in addition to the hot units. It bounds the time and the size.
const COLD_INSTRUCTION_BUDGET: usize = 100_000;

/// Returns the key of precompiled code for `plan`. It has no build id, because another executable runs the code.
fn compute_key(plan: &AnalyzedModule) -> blake3::Hash {
    compute_digest((env!("CARGO_PKG_VERSION"), loopsignal_abi::REVISION, std::env::consts::ARCH, plan))
}

/// Returns whether the host's CPU has the features of [`TargetCpu::Baseline`].
fn supports_baseline_cpu() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("popcnt"),
        _ => true,
    }
}

/// Returns the entry points that already have machine code, then cold ones while the budget lasts: every function's
/// start, then the resume entries, then the OSR entries.
fn select_entries(compiler: &Compiler) -> Vec<Entry> {
    let plan = &compiler.plan;
    let mut entries = compiler.code_table.with_units(|units| Vec::from_iter(units.keys().map(|&id| plan.entry(id))));
    let hot_entries: HashSet<_> = entries.iter().copied().collect();
    let functions = (0..plan.module().functions.len() as u32).map(FuncId);
    let starts = functions.clone().map(Entry::Start);
    let resume_entries = functions.clone().filter(|&function| plan.summaries().may_yield(function)).map(Entry::Resume);
    let osr_entries = functions.flat_map(|function| compiler.get_osr_entries(function));
    let mut budget = COLD_INSTRUCTION_BUDGET;
    for entry in starts.chain(resume_entries).chain(osr_entries).filter(|entry| !hot_entries.contains(entry)) {
        if let Some(remaining) = budget.checked_sub(plan.summaries().size(entry.function())) {
            budget = remaining;
            entries.push(entry);
        }
    }
    entries
}

/// Compiles `entry` without counters. Logs a failure and returns `None`, which leaves the unit to tier-up at run time.
fn compile_entry(compiler: &Compiler, entry: Entry) -> Option<CompiledUnit> {
    let (backends, options) =
        (compiler.backends, CodegenOptions { level: compiler.options.level, cpu: TargetCpu::Baseline });
    let get_count = |entry| compiler.get_execution_count(entry);
    let has_profile = get_count(Entry::Start(entry.function())) > 0;
    compiler.catch_failure(entry, backends.get_name(backends.highest_tier())?, || {
        let unit_options =
            UnitOptions { counts: has_profile.then_some(&get_count), ..UnitOptions::at_level(options.level) };
        let unit = compiler.plan.unit(entry, unit_options).map_err(Arc::new)?;
        let backend = backends.select_fastest(&unit, options);
        let code = backend.compile(&unit, options)?;
        // Code without counters is final, whichever tiers the process that runs it has.
        Ok(CompiledUnit { id: unit.id, tier: Tier::Optimizing, backend_name: backend.name().to_owned(), code })
    })
}

/// See [`Engine::precompile`](crate::Engine::precompile).
pub(crate) fn precompile(compiler: &Compiler, on_progress: &(dyn Fn(usize) + Sync)) -> Result<Vec<u8>, EngineError> {
    let (entries, next_index) = (select_entries(compiler), AtomicUsize::new(0));
    let run_worker = || {
        let claimed_entries = std::iter::from_fn(|| entries.get(next_index.fetch_add(1, Relaxed)));
        let units =
            claimed_entries.map(|&entry| compile_entry(compiler, entry)).inspect(|_| on_progress(entries.len()));
        units.flatten().collect::<Vec<_>>()
    };
    let mut units = std::thread::scope(|scope| {
        let spawn_worker =
            |_| std::thread::Builder::new().stack_size(COMPILER_STACK_SIZE).spawn_scoped(scope, run_worker);
        let worker_count = std::thread::available_parallelism().map_or(1, usize::from);
        let workers =
            (0..worker_count).map(spawn_worker).collect::<Result<Vec<_>, _>>().map_err(EngineError::SpawnThread)?;
        let results =
            workers.into_iter().map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok::<Vec<_>, EngineError>(results.flatten().collect())
    })?;
    units.sort_unstable_by_key(|unit| unit.id);
    Ok(serialize_units(compute_key(&compiler.plan), units.iter()))
}

/// Returns the units in `bytes`, if [`precompile`] produced those for `plan` and the host's CPU can run them.
pub(crate) fn parse_precompiled(plan: &AnalyzedModule, bytes: &[u8]) -> Result<Vec<CompiledUnit>, EngineError> {
    if !supports_baseline_cpu() {
        return Err(EngineError::UnsupportedCpu);
    }
    deserialize_units(compute_key(plan), bytes).ok_or(EngineError::IncompatibleCode)
}
