//! Makes a Rust function callable from generated code.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::SeqCst;

use crate::context::VmContext;
use crate::types::{AbiType, Signature, Type};

/// A runtime function, ready to link.
#[derive(Clone)]
pub struct Export {
    signature: Signature,
    address: usize,
    from_memory: MemoryTrampoline,
}

/// Calls a runtime function with the bits of its arguments, and returns the bits of its result.
///
/// The caller must uphold what generated code does: [`VmContext::runtime`] points to the function's `State`, which is
/// not borrowed, and the arguments are valid for the parameters.
pub type MemoryTrampoline = unsafe fn(*mut VmContext, &[u64]) -> u64;

impl Export {
    /// Returns its parameters and result.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Returns its address, as an `extern "C"` function of the context and then its parameters.
    pub fn address(&self) -> usize {
        self.address
    }

    /// Returns the same function for callers that hold its arguments in memory.
    #[inline]
    pub fn memory_trampoline(&self) -> MemoryTrampoline {
        self.from_memory
    }
}

/// A function whose first parameter is the runtime's state, followed by at most 32 [`AbiType`]s.
pub trait Exportable<State, Params> {
    #[doc(hidden)]
    fn export() -> Export;
}

/// Exports a function item, or a closure that captures nothing. It receives [`VmContext::runtime`] as a `&mut State`.
///
/// A panic in it does not unwind through generated code. The function returns zero bits and raises the interrupt, and
/// the runtime calls [`resume_caught_panic`] once the code has yielded.
pub fn export<State, Params, F: Exportable<State, Params>>(_function: F) -> Export {
    const { assert!(size_of::<F>() == 0, "an exported function cannot capture anything") };
    F::export()
}

thread_local! {
    static CAUGHT_PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

/// Resumes the first panic that an exported function has raised on this thread since the last call, if there is one.
pub fn resume_caught_panic() {
    if let Some(payload) = CAUGHT_PANIC.take() {
        resume_unwind(payload);
    }
}

/// Stores `payload` and raises the interrupt.
///
/// # Safety
/// `context` is live.
#[cold]
unsafe fn defer_panic(context: *mut VmContext, payload: Box<dyn Any + Send>) {
    CAUGHT_PANIC.set(CAUGHT_PANIC.take().or(Some(payload)));
    // SAFETY: `context` is live, and every context has this word.
    unsafe { VmContext::word(context, VmContext::LIMIT) }.store(u64::MAX, SeqCst);
}

macro_rules! exportable {
    (@arity $($param:ident)*) => {
        #[allow(non_snake_case, irrefutable_let_patterns, reason = "arguments are named after their types, and there may be none")]
        impl<State, F, R: AbiType, $($param: AbiType),*> Exportable<State, ($($param,)*)> for F
        where
            F: Fn(&mut State, $($param),*) -> R + Copy,
        {
            fn export() -> Export {
                /// # Safety
                /// As for [`MemoryTrampoline`].
                unsafe extern "C" fn from_registers<State, F, R: AbiType, $($param: AbiType),*>(
                    context: *mut VmContext, $($param: $param::Register),*
                ) -> R::Register
                where
                    F: Fn(&mut State, $($param),*) -> R + Copy,
                {
                    // SAFETY: `export` received a value of `F`, which has no bytes and is `Copy`. The runtime points
                    // the context to its `State` before it enters generated code, and holds no borrow of it meanwhile.
                    let (function, state) = unsafe { (std::mem::zeroed::<F>(), &mut *(*context).runtime.cast::<State>()) };
                    let call = || function(state, $($param::from_register($param)),*).to_register();
                    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| {
                        // SAFETY: generated code is running in `context`.
                        unsafe { defer_panic(context, payload) };
                        R::register(0)
                    })
                }

                /// # Safety
                /// As for [`MemoryTrampoline`].
                unsafe fn from_memory<State, F, R: AbiType, $($param: AbiType),*>(context: *mut VmContext, arguments: &[u64]) -> u64
                where
                    F: Fn(&mut State, $($param),*) -> R + Copy,
                {
                    let &[$($param,)* ..] = arguments else { unreachable!("linking checked the number of arguments") };
                    // SAFETY: the two functions have the same contract.
                    R::bits(unsafe { from_registers::<State, F, R, $($param),*>(context, $($param::register($param)),*) })
                }

                let params: &[Option<Type>] = &[$($param::TYPE),*];
                Export {
                    signature: Signature { params: params.iter().flatten().copied().collect(), result: R::TYPE },
                    address: from_registers::<State, F, R, $($param),*> as *const () as usize,
                    from_memory: from_memory::<State, F, R, $($param),*>,
                }
            }
        }
    };
    () => {
        exportable!(@arity);
    };
    ($first:ident $($rest:ident)*) => {
        exportable!(@arity $first $($rest)*);
        exportable!($($rest)*);
    };
}

exportable!(P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16 P17 P18 P19 P20 P21 P22 P23 P24 P25 P26 P27 P28 P29 P30 P31 P32);
