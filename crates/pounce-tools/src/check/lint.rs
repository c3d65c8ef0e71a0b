//! The mistakes that `check` finds in scripts.

use serde::Serialize;

/// A kind of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lint {
    UndefinedCustomBlock,
    UnknownCostume,
    UnknownSound,
    UnknownSprite,
    UnreceivedBroadcast,
    UnsentBroadcast,
    UnsetVariable,
    UnreachableCode,
    UnusedCustomBlock,
    LooseBlocks,
    ArgumentOutsideDefinition,
    LiteralComparison,
}

/// One occurrence of a lint.
#[derive(Serialize)]
pub struct Finding {
    /// The lint's stable name.
    pub kind: &'static str,
    pub sprite: String,
    /// The first line of the script.
    pub script: String,
    /// The id of the block in project.json.
    pub block: String,
    /// The script, or its lines around the block.
    pub text: String,
    pub message: String,
}

impl Lint {
    /// In the order of the variants.
    pub const NAMES: [&str; 12] = [
        "undefined_custom_block",
        "unknown_costume",
        "unknown_sound",
        "unknown_sprite",
        "unreceived_broadcast",
        "unsent_broadcast",
        "unset_variable",
        "unreachable_code",
        "unused_custom_block",
        "loose_blocks",
        "argument_outside_definition",
        "literal_comparison",
    ];
}

/// A mistake in a block, before its script has been printed.
pub struct Mistake<'a> {
    pub lint: Lint,
    pub block_id: &'a str,
    pub message: String,
}
