//! What a block of the `Allocating` effect class can do.

use scratch_blocks::results::StringValue;
use scratch_value::{Heap, Units, Value};

use super::StringContext;
use crate::error::Limit;

impl StringContext {
    /// Returns the heap, to read strings.
    #[inline(always)]
    pub fn heap(&self) -> &Heap {
        &self.state.world.heap
    }

    /// Allocates a string of these UTF-16 code `units`.
    pub fn alloc_utf16(&mut self, units: &[u16]) -> StringValue {
        self.allocate(|heap| heap.alloc(Units::Utf16(units)))
    }

    /// Allocates a copy of `string`.
    pub fn alloc_str(&mut self, string: &str) -> StringValue {
        self.allocate(|heap| heap.alloc_str(string))
    }

    /// Returns the longest string that a block may build, in code units.
    pub fn max_string_length(&self) -> usize {
        self.state.settings.text_limit.min(self.state.settings.memory_limit / size_of::<u16>())
    }

    /// Ends the run because a string would be longer than [`StringContext::max_string_length`].
    pub fn exceed_string_length(&mut self) -> StringValue {
        let (length_limit, memory_limit) = (self.state.settings.text_limit, self.state.settings.memory_limit);
        let is_length_limit = length_limit == self.max_string_length();
        self.state.exceed_limit(if is_length_limit {
            Limit::TextLength(length_limit)
        } else {
            Limit::Memory(memory_limit)
        });
        StringValue::EMPTY
    }

    /// Counts `byte_count` bytes that are about to be allocated. Returns false, and ends the run, past the memory limit.
    #[inline]
    pub fn reserve_memory(&mut self, byte_count: usize) -> bool {
        self.state.try_reserve_memory(byte_count)
    }

    /// Returns the code of `name` for [`Symbol::decode`](scratch_blocks::Symbol::decode).
    pub(crate) fn encode_symbol(&mut self, name: Value) -> Value {
        let string = self.cast_to_string(name).into();
        self.state.world.program.find_symbol(self.heap(), string).map_or(string, |index| Value::number(index as f64))
    }

    /// Returns `value` as a string.
    #[inline]
    pub fn cast_to_string(&mut self, value: Value) -> StringValue {
        if value.is_string() && !value.same_bits(Value::UNDEFINED) {
            return StringValue::new(value);
        }
        let string = self.heap().to_string(value);
        self.alloc_str(&string)
    }

    /// Returns a cache of type `T`, which must never change a result. Each worker has its own.
    ///
    /// `create` receives a function that returns whether the run is being halted, for `INTERRUPTIBLE` blocks.
    pub fn cache<T: Send + 'static>(
        &mut self,
        create: impl FnOnce(Box<dyn Fn() -> bool + Send + Sync>) -> T,
    ) -> &mut T {
        let state = &mut self.state;
        state.extensions.caches.get_or_insert_with::<T, T>(|| {
            let interrupts = state.vm.interrupts.clone();
            create(Box::new(move || interrupts.is_halting()))
        })
    }

    /// Returns the string that `alloc` allocates. Requests a collection if one is due.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, alloc: impl FnOnce(&mut Heap) -> Value) -> StringValue {
        let (heap, length_limit) = (&mut self.state.world.heap, self.state.settings.text_limit);
        let string = StringValue::new(alloc(heap));
        if heap.needs_collection() || heap.longest() > length_limit {
            self.check_large_allocation(string)
        } else {
            string
        }
    }

    #[cold]
    fn check_large_allocation(&mut self, string: StringValue) -> StringValue {
        self.state.vm.interrupts.raise();
        if self.heap().longest() > self.state.settings.text_limit {
            self.state.exceed_limit(Limit::TextLength(self.state.settings.text_limit));
        }
        if self.state.try_reserve_memory(0) { string } else { StringValue::EMPTY }
    }

    /// Returns whether a concatenation of `part_count` strings is within the limits.
    /// `measure` returns its exact length, and is called only if that could be large.
    #[inline]
    pub(crate) fn check_string_length(&mut self, part_count: usize, measure: impl FnOnce(&Heap) -> usize) -> bool {
        const LARGE_LENGTH: usize = 4 << 20;
        if part_count.saturating_mul(self.heap().longest()) < LARGE_LENGTH {
            return true;
        }
        let length = measure(self.heap());
        if length > self.state.settings.text_limit {
            self.state.exceed_limit(Limit::TextLength(self.state.settings.text_limit));
        }
        self.state.try_reserve_memory(length)
    }
}
