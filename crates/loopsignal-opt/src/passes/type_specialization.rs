//! Type specialization: removes the casts, dynamic type tests and comparisons that type inference has decided.

use scratch_value::Value;

use crate::rewrite::Replacements;
use loopsignal_mir::analysis::{AbstractValue, FunctionTypeInfo, TypeSet};
use loopsignal_mir::*;

/// Retypes each `Value` that is always a number as a `Float`, and replaces Scratch's operations with cheaper ones where
/// the operand types allow.
pub fn specialize_by_type(builder: &mut Builder<'_>, types: &FunctionTypeInfo) {
    for value in (0..builder.value_count() as u32).map(Val) {
        if builder.type_of(value) == Type::Value && builder.bits_of(value).is_none() && types.is_unboxed(value) {
            builder.set_type(value, Type::Float);
        }
    }
    let mut replacements = Replacements::default();
    for block in builder.block_ids() {
        builder.block = block;
        for mut inst in std::mem::take(&mut builder[block].insts) {
            builder.origin = inst.origin;
            replacements.resolve_all(&mut inst.args);
            match inst.result.and_then(|result| Some((result, specialize_inst(builder, types, &inst, result)?))) {
                Some((result, specialized)) => replacements.insert(result, specialized),
                None => builder.append(inst),
            }
        }
    }
    replacements.apply(builder);
}

fn specialize_inst(builder: &mut Builder<'_>, types: &FunctionTypeInfo, inst: &Inst, result: Val) -> Option<Val> {
    if matches!(inst.op, Op::Get(_) | Op::RestoreValue(..) | Op::RestoreFloat(..)) {
        return types.facts(builder, result).as_constant_number().map(|number| builder.float(number));
    }
    let (&lhs, &rhs) = inst.args.first().zip(inst.args.last())?;
    let (lhs_facts, rhs_facts) = (types.facts(builder, lhs), types.facts(builder, rhs));
    match inst.op {
        Op::ToNumber if lhs_facts.is_plain_number() => Some(lhs),
        Op::FFloor | Op::FCeil | Op::Round if !lhs_facts.may_be(TypeSet::FRACTION) => Some(lhs),
        Op::ToBool if lhs_facts.is_plain_number() => {
            let zero = builder.op_float(Op::FEqual, lhs, 0.0);
            Some(builder.op(Op::Not, &[zero]))
        }
        Op::ToBool if lhs_facts.kinds == TypeSet::BOOL => {
            let bits = builder.op(Op::Bits, &[lhs]);
            Some(builder.op_int(Op::IEqual, bits, Value::TRUE.to_bits() as i64))
        }
        Op::Less | Op::FLess | Op::Equal | Op::FEqual
            if let Some(outcome) = compare_ranges(inst.op, lhs_facts, rhs_facts) =>
        {
            Some(builder.bool(outcome))
        }
        Op::Less | Op::Equal => {
            // A literal such as `0x80` compares as a number if the other operand is numeric.
            let [lhs_number, rhs_number] = [lhs, rhs].map(|operand| {
                let number = builder.module.heap.numeric(builder.literal_of(operand)?);
                number.is_finite().then(|| builder.float(number))
            });
            let op = if inst.op == Op::Less { Op::FLess } else { Op::FEqual };
            match (lhs_number, rhs_number) {
                _ if (lhs_number.is_some() || lhs_facts.is_plain_number())
                    && (rhs_number.is_some() || rhs_facts.is_plain_number()) =>
                {
                    Some(builder.op(op, &[lhs_number.unwrap_or(lhs), rhs_number.unwrap_or(rhs)]))
                }
                // A boolean also equals the string `true` or `false`, which is not numeric.
                _ if (lhs_number.is_some() && lhs_facts.may_be(TypeSet::BOOL))
                    || (rhs_number.is_some() && rhs_facts.may_be(TypeSet::BOOL)) =>
                {
                    None
                }
                (Some(number), None) if op == Op::FEqual => {
                    Some(emit_equals_number(builder, rhs, rhs_facts.is_number_or_empty(), number))
                }
                (None, Some(number)) if op == Op::FEqual => {
                    Some(emit_equals_number(builder, lhs, lhs_facts.is_number_or_empty(), number))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Returns the result of the comparison `op`, if its operands are numbers whose ranges decide it.
fn compare_ranges(op: Op, lhs: AbstractValue, rhs: AbstractValue) -> Option<bool> {
    match op {
        _ if !lhs.is_plain_number() || !rhs.is_plain_number() => None,
        Op::Less | Op::FLess if lhs.high < rhs.low => Some(true),
        Op::Less | Op::FLess => (lhs.low >= rhs.high).then_some(false),
        _ => (lhs.high < rhs.low || lhs.low > rhs.high).then_some(false),
    }
}

/// Emits `value = number` for a finite `number`. Only a numeric value can equal it, so a chain of such tests shares one
/// cast.
fn emit_equals_number(builder: &mut Builder<'_>, value: Val, needs_no_cast: bool, number: Val) -> Val {
    let numeric = if needs_no_cast { value } else { builder.op(Op::Numeric, &[value]) };
    builder.op(Op::FEqual, &[numeric, number])
}
