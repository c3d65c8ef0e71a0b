//! TurboWarp's List Tools extension.

use std::cmp::Ordering;

use scratch_blocks::inputs::{Any, Exact, ListByName, Name, Stack};
use scratch_blocks::results::{Iterate, StringValue};
use scratch_blocks::{BlockSet, ListId, Symbol};
use scratch_runtime::{DataContext, Extension, ExtensionInfo, GlobalContext, Program};
use scratch_strings::json::{Document, Json};
use scratch_value::{ListIndex, Value};

use super::temporary_variables::set_thread_variable;
use crate::javascript;

scratch_blocks::menu! {
    enum Order (ignores_case: false) {
        Reversed = "reversed", Ascending = "ascending", Descending = "descending", Random = "randomised",
    }
}

scratch_blocks::blocks! {
    trait ListBlocks for TurboWarp {
        lmsData_deleteItems(Data, NUM1: Exact, NUM2: Exact, LIST: ListByName): "delete items {} to {} of {}";
        lmsData_deleteAllOfItem(Data, ITEM: Exact, LIST: ListByName): "delete all {} in {}";
        lmsData_replaceAllOfItem(Data, ITEM1: Exact, ITEM2: Exact, LIST: ListByName): "replace all {} with {} in {}";
        lmsData_repeatList(Data, LIST1: ListByName, NUM: Any, LIST2: ListByName): "repeat {} {} times in {}";
        lmsData_getListJoin(Global, LIST: ListByName, STRING: Any) -> StringValue: "list {} joined by {}" + IDEMPOTENT;
        lmsData_timesItemAppears(ReadGlobal, ITEM: Exact, LIST: ListByName) -> u32: "# of times {} appears in {}";
        lmsData_itemIndex(Global, INDEX: Any, ITEM: Exact, LIST: ListByName) -> u32: "index # {} of item {} in {}";
        lmsData_listIsEmpty(ReadGlobal, LIST: ListByName) -> bool: "{} is empty?";
        lmsData_itemNumExists(Global, NUM: Any, LIST: ListByName) -> bool: "item {} exists in {} ?";
        lmsData_orderIs(ReadGlobal, LIST: ListByName, ORDER: Order) -> bool: "order of {} is {} ?";
        lmsData_orderList(Data, LIST: ListByName, ORDER: Order): "set order of {} to {}";
        lmsData_setListToList(Data, LIST1: ListByName, LIST2: ListByName): "set items of {} to {}";
        lmsData_joinLists(Data, LIST1: ListByName, LIST2: ListByName): "concatenate {} onto {}";
        lmsData_forEachListItem(Global, VAR: Name, LIST: ListByName, SUBSTACK: Stack) -> Iterate:
            "for each item value {} in {}{}";
        lmsData_forEachListItemNum(Global, VAR: Name, LIST: ListByName, SUBSTACK: Stack) -> Iterate:
            "for each item # {} in {}{}";
        lmsData_setListArray(Data, LIST: ListByName, ARRAY: Any): "set {} to array {}";
        lmsData_getListArray(Global, LIST: ListByName) -> StringValue: "{} as array" + IDEMPOTENT;
    }
}

pub(crate) struct ListTools;

pub(crate) fn create(_: &Program) -> ListTools {
    ListTools
}

impl Extension for ListTools {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "lmsData",
        name: "List Tools",
        path: "Lily/ListTools.js",
        differences: "`set items of ... to ...` copies the list, where TurboWarp makes both lists share their items. `set ... to array ...` stores `null` as an empty string, and arrays and objects as their strings.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl ListBlocks<GlobalContext> for ListTools {
    /// Keeps the items before the lower bound and after the higher, as JavaScript's `slice` finds them.
    fn lmsData_deleteItems(context: &mut DataContext, first: Value, last: Value, list: Option<ListId>) {
        replace_items(context, list, |context, items| {
            let heap = context.heap();
            let bounds = if javascript::compare_relationally(heap, first, last) == Some(Ordering::Greater) {
                [last, first]
            } else {
                [first, last]
            };
            let [low, high] = bounds.map(|bound| javascript::to_number(heap, bound) - 1.0);
            let [end, start] = [low, high + 1.0].map(|index| javascript::clamp_relative_index(index, items.len()));
            [&items[..end], &items[start..]].concat()
        });
    }

    fn lmsData_deleteAllOfItem(context: &mut DataContext, deleted: Value, list: Option<ListId>) {
        replace_items(context, list, |context, items| {
            items.iter().copied().filter(|&item| !context.heap().identical(item, deleted)).collect()
        });
    }

    fn lmsData_replaceAllOfItem(context: &mut DataContext, replaced: Value, replacement: Value, list: Option<ListId>) {
        replace_items(context, list, |context, items| {
            items
                .iter()
                .map(|&item| if context.heap().identical(item, replaced) { replacement } else { item })
                .collect()
        });
    }

    fn lmsData_repeatList(context: &mut DataContext, source: Option<ListId>, count: Value, list: Option<ListId>) {
        let count = javascript::to_number(context.heap(), count).ceil() as usize;
        if let Some(list) = list {
            let items = get_items(context, source).to_vec();
            context.extend_list(list, &items, count);
        }
    }

    fn lmsData_getListJoin(context: &mut GlobalContext, list: Option<ListId>, separator: Value) -> StringValue {
        let (heap, max_length) = (context.heap(), context.max_string_length());
        let separator = if javascript::is_undefined(separator) { vec![b','.into()] } else { heap.to_utf16(separator) };
        let mut units = Vec::new();
        for (index, &item) in get_items(context, list).iter().enumerate() {
            if index > 0 {
                units.extend_from_slice(&separator);
            }
            if !javascript::is_undefined(item) {
                javascript::push_string(heap, item, &mut units);
            }
            if units.len() > max_length {
                return context.exceed_string_length();
            }
        }
        context.alloc_utf16(&units)
    }

    fn lmsData_timesItemAppears(context: &GlobalContext, counted: Value, list: Option<ListId>) -> u32 {
        get_items(context, list)
            .iter()
            .filter(|&&item| javascript::is_loosely_equal(context.heap(), item, counted))
            .count() as u32
    }

    fn lmsData_itemIndex(context: &mut GlobalContext, ordinal: Value, searched: Value, list: Option<ListId>) -> u32 {
        let random = (list.is_some() && context.heap().is_word(ordinal, "_random_")).then(|| context.random());
        let (heap, items) = (context.heap(), get_items(context, list));
        let mut indexes = (0..items.len()).filter(|&index| heap.identical(items[index], searched));
        let number = javascript::to_number(heap, ordinal);
        let found = match random {
            Some(random) => indexes.clone().nth((random * indexes.count() as f64) as usize),
            None if heap.is_word(ordinal, "_first_") => indexes.next(),
            None if heap.is_word(ordinal, "_last_") => indexes.next_back(),
            None if number >= 1.0 && number.fract() == 0.0 => indexes.nth(number as usize - 1),
            None => None,
        };
        found.map_or(0, |index| index as u32 + 1)
    }

    fn lmsData_listIsEmpty(context: &GlobalContext, list: Option<ListId>) -> bool {
        get_items(context, list).is_empty()
    }

    fn lmsData_itemNumExists(context: &mut GlobalContext, index: Value, list: Option<ListId>) -> bool {
        let length = get_items(context, list).len();
        length > 0
            && match context.heap().to_list_index(index) {
                ListIndex::At(position) => (1.0..=length as f64).contains(&position.floor()),
                ListIndex::Last => true,
                // The number is drawn although it decides nothing.
                ListIndex::Random => context.random() < 1.0,
                ListIndex::All => false,
            }
    }

    fn lmsData_orderIs(context: &GlobalContext, list: Option<ListId>, order: Option<Order>) -> bool {
        let (heap, items) = (context.heap(), get_items(context, list));
        list.is_some()
            && match order {
                Some(Order::Ascending) => items.is_sorted_by(|&left, &right| heap.compare(right, left).is_ge()),
                Some(Order::Descending) => items.is_sorted_by(|&left, &right| heap.compare(right, left).is_le()),
                _ => true,
            }
    }

    fn lmsData_orderList(context: &mut DataContext, list: Option<ListId>, order: Option<Order>) {
        let Some((list, order)) = list.zip(order) else { return };
        let mut items = context.get_list(list).to_vec();
        if order == Order::Random {
            let mut keyed: Vec<_> = items.into_iter().map(|item| (context.random(), item)).collect();
            keyed.sort_by(|left, right| left.0.total_cmp(&right.0));
            items = keyed.into_iter().map(|(_, item)| item).collect();
        } else if order != Order::Reversed {
            javascript::sort_by(&mut items, &|left, right| context.heap().compare(left, right));
        }
        if matches!(order, Order::Reversed | Order::Descending) {
            items.reverse();
        }
        context.set_list(list, items);
    }

    fn lmsData_setListToList(context: &mut DataContext, list: Option<ListId>, source: Option<ListId>) {
        if let Some(source) = source {
            replace_items(context, list, |context, _| context.get_list(source).to_vec());
        }
    }

    fn lmsData_joinLists(context: &mut DataContext, source: Option<ListId>, list: Option<ListId>) {
        Self::lmsData_repeatList(context, source, Value::number(1.0), list);
    }

    fn lmsData_forEachListItem(
        context: &mut GlobalContext,
        name: Symbol,
        list: Option<ListId>,
        index: usize,
    ) -> Iterate {
        let item = get_items(context, list).get(index).copied();
        Iterate(item.map(|item| set_thread_variable(context, name, item)).is_some())
    }

    fn lmsData_forEachListItemNum(
        context: &mut GlobalContext,
        name: Symbol,
        list: Option<ListId>,
        index: usize,
    ) -> Iterate {
        let has_more = index < get_items(context, list).len();
        if has_more {
            set_thread_variable(context, name, Value::number(index as f64 + 1.0));
        }
        Iterate(has_more)
    }

    fn lmsData_setListArray(context: &mut DataContext, list: Option<ListId>, json: Value) {
        let document = Document::parse(&context.heap().to_utf16(json)).ok().filter(Document::is_array);
        let Some((list, document)) = list.zip(document) else { return };
        let items = document.values().map(|item| match item {
            Json::Null => Value::EMPTY,
            Json::Bool(boolean) => Value::bool(boolean),
            Json::Number(number) => Value::number(number),
            _ => context.alloc_utf16(&item.to_utf16().unwrap_or_default()).into(),
        });
        let items = items.collect();
        context.set_list(list, items);
    }

    fn lmsData_getListArray(context: &mut GlobalContext, list: Option<ListId>) -> StringValue {
        let Some(list) = list else { return StringValue::EMPTY };
        let array = javascript::print_values(context, context.get_list(list));
        javascript::alloc_json(context, array)
    }
}

/// Returns the items of `list`, or none if the list does not exist.
fn get_items(context: &GlobalContext, list: Option<ListId>) -> &[Value] {
    list.map_or(&[], |list| context.get_list(list))
}

/// Replaces the items of `list`, if it exists, with those that `build` makes from them.
fn replace_items(
    context: &mut DataContext,
    list: Option<ListId>,
    build: impl FnOnce(&GlobalContext, &[Value]) -> Vec<Value>,
) {
    if let Some(list) = list {
        let items = build(context, context.get_list(list));
        context.set_list(list, items);
    }
}
