//! Finds the declaration of a block in project.json.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use scratch_blocks::replacements::{unsupported_command, unsupported_hat, unsupported_reporter};
use scratch_blocks::{BlockRegistry, BlockSpec, Effects, Family, Implementation, ResultType};

use crate::program::Dialect;

/// Menus and text boxes, which hacked projects use as if they were reporters.
const MENU_OPCODES: [&str; 7] =
    ["text", "note", "matrix", "colour_picker", "looks_costume", "looks_backdrops", "sensing_keyoptions"];

/// How to build a [`Program`](crate::Program).
#[derive(Clone, Copy)]
pub struct BuildOptions<'a> {
    /// Whose blocks and settings the project may use.
    pub dialect: Dialect,
    /// The blocks that exist.
    pub blocks: &'a BlockRegistry,
    /// How deep blocks may nest.
    pub nesting_limit: usize,
    /// Whether an unknown command does nothing and an unknown reporter is empty. If false, each is an error.
    pub skips_unsupported_blocks: bool,
}

/// Where a block stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Position {
    Hat,
    Command,
    Input,
}

#[derive(Clone, Copy)]
pub(super) struct BlockLookup<'a> {
    pub options: BuildOptions<'a>,
    /// Whether a block that is not registered is opaque, and not an error.
    pub allows_opaque_blocks: bool,
}

impl BlockLookup<'_> {
    pub fn find_spec(self, opcode: &str, position: Position) -> Option<&'static BlockSpec> {
        self.options.blocks.get(opcode).or_else(|| self.allows_opaque_blocks.then(|| intern_opaque(opcode, position)))
    }

    /// Returns the declaration that replaces an unknown block at `position`, if such blocks are skipped.
    pub fn find_replacement(self, position: Position) -> Option<&'static BlockSpec> {
        self.options.skips_unsupported_blocks.then_some(match position {
            Position::Hat => &unsupported_hat,
            Position::Command => &unsupported_command,
            Position::Input => &unsupported_reporter,
        })
    }

    /// Returns whether the top-level `block` starts a script. Only its opcode suggests that an unknown block does.
    pub fn is_hat(self, block: &sb3_loader::Block) -> bool {
        self.options.blocks.get(&block.opcode).map_or_else(
            || block.opcode.to_lowercase().contains("_when") && !matches!(block.next, sb3_loader::Input::Empty),
            BlockSpec::is_hat,
        )
    }

    /// Returns whether the top-level `block` is an unknown one with a stack under it.
    pub fn may_be_unknown_hat(self, block: &sb3_loader::Block) -> bool {
        matches!(block.next, sb3_loader::Input::Block(_))
            && !block.opcode.starts_with("procedures_")
            && self.options.blocks.get(&block.opcode).is_none()
    }

    /// Returns whether `block` only stands for the content of its one field.
    pub fn is_field_wrapper(self, block: &sb3_loader::Block) -> bool {
        let opcode = block.opcode.as_str();
        let has_wrapper_opcode = || {
            ["argument_reporter_", "math_"].iter().any(|prefix| opcode.starts_with(prefix))
                || ["data_variable", "data_listcontents"].contains(&opcode)
                || opcode.contains("menu")
                || MENU_OPCODES.contains(&opcode)
        };
        block.fields.len() == 1
            && block.inputs.is_empty()
            && self.options.blocks.get(opcode).is_none()
            && (block.shadow || has_wrapper_opcode())
    }
}

/// Returns a declaration with no inputs and every effect. One is leaked per `opcode` and `position`.
fn intern_opaque(opcode: &str, position: Position) -> &'static BlockSpec {
    type Specs = FxHashMap<(String, Position), &'static BlockSpec>;
    static SPECS: LazyLock<Mutex<Specs>> = LazyLock::new(Mutex::default);
    let mut specs = SPECS.lock().unwrap_or_else(PoisonError::into_inner);
    specs.entry((opcode.to_owned(), position)).or_insert_with(|| {
        let opcode = &*opcode.to_owned().leak();
        let local_effects = Effects::ALLOCATES | Effects::READS_LOCAL | Effects::WRITES_LOCAL;
        Box::leak(Box::new(BlockSpec {
            opcode,
            label: opcode,
            inputs: &[],
            result: if position == Position::Input { ResultType::Any } else { ResultType::None },
            implementation: if position == Position::Hat { Implementation::EventHat } else { Implementation::Opaque },
            effects: local_effects | Effects::READS_GLOBAL | Effects::WRITES_GLOBAL,
            family: Family::Custom,
        }))
    })
}
