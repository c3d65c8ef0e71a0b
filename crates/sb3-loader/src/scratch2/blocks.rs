//! Converts Scratch 2 scripts. A block is an array of a selector and its arguments, and a stack is an array of blocks.

use scratch_value::{Heap, Value, is_js_space};

use super::names::{DataKind, Names};
use super::opcodes::{InputKind, Slot, find_signature};
use crate::blocks::read_procedure;
use crate::json::Json;
use crate::model::{Block, Field, Input, Procedure, Reference};

struct ScriptReader<'a> {
    blocks: Vec<Block>,
    layer: usize,
    names: &'a mut Names,
    heap: &'a mut Heap,
}

/// Converts the `scripts` of the target at `layer`. As in Scratch 3, a block with an unknown selector is dropped.
pub(super) fn read_scripts(scripts: Json<'_>, layer: usize, names: &mut Names, heap: &mut Heap) -> Vec<Block> {
    let mut reader = ScriptReader { blocks: Vec::new(), layer, names, heap };
    for script in scripts.elements() {
        if let Some(index) = reader.read_stack(script.get_element(2), InputKind::Stack) {
            reader.blocks[index].top_level = true;
        }
    }
    reader.blocks
}

/// The parser's depth limit bounds the recursion of these methods.
impl ScriptReader<'_> {
    /// Converts and links the blocks of `stack`, which is in an input of `parent_kind`. Returns the index of the first.
    fn read_stack(&mut self, stack: Json<'_>, parent_kind: InputKind) -> Option<usize> {
        let (mut first, mut previous) = (None, None);
        for block in stack.elements() {
            let Some(index) = self.read_block(block, parent_kind) else { continue };
            match previous.replace(index) {
                Some(previous) => self.blocks[previous].next = Input::Block(index),
                None => first = Some(index),
            }
        }
        first
    }

    /// Converts `block`, which is in an input of `parent_kind`, and returns its index.
    fn read_block(&mut self, block: Json<'_>, parent_kind: InputKind) -> Option<usize> {
        let (selector, first_argument) = (block.get_element(0).as_str()?, block.get_element(1));
        let (mut opcode, slots) = find_signature(selector, first_argument.as_str(), self.layer == 0)?;
        if selector == "getParam" && (parent_kind == InputKind::Boolean || block.get_element(2).as_str() == Some("b")) {
            opcode = "argument_reporter_boolean";
        }
        let index = self.add_block(opcode);
        self.blocks[index].fields = read_fields(slots, block.elements().skip(1), self.layer, self.names, self.heap);
        for (&slot, argument) in slots.iter().zip(pad_arguments(block.elements().skip(1))) {
            if let Slot::Input(name, kind) = slot {
                let input = self.read_input(argument, kind);
                self.blocks[index].inputs.push((name.to_owned(), input));
            }
        }
        match selector {
            "procDef" => self.read_prototype(index, block),
            "call" => self.read_call(index, block),
            _ => {}
        }
        Some(index)
    }

    fn add_block(&mut self, opcode: &str) -> usize {
        self.blocks.push(Block {
            id: format!("{}-{}", self.layer, self.blocks.len()),
            opcode: opcode.to_owned(),
            next: Input::Empty,
            top_level: false,
            shadow: false,
            inputs: Vec::new(),
            fields: Vec::new(),
            procedure: None,
        });
        self.blocks.len() - 1
    }

    /// Adds the prototype of `definition`, which has been converted to the block at `index`.
    fn read_prototype(&mut self, index: usize, definition: Json<'_>) {
        let [code, names, defaults, warp] = [1, 2, 3, 4].map(|element| definition.get_element(element));
        let argument_ids = parse_parameters(&code.to_string_lossy()).into_iter().map(|(id, _)| id).collect();
        let procedure = read_procedure([code, Json::default(), names, defaults, warp], self.heap);
        let prototype = self.add_block("procedures_prototype");
        self.blocks[prototype].procedure = procedure.map(|procedure| Box::new(Procedure { argument_ids, ..procedure }));
        self.blocks[index].inputs.push(("custom_block".to_owned(), Input::Block(prototype)));
    }

    /// Adds the arguments of `call`, which has been converted to the block at `index`.
    fn read_call(&mut self, index: usize, call: Json<'_>) {
        let code = call.get_element(1).to_string_lossy();
        let mut argument_ids = Vec::new();
        for ((id, kind), argument) in parse_parameters(&code).into_iter().zip(pad_arguments(call.elements().skip(2))) {
            let input = self.read_input(argument, kind);
            self.blocks[index].inputs.push((id.clone(), input));
            argument_ids.push(id);
        }
        let (argument_names, argument_defaults) = Default::default();
        self.blocks[index].procedure =
            Some(Box::new(Procedure { code, argument_ids, argument_names, argument_defaults, warp: false }));
    }

    fn read_input(&mut self, argument: Json<'_>, kind: InputKind) -> Input {
        let is_composite = |value: Json<'_>| value.is_array() || value.is_object();
        if !is_composite(argument) {
            return self.create_shadow(Some(argument), kind);
        }
        let child = if is_composite(argument.get_element(0)) {
            self.read_stack(argument, kind)
        } else {
            self.read_block(argument, kind)
        };
        // A message menu declares its message even when a block covers it.
        let shadow = self.create_shadow(None, kind);
        child.map_or(shadow, Input::Block)
    }

    /// Returns the shadow of an input of `kind`. `literal` is `None` if the input holds a block.
    fn create_shadow(&mut self, literal: Option<Json<'_>>, kind: InputKind) -> Input {
        Input::Literal(match (kind, literal) {
            (InputKind::Boolean | InputKind::Stack, _) => return Input::Empty,
            (InputKind::Message, _) => {
                let name = literal.map(Json::to_string_lossy).unwrap_or_default();
                return Input::Broadcast(Reference { id: Some(self.names.declare_message(&name)), name });
            }
            (InputKind::Color, _) => self.heap.alloc_str(&format!("#{:06x}", literal.map_or(0x990000, convert_color))),
            (InputKind::Target, _) if literal.is_none_or(|name| name.as_str() == Some("Stage")) => {
                self.heap.alloc_str("_stage_")
            }
            (_, Some(literal)) => literal.to_value(self.heap),
            (InputKind::Number, None) => Value::number(10.0),
            (InputKind::Note, None) => Value::number(60.0),
            (_, None) => Value::EMPTY,
        })
    }
}

/// Converts the `arguments` that `slots` makes fields, in the target at `layer`.
pub(super) fn read_fields<'a>(
    slots: &[Slot],
    arguments: impl Iterator<Item = Json<'a>>,
    layer: usize,
    names: &mut Names,
    heap: &mut Heap,
) -> Vec<Field> {
    let read_field = |(&slot, argument): (&Slot, Json<'_>)| {
        let mut get_data_id = |kind| Some(names.get_data_id(layer, &argument.to_string_lossy(), kind));
        let (name, id, replacement) = match slot {
            Slot::Input(..) | Slot::Unused => return None,
            Slot::Field(name) => (name, None, None),
            Slot::Variable => ("VARIABLE", get_data_id(DataKind::Variable), None),
            Slot::List => ("LIST", get_data_id(DataKind::List), None),
            Slot::Message => ("BROADCAST_OPTION", Some(names.declare_message(&argument.to_string_lossy())), None),
            Slot::DatePart => match argument.to_string_lossy().as_str() {
                "day of week" => ("CURRENTMENU", None, Some("DAYOFWEEK".to_owned())),
                part => ("CURRENTMENU", None, Some(part.to_uppercase())),
            },
            Slot::Constant(name, value) => (name, None, Some(value.to_owned())),
        };
        let value = match replacement {
            Some(string) => heap.alloc_str(&string),
            None => argument.to_value(heap),
        };
        Some(Field { name: name.to_owned(), value, id })
    };
    slots.iter().zip(pad_arguments(arguments)).filter_map(read_field).collect()
}

/// Iterates over `arguments`, and then over `undefined` without end.
fn pad_arguments<'a>(arguments: impl Iterator<Item = Json<'a>>) -> impl Iterator<Item = Json<'a>> {
    arguments.chain(std::iter::repeat(Json::default()))
}

/// Converts a signed `color` to 24 bits. One that does not fit becomes a string that Scratch reads as black.
fn convert_color(color: Json<'_>) -> u32 {
    const COLOR_COUNT: f64 = (1 << 24) as f64;
    let number = match color.as_number() {
        Some(number) if number < 0.0 => number + COLOR_COUNT,
        _ => color.to_number().unwrap_or(0.0),
    };
    if number < COLOR_COUNT && number.fract() == 0.0 { number as u32 } else { 0 }
}

/// Returns the id and kind of each parameter in the label `code`.
///
/// Scratch splits the label one character before each `%n`, `%s` and `%b` that follows no backslash. Each part that
/// starts with `%` after trimming is a parameter, even if no type follows.
fn parse_parameters(code: &str) -> Vec<(String, InputKind)> {
    let characters: Vec<_> = code.chars().collect();
    let starts_part = |&index: &usize| {
        index == 0 || matches!(characters[index..], [previous, '%', 'n' | 's' | 'b', ..] if previous != '\\')
    };
    let boundaries: Vec<_> = (0..characters.len()).filter(starts_part).chain([characters.len()]).collect();
    let kinds = boundaries.array_windows().filter_map(|&[start, end]| {
        let is_space = |character: &&char| u16::try_from(**character).is_ok_and(is_js_space);
        let mut part = characters[start..end].iter().skip_while(is_space);
        match (part.next()?, part.next()) {
            ('%', Some('n')) => Some(InputKind::Number),
            ('%', Some('s')) => Some(InputKind::Text),
            ('%', Some('b')) => Some(InputKind::Boolean),
            ('%', _) => Some(InputKind::Stack),
            _ => None,
        }
    });
    kinds.enumerate().map(|(index, kind)| (format!("input{index}"), kind)).collect()
}
