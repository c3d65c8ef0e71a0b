//! What extensions keep for each thread.

use std::any::{Any, TypeId};

use scratch_value::Value;

/// State that lasts as long as one run of a script. See [`LocalContext::thread_state`](crate::LocalContext::thread_state).
pub trait ThreadState: Any + Send {
    /// Passes every value that it holds to `visit`, which keeps it from the garbage collector and may move it.
    fn visit_values_mut(&mut self, _visit: &mut dyn FnMut(&mut [Value])) {}

    /// Returns the bytes that it has allocated.
    fn byte_count(&self) -> usize {
        0
    }
}

/// At most one state of each type, beside the id of that type. `downcast_ref` would need a virtual call for the id.
#[derive(Default)]
pub(crate) struct ThreadStates(Vec<(TypeId, Box<dyn ThreadState>)>);

impl ThreadStates {
    #[inline(always)]
    fn find_index<T: ThreadState>(&self) -> Option<usize> {
        self.0.iter().position(|(id, _)| *id == TypeId::of::<T>())
    }

    #[inline(always)]
    pub fn get<T: ThreadState>(&self) -> Option<&T> {
        let (_, state) = &self.0[self.find_index::<T>()?];
        // SAFETY: the id beside `state` says that it is a `T`.
        Some(unsafe { &*std::ptr::from_ref(&**state).cast() })
    }

    #[inline(always)]
    pub fn get_or_default<T: ThreadState + Default>(&mut self) -> &mut T {
        let index = self.find_index::<T>().unwrap_or_else(|| self.push_default::<T>());
        // SAFETY: the id at `index` says that its state is a `T`.
        unsafe { &mut *std::ptr::from_mut(&mut *self.0[index].1).cast() }
    }

    #[cold]
    fn push_default<T: ThreadState + Default>(&mut self) -> usize {
        self.0.push((TypeId::of::<T>(), Box::<T>::default()));
        self.0.len() - 1
    }

    #[inline]
    pub fn clear(&mut self) {
        if !self.0.is_empty() {
            self.0.clear();
        }
    }

    pub fn visit_values_mut(&mut self, visit: &mut dyn FnMut(&mut [Value])) {
        self.0.iter_mut().for_each(|(_, state)| state.visit_values_mut(visit));
    }

    pub fn byte_count(&self) -> usize {
        self.0.iter().map(|(_, state)| size_of_val(&**state) + state.byte_count()).sum()
    }
}
