//! A JSON value, and JavaScript's operations on one.

use std::borrow::Cow;

use super::syntax::{self, CLOSE_ARRAY, COMMA, OPEN_ARRAY, OPEN_OBJECT, QUOTE};
use crate::utf16::{self, push_ascii};

/// A value that `JSON.parse` can return.
#[derive(Clone, Debug)]
pub enum Json<'a> {
    /// `null`
    Null,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string, unescaped.
    String(Cow<'a, [u16]>),
    /// An array, in normal form. Only this module's results are valid here.
    Array(&'a [u16]),
    /// An object, in normal form. Only this module's results are valid here.
    Object(&'a [u16]),
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonError {
    /// JavaScript throws an exception.
    Exception,
    /// The result would exceed the `max_length` that was given.
    TooLong,
}

impl<'a> Json<'a> {
    /// Decodes `text`, which is in normal form.
    #[inline]
    pub(super) fn decode(text: &'a [u16]) -> Self {
        match text[0] {
            OPEN_ARRAY => Self::Array(text),
            OPEN_OBJECT => Self::Object(text),
            QUOTE => Self::String(syntax::unescape(&text[1..text.len() - 1])),
            unit => match unit as u8 {
                b'n' => Self::Null,
                b't' => Self::Bool(true),
                b'f' => Self::Bool(false),
                _ => Self::Number(syntax::parse_number(text)),
            },
        }
    }

    /// Appends the value to `output` in normal form.
    pub fn print(&self, output: &mut Vec<u16>) {
        match self {
            Self::Null => push_ascii(output, "null"),
            Self::Bool(boolean) => push_ascii(output, if *boolean { "true" } else { "false" }),
            Self::Number(number) => syntax::print_number(*number, output),
            Self::String(string) => syntax::print_string(string, output),
            Self::Array(text) | Self::Object(text) => output.extend_from_slice(text),
        }
    }

    /// JavaScript's `===` for values from different calls of `JSON.parse`, under which no containers are equal.
    pub fn is_identical(&self, other: &Json<'_>) -> bool {
        match (self, other) {
            (Self::Null, Json::Null) => true,
            (Self::Bool(left), Json::Bool(right)) => left == right,
            (Self::Number(left), Json::Number(right)) => left == right,
            (Self::String(left), Json::String(right)) => left == right,
            _ => false,
        }
    }

    /// Returns the own property called `key`. Arrays and strings have their indexes and `length`.
    pub fn get_property(&self, key: &[u16]) -> Option<Self> {
        let is_length = utf16::equals(key, "length");
        match *self {
            Self::Object(text) => {
                let key = syntax::escape(key);
                syntax::split_children(text).find_map(|member| syntax::strip_key(member, &key)).map(Self::decode)
            }
            Self::Array(text) if is_length => Some(Self::Number(syntax::split_children(text).count() as f64)),
            Self::Array(text) => syntax::split_children(text).nth(syntax::parse_array_index(key)?).map(Self::decode),
            Self::String(ref string) if is_length => Some(Self::Number(string.len() as f64)),
            Self::String(ref string) => Some(Self::String(vec![*string.get(syntax::parse_array_index(key)?)?].into())),
            Self::Null | Self::Bool(_) | Self::Number(_) => None,
        }
    }

    /// JavaScript's `String(value)`, which throws for an object that has a member called `toString`.
    pub fn to_utf16(&self) -> Result<Cow<'a, [u16]>, JsonError> {
        match self {
            Self::String(string) => Ok(string.clone()),
            Self::Array(_) => self.join(&[COMMA], usize::MAX).map(Cow::from),
            _ => {
                let mut output = Vec::new();
                self.push_string(&mut output).map(|()| output.into())
            }
        }
    }

    fn push_string(&self, output: &mut Vec<u16>) -> Result<(), JsonError> {
        match self {
            Self::Number(number) => syntax::format_number(*number, output),
            Self::Object(_) if self.get_property(&b"toString".map(u16::from)).is_some() => {
                return Err(JsonError::Exception);
            }
            Self::Object(_) => push_ascii(output, "[object Object]"),
            Self::String(_) | Self::Array(_) => output.extend_from_slice(&self.to_utf16()?),
            Self::Null | Self::Bool(_) => self.print(output),
        }
        Ok(())
    }

    /// JavaScript's `join(separator)`, with a result of at most `max_length` code units.
    pub fn join(&self, separator: &[u16], max_length: usize) -> Result<Vec<u16>, JsonError> {
        let mut output = Vec::new();
        for (token, depth) in self.scan_nested_arrays(usize::MAX)? {
            match token {
                [COMMA] if depth == 1 => output.extend_from_slice(separator),
                [COMMA] => output.push(COMMA),
                _ => match Self::decode(token) {
                    Self::Null => {}
                    item => item.push_string(&mut output)?,
                },
            }
            if output.len() > max_length {
                return Err(JsonError::TooLong);
            }
        }
        Ok(output)
    }

    /// Iterates over the items of JavaScript's `flat(depth)`.
    pub fn flatten(&self, depth: usize) -> Result<impl Iterator<Item = Self> + use<'a>, JsonError> {
        let tokens = self.scan_nested_arrays(depth)?;
        Ok(tokens.filter(|(token, _)| *token != [COMMA]).map(|(token, _)| Self::decode(token)))
    }

    /// Iterates over the commas and items of this array, each with the number of arrays around it. Arrays that are
    /// nested up to `max_depth` deep are entered.
    fn scan_nested_arrays(
        &self,
        max_depth: usize,
    ) -> Result<impl Iterator<Item = (&'a [u16], usize)> + use<'a>, JsonError> {
        let &Self::Array(mut rest) = self else { return Err(JsonError::Exception) };
        let mut depth = 0;
        Ok(std::iter::from_fn(move || {
            loop {
                match *rest.first()? {
                    OPEN_ARRAY if depth <= max_depth => depth += 1,
                    CLOSE_ARRAY => depth -= 1,
                    COMMA => return Some((rest.split_off(..1)?, depth)),
                    _ => return Some((rest.split_off(..syntax::measure_child(rest))?, depth)),
                }
                rest = &rest[1..];
            }
        }))
    }
}
