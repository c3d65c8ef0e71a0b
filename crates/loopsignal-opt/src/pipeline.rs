//! The pass pipeline: once for the whole module, then for each unit on demand.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use loopsignal_abi::ResumePoint;
use loopsignal_mir::analysis::{AbstractValue, FunctionTypeInfo, ModuleTypeInfo, Summaries};
use loopsignal_mir::{Builder, FuncId, Function, Level, Module, Op, PointId, SlotId, Unit, VerifyError};
use scratch_value::Value;

use crate::entry::{Entry, TierUpInstrumentation};
use crate::inlining_policy::{ExecutionCounts, InliningPolicy};
use crate::parallel::for_each_parallel;
use crate::passes::{self, LegalizeOptions};

/// How many initial values of a list one task converts.
const VALUES_PER_TASK: usize = 1 << 14;
/// How many initial values take as long to convert as one instruction takes to transform.
const VALUES_PER_INSTRUCTION: usize = 16;

/// The form of control flow that the passes and backends see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// Loops and signals.
    #[default]
    LoopSignal,
    /// A plain control-flow graph, by reverse lowering. The loop passes find nothing to do in it.
    Plain,
}

/// The options of [`AnalyzedModule::unit`].
#[derive(Clone, Copy)]
pub struct UnitOptions<'a> {
    /// The optimization level. 0 only legalizes, 1 adds promotion, type specialization and CSE, and 2 runs every pass.
    pub level: u8,
    /// Whether the unit becomes machine code, which gains from trading branch mispredictions for instructions.
    pub is_native: bool,
    /// The tier-up instrumentation, if any.
    pub counting: Option<TierUpInstrumentation>,
    /// The profile that guides inlining. Without one, only the sizes of the callees do.
    pub counts: Option<ExecutionCounts<'a>>,
    /// Whether to run the verifier after every pass.
    pub verify: bool,
}

impl UnitOptions<'_> {
    /// Returns the options for uninstrumented machine code at the optimization level `level`.
    pub fn at_level(level: u8) -> Self {
        Self { level, is_native: true, counting: None, counts: None, verify: cfg!(debug_assertions) }
    }
}

/// A module in SSA form, with the results of the whole-module analyses.
pub struct AnalyzedModule {
    module: Arc<Module>,
    summaries: Arc<Summaries>,
    types: ModuleTypeInfo,
    points: Vec<ResumePoint>,
}

/// Hashes everything that [`AnalyzedModule::unit`] depends on, deterministically across processes.
impl Hash for AnalyzedModule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.module, &self.types).hash(state);
    }
}

impl AnalyzedModule {
    /// Runs the whole-module passes and analyses on `module`.
    ///
    /// `initial_values` holds each slot's contents. Numeric strings in it become numbers where the program cannot
    /// observe the difference, and the program must start from the converted values.
    pub fn new(mut module: Module, form: Form, initial_values: &mut [&mut [Value]]) -> Self {
        transform_functions(&mut module, |module, _, function| {
            // Signals are threaded before SSA construction adds the block parameters that would prevent it.
            match form {
                Form::LoopSignal => passes::normalize_merges(function),
                Form::Plain => {
                    passes::reverse_lower(function);
                    passes::simplify(module, function);
                }
            }
            passes::construct_ssa(module, function);
        });
        let summaries = Summaries::new(&module);
        transform_functions(&mut module, |module, _, function| passes::forward_stores(module, function, &summaries));

        let observed = ModuleTypeInfo::infer_observed_properties(&module);
        transform_functions(&mut module, |module, id, function| {
            passes::convert_numeric_strings(module, id, function, &observed);
        });
        let initial_facts = convert_initial_values(&module, &observed, initial_values);
        let (types, points) = (ModuleTypeInfo::new(&module, &initial_facts), collect_points(&module));
        Self { module: Arc::new(module), summaries: Arc::new(summaries), types, points }
    }

    /// Returns the same module, with types that are inferred as if `slots` could hold any value. Its code can resume
    /// the frames that this module's code saved.
    #[must_use]
    pub fn widen_slots(&self, slots: impl IntoIterator<Item = SlotId>) -> Self {
        // The host may have stored any value that the current types admit.
        let mut initial_facts =
            Vec::from_iter((0..self.module.slots.len() as u32).map(|slot| self.types.facts(SlotId(slot))));
        slots.into_iter().for_each(|slot| initial_facts[slot.index()] = AbstractValue::ANY);
        let (module, summaries) = (Arc::clone(&self.module), Arc::clone(&self.summaries));
        let types = ModuleTypeInfo::new(&module, &initial_facts);
        Self { module, summaries, types, points: self.points.clone() }
    }

    /// Returns the module, in SSA form.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Returns the effect summaries of the functions.
    pub fn summaries(&self) -> &Summaries {
        &self.summaries
    }

    /// Returns the result of whole-module type inference.
    pub fn module_types(&self) -> &ModuleTypeInfo {
        &self.types
    }

    /// Returns the resume points, with their frame sizes.
    pub fn points(&self) -> &[ResumePoint] {
        &self.points
    }

    /// Returns the entry point at index `unit` of the code table. It is the inverse of [`Entry::unit`].
    pub fn entry(&self, unit: u32) -> Entry {
        let function_count = self.module.functions.len() as u32;
        match unit.checked_sub(2 * function_count) {
            Some(point) => Entry::Osr(FuncId(self.points[point as usize].function), PointId(point)),
            None if unit < function_count => Entry::Start(FuncId(unit)),
            None => Entry::Resume(FuncId(unit - function_count)),
        }
    }

    /// Returns the function `id` after yield elision, with all its entry points.
    pub fn function(&self, id: FuncId) -> Function {
        let mut function = self.module.functions[id.index()].clone();
        passes::elide_yields(&mut function, &self.summaries);
        function
    }

    /// Returns the function of `entry`, with that entry point only, and with the call counters that `options` need.
    fn extract_entry(&self, entry: Entry, options: UnitOptions<'_>) -> Function {
        let mut function = self.module.functions[entry.function().index()].clone();
        if options.counting.is_some() || options.counts.is_some() {
            passes::mark_call_sites(&self.module, &mut function);
        }
        passes::elide_yields(&mut function, &self.summaries);
        passes::select_entry(&self.module, &mut function, entry);
        passes::store_payload(&mut function);
        passes::remove_single_iteration_loops(&mut function);
        function
    }

    /// Optimizes and legalizes `entry`. Fails only if `options.verify` is set and a pass breaks an invariant.
    pub fn unit(&self, entry: Entry, options: UnitOptions<'_>) -> Result<Unit<'_>, VerifyError> {
        let (module, summaries) = (&self.module, &self.summaries);
        let mut function = self.extract_entry(entry, options);
        let mut types = FunctionTypeInfo::default();
        let infer_types = |function: &Function| self.types.infer_function_types(module, entry.function(), function);
        let native_level = if options.is_native { 2 } else { u8::MAX };
        let mut run_pass = |min_level: u8, pass: &dyn Fn(&mut Function, &mut FunctionTypeInfo)| {
            if options.level >= min_level {
                pass(&mut function, &mut types);
                if options.verify {
                    module.verify_function(&function)?;
                }
            }
            Ok(())
        };
        run_pass(2, &|function, _| self.inline_callees(entry, function, options))?;
        run_pass(1, &|function, _| passes::simplify(module, function))?;
        run_pass(native_level, &|function, _| {
            passes::convert_ifs_to_selects(&mut Builder::new(module, function), infer_types);
        })?;
        run_pass(1, &|function, _| passes::promote_variables(module, function, summaries))?;
        run_pass(1, &|function, _| passes::simplify(module, function))?;
        run_pass(1, &|function, types| {
            *types = infer_types(function);
            passes::specialize_by_type(&mut Builder::new(module, function), types);
        })?;
        run_pass(2, &|function, _| passes::simplify(module, function))?;
        run_pass(2, &|function, types| {
            passes::hoist_loop_invariants(&mut Builder::new(module, function), summaries, types)
        })?;
        run_pass(1, &|function, types| {
            passes::eliminate_common_subexpressions(&mut Builder::new(module, function), summaries, types);
        })?;
        run_pass(2, &|function, _| passes::eliminate_dead_stores(module, function))?;
        run_pass(2, &|function, _| passes::eliminate_dead_code(module, function))?;
        run_pass(2, &|function, types| {
            // LICM and CSE have changed which branch conditions bound each value.
            *types = infer_types(function);
            passes::narrow_to_integers(&mut Builder::new(module, function), types);
        })?;
        run_pass(1, &|function, _| passes::eliminate_dead_code(module, function))?;
        run_pass(0, &|function, types| {
            let options =
                LegalizeOptions { entry, counting: options.counting, types, module_types: &self.types, summaries };
            passes::legalize(module, function, options);
        })?;
        run_pass(1, &|function, _| passes::simplify(module, function))?;
        run_pass(0, &|function, _| passes::eliminate_dead_code(module, function))?;
        run_pass(native_level, &|function, _| passes::unroll_search_loops(&mut Builder::new(module, function)))?;
        debug_assert_eq!(function.level, Level::Machine);
        Ok(Unit { id: entry.unit(module), function, imports: &module.imports, tables: module.vm_offsets() })
    }

    fn inline_callees(&self, entry: Entry, function: &mut Function, options: UnitOptions<'_>) {
        let (summaries, is_instrumented) = (&self.summaries, options.counting.is_some());
        let mut policy = InliningPolicy { summaries, entry, counts: options.counts, is_instrumented, inlined_size: 0 };
        passes::inline_calls(function, policy.create_root_scope(&self.module), |site, scope| {
            let body_scope = policy.try_inline(site, scope)?;
            Some((self.extract_entry(Entry::Start(site.callee), options), body_scope))
        });
        for block in function.blocks.iter_mut().filter(|_| !is_instrumented) {
            block.insts.retain(|inst| !matches!(inst.op, Op::CountCall(_)));
        }
        if policy.inlined_size > 0 {
            // A callee's own loop can go once no signal leaves an inner loop through it.
            passes::remove_single_iteration_loops(function);
            passes::normalize_merges(function);
            passes::remove_single_iteration_loops(function);
        }
    }
}

/// Calls `transform` on each function, in parallel. The functions are detached from `module` meanwhile.
fn transform_functions(module: &mut Module, transform: impl Fn(&Module, FuncId, &mut Function) + Sync) {
    let mut functions = std::mem::take(&mut module.functions);
    let total_size = functions.iter().map(Function::size).sum();
    for_each_parallel((0..).map(FuncId).zip(&mut functions), total_size, |(id, function)| {
        transform(module, id, function)
    });
    module.functions = functions;
}

/// Converts the numeric strings among each slot's `initial_values` where that is not `observed`, in parallel. Returns the
/// abstract value of each slot's contents.
fn convert_initial_values(
    module: &Module,
    observed: &ModuleTypeInfo,
    initial_values: &mut [&mut [Value]],
) -> Vec<AbstractValue> {
    let mut slot_facts = vec![AbstractValue::NONE; initial_values.len()];
    let value_count: usize = initial_values.iter().map(|values| values.len()).sum();
    let mut tasks = Vec::new();
    for (slot, values) in (0..).map(SlotId).zip(initial_values) {
        tasks.extend(values.chunks_mut(VALUES_PER_TASK).map(|chunk| (slot, chunk, AbstractValue::NONE)));
    }
    for_each_parallel(tasks.iter_mut(), value_count / VALUES_PER_INSTRUCTION, |(slot, values, task_facts)| {
        let demand = observed.demand(*slot);
        *task_facts = values.iter_mut().fold(AbstractValue::NONE, |facts, value| {
            *value = demand.try_convert_to_number(&module.heap, *value).map_or(*value, Value::number);
            facts.union(AbstractValue::of(&module.heap, *value))
        });
    });
    tasks.iter().for_each(|(slot, _, facts)| slot_facts[slot.index()] = slot_facts[slot.index()].union(*facts));
    slot_facts
}

fn collect_points(module: &Module) -> Vec<ResumePoint> {
    let mut points: Vec<_> = module.points.iter().map(|&kind| ResumePoint { kind, function: 0, words: 0 }).collect();
    for (id, function) in (0..).zip(&module.functions) {
        for inst in function.insts() {
            if let Op::Save(point) = inst.op {
                (points[point.index()].function, points[point.index()].words) = (id, inst.args.len() as u32);
            }
        }
    }
    points
}
