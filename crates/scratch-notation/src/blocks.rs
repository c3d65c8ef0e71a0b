//! Builds a target's blocks as the editor saves them.

use scratch_blocks::{BlockRegistry, BlockSpec, Implementation, InputKind, InputSpec};
use serde_json::{Map, Value, json};

use crate::error::NotationErrorKind;

/// The contents of an input or a field.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Literal(String),
    /// The name of a variable or a list. The block or the declarations determine which.
    Name(String),
    Block(String),
    Empty,
}

#[derive(Default)]
pub(crate) struct Target {
    pub name: String,
    pub variables: Map<String, Value>,
    pub lists: Map<String, Value>,
    pub messages: Map<String, Value>,
    pub blocks: Map<String, Value>,
    /// Each costume's name, SVG and rotation centre.
    pub costumes: Vec<(String, String, [f64; 2])>,
    /// Each sound's name and length in seconds.
    pub sounds: Vec<(String, f64)>,
    pub comments: Vec<String>,
    pub monitors: Vec<Value>,
}

/// The stage, then the sprites. Blocks are added to the current target.
pub(crate) struct ProjectBuilder {
    pub all: Vec<Target>,
    pub current: usize,
}

/// Returns the block whose opcode is `name`, with or without its category prefix.
pub(crate) fn find_block(blocks: &BlockRegistry, name: &str) -> Option<&'static BlockSpec> {
    let has_short_name = |block: &&BlockSpec| block.opcode.split_once('_').is_some_and(|(_, rest)| rest == name);
    blocks.get(name).or_else(|| blocks.specs().iter().copied().find(has_short_name))
}

impl ProjectBuilder {
    pub fn get_current_target(&mut self) -> &mut Target {
        &mut self.all[self.current]
    }

    pub fn add_block(&mut self, opcode: &str, inputs: Map<String, Value>, fields: Map<String, Value>) -> String {
        let blocks = &mut self.get_current_target().blocks;
        let id = format!("b{}", blocks.len());
        for child in inputs.values().filter_map(|input| input[1].as_str()) {
            blocks[child]["parent"] = json!(id);
        }
        let block = json!({"opcode": opcode, "next": null, "parent": null, "inputs": inputs, "fields": fields, "shadow": false, "topLevel": false});
        blocks.insert(id.clone(), block);
        id
    }

    pub fn link_blocks(&mut self, previous_id: &str, next_id: &str) {
        let blocks = &mut self.get_current_target().blocks;
        (blocks[previous_id]["next"], blocks[next_id]["parent"]) = (json!(next_id), json!(previous_id));
    }

    pub fn set_property(&mut self, id: &str, key: &str, value: Value) {
        self.get_current_target().blocks[id][key] = value;
    }

    /// Returns the id of the local, or else global, variable or list called `name`. Declares a global if there is none.
    fn resolve_data(&mut self, name: &str, is_list: bool) -> String {
        let find_declared = |targets: &Self, owner: usize| {
            let (target, id) = (&targets.all[owner], format_data_id(&targets.all[owner].name, name, is_list));
            (if is_list { &target.lists } else { &target.variables }).contains_key(&id).then_some(id)
        };
        find_declared(self, self.current)
            .or_else(|| find_declared(self, 0))
            .unwrap_or_else(|| self.declare(0, name, if is_list { json!([]) } else { json!(0) }))
    }

    pub fn declare(&mut self, owner: usize, name: &str, value: Value) -> String {
        let (target, is_list) = (&mut self.all[owner], value.is_array());
        let id = format_data_id(&target.name, name, is_list);
        (if is_list { &mut target.lists } else { &mut target.variables }).insert(id.clone(), json!([name, value]));
        id
    }

    /// Returns a visible monitor of the list, or else the variable, called `name`.
    pub fn build_data_monitor(&mut self, name: &str) -> Value {
        let is_list = self.is_list(name);
        let (opcode, field) = if is_list { ("data_listcontents", "LIST") } else { ("data_variable", "VARIABLE") };
        let id = self.resolve_data(name, is_list);
        let is_local = self.current > 0 && id == format_data_id(&self.get_current_target().name, name, is_list);
        let (mode, sprite) =
            (if is_list { "list" } else { "default" }, is_local.then_some(&self.get_current_target().name));
        json!({"id": id, "mode": mode, "opcode": opcode, "params": {field: name}, "spriteName": sprite, "visible": true})
    }

    fn is_list(&self, name: &str) -> bool {
        let has_list = |owner: &Target| owner.lists.contains_key(&format_data_id(&owner.name, name, true));
        has_list(&self.all[0]) || has_list(&self.all[self.current])
    }

    fn declare_message(&mut self, name: &str) -> String {
        let id = format!("message-{}", name.to_lowercase());
        self.all[0].messages.entry(&id).or_insert(json!(name));
        id
    }

    pub fn build_input(&mut self, operand: &Operand, kind: InputKind) -> Option<Value> {
        Some(match (operand, kind) {
            (Operand::Empty, _) => return None,
            (Operand::Literal(name), InputKind::Message) => json!([1, [11, name, self.declare_message(name)]]),
            (Operand::Literal(text), _) => json!([1, [if kind == InputKind::Number { 4 } else { 10 }, text]]),
            (Operand::Name(name), _) if self.is_list(name) => {
                json!([3, [13, name, self.resolve_data(name, true)], [10, ""]])
            }
            (Operand::Name(name), _) => json!([3, [12, name, self.resolve_data(name, false)], [10, ""]]),
            (Operand::Block(id), InputKind::Boolean | InputKind::Stack) => json!([2, id]),
            (Operand::Block(id), _) => json!([3, id, [10, ""]]),
        })
    }

    pub fn add_declared_block(&mut self, block: &BlockSpec, operands: &[Operand]) -> Result<String, NotationErrorKind> {
        if operands.len() != block.inputs.len() {
            return Err(NotationErrorKind::OperandCount { opcode: block.opcode, expected: block.inputs.len() });
        }
        let (mut inputs, mut fields) = (Map::new(), Map::new());
        for (&InputSpec { name, kind }, operand) in block.inputs.iter().zip(operands) {
            let is_field = match (kind, block.implementation) {
                (InputKind::Menu { .. }, _) => !block.opcode.starts_with("pen_"),
                (_, Implementation::EventHat | Implementation::RestartingHat) => true,
                _ => name == "PROPERTY",
            };
            let field = match (kind, operand) {
                (InputKind::Variable | InputKind::List, Operand::Name(data)) => {
                    json!([data, self.resolve_data(data, kind == InputKind::List)])
                }
                (InputKind::Variable | InputKind::List, _) => {
                    return Err(NotationErrorKind::MissingName { opcode: block.opcode, field: name });
                }
                (InputKind::Message, Operand::Literal(message)) if is_field => {
                    json!([message, self.declare_message(message)])
                }
                (_, Operand::Literal(text)) if is_field => json!([text, null]),
                _ => {
                    inputs.extend(self.build_input(operand, kind).map(|input| (name.to_owned(), input)));
                    continue;
                }
            };
            fields.insert(name.to_owned(), field);
        }
        Ok(self.add_block(block.opcode, inputs, fields))
    }
}

fn format_data_id(owner: &str, name: &str, is_list: bool) -> String {
    format!("{owner}-{}-{name}", if is_list { "list" } else { "variable" })
}

/// Returns the mutation attributes that a custom block's prototype and its calls share.
pub(crate) fn build_mutation(name: &str, argument_count: usize) -> Value {
    let ids: Vec<_> = (0..argument_count).map(format_argument_id).collect();
    json!({"tagName": "mutation", "children": [], "proccode": format!("{name}{}", " %s".repeat(argument_count)), "argumentids": json!(ids).to_string(), "warp": "false"})
}

pub(crate) fn format_argument_id(index: usize) -> String {
    format!("argument{index}")
}
