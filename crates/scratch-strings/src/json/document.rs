//! A parsed JSON value whose children can be read and edited without a scan.

use std::borrow::Cow;
use std::ops::Range;

use super::parser;
use super::syntax::{self, COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT};
use super::value::Json;
use crate::utf16;

/// A value in normal form, with an index of its children, which are an array's items or an object's members.
///
/// A method that takes an `index` panics if it is out of range.
#[derive(Clone, Debug)]
pub struct Document {
    text: Vec<u16>,
    /// The offset of each child in `text`.
    starts: Vec<usize>,
}

impl Default for Document {
    /// Returns `null`.
    fn default() -> Self {
        Self { text: utf16::encode("null"), starts: Vec::new() }
    }
}

impl Document {
    /// Parses `source`, which may nest 4,096 deep. The error is the offset at which parsing failed.
    pub fn parse(source: &[u16]) -> Result<Self, usize> {
        Self { text: Vec::with_capacity(source.len()), starts: Vec::new() }.reuse(source)
    }

    /// Like [`Document::parse`], but reuses this document's allocations.
    pub fn reuse(mut self, source: &[u16]) -> Result<Self, usize> {
        self.text.clear();
        self.starts.clear();
        parser::normalize(source, &mut self.text, &mut self.starts).map(|()| self)
    }

    /// Returns the normal form.
    pub fn text(&self) -> &[u16] {
        &self.text
    }

    /// Returns the size of its allocations.
    pub fn byte_count(&self) -> usize {
        self.text.capacity() * size_of::<u16>() + self.starts.capacity() * size_of::<usize>()
    }

    /// Returns the value.
    pub fn root(&self) -> Json<'_> {
        Json::decode(&self.text)
    }

    /// Returns whether the value is an array.
    pub fn is_array(&self) -> bool {
        self.text[0] == OPEN_ARRAY
    }

    /// Returns whether the value is an object.
    pub fn is_object(&self) -> bool {
        self.text[0] == OPEN_OBJECT
    }

    /// Returns the number of children.
    pub fn child_count(&self) -> usize {
        self.starts.len()
    }

    fn get_range(&self, index: usize) -> Range<usize> {
        self.starts[index]..self.starts.get(index + 1).map_or(self.text.len(), |&start| start) - 1
    }

    /// Returns the normal form of the child at `index`.
    pub fn get_child_text(&self, index: usize) -> &[u16] {
        &self.text[self.get_range(index)]
    }

    /// Returns the value of the child at `index`.
    #[inline]
    pub fn get_value(&self, index: usize) -> Json<'_> {
        let child = self.get_child_text(index);
        Json::decode(if self.is_object() { syntax::split_member(child).1 } else { child })
    }

    /// Iterates over the values of the children.
    pub fn values(&self) -> impl Iterator<Item = Json<'_>> {
        (0..self.child_count()).map(|index| self.get_value(index))
    }

    /// Returns the key of this object's member at `index`.
    pub fn get_key(&self, index: usize) -> Cow<'_, [u16]> {
        syntax::unescape(syntax::split_member(self.get_child_text(index)).0)
    }

    /// Returns the index of the first item of this array that is identical to `item`.
    pub fn find_item(&self, item: &Json<'_>) -> Option<usize> {
        let mut indexes = 0..self.child_count();
        match item {
            Json::Array(_) | Json::Object(_) => None,
            Json::Number(number) if *number == 0.0 || number.is_nan() => {
                indexes.find(|&index| self.get_value(index).is_identical(item))
            }
            _ => {
                let mut expected = Vec::new();
                item.print(&mut expected);
                indexes.find(|&index| self.get_child_text(index) == expected)
            }
        }
    }

    /// Returns the index of the child whose property name is `key`.
    pub fn find_child(&self, key: &[u16]) -> Option<usize> {
        if !self.is_object() {
            return syntax::parse_array_index(key).filter(|&index| index < self.child_count());
        }
        let key = syntax::escape(key);
        self.starts.iter().position(|&start| syntax::strip_key(&self.text[start..], &key).is_some())
    }

    /// Like [`Json::get_property`], but uses the index.
    pub fn get_property(&self, key: &[u16]) -> Option<Json<'_>> {
        match self.root() {
            Json::Array(_) if utf16::equals(key, "length") => Some(Json::Number(self.child_count() as f64)),
            Json::Array(_) | Json::Object(_) => self.find_child(key).map(|index| self.get_value(index)),
            primitive => primitive.get_property(key),
        }
    }

    /// Sets or adds this object's member called `key`.
    pub fn set_member(&mut self, key: &[u16], value: &Json<'_>) {
        let range = self.find_child(key).map(|index| index..index + 1).unwrap_or_else(|| {
            let rank_member = |start: usize| syntax::rank_key(syntax::split_member(&self.text[start..]).0);
            let index = self.starts.partition_point(|&start| rank_member(start) <= syntax::rank_key(key));
            index..index
        });
        self.splice(range, 1, |output| {
            syntax::print_string(key, output);
            output.push(COLON);
            value.print(output);
        });
    }

    /// Replaces this array's items in `range` with `count` copies of `item`.
    pub fn splice_items(&mut self, range: Range<usize>, count: usize, item: &Json<'_>) {
        self.splice(range, count, |output| item.print(output));
    }

    /// Removes the children in `range`.
    pub fn remove_children(&mut self, range: Range<usize>) {
        self.splice(range, 0, |_| {});
    }

    /// Replaces the children in `range` with `count` children, each of which `print` appends.
    fn splice(&mut self, range: Range<usize>, count: usize, print: impl Fn(&mut Vec<u16>)) {
        // While the children are edited, a comma follows each, and the closing bracket is absent.
        let close = self.text.pop();
        self.text.extend((!self.starts.is_empty()).then_some(COMMA));
        let old_length = self.text.len();
        let [start, end] =
            [range.start, range.end].map(|index| self.starts.get(index).map_or(old_length, |&start| start));
        for _ in 0..count {
            print(&mut self.text);
            self.text.push(COMMA);
        }
        let added_length = self.text.len() - old_length;
        self.text[end..].rotate_right(added_length);
        self.text.drain(start..end);
        self.starts[range.end..].iter_mut().for_each(|later| *later = *later + added_length - (end - start));
        self.starts.splice(range, (0..count).map(|index| start + index * (added_length / count)));
        self.text.pop_if(|last| *last == COMMA);
        self.text.extend(close);
    }

    /// Replaces each number that JSON cannot print as [`finish`](super::finish) does, so that the text is JSON.
    pub fn finish(&mut self) {
        if let Cow::Owned(text) = syntax::finish(&self.text) {
            self.text = text;
            if !self.starts.is_empty() {
                let advance =
                    |start: &mut usize, child: &[u16]| Some(std::mem::replace(start, *start + child.len() + 1));
                self.starts = syntax::split_children(&self.text).scan(1, advance).collect();
            }
        }
    }
}
