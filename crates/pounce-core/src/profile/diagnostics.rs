//! Explains slow code from the results of type inference and from the blocks that it uses.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use loopsignal_mir::analysis::{AbstractValue, TypeSet};
use loopsignal_mir::{Builder, FuncId, Function, Op, SlotId};
use loopsignal_opt::AnalyzedModule;
use scratch_ast::NodeId;
use scratch_blocks::Effects;
use scratch_lower::Source;
use scratch_runtime::Runtime;
use scratch_value::Value;

use super::routine::Routine;
use crate::names::slot_to_list;

/// The list length from which a linear-time operation is reported.
const LONG_LIST_LENGTH: usize = 1000;
/// The maximum number of slots, or of writers of one slot, to name.
const MAX_NAMED: usize = 3;

/// Returns the diagnostics for each of `routines`.
pub fn explain_performance(
    machine: &Runtime,
    plan: &AnalyzedModule,
    sources: &[Source],
    routines: &[Routine],
) -> Vec<Vec<String>> {
    let analyzer = Analyzer { machine, plan, sources, string_writers: find_string_writers(plan, sources) };
    let explain_routine = |&routine: &Routine| {
        let function = (0..).map(FuncId).zip(sources).find(|&(_, &source)| routine == source.into());
        function.map(|(id, _)| analyzer.explain_function(id)).unwrap_or_default()
    };
    routines.iter().map(explain_routine).collect()
}

/// A routine that may store a string in a slot.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StringWriter {
    may_store_number: bool,
    routine: Routine,
}

struct Analyzer<'a> {
    machine: &'a Runtime,
    plan: &'a AnalyzedModule,
    sources: &'a [Source],
    string_writers: BTreeMap<SlotId, BTreeSet<StringWriter>>,
}

/// Returns the slot in which `op` stores its last operand.
fn get_stored_slot(op: Op) -> Option<SlotId> {
    match op {
        Op::Set(slot) | Op::ListSet(slot) | Op::ListInsert(slot) | Op::ListPush(slot) => Some(slot),
        _ => None,
    }
}

fn find_string_writers(plan: &AnalyzedModule, sources: &[Source]) -> BTreeMap<SlotId, BTreeSet<StringWriter>> {
    let (module, mut writers) = (plan.module(), BTreeMap::<_, BTreeSet<_>>::new());
    for (id, function) in (0..).map(FuncId).zip(&module.functions) {
        let (types, mut copy) = (plan.module_types().infer_function_types(module, id, function), function.clone());
        let builder = Builder::new(module, &mut copy);
        for (slot, &value) in function.insts().filter_map(|inst| get_stored_slot(inst.op).zip(inst.args.last())) {
            let value_type = types.facts(&builder, value);
            if value_type.may_be(TypeSet::TEXT) {
                let (may_store_number, routine) = (value_type.may_be(TypeSet::NUMBER), sources[id.index()].into());
                writers.entry(slot).or_default().insert(StringWriter { may_store_number, routine });
            }
        }
    }
    writers
}

/// Returns the slots whose values `function` converts to numbers, by descending number of such loads.
fn find_numeric_slots(function: &Function) -> Vec<SlotId> {
    let casts = function.insts().filter(|inst| matches!(inst.op, Op::ToNumber | Op::Less) || inst.op.takes_index());
    let cast_values: HashSet<_> =
        casts.flat_map(|inst| inst.args.iter().take(if inst.op == Op::Less { 2 } else { 1 })).collect();
    let mut load_counts = BTreeMap::<_, usize>::new();
    for inst in function.insts().filter(|inst| inst.result.is_some_and(|result| cast_values.contains(&result))) {
        if let Op::Get(slot) | Op::ListGet(slot) = inst.op {
            *load_counts.entry(slot).or_default() += 1;
        }
    }
    let mut slots: Vec<_> = load_counts.keys().copied().collect();
    slots.sort_by_key(|slot| std::cmp::Reverse(load_counts[slot]));
    slots
}

impl Analyzer<'_> {
    fn explain_function(&self, id: FuncId) -> Vec<String> {
        let function = &self.plan.module().functions[id.index()];
        let mut reasons = Vec::new();
        for inst in function.insts() {
            let reason = self.explain_expensive_block(inst.op, NodeId(inst.origin.0));
            reasons.extend(reason.filter(|reason| !reasons.contains(reason)));
        }
        let numeric_slots = find_numeric_slots(function).into_iter();
        reasons.extend(numeric_slots.filter_map(|slot| self.explain_slot_type(slot, id)).take(MAX_NAMED));
        reasons
    }

    fn explain_expensive_block(&self, op: Op, node: NodeId) -> Option<String> {
        let program = self.machine.program();
        let describe_long_list = |slot| {
            let list = slot_to_list(program, slot)?;
            let length = self.machine.list(list).len();
            (length >= LONG_LIST_LENGTH).then(|| format!("list `{}`, which has {length} items", program[list].name))
        };
        match op {
            Op::ListInsert(list) => {
                Some(format!("it inserts into {}; every later item moves", describe_long_list(list)?))
            }
            Op::ListContents(list) => Some(format!("it joins all of {}, into one string", describe_long_list(list)?)),
            Op::Runtime(_) => match program.nodes.get(node.0 as usize)?.block {
                block if block.effects.contains(Effects::READS_COLORS) => {
                    Some("it tests for touching a colour, which draws every pixel under the sprite".to_owned())
                }
                block if block.opcode == "sensing_touchingobject" => {
                    Some("it tests for touching, which compares pixels wherever sprites overlap".to_owned())
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Explains why `slot`, which `reader` uses as a number, was not inferred to be numeric, if a string is the cause.
    fn explain_slot_type(&self, slot: SlotId, reader: FuncId) -> Option<String> {
        let (program, slot_type) = (self.machine.program(), self.plan.module_types().facts(slot));
        slot_type.may_be(TypeSet::TEXT).then_some(())?;
        let (kind, name, saved_values, verb): (_, _, &[Value], _) = match slot_to_list(program, slot) {
            Some(list) => ("list", &program[list].name, &program[list].items, "added"),
            None => {
                let variable = program.variables.get(slot.index())?;
                ("variable", &variable.name, std::slice::from_ref(&variable.value), "stored")
            }
        };
        let is_string = |value: &&Value| AbstractValue::of(&program.heap, **value).may_be(TypeSet::TEXT);
        let saved_string = saved_values.iter().find(is_string).map(|&value| program.heap.to_string(value));
        let reader_sprite = Routine::from(self.sources[reader.index()]).sprite(program);
        let describe_writer = |writer: &StringWriter| match writer.routine.sprite(program) {
            sprite if sprite == reader_sprite => format!("`{}`", writer.routine.title(program)),
            sprite => format!("`{}` of {}", writer.routine.title(program), program[sprite].info.name),
        };
        let list_writers = |may_store_number| {
            let writers = self.string_writers.get(&slot).into_iter().flatten();
            let writers = writers.filter(|writer| writer.may_store_number == may_store_number).take(MAX_NAMED);
            Some(Vec::from_iter(writers.map(describe_writer)).join(", ")).filter(|writers| !writers.is_empty())
        };
        let (certainty, cause) = match (list_writers(false), saved_string) {
            (Some(writers), _) => ("holds", format!("text is {verb} in {writers}")),
            (None, Some(string)) => ("holds", format!("it was saved with the text \"{string:.20}\"")),
            (None, None) => ("may hold", format!("the value {verb} in {} may be text", list_writers(true)?)),
        };
        let contents = if slot_type.may_be(TypeSet::NUMBER) { "both text and numbers" } else { "numbers as text" };
        Some(format!("{kind} `{name}` {certainty} {contents}; {cause}"))
    }
}
