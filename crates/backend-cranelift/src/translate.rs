//! Translates a unit to Cranelift IR.
//!
//! `loop.begin` becomes a header block and `loop.end` an exit block, each with block parameters. `loop.iter` is a copy.
//! `loop.branch` becomes a jump, or a branch on the signal's tag in which the exit is cold.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use loopsignal_mir::{AliasClass, BackendError, BlockId, Edge, Inst, Op, Signal, TerminatorKind, Type, Unit, Val};
use smallvec::SmallVec;

const _: () = assert!(Signal::Continue as u64 == 0, "`loop.branch` tests the tag against zero");

/// The most cases of a switch for which comparisons are faster than a jump table.
const MAX_COMPARED_CASES: usize = 4;
/// Bounds the size of a jump table, relative to the number of cases.
const MAX_TABLE_ENTRIES_PER_CASE: u128 = 64;

/// The operands of an instruction or an edge.
type Operands<T> = SmallVec<T, 4>;

struct Translator<'a> {
    unit: &'a Unit<'a>,
    builder: FunctionBuilder<'a>,
    /// The Cranelift block of each MIR block.
    blocks: Vec<ir::Block>,
    /// The Cranelift value of each MIR value that has been defined.
    values: Vec<Option<ir::Value>>,
    vm_context: ir::Value,
    /// The signatures that the function has imported.
    signatures: Vec<(ir::Signature, ir::SigRef)>,
    /// The blocks that [`Translator::split_edge`] has created for the current terminator, with their edges.
    split_edges: Vec<(ir::Block, &'a Edge)>,
}

fn translate_type(ty: Type) -> ir::Type {
    match ty {
        Type::Bool => I8,
        Type::Int | Type::Signal => I64,
        Type::Float | Type::Value => F64,
    }
}

fn create_signature(
    call_conv: CallConv,
    params: impl IntoIterator<Item = ir::Type>,
    result: Option<ir::Type>,
) -> ir::Signature {
    let params = params.into_iter().map(AbiParam::new).collect();
    ir::Signature { params, returns: result.into_iter().map(AbiParam::new).collect(), call_conv }
}

fn get_memory_flags(region: AliasClass) -> MemFlagsData {
    let flags = MemFlagsData::trusted();
    if region == AliasClass::Fixed { flags.with_readonly(true).with_can_move(true) } else { flags }
}

/// Builds `unit` in `output`, which must be empty.
pub(crate) fn translate_unit(
    unit: &Unit<'_>,
    isa: &dyn TargetIsa,
    output: &mut ir::Function,
) -> Result<(), BackendError> {
    let function = &unit.function;
    let params = [I64, I64].into_iter().chain(function.params().iter().map(|_| F64));
    output.signature = create_signature(isa.default_call_conv(), params, Some(I64));
    output.name = ir::UserFuncName::user(0, unit.id);

    let mut builder_context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(output, &mut builder_context);
    let blocks: Vec<_> = function.blocks.iter().map(|_| builder.create_block()).collect();
    let [vm_context, _unit_id] = [I64; 2].map(|ty| builder.append_block_param(blocks[0], ty));
    let mut values = vec![None; function.value_count()];
    for (block, &translated) in function.blocks.iter().zip(&blocks) {
        for &param in &block.params {
            values[param.index()] =
                Some(builder.append_block_param(translated, translate_type(function.type_of(param))));
        }
        if block.cold && translated != blocks[0] {
            builder.set_cold_block(translated);
        }
    }

    let mut translator =
        Translator { unit, builder, blocks, values, vm_context, signatures: Vec::new(), split_edges: Vec::new() };
    function.block_ids().try_for_each(|block| translator.translate_block(block))?;
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    Ok(())
}

impl<'a> Translator<'a> {
    fn translate_block(&mut self, block: BlockId) -> Result<(), BackendError> {
        self.builder.switch_to_block(self.blocks[block.index()]);
        for inst in &self.unit.function[block].insts {
            let translated = self.translate_inst(inst)?;
            if let Some(result) = inst.result {
                self.values[result.index()] = translated;
            }
        }
        self.translate_terminator(block)?;
        for (split_block, edge) in std::mem::take(&mut self.split_edges) {
            self.builder.switch_to_block(split_block);
            self.emit_jump(edge)?;
        }
        Ok(())
    }

    /// Returns the Cranelift value of `value`. A constant is materialized at each use.
    fn use_value(&mut self, value: Val) -> Result<ir::Value, BackendError> {
        let function = &self.unit.function;
        match (function.bits_of(value), translate_type(function.type_of(value))) {
            (Some(bits), F64) => Ok(self.builder.ins().f64const(Ieee64::with_bits(bits))),
            (Some(bits), ty) => Ok(self.builder.ins().iconst(ty, bits.cast_signed())),
            (None, _) => self.values[value.index()].ok_or(BackendError::UndefinedValue(value)),
        }
    }

    fn translate_inst(&mut self, inst: &Inst) -> Result<Option<ir::Value>, BackendError> {
        let args = inst.args.iter().map(|&arg| self.use_value(arg)).collect::<Result<Operands<_>, _>>()?;
        let ins = self.builder.ins();
        Ok(Some(match (inst.op, &args[..]) {
            (Op::Iter(_), operands) => return Ok(operands.first().copied()),
            (Op::FAdd, &[lhs, rhs]) => ins.fadd(lhs, rhs),
            (Op::FSub, &[lhs, rhs]) => ins.fsub(lhs, rhs),
            (Op::FMul, &[lhs, rhs]) => ins.fmul(lhs, rhs),
            (Op::FDiv, &[lhs, rhs]) => ins.fdiv(lhs, rhs),
            (Op::FFloor, &[operand]) => ins.floor(operand),
            (Op::FCeil, &[operand]) => ins.ceil(operand),
            (Op::FSqrt, &[operand]) => ins.sqrt(operand),
            (Op::FAbs, &[operand]) => ins.fabs(operand),
            (Op::FLess, &[lhs, rhs]) => ins.fcmp(FloatCC::LessThan, lhs, rhs),
            (Op::FEqual, &[lhs, rhs]) => ins.fcmp(FloatCC::Equal, lhs, rhs),
            (Op::FOrdered, &[lhs, rhs]) => ins.fcmp(FloatCC::Ordered, lhs, rhs),
            (Op::Truncate, &[operand]) => ins.fcvt_to_sint_sat(I64, operand),
            (Op::ToFloat, &[operand]) => ins.fcvt_from_sint(F64, operand),
            (Op::Bits, &[operand]) => ins.bitcast(I64, MemFlagsData::new(), operand),
            (Op::IAdd, &[lhs, rhs]) => ins.iadd(lhs, rhs),
            (Op::ISub, &[lhs, rhs]) => ins.isub(lhs, rhs),
            (Op::IMul, &[lhs, rhs]) => ins.imul(lhs, rhs),
            (Op::UDiv, &[lhs, rhs]) => ins.udiv(lhs, rhs),
            (Op::URem, &[lhs, rhs]) => ins.urem(lhs, rhs),
            (Op::IRem, &[lhs, rhs]) => ins.srem(lhs, rhs),
            (Op::Shl, &[lhs, rhs]) => ins.ishl(lhs, rhs),
            (Op::Shr, &[lhs, rhs]) => ins.ushr(lhs, rhs),
            (Op::Sar, &[lhs, rhs]) => ins.sshr(lhs, rhs),
            (Op::ILess, &[lhs, rhs]) => ins.icmp(IntCC::SignedLessThan, lhs, rhs),
            (Op::IBelow, &[lhs, rhs]) => ins.icmp(IntCC::UnsignedLessThan, lhs, rhs),
            (Op::IEqual, &[lhs, rhs]) => ins.icmp(IntCC::Equal, lhs, rhs),
            (Op::And, &[lhs, rhs]) => ins.band(lhs, rhs),
            (Op::Or, &[lhs, rhs]) => ins.bor(lhs, rhs),
            (Op::Xor, &[lhs, rhs]) => ins.bxor(lhs, rhs),
            (Op::Not, &[operand]) => ins.icmp_imm_u(IntCC::Equal, operand, 0),
            (Op::Select, &[condition, if_true, if_false]) => ins.select(condition, if_true, if_false),
            (Op::Context, []) => self.vm_context,
            (Op::Stack, []) => ins.get_stack_pointer(I64),
            (Op::LoadInt(region, offset), &[base]) => ins.load(I64, get_memory_flags(region), base, offset),
            (Op::LoadFloat(region, offset), &[base]) => ins.load(F64, get_memory_flags(region), base, offset),
            (Op::Store(region, offset), &[base, value]) => {
                ins.store(get_memory_flags(region), value, base, offset);
                return Ok(None);
            }
            (Op::LoadItem(region), &[base, index]) => {
                let address = self.emit_item_address(base, index);
                self.builder.ins().load(F64, get_memory_flags(region), address, 0)
            }
            (Op::StoreItem(region), &[base, index, item]) => {
                let address = self.emit_item_address(base, index);
                self.builder.ins().store(get_memory_flags(region), item, address, 0);
                return Ok(None);
            }
            (Op::Increment(offset), &[base]) => {
                let count = ins.load(I64, MemFlagsData::trusted(), base, offset);
                let one = self.builder.ins().iconst(I64, 1);
                let incremented = self.builder.ins().iadd(count, one);
                self.builder.ins().store(MemFlagsData::trusted(), incremented, base, offset);
                return Ok(None);
            }
            (Op::Runtime(import), _) => {
                let result_type = self.unit.imports[import.index()].signature.result;
                return Ok(self.emit_call(self.unit.tables.import(import.0), args, result_type));
            }
            (Op::CallUnit(unit_id), _) => return Ok(self.emit_unit_call(unit_id, args)),
            (Op::CallSelf, _) => return Ok(self.emit_unit_call(self.unit.id, args)),
            (op, _) => return Err(BackendError::IllegalOperation(op)),
        }))
    }

    fn emit_item_address(&mut self, base: ir::Value, index: ir::Value) -> ir::Value {
        let shift = self.builder.ins().iconst(I64, i64::from(F64.bytes().ilog2()));
        let offset = self.builder.ins().ishl(index, shift);
        self.builder.ins().iadd(base, offset)
    }

    fn emit_unit_call(&mut self, unit_id: u32, mut args: Operands<ir::Value>) -> Option<ir::Value> {
        args.insert(0, self.builder.ins().iconst(I64, i64::from(unit_id)));
        self.emit_call(self.unit.tables.code(unit_id), args, Some(Type::Signal))
    }

    /// Calls the function whose address is at `table_offset` in the context. Booleans are zero-extended to 64 bits.
    fn emit_call(
        &mut self,
        table_offset: i32,
        mut args: Operands<ir::Value>,
        result_type: Option<Type>,
    ) -> Option<ir::Value> {
        args.insert(0, self.vm_context);
        for arg in &mut args {
            if self.builder.func.dfg.value_type(*arg) == I8 {
                *arg = self.builder.ins().uextend(I64, *arg);
            }
        }
        let function = &*self.builder.func;
        let params = args.iter().map(|&arg| function.dfg.value_type(arg));
        let signature = create_signature(function.signature.call_conv, params, result_type.map(translate_type));
        let signature = self.import_signature(signature);
        let callee = self.builder.ins().load(I64, MemFlagsData::trusted(), self.vm_context, table_offset);
        let call = self.builder.ins().call_indirect(signature, callee, &args);
        self.builder.inst_results(call).first().copied()
    }

    fn import_signature(&mut self, signature: ir::Signature) -> ir::SigRef {
        if let Some(&(_, reference)) = self.signatures.iter().find(|(imported, _)| *imported == signature) {
            return reference;
        }
        let reference = self.builder.import_signature(signature.clone());
        self.signatures.push((signature, reference));
        reference
    }

    fn translate_terminator(&mut self, block: BlockId) -> Result<(), BackendError> {
        let block = &self.unit.function[block];
        let edges = &block.end.edges[..];
        match (&block.end.kind, edges) {
            (TerminatorKind::Jump, _) | (TerminatorKind::Signal(_), [_]) => self.emit_jump(&edges[0])?,
            (TerminatorKind::Signal(_), _) => {
                let signal = self.use_value(block.end.args[0])?;
                let (header, header_args) = self.translate_edge(&edges[0])?;
                let exit = self.split_edge(&edges[1], true);
                self.builder.ins().brif(signal, exit, &[], header, &header_args);
            }
            (TerminatorKind::Branch, _) => {
                let condition = self.use_value(block.end.args[0])?;
                let (then_block, then_args) = self.translate_edge(&edges[0])?;
                let (else_block, else_args) = self.translate_edge(&edges[1])?;
                self.builder.ins().brif(condition, then_block, &then_args, else_block, &else_args);
            }
            (TerminatorKind::Switch(cases), _) => self.emit_switch(block.end.args[0], cases, edges, block.cold)?,
            (TerminatorKind::Leave | TerminatorKind::Return, _) => {
                let &[signal] = &block.end.args[..] else { return Err(BackendError::IllegalPayload) };
                let signal = self.use_value(signal)?;
                self.builder.ins().return_(&[signal]);
            }
        }
        Ok(())
    }

    fn translate_edge(&mut self, edge: &Edge) -> Result<(ir::Block, Operands<BlockArg>), BackendError> {
        let args = edge.args.iter().map(|&arg| self.use_value(arg).map(BlockArg::from)).collect::<Result<_, _>>()?;
        Ok((self.blocks[edge.to.index()], args))
    }

    fn emit_jump(&mut self, edge: &Edge) -> Result<(), BackendError> {
        let (destination, args) = self.translate_edge(edge)?;
        self.builder.ins().jump(destination, &args);
        Ok(())
    }

    /// Returns a new block without parameters that takes `edge`. [`Translator::translate_block`] fills it.
    fn split_edge(&mut self, edge: &'a Edge, is_cold: bool) -> ir::Block {
        let block = self.builder.create_block();
        if is_cold || self.unit.function[edge.to].cold {
            self.builder.set_cold_block(block);
        }
        self.split_edges.push((block, edge));
        block
    }

    fn emit_switch(
        &mut self,
        operand: Val,
        cases: &[u64],
        edges: &'a [Edge],
        is_cold: bool,
    ) -> Result<(), BackendError> {
        let operand = self.use_value(operand)?;
        // `Switch` passes no block arguments.
        let get_destination = |edge: &'a Edge| {
            if edge.args.is_empty() { self.blocks[edge.to.index()] } else { self.split_edge(edge, is_cold) }
        };
        let destinations = Vec::from_iter(edges.iter().map(get_destination));
        let default = destinations[cases.len()];
        let entries = Vec::from_iter(cases.iter().map(|&case| u128::from(case)).zip(destinations));
        // `Switch` emits a jump table for any two consecutive cases, so a few cases each get a `Switch` of their own.
        let compared_count = if cases.len() <= MAX_COMPARED_CASES { cases.len().saturating_sub(1) } else { 0 };
        for entry in entries[..compared_count].chunks(1) {
            let next_block = self.builder.create_block();
            create_switch(entry, default).emit(&mut self.builder, operand, next_block);
            self.builder.switch_to_block(next_block);
        }
        create_switch(&entries[compared_count..], default).emit(&mut self.builder, operand, default);
        Ok(())
    }
}

/// Returns a switch with `entries`. If they are dense, the gaps lead to `default`, which makes one jump table of them.
fn create_switch(entries: &[(u128, ir::Block)], default: ir::Block) -> Switch {
    let mut switch = Switch::new();
    entries.iter().for_each(|&(case, destination)| switch.set_entry(case, destination));
    let cases = entries.iter().map(|&(case, _)| case);
    if let (Some(min), Some(max)) = (cases.clone().min(), cases.max())
        && max - min <= MAX_TABLE_ENTRIES_PER_CASE * entries.len() as u128
    {
        for case in min..max {
            if !switch.entries().contains_key(&case) {
                switch.set_entry(case, default);
            }
        }
    }
    switch
}
