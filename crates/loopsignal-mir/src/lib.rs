//! LoopSignal MIR: an SSA intermediate representation in which leaving or repeating any region is a signal.
//!
//! This crate holds the IR with its builder, printer, parser and verifier, the analyses, and the [`Backend`] trait.
//! The passes are in `loopsignal-opt`, and docs/mir.md is the reference. A [`Module`] has one [`Function`] for each
//! script and custom block, and knows no opcode.
//!
//! The verifier checks these invariants:
//!
//! - Every definition dominates its uses, also from a resume block.
//! - A boxed [`Type::Value`] is never used as a [`Type::Float`] without a cast or a proof by type inference.
//! - A function has only the operations of its [`Level`].
//! - Loops nest, are entered at `loop.begin`, and are left or repeated by `loop.branch`.
//!
//! A pass is a function of a `&mut Function`. This one turns `x * 2` into `x + x`:
//!
//! ```
//! use loopsignal_mir::{Function, Module, Op};
//!
//! fn double_by_adding(function: &mut Function) {
//!     let two = function.float(2.0);
//!     for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
//!         if inst.op == Op::FMul && inst.args[1] == two {
//!             (inst.op, inst.args[1]) = (Op::FAdd, inst.args[0]);
//!         }
//!     }
//! }
//!
//! let mut module: Module = r#"
//!     var $0 stage 8 "x"
//!     fn @0 "double" {
//!     b0(v0: float):
//!         v1 = fmul v0, 2.0
//!         set $0, v1
//!         return Return
//!     }"#.parse()?;
//! double_by_adding(&mut module.functions[0]);
//! module.verify()?;
//! assert!(module.to_string().contains("v1 = fadd v0, v0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod abstract_value;
pub mod analysis;
mod backend;
mod ir;
mod text;
mod verify;

pub use backend::{Backend, BackendError, CodegenOptions, Listing, NativeCode, TargetCpu, Unit};
pub use ir::*;
pub use loopsignal_abi::{PointKind, Signal, Signature, Type};
pub use text::ParseError;
pub use verify::{VerifyError, VerifyErrorKind};
