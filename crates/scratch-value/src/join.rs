//! Scratch's `join`. Appending or prepending in place costs only the length of the added part.

use crate::format::{NumberFormatter, PackedString, format_inline};
use crate::heap::{Heap, SMALL_STRING_LIMIT, borrow_code_unit};
use crate::store::{Buffer, Span};
use crate::string::Units;
use crate::value::{Space, Value, ValueKind, inline_length};

/// The minimum capacity reserved before a string that has been prepended to.
const MIN_FRONT_CAPACITY: usize = 24;

impl Heap {
    /// The fast path of [`Heap::join`]. Returns `None` unless the result is inline.
    #[inline(always)]
    pub fn try_join_inline(left: Value, right: Value) -> Option<Value> {
        let inline = |value: Value| match value.kind() {
            ValueKind::InlineString(packed) => Some(packed),
            ValueKind::Number(number) => format_inline(number),
            _ => None,
        };
        let (head, tail) = (inline(left)?, inline(right)?);
        let fits = inline_length(head) + inline_length(tail) <= Value::INLINE_CAPACITY;
        fits.then(|| Value::from_packed(head | tail << (8 * inline_length(head))))
    }

    /// Scratch's `join`.
    #[inline]
    pub fn join(&mut self, left: Value, right: Value) -> Value {
        let in_place = match (self.get_own_span(left), self.get_own_span(right)) {
            (Some(span), None) if let Some(tail) = PackedString::from_value(right) => self.extend_packed(span, tail),
            (Some(span), None) if let Some(tail) = get_single_unit(right) => self.extend(span, tail),
            (None, Some(span)) if let Some(head) = PackedString::from_value(left) => {
                self.extend_front(span, Units::Latin1(&head.padded()[..head.len()]))
            }
            (Some(head), Some(tail)) => self.join_adjacent(head, tail),
            _ => None,
        };
        in_place.or_else(|| self.join_small(left, right)).unwrap_or_else(|| self.join_large(left, right))
    }

    #[inline(always)]
    pub(crate) fn get_own_span(&self, value: Value) -> Option<usize> {
        if let ValueKind::HeapString(handle) = value.kind() { self.space.get_slot(handle) } else { None }
    }

    /// Calls `append` on the buffer of `span`, if the span ends at the end of that buffer.
    #[inline(always)]
    fn extend_by(&mut self, span: usize, append: impl FnOnce(&mut Buffer) -> Option<()>) -> Option<Value> {
        let Span { buffer: slot, start, end, ref mut front_capacity, .. } = self.own.spans.items[span];
        let buffer = self.own.buffers.items.get_mut(slot as usize).filter(|buffer| buffer.len() == end as usize)?;
        append(buffer)?;
        let (front_capacity, new_end) = (std::mem::take(front_capacity) as usize, buffer.len());
        self.allocated_bytes += new_end - end as usize;
        Some(self.alloc_span(slot, start as usize..new_end, front_capacity))
    }

    #[inline(never)]
    fn extend(&mut self, span: usize, tail: Units<'_>) -> Option<Value> {
        self.extend_by(span, |buffer| buffer.can_hold(tail).then(|| buffer.append(tail)))
    }

    #[inline(always)]
    fn extend_packed(&mut self, span: usize, tail: PackedString) -> Option<Value> {
        self.extend_by(span, |buffer| {
            match buffer {
                Buffer::Latin1(units) => tail.append_to(units),
                Buffer::Utf16(_) => buffer.append(Units::Latin1(&tail.padded()[..tail.len()])),
            }
            Some(())
        })
    }

    /// Prepends `head` in place, if `span` has the front capacity.
    #[inline(always)]
    fn extend_front(&mut self, span: usize, head: Units<'_>) -> Option<Value> {
        let Span { buffer: slot, start, end, ref mut front_capacity, .. } = self.own.spans.items[span];
        let buffer = self.own.buffers.items.get_mut(slot as usize)?;
        let remaining = (*front_capacity as usize).checked_sub(head.len()).filter(|_| buffer.can_hold(head))?;
        let start = start as usize - head.len();
        *front_capacity = 0;
        buffer.write(start, head);
        Some(self.alloc_span(slot, start..end as usize, remaining))
    }

    /// Joins two adjacent spans without copying. The operands of a nested `join` are often allocated consecutively.
    #[inline(always)]
    fn join_adjacent(&mut self, head: usize, tail: usize) -> Option<Value> {
        let (head, tail) = (&self.own.spans.items[head], &self.own.spans.items[tail]);
        let (buffer, units) = (head.buffer, head.start as usize..tail.end as usize);
        (buffer == tail.buffer && head.end == tail.start).then(|| self.alloc_span(buffer, units, 0))
    }

    /// Copies both operands to the shared buffer, if they are small Latin-1 strings.
    #[inline(never)]
    fn join_small(&mut self, left: Value, right: Value) -> Option<Value> {
        let mut units = [0; 2 * SMALL_STRING_LIMIT];
        let middle = self.write_small(left, &mut units)?;
        let len = middle + self.write_small(right, &mut units[middle..])?;
        let front_capacity = if middle <= 2 && right.is_string() { MIN_FRONT_CAPACITY } else { 0 };
        Value::inline(&units[..len])
            .or_else(|| (len < SMALL_STRING_LIMIT).then(|| self.alloc_small(&units[..len], front_capacity)))
    }

    /// Writes `value` to `to` and returns its length, if it is a small Latin-1 string.
    #[inline(always)]
    fn write_small(&self, value: Value, to: &mut [u8]) -> Option<usize> {
        if let Some(packed) = PackedString::from_value(value) {
            *to.first_chunk_mut()? = packed.padded();
            return Some(packed.len());
        }
        // Reading a long string's code units would flatten it.
        if self.get_own_span(value).is_some_and(|span| self.own.spans.items[span].len() > SMALL_STRING_LIMIT) {
            return None;
        }
        let mut formatter = NumberFormatter::new();
        let Units::Latin1(units) = self.units(value, &mut formatter) else { return None };
        to[..SMALL_STRING_LIMIT].get_mut(..units.len())?.copy_from_slice(units);
        Some(units.len())
    }

    /// Returns whether `added_length` code units fit in place before `span` if `is_prepend`, or else after it.
    fn has_room(&self, span: usize, is_prepend: bool, added_length: usize) -> bool {
        let span = &self.own.spans.items[span];
        let ends_buffer = |buffer: &Buffer| buffer.len() == span.end as usize;
        if is_prepend {
            span.front_capacity as usize >= added_length
        } else {
            self.own.buffers.items.get(span.buffer as usize).is_some_and(ends_buffer)
        }
    }

    /// Returns whether `span` is flat, and no other string extends it to the front.
    fn starts_buffer(&self, span: usize) -> bool {
        let span = &self.own.spans.items[span];
        self.own.get_rope(span.buffer).is_none() && span.start == span.front_capacity
    }

    #[inline(never)]
    fn join_large(&mut self, left: Value, right: Value) -> Value {
        let lengths = [left, right].map(|side| self.length(side));
        let is_prepend = lengths[0] < lengths[1];
        let (base, addition, added_length) =
            if is_prepend { (right, left, lengths[0]) } else { (left, right, lengths[1]) };
        if added_length == 0 && base.is_string() && !base.same_bits(Value::UNDEFINED) {
            return base;
        }
        if let Some(span) = self.get_own_span(base).filter(|&span| self.has_room(span, is_prepend, added_length)) {
            // The addition is copied first, because it may be in the buffer that grows.
            let (mut formatter, mut small, mut large) = (NumberFormatter::new(), [0; SMALL_STRING_LIMIT], None);
            let addition = match self.units(addition, &mut formatter) {
                Units::Latin1(units) if added_length <= SMALL_STRING_LIMIT => {
                    small[..added_length].copy_from_slice(units);
                    Units::Latin1(&small[..added_length])
                }
                Units::Utf16(&[unit]) => borrow_code_unit(unit),
                units => large.insert(Buffer::concat(&[units], 0)).units(0..added_length),
            };
            let in_place = if is_prepend { self.extend_front(span, addition) } else { self.extend(span, addition) };
            if let Some(joined) = in_place {
                return joined;
            }
        }
        // A first prepend copies, to reserve capacity for the next ones.
        let is_first_prepend = is_prepend && self.get_own_span(base).is_some_and(|span| self.starts_buffer(span));
        if !is_first_prepend && let Some(rope) = self.join_as_rope([left, right], lengths[0] + lengths[1]) {
            return rope;
        }
        let front_capacity = if is_prepend { ((lengths[0] + lengths[1]) / 2).max(MIN_FRONT_CAPACITY) } else { 0 };
        let [mut head, mut tail] = [NumberFormatter::new(), NumberFormatter::new()];
        self.alloc_buffer(
            Buffer::concat(&[self.units(left, &mut head), self.units(right, &mut tail)], front_capacity),
            front_capacity,
        )
    }
}

/// Returns the code unit of `value`, if it is in [`Space::SingleUnit`].
#[inline(always)]
fn get_single_unit(value: Value) -> Option<Units<'static>> {
    let ValueKind::HeapString(handle) = value.kind() else { return None };
    Space::SingleUnit.get_slot(handle).map(|unit| borrow_code_unit(unit as u16))
}
