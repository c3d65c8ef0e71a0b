//! Reads a target's blocks, and resolves the ids that link them to indexes.

use rustc_hash::FxHashMap;
use scratch_value::{Heap, Value};

use crate::error::LoadError;
use crate::json::{self, Json};
use crate::model::{Block, Field, Input, Procedure, Reference};

/// The opcodes of the blocks that a file may store inline, as `[type, value, ...]`.
const PRIMITIVE_OPCODES: [&str; 10] = [
    "math_number",
    "math_positive_number",
    "math_whole_number",
    "math_integer",
    "math_angle",
    "colour_picker",
    "text",
    "event_broadcast_menu",
    "data_variable",
    "data_listcontents",
];

const PROCEDURE_KEYS: [&str; 5] = ["proccode", "argumentids", "argumentnames", "argumentdefaults", "warp"];

struct BlockReader<'a, 'json> {
    entries: &'a [(&'json str, Json<'json>)],
    indexes: FxHashMap<&'json str, usize>,
    /// Whether an input whose shadow block is missing gets a replacement, as in Scratch but not in TurboWarp.
    restores_shadows: bool,
    /// The first intact primitive shadow of each opcode and input name. Built when the first shadow is found missing.
    peer_shadows: Option<FxHashMap<(&'json str, &'json str), Json<'json>>>,
    heap: &'a mut Heap,
}

/// Reads the `blocks` member of a target, allocating its literals in `heap`.
pub(crate) fn read_blocks(blocks: Json<'_>, restores_shadows: bool, heap: &mut Heap) -> Result<Vec<Block>, LoadError> {
    let mut entries = blocks.members();
    // An array is a top-level variable or list reporter. The engines give it a new id, so nothing can link to it.
    entries.retain(|(_, block)| !block.is_array());
    let indexes = entries.iter().enumerate().map(|(index, &(id, _))| (id, index)).collect();
    let mut reader = BlockReader { entries: &entries, indexes, restores_shadows, peer_shadows: None, heap };
    entries.iter().map(|&(id, block)| reader.read_block(id, block)).collect()
}

impl<'json> BlockReader<'_, 'json> {
    fn read_block(&mut self, id: &str, block: Json<'json>) -> Result<Block, LoadError> {
        let [opcode, next, inputs, fields, shadow, top_level, mutation] =
            block.get_many(["opcode", "next", "inputs", "fields", "shadow", "topLevel", "mutation"]);
        let opcode =
            opcode.as_str().ok_or_else(|| LoadError::wrong_type(format!("the opcode of block {id:?}"), "a string"))?;
        let read_field = |(name, field): (&str, Json<'_>)| Field {
            name: name.to_owned(),
            value: field.get_element(0).to_value(self.heap),
            id: field.get_element(1).to_optional_string(),
        };
        Ok(Block {
            id: id.to_owned(),
            opcode: opcode.to_owned(),
            fields: iter_array_members(fields).map(read_field).collect(),
            inputs: iter_array_members(inputs)
                .map(|(name, input)| (name.to_owned(), self.read_input(opcode, name, input)))
                .collect(),
            next: self.resolve_link(next),
            top_level: top_level.is_truthy() && !shadow.is_truthy(),
            shadow: shadow.is_truthy(),
            procedure: read_procedure(mutation.get_many(PROCEDURE_KEYS), self.heap).map(Box::new),
        })
    }

    fn resolve_link(&self, id: Json<'_>) -> Input {
        if !id.is_truthy() {
            return Input::Empty;
        }
        if let Some(&index) = id.as_str().and_then(|id| self.indexes.get(id)) {
            return Input::Block(index);
        }
        let id = id.to_string_lossy();
        self.indexes.get(id.as_str()).map_or(Input::Dangling(id), |&index| Input::Block(index))
    }

    /// Reads `input`, which is the input called `name` of a block with `opcode`.
    fn read_input(&mut self, opcode: &str, name: &str, input: Json<'_>) -> Input {
        let is_branch = name.starts_with("SUBSTACK");
        let content = match self.read_content(input.get_element(1)) {
            Some(content @ (Input::Empty | Input::Dangling(_))) => content,
            Some(content) => return content,
            None if is_branch || opcode == "procedures_call" => return Input::Empty,
            // Only TurboWarp loads a primitive of an unknown type, and compiles it as 0.
            None => return Input::Literal(Value::ZERO),
        };
        let shadow = get_shadow(input);
        let is_shadow_lost =
            self.restores_shadows && !shadow.is_array() && matches!(self.resolve_link(shadow), Input::Dangling(_));
        match content {
            _ if is_shadow_lost && is_branch => Input::Empty,
            _ if is_shadow_lost => self.read_peer_shadow(opcode, name).unwrap_or(Input::Literal(Value::EMPTY)),
            // Scratch throws when it evaluates a missing reporter, and TurboWarp compiles it as 0.
            Input::Dangling(_) if !is_branch => Input::Literal(Value::ZERO),
            content => content,
        }
    }

    /// Reads a block id or an inline primitive. Returns `None` for a primitive of an unknown type.
    fn read_content(&mut self, content: Json<'_>) -> Option<Input> {
        if !content.is_array() {
            return Some(self.resolve_link(content));
        }
        let read_reference = || Reference {
            name: content.get_element(1).to_string_lossy(),
            id: content.get_element(2).to_optional_string(),
        };
        Some(match content.get_element(0).as_number()? as u32 {
            4..=10 => Input::Literal(content.get_element(1).to_value(self.heap)),
            11 => Input::Broadcast(read_reference()),
            12 => Input::Variable(read_reference()),
            13 => Input::List(read_reference()),
            _ => return None,
        })
    }

    /// Returns the primitive shadow of the input called `name` in the first block with `opcode` that has one.
    fn read_peer_shadow(&mut self, opcode: &str, name: &str) -> Option<Input> {
        if self.peer_shadows.is_none() {
            self.peer_shadows = Some(self.find_peer_shadows());
        }
        let shadow = *self.peer_shadows.as_ref()?.get(&(opcode, name))?;
        self.read_content(shadow)
    }

    fn find_peer_shadows(&self) -> FxHashMap<(&'json str, &'json str), Json<'json>> {
        let get_opcode = |block: Json<'json>| block.get("opcode").as_str().unwrap_or_default();
        let mut peer_shadows = FxHashMap::default();
        for &(_, block) in self.entries {
            for (name, input) in iter_array_members(block.get("inputs")) {
                let shadow = get_shadow(input);
                let is_primitive = shadow.is_array()
                    || matches!(self.resolve_link(shadow), Input::Block(index)
                        if PRIMITIVE_OPCODES.contains(&get_opcode(self.entries[index].1)));
                if is_primitive {
                    peer_shadows.entry((get_opcode(block), name)).or_insert(shadow);
                }
            }
        }
        peer_shadows
    }
}

/// Reads a custom block's signature from the values of [`PROCEDURE_KEYS`]. Returns `None` if it has no label.
pub(crate) fn read_procedure([code, ids, names, defaults, warp]: [Json<'_>; 5], heap: &mut Heap) -> Option<Procedure> {
    Some(Procedure {
        code: code.to_optional_string()?,
        argument_ids: read_embedded_array(ids, |id| id.to_string_lossy()),
        argument_names: read_embedded_array(names, |name| name.to_string_lossy()),
        argument_defaults: read_embedded_array(defaults, |default| {
            default.non_null().map_or(Value::ZERO, |default| default.to_value(heap))
        }),
        warp: warp.as_str().map_or(warp.is_truthy(), |warp| !["", "false", "null", "0"].contains(&warp)),
    })
}

/// Iterates over the inputs or fields in `object`. The engines skip any that is not an array.
fn iter_array_members(object: Json<'_>) -> impl Iterator<Item = (&str, Json<'_>)> {
    object.members().into_iter().filter(|(_, member)| member.is_array())
}

/// Returns the shadow of `input`, which is `[1, shadow]`, `[2, block]` or `[3, block, shadow]`.
fn get_shadow(input: Json<'_>) -> Json<'_> {
    match input.get_element(0).as_number() {
        Some(1.0) => input.get_element(1),
        Some(2.0) => Json::default(),
        _ => input.get_element(2),
    }
}

/// Maps `read` over `array`, which a mutation stores as JSON in a string. The engines parse that string only when
/// they need it, so a syntax error does not prevent loading.
fn read_embedded_array<T>(array: Json<'_>, read: impl FnMut(Json<'_>) -> T) -> Vec<T> {
    match array.as_str() {
        Some("[]") => Vec::new(),
        Some(text) => {
            json::parse(text.as_bytes(), |array| Ok(array.elements().map(read).collect())).unwrap_or_default()
        }
        None => array.elements().map(read).collect(),
    }
}
