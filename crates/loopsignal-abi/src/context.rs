//! The context that every generated function receives.

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most arguments of one call that do not fit in registers.
const ARGUMENT_WORDS: u32 = 1024;

/// The state that generated code shares with the runtime. The [`VmOffsets`] follow it in memory.
#[repr(C)]
pub struct VmContext {
    /// The lowest usable stack address, or `u64::MAX` to make every poll fail.
    pub limit: AtomicU64,
    /// The runtime's state, which its exported functions receive.
    pub runtime: *mut (),
    /// The state of whatever compiles and links the code.
    pub engine: *const (),
    /// The stage's variables and lists.
    pub stage: *mut u8,
    /// The running target's variables and lists.
    pub own: *mut u8,
    /// Where a function that yields writes its resume point and words, and where it reads them again.
    pub frame: *mut u64,
}

impl VmContext {
    /// The offset of [`VmContext::limit`].
    pub const LIMIT: i32 = offset_of!(Self, limit) as i32;
    /// The offset of [`VmContext::stage`].
    pub const STAGE: i32 = offset_of!(Self, stage) as i32;
    /// The offset of [`VmContext::own`].
    pub const OWN: i32 = offset_of!(Self, own) as i32;
    /// The offset of [`VmContext::frame`].
    pub const FRAME: i32 = offset_of!(Self, frame) as i32;

    /// Returns the word at `offset` in a context or its tables.
    ///
    /// # Safety
    /// `context` comes from a live [`SharedVmContext`], and `offset` from that box's [`VmOffsets`].
    #[inline]
    pub unsafe fn word<'a>(context: *mut Self, offset: i32) -> &'a AtomicU64 {
        // SAFETY: the allocation is an array of atomic words, and `offset` is within it.
        unsafe { &*context.byte_offset(offset as isize).cast() }
    }
}

/// The sizes of the tables that follow a [`VmContext`], which determine the offset of each entry.
///
/// A *unit* is an entry point of a function: its start, all its resume points, or one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VmOffsets {
    /// How many runtime functions the program imports.
    pub imports: u32,
    /// How many units it has.
    pub units: u32,
    /// How many probe words it writes for coverage or profiling.
    pub probes: u32,
}

impl VmOffsets {
    #[inline]
    const fn offset(word: u32) -> i32 {
        size_of::<VmContext>() as i32 + 8 * word as i32
    }

    /// Returns the offset of the address of `import`.
    #[inline]
    pub const fn import(self, import: u32) -> i32 {
        Self::offset(import)
    }

    /// Returns the offset of the address of `unit`'s best code.
    #[inline]
    pub const fn code(self, unit: u32) -> i32 {
        Self::offset(self.imports + unit)
    }

    /// Returns the offset of the tier of `unit`'s best code.
    #[inline]
    pub const fn tier(self, unit: u32) -> i32 {
        Self::offset(self.imports + self.units + unit)
    }

    /// Returns the offset at which code of `tier` 0 or 1 counts `unit`'s calls or loop iterations.
    #[inline]
    pub const fn execution_count(self, unit: u32, tier: u8) -> i32 {
        Self::offset(self.imports + (2 + tier as u32) * self.units + unit)
    }

    /// Returns the offset of `probe`'s word.
    pub const fn probe(self, probe: u32) -> i32 {
        self.execution_count(self.units, 1) + 8 * probe as i32
    }

    /// Returns the offset of `argument`, counted among those that do not fit in registers.
    pub const fn argument(self, argument: u32) -> i32 {
        assert!(argument < ARGUMENT_WORDS);
        self.probe(self.probes + argument)
    }
}

/// Owns a [`VmContext`] and its tables. Clones share them.
#[derive(Clone)]
pub struct SharedVmContext {
    words: Arc<[AtomicU64]>,
}

impl SharedVmContext {
    /// Returns a context with empty tables.
    pub fn new(tables: VmOffsets) -> Self {
        Self { words: (0..=tables.argument(ARGUMENT_WORDS - 1) / 8).map(|_| AtomicU64::new(0)).collect() }
    }

    /// Returns the context, which is valid while any clone of this box lives.
    #[inline]
    pub fn as_ptr(&self) -> *mut VmContext {
        self.words.as_ptr().cast_mut().cast()
    }

    /// Returns the word at an `offset` from [`VmOffsets`].
    #[inline]
    pub fn word(&self, offset: i32) -> &AtomicU64 {
        &self.words[offset as usize / 8]
    }

    /// Returns a handle with which any thread can interrupt the running code.
    pub fn interrupt(&self) -> Interrupt {
        Interrupt(self.clone())
    }
}

/// Makes generated code yield at its next back edge or recursive call.
#[derive(Clone)]
pub struct Interrupt(SharedVmContext);

impl Interrupt {
    /// Asks the code to yield.
    #[inline]
    pub fn raise(&self) {
        self.0.word(VmContext::LIMIT).store(u64::MAX, Relaxed);
    }
}
