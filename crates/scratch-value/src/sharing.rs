//! Shares a heap's strings with worker threads. The heap is read-only meanwhile, so no lock is needed.

use std::sync::Arc;

use crate::heap::Heap;
use crate::store::{Buffer, Store};
use crate::value::{Space, Value, ValueKind};

/// The strings that a worker allocated, until they are moved to the main heap.
pub struct WorkerStrings {
    store: Store,
    /// The new value of each span and the new slot of each buffer, once moved.
    spans: Vec<Option<Value>>,
    buffers: Vec<Option<u32>>,
}

impl Heap {
    /// Creates a worker's heap, which can read this heap's strings. This heap must not allocate until
    /// [`Heap::end_sharing`].
    pub fn create_worker_heap(&mut self) -> Self {
        let shared_store = &mut self.shared[Space::Main as usize];
        if !self.own.spans.items.is_empty() {
            *shared_store = Arc::new(std::mem::take(&mut self.own));
        }
        let mut worker_heap = self.fork();
        (worker_heap.space, worker_heap.shared) = (Space::Worker, self.shared.clone());
        worker_heap
    }

    /// Consumes a worker's heap, and returns the strings that it allocated.
    pub fn into_worker_strings(self) -> WorkerStrings {
        let (spans, buffers) = (vec![None; self.own.spans.items.len()], vec![None; self.own.buffers.items.len()]);
        WorkerStrings { store: self.own, spans, buffers }
    }

    /// Makes this heap writable again.
    ///
    /// # Panics
    /// If a worker's heap is still alive.
    pub fn end_sharing(&mut self) {
        let shared_store = std::mem::take(&mut self.shared[Space::Main as usize]);
        if !shared_store.spans.items.is_empty() {
            self.own = Arc::into_inner(shared_store).expect("no worker's heap is alive");
        }
    }

    /// Moves the strings in `values` that belong to `returned` into this heap, without copying, and updates `values`.
    pub fn import_worker_strings(&mut self, returned: &mut WorkerStrings, values: &mut [Value]) {
        if returned.spans.is_empty() {
            return;
        }
        for value in values {
            if let ValueKind::HeapString(handle) = value.kind()
                && let Some(slot) = Space::Worker.get_slot(handle)
            {
                let WorkerStrings { store, spans, buffers } = returned;
                *value = *spans[slot].get_or_insert_with(|| {
                    let span = &store.spans.items[slot];
                    let old_slot = span.buffer as usize;
                    let buffer = *buffers[old_slot].get_or_insert_with(|| {
                        self.insert_buffer(std::mem::replace(&mut store.buffers.items[old_slot], Buffer::VACANT))
                    });
                    self.alloc_span(buffer, span.start as usize..span.end as usize, 0)
                });
            }
        }
    }
}
