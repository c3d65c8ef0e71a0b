//! The data structures of the IR, which refer to each other by 32-bit ids.

mod builder;
mod effects;
mod evaluate;
mod function;
mod hash;
mod ids;
mod module;
mod op;

pub use builder::Builder;
pub use effects::{Cost, Purity};
pub use evaluate::evaluate;
pub use function::{Block, Edge, Function, Inst, Operands, Role, Terminator, TerminatorKind};
pub use ids::{BlockId, FuncId, ImportId, Label, LocalId, PointId, SlotId, SourceLocation, Val};
pub use module::{Helper, Import, Module, ResultRange, Slot};
pub use op::{AliasClass, Level, Op, is_subtype};
