//! The indexes by which inputs name parts of a project.

use scratch_value::Value;

/// The index of the stage or a sprite, in the order of project.json.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpriteId(pub u32);

impl SpriteId {
    /// The stage, which comes first.
    pub const STAGE: Self = Self(0);
}

/// The index of a variable among all of a project's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

/// The index of a list among all of a project's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ListId(pub u32);

/// The index of a message that some script receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(pub u32);

impl MessageId {
    /// Returns the integer that generated code passes for `message`.
    pub fn encode(message: Option<Self>) -> i64 {
        message.map_or(-1, |message| message.0.into())
    }
}

/// A string that is the key of a map. Equal strings are always the same variant.
#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    /// The index of a string that is a constant key somewhere in the project.
    Constant(u32),
    /// Any other string.
    Computed(Value),
}

impl Symbol {
    /// Decodes what generated code passes: the index of a constant as a number, or else a string.
    #[inline(always)]
    pub fn decode(code: Value) -> Self {
        code.plain_number().map_or(Self::Computed(code), |index| Self::Constant(index as u32))
    }
}

/// What a menu of sprites can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetRef {
    /// `_mouse_`
    Mouse,
    /// `_edge_`
    Edge,
    /// `_random_`
    Random,
    /// `_myself_`
    Myself,
    /// `_stage_`
    Stage,
    /// A sprite.
    Sprite(SpriteId),
    /// Nothing that exists.
    None,
}

impl TargetRef {
    /// The reserved names. Their codes come before those of the sprites.
    pub const RESERVED: [(&str, Self); 5] = [
        ("_mouse_", Self::Mouse),
        ("_edge_", Self::Edge),
        ("_random_", Self::Random),
        ("_myself_", Self::Myself),
        ("_stage_", Self::Stage),
    ];

    /// Decodes an index into the reserved names followed by the sprites' names. A negative `code` names nothing.
    #[inline]
    pub fn decode(code: i64) -> Self {
        match usize::try_from(code) {
            Ok(code) if code < Self::RESERVED.len() => Self::RESERVED[code].1,
            Ok(code) => Self::Sprite(SpriteId((code - Self::RESERVED.len() + 1) as u32)),
            Err(_) => Self::None,
        }
    }
}
