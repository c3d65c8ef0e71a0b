//! The bytecode format.

use loopsignal_abi::REGISTER_ARGUMENTS;
use loopsignal_mir::Op;

/// An index into a frame.
pub(crate) type Register = u32;

/// The register that holds the address of the context.
pub(crate) const CONTEXT_REGISTER: Register = 0;
pub(crate) const FIRST_ARGUMENT_REGISTER: usize = 1;
pub(crate) const FIRST_CONSTANT_REGISTER: usize = FIRST_ARGUMENT_REGISTER + REGISTER_ARGUMENTS;

/// Invokes the macro `$callback` with the operations that [`loopsignal_mir::evaluate`] defines, then each comparison with
/// the jumps that are taken if it is true and if it is false.
macro_rules! with_arithmetic_ops {
    ($callback:ident) => {
        $callback! {
            FAdd FSub FMul FDiv FFloor FCeil FSqrt FAbs FLess FEqual FOrdered Truncate ToFloat Bits
            IAdd ISub IMul UDiv URem IRem Shl Shr Sar ILess IBelow IEqual And Or Xor Not;
            FLess JumpIfFLess JumpUnlessFLess,
            FEqual JumpIfFEqual JumpUnlessFEqual,
            FOrdered JumpIfFOrdered JumpUnlessFOrdered,
            ILess JumpIfILess JumpUnlessILess,
            IBelow JumpIfIBelow JumpUnlessIBelow,
            IEqual JumpIfIEqual JumpUnlessIEqual
        }
    };
}
pub(crate) use with_arithmetic_ops;

macro_rules! define_opcodes {
    ($($op:ident)*; $($comparison:ident $jump_if:ident $jump_unless:ident),*) => {
        /// The operation of an [`Instruction`], whose fields are registers unless stated otherwise.
        /// An arithmetic opcode computes `destination = op(lhs, rhs)`, and a conditional jump tests `op(lhs, rhs)`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode {
            $($op,)*
            $($jump_if, $jump_unless,)*
            /// Copies `rhs` to `destination` if `lhs` is nonzero.
            MoveIfNonzero,
            /// Writes an address near the top of the native stack to `destination`.
            StackPointer,
            /// Loads `destination` from the address `lhs` plus the immediate offset `rhs`.
            Load,
            /// Stores `destination` at the address `lhs` plus the immediate offset `rhs`.
            Store,
            /// Loads `destination` from the index `rhs` of the array at `lhs`.
            LoadItem,
            /// Stores `destination` at the index `rhs` of the array at `lhs`.
            StoreItem,
            /// Adds 1 to the word at the address `lhs` plus the immediate offset `rhs`.
            Increment,
            /// Performs the call at the immediate index `lhs` of [`Bytecode::calls`], with its result in `destination`.
            Call,
            /// Jumps to the instruction at the immediate index `destination`.
            Jump,
            /// Jumps if `lhs` is nonzero.
            JumpIfNonzero,
            /// Jumps if `lhs` is zero.
            JumpIfZero,
            /// Returns the signal in `lhs`.
            Return,
        }

        impl Opcode {
            /// Copies `lhs` to `destination`. Registers are untyped, so `Bits` does that.
            pub const MOVE: Self = Self::Bits;

            /// Returns the opcode of `op`, if `op` is arithmetic.
            pub fn from_arithmetic_op(op: Op) -> Option<Self> {
                match op {
                    $(Op::$op => Some(Self::$op),)*
                    _ => None,
                }
            }

            /// Returns the jumps that are taken if `op` is true and if it is false, if `op` is a comparison.
            pub fn from_comparison(op: Op) -> Option<[Self; 2]> {
                match op {
                    $(Op::$comparison => Some([Self::$jump_if, Self::$jump_unless]),)*
                    _ => None,
                }
            }
        }
    };
}
with_arithmetic_ops!(define_opcodes);

/// One instruction. A field that its opcode does not use is 0, which is a valid register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    pub destination: u32,
    pub lhs: u32,
    pub rhs: u32,
}

const _: () = assert!(size_of::<Instruction>() == 16);

pub(crate) enum Callee {
    /// The runtime function linked to the import at this index.
    Import(usize),
    /// A unit, whose code's address is at `table_offset` in the context.
    Unit { id: u32, table_offset: i32 },
}

pub(crate) struct CallSite {
    pub callee: Callee,
    pub args: Box<[Register]>,
}

/// A translated unit. Its frame holds the context, the arguments, the constants, the SSA values and temporaries.
pub(crate) struct Bytecode {
    pub instructions: Vec<Instruction>,
    pub calls: Vec<CallSite>,
    pub constants: Vec<u64>,
    pub register_count: usize,
}
