//! The effect classes of operations and runtime functions.

/// The effect class of an operation. Each class includes the effects of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purity {
    /// Its result depends on its operands alone.
    Pure,
    /// It reads the runtime's state.
    Observes,
    /// It reads variables, lists or other memory, or is valid only at its position.
    Loads,
    /// It has a side effect. A runtime function of this class writes no variable or list.
    Acts,
    /// It may write variables or lists. A runtime function of this class may write any of them, with the values that
    /// [`Slot::external_writes`](crate::Slot::external_writes) allows.
    Stores,
}

/// What executing an operation risks, apart from its [`Purity`]. It limits speculation and dead code elimination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cost {
    /// It takes constant time and cannot fail, so it may be executed speculatively.
    Constant,
    /// It cannot fail, but its time grows with its operands. It is never executed speculatively.
    Unbounded,
    /// It may raise an error or a warning. It is never moved, and stays even if its result is unused.
    Fallible,
}
