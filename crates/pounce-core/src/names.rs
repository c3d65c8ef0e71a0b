//! Resolves the names of variables and lists.
//!
//! A name refers to the stage's variable or list, or else to that of the only sprite that has it. `Sprite/name` is a
//! qualified name.

use loopsignal_mir::SlotId;
use scratch_ast::{ListId, Program, SpriteId, VariableId};

use crate::error::Error;

fn resolve_name<'a, Id>(
    program: &Program,
    kind: &'static str,
    name: &str,
    candidates: impl Iterator<Item = &'a String>,
    lookup: impl Fn(SpriteId, &str) -> Option<Id>,
) -> Result<Id, Error> {
    let sprites = || (0..).map(SpriteId).zip(&program.sprites).map(|(id, sprite)| (id, &sprite.info.name));
    let lookup_qualified =
        || sprites().find_map(|(id, sprite)| lookup(id, name.strip_prefix(sprite.as_str())?.strip_prefix('/')?));
    if let Some(id) = lookup(SpriteId::STAGE, name).or_else(lookup_qualified) {
        return Ok(id);
    }
    let mut owners = sprites().filter_map(|(id, sprite)| Some((lookup(id, name)?, sprite)));
    match (owners.next(), owners.next()) {
        (Some((id, _)), None) => Ok(id),
        (Some((_, sprite)), Some(_)) => {
            Err(Error::Ambiguous { kind, name: name.to_owned(), example: format!("{sprite}/{name}") })
        }
        (None, _) => Err(Error::not_found(kind, name, candidates)),
    }
}

pub fn resolve_variable(program: &Program, name: &str) -> Result<VariableId, Error> {
    let candidates = program.variables.iter().map(|variable| &variable.name);
    resolve_name(program, "variable", name, candidates, |sprite, name| program.variable_named(sprite, name))
}

pub fn resolve_list(program: &Program, name: &str) -> Result<ListId, Error> {
    let candidates = program.lists.iter().map(|list| &list.name);
    resolve_name(program, "list", name, candidates, |sprite, name| program.list_named(sprite, name))
}

pub fn variable_to_slot(variable: VariableId) -> SlotId {
    SlotId(variable.0)
}

pub fn list_to_slot(program: &Program, list: ListId) -> SlotId {
    SlotId(program.variables.len() as u32 + list.0)
}

pub fn slot_to_list(program: &Program, slot: SlotId) -> Option<ListId> {
    let index = slot.index().checked_sub(program.variables.len())?;
    (index < program.lists.len()).then_some(ListId(index as u32))
}

/// Returns the MIR slots of the variable and of the list called `name`. At least one must exist.
pub fn resolve_slots(program: &Program, name: &str) -> Result<Vec<SlotId>, Error> {
    let variable = resolve_variable(program, name).map(variable_to_slot);
    match (variable, resolve_list(program, name).map(|list| list_to_slot(program, list))) {
        (Err(Error::NotFound { candidates: variables, .. }), Err(Error::NotFound { candidates: lists, .. })) => {
            Err(Error::not_found("variable or list", name, variables.iter().chain(&lists)))
        }
        (Err(error @ Error::Ambiguous { .. }), Err(_)) | (Err(_), Err(error)) => Err(error),
        (variable, list) => Ok(variable.into_iter().chain(list).collect()),
    }
}
