//! The system allocator, with transparent huge pages for large reallocations. Filling a list with millions of items
//! would otherwise spend most of its time in page faults.

use std::alloc::{GlobalAlloc, Layout, System};

const PAGE_BYTES: usize = 4096;
const HUGE_PAGE_THRESHOLD: usize = 4 << 20;

struct HugePageAllocator;

#[global_allocator]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

// SAFETY: every method forwards its arguments to `System` and returns its result, so `System`'s guarantees hold.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `GlobalAlloc::alloc` requires `layout` to have a non-zero size.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `GlobalAlloc::alloc_zeroed` requires `layout` to have a non-zero size.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: `pointer` was allocated by `System` with `layout`, and `GlobalAlloc::realloc` bounds `new_size`.
        let pointer = unsafe { System.realloc(pointer, layout, new_size) };
        if new_size >= HUGE_PAGE_THRESHOLD && !pointer.is_null() {
            let page_offset = pointer.addr() % PAGE_BYTES;
            // SAFETY: the pages are mapped, and `MADV_HUGEPAGE` does not change their contents.
            unsafe {
                libc::madvise(pointer.wrapping_sub(page_offset).cast(), page_offset + new_size, libc::MADV_HUGEPAGE)
            };
        }
        pointer
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` was allocated by `System` with `layout`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
