//! Operators.

use scratch_blocks::operators::OperatorBlocks;
use scratch_blocks::results::StringValue;
use scratch_value::{Heap, Value};

use crate::context::{GlobalContext, StringContext};

pub(super) struct Operators;

impl OperatorBlocks<GlobalContext> for Operators {
    #[inline(always)]
    fn operator_join(context: &mut StringContext, left: Value, right: Value) -> StringValue {
        Heap::try_join_inline(left, right).map_or_else(|| join_in_heap(context, left, right), StringValue::new)
    }

    #[inline(always)]
    fn operator_letter_of(context: &mut StringContext, position: f64, string: Value) -> StringValue {
        context
            .heap()
            .try_letter_fast(position, string)
            .map_or_else(|| get_letter(context, position, string), StringValue::new)
    }

    fn operator_length(heap: &Heap, string: Value) -> u32 {
        heap.length(string) as u32
    }

    fn operator_contains(heap: &Heap, string: Value, substring: Value) -> bool {
        heap.contains(string, substring)
    }
}

#[inline(never)]
fn join_in_heap(context: &mut StringContext, left: Value, right: Value) -> StringValue {
    if !context.check_string_length(2, |heap| heap.length(left) + heap.length(right)) {
        return StringValue::EMPTY;
    }
    context.allocate(|heap| heap.join(left, right))
}

#[inline(never)]
fn get_letter(context: &mut StringContext, position: f64, string: Value) -> StringValue {
    context.allocate(|heap| heap.letter(position, string))
}
