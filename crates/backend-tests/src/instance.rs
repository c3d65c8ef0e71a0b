//! Runs the functions of a module, with storage for its slots and a scheduler for one thread.

use std::mem::offset_of;
use std::path::Path;
use std::sync::Arc;

use loopsignal_abi::{Code, PointKind, Signal};
use loopsignal_engine::{Backends, Engine, EngineError, Options};
use loopsignal_mir::analysis::AbstractValue;
use loopsignal_mir::{Helper, Module};
use loopsignal_opt::{AnalyzedModule, Form};
use scratch_value::{Heap, List, ObservedProperties, Value, ValueKind};

use crate::runtime::{Runtime, resolve_import};

const MAX_SLOT_COUNT: usize = 16;

/// The storage of both the stage and the running target. Slot `n` is `variables[n]` or `lists[n]`.
#[repr(C)]
struct Storage {
    variables: [Value; MAX_SLOT_COUNT],
    lists: [List; MAX_SLOT_COUNT],
}

/// Parses and verifies `text`. Assigns each slot's offset, and lets a test read it and write any value to it.
/// The module also imports `observe(int) -> int`.
pub fn parse_module(text: &str) -> Module {
    let text = format!("import #{} acts observe(int) -> int\n{text}", Helper::COUNT);
    let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    module.verify().unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    assert!(module.slots.len() <= MAX_SLOT_COUNT);
    for (index, slot) in module.slots.iter_mut().enumerate() {
        let list_offset = offset_of!(Storage, lists) + index * size_of::<List>();
        slot.offset = if slot.is_list { list_offset } else { index * size_of::<Value>() } as u32;
        (slot.external_writes, slot.external_reads) = (AbstractValue::ANY, ObservedProperties::all());
    }
    module
}

/// Analyzes `module`, whose slots hold only what their `external_writes` allow when a function starts.
pub fn analyze_module(module: Module, form: Form) -> Arc<AnalyzedModule> {
    let mut initial_values: Vec<&mut [Value]> = module.slots.iter().map(|_| Default::default()).collect();
    Arc::new(AnalyzedModule::new(module, form, &mut initial_values))
}

/// An engine and the state that its code runs on.
pub struct Instance {
    engine: Engine,
    runtime: Runtime,
    storage: Storage,
}

impl Instance {
    /// Links `plan`, which [`parse_module`] laid out, with the test runtime.
    pub fn new(
        plan: &Arc<AnalyzedModule>,
        backends: Backends,
        options: Options,
        cache_directory: Option<&Path>,
    ) -> Result<Self, EngineError> {
        let options = Options { verify: true, ..options };
        Ok(Self {
            engine: Engine::new(Arc::clone(plan), resolve_import, backends, options, cache_directory)?,
            runtime: Runtime {
                heap: plan.module().heap.fork(),
                points: plan.points().to_vec(),
                current_frame: std::ptr::null_mut(),
                saved_frames: Vec::new(),
                observations: Vec::new(),
            },
            storage: Storage {
                variables: [Value::ZERO; _],
                lists: std::array::from_fn(|_| List::new(Vec::new(), usize::MAX)),
            },
        })
    }

    /// Returns the engine.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Returns the heap of the strings in the slots.
    pub fn heap(&mut self) -> &mut Heap {
        &mut self.runtime.heap
    }

    /// Returns and clears the arguments of the calls to `observe`, without consecutive duplicates.
    pub fn take_observations(&mut self) -> Vec<i64> {
        std::mem::take(&mut self.runtime.observations)
    }

    /// Returns strings that are equal exactly if `values` have the same types and contents. All NaNs are equal.
    pub fn describe_values(&self, values: &[Value]) -> Vec<String> {
        let describe = |&value: &Value| match value.kind() {
            ValueKind::Number(number) => format!("{number:?}"),
            _ if value.is_string() => format!("{:?}", self.runtime.heap.to_string(value)),
            _ => self.runtime.heap.to_string(value),
        };
        values.iter().map(describe).collect()
    }

    fn find_slot(&self, name: &str) -> (usize, bool) {
        let slots = &self.engine.plan().module().slots;
        let index =
            slots.iter().position(|slot| slot.name == name).unwrap_or_else(|| panic!("no slot is named {name}"));
        (index, slots[index].is_list)
    }

    /// Returns the items of the list `name`, or the one value of the variable `name`.
    pub fn read_slot(&self, name: &str) -> Vec<Value> {
        match self.find_slot(name) {
            (index, true) => self.storage.lists[index].items().to_vec(),
            (index, false) => vec![self.storage.variables[index]],
        }
    }

    /// Replaces the items of the list `name`, or the one value of the variable `name`.
    pub fn write_slot(&mut self, name: &str, values: &[Value]) {
        match self.find_slot(name) {
            (index, true) => self.storage.lists[index] = List::new(values.to_vec(), usize::MAX),
            (index, false) => self.storage.variables[index..=index].copy_from_slice(values),
        }
    }

    /// Runs `function`, which has no parameters, until it returns. Returns how often it yielded at a `yield` point.
    pub fn run_function(&mut self, function: u32) -> usize {
        assert!(self.engine.plan().module().functions[function as usize].params().is_empty());
        let max_word_count = self.runtime.points.iter().map(|point| point.words as usize).max().unwrap_or(0);
        let mut frame_buffer = vec![0; 1 + max_word_count];
        self.runtime.current_frame = frame_buffer.as_mut_ptr();
        let (mut call_stack, mut yield_count) = (Vec::new(), 0);
        let mut signal = self.enter(function, None);
        loop {
            if signal == Signal::Yield as u64 {
                self.runtime.save_frame();
                let innermost_point = self.runtime.points[self.runtime.saved_frames[0][0] as usize];
                yield_count += usize::from(innermost_point.kind == PointKind::Yield);
                call_stack.extend(self.runtime.saved_frames.drain(..).rev());
            } else {
                assert_eq!(signal, Signal::Return as u64);
            }
            let Some(frame) = call_stack.pop() else { return yield_count };
            signal = self.enter(function, Some(&frame));
        }
    }

    /// Resumes `frame`, or starts `function` if there is none. Returns the signal's tag.
    fn enter(&mut self, function: u32, frame: Option<&[u64]>) -> u64 {
        let (storage, current_frame) = ((&raw mut self.storage).cast(), self.runtime.current_frame);
        // SAFETY: only the runtime's fields of the context are written. They point to this instance's state, which is
        // not otherwise borrowed while the code runs, and to a buffer with room for any frame. `frame` was saved by
        // this module's code.
        unsafe {
            let context = self.engine.vm_context().as_ptr();
            (*context).runtime = (&raw mut self.runtime).cast();
            ((*context).stage, (*context).own, (*context).frame) = (storage, storage, current_frame);
            match frame {
                Some(frame) => {
                    current_frame.copy_from_nonoverlapping(frame.as_ptr(), frame.len());
                    self.engine.resume(context, frame[0] as u32)
                }
                None => self.engine.start(context, function),
            }
        }
    }
}
