//! Entity references: 32-bit indexes, which key `cranelift_entity`'s side tables.

macro_rules! define_ids {
    ($($(#[$doc:meta])* $id:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        cranelift_entity::entity_impl!($id, $prefix);

        impl $id {
            /// Returns the id as an index.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::str::FromStr for $id {
            type Err = ();
            fn from_str(text: &str) -> Result<Self, ()> {
                let index = text.strip_prefix($prefix).and_then(|digits| digits.parse().ok());
                // `u32::MAX` is reserved for `PackedOption`.
                index.filter(|&index| index != u32::MAX).map(Self).ok_or(())
            }
        }
    )*};
}

define_ids! {
    /// A function of a module.
    FuncId "@";
    /// A basic block of a function.
    BlockId "b";
    /// An SSA value or a constant of a function.
    Val "v";
    /// A loop of a function.
    Label "L";
    /// A mutable local, which exists only before SSA construction.
    LocalId "%";
    /// A variable or a list of a module.
    SlotId "$";
    /// A runtime function that a module imports.
    ImportId "#";
    /// A resume point of a module.
    PointId "p";
}

/// The source location of an instruction: the index of its Scratch block, as the front end numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceLocation(pub u32);
