//! The slow paths of MIR's operations, which every module imports. Linking checks their signatures.

use loopsignal_abi::{Export, export};
use scratch_blocks::results::StringValue;
use scratch_value::{ListIndex, ObservedProperties, Value, math};

use crate::context::{GlobalContext, ListPointer, LocalContext};

pub(super) fn list_slow_paths() -> [(&'static str, Export); 17] {
    type Context = GlobalContext;
    [
        ("to_number", export(|context: &mut Context, value: Value| context.heap().to_number(value))),
        ("numeric", export(|context: &mut Context, value: Value| context.heap().numeric(value))),
        ("unquote", export(|context: &mut Context, value, demand| convert_numeric_string(context, value, demand))),
        ("to_bool", export(|context: &mut Context, value: Value| context.heap().to_bool(value))),
        ("low_bits", export(|_: &mut Context, number: f64| math::low_bits(number))),
        ("less", export(|context: &mut Context, left, right| context.heap().compare(left, right).is_lt())),
        ("equal", export(|context: &mut Context, left, right| context.heap().equals(left, right))),
        ("modulo", export(|_: &mut Context, number: f64, divisor: f64| math::modulo(number, divisor))),
        ("list_get", export(|context: &mut Context, list, index| get_item(context, list, index))),
        ("list_set", export(|context: &mut Context, list, index, item| set_item(context, list, index, item))),
        ("list_insert", export(|context: &mut Context, list, index, item| insert_item(context, list, index, item))),
        ("list_delete", export(|context: &mut Context, list, index| delete_item(context, list, index))),
        ("list_push", export(|context: &mut Context, list, item| push_item(context, list, item))),
        ("list_clear", export(|context: &mut Context, list| context.write_list(list, |list, _| list.clear()))),
        ("list_find", export(|context: &mut Context, list, item| find_item(context, list, item))),
        ("list_contents", export(|context: &mut Context, list| Value::from(join_items(context, list)))),
        ("save", export(|context: &mut Context| context.unwind_frame())),
    ]
}

#[inline(always)]
fn convert_numeric_string(context: &LocalContext, value: Value, demand: usize) -> Value {
    ObservedProperties::from_bits_retain(demand as u8)
        .try_convert_to_number(context.heap(), value)
        .map_or(value, Value::number)
}

#[inline(always)]
fn get_length(list: ListPointer) -> usize {
    list.read(|list| list.items().len())
}

#[inline(always)]
fn get_item(context: &mut LocalContext, list: ListPointer, index: Value) -> Value {
    resolve_index(context, index, get_length(list)).map_or(Value::EMPTY, |index| list.read(|list| list.items()[index]))
}

#[inline(always)]
fn set_item(context: &mut LocalContext, list: ListPointer, index: Value, item: Value) {
    if let Some(index) = resolve_index(context, index, get_length(list)) {
        context.write_list(list, |list, _| list.set(index, item));
    }
}

#[inline(always)]
fn insert_item(context: &mut LocalContext, list: ListPointer, index: Value, item: Value) {
    if let Some(index) = resolve_index(context, index, get_length(list) + 1)
        && context.try_reserve_list_item(list)
    {
        context.write_list(list, |list, _| list.insert(index, item));
    }
}

#[inline(always)]
fn delete_item(context: &mut LocalContext, list: ListPointer, index: Value) {
    if let Some(index) = resolve_index(context, index, get_length(list)) {
        context.write_list(list, |list, _| list.remove(index));
    } else if context.heap().to_list_index(index) == ListIndex::All {
        context.write_list(list, |list, _| list.clear());
    }
}

#[inline(always)]
fn push_item(context: &mut LocalContext, list: ListPointer, item: Value) {
    if context.try_reserve_list_item(list) {
        context.write_list(list, |list, _| list.push(item));
    }
}

/// Returns the position of `item` from 1, or 0. A search may build an index, so it writes the list.
#[inline(always)]
fn find_item(context: &mut LocalContext, list: ListPointer, item: Value) -> usize {
    context.write_list(list, |list, heap| list.find(heap, item).map_or(0, |index| index + 1))
}

fn join_items(context: &mut LocalContext, list: ListPointer) -> StringValue {
    list.read(|list| {
        let items = list.items();
        let fits = context.check_string_length(items.len(), |heap| items.iter().map(|&item| heap.length(item)).sum());
        if !fits {
            StringValue::EMPTY
        } else if context.program().has_numeric_literals && items.iter().all(|&item| context.heap().length(item) == 1) {
            // TurboWarp omits the spaces between digits even if they are numbers.
            let units: Vec<_> = items.iter().filter_map(|&item| context.heap().text(item).units().get(0)).collect();
            context.alloc_utf16(&units)
        } else {
            context.allocate(|heap| list.contents(heap))
        }
    })
}

/// Returns which of `length` items `index` names, from 0.
#[inline(always)]
fn resolve_index(context: &mut LocalContext, index: Value, length: usize) -> Option<usize> {
    index
        .plain_number()
        .map_or_else(|| resolve_string_index(context, index, length), |position| check_bounds(position, length))
}

#[inline(never)]
fn resolve_string_index(context: &mut LocalContext, index: Value, length: usize) -> Option<usize> {
    match context.heap().to_list_index(index) {
        ListIndex::At(position) => check_bounds(position, length),
        ListIndex::Last => length.checked_sub(1),
        ListIndex::Random => (length > 0).then(|| (context.draw_list_random() * length as f64) as usize),
        ListIndex::All => None,
    }
}

#[inline(always)]
fn check_bounds(position: f64, length: usize) -> Option<usize> {
    usize::try_from(position as i64).ok()?.checked_sub(1).filter(|&index| index < length)
}
