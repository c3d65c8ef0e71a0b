//! Keys, and the several ways in which Scratch names them.

use scratch_ast::Dialect;
use scratch_value::{Heap, Units, Value, ValueKind};

/// Scratch's names, then those that TurboWarp adds.
const NAMES: [&str; 18] = [
    "space",
    "left arrow",
    "up arrow",
    "right arrow",
    "down arrow",
    "enter",
    "backspace",
    "delete",
    "shift",
    "caps lock",
    "scroll lock",
    "control",
    "escape",
    "insert",
    "home",
    "end",
    "page up",
    "page down",
];
const SCRATCH_NAME_COUNT: usize = 6;

/// A key of the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Whichever key is down.
    Any,
    /// A key that types no character, or `space`.
    Named(&'static str),
    /// The key of this character, in upper case.
    Character(char),
}

fn list_names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().take(if dialect == Dialect::Scratch { SCRATCH_NAME_COUNT } else { NAMES.len() })
}

/// Returns whether Scratch or TurboWarp has a key called `name`.
pub fn is_key_name(name: &str) -> bool {
    Key::from_name(name, Dialect::TurboWarp).is_some()
}

impl Key {
    fn from_character(character: char) -> Self {
        let mut upper_case = character.to_uppercase();
        match (upper_case.next(), upper_case.next()) {
            (Some(' '), _) => Self::Named("space"),
            (Some(upper_case), None) => Self::Character(upper_case),
            _ => Self::Character(character),
        }
    }

    /// Returns the key called `name` in any case, or the key of that one character.
    pub(crate) fn from_name(name: &str, dialect: Dialect) -> Option<Self> {
        let named = list_names(dialect).find(|known| known.eq_ignore_ascii_case(name)).map(Self::Named);
        named.or_else(|| {
            name.parse().ok().filter(|character: &char| character.len_utf16() == 1).map(Self::from_character)
        })
    }

    /// Returns the key that a hat with the field `name` waits for.
    pub(crate) fn from_hat_field(name: &str, dialect: Dialect) -> Option<Self> {
        if name.eq_ignore_ascii_case("any") {
            Some(Self::Any)
        } else {
            Self::from_name(name, dialect).filter(|_| name != " ")
        }
    }

    /// Returns the key that `key pressed?` takes `value` for: by code, by exact name, or else by its first character.
    pub(crate) fn from_value(heap: &Heap, value: Value, dialect: Dialect) -> Option<Self> {
        match value.kind() {
            ValueKind::Number(code @ 48.0..=90.0) => return Some(Self::Character(char::from(code as u8))),
            ValueKind::Number(32.0) => return Some(Self::Named(NAMES[0])),
            ValueKind::Number(code @ (37.0 | 38.0 | 39.0 | 40.0)) => {
                return Some(Self::Named(NAMES[code as usize - 36]));
            }
            _ => {}
        }
        let string = heap.text(value);
        let is_named = |name: &str| string.units().same(Units::Latin1(name.as_bytes()));
        let named = if is_named("any") {
            Some(Self::Any)
        } else {
            list_names(dialect).find(|name| is_named(name)).map(Self::Named)
        };
        named.or_else(|| char::from_u32(string.units().get(0)?.into()).map(Self::from_character))
    }
}
