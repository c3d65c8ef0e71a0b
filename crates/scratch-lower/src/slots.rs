//! The module's slots: variables, lists, and the results of reporting functions.

use loopsignal_abi::Layout;
use loopsignal_mir::analysis::{AbstractValue, ObservedProperties};
use loopsignal_mir::{Module, Slot, SlotId};
use rustc_hash::FxHashSet;
use scratch_ast::{Arg, DataAccess, ListId, ProcedureId, Program, SpriteId, Subject, VariableId};
use scratch_blocks::InlineOp;
use scratch_blocks::data::data_showvariable;

/// What returns a value through a slot.
#[derive(Clone, Copy)]
pub(crate) enum Reporter {
    Outlined,
    HatCondition,
    Procedure(ProcedureId),
}

pub(crate) struct SlotTable {
    first_list: u32,
    first_result: u32,
}

impl SlotTable {
    pub fn declare(program: &Program, module: &mut Module) -> Self {
        let get_layout =
            |owner: SpriteId| Layout { variables: program[owner].variables.len(), lists: program[owner].lists.len() };
        let make_slot = |name: &str, on_stage, offset: usize| Slot {
            name: name.to_owned(),
            on_stage,
            offset: offset as u32,
            ..Slot::default()
        };
        let variables = program.variables.iter().map(|variable| {
            let offset = get_layout(variable.owner).variable(variable.slot as usize);
            make_slot(&variable.name, variable.owner == SpriteId::STAGE, offset)
        });
        let lists = program.lists.iter().map(|list| {
            let offset = get_layout(list.owner).list(list.slot as usize);
            Slot { is_list: true, ..make_slot(&list.name, list.owner == SpriteId::STAGE, offset) }
        });
        // Results share one word, since each is read as soon as it is written. A slot each keeps their types apart.
        let procedures = program.procedures.iter().map(|procedure| procedure.code.as_str());
        let reporters = ["outlined reporter", "condition"].into_iter().chain(procedures);
        let results = reporters.map(|name| make_slot(name, false, Layout::RESULT));
        module.slots = variables.chain(lists).chain(results).collect();
        let variable_slots = &mut module.slots[..program.variables.len()];
        add_monitor_accesses(program, variable_slots);
        add_dynamic_reads(program, variable_slots);
        add_extension_accesses(program, &mut module.slots);
        let first_list = program.variables.len() as u32;
        Self { first_list, first_result: first_list + program.lists.len() as u32 }
    }

    pub fn for_variable(&self, variable: VariableId) -> SlotId {
        SlotId(variable.0)
    }

    pub fn for_list(&self, list: ListId) -> SlotId {
        SlotId(self.first_list + list.0)
    }

    pub fn for_result(&self, reporter: Reporter) -> SlotId {
        let index = match reporter {
            Reporter::Outlined => 0,
            Reporter::HatCondition => 1,
            Reporter::Procedure(procedure) => 2 + procedure.0,
        };
        SlotId(self.first_result + index)
    }
}

/// A slider writes its variable. A monitor rounds a fraction, but not a string that spells one.
fn add_monitor_accesses(program: &Program, variable_slots: &mut [Slot]) {
    let shown_by_scripts: FxHashSet<_> = (program.nodes.iter().filter(|node| *node.block == data_showvariable))
        .filter_map(|node| if let Arg::Variable(variable) = node.args[0] { Some(variable) } else { None })
        .collect();
    for monitor in &program.monitors {
        let Subject::Variable(variable) = monitor.subject else { continue };
        let slot = &mut variable_slots[variable.0 as usize];
        if monitor.visible || shown_by_scripts.contains(&variable) {
            slot.external_reads |= ObservedProperties::FRACTION_STRING;
        }
        if monitor.is_slider() {
            slot.external_writes = AbstractValue::between(f64::MIN, f64::MAX);
        }
    }
}

/// The function of an extension's block may tell any values apart, and store any value.
fn add_extension_accesses(program: &Program, slots: &mut [Slot]) {
    let variables = (0..program.variables.len() as u32).map(|index| program.get_variable_access(VariableId(index)));
    let lists = (0..program.lists.len() as u32).map(|index| program.get_list_access(ListId(index)));
    for (access, slot) in variables.chain(lists).zip(slots).filter(|(access, _)| *access != DataAccess::None) {
        slot.external_reads = ObservedProperties::all();
        if access == DataAccess::Write {
            slot.external_writes = AbstractValue::ANY;
        }
    }
}

/// An `of` with a computed sprite may read any variable of that name, and one with a computed name any variable.
fn add_dynamic_reads(program: &Program, variable_slots: &mut [Slot]) {
    let (mut names, mut reads_all) = (FxHashSet::default(), false);
    for node in program.nodes.iter().filter(|node| node.block.inline_op() == Some(InlineOp::PropertyOf)) {
        match (node.args[0].literal(), node.args[1].literal()) {
            (Some(_), Some(_)) => {}
            (Some(name), None) => _ = names.insert(program.heap.to_string(name)),
            (None, _) => reads_all = true,
        }
    }
    for slot in variable_slots.iter_mut().filter(|slot| reads_all || names.contains(&slot.name)) {
        slot.external_reads = ObservedProperties::all();
    }
}
