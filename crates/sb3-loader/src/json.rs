//! A cursor over parsed JSON, with JavaScript's property order and type coercions.

use rustc_hash::FxHashMap;
use scratch_value::{Heap, Units, Value, parse_number};
use simd_json::{ErrorType, Node, StaticNode};

use crate::error::LoadError;
use crate::normalize::{NUMBER_MARKER, SURROGATE_MARKER, needs_normalization, normalize};

/// Parses `text` and calls `read` with the root value.
pub(crate) fn parse<T>(text: &[u8], read: impl FnOnce(Json<'_>) -> Result<T, LoadError>) -> Result<T, LoadError> {
    // The parser overwrites its input, so the first attempt works on a copy.
    if !needs_normalization(text)
        && let Ok(tape) = simd_json::to_tape(&mut text.to_vec())
    {
        return read(Json(&tape.0));
    }
    let mut normalized = normalize(text);
    let tape = simd_json::to_tape(&mut normalized).map_err(|error| match error.error() {
        ErrorType::DepthLimitExceeded => LoadError::TooDeep(simd_json::DEFAULT_MAX_DEPTH),
        _ => LoadError::DamagedJson(error.index()),
    })?;
    read(Json(&tape.0))
}

/// A JSON value: its tape node, followed by the nodes of its descendants. An empty slice is `undefined`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(&'a [Node<'a>]);

impl<'a> Json<'a> {
    #[inline]
    fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = self.0.get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let descendant_count = match rest.first()? {
                Node::Array { count, .. } | Node::Object { count, .. } => *count,
                _ => 0,
            };
            let child;
            (child, rest) = rest.split_at(descendant_count + 1);
            Some(Self(child))
        })
    }

    /// Returns `None` for `undefined`.
    pub fn defined(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }

    /// Returns `None` for `undefined` and `null`.
    pub fn non_null(self) -> Option<Self> {
        (!matches!(self.0, [] | [Node::Static(StaticNode::Null)])).then_some(self)
    }

    pub fn is_array(self) -> bool {
        matches!(self.0, [Node::Array { .. }, ..])
    }

    pub fn is_object(self) -> bool {
        matches!(self.0, [Node::Object { .. }, ..])
    }

    /// Returns the number of elements or members.
    pub fn len(self) -> usize {
        match self.0 {
            [Node::Array { len, .. } | Node::Object { len, .. }, ..] => *len,
            _ => 0,
        }
    }

    /// Iterates over the elements of an array. Any other value has none.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        if self.is_array() { self } else { Self::default() }.children()
    }

    /// Returns the element at `index`, or `undefined`.
    pub fn get_element(self, index: usize) -> Self {
        self.elements().nth(index).unwrap_or_default()
    }

    /// Iterates over the members of an object in file order, duplicate keys included.
    fn raw_members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let mut children = if self.is_object() { self } else { Self::default() }.children();
        std::iter::from_fn(move || Some((children.next()?.as_str()?, children.next()?)))
    }

    /// Returns the members of an object in JavaScript's order: integer keys ascending, then the others in file order.
    /// A duplicate key has the position of its first occurrence and the value of its last. Any other value has none.
    pub fn members(self) -> Vec<(&'a str, Self)> {
        /// The largest object in which a linear search for duplicate keys is cheaper than a hash table.
        const MAX_LINEAR_SEARCH: usize = 8;
        let is_small = self.len() <= MAX_LINEAR_SEARCH;
        let mut indexes =
            FxHashMap::with_capacity_and_hasher(if is_small { 0 } else { self.len() }, Default::default());
        let mut members: Vec<(&str, Self)> = Vec::with_capacity(self.len());
        for (key, value) in self.raw_members() {
            let index = if is_small {
                members.iter().position(|member| member.0 == key).unwrap_or(members.len())
            } else {
                *indexes.entry(key).or_insert(members.len())
            };
            match members.get_mut(index) {
                Some(member) => member.1 = value,
                None => members.push((key, value)),
            }
        }
        let parse_index = |key: &str| key.parse::<u32>().ok().filter(|_| key == "0" || !key.starts_with(['0', '+']));
        members.sort_by_key(|(key, _)| parse_index(key).unwrap_or(u32::MAX));
        members
    }

    /// Returns the last member named `key`, or `undefined`.
    pub fn get(self, key: &str) -> Self {
        let [member] = self.get_many([key]);
        member
    }

    /// Looks up all `keys` in one pass. See [`get`](Self::get).
    #[inline]
    pub fn get_many<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut members = [Self::default(); N];
        for (key, value) in self.raw_members() {
            if let Some(index) = keys.iter().position(|&expected| expected == key) {
                members[index] = value;
            }
        }
        members
    }

    /// Returns a string's contents, without decoding markers.
    pub fn as_str(self) -> Option<&'a str> {
        match self.0 {
            [Node::String(string)] => Some(string),
            _ => None,
        }
    }

    /// Returns the value if its type is boolean.
    pub fn as_bool(self) -> Option<bool> {
        match *self.0 {
            [Node::Static(StaticNode::Bool(boolean))] => Some(boolean),
            _ => None,
        }
    }

    /// Returns the value if its type is number.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        match *self.0 {
            [Node::Static(StaticNode::I64(number))] => Some(number as f64),
            [Node::Static(StaticNode::U64(number))] => Some(number as f64),
            [Node::Static(StaticNode::F64(number))] => Some(number),
            [Node::String(string)] => string.strip_prefix(NUMBER_MARKER)?.parse().ok(),
            _ => None,
        }
    }

    /// JavaScript's `Number(self)`, with `None` for NaN.
    pub fn to_number(self) -> Option<f64> {
        let number = self.as_number().unwrap_or_else(|| match *self.0 {
            [] => f64::NAN,
            [Node::Static(StaticNode::Null)] => 0.0,
            [Node::Static(StaticNode::Bool(boolean))] => boolean.into(),
            _ => parse_number(Units::Utf16(&self.to_utf16())),
        });
        (!number.is_nan()).then_some(number)
    }

    /// JavaScript's `Boolean(self)`.
    pub fn is_truthy(self) -> bool {
        match (self.as_number(), self.0) {
            (Some(number), _) => number.abs() > 0.0,
            (_, [Node::Static(StaticNode::Bool(boolean))]) => *boolean,
            _ => self.non_null().is_some() && self.as_str() != Some(""),
        }
    }

    /// Converts to a Scratch value. `null`, an array or an object becomes `String(self)`.
    #[inline]
    pub fn to_value(self, heap: &mut Heap) -> Value {
        match (self.as_plain_ascii(), self.0) {
            (Some(string), _) => heap.alloc(Units::Latin1(string.as_bytes())),
            (_, [Node::Static(StaticNode::Bool(boolean))]) => Value::bool(*boolean),
            (_, []) => Value::UNDEFINED,
            _ => self.as_number().map_or_else(|| heap.alloc(Units::Utf16(&self.to_utf16())), Value::number),
        }
    }

    /// Converts an array to the items of a list.
    pub fn to_list_items(self, heap: &mut Heap) -> Vec<Value> {
        let mut items = Vec::with_capacity(self.len());
        // Only TurboWarp loads a null item, and reports it as an empty string.
        items.extend(self.elements().map(|item| item.non_null().map_or(Value::EMPTY, |item| item.to_value(heap))));
        items
    }

    /// Returns `[self, y]` if both are numbers other than NaN.
    pub fn to_point(self, y: Self) -> Option<[f64; 2]> {
        Some([self.as_number()?, y.as_number()?]).filter(|point| !point.iter().any(|coordinate| coordinate.is_nan()))
    }

    /// JavaScript's `String(self)`, with U+FFFD for each lone surrogate.
    pub fn to_string_lossy(self) -> String {
        self.as_plain_ascii().map_or_else(|| String::from_utf16_lossy(&self.to_utf16()), str::to_owned)
    }

    /// Like [`to_string_lossy`](Self::to_string_lossy), with `None` for `undefined` and `null`.
    pub fn to_optional_string(self) -> Option<String> {
        self.non_null().map(Self::to_string_lossy)
    }

    #[inline]
    fn as_plain_ascii(self) -> Option<&'a str> {
        self.as_str().filter(|string| string.bytes().all(|byte| byte.is_ascii() && byte != SURROGATE_MARKER as u8))
    }

    /// JavaScript's `String(self)`. The parser's depth limit bounds the recursion.
    fn to_utf16(self) -> Vec<u16> {
        if let Some(number) = self.as_number() {
            return Heap::default().to_utf16(Value::number(number));
        }
        let string = match self.0 {
            [Node::String(string)] => return decode_surrogates(string),
            [Node::Array { .. }, ..] => {
                let strings = self.elements().map(|element| element.non_null().map(Self::to_utf16).unwrap_or_default());
                return strings.collect::<Vec<_>>().join(&u16::from(b','));
            }
            [Node::Object { .. }, ..] => "[object Object]",
            [Node::Static(StaticNode::Bool(true))] => "true",
            [Node::Static(StaticNode::Bool(false))] => "false",
            [] => "undefined",
            _ => "null",
        };
        string.encode_utf16().collect()
    }
}

/// Encodes a normalised `string` as UTF-16, restoring its lone surrogates.
fn decode_surrogates(string: &str) -> Vec<u16> {
    let mut code_units = Vec::with_capacity(string.len());
    for (index, segment) in string.split(SURROGATE_MARKER).enumerate() {
        let digits = segment.get(..4).filter(|_| index > 0);
        let surrogate = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        code_units.extend(surrogate);
        code_units.extend(segment[surrogate.map_or(0, |_| 4)..].encode_utf16());
    }
    code_units
}
