//! JavaScript's operations on a parsed value of any type. The extension runs in strict mode.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use scratch_strings::json::JsonError::{self, Exception, TooLong};
use scratch_strings::json::{self, Document, Json};
use scratch_strings::utf16;
use scratch_value::{Heap, is_js_space};

use crate::javascript;

const LENGTH: &[u16] = &to_utf16(*b"length");

const fn to_utf16<const N: usize>(ascii: [u8; N]) -> [u16; N] {
    let (mut units, mut index) = ([0; N], 0);
    while index < N {
        units[index] = ascii[index] as u16;
        index += 1;
    }
    units
}

const OBJECT_PROTOTYPE: &str = "constructor __defineGetter__ __defineSetter__ hasOwnProperty __lookupGetter__ \
    __lookupSetter__ isPrototypeOf propertyIsEnumerable toString valueOf __proto__ toLocaleString";
const ARRAY_PROTOTYPE: &str = "at concat copyWithin fill find findIndex findLast findLastIndex lastIndexOf pop push \
    reverse shift unshift slice sort splice includes indexOf join keys entries values forEach filter flat flatMap map \
    every some reduce reduceRight toReversed toSorted toSpliced with";

/// `key in document`, or false where that throws.
pub(super) fn has_property(document: &Document, key: &[u16]) -> bool {
    let is_in = |prototype: &str| {
        key.len() > 1 && prototype.split(' ').any(|name| name.len() == key.len() && utf16::equals(key, name))
    };
    (document.is_array() || document.is_object())
        && (document.get_property(key).is_some()
            || is_in(OBJECT_PROTOTYPE)
            || (document.is_array() && is_in(ARRAY_PROTOTYPE)))
}

/// `Object.keys(document).length`.
pub(super) fn count_keys(document: &Document) -> Result<usize, JsonError> {
    match document.root() {
        Json::Null => Err(Exception),
        Json::String(string) => Ok(string.len()),
        _ => Ok(document.child_count()),
    }
}

/// `Object.entries(document)`.
pub(super) fn get_entries(document: &Document) -> Result<impl Iterator<Item = (Cow<'_, [u16]>, Json<'_>)>, JsonError> {
    let root = document.root();
    Ok((0..count_keys(document)?).map(move |index| match &root {
        Json::Object(_) => (document.get_key(index), document.get_value(index)),
        Json::String(string) => (format_key(index as f64), Json::String(vec![string[index]].into())),
        _ => (format_key(index as f64), document.get_value(index)),
    }))
}

/// Returns the property name that `index` is converted to.
pub(super) fn format_key(index: f64) -> Cow<'static, [u16]> {
    Json::Number(index).to_utf16().unwrap_or_default()
}

/// Returns whether both have as many keys, and each of `left`'s has an identical value in `right`.
pub(super) fn is_shallowly_equal(left: &Document, right: &Document) -> Result<bool, JsonError> {
    if count_keys(left)? != count_keys(right)? {
        return Ok(false);
    }
    let right_entries: FxHashMap<_, _> = get_entries(right)?.collect();
    Ok(get_entries(left)?.all(|(key, value)| {
        let other = right_entries.get(&key).cloned().or_else(|| right.get_property(&key));
        other.is_some_and(|other| other.is_identical(&value))
    }))
}

/// `Number(value)`.
pub(super) fn to_number(value: &Json) -> Result<f64, JsonError> {
    Ok(match *value {
        Json::Null => 0.0,
        Json::Bool(boolean) => boolean.into(),
        Json::Number(number) => number,
        _ => javascript::parse_number(&value.to_utf16()?),
    })
}

/// Scratch's cast of `value` to a number.
pub(super) fn cast_to_number(value: &Json) -> Result<f64, JsonError> {
    to_number(value).map(|number| if number.is_nan() { 0.0 } else { number })
}

/// Returns the property at the 1-based `position`, or relative to the `length` if that is negative.
pub(super) fn get_item(document: &Document, position: f64) -> Option<Json<'_>> {
    let mut index = if position > 0.0 { position - 1.0 } else { position };
    if index < 0.0 {
        index += document.get_property(LENGTH).map_or(Ok(0.0), |length| cast_to_number(&length)).ok()?;
    }
    match index as usize {
        _ if position == 0.0 => None,
        item if document.is_array() && item as f64 == index && item < document.child_count() => {
            Some(document.get_value(item))
        }
        _ => document.get_property(&format_key(index)),
    }
}

/// `document.indexOf(item)`, with `None` for -1.
pub(super) fn find_index(document: &Document, item: &Json) -> Result<Option<usize>, JsonError> {
    match document.root() {
        Json::Array(_) => Ok(document.find_item(item)),
        Json::String(string) => Ok(utf16::find(&string, &item.to_utf16()?)),
        _ => Err(Exception),
    }
}

/// `document[key] = value`, with a result of about `max_length` code units at most.
pub(super) fn set_property(
    document: &mut Document,
    key: &[u16],
    value: &Json,
    max_length: usize,
) -> Result<(), JsonError> {
    match document.root() {
        Json::Null => return Err(Exception),
        // That sets the prototype, which is not printed.
        _ if utf16::equals(key, "__proto__") && document.find_child(key).is_none() => {}
        Json::Object(_) => document.set_member(key, value),
        Json::Array(_) if key == LENGTH => set_array_length(document, to_number(value)?, max_length)?,
        Json::Array(_) => {
            if let Some(index) = json::parse_array_index(key) {
                set_array_length(document, document.child_count().max(index + 1) as f64, max_length)?;
                document.splice_items(index..index + 1, 1, value);
            }
        }
        _ => return Err(Exception),
    }
    Ok(())
}

fn set_array_length(array: &mut Document, length: f64, max_length: usize) -> Result<(), JsonError> {
    let (old_count, new_count) = (array.child_count(), length as u32 as usize);
    let added_count = new_count.saturating_sub(old_count);
    let text_length = array.text().len().saturating_add(added_count.saturating_mul("null,".len()));
    if new_count as f64 != length || text_length > Heap::MAX_STRING_LENGTH {
        return Err(Exception);
    }
    if text_length > max_length {
        return Err(TooLong);
    }
    array.splice_items(old_count.min(new_count)..old_count, added_count, &Json::Null);
    Ok(())
}

/// `delete document[key]`.
pub(super) fn delete_property(document: &mut Document, key: &[u16]) -> Result<(), JsonError> {
    match document.find_child(key) {
        Some(index) if document.is_object() => document.remove_children(index..index + 1),
        Some(index) => document.splice_items(index..index + 1, 1, &Json::Null),
        None if document.get_property(key).is_some() || matches!(document.root(), Json::Null) => return Err(Exception),
        None => {}
    }
    Ok(())
}

/// Returns the items of `document`, or an exception if it is no array and so lacks the method that is called.
pub(super) fn get_items(
    document: &Document,
) -> Result<impl DoubleEndedIterator<Item = &[u16]> + ExactSizeIterator, JsonError> {
    let indexes = document.is_array().then_some(0..document.child_count()).ok_or(Exception)?;
    Ok(indexes.map(|index| document.get_child_text(index)))
}

/// Returns an array of `items`, which are in normal form.
pub(super) fn print_items<'a>(items: impl Iterator<Item = &'a [u16]>) -> Result<Vec<u16>, JsonError> {
    json::print_array(items, usize::MAX, |item, output| output.extend_from_slice(item)).ok_or(TooLong)
}

/// Returns an array of `values`, of at most `max_length` code units.
pub(super) fn print_values<'a>(
    values: impl Iterator<Item = Json<'a>>,
    max_length: usize,
) -> Result<Vec<u16>, JsonError> {
    json::print_array(values, max_length, |value, output| value.print(output)).ok_or(TooLong)
}

fn print_string(string: &[u16]) -> Vec<u16> {
    let mut output = Vec::new();
    json::print_string(string, &mut output);
    output
}

/// Returns `document` without the items that are identical to `item`.
pub(super) fn remove_all(document: &Document, item: &Json) -> Result<Vec<u16>, JsonError> {
    if document.is_array() {
        let kept = get_items(document)?.zip(document.values()).filter(|(_, value)| !value.is_identical(item));
        return print_items(kept.map(|(text, _)| text));
    }
    let length = document.get_property(LENGTH).map_or(Ok(0.0), |length| to_number(&length))?;
    let is_in_range = |key: &[u16]| json::parse_array_index(key).is_some_and(|index| (index as f64) < length);
    // Only an array has `splice`.
    let calls_splice = get_entries(document)?.any(|(key, value)| is_in_range(&key) && value.is_identical(item));
    if calls_splice { Err(Exception) } else { Ok(document.text().to_vec()) }
}

/// `left.concat(right)`.
pub(super) fn concat(left: &Document, right: &Document) -> Result<Vec<u16>, JsonError> {
    match left.root() {
        Json::String(string) => Ok(print_string(&[string, right.root().to_utf16()?].concat())),
        _ if right.is_array() => print_items(get_items(left)?.chain(get_items(right)?)),
        _ => print_items(get_items(left)?.chain([right.text()])),
    }
}

/// `document.slice(start, end)`.
pub(super) fn slice(document: &Document, start: f64, end: f64) -> Result<Vec<u16>, JsonError> {
    let length = count_keys(document)?;
    let [start, end] = [start, end].map(|index| javascript::clamp_relative_index(index, length));
    match document.root() {
        Json::String(string) => Ok(print_string(&string[start..end.max(start)])),
        Json::Array(_) => print_items((start..end).map(|index| document.get_child_text(index))),
        _ => Err(Exception),
    }
}

/// Sorts the items of `array` with TurboWarp's comparison.
pub(super) fn sort(array: &Document, is_descending: bool) -> Result<Vec<u16>, JsonError> {
    let is_blank = |string: &[u16]| string.iter().all(|&unit| is_js_space(unit) && unit != u16::from(b'\t'));
    let to_comparable = |value: Json| match &value {
        Json::String(string) if is_blank(string) => Ok(f64::NAN),
        _ => to_number(&value),
    };
    let mut indexes: Vec<_> = (0..get_items(array)?.len()).collect();
    if indexes.len() > 1 {
        let numbers: Vec<_> = array.values().map(to_comparable).collect::<Result<_, _>>()?;
        let mut strings = Vec::new();
        if numbers.iter().any(|number| number.is_nan()) {
            strings =
                array.values().map(|value| Ok(utf16::to_lowercase(&value.to_utf16()?))).collect::<Result<_, _>>()?;
        }
        javascript::sort_by(&mut indexes, &|left: usize, right: usize| {
            numbers[left].partial_cmp(&numbers[right]).unwrap_or_else(|| strings[left].cmp(&strings[right]))
        });
    }
    if is_descending {
        indexes.reverse();
    }
    print_items(indexes.into_iter().map(|index| array.get_child_text(index)))
}
