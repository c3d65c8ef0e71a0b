//! TurboWarp's JSON extension. Its blocks take and report JSON as strings, and catch every exception.

mod cache;
mod operations;
mod statistics;

use std::borrow::Cow;

use scratch_blocks::inputs::{Any, Exact, ListByIdOrName, Number};
use scratch_blocks::results::StringValue;
use scratch_blocks::{BlockSet, ListId};
use scratch_runtime::{DataContext, Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_strings::json::JsonError::{self, Exception};
use scratch_strings::json::{self, Document, Json};
use scratch_strings::utf16;
use scratch_value::{Heap, Value};

use self::cache::DocumentCache;
use self::statistics::Statistic;
use crate::javascript::{self, alloc_json, clamp_relative_index, is_undefined, report_json_error};

scratch_blocks::menu! {
    /// A type of container.
    enum Container (ignores_case: false) { Object = "Object", Array = "Array" }
}

scratch_blocks::menu! {
    /// What to report of each property.
    enum Projection (ignores_case: false) { Keys = "keys", Values = "values", Entries = "datas" }
}

scratch_blocks::menu! {
    /// A comparison.
    enum Relation (ignores_case: false) { Equal = "=", NotEqual = "≠" }
}

scratch_blocks::menu! {
    /// A sort order.
    enum Order (ignores_case: false) { Ascending = "ascending", Descending = "descending" }
}

scratch_blocks::blocks! {
    trait JsonBlocks for TurboWarp {
        skyhigh173JSON_json_is_valid(Allocating, json: Any) -> bool: "is JSON {} valid?";
        skyhigh173JSON_json_is(Allocating, json: Any, types: Container) -> bool: "is {} {} ?";
        skyhigh173JSON_json_get_all(Allocating, Stype: Projection, json: Any) -> StringValue: "all {} of {}";
        skyhigh173JSON_json_new(Allocating, json: Container) -> StringValue: "new {}";
        skyhigh173JSON_json_has_key(Allocating, json: Any, key: Exact) -> bool: "{} contains key {} ?";
        skyhigh173JSON_json_has_value(Allocating, json: Any, value: Exact) -> bool: "{} contains value {} ?";
        skyhigh173JSON_json_equal(Allocating, json1: Any, equal: Relation, json2: Any) -> bool: "{} {} {}";
        skyhigh173JSON_json_jlength(Allocating, json: Any) -> Value: "length of json {}";
        skyhigh173JSON_json_get(Allocating, item: Any, json: Any) -> Value: "value of {} in {}";
        skyhigh173JSON_json_set(Allocating, item: Any, json: Any, value: Exact) -> StringValue: "set {} in {} to {}";
        skyhigh173JSON_json_delete(Allocating, item: Any, json: Any) -> StringValue: "delete {} in {}";
        skyhigh173JSON_json_length(Allocating, json: Any) -> Value: "length of array {}";
        skyhigh173JSON_json_array_get(Allocating, item: Number, json: Any) -> Value: "item {} of array {}";
        skyhigh173JSON_json_array_push(Allocating, item: Exact, json: Any) -> StringValue: "add {} to array {}";
        skyhigh173JSON_json_array_set(Allocating, pos: Any, json: Any, item: Exact) -> StringValue:
            "replace item {} of {} with {}";
        skyhigh173JSON_json_array_insert(Allocating, item: Exact, pos: Any, json: Any) -> StringValue:
            "insert {} at {} of array {}";
        skyhigh173JSON_json_array_delete(Allocating, item: Any, json: Any) -> StringValue: "delete item {} of array {}";
        skyhigh173JSON_json_array_remove_all(Allocating, item: Exact, json: Any) -> StringValue: "delete all {} in array {}";
        skyhigh173JSON_json_array_itemH(Allocating, item: Exact, json: Any) -> StringValue: "item # of {} in array {}";
        skyhigh173JSON_json_array_from(Allocating, json: Any) -> StringValue: "array from text {}";
        skyhigh173JSON_json_array_fromto(Allocating, item: Any, item2: Any, json: Any) -> StringValue:
            "items {} to {} of array {}";
        skyhigh173JSON_json_array_reverse(Allocating, json: Any) -> StringValue: "reverse array {}";
        skyhigh173JSON_json_array_flat(Allocating, json: Any, depth: Any) -> StringValue: "flat array {} by depth {}";
        skyhigh173JSON_json_array_concat(Allocating, json: Any, json2: Any) -> StringValue: "array concat {} {}";
        skyhigh173JSON_json_array_filter(Allocating, key: Any, json: Any) -> StringValue:
            "get all values with key {} in array {}";
        skyhigh173JSON_json_array_setlen(Allocating, json: Any, len: Exact) -> StringValue: "set length of array {} to {}";
        skyhigh173JSON_json_array_create(Allocating, text: Any, d: Any) -> StringValue:
            "create array by {} with delimiter {}";
        skyhigh173JSON_json_array_join(Allocating, json: Any, d: Any) -> StringValue:
            "join string by array {} with delimiter {}";
        skyhigh173JSON_json_array_sort(Allocating, list: Any, order: Order) -> StringValue: "sort array {} in {} order";
        skyhigh173JSON_json_array_analysis(Allocating, analysis: Statistic, list: Any) -> f64: "{} of array {}";
        skyhigh173JSON_json_vm_getlist(Global, list: ListByIdOrName) -> StringValue: "get list {} as array" + IDEMPOTENT;
        skyhigh173JSON_json_vm_setlist(Data, list: ListByIdOrName, json: Any): "set list {} to {}";
    }
}

pub(crate) struct JsonExtension;

pub(crate) fn create(_: &Program) -> JsonExtension {
    JsonExtension
}

impl Extension for JsonExtension {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "skyhigh173JSON",
        name: "JSON",
        path: "Skyhigh173/json.js",
        differences: "JSON that nests more than 4,096 deep is invalid. Sorting 64 or more items that mix numbers and other strings may give another order.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Calls `apply` on the worker's cache, which is out of `context` meanwhile.
#[inline]
fn with_cache<T>(context: &mut StringContext, apply: impl FnOnce(&mut StringContext, &mut DocumentCache) -> T) -> T {
    let mut cache = context.cache(|_| None::<Box<DocumentCache>>).take().unwrap_or_default();
    let result = apply(context, &mut cache);
    *context.cache(|_| None) = Some(cache);
    result
}

/// Calls `read` on `JSON.parse(json)`.
#[inline]
fn read_document<T>(
    context: &mut StringContext,
    json: Value,
    read: impl FnOnce(&mut StringContext, &Document) -> Result<T, JsonError>,
) -> Result<T, JsonError> {
    with_cache(context, |context, cache| {
        let entry = cache.parse(context.heap(), json).ok_or(Exception)?;
        read(context, &entry.document)
    })
}

/// Reports the normal form that `print` derives from `JSON.parse(json)` and the maximum string length.
fn derive_json(
    context: &mut StringContext,
    json: Value,
    print: impl FnOnce(&Document, usize) -> Result<Vec<u16>, JsonError>,
) -> StringValue {
    let text = read_document(context, json, |context, document| print(document, context.max_string_length()));
    alloc_json(context, text)
}

/// Reports `JSON.parse(json)` after `edit`, which receives the maximum string length. The result stays parsed.
#[inline]
fn edit_document(
    context: &mut StringContext,
    json: Value,
    edit: impl FnOnce(&mut Document, usize) -> Result<(), JsonError>,
) -> StringValue {
    with_cache(context, |context, cache| {
        let Some(entry) = cache.parse(context.heap(), json) else { return StringValue::EMPTY };
        let result = edit(&mut entry.document, context.max_string_length());
        entry.document.finish();
        let string = result.map(|()| context.alloc_utf16(entry.document.text()));
        entry.set_source(context.heap(), string.ok().map(Value::from));
        string.unwrap_or_else(|error| report_json_error(context, error))
    })
}

/// Like [`edit_document`], for an `edit` that only an array has the method for. It receives the number of items.
#[inline]
fn edit_array(context: &mut StringContext, json: Value, edit: impl FnOnce(&mut Document, usize)) -> StringValue {
    edit_document(context, json, |array, _| {
        let item_count = array.child_count();
        array.is_array().then(|| edit(array, item_count)).ok_or(Exception)
    })
}

/// An input that is to be stored or searched for.
enum Item {
    Primitive(Json<'static>),
    Container(Document),
}

impl Item {
    /// Converts `value`. A string that is an array or an object in JSON, without surrounding whitespace, is parsed.
    fn parse(heap: &Heap, value: Value) -> Self {
        match javascript::to_json(heap, value) {
            Json::String(string)
                if has_brackets(&string)
                    && let Ok(document) = Document::parse(&string) =>
            {
                Self::Container(document)
            }
            primitive => Self::Primitive(primitive),
        }
    }

    /// Like [`Item::parse`], but a number that JSON lacks becomes a string, and `undefined` an empty string.
    fn parse_storable(heap: &Heap, value: Value) -> Self {
        match Self::parse(heap, value) {
            Self::Primitive(Json::Number(number)) if !number.is_finite() => {
                Self::Primitive(Json::String(heap.to_utf16(value).into()))
            }
            Self::Primitive(primitive) => Self::Primitive(replace_null(primitive)),
            container => container,
        }
    }

    fn as_json(&self) -> Json<'_> {
        match self {
            Self::Primitive(Json::String(string)) => Json::String(Cow::Borrowed(string)),
            Self::Primitive(primitive) => primitive.clone(),
            Self::Container(document) => document.root(),
        }
    }
}

fn has_brackets(string: &[u16]) -> bool {
    matches!(*string, [first, .., last] if [b"[]", b"{}"].iter().any(|pair| pair.map(u16::from) == [first, last]))
}

/// `value ?? ""`.
fn replace_null(value: Json) -> Json {
    if let Json::Null = value { Json::String(Cow::Borrowed(&[])) } else { value }
}

/// Converts `value` for a script. An array or object becomes its JSON, and `null` the string of that name.
#[inline]
fn to_value(context: &mut StringContext, value: Json) -> Value {
    match value {
        Json::Null => context.alloc_str("null").into(),
        Json::Bool(boolean) => Value::bool(boolean),
        Json::Number(number) => number.into(),
        Json::String(string) => context.alloc_utf16(&string).into(),
        Json::Array(text) | Json::Object(text) => context.alloc_utf16(&json::finish(text)).into(),
    }
}

/// Reports the property that `find` returns, or an empty string for none or `null`.
#[inline]
fn report_property(context: &mut StringContext, json: Value, find: impl FnOnce(&Document) -> Option<Json>) -> Value {
    read_document(context, json, |context, document| {
        Ok(to_value(context, replace_null(find(document).ok_or(Exception)?)))
    })
    .unwrap_or(Value::EMPTY)
}

/// Reports an array of the strings that `parts` yields.
fn report_strings<'a>(context: &mut StringContext, parts: impl Iterator<Item = &'a [u16]>) -> StringValue {
    let text = operations::print_values(parts.map(|part| Json::String(part.into())), context.max_string_length());
    alloc_json(context, text)
}

/// Converts the 1-based `position` to an index, which may be NaN.
fn to_index(heap: &Heap, position: Value) -> f64 {
    javascript::to_number(heap, position) - 1.0
}

/// `Number(value)`, or the `default` of a JavaScript parameter if `value` is `undefined`.
fn to_number_or(heap: &Heap, value: Value, default: f64) -> f64 {
    if is_undefined(value) { default } else { javascript::to_number(heap, value) }
}

impl JsonBlocks<GlobalContext> for JsonExtension {
    fn skyhigh173JSON_json_is_valid(context: &mut StringContext, json: Value) -> bool {
        read_document(context, json, |_, document| Ok(document.is_array() || document.is_object())).unwrap_or_else(
            |_| {
                // `trim` removes more kinds of whitespace than JSON allows.
                let source = context.heap().to_utf16(json);
                let trimmed = utf16::trim(&source);
                trimmed.len() < source.len() && has_brackets(trimmed) && Document::parse(trimmed).is_ok()
            },
        )
    }

    fn skyhigh173JSON_json_is(context: &mut StringContext, json: Value, container: Option<Container>) -> bool {
        let is_match = |_: &mut _, document: &Document| match container.ok_or(Exception)? {
            Container::Object => Ok(document.is_object()),
            Container::Array => Ok(document.is_array()),
        };
        read_document(context, json, is_match) == Ok(true)
    }

    fn skyhigh173JSON_json_get_all(
        context: &mut StringContext,
        projection: Option<Projection>,
        json: Value,
    ) -> StringValue {
        derive_json(context, json, |document, max_length| {
            let projection = projection.ok_or(Exception)?;
            let print = |(key, value), output: &mut Vec<u16>| {
                let (key, value) = (Json::String(key), replace_null(value));
                match projection {
                    Projection::Keys => key.print(output),
                    Projection::Values => value.print(output),
                    Projection::Entries => output
                        .extend(operations::print_values([key, value].into_iter(), usize::MAX).into_iter().flatten()),
                }
            };
            json::print_array(operations::get_entries(document)?, max_length, print).ok_or(JsonError::TooLong)
        })
    }

    fn skyhigh173JSON_json_new(context: &mut StringContext, container: Option<Container>) -> StringValue {
        context.alloc_str(container.map_or("", |container| if container == Container::Object { "{}" } else { "[]" }))
    }

    fn skyhigh173JSON_json_has_key(context: &mut StringContext, json: Value, key: Value) -> bool {
        let key = Item::parse_storable(context.heap(), key);
        read_document(context, json, |_, document| Ok(operations::has_property(document, &key.as_json().to_utf16()?)))
            == Ok(true)
    }

    fn skyhigh173JSON_json_has_value(context: &mut StringContext, json: Value, value: Value) -> bool {
        let index = read_document(context, json, |context, document| match Item::parse(context.heap(), value) {
            Item::Primitive(Json::Null) if document.is_array() => Ok(None),
            Item::Primitive(Json::Null) => {
                operations::find_index(document, &Json::String(utf16::encode("undefined").into()))
            }
            item => operations::find_index(document, &item.as_json()),
        });
        matches!(index, Ok(Some(_)))
    }

    fn skyhigh173JSON_json_equal(
        context: &mut StringContext,
        left: Value,
        relation: Option<Relation>,
        right: Value,
    ) -> bool {
        let is_equal = read_document(context, left, |_, left| Ok(left.clone()))
            .and_then(|left| read_document(context, right, |_, right| operations::is_shallowly_equal(&left, right)));
        relation.is_some_and(|relation| is_equal == Ok(relation == Relation::Equal))
    }

    fn skyhigh173JSON_json_jlength(context: &mut StringContext, json: Value) -> Value {
        Self::skyhigh173JSON_json_length(context, json)
    }

    fn skyhigh173JSON_json_get(context: &mut StringContext, key: Value, json: Value) -> Value {
        let key = context.heap().to_utf16(key);
        report_property(context, json, |document| document.get_property(&key))
    }

    fn skyhigh173JSON_json_set(context: &mut StringContext, key: Value, json: Value, value: Value) -> StringValue {
        let (key, item) = (context.heap().to_utf16(key), Item::parse_storable(context.heap(), value));
        edit_document(context, json, |document, max_length| {
            operations::set_property(document, &key, &item.as_json(), max_length)
        })
    }

    fn skyhigh173JSON_json_delete(context: &mut StringContext, key: Value, json: Value) -> StringValue {
        let key = context.heap().to_utf16(key);
        edit_document(context, json, |document, _| operations::delete_property(document, &key))
    }

    fn skyhigh173JSON_json_length(context: &mut StringContext, json: Value) -> Value {
        read_document(context, json, |_, document| operations::count_keys(document))
            .map_or_else(|_| context.alloc_str(" ").into(), |count| Value::number(count as f64))
    }

    fn skyhigh173JSON_json_array_get(context: &mut StringContext, position: f64, json: Value) -> Value {
        report_property(context, json, |document| operations::get_item(document, position))
    }

    fn skyhigh173JSON_json_array_push(context: &mut StringContext, item: Value, json: Value) -> StringValue {
        let item = Item::parse_storable(context.heap(), item);
        edit_array(context, json, |array, count| array.splice_items(count..count, 1, &item.as_json()))
    }

    fn skyhigh173JSON_json_array_set(
        context: &mut StringContext,
        position: Value,
        json: Value,
        item: Value,
    ) -> StringValue {
        Self::skyhigh173JSON_json_set(context, to_index(context.heap(), position).into(), json, item)
    }

    fn skyhigh173JSON_json_array_insert(
        context: &mut StringContext,
        item: Value,
        position: Value,
        json: Value,
    ) -> StringValue {
        let (item, index) = (Item::parse_storable(context.heap(), item), to_index(context.heap(), position));
        edit_array(context, json, |array, count| {
            let index = clamp_relative_index(index, count);
            array.splice_items(index..index, 1, &item.as_json());
        })
    }

    fn skyhigh173JSON_json_array_delete(context: &mut StringContext, position: Value, json: Value) -> StringValue {
        let index = to_index(context.heap(), position);
        edit_array(context, json, |array, count| {
            let index = clamp_relative_index(index, count);
            array.remove_children(index..count.min(index + 1));
        })
    }

    fn skyhigh173JSON_json_array_remove_all(context: &mut StringContext, item: Value, json: Value) -> StringValue {
        let item = Item::parse_storable(context.heap(), item);
        derive_json(context, json, |document, _| operations::remove_all(document, &item.as_json()))
    }

    fn skyhigh173JSON_json_array_itemH(context: &mut StringContext, item: Value, json: Value) -> StringValue {
        let item = Item::parse_storable(context.heap(), item);
        derive_json(context, json, |document, _| {
            let position = operations::find_index(document, &item.as_json())?.map_or(0, |index| index + 1);
            Ok(operations::format_key(position as f64).into_owned())
        })
    }

    fn skyhigh173JSON_json_array_from(context: &mut StringContext, string: Value) -> StringValue {
        let string = context.heap().to_utf16(string);
        report_strings(context, utf16::code_points(&string))
    }

    fn skyhigh173JSON_json_array_fromto(
        context: &mut StringContext,
        first: Value,
        last: Value,
        json: Value,
    ) -> StringValue {
        let (start, end) = (to_index(context.heap(), first), to_number_or(context.heap(), last, f64::INFINITY));
        derive_json(context, json, |document, _| operations::slice(document, start, end))
    }

    fn skyhigh173JSON_json_array_reverse(context: &mut StringContext, json: Value) -> StringValue {
        derive_json(context, json, |array, _| operations::print_items(operations::get_items(array)?.rev()))
    }

    fn skyhigh173JSON_json_array_flat(context: &mut StringContext, json: Value, depth: Value) -> StringValue {
        let depth = to_number_or(context.heap(), depth, 1.0) as usize;
        derive_json(context, json, |array, max_length| {
            operations::print_values(array.root().flatten(depth)?, max_length)
        })
    }

    fn skyhigh173JSON_json_array_concat(context: &mut StringContext, left: Value, right: Value) -> StringValue {
        let right = read_document(context, right, |_, right| Ok(right.clone()));
        derive_json(context, left, |left, _| operations::concat(left, &right?))
    }

    fn skyhigh173JSON_json_array_filter(context: &mut StringContext, key: Value, json: Value) -> StringValue {
        let key = context.heap().to_utf16(key);
        derive_json(context, json, |array, max_length| {
            if !array.is_array() || array.find_item(&Json::Null).is_some() {
                return Err(Exception);
            }
            operations::print_values(
                array.values().map(|item| item.get_property(&key).unwrap_or(Json::Null)),
                max_length,
            )
        })
    }

    fn skyhigh173JSON_json_array_setlen(context: &mut StringContext, json: Value, length: Value) -> StringValue {
        let (key, length) = (utf16::encode("length"), javascript::to_json(context.heap(), length));
        edit_document(context, json, |document, max_length| match length {
            // An object's member that is `undefined` is not printed.
            Json::Null if document.is_object() => operations::delete_property(document, &key),
            Json::Null => Err(Exception),
            _ => operations::set_property(document, &key, &length, max_length),
        })
    }

    fn skyhigh173JSON_json_array_create(context: &mut StringContext, string: Value, separator: Value) -> StringValue {
        let [string, separator_units] = [string, separator].map(|value| context.heap().to_utf16(value));
        if is_undefined(separator) {
            return report_strings(context, std::iter::once(&string[..]));
        }
        report_strings(context, utf16::split(&string, &separator_units))
    }

    fn skyhigh173JSON_json_array_join(context: &mut StringContext, json: Value, separator: Value) -> StringValue {
        let separator = if is_undefined(separator) { utf16::encode(",") } else { context.heap().to_utf16(separator) };
        match read_document(context, json, |context, array| array.root().join(&separator, context.max_string_length()))
        {
            Ok(string) => context.alloc_utf16(&string),
            Err(error) => report_json_error(context, error),
        }
    }

    fn skyhigh173JSON_json_array_sort(context: &mut StringContext, json: Value, order: Option<Order>) -> StringValue {
        derive_json(context, json, |array, _| operations::sort(array, order == Some(Order::Descending)))
    }

    fn skyhigh173JSON_json_array_analysis(
        context: &mut StringContext,
        statistic: Option<Statistic>,
        json: Value,
    ) -> f64 {
        let numbers = read_document(context, json, |_, array| {
            let values = array.is_array().then(|| array.values()).ok_or(Exception)?;
            values.map(|value| operations::cast_to_number(&value)).collect()
        });
        statistic.zip(numbers.ok()).map_or(0.0, |(statistic, numbers)| statistic.compute(numbers))
    }

    fn skyhigh173JSON_json_vm_getlist(context: &mut GlobalContext, list: Option<ListId>) -> StringValue {
        let text = list.ok_or(Exception).and_then(|list| javascript::print_values(context, context.get_list(list)));
        alloc_json(context, text)
    }

    fn skyhigh173JSON_json_vm_setlist(context: &mut DataContext, list: Option<ListId>, json: Value) {
        let items = read_document(context, json, |context, array| {
            array.is_array().then(|| array.values().map(|item| to_value(context, item)).collect()).ok_or(Exception)
        });
        if let Some((list, items)) = list.zip(items.ok()) {
            context.set_list(list, items);
        }
    }
}
