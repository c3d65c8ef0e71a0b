//! The engine's public interface, and the entry from the scheduler into generated code.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loopsignal_abi::{Code, Export, SharedVmContext, VmContext, VmOffsets};
use loopsignal_mir::{FuncId, Import, PointId, SlotId};
use loopsignal_opt::{AnalyzedModule, Entry};

use crate::backends::{Backends, Tier};
use crate::cache::CacheEntry;
use crate::compiler::Compiler;
use crate::error::EngineError;
use crate::log::CompilationLog;
use crate::options::{Options, Strategy};
use crate::precompile;
use crate::tier_up::TierUpWorkers;

/// The units that can resume at one resume point.
#[derive(Clone, Copy)]
struct ResumeUnits {
    /// The function's resume entry, which dispatches on the point.
    dispatching: u32,
    /// The entry that is specialized to the point.
    specialized: u32,
}

/// The code of one module, linked with one context.
pub struct Engine {
    compiler: Arc<Compiler>,
    /// Indexed by resume point.
    resume_units: Arc<[ResumeUnits]>,
    /// `None` if caching is off. An error says why the cache is unavailable.
    cache_entry: Option<io::Result<CacheEntry>>,
    workers: TierUpWorkers,
}

impl Engine {
    /// Links `plan` with the runtime functions that `resolve` finds by name. One plan may start any number of engines.
    ///
    /// With a `cache_directory`, installs the code that [`Engine::save_cache`] stored there for an identical module
    /// and options, on the same CPU and build.
    pub fn new(
        plan: impl Into<Arc<AnalyzedModule>>,
        resolve: impl Fn(&str) -> Option<Export>,
        backends: Backends,
        options: Options,
        cache_directory: Option<&Path>,
    ) -> Result<Self, EngineError> {
        if let Strategy::Only(tier) = options.strategy
            && !backends.tiers().contains(&tier)
        {
            return Err(EngineError::MissingBackend(tier));
        }
        let plan = plan.into();
        let exports =
            plan.module().imports.iter().map(|import| link_import(import, &resolve)).collect::<Result<_, _>>()?;
        let resume_units = (0..).map(PointId).zip(plan.points()).map(|(id, point)| ResumeUnits {
            dispatching: Entry::Resume(FuncId(point.function)).unit(plan.module()),
            specialized: Entry::Osr(FuncId(point.function), id).unit(plan.module()),
        });
        let resume_units = resume_units.collect();
        let vm_context = SharedVmContext::new(plan.module().vm_offsets());
        // SAFETY: the context is new.
        let compiler = unsafe { Compiler::new(plan, vm_context, exports, backends, options) };
        let mut engine = Self { compiler, resume_units, cache_entry: None, workers: TierUpWorkers::default() };
        engine.start_compiling(cache_directory)?;
        Ok(engine)
    }

    /// Installs the code in `cache_directory`, and starts tier-up.
    fn start_compiling(&mut self, cache_directory: Option<&Path>) -> Result<(), EngineError> {
        self.cache_entry = cache_directory.map(|directory| CacheEntry::new(directory, &self.compiler));
        if let Some(Ok(entry)) = &self.cache_entry
            && let Some(units) = entry.load()
        {
            // If executable memory is refused, the units are interpreted, and tier-up logs the same error.
            self.compiler.install(units).ok();
        }
        if self.compiler.options.strategy == Strategy::Tiered {
            self.workers = TierUpWorkers::spawn(&self.compiler)?;
        }
        Ok(())
    }

    /// Deoptimises: discards all code, and from now on compiles it on the assumption that `slots` may hold any value.
    /// The context and saved frames stay valid. After an error, the new code does not tier up.
    ///
    /// # Safety
    /// No code of this engine is running, and no earlier [fork](Code::fork) of it runs any again.
    pub unsafe fn widen_slots(
        &mut self,
        slots: impl IntoIterator<Item = SlotId>,
        cache_directory: Option<&Path>,
    ) -> Result<(), EngineError> {
        self.workers.request_stop();
        let (plan, old) = (Arc::new(self.plan().widen_slots(slots)), &self.compiler);
        self.workers = TierUpWorkers::default();
        let vm_context = old.code_table.vm_context().clone();
        // SAFETY: the module is the same, the old tier-up workers have been joined, and the caller stops all other use.
        self.compiler = unsafe { Compiler::new(plan, vm_context, old.exports.clone(), old.backends, old.options) };
        self.start_compiling(cache_directory)
    }

    /// Returns the analyzed module.
    #[inline]
    pub fn plan(&self) -> &AnalyzedModule {
        &self.compiler.plan
    }

    /// Returns the context that the code is linked with, for the runtime to set its own fields.
    ///
    /// # Safety
    /// The caller does not write [`VmContext::engine`] or the import, code and tier tables, and gives no safe code the
    /// means to.
    pub unsafe fn vm_context(&self) -> &SharedVmContext {
        self.compiler.code_table.vm_context()
    }

    /// Returns a handle with which any thread can read the module's probes.
    pub fn probes(&self) -> Probes {
        Probes { vm_context: self.compiler.code_table.vm_context().clone(), offsets: self.plan().module().vm_offsets() }
    }

    /// Returns a snapshot of what has been compiled so far.
    pub fn log(&self) -> CompilationLog {
        self.compiler.lock_log().clone()
    }

    /// Writes the machine code to the cache directory, if there is one and this engine has compiled any.
    pub fn save_cache(&self) -> io::Result<()> {
        let has_new_code = self.compiler.lock_log().compilations.iter().any(|record| record.tier != Tier::Interpreter);
        match self.cache_entry.as_ref().filter(|_| has_new_code) {
            Some(Ok(entry)) => entry.save(&self.compiler),
            Some(Err(error)) => Err(io::Error::new(error.kind(), error.to_string())),
            None => Ok(()),
        }
    }

    /// Stops tier-up and compiles the module ahead of time, on every core, guided by the execution counts so far.
    /// Calls `on_progress` with the total number of units after each one. Returns bytes for [`Engine::load_precompiled`].
    pub fn precompile(&self, on_progress: impl Fn(usize) + Sync) -> Result<Vec<u8>, EngineError> {
        self.workers.request_stop();
        precompile::precompile(&self.compiler, &on_progress)
    }

    /// Installs the code in `bytes`. On an error the engine is unchanged, and compiles the units itself.
    ///
    /// # Safety
    /// `bytes` were returned by [`Engine::precompile`], for any module. They contain machine code that will run, and
    /// their checksum detects only accidental corruption.
    pub unsafe fn load_precompiled(&self, bytes: &[u8]) -> Result<(), EngineError> {
        Ok(self.compiler.install(precompile::parse_precompiled(self.plan(), bytes)?)?)
    }

    /// Calls the best code of `unit_id`, and returns its signal's tag.
    ///
    /// # Safety
    /// `context` satisfies the contract of [`Code::start`], and of [`Code::resume`] if the unit resumes. `unit_id` is a
    /// unit of the module that takes no arguments.
    #[inline]
    unsafe fn enter_unit(&self, context: *mut VmContext, unit_id: u32) -> u64 {
        if self.compiler.options.always_interrupt {
            // SAFETY: `context` is alive, and `LIMIT` is the offset of an atomic field.
            unsafe { VmContext::word(context, VmContext::LIMIT) }.store(u64::MAX, Relaxed);
        }
        // SAFETY: `context` belongs to the code table and is ready to run the unit, which ignores the arguments.
        unsafe {
            self.compiler.code_table.get_code(context, unit_id)(context, unit_id.into(), 0., 0., 0., 0., 0., 0., 0., 0.)
        }
    }
}

fn link_import(import: &Import, resolve: impl Fn(&str) -> Option<Export>) -> Result<Export, EngineError> {
    let export = resolve(&import.name).ok_or_else(|| EngineError::UnresolvedImport { name: import.name.clone() })?;
    if !import.is_satisfied_by(export.signature()) {
        let (name, expected) = (import.name.clone(), import.signature.clone());
        return Err(EngineError::SignatureMismatch { name, expected, actual: export.signature().clone() });
    }
    Ok(export)
}

impl Code for Engine {
    #[inline]
    unsafe fn start(&self, context: *mut VmContext, function: u32) -> u64 {
        // SAFETY: the contract of `start` covers `context`, and `function` is a function without parameters.
        unsafe { self.enter_unit(context, Entry::Start(FuncId(function)).unit(self.plan().module())) }
    }

    #[inline(always)]
    unsafe fn resume(&self, context: *mut VmContext, point: u32) -> u64 {
        let ResumeUnits { dispatching, specialized } = self.resume_units[point as usize];
        let code_table = &self.compiler.code_table;
        let is_specialized_best =
            code_table.get_tier(specialized) >= code_table.get_tier(dispatching).max(Tier::Baseline as u64);
        // SAFETY: the contract of `resume` covers `context`, whose record was saved at `point`. Both units resume there.
        unsafe { self.enter_unit(context, if is_specialized_best { specialized } else { dispatching }) }
    }

    fn fork(&self) -> (SharedVmContext, Box<dyn Code + Send>) {
        let (compiler, resume_units) = (Arc::clone(&self.compiler), Arc::clone(&self.resume_units));
        let fork = Self { compiler, resume_units, cache_entry: None, workers: TierUpWorkers::default() };
        (self.compiler.code_table.fork_context(), Box::new(fork))
    }
}

/// Read-only access to the words that the module's `probe` instructions write on the engine's own thread.
#[derive(Clone)]
pub struct Probes {
    vm_context: SharedVmContext,
    offsets: VmOffsets,
}

impl Probes {
    /// Returns the last value written to `probe`, or 0.
    ///
    /// # Panics
    /// If the module has no such probe.
    pub fn read(&self, probe: u32) -> u64 {
        assert!(probe < self.offsets.probes, "probe {probe} is out of range");
        self.vm_context.word(self.offsets.probe(probe)).load(Relaxed)
    }
}
