//! A target's variables and lists, in one allocation that generated code addresses directly.

use std::alloc::{self, Layout as Allocation};
use std::ptr::NonNull;

use loopsignal_abi::Layout;
use scratch_value::{List, Marker, Value};

pub(crate) struct Storage {
    base: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation, which holds only values and lists.
unsafe impl Send for Storage {}

impl Storage {
    pub fn new(variables: &[Value], lists: Vec<List>) -> Self {
        let layout = Layout { variables: variables.len(), lists: lists.len() };
        let allocation = Self::get_allocation(layout);
        // SAFETY: the size is never zero, and each field is initialised once, within the allocation.
        unsafe {
            let base = NonNull::new(alloc::alloc(allocation)).unwrap_or_else(|| alloc::handle_alloc_error(allocation));
            base.add(Layout::RESULT).cast().write(Value::ZERO);
            base.add(layout.variable(0))
                .cast::<Value>()
                .copy_from_nonoverlapping(NonNull::from(variables).cast(), variables.len());
            for (slot, list) in lists.into_iter().enumerate() {
                base.add(layout.list(slot)).cast().write(list);
            }
            Self { base, layout }
        }
    }

    fn get_allocation(layout: Layout) -> Allocation {
        Allocation::array::<u64>(layout.bytes().div_ceil(8)).expect("the variables and lists already fit in memory")
    }

    #[inline]
    pub fn base(&self) -> *mut u8 {
        self.base.as_ptr()
    }

    fn slice_at<T>(&self, offset: usize, len: usize) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(self.base().wrapping_add(offset).cast(), len)
    }

    /// Returns the payload of the last `Return`, then the variables.
    fn values(&self) -> &[Value] {
        // SAFETY: `new` initialised them, and generated code does not run while `self` is borrowed.
        unsafe { &*self.slice_at(Layout::RESULT, 1 + self.layout.variables) }
    }

    pub fn result(&self) -> Value {
        self.values()[0]
    }

    pub fn variables(&self) -> &[Value] {
        &self.values()[1..]
    }

    pub fn variables_mut(&mut self) -> &mut [Value] {
        // SAFETY: `new` initialised them, and generated code does not run while `self` is borrowed.
        unsafe { &mut *self.slice_at(self.layout.variable(0), self.layout.variables) }
    }

    pub fn lists(&self) -> &[List] {
        // SAFETY: `new` initialised them, and generated code does not run while `self` is borrowed.
        unsafe { &*self.slice_at(self.layout.list(0), self.layout.lists) }
    }

    pub fn lists_mut(&mut self) -> &mut [List] {
        // SAFETY: `new` initialised them, and generated code does not run while `self` is borrowed.
        unsafe { &mut *self.slice_at(self.layout.list(0), self.layout.lists) }
    }

    pub fn byte_count(&self) -> usize {
        self.layout.bytes() + self.lists().iter().map(List::bytes).sum::<usize>()
    }

    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut [Value])) {
        // SAFETY: `new` initialised them, and generated code does not run while `self` is borrowed.
        visit(unsafe { &mut *self.slice_at(Layout::RESULT, 1 + self.layout.variables) });
        self.lists_mut().iter_mut().for_each(|list| visit(list.items_mut()));
    }

    pub fn mark(&self, marker: &mut Marker) {
        marker.keep(self.values());
        self.lists().iter().for_each(|list| marker.keep(list.items()));
    }
}

impl Default for Storage {
    fn default() -> Self {
        Self::new(&[], Vec::new())
    }
}

impl Clone for Storage {
    fn clone(&self) -> Self {
        Self::new(self.variables(), self.lists().to_vec())
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: the lists are dropped once, and the allocation is freed with its own layout.
        unsafe {
            std::ptr::drop_in_place(self.lists_mut());
            alloc::dealloc(self.base(), Self::get_allocation(self.layout));
        }
    }
}
