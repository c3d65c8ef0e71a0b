//! Resolves monitors, and adds one for each variable or list that a script shows and that has none.

use sb3_loader::{MonitorMode, Reference};
use scratch_blocks::data::{data_showlist, data_showvariable};
use scratch_blocks::{BlockRegistry, ListId, ResultType, SpriteId, VariableId};

use super::declarations::Declarations;
use crate::monitor::{Monitor, Subject};
use crate::node::Arg;

pub(super) fn build_monitors(declarations: &mut Declarations, blocks: &BlockRegistry, saved: &[sb3_loader::Monitor]) {
    let mut monitors: Vec<_> =
        saved.iter().filter_map(|monitor| resolve_monitor(declarations, blocks, monitor)).collect();
    let program = &mut declarations.program;
    for node in program.nodes.iter().filter(|node| [&data_showvariable, &data_showlist].contains(&node.block)) {
        let (subject, sprite, mode) = match node.args[0] {
            Arg::Variable(variable) => (Subject::Variable(variable), program[variable].owner, MonitorMode::Normal),
            Arg::List(list) => (Subject::List(list), program[list].owner, MonitorMode::List),
            _ => continue,
        };
        if !monitors.iter().any(|monitor| monitor.subject.is_same_data(&subject)) {
            monitors.push(Monitor { subject, sprite, mode, position: None, size: [0.0; 2], visible: false });
        }
    }
    program.monitors = monitors;
}

fn resolve_monitor(
    declarations: &Declarations,
    blocks: &BlockRegistry,
    saved: &sb3_loader::Monitor,
) -> Option<Monitor> {
    let Declarations { program, variables, lists, .. } = declarations;
    let sprite = match &saved.sprite {
        Some(name) => SpriteId(program.sprites.iter().rposition(|sprite| sprite.info.name == *name)? as u32),
        None => SpriteId::STAGE,
    };
    let get_field = |name: &str| saved.fields.iter().find(|field| field.name == name).map(|field| field.value);
    let get_reference =
        |name| Some(Reference { name: program.heap.to_string(get_field(name)?), id: Some(saved.id.clone()) });
    let subject = match saved.opcode.as_str() {
        "data_variable" => Subject::Variable(VariableId(variables.find(sprite, &get_reference("VARIABLE")?)?)),
        "data_listcontents" => Subject::List(ListId(lists.find(sprite, &get_reference("LIST")?)?)),
        opcode => {
            let block = blocks.get(opcode).filter(|block| block.result != ResultType::None)?;
            Subject::Reporter(block, block.inputs.iter().map(|input| get_field(input.name)).collect::<Option<_>>()?)
        }
    };
    let &sb3_loader::Monitor { mode, position, size, visible, .. } = saved;
    Some(Monitor { subject, sprite, mode, position: Some(position), size, visible })
}
