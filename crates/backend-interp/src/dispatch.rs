//! The dispatch loop.

use std::cell::RefCell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use loopsignal_abi::{Entry, Export, InterpretedCode, REGISTER_ARGUMENTS, VmContext};
use loopsignal_mir::{Op, evaluate};

use crate::bytecode::*;

thread_local! {
    /// The frames of calls that have returned, kept to reuse their allocations.
    static FRAME_POOL: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

impl InterpretedCode for Bytecode {
    unsafe fn run(&self, context: *mut VmContext, exports: &[Export], arguments: [f64; REGISTER_ARGUMENTS]) -> u64 {
        let mut frame = FRAME_POOL.with_borrow_mut(Vec::pop).unwrap_or_default();
        if frame.len() < self.register_count {
            frame.resize(self.register_count, 0);
        }
        frame[CONTEXT_REGISTER as usize] = context as u64;
        frame[FIRST_ARGUMENT_REGISTER..FIRST_CONSTANT_REGISTER].copy_from_slice(&arguments.map(f64::to_bits));
        frame[FIRST_CONSTANT_REGISTER..][..self.constants.len()].copy_from_slice(&self.constants);
        // SAFETY: `context` and `exports` satisfy the contract of `run`, and `frame` was initialized above.
        let signal = unsafe { self.dispatch(context, exports, &mut frame) };
        FRAME_POOL.with_borrow_mut(|pool| pool.push(frame));
        signal
    }
}

impl Bytecode {
    /// Runs the instructions from the first, and returns the signal's tag.
    ///
    /// # Safety
    /// `context` and `exports` satisfy the contract of [`InterpretedCode::run`]. `frame` has at least
    /// `register_count` registers, of which the context, the arguments and the constants are initialized.
    unsafe fn dispatch(&self, context: *mut VmContext, exports: &[Export], frame: &mut [u64]) -> u64 {
        let mut program_counter = 0;
        loop {
            debug_assert!(program_counter < self.instructions.len());
            // SAFETY: the last instruction is a jump or a return, and every jump targets an instruction.
            let Instruction { opcode, destination, lhs, rhs } =
                unsafe { *self.instructions.get_unchecked(program_counter) };
            program_counter += 1;
            macro_rules! register {
                ($index:expr) => {
                    *{
                        debug_assert!(($index as usize) < frame.len());
                        // SAFETY: translation numbers registers below `register_count`.
                        unsafe { frame.get_unchecked_mut($index as usize) }
                    }
                };
            }
            macro_rules! memory_operand {
                () => {
                    memory_operand!(i64::from(rhs.cast_signed()).cast_unsigned())
                };
                (indexed) => {
                    memory_operand!(register!(rhs).wrapping_mul(size_of::<u64>() as u64))
                };
                ($offset:expr) => {{
                    let address = register!(lhs).wrapping_add($offset);
                    // SAFETY: legalized MIR accesses only aligned words that are reachable from a valid context.
                    unsafe { AtomicU64::from_ptr(address as *mut u64) }
                }};
            }
            macro_rules! jump_if {
                ($condition:expr) => {
                    if $condition {
                        // Prevents a conditional move, for which the next dispatch would have to wait.
                        std::hint::cold_path();
                        program_counter = destination as usize
                    }
                };
            }
            macro_rules! execute {
                ($($op:ident)*; $($comparison:ident $jump_if:ident $jump_unless:ident),*) => {
                    match opcode {
                        $(Opcode::$op => {
                            let result = evaluate(Op::$op, register!(lhs), register!(rhs));
                            register!(destination) = result.expect("the MIR divides only by positive divisors");
                        })*
                        $(
                            Opcode::$jump_if => jump_if!(evaluate(Op::$comparison, register!(lhs), register!(rhs)) == Some(1)),
                            Opcode::$jump_unless => jump_if!(evaluate(Op::$comparison, register!(lhs), register!(rhs)) == Some(0)),
                        )*
                        Opcode::MoveIfNonzero => {
                            if register!(lhs) != 0 {
                                register!(destination) = register!(rhs);
                            }
                        }
                        Opcode::StackPointer => register!(destination) = &raw const context as u64,
                        Opcode::Load => register!(destination) = memory_operand!().load(Relaxed),
                        Opcode::Store => memory_operand!().store(register!(destination), Relaxed),
                        Opcode::LoadItem => register!(destination) = memory_operand!(indexed).load(Relaxed),
                        Opcode::StoreItem => memory_operand!(indexed).store(register!(destination), Relaxed),
                        Opcode::Increment => {
                            let counter = memory_operand!();
                            counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
                        }
                        Opcode::Call => {
                            // SAFETY: `context` and `exports` are those that `run` received.
                            let result = unsafe { self.calls[lhs as usize].call(context, exports, frame) };
                            register!(destination) = result;
                        }
                        Opcode::Jump => program_counter = destination as usize,
                        Opcode::JumpIfNonzero => jump_if!(register!(lhs) != 0),
                        Opcode::JumpIfZero => jump_if!(register!(lhs) == 0),
                        Opcode::Return => return register!(lhs),
                    }
                };
            }
            with_arithmetic_ops!(execute);
        }
    }
}

impl CallSite {
    /// Calls the callee with its arguments from `frame`, and returns the bits of its result.
    ///
    /// # Safety
    /// `context` and `exports` satisfy the contract of [`InterpretedCode::run`], and `frame` is the caller's frame.
    unsafe fn call(&self, context: *mut VmContext, exports: &[Export], frame: &[u64]) -> u64 {
        let mut args = [0; REGISTER_ARGUMENTS];
        for (arg, &register) in args.iter_mut().zip(&self.args) {
            *arg = frame[register as usize];
        }
        match self.callee {
            Callee::Import(index) if self.args.len() > REGISTER_ARGUMENTS => {
                std::hint::cold_path();
                let args = Vec::from_iter(self.args.iter().map(|&register| frame[register as usize]));
                // SAFETY: linking checked the export's signature against the import's, which `args` matches.
                unsafe { (exports[index].memory_trampoline())(context, &args) }
            }
            // SAFETY: as above, and the export ignores the padding of `args`.
            Callee::Import(index) => unsafe { (exports[index].memory_trampoline())(context, &args) },
            // SAFETY: the code table holds an `Entry` for every unit, and `table_offset` is the offset of one.
            Callee::Unit { id, table_offset } => unsafe {
                let address = VmContext::word(context, table_offset).load(Acquire);
                let entry = std::mem::transmute::<usize, Entry>(address as usize);
                let [arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7] = args.map(f64::from_bits);
                entry(context, id.into(), arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7)
            },
        }
    }
}
