//! The string heap and its mark-and-sweep collector.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use crate::format::{NumberFormatter, PackedString};
use crate::indexing::FormattedNumber;
use crate::store::{Buffer, Span, Store};
use crate::string::{Text, Units};
use crate::value::{Space, Value, ValueKind};

/// In bytes. Small enough that freed memory is reused while it is still in the CPU cache.
const MIN_GC_THRESHOLD: usize = 512 << 10;
const GC_THRESHOLD_PER_ROOT: usize = 2;
/// Strings shorter than this share a buffer, because copying them is cheaper than allocating a growable one.
pub(crate) const SMALL_STRING_LIMIT: usize = 64;
/// Small, because one live string retains the whole buffer.
const SHARED_BUFFER_SIZE: usize = 384;

/// The backing storage of the strings in [`Space::SingleUnit`].
static ALL_CODE_UNITS: [u16; 1 << 16] = {
    let (mut units, mut unit) = ([0; 1 << 16], 0);
    while unit < units.len() {
        units[unit] = unit as u16;
        unit += 1;
    }
    units
};

/// Owns the strings that do not fit in a [`Value`].
///
/// Strings are immutable and not reference-counted, so copying a value is free. The owner calls [`Heap::collect`] when
/// it can enumerate every live value. Strings allocated before [`Heap::freeze`] are never collected.
pub struct Heap {
    /// The space in which this heap allocates.
    pub(crate) space: Space,
    pub(crate) own: Store,
    /// The read-only stores, indexed by [`Space`]: the main heap's while workers share it, and the literals.
    pub(crate) shared: [Arc<Store>; 2],
    pub(crate) allocated_bytes: usize,
    /// The bytes that new ropes would take if flattened, which `allocated_bytes` does not count yet.
    pub(crate) deferred_bytes: usize,
    pub(crate) max_deferred_bytes: usize,
    gc_threshold: usize,
    live_bytes: usize,
    max_length: usize,
    pub(crate) last_formatted: FormattedNumber,
    generation: u64,
}

impl Default for Heap {
    fn default() -> Self {
        static BUILTIN_LITERALS: LazyLock<Arc<Store>> = LazyLock::new(|| Arc::new(Heap::for_literals().own));
        Self::with_literals(Arc::clone(&BUILTIN_LITERALS))
    }
}

/// Receives the roots during a collection.
pub struct Marker {
    space: Space,
    marks: Vec<bool>,
    root_count: usize,
}

impl Marker {
    /// Marks the strings in `values` as live.
    pub fn keep(&mut self, values: &[Value]) {
        self.root_count += values.len();
        for value in values {
            if let ValueKind::HeapString(handle) = value.kind()
                && let Some(mark) = self.space.get_slot(handle).and_then(|slot| self.marks.get_mut(slot))
            {
                *mark = true;
            }
        }
    }
}

impl Heap {
    /// The maximum string length in code units, which is also V8's.
    pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

    /// Creates a heap for strings that are never collected, such as a project's literals.
    pub fn for_literals() -> Self {
        let mut heap = Self { space: Space::Literals, gc_threshold: usize::MAX, ..Self::with_literals(Arc::default()) };
        let undefined = heap.alloc_str("undefined");
        debug_assert!(undefined.same_bits(Value::UNDEFINED));
        heap
    }

    fn with_literals(literals: Arc<Store>) -> Self {
        Self {
            space: Space::Main,
            own: Store::default(),
            shared: [Arc::default(), literals],
            allocated_bytes: 0,
            deferred_bytes: 0,
            max_deferred_bytes: usize::MAX,
            gc_threshold: 0,
            live_bytes: 0,
            max_length: 0,
            last_formatted: FormattedNumber::default(),
            generation: create_generation(),
        }
    }

    /// Makes the strings allocated so far read-only, and shareable through [`Heap::fork`].
    ///
    /// # Panics
    /// Unless this heap came from [`Heap::for_literals`] and is not yet frozen.
    pub fn freeze(&mut self) {
        assert!(self.space == Space::Literals, "only a heap of literals can be frozen");
        *self = Self::with_literals(Arc::new(std::mem::take(&mut self.own)));
    }

    /// Reopens a frozen heap for more literals. Its values stay valid.
    ///
    /// # Panics
    /// If a fork of it is alive.
    pub fn thaw(&mut self) {
        let own = Arc::into_inner(std::mem::take(&mut self.shared[Space::Literals as usize]))
            .expect("the frozen text is not shared");
        *self = Self { own, ..Self::for_literals() };
    }

    /// Creates an empty heap that shares this heap's frozen strings.
    pub fn fork(&self) -> Self {
        Self::with_literals(Arc::clone(&self.shared[Space::Literals as usize]))
    }

    /// Returns the store and the span index of `handle`, or `None` if it is in [`Space::SingleUnit`].
    #[inline(always)]
    pub(crate) fn resolve_handle(&self, handle: u64) -> Option<(&Store, usize)> {
        let is_own = self.space.get_slot(handle).is_some();
        Some((if is_own { &self.own } else { self.shared.get((handle >> 32) as usize)? }, handle as u32 as usize))
    }

    #[inline]
    pub(crate) fn get_heap_units(&self, handle: u64) -> Units<'_> {
        self.resolve_handle(handle).map_or_else(|| borrow_code_unit(handle as u16), |(store, span)| store.units(span))
    }

    /// Returns the code unit at `index` of the heap string `handle`, if it is in range.
    #[inline(always)]
    pub(crate) fn get_heap_unit(&self, handle: u64, index: usize) -> Option<u16> {
        self.resolve_handle(handle)
            .map_or((index == 0).then_some(handle as u16), |(store, span)| store.get_unit(span, index))
    }

    /// Casts `value` to a string.
    #[inline]
    pub fn text(&self, value: Value) -> Text<'_> {
        match value.kind() {
            ValueKind::HeapString(handle) => Text::borrowed(self.get_heap_units(handle)),
            ValueKind::InlineString(packed) => Text::from_inline(packed),
            _ => Text::from_formatted(NumberFormatter::new().format(value)),
        }
    }

    /// Like [`Heap::text`], but formats into `formatter` to avoid a copy.
    #[inline(always)]
    pub(crate) fn units<'a>(&'a self, value: Value, formatter: &'a mut NumberFormatter) -> Units<'a> {
        match value.kind() {
            ValueKind::HeapString(handle) => self.get_heap_units(handle),
            _ => Units::Latin1(formatter.format(value)),
        }
    }

    /// Casts `value` to a Rust string, with U+FFFD for each lone surrogate.
    pub fn to_string(&self, value: Value) -> String {
        self.text(value).units().to_string_lossy()
    }

    /// Casts `value` to UTF-16 code units.
    pub fn to_utf16(&self, value: Value) -> Vec<u16> {
        match self.text(value).units() {
            Units::Latin1(units) => units.iter().map(|&unit| unit.into()).collect(),
            Units::Utf16(units) => units.to_vec(),
        }
    }

    /// Allocates a string with the contents of `text`.
    #[inline]
    pub fn alloc_str(&mut self, text: &str) -> Value {
        if text.is_ascii() {
            self.alloc(Units::Latin1(text.as_bytes()))
        } else {
            self.alloc(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
        }
    }

    /// Allocates a string with the code units `units`.
    #[inline]
    pub fn alloc(&mut self, units: Units<'_>) -> Value {
        try_inline(units).unwrap_or_else(|| match units {
            Units::Latin1(units) if units.len() < SMALL_STRING_LIMIT => self.alloc_small(units, 0),
            Units::Utf16(&[unit @ (256..)]) => Space::SingleUnit.make_value(unit.into()),
            Units::Utf16(wide) if wide.len() < SMALL_STRING_LIMIT && units.fits_latin1() => {
                let mut narrow = [0; SMALL_STRING_LIMIT];
                narrow.iter_mut().zip(wide).for_each(|(to, &unit)| *to = unit as u8);
                self.alloc_small(&narrow[..wide.len()], 0)
            }
            _ => self.alloc_buffer(Buffer::concat(&[units], 0), 0),
        })
    }

    /// Appends `units` to the shared buffer for small strings, after `front_capacity` unused code units.
    #[inline(always)]
    pub(crate) fn alloc_small(&mut self, units: &[u8], front_capacity: usize) -> Value {
        let needed = front_capacity + units.len() + size_of::<PackedString>();
        let small_string_buffer = self
            .own
            .small_string_buffer
            .filter(|&slot| self.own.buffers.items[slot as usize].len() + needed <= SHARED_BUFFER_SIZE);
        let slot = small_string_buffer
            .unwrap_or_else(|| self.insert_buffer(Buffer::Latin1(Vec::with_capacity(SHARED_BUFFER_SIZE))));
        self.own.small_string_buffer = Some(slot);
        let buffer = &mut self.own.buffers.items[slot as usize];
        buffer.reserve_front(front_capacity);
        let start = buffer.len();
        buffer.append(Units::Latin1(units));
        self.alloc_span(slot, start..start + units.len(), front_capacity)
    }

    pub(crate) fn alloc_buffer(&mut self, buffer: Buffer, front_capacity: usize) -> Value {
        let units = front_capacity..buffer.len();
        let buffer = self.insert_buffer(buffer);
        self.alloc_span(buffer, units, front_capacity)
    }

    #[inline]
    pub(crate) fn insert_buffer(&mut self, buffer: Buffer) -> u32 {
        self.allocated_bytes += buffer.bytes();
        self.own.buffers.insert(buffer)
    }

    #[inline(always)]
    pub(crate) fn alloc_span(&mut self, buffer: u32, units: Range<usize>, front_capacity: usize) -> Value {
        self.allocated_bytes += size_of::<Span>();
        self.max_length = self.max_length.max(units.len());
        self.space.make_value(self.own.spans.insert(Span::new(buffer, units, front_capacity)))
    }

    /// Returns whether the bytes allocated since the last collection exceed the GC threshold.
    #[inline]
    pub fn needs_collection(&self) -> bool {
        self.allocated_bytes > self.gc_threshold.max(MIN_GC_THRESHOLD)
    }

    /// Raises the GC threshold to amortise the scan of `count` roots.
    pub fn reserve_gc_threshold(&mut self, count: usize) {
        self.gc_threshold = self.gc_threshold.max(GC_THRESHOLD_PER_ROOT * count);
    }

    /// Sets how many bytes reading its strings may allocate beyond [`Heap::bytes`].
    pub fn set_max_deferred_bytes(&mut self, byte_count: usize) {
        self.max_deferred_bytes = byte_count;
    }

    /// Returns whether `value` stays valid across collections without being a root.
    #[inline]
    pub fn is_immortal(&self, value: Value) -> bool {
        !matches!(value.kind(), ValueKind::HeapString(handle) if Space::Literals.get_slot(handle).or(Space::SingleUnit.get_slot(handle)).is_none())
    }

    /// Returns the length of the longest string that this heap has allocated.
    #[inline]
    pub fn longest(&self) -> usize {
        self.max_length
    }

    /// Returns a number that changes whenever a value's bits may come to denote another string. No two heaps share one.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Returns an upper bound on the bytes used by collectable strings.
    pub fn bytes(&self) -> usize {
        self.live_bytes + self.allocated_bytes
    }

    /// Frees every string that `roots` does not mark.
    pub fn collect(&mut self, roots: impl FnOnce(&mut Marker)) {
        let mut marker = Marker { space: self.space, marks: vec![false; self.own.spans.items.len()], root_count: 0 };
        roots(&mut marker);
        self.live_bytes = self.own.sweep(&marker.marks);
        (self.allocated_bytes, self.deferred_bytes, self.generation) = (0, 0, create_generation());
        // Proportional to the work just done, so that collection takes a constant fraction of the run time.
        self.gc_threshold = self.live_bytes + GC_THRESHOLD_PER_ROOT * marker.root_count;
    }
}

fn create_generation() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

#[inline]
pub(crate) fn borrow_code_unit(unit: u16) -> Units<'static> {
    Units::Utf16(std::slice::from_ref(&ALL_CODE_UNITS[usize::from(unit)]))
}

#[inline]
fn try_inline(units: Units<'_>) -> Option<Value> {
    match units {
        Units::Latin1(units) => Value::inline(units),
        Units::Utf16(units) if units.len() > Value::INLINE_CAPACITY => None,
        Units::Utf16(units) => (units.iter().rev())
            .try_fold(0, |packed, &unit| (1..256).contains(&unit).then(|| packed << 8 | u64::from(unit)))
            .map(Value::from_packed),
    }
}
