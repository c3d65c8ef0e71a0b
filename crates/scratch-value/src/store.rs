//! The tables of a heap. A string is a span of a buffer, and strings that extend one another share the buffer.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::parse::parse_number;
use crate::rope::{ROPE_FLAG, Rope};
use crate::string::Units;
use crate::value::Value;

/// Marks a span whose numeric value is not cached yet. No number has these bits.
const UNPARSED: u64 = Value::EMPTY.to_bits();

/// UTF-16 strings do not share buffers, and are mostly built one code unit at a time.
const MIN_UTF16_CAPACITY: usize = 12;

pub(crate) struct Span {
    pub buffer: u32,
    pub start: u32,
    pub end: u32,
    /// The number of unused code units before `start`, which only this span may claim.
    pub front_capacity: u32,
    number: AtomicU64,
}

impl Span {
    pub fn new(buffer: u32, units: Range<usize>, front_capacity: usize) -> Self {
        Self {
            buffer,
            start: units.start as u32,
            end: units.end as u32,
            front_capacity: front_capacity as u32,
            number: AtomicU64::new(UNPARSED),
        }
    }

    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }
}

pub(crate) enum Buffer {
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
}

impl Buffer {
    pub const VACANT: Self = Self::Latin1(Vec::new());

    /// Concatenates `parts` after `front_capacity` unused code units.
    pub fn concat(parts: &[Units<'_>], front_capacity: usize) -> Self {
        let len = front_capacity + parts.iter().map(|part| part.len()).sum::<usize>();
        let mut buffer = if parts.iter().all(|part| part.fits_latin1()) {
            Self::Latin1(Vec::with_capacity(len))
        } else {
            Self::Utf16(Vec::with_capacity(len.max(MIN_UTF16_CAPACITY)))
        };
        buffer.reserve_front(front_capacity);
        parts.iter().for_each(|&part| buffer.append(part));
        buffer
    }

    #[inline]
    pub fn units(&self, range: Range<usize>) -> Units<'_> {
        match self {
            Self::Latin1(units) => Units::Latin1(&units[range]),
            Self::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Latin1(units) => units.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Latin1(units) => units.capacity(),
                Self::Utf16(units) => 2 * units.capacity(),
            }
    }

    #[inline]
    pub fn can_hold(&self, part: Units<'_>) -> bool {
        matches!((self, part), (Self::Utf16(_), _) | (_, Units::Latin1(_)))
    }

    #[inline]
    pub fn reserve_front(&mut self, front_capacity: usize) {
        match self {
            _ if front_capacity == 0 => {}
            Self::Latin1(units) => units.resize(units.len() + front_capacity, 0),
            Self::Utf16(units) => units.resize(units.len() + front_capacity, 0),
        }
    }

    #[inline(always)]
    pub fn append(&mut self, part: Units<'_>) {
        match (self, part) {
            (Self::Latin1(units), Units::Latin1(&[unit])) => units.push(unit),
            (Self::Latin1(units), Units::Latin1(part)) => units.extend_from_slice(part),
            (Self::Latin1(units), Units::Utf16(part)) => units.extend(part.iter().map(|&unit| unit as u8)),
            (Self::Utf16(units), Units::Utf16(&[unit])) => units.push(unit),
            (Self::Utf16(units), Units::Utf16(part)) => units.extend_from_slice(part),
            (Self::Utf16(units), Units::Latin1(part)) => units.extend(part.iter().map(|&unit| u16::from(unit))),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, start: usize, part: Units<'_>) {
        match (self, part) {
            (Self::Latin1(units), Units::Latin1(&[unit])) => units[start] = unit,
            (Self::Latin1(units), Units::Latin1(part)) => units[start..][..part.len()].copy_from_slice(part),
            (buffer, part) => buffer.write_converted(start, part),
        }
    }

    #[inline(never)]
    fn write_converted(&mut self, start: usize, part: Units<'_>) {
        match self {
            Self::Latin1(units) => units[start..].iter_mut().zip(part.iter()).for_each(|(to, unit)| *to = unit as u8),
            Self::Utf16(units) => units[start..].iter_mut().zip(part.iter()).for_each(|(to, unit)| *to = unit),
        }
    }
}

/// A table with a free list.
pub(crate) struct Slots<T> {
    pub items: Vec<T>,
    pub free: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slots<T> {
    #[inline(always)]
    pub fn insert(&mut self, item: T) -> u32 {
        match self.free.pop() {
            Some(slot) => {
                self.items[slot as usize] = item;
                slot
            }
            None => {
                self.items.push(item);
                self.items.len() as u32 - 1
            }
        }
    }

    /// Frees the slots that are not set in `marks`, and passes each item that stays in the table, with its mark, to `visit`.
    #[inline(always)]
    fn sweep(&mut self, marks: &[bool], mut visit: impl FnMut(&mut T, bool)) {
        self.free.clear();
        self.items.truncate(marks.iter().rposition(|&is_marked| is_marked).map_or(0, |last| last + 1));
        for (slot, item) in self.items.iter_mut().enumerate().rev() {
            visit(item, marks[slot]);
            if !marks[slot] {
                self.free.push(slot as u32);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub spans: Slots<Span>,
    pub buffers: Slots<Buffer>,
    pub ropes: Slots<Rope>,
    /// The bytes that flattening has allocated, until the heap counts them.
    pub flattened_bytes: AtomicUsize,
    /// The buffer to which new small strings are appended.
    pub small_string_buffer: Option<u32>,
}

impl Store {
    #[inline(always)]
    pub fn get_buffer(&self, buffer: u32) -> &Buffer {
        self.buffers.items.get(buffer as usize).unwrap_or_else(|| self.flatten(buffer))
    }

    #[inline]
    pub fn units(&self, span: usize) -> Units<'_> {
        let span = &self.spans.items[span];
        self.get_buffer(span.buffer).units(span.start as usize..span.end as usize)
    }

    #[inline(always)]
    pub fn get_unit(&self, span: usize, index: usize) -> Option<u16> {
        let span = self.spans.items.get(span).filter(|span| index < span.len())?;
        match self.get_buffer(span.buffer) {
            Buffer::Latin1(units) => units.get(span.start as usize + index).map(|&unit| unit.into()),
            Buffer::Utf16(units) => units.get(span.start as usize + index).copied(),
        }
    }

    #[inline(always)]
    pub fn get_number(&self, span: usize) -> f64 {
        match self.spans.items.get(span).map(|span| span.number.load(Relaxed)) {
            None | Some(UNPARSED) => self.parse_and_cache(span),
            Some(bits) => f64::from_bits(bits),
        }
    }

    #[inline(never)]
    fn parse_and_cache(&self, span: usize) -> f64 {
        let number = parse_number(self.units(span));
        self.spans.items[span].number.store(number.to_bits(), Relaxed);
        number
    }

    /// Frees the spans that are not set in `marks`, and the buffers and ropes that only they use. Returns the live
    /// bytes, in which a rope that a span can read counts as flattened.
    pub fn sweep(&mut self, marks: &[bool]) -> usize {
        let (mut used_buffers, mut used_ropes) =
            (vec![false; self.buffers.items.len()], vec![false; self.ropes.items.len()]);
        let (mut live_bytes, mut worklist) = (0, Vec::new());
        (self.small_string_buffer, self.flattened_bytes) = (None, AtomicUsize::new(0));
        self.spans.sweep(marks, |span, is_live| {
            live_bytes += if is_live { size_of::<Span>() } else { 0 };
            match used_buffers.get_mut(span.buffer as usize) {
                Some(is_used) => *is_used |= is_live,
                None => worklist.extend(is_live.then_some((span.buffer, true))),
            }
        });
        while let Some((buffer, is_readable)) = worklist.pop() {
            let Some(rope) = self.get_rope(buffer) else {
                used_buffers[buffer as usize] = true;
                continue;
            };
            let (is_flat, is_visited) = (
                rope.flattened.get().is_some(),
                std::mem::replace(&mut used_ropes[(buffer - ROPE_FLAG) as usize], true),
            );
            live_bytes += if is_readable && !is_flat || is_flat && !is_visited { rope.flattened_bytes() } else { 0 };
            live_bytes += if is_visited { 0 } else { size_of::<Rope>() };
            if !is_visited && !is_flat {
                worklist.extend(rope.pieces.iter().map(|piece| (piece.buffer, false)));
            }
        }
        self.ropes.sweep(&used_ropes, |rope, is_live| {
            if !is_live {
                rope.flattened.take();
            }
        });
        self.buffers.sweep(&used_buffers, |buffer, is_live| {
            if is_live {
                live_bytes += buffer.bytes();
            } else {
                *buffer = Buffer::VACANT;
            }
        });
        live_bytes
    }
}
