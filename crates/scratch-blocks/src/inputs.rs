//! The types that a declaration can give an input. [`menu!`](crate::menu) defines further ones.

use loopsignal_abi::AbiType;
use scratch_value::Value;

use crate::ids::{ListId, MessageId, Symbol, TargetRef, VariableId};
use crate::spec::InputKind;

/// The type of an input.
pub trait InputType {
    /// How lowering casts it.
    const KIND: InputKind;
    /// What generated code passes.
    type Raw: AbiType;
    /// What the block's function receives.
    type Argument;
    /// Converts `raw` for the block's function.
    fn convert(raw: Self::Raw) -> Self::Argument;
}

macro_rules! input_types {
    ($($(#[$doc:meta])* $name:ident: $raw:ty => $argument:ty = $convert:expr;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl InputType for $name {
            const KIND: InputKind = InputKind::$name;
            type Raw = $raw;
            type Argument = $argument;
            #[inline(always)]
            fn convert(raw: $raw) -> $argument {
                $convert(raw)
            }
        }
    )*};
}

input_types! {
    /// A number other than NaN.
    Number: f64 => f64 = Into::into;
    /// A condition.
    Boolean: bool => bool = Into::into;
    /// A value, for a block that treats a number like the string that spells it. The optimiser may pass either.
    Any: Value => Value = Into::into;
    /// A value, for a block that stores it, or distinguishes a number from the string that spells it.
    Exact: Value => Value = Into::into;
    /// The text of a bubble, in which a fraction is rounded unless it is a string.
    Bubble: Value => Value = Into::into;
    /// A bound of `pick random`.
    Bound: Value => Value = Into::into;
    /// The name or number of one of the running target's costumes.
    Costume: Value => Value = Into::into;
    /// The name or number of a backdrop.
    Backdrop: Value => Value = Into::into;
    /// The name or number of one of the running target's sounds.
    Sound: Value => Value = Into::into;
    /// A sprite, or a reserved name such as `_mouse_`.
    Target: i64 => TargetRef = TargetRef::decode;
    /// A message, or `None` if no script receives it.
    Message: i64 => Option<MessageId> = |code| u32::try_from(code).ok().map(MessageId);
    /// A variable, by name.
    Variable: i64 => VariableId = |index| VariableId(index as u32);
    /// A list, by name.
    List: i64 => ListId = |index| ListId(index as u32);
    /// The variable of the running sprite, or else of the stage, whose id is the input's value.
    VariableById: i64 => Option<VariableId> = |index| u32::try_from(index).ok().map(VariableId);
    /// The list whose id, or else whose name, is the input's value. The running sprite's come before the stage's.
    ListByIdOrName: i64 => Option<ListId> = |index| u32::try_from(index).ok().map(ListId);
    /// The list of the stage, or else of the running sprite, whose name is the input's value.
    ListByName: i64 => Option<ListId> = |index| u32::try_from(index).ok().map(ListId);
    /// A string that is the key of a map. A constant one is resolved at compile time.
    Name: Value => Symbol = Symbol::decode;
    /// Blocks to run. The function of a loop receives how often they have run.
    Stack: usize => usize = Into::into;
    /// An unboxed integer. Only intrinsics take one.
    Index: usize => usize = Into::into;
}

/// Defines an enum that is the type of a menu. A block's function receives `None` for a value that is no item.
///
/// ```
/// scratch_blocks::menu! {
///     /// A side of the stage.
///     pub enum Side (ignores_case: true) { Left = "left", Right = "right" }
/// }
/// assert_eq!(Side::from_name("LEFT"), Some(Side::Left));
/// ```
#[macro_export]
macro_rules! menu {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident (ignores_case: $ignores_case:literal) {
        $($variant:ident = $item:literal),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $(#[doc = $item] $variant),+
        }

        #[allow(dead_code)]
        impl $name {
            /// Every item, in the order of the menu.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Returns the item that project.json calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.get(<Self as $crate::inputs::InputType>::KIND.find_menu_index(name)?).copied()
            }

            /// Returns the item's name in project.json.
            pub fn name(self) -> &'static str {
                [$($item),+][self as usize]
            }
        }

        impl $crate::inputs::InputType for $name {
            const KIND: $crate::InputKind = $crate::InputKind::Menu { items: &[$($item),+], ignores_case: $ignores_case };
            type Raw = usize;
            type Argument = Option<Self>;
            #[inline(always)]
            fn convert(index: usize) -> Option<Self> {
                Self::ALL.get(index).copied()
            }
        }
    };
}
