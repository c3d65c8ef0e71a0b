//! Finds blocks by opcode.

use rustc_hash::FxHashMap;

use crate::categories::{control, data, event, looks, motion, operators, sensing, sound, turbowarp};
use crate::spec::BlockSpec;

/// An extension's entry in TurboWarp's gallery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtensionInfo {
    /// The prefix of its opcodes.
    pub id: &'static str,
    /// Its name in the editor.
    pub name: &'static str,
    /// The path of its URL.
    pub path: &'static str,
    /// How pounce differs from TurboWarp, as sentences for the manual.
    pub differences: &'static str,
}

impl ExtensionInfo {
    /// The value for an extension that is not in the gallery.
    pub const UNLISTED: Self = Self { id: "", name: "", path: "", differences: "" };
}

/// The blocks that a project may use, in the order in which they were added.
#[derive(Clone, Debug)]
pub struct BlockRegistry {
    specs: Vec<&'static BlockSpec>,
    indexes: FxHashMap<&'static str, usize>,
    extension_infos: Vec<ExtensionInfo>,
}

impl BlockRegistry {
    /// Returns a registry of the blocks that belong to no extension.
    pub fn core() -> Self {
        let mut registry = Self { specs: Vec::new(), indexes: FxHashMap::default(), extension_infos: Vec::new() };
        for category in [
            motion::BLOCKS,
            looks::BLOCKS,
            sound::BLOCKS,
            event::BLOCKS,
            control::BLOCKS,
            sensing::BLOCKS,
            operators::BLOCKS,
            data::BLOCKS,
            turbowarp::BLOCKS,
        ] {
            registry.extend(category);
        }
        registry
    }

    /// Adds `specs`.
    ///
    /// # Panics
    /// If an opcode is already registered.
    pub fn extend(&mut self, specs: &[&'static BlockSpec]) {
        for &spec in specs {
            let previous = self.indexes.insert(spec.opcode, self.specs.len());
            assert!(previous.is_none(), "the opcode {} is registered twice", spec.opcode);
            self.specs.push(spec);
        }
    }

    /// Adds `info`, unless it is [`ExtensionInfo::UNLISTED`].
    pub fn add_extension_info(&mut self, info: ExtensionInfo) {
        self.extension_infos.extend((info != ExtensionInfo::UNLISTED).then_some(info));
    }

    /// Returns every gallery extension.
    pub fn extension_infos(&self) -> &[ExtensionInfo] {
        &self.extension_infos
    }

    /// Returns the gallery extension whose id is the prefix of `opcode`.
    pub fn find_extension_info(&self, opcode: &str) -> Option<&ExtensionInfo> {
        let (id, _) = opcode.split_once('_')?;
        self.extension_infos.iter().find(|info| info.id == id)
    }

    /// Returns the block with this `opcode`.
    pub fn get(&self, opcode: &str) -> Option<&'static BlockSpec> {
        self.index_of(opcode).map(|index| self.specs[index])
    }

    /// Returns how many blocks were added before the one with this `opcode`.
    pub fn index_of(&self, opcode: &str) -> Option<usize> {
        self.indexes.get(opcode).copied()
    }

    /// Returns every block.
    pub fn specs(&self) -> &[&'static BlockSpec] {
        &self.specs
    }
}
