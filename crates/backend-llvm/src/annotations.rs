//! The metadata and attributes that tell LLVM what the MIR guarantees.

use std::collections::HashMap;

use inkwell::attributes::Attribute;
use inkwell::context::Context;
use inkwell::values::{BasicMetadataValueEnum, InstructionValue, InstructionValueError, MetadataValue};
use loopsignal_mir::{AliasClass, Function, Op, Purity};

/// The size and alignment of every memory access.
pub(crate) const WORD_SIZE: u32 = 8;

/// The weight of an ordinary edge, where that of an edge to a cold block is 1.
pub(crate) const HOT_WEIGHT: u32 = 2000;
/// The weight of `Continue`, where that of leaving the loop is 1. It matches LLVM's estimate for a back edge.
pub(crate) const CONTINUE_WEIGHT: u32 = 31;

/// The `memory` attribute has a read bit and a write bit for each of the six kinds of location in `llvm/Support/ModRef.h`.
const READS_ANY_MEMORY: u64 = 0b01_01_01_01_01_01;
const READS_INACCESSIBLE_MEMORY: u64 = 0b01_00;
const WRITES_INACCESSIBLE_MEMORY: u64 = 0b10_00;

/// Creates the annotations of one module.
pub(crate) struct Annotations<'ctx> {
    context: &'ctx Context,
    tbaa_tags: HashMap<AliasClass, MetadataValue<'ctx>>,
}

impl<'ctx> Annotations<'ctx> {
    pub fn new(context: &'ctx Context) -> Self {
        Self { context, tbaa_tags: HashMap::new() }
    }

    pub fn create_attribute(&self, name: &str, value: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    /// Returns the attributes of a call with the effects `purity`. The runtime's state is LLVM's inaccessible memory.
    pub fn create_call_attributes(&self, purity: Purity) -> impl Iterator<Item = Attribute> {
        let (will_return, memory_effects) = match purity {
            Purity::Pure => (true, Some(0)),
            Purity::Observes => (true, Some(READS_INACCESSIBLE_MEMORY)),
            Purity::Loads => (true, Some(READS_ANY_MEMORY)),
            Purity::Acts => (false, Some(READS_ANY_MEMORY | WRITES_INACCESSIBLE_MEMORY)),
            Purity::Stores => (false, None),
        };
        [("nounwind", Some(0)), ("willreturn", will_return.then_some(0)), ("memory", memory_effects)]
            .into_iter()
            .filter_map(|(name, value)| Some(self.create_attribute(name, value?)))
    }

    /// Attaches the metadata `kind`, with `operands` as 64-bit integers, to `instruction`.
    pub fn attach(
        &self,
        instruction: InstructionValue<'ctx>,
        kind: &str,
        operands: &[u64],
    ) -> Result<(), InstructionValueError> {
        let operands: Vec<_> =
            operands.iter().map(|&operand| self.context.i64_type().const_int(operand, false).into()).collect();
        instruction.set_metadata(self.context.metadata_node(&operands), self.context.get_kind_id(kind))
    }

    /// Attaches the relative frequencies of its successors to `terminator`.
    pub fn attach_branch_weights(
        &self,
        terminator: InstructionValue<'ctx>,
        weights: &[u32],
    ) -> Result<(), InstructionValueError> {
        let mut operands = vec![self.context.metadata_string("branch_weights").into()];
        operands.extend(
            weights
                .iter()
                .map(|&weight| BasicMetadataValueEnum::from(self.context.i32_type().const_int(weight.into(), false))),
        );
        terminator.set_metadata(self.context.metadata_node(&operands), self.context.get_kind_id("prof"))
    }

    /// Marks the load or store `access` as aligned and as belonging to `region`, which is its TBAA type.
    pub fn describe_access(
        &mut self,
        access: InstructionValue<'ctx>,
        region: AliasClass,
    ) -> Result<(), InstructionValueError> {
        let context = self.context;
        let tag = self.tbaa_tags.entry(region).or_insert_with(|| {
            let root = context.metadata_node(&[context.metadata_string("alias classes").into()]);
            let offset = context.i64_type().const_zero().into();
            let ty = context.metadata_node(&[context.metadata_string(&region.to_string()).into(), root.into(), offset]);
            context.metadata_node(&[ty.into(), ty.into(), offset])
        });
        access.set_alignment(WORD_SIZE)?;
        access.set_volatile(region == AliasClass::Volatile)?;
        access.set_metadata(*tag, context.get_kind_id("tbaa"))
    }
}

/// The number of bytes that a function accesses at constant offsets from the context and from each `fixed` pointer.
///
/// Those bytes are valid on every path through the function, so LLVM may hoist loads of them above branches.
pub(crate) struct DereferenceableBytes {
    pub vm_context: u64,
    /// Indexed by the pointer's value.
    pub values: Vec<u64>,
}

impl DereferenceableBytes {
    pub fn new(function: &Function) -> Self {
        let mut values = vec![0; function.value_count()];
        for inst in function.insts() {
            if let Op::LoadInt(_, offset) | Op::LoadFloat(_, offset) | Op::Store(_, offset) = inst.op
                && let Ok(offset) = u64::try_from(offset)
            {
                let size = &mut values[inst.args[0].index()];
                *size = (offset + u64::from(WORD_SIZE)).max(*size);
            }
        }
        let contexts = function.insts().filter(|inst| inst.op == Op::Context).filter_map(|inst| inst.result);
        let vm_context = contexts.map(|value| values[value.index()]).fold(WORD_SIZE.into(), u64::max);
        Self { vm_context, values }
    }
}
