//! A small map from types to values, for the state of extensions.

use std::any::{Any, TypeId};

type Boxed = Box<dyn Any + Send>;

struct Entry {
    /// The id of `(Key, Value)`, where `value` is a `Value`.
    id: TypeId,
    value: Boxed,
    clone: Option<fn(&Boxed) -> Boxed>,
}

/// Holds at most one `Value` per pair of `Key` and `Value` types.
#[derive(Default)]
pub(crate) struct TypeMap(Vec<Entry>);

impl TypeMap {
    #[inline(always)]
    fn find<Key: 'static, Value: 'static>(&self) -> Option<usize> {
        self.0.iter().position(|entry| entry.id == TypeId::of::<(Key, Value)>())
    }

    #[inline]
    pub fn get<Key: 'static, Value: 'static>(&self) -> Option<&Value> {
        let entry = &self.0[self.find::<Key, Value>()?];
        // SAFETY: the entry's id says that its value is a `Value`.
        Some(unsafe { &*std::ptr::from_ref(&*entry.value).cast() })
    }

    /// Returns the value, inserting the result of `create` if there is none. [`TypeMap::duplicate`] omits it.
    #[inline]
    pub fn get_or_insert_with<Key: 'static, Value: Send + 'static>(
        &mut self,
        create: impl FnOnce() -> Value,
    ) -> &mut Value {
        self.get_or_insert::<Key, Value>(create, None)
    }

    /// Returns the value, inserting the default if there is none. [`TypeMap::duplicate`] clones it.
    #[inline(always)]
    pub fn get_or_default<Key: 'static, Value: Clone + Default + Send + 'static>(&mut self) -> &mut Value {
        let clone = |value: &Boxed| -> Boxed { Box::new(value.downcast_ref::<Value>().cloned().unwrap_or_default()) };
        self.get_or_insert::<Key, Value>(Value::default, Some(clone))
    }

    #[inline(always)]
    fn get_or_insert<Key: 'static, Value: Send + 'static>(
        &mut self,
        create: impl FnOnce() -> Value,
        clone: Option<fn(&Boxed) -> Boxed>,
    ) -> &mut Value {
        let index = self.find::<Key, Value>().unwrap_or_else(|| self.push::<Key, Value>(create, clone));
        // SAFETY: the entry's id says that its value is a `Value`. `downcast_mut` would check that with a virtual call.
        unsafe { &mut *std::ptr::from_mut(&mut *self.0[index].value).cast() }
    }

    #[cold]
    fn push<Key: 'static, Value: Send + 'static>(
        &mut self,
        create: impl FnOnce() -> Value,
        clone: Option<fn(&Boxed) -> Boxed>,
    ) -> usize {
        self.0.push(Entry { id: TypeId::of::<(Key, Value)>(), value: Box::new(create()), clone });
        self.0.len() - 1
    }

    /// Returns a map of clones of the values that [`TypeMap::get_or_default`] inserted.
    pub fn duplicate(&self) -> Self {
        let duplicate = |entry: &Entry| Some(Entry { value: entry.clone?(&entry.value), ..*entry });
        Self(self.0.iter().filter_map(duplicate).collect())
    }

    pub fn byte_count(&self) -> usize {
        self.0.iter().map(|entry| size_of::<Entry>() + size_of_val(&*entry.value)).sum()
    }
}
