//! The code table: for each unit, the address and tier of its best code and its execution counters.
//!
//! The table lies in the context, where generated code reads it. Each worker thread's context has a copy.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use loopsignal_abi::{Entry, Export, SharedVmContext, VmContext, VmOffsets};
use loopsignal_mir::NativeCode;

use crate::backends::Tier;
use crate::code_memory::CodeMemory;
use crate::error::CompileError;

/// The machine code of one unit.
pub(crate) struct CompiledUnit {
    pub id: u32,
    pub tier: Tier,
    pub backend_name: String,
    pub code: NativeCode,
}

pub(crate) struct CodeTable {
    vm_context: SharedVmContext,
    offsets: VmOffsets,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Created by the first installation, so that interpreting needs no executable memory.
    memory: Option<CodeMemory>,
    /// The best machine code of each unit.
    units: BTreeMap<u32, CompiledUnit>,
    forked_contexts: Vec<SharedVmContext>,
}

impl CodeTable {
    /// Resets `vm_context`, so that the imports are `exports` and every unit's code is `lazy_stub`. `engine` is stored
    /// in [`VmContext::engine`] for the stub to read.
    ///
    /// # Safety
    /// No code is running in `vm_context`, and no other table installs code in it from now on.
    pub unsafe fn new(
        vm_context: SharedVmContext,
        offsets: VmOffsets,
        exports: &[Export],
        lazy_stub: Entry,
        engine: *const (),
    ) -> Self {
        // SAFETY: the context is alive, and nothing else accesses this field.
        unsafe { (*vm_context.as_ptr()).engine = engine };
        for offset in (offsets.tier(0)..offsets.probe(0)).step_by(size_of::<u64>()) {
            vm_context.word(offset).store(0, Relaxed);
        }
        for (import, export) in (0..).zip(exports) {
            vm_context.word(offsets.import(import)).store(export.address() as u64, Relaxed);
        }
        for unit_id in 0..offsets.units {
            vm_context.word(offsets.code(unit_id)).store(lazy_stub as usize as u64, Relaxed);
        }
        Self { vm_context, offsets, state: Mutex::default() }
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn vm_context(&self) -> &SharedVmContext {
        &self.vm_context
    }

    /// Returns a new context with the same imports and code, which later installations update too.
    pub fn fork_context(&self) -> SharedVmContext {
        let (fork, mut state) = (SharedVmContext::new(self.offsets), self.lock_state());
        // SAFETY: both contexts are alive. Nothing else accesses `fork`, or writes `engine` while this table is in use.
        unsafe { (*fork.as_ptr()).engine = (*self.vm_context.as_ptr()).engine };
        for offset in (self.offsets.import(0)..self.offsets.execution_count(0, 0)).step_by(size_of::<u64>()) {
            fork.word(offset).store(self.vm_context.word(offset).load(Relaxed), Relaxed);
        }
        state.forked_contexts.push(fork.clone());
        fork
    }

    /// Returns the best code of `unit_id` in `context`.
    ///
    /// # Safety
    /// `context` is this table's context or a fork of it, and `unit_id` is a unit of the module.
    #[inline]
    pub unsafe fn get_code(&self, context: *mut VmContext, unit_id: u32) -> Entry {
        // SAFETY: the offset is within the code table, which holds only the addresses of `Entry` functions.
        unsafe { std::mem::transmute(VmContext::word(context, self.offsets.code(unit_id)).load(Acquire) as usize) }
    }

    /// Returns the discriminant of the tier of the best code of `unit_id`.
    #[inline]
    pub fn get_tier(&self, unit_id: u32) -> u64 {
        self.vm_context.word(self.offsets.tier(unit_id)).load(Relaxed)
    }

    /// Announces that the stub will compile the OSR entry `unit_id` in `tier`, so that lower tiers enter it.
    pub fn announce_tier(&self, unit_id: u32, tier: Tier) {
        self.vm_context.word(self.offsets.tier(unit_id)).store(tier as u64, Relaxed);
    }

    /// Returns how often code of `tier`, on any thread, has entered `unit_id` or passed its back edge.
    pub fn get_execution_count(&self, unit_id: u32, tier: Tier) -> u64 {
        let load_count =
            |context: &SharedVmContext| context.word(self.offsets.execution_count(unit_id, tier as u8)).load(Relaxed);
        load_count(&self.vm_context) + self.lock_state().forked_contexts.iter().map(load_count).sum::<u64>()
    }

    /// Returns how often the interpreter has entered `unit_id` in `context`.
    ///
    /// # Safety
    /// As for [`CodeTable::get_code`].
    #[inline]
    pub unsafe fn get_interpreted_count(&self, context: *mut VmContext, unit_id: u32) -> u64 {
        let offset = self.offsets.execution_count(unit_id, Tier::Interpreter as u8);
        // SAFETY: the offset is within the table of execution counters.
        unsafe { VmContext::word(context, offset) }.load(Relaxed)
    }

    /// Installs each of `units` that has a higher tier than the unit's current machine code, and calls `on_install`
    /// with it and its address.
    pub fn install(
        &self,
        mut units: Vec<CompiledUnit>,
        mut on_install: impl FnMut(&CompiledUnit, u64),
    ) -> Result<(), CompileError> {
        let state = &mut *self.lock_state();
        units.retain(|unit| state.units.get(&unit.id).is_none_or(|installed| installed.tier < unit.tier));
        if units.is_empty() {
            return Ok(());
        }
        let memory = match &mut state.memory {
            Some(memory) => memory,
            memory => memory.insert(CodeMemory::new()?),
        };
        let addresses = memory.install(units.iter().map(|unit| &unit.code))?;
        for (unit, address) in units.into_iter().zip(addresses) {
            for context in [&self.vm_context].into_iter().chain(&state.forked_contexts) {
                context.word(self.offsets.code(unit.id)).store(address + unit.code.entry_offset as u64, Release);
                context.word(self.offsets.tier(unit.id)).store(unit.tier as u64, Release);
            }
            on_install(&unit, address);
            state.units.insert(unit.id, unit);
        }
        Ok(())
    }

    /// Calls `visit` with the best machine code of each unit, by id.
    pub fn with_units<T>(&self, visit: impl FnOnce(&BTreeMap<u32, CompiledUnit>) -> T) -> T {
        visit(&self.lock_state().units)
    }
}
