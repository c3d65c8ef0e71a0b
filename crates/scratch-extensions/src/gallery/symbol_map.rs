//! A JavaScript object that is used as a map from names to values.

use rustc_hash::FxHashMap;
use scratch_blocks::Symbol;
use scratch_blocks::results::StringValue;
use scratch_runtime::StringContext;
use scratch_value::{Heap, Value, ValueKind};

/// A [`Symbol`] that needs no heap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum MapKey {
    Constant(u32),
    /// The bits of an inline string.
    Inline(u64),
    Long(Box<[u16]>),
}

impl MapKey {
    #[inline(always)]
    pub fn new(heap: &Heap, symbol: Symbol) -> Self {
        match symbol {
            Symbol::Constant(index) => Self::Constant(index),
            Symbol::Computed(name) if matches!(name.kind(), ValueKind::InlineString(_)) => Self::Inline(name.to_bits()),
            Symbol::Computed(name) => Self::Long(heap.to_utf16(name).into()),
        }
    }

    fn byte_count(&self) -> usize {
        if let Self::Long(units) = self { size_of_val(&**units) } else { 0 }
    }
}

#[derive(Clone, Copy)]
struct Entry<T> {
    value: T,
    /// Orders entries by their insertion.
    serial: u64,
}

/// A constant key is an index, so only a computed one is hashed.
pub(super) struct SymbolMap<T> {
    constants: Vec<Option<Entry<T>>>,
    computed: FxHashMap<MapKey, Entry<T>>,
    insertion_count: u64,
    key_byte_count: usize,
}

impl<T> Default for SymbolMap<T> {
    fn default() -> Self {
        Self { constants: Vec::new(), computed: FxHashMap::default(), insertion_count: 0, key_byte_count: 0 }
    }
}

impl<T: Copy> SymbolMap<T> {
    #[inline(always)]
    pub fn get(&self, heap: &Heap, symbol: Symbol) -> Option<T> {
        match symbol {
            Symbol::Constant(index) => self.constants.get(index as usize)?.map(|entry| entry.value),
            Symbol::Computed(_) => self.get_computed(heap, symbol),
        }
    }

    #[inline(never)]
    fn get_computed(&self, heap: &Heap, symbol: Symbol) -> Option<T> {
        self.computed.get(&MapKey::new(heap, symbol)).map(|entry| entry.value)
    }

    /// Sets `key` to `value`, and returns by how many bytes the map has grown.
    #[inline(always)]
    #[must_use]
    pub fn set(&mut self, key: MapKey, value: T) -> usize {
        if let MapKey::Constant(index) = key
            && let Some(Some(entry)) = self.constants.get_mut(index as usize)
        {
            entry.value = value;
            return 0;
        }
        self.insert(key, value)
    }

    #[inline(never)]
    fn insert(&mut self, key: MapKey, value: T) -> usize {
        let previous_byte_count = self.byte_count();
        self.insertion_count += 1;
        let entry = Entry { value, serial: self.insertion_count };
        if let MapKey::Constant(index) = key {
            self.constants.resize(self.constants.len().max(index as usize + 1), None);
            self.constants[index as usize] = Some(entry);
        } else if let Some(existing) = self.computed.get_mut(&key) {
            existing.value = value;
        } else {
            self.key_byte_count += key.byte_count();
            self.computed.insert(key, entry);
        }
        self.byte_count().saturating_sub(previous_byte_count)
    }

    pub fn remove(&mut self, key: &MapKey) {
        if let &MapKey::Constant(index) = key {
            self.constants.get_mut(index as usize).map(Option::take);
        } else if self.computed.remove(key).is_some() {
            self.key_byte_count -= key.byte_count();
        }
    }

    pub fn byte_count(&self) -> usize {
        self.constants.capacity() * size_of::<Option<Entry<T>>>()
            + self.computed.capacity() * size_of::<(MapKey, Entry<T>)>()
            + self.key_byte_count
    }

    /// Returns the names in the order of `Object.keys`: array indexes ascending, then the others as inserted.
    /// `symbols` are the program's.
    pub fn list_names(&self, heap: &Heap, symbols: &[Value]) -> Vec<Vec<u16>> {
        let constants = self.constants.iter().zip(symbols);
        let constants = constants.filter_map(|(entry, &name)| Some((heap.to_utf16(name), entry.as_ref()?.serial)));
        let computed = self.computed.iter().map(|(key, entry)| match key {
            MapKey::Constant(index) => (heap.to_utf16(symbols[*index as usize]), entry.serial),
            MapKey::Inline(bits) => (heap.to_utf16(Value::from_bits(*bits)), entry.serial),
            MapKey::Long(units) => (units.to_vec(), entry.serial),
        });
        let mut names: Vec<_> = constants.chain(computed).collect();
        names.sort_by_cached_key(|(name, serial)| {
            (scratch_strings::json::parse_array_index(name).unwrap_or(usize::MAX), *serial)
        });
        names.into_iter().map(|(name, _)| name).collect()
    }
}

impl SymbolMap<Value> {
    pub fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        self.constants.iter().flatten().chain(self.computed.values()).for_each(|entry| visit(&[entry.value]));
    }

    pub fn visit_values_mut(&mut self, visit: &mut dyn FnMut(&mut [Value])) {
        let entries = self.constants.iter_mut().flatten().chain(self.computed.values_mut());
        entries.for_each(|entry| visit(std::slice::from_mut(&mut entry.value)));
    }
}

/// Counts `growth`, the result of [`SymbolMap::set`], towards the memory limit.
#[inline(always)]
pub(super) fn count_growth(context: &mut StringContext, growth: usize) {
    if growth > 0 {
        context.reserve_memory(growth);
    }
}

/// Returns `names` separated by commas.
pub(super) fn join_names(context: &mut StringContext, names: &[Vec<u16>]) -> StringValue {
    context.alloc_utf16(&names.join(&u16::from(b',')))
}
