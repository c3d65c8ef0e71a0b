//! Declares a project's sprites, variables, lists and messages, and resolves references to them.

use rustc_hash::FxHashMap;
use sb3_loader::{Block, Field, Input, Project, Reference, Target};
use scratch_blocks::{ListId, SpriteId, TargetRef, VariableId};
use scratch_value::{NameTable, Value};

use super::names::SymbolTable;
use crate::node::Arg;
use crate::program::{Dialect, List, Program, Sprite, Variable};

pub(super) struct Declarations {
    pub program: Program,
    pub variables: SymbolTable,
    pub lists: SymbolTable,
    /// The costume and sound names, if the program has numeric literals.
    pub media_names: NameTable,
    messages: SymbolTable,
    /// The owner and name of each index in `messages`.
    declared_messages: Vec<(SpriteId, String)>,
}

impl Declarations {
    /// Declares what `project`'s targets do, and returns each target's blocks too.
    pub fn new(project: Project, dialect: Dialect) -> (Self, Vec<Vec<Block>>) {
        let Project { targets, settings, mut heap, assets, .. } = project;
        let reserved_names = TargetRef::RESERVED.iter().map(|&(name, _)| name);
        let target_names = reserved_names.chain(targets.iter().skip(1).map(|target| target.info.name.as_str()));
        let target_names: Vec<_> = target_names.map(|name| heap.alloc_str(name)).collect();
        let program = Program {
            sprites: Vec::new(),
            nodes: Vec::new(),
            variables: Vec::new(),
            lists: Vec::new(),
            scripts: Vec::new(),
            procedures: Vec::new(),
            messages: FxHashMap::default(),
            global_messages: FxHashMap::default(),
            monitors: Vec::new(),
            target_names: NameTable::new(&heap, target_names),
            menu_items: FxHashMap::default(),
            shared_inputs: Vec::new(),
            skipped_opcodes: Default::default(),
            symbols: Vec::new(),
            symbol_indexes: NameTable::default(),
            has_numeric_literals: false,
            data_index: Default::default(),
            settings,
            heap,
            assets,
            dialect,
        };
        let [variables, lists, messages] = [(); 3].map(|()| SymbolTable::new(program.follows_turbowarp()));
        let mut declarations = Self {
            program,
            variables,
            lists,
            media_names: NameTable::default(),
            messages,
            declared_messages: Vec::new(),
        };
        let blocks = targets.into_iter().map(|target| declarations.declare_target(target)).collect();
        (declarations, blocks)
    }

    fn declare_target(&mut self, target: Target) -> Vec<Block> {
        let sprite = SpriteId(self.program.sprites.len() as u32);
        let heap = &mut self.program.heap;
        self.program.sprites.push(Sprite {
            costume_names: target.info.costumes.iter().map(|costume| heap.alloc_str(&costume.name)).collect(),
            sound_names: target.info.sounds.iter().map(|sound| heap.alloc_str(&sound.name)).collect(),
            info: target.info,
            variables: Vec::new(),
            lists: Vec::new(),
        });
        for variable in target.variables {
            self.variables.declare(sprite, Some(&variable.id), &variable.name, self.program.variables.len() as u32);
            let index = self.add_variable(sprite, variable.name, variable.value, variable.cloud);
            self.program.variables[index.0 as usize].id = Some(variable.id);
        }
        for list in target.lists {
            self.lists.declare(sprite, Some(&list.id), &list.name, self.program.lists.len() as u32);
            let index = self.add_list(sprite, list.name, list.items);
            self.program.lists[index.0 as usize].id = Some(list.id);
        }
        for message in target.broadcasts {
            self.messages.declare(sprite, message.id.as_deref(), &message.name, self.declared_messages.len() as u32);
            self.add_message(sprite, message.name);
        }
        target.blocks
    }

    pub fn add_variable(&mut self, owner: SpriteId, name: String, value: Value, cloud: bool) -> VariableId {
        let id = VariableId(self.program.variables.len() as u32);
        let slots = &mut self.program.sprites[owner.0 as usize].variables;
        let slot = slots.len() as u32;
        self.program.variables.push(Variable { id: None, name, owner, slot, value, is_internal: false, cloud });
        slots.push(id);
        id
    }

    pub fn add_list(&mut self, owner: SpriteId, name: String, items: Vec<Value>) -> ListId {
        let id = ListId(self.program.lists.len() as u32);
        let slots = &mut self.program.sprites[owner.0 as usize].lists;
        self.program.lists.push(List { id: None, name, owner, slot: slots.len() as u32, is_internal: false, items });
        slots.push(id);
        id
    }

    fn add_message(&mut self, owner: SpriteId, name: String) -> u32 {
        if owner == SpriteId::STAGE {
            self.program.global_messages.entry(name.to_lowercase()).or_insert_with(|| name.to_uppercase());
        }
        self.declared_messages.push((owner, name));
        self.declared_messages.len() as u32 - 1
    }

    /// Declares every message that `blocks` name and no target declares, as Scratch does for unreachable blocks too.
    pub fn declare_referenced_messages(&mut self, sprite: SpriteId, blocks: &[Block]) {
        for block in blocks {
            for (_, input) in &block.inputs {
                if let Input::Broadcast(reference) = input {
                    self.resolve_message(sprite, reference);
                }
            }
            for field in block.fields.iter().filter(|field| field.name == "BROADCAST_OPTION") {
                self.resolve_field(sprite, field);
            }
        }
    }

    pub fn resolve_field(&mut self, sprite: SpriteId, field: &Field) -> Arg {
        let to_reference =
            |program: &Program| Reference { name: program.heap.to_string(field.value), id: field.id.clone() };
        match field.name.as_str() {
            "VARIABLE" => self.resolve_variable(sprite, &to_reference(&self.program)),
            "LIST" => self.resolve_list(sprite, &to_reference(&self.program)),
            "BROADCAST_OPTION" => self.resolve_message(sprite, &to_reference(&self.program)),
            _ => Arg::Literal(field.value),
        }
    }

    pub fn resolve_variable(&mut self, sprite: SpriteId, reference: &Reference) -> Arg {
        Arg::Variable(self.variables.find(sprite, reference).map(VariableId).unwrap_or_else(|| {
            let (owner, name) =
                self.variables.declare_implicitly(sprite, reference, self.program.variables.len() as u32);
            self.add_variable(owner, name, Value::ZERO, false)
        }))
    }

    pub fn resolve_list(&mut self, sprite: SpriteId, reference: &Reference) -> Arg {
        Arg::List(self.lists.find(sprite, reference).map(ListId).unwrap_or_else(|| {
            let (owner, name) = self.lists.declare_implicitly(sprite, reference, self.program.lists.len() as u32);
            self.add_list(owner, name, Vec::new())
        }))
    }

    pub fn resolve_message(&mut self, sprite: SpriteId, reference: &Reference) -> Arg {
        let index = self.messages.find(sprite, reference).unwrap_or_else(|| {
            let (owner, name) =
                self.messages.declare_implicitly(sprite, reference, self.declared_messages.len() as u32);
            self.add_message(owner, name)
        });
        let (owner, name) = &self.declared_messages[index as usize];
        let is_sendable = *owner == SpriteId::STAGE || self.program.follows_turbowarp();
        Arg::Message { name: self.program.heap.alloc_str(name), is_sendable }
    }
}
