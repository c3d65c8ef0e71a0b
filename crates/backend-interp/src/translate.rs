//! Translates a unit to bytecode.
//!
//! The parameters of `loop.begin` and `loop.end` are registers that each edge writes. `loop.iter` emits nothing: its
//! result shares its operand's register. `loop.branch` becomes a jump, or a conditional jump to the header on `Continue`.
//!
//! Dispatch dominates the run time, so a comparison is fused with its branch, and an edge's argument is computed
//! directly in its parameter's register where possible.

use cranelift_entity::SecondaryMap;
use loopsignal_mir::{BackendError, Block, BlockId, Edge, Function, Inst, Op, Signal, TerminatorKind, Unit, Val};

use crate::bytecode::*;

const _: () = assert!(Signal::Continue as u64 == 0, "`loop.branch` tests the tag against zero");

/// A case of a switch: its value, the register that holds the value, and its edge.
type SwitchCase<'a> = (u64, Register, &'a Edge);

struct Translator<'a> {
    unit: &'a Unit<'a>,
    bytecode: Bytecode,
    /// The register of each value.
    registers: Vec<Option<Register>>,
    /// The number of uses of each value. An unused block parameter, such as the signal of most loops, is never written.
    use_counts: SecondaryMap<Val, u32>,
    /// For each block, the register of its switch's first case. The other cases follow it.
    first_case_registers: Vec<Register>,
    /// The first of the temporaries, which serve parallel moves and unused results.
    first_temporary: Register,
    /// The indices of the jumps whose `destination` is still a block id.
    unresolved_jumps: Vec<usize>,
}

pub(crate) fn translate_unit(unit: &Unit<'_>) -> Result<Bytecode, BackendError> {
    let function = &unit.function;
    let mut translator = Translator::allocate_registers(unit);
    let mut layout: Vec<_> = function.block_ids().filter(|&block| get_bypass_edge(function, block).is_none()).collect();
    layout.sort_by_key(|&block| function[block].cold && block != BlockId(0));
    let mut block_starts = vec![0; function.blocks.len()];
    for (index, &block) in layout.iter().enumerate() {
        block_starts[block.index()] = translator.bytecode.instructions.len() as u32;
        let (insts, comparison) = translator.split_comparison(&function[block]);
        insts.iter().try_for_each(|inst| translator.translate_inst(inst))?;
        translator.translate_terminator(block, comparison, layout.get(index + 1).copied())?;
    }
    for &index in &translator.unresolved_jumps {
        let jump = &mut translator.bytecode.instructions[index];
        jump.destination = block_starts[jump.destination as usize];
    }
    Ok(translator.bytecode)
}

/// Returns the edge that replaces every edge to `block`, if `block` holds only an unconditional jump, such as a
/// `loop.branch`. Of a chain of such blocks only the last is bypassed, so an empty infinite loop keeps its jump.
/// A cold block with moves stays out of line.
fn get_bypass_edge(function: &Function, block: BlockId) -> Option<&Edge> {
    let get_sole_edge = |block: BlockId| match &function[block].end.edges[..] {
        [edge] if function[block].params.is_empty() && function[block].insts.is_empty() => Some(edge),
        _ => None,
    };
    get_sole_edge(block).filter(|edge| {
        block != BlockId(0) && get_sole_edge(edge.to).is_none() && (edge.args.is_empty() || !function[block].cold)
    })
}

/// Returns each result of the block `id` that can share the register of a parameter, with that parameter: no other block
/// uses the result, and the only edge to the parameter's block is a forward edge, so the parameter is not live yet.
fn find_coalescable_results(function: &Function, id: BlockId, use_counts: &SecondaryMap<Val, u32>) -> Vec<(Val, Val)> {
    /// Bounds the quadratic search for a result's uses.
    const MAX_SEARCHED_INSTS: usize = 16;
    let block = &function[id];
    let tail = &block.insts[block.insts.len().saturating_sub(MAX_SEARCHED_INSTS)..];
    let is_local_result = |value: Val| {
        // `loop.iter` extends the live range of its operand's register.
        let users = tail.iter().filter(|inst| !matches!(inst.op, Op::Iter(_)));
        let uses = users.flat_map(|inst| inst.args.iter().copied()).chain(block.end.uses());
        tail.iter().any(|inst| inst.result == Some(value) && !matches!(inst.op, Op::Iter(_) | Op::Context))
            && uses.filter(|&used| used == value).count() as u32 == use_counts[value]
    };
    let edge = match &block.end.edges[..] {
        [edge] => edge,
        [edge, other] if edge.to != other.to => edge,
        _ => return Vec::new(),
    };
    let bindings = edge.args.iter().copied().zip(function[edge.to].params.iter().copied());
    bindings.filter(|&(arg, _)| edge.to > id && is_local_result(arg)).collect()
}

impl<'a> Translator<'a> {
    /// Returns a translator with a register for every constant and value of `unit`, and no instructions.
    fn allocate_registers(unit: &'a Unit<'a>) -> Self {
        let function = &unit.function;
        let mut registers = vec![None; function.value_count()];
        let (mut constants, mut first_case_registers) = (Vec::new(), Vec::new());
        let get_next_register = |constants: &[u64]| (FIRST_CONSTANT_REGISTER + constants.len()) as Register;
        for block in &function.blocks {
            for value in block.uses() {
                if let (Some(bits), None) = (function.bits_of(value), registers[value.index()]) {
                    registers[value.index()] = Some(get_next_register(&constants));
                    constants.push(bits);
                }
            }
            first_case_registers.push(get_next_register(&constants));
            if let TerminatorKind::Switch(cases) = &block.end.kind {
                constants.extend(cases);
            }
        }
        for (register, param) in (FIRST_ARGUMENT_REGISTER..FIRST_CONSTANT_REGISTER).zip(function.params()) {
            registers[param.index()] = Some(register as Register);
        }
        let mut next_register = get_next_register(&constants);
        let mut allocate = || {
            next_register += 1;
            Some(next_register - 1)
        };
        for param in function.blocks[1..].iter().flat_map(|block| &block.params) {
            registers[param.index()] = allocate();
        }
        let use_counts = function.use_counts();
        for id in function.block_ids() {
            for (result, param) in find_coalescable_results(function, id, &use_counts) {
                registers[result.index()] = registers[param.index()];
            }
            for (inst, result) in function[id].insts.iter().filter_map(|inst| Some((inst, inst.result?))) {
                registers[result.index()] = match inst.op {
                    Op::Iter(_) => registers[inst.args[0].index()],
                    Op::Context => Some(CONTEXT_REGISTER),
                    _ => registers[result.index()].or_else(&mut allocate),
                };
            }
        }
        let temporary_count = function.blocks.iter().map(|block| block.params.len()).fold(1, usize::max);
        let register_count = next_register as usize + temporary_count;
        Self {
            unit,
            bytecode: Bytecode { instructions: Vec::new(), calls: Vec::new(), constants, register_count },
            registers,
            use_counts,
            first_case_registers,
            first_temporary: next_register,
            unresolved_jumps: Vec::new(),
        }
    }

    fn get_register(&self, value: Val) -> Result<Register, BackendError> {
        self.registers[value.index()].ok_or(BackendError::UndefinedValue(value))
    }

    /// Appends an instruction and returns its index.
    fn emit(&mut self, opcode: Opcode, destination: u32, lhs: u32, rhs: u32) -> usize {
        self.bytecode.instructions.push(Instruction { opcode, destination, lhs, rhs });
        self.bytecode.instructions.len() - 1
    }

    /// Makes the jump at `jump_index` target the next instruction that is emitted.
    fn patch_jump(&mut self, jump_index: usize) {
        self.bytecode.instructions[jump_index].destination = self.bytecode.instructions.len() as u32;
    }

    fn translate_inst(&mut self, inst: &Inst) -> Result<(), BackendError> {
        let get_operand = |index: usize| inst.args.get(index).map_or(Ok(0), |&arg| self.get_register(arg));
        let (lhs, rhs) = (get_operand(0)?, get_operand(1)?);
        let result = inst.result.map_or(Ok(self.first_temporary), |result| self.get_register(result))?;
        let create_unit_callee = |id| Callee::Unit { id, table_offset: self.unit.tables.code(id) };
        match inst.op {
            Op::Iter(_) | Op::Context => return Ok(()),
            Op::Stack => self.emit(Opcode::StackPointer, result, 0, 0),
            Op::LoadInt(_, offset) | Op::LoadFloat(_, offset) => {
                self.emit(Opcode::Load, result, lhs, offset.cast_unsigned())
            }
            Op::Store(_, offset) => self.emit(Opcode::Store, rhs, lhs, offset.cast_unsigned()),
            Op::LoadItem(_) => self.emit(Opcode::LoadItem, result, lhs, rhs),
            Op::StoreItem(_) => self.emit(Opcode::StoreItem, get_operand(2)?, lhs, rhs),
            Op::Increment(offset) => self.emit(Opcode::Increment, 0, lhs, offset.cast_unsigned()),
            Op::Select => {
                self.emit(Opcode::MOVE, result, get_operand(2)?, 0);
                self.emit(Opcode::MoveIfNonzero, result, lhs, rhs)
            }
            Op::Runtime(import) => self.emit_call(Callee::Import(import.index()), &inst.args, result)?,
            Op::CallUnit(id) => self.emit_call(create_unit_callee(id), &inst.args, result)?,
            Op::CallSelf => self.emit_call(create_unit_callee(self.unit.id), &inst.args, result)?,
            op => {
                self.emit(Opcode::from_arithmetic_op(op).ok_or(BackendError::IllegalOperation(op))?, result, lhs, rhs)
            }
        };
        Ok(())
    }

    fn emit_call(&mut self, callee: Callee, args: &[Val], result: Register) -> Result<usize, BackendError> {
        let args = args.iter().map(|&arg| self.get_register(arg)).collect::<Result<_, _>>()?;
        self.bytecode.calls.push(CallSite { callee, args });
        Ok(self.emit(Opcode::Call, result, self.bytecode.calls.len() as u32 - 1, 0))
    }

    /// Splits off the last instruction of `block` if it is a comparison that only the block's branch uses.
    fn split_comparison(&self, block: &'a Block) -> (&'a [Inst], Option<&'a Inst>) {
        match (block.insts.split_last(), &block.end.kind, &block.end.args[..]) {
            (Some((last, others)), TerminatorKind::Branch, &[condition])
                if last.result == Some(condition)
                    && self.use_counts[condition] == 1
                    && Opcode::from_comparison(last.op).is_some() =>
            {
                (others, Some(last))
            }
            _ => (&block.insts, None),
        }
    }

    /// Translates the terminator of `block`, fused with `comparison`. Control may fall through to `next_block`.
    fn translate_terminator(
        &mut self,
        block: BlockId,
        comparison: Option<&Inst>,
        next_block: Option<BlockId>,
    ) -> Result<(), BackendError> {
        let terminator = &self.unit.function[block].end;
        let thread_edge = |edge: &'a Edge| get_bypass_edge(&self.unit.function, edge.to).unwrap_or(edge);
        let edges = &Vec::from_iter(terminator.edges.iter().map(thread_edge))[..];
        let operand = terminator.args.first().map_or(Ok(0), |&operand| self.get_register(operand))?;
        match (&terminator.kind, edges) {
            (TerminatorKind::Jump, _) | (TerminatorKind::Signal(_), [_]) => self.emit_edge(edges[0], next_block),
            (TerminatorKind::Signal(_), _) => {
                self.emit_branch(Opcode::JumpIfZero, [operand, 0], edges[0], edges[1], next_block)
            }
            (TerminatorKind::Branch, _) => {
                let fused = comparison.and_then(|inst| Some((Opcode::from_comparison(inst.op)?, &inst.args)));
                let ([jump_if, jump_unless], operands) = match fused {
                    Some((jumps, args)) => (jumps, [self.get_register(args[0])?, self.get_register(args[1])?]),
                    None => ([Opcode::JumpIfNonzero, Opcode::JumpIfZero], [operand, 0]),
                };
                if Some(edges[0].to) == next_block || self.unit.function[edges[1].to].cold {
                    self.emit_branch(jump_unless, operands, edges[1], edges[0], next_block)
                } else {
                    self.emit_branch(jump_if, operands, edges[0], edges[1], next_block)
                }
            }
            (TerminatorKind::Switch(values), _) => {
                let registers = self.first_case_registers[block.index()]..;
                let cases = values.iter().zip(registers).zip(edges);
                let mut cases: Vec<_> = cases.map(|((&value, register), &edge)| (value, register, edge)).collect();
                cases.sort_by_key(|&(value, ..)| value);
                self.emit_binary_search(operand, &cases, edges[values.len()], next_block)
            }
            (TerminatorKind::Leave | TerminatorKind::Return, _) if terminator.args.len() > 1 => {
                Err(BackendError::IllegalPayload)
            }
            (TerminatorKind::Leave | TerminatorKind::Return, _) => {
                self.emit(Opcode::Return, 0, operand, 0);
                Ok(())
            }
        }
    }

    /// Emits a search for `operand` among `cases`, which are sorted by value.
    fn emit_binary_search(
        &mut self,
        operand: Register,
        cases: &[SwitchCase<'_>],
        default: &Edge,
        next_block: Option<BlockId>,
    ) -> Result<(), BackendError> {
        match cases {
            [] => self.emit_edge(default, next_block),
            &[(_, case, edge)] => self.emit_branch(Opcode::JumpIfIEqual, [operand, case], edge, default, next_block),
            _ => {
                let (lower_cases, upper_cases) = cases.split_at(cases.len() / 2);
                let jump_index = self.emit(Opcode::JumpIfIBelow, 0, operand, upper_cases[0].1);
                self.emit_binary_search(operand, upper_cases, default, None)?;
                self.patch_jump(jump_index);
                self.emit_binary_search(operand, lower_cases, default, next_block)
            }
        }
    }

    /// Emits the conditional jump `opcode`, which takes the edge `taken` if its condition is true and else `not_taken`.
    fn emit_branch(
        &mut self,
        opcode: Opcode,
        [lhs, rhs]: [Register; 2],
        taken: &Edge,
        not_taken: &Edge,
        next_block: Option<BlockId>,
    ) -> Result<(), BackendError> {
        let jump_index = self.emit(opcode, taken.to.0, lhs, rhs);
        if taken.args.is_empty() {
            self.unresolved_jumps.push(jump_index);
            return self.emit_edge(not_taken, next_block);
        }
        self.emit_edge(not_taken, None)?;
        self.patch_jump(jump_index);
        self.emit_edge(taken, next_block)
    }

    /// Emits the parallel move of the arguments of `edge`, then a jump unless `edge` leads to `next_block`.
    /// An edge to a block that only returns becomes a return.
    fn emit_edge(&mut self, edge: &Edge, next_block: Option<BlockId>) -> Result<(), BackendError> {
        let destination_block = &self.unit.function[edge.to];
        let bindings = destination_block.params.iter().zip(&edge.args);
        if let ([], [], &[signal]) =
            (&destination_block.insts[..], &destination_block.end.edges[..], &destination_block.end.args[..])
        {
            let signal = bindings.clone().find(|&(&param, _)| param == signal).map_or(signal, |(_, &arg)| arg);
            self.emit(Opcode::Return, 0, self.get_register(signal)?, 0);
            return Ok(());
        }
        let mut moves = Vec::with_capacity(edge.args.len());
        for (&param, &arg) in bindings.filter(|&(&param, _)| self.use_counts[param] > 0) {
            moves.push((self.get_register(param)?, self.get_register(arg)?));
        }
        moves.retain(|(destination, source)| destination != source);
        // A block's parameters have ascending registers.
        let is_overwritten = |source| moves.binary_search_by_key(source, |&(destination, _)| destination).is_ok();
        if moves.iter().any(|(_, source)| is_overwritten(source)) {
            for (temporary, (_, source)) in (self.first_temporary..).zip(&mut moves) {
                self.emit(Opcode::MOVE, temporary, std::mem::replace(source, temporary), 0);
            }
        }
        for (destination, source) in moves {
            self.emit(Opcode::MOVE, destination, source, 0);
        }
        if next_block != Some(edge.to) {
            let jump_index = self.emit(Opcode::Jump, edge.to.0, 0, 0);
            self.unresolved_jumps.push(jump_index);
        }
        Ok(())
    }
}
