//! Ropes: long concatenations that are copied only if they are read.
//!
//! A string is extended in place only once, so a second `join` onto it would otherwise copy it whole.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::format::NumberFormatter;
use crate::heap::Heap;
use crate::store::{Buffer, Store};
use crate::string::Units;
use crate::value::{Space, Value};

/// Set in a buffer index that refers to [`Store::ropes`], and so is out of range for [`Store::buffers`].
pub(crate) const ROPE_FLAG: u32 = 1 << 31;
/// Copying a shorter string costs less than a node.
const MIN_ROPE_LENGTH: usize = 2048;
/// A rope with more nodes is flattened. That bounds its memory, and the joins that built it amortise the copy.
const MIN_UNITS_PER_NODE: usize = 128;

/// A range of a buffer, or a whole rope.
#[derive(Clone)]
pub(crate) struct Piece {
    pub buffer: u32,
    units: Range<u32>,
}

pub(crate) struct Rope {
    pub pieces: [Piece; 2],
    /// The number of nodes that flattening visits.
    node_count: usize,
    is_utf16: bool,
    pub flattened: OnceLock<Buffer>,
}

impl Rope {
    fn len(&self) -> usize {
        self.pieces.iter().map(|piece| piece.units.len()).sum()
    }

    /// Returns the size of its contents once flattened.
    pub fn flattened_bytes(&self) -> usize {
        self.len() << usize::from(self.is_utf16)
    }
}

impl Store {
    pub fn get_rope(&self, buffer: u32) -> Option<&Rope> {
        self.ropes.items.get(buffer.checked_sub(ROPE_FLAG)? as usize)
    }

    /// Returns the contents of the rope `buffer`. The first call copies its pieces.
    #[cold]
    pub fn flatten(&self, buffer: u32) -> &Buffer {
        let rope = self.get_rope(buffer).expect("the string is live");
        rope.flattened.get_or_init(|| {
            self.flattened_bytes.fetch_add(rope.flattened_bytes(), Relaxed);
            Buffer::concat(&self.list_leaves(&rope.pieces), 0)
        })
    }

    fn list_leaves(&self, [left, right]: &[Piece; 2]) -> Vec<Units<'_>> {
        let (mut leaves, mut stack) = (Vec::new(), vec![right, left]);
        while let Some(piece) = stack.pop() {
            match self.get_rope(piece.buffer) {
                Some(rope) if rope.flattened.get().is_none() => stack.extend(rope.pieces.iter().rev()),
                _ => leaves
                    .push(self.get_buffer(piece.buffer).units(piece.units.start as usize..piece.units.end as usize)),
            }
        }
        leaves
    }

    /// Returns the node count of `piece`, and whether it needs UTF-16.
    fn measure_piece(&self, piece: &Piece) -> (usize, bool) {
        match self.get_rope(piece.buffer) {
            Some(rope) => (if rope.flattened.get().is_some() { 0 } else { rope.node_count }, rope.is_utf16),
            None => (0, matches!(self.get_buffer(piece.buffer), Buffer::Utf16(_))),
        }
    }
}

impl Heap {
    /// Joins `operands`, whose total length is `length`, as a rope. Returns `None` if a copy is cheaper.
    ///
    /// An operand that has been read since it was joined is likely to be read again, so the result is then a copy too.
    pub(crate) fn join_as_rope(&mut self, operands: [Value; 2], length: usize) -> Option<Value> {
        self.allocated_bytes += std::mem::take(self.own.flattened_bytes.get_mut());
        let spans = operands.map(|operand| self.get_own_span(operand).map(|span| &self.own.spans.items[span]));
        let mut ropes = spans.iter().flatten().filter_map(|span| self.own.get_rope(span.buffer));
        let shared_length: usize = spans.iter().flatten().map(|span| span.len()).sum();
        let is_cheaper = shared_length >= MIN_ROPE_LENGTH && ropes.all(|rope| rope.flattened.get().is_none());
        if self.space != Space::Main || !is_cheaper || length > Self::MAX_STRING_LENGTH {
            return None;
        }
        let pieces = operands.map(|operand| self.create_piece(operand));
        let [(left_count, is_left_utf16), (right_count, is_right_utf16)] =
            pieces.each_ref().map(|piece| self.own.measure_piece(piece));
        let node_count = left_count + right_count + 1;
        if node_count * MIN_UNITS_PER_NODE > length {
            return Some(self.alloc_buffer(Buffer::concat(&self.own.list_leaves(&pieces), 0), 0));
        }
        let rope = Rope { pieces, node_count, is_utf16: is_left_utf16 || is_right_utf16, flattened: OnceLock::new() };
        self.allocated_bytes += size_of::<Rope>();
        self.deferred_bytes += rope.flattened_bytes();
        if self.deferred_bytes > self.max_deferred_bytes {
            self.allocated_bytes += std::mem::take(&mut self.deferred_bytes);
        }
        let buffer = self.own.ropes.insert(rope) | ROPE_FLAG;
        Some(self.alloc_span(buffer, 0..length, 0))
    }

    /// Returns the piece that holds `value`, which is copied unless this heap allocated it.
    fn create_piece(&mut self, value: Value) -> Piece {
        if let Some(span) = self.get_own_span(value) {
            let span = &self.own.spans.items[span];
            return Piece { buffer: span.buffer, units: span.start..span.end };
        }
        let buffer = Buffer::concat(&[self.units(value, &mut NumberFormatter::new())], 0);
        Piece { units: 0..buffer.len() as u32, buffer: self.insert_buffer(buffer) }
    }
}
