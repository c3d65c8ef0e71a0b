//! A whole project, held in vectors that 32-bit ids index.

use rustc_hash::FxHashMap;
use sb3_loader::{Assets, StoredSettings, TargetInfo};
use scratch_blocks::{Effects, ListId, MessageId, SpriteId, TargetRef, VariableId};
use scratch_value::{Heap, NameTable, Value};

use crate::data_lookup::DataIndex;
use crate::monitor::Monitor;
use crate::node::{Arg, Node, NodeId, ProcedureId, SharedInput};

macro_rules! index_by_id {
    ($($id:ident => $table:ident: $item:ty;)*) => {$(
        impl std::ops::Index<$id> for Program {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}

index_by_id! {
    SpriteId => sprites: Sprite;
    NodeId => nodes: Node;
    VariableId => variables: Variable;
    ListId => lists: List;
    ProcedureId => procedures: Procedure;
}

/// Whose blocks and settings a project may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Only Scratch's.
    Scratch,
    /// TurboWarp's too.
    #[default]
    TurboWarp,
}

/// A project with every name resolved. Blocks that no script can reach are left out.
pub struct Program {
    /// The stage, then the sprites in the order of project.json.
    pub sprites: Vec<Sprite>,
    /// Every block.
    pub nodes: Vec<Node>,
    /// Every variable.
    pub variables: Vec<Variable>,
    /// Every list.
    pub lists: Vec<List>,
    /// Every script, sorted by sprite and then in the order in which they start.
    pub scripts: Vec<Script>,
    /// Every custom block that is called.
    pub procedures: Vec<Procedure>,
    /// Each message that a script receives, by its upper-case name.
    pub messages: FxHashMap<String, MessageId>,
    /// The monitors, with one for each variable and list that a script shows.
    pub monitors: Vec<Monitor>,
    /// The inputs whose reporter other inputs link to as well.
    pub shared_inputs: Vec<SharedInput>,
    /// The unknown opcodes that were skipped: on request, or because they may be hats.
    pub skipped_opcodes: std::collections::BTreeSet<String>,
    /// The strings of the constant inputs of type `Name`, by [`Symbol::Constant`](scratch_blocks::Symbol::Constant).
    pub symbols: Vec<Value>,
    /// Whether a literal that spells a number is that number, as in TurboWarp's compiler. That is so in a project with
    /// an extension's block that can tell the two apart.
    pub has_numeric_literals: bool,
    /// The settings that TurboWarp stored.
    pub settings: StoredSettings,
    /// The frozen strings of every value here.
    pub heap: Heap,
    /// The costume and sound files.
    pub assets: Assets,
    /// The dialect that it was read in.
    pub dialect: Dialect,
    /// The upper-case name of each message of the stage, by its lower-case name.
    pub(crate) global_messages: FxHashMap<String, String>,
    pub(crate) target_names: NameTable,
    pub(crate) symbol_indexes: NameTable,
    pub(crate) data_index: DataIndex,
    pub(crate) menu_items: FxHashMap<&'static str, Value>,
}

/// The stage or a sprite.
pub struct Sprite {
    /// Its name, media and saved state.
    pub info: TargetInfo,
    /// Its costumes' names.
    pub costume_names: Vec<Value>,
    /// Its sounds' names.
    pub sound_names: Vec<Value>,
    /// Its variables, by [`Variable::slot`].
    pub variables: Vec<VariableId>,
    /// Its lists, by [`List::slot`].
    pub lists: Vec<ListId>,
}

/// A variable.
pub struct Variable {
    /// Its id in project.json, if it is declared there.
    pub id: Option<String>,
    /// Its name.
    pub name: String,
    /// The stage, or the sprite whose every clone has a copy.
    pub owner: SpriteId,
    /// Its index among its owner's variables.
    pub slot: u32,
    /// Its initial value.
    pub value: Value,
    /// Whether the compiler added it, so that no user should see it.
    pub is_internal: bool,
    /// Whether it is a cloud variable.
    pub cloud: bool,
}

/// A list.
pub struct List {
    /// Its id in project.json, if it is declared there.
    pub id: Option<String>,
    /// Its name.
    pub name: String,
    /// The stage, or the sprite whose every clone has a copy.
    pub owner: SpriteId,
    /// Its index among its owner's lists.
    pub slot: u32,
    /// Whether the compiler added it, so that no user should see it.
    pub is_internal: bool,
    /// Its initial items.
    pub items: Vec<Value>,
}

/// A hat and the blocks below it.
pub struct Script {
    /// The sprite that it belongs to.
    pub sprite: SpriteId,
    /// Its hat.
    pub hat: NodeId,
    /// Its blocks.
    pub body: Vec<NodeId>,
}

/// A custom block's definition.
pub struct Procedure {
    /// The sprite that it belongs to.
    pub sprite: SpriteId,
    /// Its label, with `%s` and `%b` for the arguments.
    pub code: String,
    /// Its parameters' names.
    pub parameters: Vec<String>,
    /// Whether it runs without screen refresh.
    pub warp: bool,
    /// Its blocks.
    pub body: Vec<NodeId>,
}

impl Program {
    /// Returns whether TurboWarp's rules apply where they differ from Scratch's, as for damaged projects and SVG.
    pub fn follows_turbowarp(&self) -> bool {
        self.dialect == Dialect::TurboWarp && self.settings.is_saved_by_turbowarp
    }

    /// Returns the code of what `name` names, for [`TargetRef::decode`](scratch_blocks::TargetRef::decode).
    #[inline]
    pub fn find_target_code(&self, heap: &Heap, name: Value) -> i64 {
        self.target_names.get_index_after_cast(heap, name).map_or(-1, |code| code as i64)
    }

    /// Returns the first sprite called `name`. The stage is not one.
    pub fn find_sprite(&self, heap: &Heap, name: Value) -> Option<SpriteId> {
        match TargetRef::decode(self.find_target_code(heap, name)) {
            TargetRef::Sprite(sprite) => Some(sprite),
            _ => None,
        }
    }

    /// Returns the index of `name` in [`Program::symbols`].
    #[inline]
    pub fn find_symbol(&self, heap: &Heap, name: Value) -> Option<usize> {
        self.symbol_indexes.get_index_after_cast(heap, name)
    }

    /// Returns the message that `broadcast` sends for a computed `name`, or `None` if no script receives one.
    pub fn find_computed_message(&self, name: &str) -> Option<MessageId> {
        if self.follows_turbowarp() {
            return self.find_message(name);
        }
        self.find_message(self.global_messages.get(&name.to_lowercase()).filter(|_| !name.is_empty())?)
    }

    /// Returns the message whose hats match `name`.
    pub fn find_message(&self, name: &str) -> Option<MessageId> {
        self.messages.get(&name.to_uppercase()).copied()
    }

    /// Returns `item` as a value. It must belong to a menu that a reporter fills in this program.
    pub fn get_menu_item(&self, item: &str) -> Value {
        self.menu_items[item]
    }

    /// Returns `sprite`'s first variable called `name`.
    pub fn variable_named(&self, sprite: SpriteId, name: &str) -> Option<VariableId> {
        self[sprite].variables.iter().copied().find(|&id| self[id].name == name && !self[id].is_internal)
    }

    /// Returns `sprite`'s first list called `name`.
    pub fn list_named(&self, sprite: SpriteId, name: &str) -> Option<ListId> {
        self[sprite].lists.iter().copied().find(|&id| self[id].name == name && !self[id].is_internal)
    }

    /// Returns the union of all its blocks' effects.
    pub fn effects(&self) -> Effects {
        self.nodes.iter().fold(Effects::empty(), |effects, node| effects | node.block.effects)
    }

    /// Calls `visit` on `roots` and every block inside them, in no particular order.
    pub fn walk<'a>(&'a self, roots: &[NodeId], mut visit: impl FnMut(&'a Node)) {
        let mut worklist = roots.to_vec();
        while let Some(node) = worklist.pop() {
            visit(&self[node]);
            worklist.extend(self[node].args.iter().flat_map(Arg::children));
        }
    }
}
