//! Converts numeric string literals, as which the editor saves every number, to numbers.

use loopsignal_mir::analysis::{ModuleTypeInfo, ObservedProperties};
use loopsignal_mir::*;

/// Replaces each use of a string literal with the number that it denotes, if no user observes the difference.
pub fn convert_numeric_strings(module: &Module, id: FuncId, function: &mut Function, module_types: &ModuleTypeInfo) {
    let is_string_literal =
        |function: &Function, value: Val| function.literal_of(value).is_some_and(|literal| literal.is_string());
    // Few literals flow to another SSA value, so the function-level analysis is rarely needed.
    let has_local_flow = function.blocks.iter().any(|block| {
        let selected =
            block.insts.iter().filter(|inst| inst.op == Op::Select).flat_map(|inst| inst.args.iter().copied());
        selected.chain(block.end.uses()).any(|value| is_string_literal(function, value))
    });
    let observed = if has_local_flow { module_types.infer_observed_within(module, id, function) } else { Vec::new() };
    let get_observed = |value: Option<Val>| {
        value.and_then(|value| observed.get(value.index()).copied()).unwrap_or(ObservedProperties::all())
    };
    let convert = |function: &mut Function, value: &mut Val, demand: ObservedProperties| {
        if let Some(number) =
            function.literal_of(*value).and_then(|literal| demand.try_convert_to_number(&module.heap, literal))
        {
            *value = function.float(number);
        }
    };
    for block in function.block_ids() {
        let mut insts = std::mem::take(&mut function[block].insts);
        for inst in &mut insts {
            for (index, arg) in inst.args.iter_mut().enumerate() {
                let demand = match (inst.op, index) {
                    (Op::Set(slot) | Op::ListPush(slot), _) | (Op::ListSet(slot) | Op::ListInsert(slot), 1) => {
                        module_types.demand(slot)
                    }
                    (Op::Call(callee), _) => module_types.argument_observed_properties(callee, index),
                    (Op::Runtime(import), _) => {
                        module.imports[import.index()].demands.get(index).copied().unwrap_or(ObservedProperties::all())
                    }
                    (Op::Select, _) => get_observed(inst.result),
                    (Op::Save(_) | Op::Iter(_), _) => ObservedProperties::all(),
                    _ => ObservedProperties::empty(),
                };
                convert(function, arg, demand);
            }
        }
        function[block].insts = insts;
        let mut edges = std::mem::take(&mut function[block].end.edges);
        for edge in &mut edges {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                let demand = get_observed(function[edge.to].params.get(index).copied());
                convert(function, arg, demand);
            }
        }
        function[block].end.edges = edges;
    }
}
