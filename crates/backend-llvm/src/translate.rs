//! Translates units to LLVM IR.
//!
//! `loop.begin` becomes a header block and `loop.end` an exit block, each with phis. `loop.iter` is a copy.
//! `loop.branch` becomes a jump, or a switch on the signal's tag that is weighted towards `Continue`.

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, PointerType};
use inkwell::values::BasicValueEnum::{FloatValue as Float, IntValue as Int};
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, FloatValue, FunctionValue, InstructionValue,
    InstructionValueError, IntValue, PhiValue, PointerValue,
};
use inkwell::{AddressSpace, FloatPredicate, GlobalVisibility, IntPredicate};
use loopsignal_mir::{
    AliasClass, BackendError, BlockId, Cost, Edge, Inst, Op, Purity, Signal, SourceLocation, TerminatorKind, Type,
    Unit, Val,
};

use crate::annotations::{Annotations, CONTINUE_WEIGHT, DereferenceableBytes, HOT_WEIGHT, WORD_SIZE};
use crate::debug_info::DebugInfo;

#[derive(Debug, thiserror::Error)]
enum TranslationError {
    #[error(transparent)]
    Unit(#[from] BackendError),
    #[error(transparent)]
    Builder(#[from] BuilderError),
    #[error(transparent)]
    Annotation(#[from] InstructionValueError),
}

type Translated<T> = Result<T, TranslationError>;

pub(crate) fn get_symbol_name(unit: &Unit<'_>) -> String {
    format!("unit{}", unit.id)
}

/// Returns a module for `machine` with one function for each of `units`.
pub(crate) fn translate_units<'ctx>(
    context: &'ctx Context,
    machine: &TargetMachine,
    units: &[Unit<'_>],
    has_debug_info: bool,
) -> Result<Module<'ctx>, BackendError> {
    let module = context.create_module("unit");
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    let is_x86_64 = machine.get_target().get_name() == c"x86-64";
    let debug_info = has_debug_info.then(|| DebugInfo::new(context, &module));
    for unit in units {
        let translate = || Translator::new(context, &module, unit, is_x86_64)?.translate_function(debug_info.as_ref());
        translate().map_err(|error| match error {
            TranslationError::Unit(error) => error,
            error => BackendError::Codegen(error.to_string()),
        })?;
    }
    if let Some(debug_info) = debug_info {
        debug_info.finalize();
    }
    Ok(module)
}

fn translate_type(context: &Context, ty: Type) -> BasicTypeEnum<'_> {
    match ty {
        Type::Bool => context.bool_type().into(),
        Type::Int | Type::Signal => context.i64_type().into(),
        Type::Float | Type::Value => context.f64_type().into(),
    }
}

/// The translation of a MIR block.
struct TranslatedBlock<'ctx> {
    block: BasicBlock<'ctx>,
    phis: Vec<PhiValue<'ctx>>,
    /// The block whose terminator last added incoming values to `phis`.
    last_predecessor: Option<BlockId>,
}

struct Translator<'a, 'ctx> {
    context: &'ctx Context,
    module: &'a Module<'ctx>,
    builder: Builder<'ctx>,
    annotations: Annotations<'ctx>,
    is_x86_64: bool,
    unit: &'a Unit<'a>,
    definition: FunctionValue<'ctx>,
    vm_context: PointerValue<'ctx>,
    dereferenceable: DereferenceableBytes,
    blocks: Vec<TranslatedBlock<'ctx>>,
    /// The LLVM value of each MIR value that has been defined.
    values: Vec<Option<BasicValueEnum<'ctx>>>,
    /// The pointer that an integer value was cast from. Accesses through it keep their provenance and annotations.
    pointers: Vec<Option<PointerValue<'ctx>>>,
}

impl<'a, 'ctx> Translator<'a, 'ctx> {
    /// Adds the function of `unit` to `module`, with its blocks and phis.
    fn new(context: &'ctx Context, module: &'a Module<'ctx>, unit: &'a Unit<'a>, is_x86_64: bool) -> Translated<Self> {
        let function = &unit.function;
        let mut param_types: Vec<BasicMetadataTypeEnum<'_>> =
            vec![context.ptr_type(AddressSpace::default()).into(), context.i64_type().into()];
        param_types.resize(2 + function.params().len(), context.f64_type().into());
        let definition =
            module.add_function(&get_symbol_name(unit), context.i64_type().fn_type(&param_types, false), None);
        definition.as_global_value().set_visibility(GlobalVisibility::Hidden);

        let (annotations, dereferenceable) = (Annotations::new(context), DereferenceableBytes::new(function));
        for (location, attribute) in [
            (AttributeLoc::Function, annotations.create_attribute("nounwind", 0)),
            (AttributeLoc::Function, context.create_string_attribute("probe-stack", "inline-asm")),
            (AttributeLoc::Function, context.create_string_attribute("name", &function.name)),
            (AttributeLoc::Param(0), annotations.create_attribute("align", WORD_SIZE.into())),
            (AttributeLoc::Param(0), annotations.create_attribute("dereferenceable", dereferenceable.vm_context)),
        ] {
            definition.add_attribute(location, attribute);
        }

        let params = definition.get_params();
        let vm_context = params[0].into_pointer_value();
        vm_context.set_name("context");
        let mut values = vec![None; function.value_count()];
        for (param, &translated) in function.params().iter().zip(&params[2..]) {
            values[param.index()] = Some(translated);
        }
        let (builder, mut blocks) = (context.create_builder(), Vec::new());
        for id in function.block_ids() {
            let (block, mut phis) = (context.append_basic_block(definition, ""), Vec::new());
            builder.position_at_end(block);
            for &param in function[id].params.iter().filter(|_| id != BlockId(0)) {
                let phi = builder.build_phi(translate_type(context, function.type_of(param)), "")?;
                values[param.index()] = Some(phi.as_basic_value());
                phis.push(phi);
            }
            blocks.push(TranslatedBlock { block, phis, last_predecessor: None });
        }
        let pointers = vec![None; values.len()];
        Ok(Self {
            context,
            module,
            builder,
            annotations,
            is_x86_64,
            unit,
            definition,
            vm_context,
            dereferenceable,
            blocks,
            values,
            pointers,
        })
    }

    fn translate_function(mut self, debug_info: Option<&DebugInfo<'ctx>>) -> Translated<()> {
        let function = &self.unit.function;
        let scopes = debug_info.map(|debug_info| (debug_info, debug_info.create_scopes(function, self.definition)));
        for block in function.block_ids() {
            let set_origin = |builder: &Builder<'ctx>, origin| {
                if let Some((debug_info, scopes)) = &scopes {
                    builder.set_current_debug_location(debug_info.create_location(origin, scopes[block.index()]));
                }
            };
            self.builder.position_at_end(self.blocks[block.index()].block);
            set_origin(&self.builder, SourceLocation::default());
            for inst in &function[block].insts {
                set_origin(&self.builder, inst.origin);
                let translated = self.translate_inst(inst)?;
                if let (Some(result), Some(translated)) = (inst.result, translated) {
                    self.define_value(result, translated)?;
                }
            }
            self.translate_terminator(block)?;
        }
        Ok(())
    }

    fn pointer_type(&self) -> PointerType<'ctx> {
        self.context.ptr_type(AddressSpace::default())
    }

    fn create_int(&self, bits: u64) -> IntValue<'ctx> {
        self.context.i64_type().const_int(bits, false)
    }

    fn define_value(&mut self, value: Val, mut translated: BasicValueEnum<'ctx>) -> Translated<()> {
        if let BasicValueEnum::PointerValue(pointer) = translated {
            self.pointers[value.index()] = Some(pointer);
            translated = self.builder.build_ptr_to_int(pointer, self.context.i64_type(), "")?.into();
        }
        self.values[value.index()] = Some(translated);
        Ok(())
    }

    fn use_value(&self, value: Val) -> Translated<BasicValueEnum<'ctx>> {
        let Some(bits) = self.unit.function.bits_of(value) else {
            return Ok(self.values[value.index()].ok_or(BackendError::UndefinedValue(value))?);
        };
        Ok(match translate_type(self.context, self.unit.function.type_of(value)) {
            BasicTypeEnum::IntType(ty) => ty.const_int(bits, false).into(),
            // The cast folds to a constant with exactly these bits, which matters for NaN-boxed values.
            ty => self.builder.build_bit_cast(self.create_int(bits), ty, "")?,
        })
    }

    fn translate_inst(&mut self, inst: &Inst) -> Translated<Option<BasicValueEnum<'ctx>>> {
        let args = inst.args.iter().map(|&arg| self.use_value(arg)).collect::<Translated<Vec<_>>>()?;
        let (builder, int_type, float_type) = (&self.builder, self.context.i64_type(), self.context.f64_type());
        Ok(Some(match (inst.op, &args[..]) {
            (Op::Iter(_), operands) => return Ok(operands.first().copied()),
            (Op::FAdd, &[Float(lhs), Float(rhs)]) => builder.build_float_add(lhs, rhs, "")?.into(),
            (Op::FSub, &[Float(lhs), Float(rhs)]) => builder.build_float_sub(lhs, rhs, "")?.into(),
            (Op::FMul, &[Float(lhs), Float(rhs)]) => builder.build_float_mul(lhs, rhs, "")?.into(),
            (Op::FDiv, &[Float(lhs), Float(rhs)]) => builder.build_float_div(lhs, rhs, "")?.into(),
            (Op::FFloor, _) => self.call_intrinsic("llvm.floor", &[float_type.into()], &args)?,
            (Op::FCeil, _) => self.call_intrinsic("llvm.ceil", &[float_type.into()], &args)?,
            (Op::FSqrt, _) => self.call_intrinsic("llvm.sqrt", &[float_type.into()], &args)?,
            (Op::FAbs, _) => self.call_intrinsic("llvm.fabs", &[float_type.into()], &args)?,
            (Op::FLess, &[Float(lhs), Float(rhs)]) => {
                builder.build_float_compare(FloatPredicate::OLT, lhs, rhs, "")?.into()
            }
            (Op::FEqual, &[Float(lhs), Float(rhs)]) => {
                builder.build_float_compare(FloatPredicate::OEQ, lhs, rhs, "")?.into()
            }
            (Op::FOrdered, &[Float(lhs), Float(rhs)]) => {
                builder.build_float_compare(FloatPredicate::ORD, lhs, rhs, "")?.into()
            }
            (Op::Truncate, &[Float(operand)]) => self.emit_truncate(operand)?,
            (Op::ToFloat, &[Int(operand)]) => builder.build_signed_int_to_float(operand, float_type, "")?.into(),
            (Op::Bits, &[operand]) => builder.build_bit_cast(operand, int_type, "")?,
            (Op::IAdd, &[Int(lhs), Int(rhs)]) => builder.build_int_add(lhs, rhs, "")?.into(),
            (Op::ISub, &[Int(lhs), Int(rhs)]) => builder.build_int_sub(lhs, rhs, "")?.into(),
            (Op::IMul, &[Int(lhs), Int(rhs)]) => builder.build_int_mul(lhs, rhs, "")?.into(),
            (Op::UDiv, &[Int(lhs), Int(rhs)]) => builder.build_int_unsigned_div(lhs, rhs, "")?.into(),
            (Op::URem, &[Int(lhs), Int(rhs)]) => builder.build_int_unsigned_rem(lhs, rhs, "")?.into(),
            (Op::IRem, &[Int(lhs), Int(rhs)]) => builder.build_int_signed_rem(lhs, rhs, "")?.into(),
            (Op::Shl, &[Int(lhs), Int(rhs)]) => builder.build_left_shift(lhs, rhs, "")?.into(),
            (Op::Shr, &[Int(lhs), Int(rhs)]) => builder.build_right_shift(lhs, rhs, false, "")?.into(),
            (Op::Sar, &[Int(lhs), Int(rhs)]) => builder.build_right_shift(lhs, rhs, true, "")?.into(),
            (Op::ILess, &[Int(lhs), Int(rhs)]) => builder.build_int_compare(IntPredicate::SLT, lhs, rhs, "")?.into(),
            (Op::IBelow, &[Int(lhs), Int(rhs)]) => builder.build_int_compare(IntPredicate::ULT, lhs, rhs, "")?.into(),
            (Op::IEqual, &[Int(lhs), Int(rhs)]) => builder.build_int_compare(IntPredicate::EQ, lhs, rhs, "")?.into(),
            (Op::And, &[Int(lhs), Int(rhs)]) => builder.build_and(lhs, rhs, "")?.into(),
            (Op::Or, &[Int(lhs), Int(rhs)]) => builder.build_or(lhs, rhs, "")?.into(),
            (Op::Xor, &[Int(lhs), Int(rhs)]) => builder.build_xor(lhs, rhs, "")?.into(),
            (Op::Not, &[Int(operand)]) => builder.build_not(operand, "")?.into(),
            (Op::Select, &[Int(condition), if_true, if_false]) => {
                let selected = builder.build_select(condition, if_true, if_false, "")?;
                // A select of constants folds to a constant.
                if let Some(select) = selected.as_instruction_value() {
                    self.annotations.attach(select, "unpredictable", &[])?;
                }
                selected
            }
            (Op::Context, []) => self.vm_context.into(),
            (Op::Stack, []) => self.call_intrinsic("llvm.stacksave", &[self.pointer_type().into()], &[])?,
            (Op::LoadInt(AliasClass::Fixed, offset), [_]) => self.emit_fixed_load(inst, offset)?,
            (Op::LoadInt(region, offset), [_]) => {
                self.emit_load(int_type, self.use_pointer(inst.args[0])?, offset, region)?.0
            }
            (Op::LoadFloat(region, offset), [_]) => {
                self.emit_load(float_type, self.use_pointer(inst.args[0])?, offset, region)?.0
            }
            (Op::Store(region, offset), &[_, value]) => {
                return self.emit_store(self.use_pointer(inst.args[0])?, offset, value, region);
            }
            (Op::LoadItem(region), &[_, Int(index)]) => {
                self.emit_load(float_type, self.emit_item_address(inst.args[0], index)?, 0, region)?.0
            }
            (Op::StoreItem(region), &[_, Int(index), item]) => {
                return self.emit_store(self.emit_item_address(inst.args[0], index)?, 0, item, region);
            }
            (Op::Increment(offset), [_]) => {
                let base = self.use_pointer(inst.args[0])?;
                let count = self.emit_load(int_type, base, offset, AliasClass::Scratch)?.0.into_int_value();
                let incremented = self.builder.build_int_add(count, self.create_int(1), "")?;
                return self.emit_store(base, offset, incremented.into(), AliasClass::Scratch);
            }
            (Op::Runtime(import), _) => {
                let (callee, import) =
                    (self.load_callee(self.unit.tables.import(import.0))?, &self.unit.imports[import.index()]);
                // LLVM deletes an unused call that has no effect, and its error with it.
                let purity =
                    if import.cost == Cost::Fallible { import.purity.max(Purity::Acts) } else { import.purity };
                return self.emit_call(callee, None, &args, import.signature.result, purity);
            }
            (Op::CallUnit(unit_id), _) => {
                let (callee, unit_id) =
                    (self.load_callee(self.unit.tables.code(unit_id))?, self.create_int(unit_id.into()));
                return self.emit_call(callee, Some(unit_id), &args, Some(Type::Signal), Purity::Stores);
            }
            (Op::CallSelf, _) => {
                // Only the lazy-compilation stub reads the unit id.
                let (callee, unit_id) = (self.definition.as_global_value().as_pointer_value(), int_type.get_poison());
                return self.emit_call(callee, Some(unit_id), &args, Some(Type::Signal), Purity::Stores);
            }
            (op, _) => return Err(BackendError::IllegalOperation(op).into()),
        }))
    }

    fn call_intrinsic(
        &self,
        name: &str,
        overload_types: &[BasicTypeEnum<'ctx>],
        args: &[BasicValueEnum<'ctx>],
    ) -> Translated<BasicValueEnum<'ctx>> {
        let declaration =
            Intrinsic::find(name).and_then(|intrinsic| intrinsic.get_declaration(self.module, overload_types));
        let declaration = declaration.ok_or_else(|| BackendError::UndefinedSymbol(name.to_owned()))?;
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        Ok(self
            .builder
            .build_call(declaration, &args, "")?
            .try_as_basic_value()
            .expect_basic("the intrinsic has a result"))
    }

    /// Converts `operand` to an integer with the target's own instruction. `fptosi` would return poison for NaN.
    fn emit_truncate(&self, operand: FloatValue<'ctx>) -> Translated<BasicValueEnum<'ctx>> {
        let float_type = operand.get_type();
        if !self.is_x86_64 {
            let overload_types = [self.context.i64_type().into(), float_type.into()];
            return self.call_intrinsic("llvm.fptosi.sat", &overload_types, &[operand.into()]);
        }
        let vector =
            self.builder.build_insert_element(float_type.vec_type(2).get_poison(), operand, self.create_int(0), "")?;
        self.call_intrinsic("llvm.x86.sse2.cvttsd2si64", &[], &[vector.into()])
    }

    fn use_pointer(&self, address: Val) -> Translated<PointerValue<'ctx>> {
        match self.pointers[address.index()] {
            Some(pointer) => Ok(pointer),
            None => {
                Ok(self.builder.build_int_to_ptr(self.use_value(address)?.into_int_value(), self.pointer_type(), "")?)
            }
        }
    }

    fn offset_pointer(&self, base: PointerValue<'ctx>, offset: i32) -> Translated<PointerValue<'ctx>> {
        let index = self.create_int(i64::from(offset).cast_unsigned());
        // SAFETY: one integer index is well formed for a `getelementptr` over `i8`.
        Ok(unsafe { self.builder.build_in_bounds_gep(self.context.i8_type(), base, &[index], "") }?)
    }

    fn emit_item_address(&self, items: Val, index: IntValue<'ctx>) -> Translated<PointerValue<'ctx>> {
        // SAFETY: one integer index is well formed for a `getelementptr` over `double`.
        Ok(unsafe {
            self.builder.build_in_bounds_gep(self.context.f64_type(), self.use_pointer(items)?, &[index], "")
        }?)
    }

    /// Translates a store, which has no result.
    fn emit_store(
        &mut self,
        base: PointerValue<'ctx>,
        offset: i32,
        value: BasicValueEnum<'ctx>,
        region: AliasClass,
    ) -> Translated<Option<BasicValueEnum<'ctx>>> {
        let store = self.builder.build_store(self.offset_pointer(base, offset)?, value)?;
        self.annotations.describe_access(store, region)?;
        Ok(None)
    }

    /// Returns the loaded value and the instruction that loads it.
    fn emit_load(
        &mut self,
        ty: impl BasicType<'ctx>,
        base: PointerValue<'ctx>,
        offset: i32,
        region: AliasClass,
    ) -> Translated<(BasicValueEnum<'ctx>, InstructionValue<'ctx>)> {
        let value = self.builder.build_load(ty, self.offset_pointer(base, offset)?, "")?;
        let load = value.as_instruction_value().expect("the builder does not fold loads");
        self.annotations.describe_access(load, region)?;
        Ok((value, load))
    }

    /// Translates `inst`, which loads a pointer that is constant while the function runs.
    fn emit_fixed_load(&mut self, inst: &Inst, offset: i32) -> Translated<BasicValueEnum<'ctx>> {
        let (pointer, load) =
            self.emit_load(self.pointer_type(), self.use_pointer(inst.args[0])?, offset, AliasClass::Fixed)?;
        self.annotations.attach(load, "invariant.load", &[])?;
        if let Some(size @ 1..) = inst.result.map(|result| self.dereferenceable.values[result.index()]) {
            self.annotations.attach(load, "dereferenceable", &[size])?;
            self.annotations.attach(load, "align", &[WORD_SIZE.into()])?;
        }
        Ok(pointer)
    }

    /// Loads the function address at `table_offset` in the context. The load is volatile, because tier-up changes
    /// the code table and because a hoisted address would occupy a register.
    fn load_callee(&mut self, table_offset: i32) -> Translated<PointerValue<'ctx>> {
        Ok(self
            .emit_load(self.pointer_type(), self.vm_context, table_offset, AliasClass::Volatile)?
            .0
            .into_pointer_value())
    }

    /// Calls `callee` with the context, `unit_id` if any, and `operands`. Booleans are zero-extended to 64 bits.
    fn emit_call(
        &self,
        callee: PointerValue<'ctx>,
        unit_id: Option<IntValue<'ctx>>,
        operands: &[BasicValueEnum<'ctx>],
        result_type: Option<Type>,
        purity: Purity,
    ) -> Translated<Option<BasicValueEnum<'ctx>>> {
        let mut args = vec![BasicValueEnum::from(self.vm_context)];
        args.extend(unit_id.map(Int));
        for &operand in operands {
            args.push(match operand {
                Int(operand) => {
                    self.builder.build_int_z_extend_or_bit_cast(operand, self.context.i64_type(), "")?.into()
                }
                operand => operand,
            });
        }
        let param_types: Vec<_> = args.iter().map(|arg| BasicMetadataTypeEnum::from(arg.get_type())).collect();
        let callee_type = match result_type {
            Some(ty) => translate_type(self.context, ty).fn_type(&param_types, false),
            None => self.context.void_type().fn_type(&param_types, false),
        };
        let args: Vec<_> = args.into_iter().map(BasicMetadataValueEnum::from).collect();
        let call = self.builder.build_indirect_call(callee_type, callee, &args, "")?;
        for attribute in self.annotations.create_call_attributes(purity) {
            call.add_attribute(AttributeLoc::Function, attribute);
        }
        Ok(call.try_as_basic_value().basic())
    }

    fn translate_terminator(&mut self, block: BlockId) -> Translated<()> {
        let function = &self.unit.function;
        let terminator = &function[block].end;
        let successors =
            terminator.edges.iter().map(|edge| self.translate_edge(block, edge)).collect::<Translated<Vec<_>>>()?;
        let get_operand = || self.use_value(terminator.args[0]).map(BasicValueEnum::into_int_value);
        let get_weights = |first: usize, second: usize| match [first, second]
            .map(|index| function[terminator.edges[index].to].cold)
        {
            [false, true] => Some([HOT_WEIGHT, 1]),
            [true, false] => Some([1, HOT_WEIGHT]),
            _ => None,
        };
        // The weights of a switch start with that of its default.
        let (instruction, weights) = match (&terminator.kind, &successors[..]) {
            (TerminatorKind::Jump, _) | (TerminatorKind::Signal(_), [_]) => {
                (self.builder.build_unconditional_branch(successors[0])?, None)
            }
            (TerminatorKind::Signal(_), _) => {
                let back_edge = (self.create_int(Signal::Continue as u64), successors[0]);
                (self.builder.build_switch(get_operand()?, successors[1], &[back_edge])?, Some([1, CONTINUE_WEIGHT]))
            }
            (TerminatorKind::Branch, _) => (
                self.builder.build_conditional_branch(get_operand()?, successors[0], successors[1])?,
                get_weights(0, 1),
            ),
            (TerminatorKind::Switch(values), _) => {
                let cases: Vec<_> =
                    values.iter().map(|&value| self.create_int(value)).zip(successors.iter().copied()).collect();
                let switch = self.builder.build_switch(get_operand()?, successors[cases.len()], &cases)?;
                (switch, if cases.len() == 1 { get_weights(1, 0) } else { None })
            }
            (TerminatorKind::Leave | TerminatorKind::Return, _) if terminator.args.len() > 1 => {
                return Err(BackendError::IllegalPayload.into());
            }
            (TerminatorKind::Leave | TerminatorKind::Return, _) => {
                (self.builder.build_return(Some(&get_operand()?))?, None)
            }
        };
        if let Some(weights) = weights {
            self.annotations.attach_branch_weights(instruction, &weights)?;
        }
        Ok(())
    }

    /// Adds the arguments of `edge`, which leaves `source`, to its destination's phis. Returns the block to branch to.
    fn translate_edge(&mut self, source: BlockId, edge: &Edge) -> Translated<BasicBlock<'ctx>> {
        let source_block = self.blocks[source.index()].block;
        let (mut predecessor, mut successor) = (source_block, self.blocks[edge.to.index()].block);
        // A phi has one value for each predecessor, so a second edge between the same two blocks is split.
        if !edge.args.is_empty() && self.blocks[edge.to.index()].last_predecessor.replace(source) == Some(source) {
            let split_block = self.context.insert_basic_block_after(source_block, "");
            self.builder.position_at_end(split_block);
            self.builder.build_unconditional_branch(successor)?;
            self.builder.position_at_end(source_block);
            (predecessor, successor) = (split_block, split_block);
        }
        for (phi, &arg) in self.blocks[edge.to.index()].phis.iter().zip(&edge.args) {
            phi.add_incoming(&[(&self.use_value(arg)?, predecessor)]);
        }
        Ok(successor)
    }
}
