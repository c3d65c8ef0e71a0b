//! Integer narrowing: computes indexes, `mod`, `floor` and bit fields in `i64` where the result is the same as in `f64`.
//!
//! A counter has a provable bound, because IEEE addition saturates: `2^53 + 1` rounds to `2^53`. Integer addition does
//! not, so a result that may pass `2^53` goes through [`Op::RoundInt`], unless it is only used as a list index.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use loopsignal_mir::analysis::{
    AbstractValue, Definitions, FunctionTypeInfo, TypeSet, collect_definitions, collect_incoming_arguments,
};
use loopsignal_mir::*;

/// A dividend of this many bits can be multiplied by a reciprocal without overflowing 64 bits.
const RECIPROCAL_BITS: u32 = 31;
/// The largest magnitude of an approximate value. The margin below `2^63` covers its accumulated rounding error.
const MAX_INDEX_MAGNITUDE: f64 = ((1u64 << 63) - (1 << 32)) as f64;
/// The most operations in a chain of approximate values.
const MAX_APPROXIMATE_DEPTH: u8 = 8;
/// The most that one operation of such a chain may take off a magnitude, so that no chain brings `2^53` below `2^52`.
const MAX_CANCELLATION: f64 = (1u64 << 40) as f64;

/// How to compute the narrowed form of a value, other than by truncating the value.
#[derive(Clone)]
enum Recipe {
    /// Addition, subtraction or multiplication whose `f64` result may have been rounded.
    /// `accepted` is the precision that each operand needs if the result may be approximate.
    Rounding { op: Op, operands: [Val; 2], accepted: [Precision; 2] },
    /// An operation on narrowed operands.
    Operation(Op, Operands),
    /// An operation on a narrowed operand and an immediate.
    Immediate(Op, Val, i64),
    /// `UDiv` or `URem` of a dividend of [`RECIPROCAL_BITS`] by a constant, as a multiplication.
    Reciprocal { dividend: Val, divisor: u32, op: Op },
    /// A bit field of a number of any magnitude.
    BitField { source: Val, shift: u32, width: u32 },
    /// The value was converted from this integer.
    Converted(Val),
    /// A block parameter with these incoming arguments.
    Param(Operands),
}

/// How closely the narrowed form of a value follows the value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precision {
    None,
    /// They are equal, or both have a magnitude above `2^52` and so are out of range as a list index.
    Approximate,
    Exact,
}

/// Narrows the integer-valued numbers that feed an integer operation. Remaining `f64` users get a conversion.
pub fn narrow_to_integers(builder: &mut Builder<'_>, types: &FunctionTypeInfo) {
    let mut planner = Planner::new(builder, types);
    builder.block_ids().for_each(|block| planner.plan_block(block));
    builder.block_ids().for_each(|block| planner.keep_float_recurrences(block));
    let required = planner.propagate_requirements();
    let Planner { available, recipes, .. } = planner;
    let create_narrowed = |(index, &precision): (usize, &Precision)| {
        (precision > Precision::None).then(|| match (&recipes[index], builder.number_of(Val(index as u32))) {
            (_, Some(number)) => builder.int(number as i64),
            (&Some(Recipe::Converted(int)), _) => int,
            _ => builder.add_value(Type::Int),
        })
    };
    let narrowed = required.iter().enumerate().map(create_narrowed).collect();
    Rewriter { types, available, required, recipes, narrowed, low_bits: FxHashMap::default() }.rewrite(builder);
}

struct Planner<'a> {
    builder: &'a Builder<'a>,
    types: &'a FunctionTypeInfo,
    incoming: SecondaryMap<BlockId, Vec<&'a [Val]>>,
    definitions: Definitions<'a>,
    /// The best precision at which each value can be narrowed.
    available: Vec<Precision>,
    /// The length of the longest chain of approximate values that ends in each value.
    depths: Vec<u8>,
    recipes: Vec<Option<Recipe>>,
    /// The values whose users gain from an integer, with the precision that they need.
    roots: Vec<(Val, Precision)>,
}

impl<'a> Planner<'a> {
    fn new(builder: &'a Builder<'a>, types: &'a FunctionTypeInfo) -> Self {
        let (value_count, definitions) = (builder.value_count(), collect_definitions(builder));
        let may_round = |value: Val| types.facts(builder, value).magnitude() >= AbstractValue::MAX_EXACT_INTEGER;
        // A counter never reaches its bound in practice, but a product of smaller operands (a hash) usually rounds.
        let rounds_often = |value: Val| {
            definitions[value].is_some_and(|inst| {
                may_round(value)
                    && (inst.op == Op::ToFloat
                        || (to_integer_op(inst.op).is_some() && !inst.args.iter().copied().any(may_round)))
            })
        };
        let precision = |value: Val| {
            let is_exact = builder.type_of(value) == Type::Float
                && types.facts(builder, value).is_integer(types.demand(value))
                && !rounds_often(value);
            if is_exact { Precision::Exact } else { Precision::None }
        };
        Self {
            builder,
            types,
            incoming: collect_incoming_arguments(builder),
            available: (0..value_count as u32).map(Val).map(precision).collect(),
            definitions,
            depths: vec![0; value_count],
            recipes: vec![None; value_count],
            roots: Vec::new(),
        }
    }

    fn facts(&self, value: Val) -> AbstractValue {
        self.types.facts(self.builder, value)
    }

    fn is_exact(&self, value: Val) -> bool {
        self.available[value.index()] == Precision::Exact
    }

    fn are_exact(&self, values: &[Val]) -> bool {
        values.iter().all(|&value| self.is_exact(value))
    }

    fn plan_block(&mut self, block: BlockId) {
        let function = &**self.builder;
        for (index, &param) in function[block].params.iter().enumerate().filter(|_| block != BlockId(0)) {
            let arguments: Operands = self.incoming[block].iter().map(|args| args[index]).collect();
            if self.is_exact(param) && self.are_exact(&arguments) {
                self.recipes[param.index()] = Some(Recipe::Param(arguments));
            }
        }
        for inst in &function[block].insts {
            let needed = if inst.op.takes_index() { Precision::Approximate } else { Precision::Exact };
            if (inst.op.takes_index() || inst.op == Op::LowBits) && self.available[inst.args[0].index()] >= needed {
                self.roots.push((inst.args[0], needed));
            }
            let Some(result) = inst.result else { continue };
            let is_exact = self.is_exact(result);
            let recipe = match to_integer_op(inst.op) {
                Some(op) if !is_exact || self.facts(result).magnitude() >= AbstractValue::MAX_EXACT_INTEGER => {
                    self.plan_rounding(op, [inst.args[0], inst.args[1]], result)
                }
                _ if is_exact => self.plan_exact(inst, result),
                _ => None,
            };
            if recipe.is_some() && matches!(inst.op, Op::Mod | Op::FFloor | Op::ToFloat | Op::ToNumber) {
                self.roots.push((result, Precision::Exact));
            }
            self.recipes[result.index()] = recipe;
        }
    }

    /// Leaves a parameter of the loop header `block` a float if its next value is computed as one. Narrowing it would put
    /// two conversions on the loop-carried dependency chain.
    fn keep_float_recurrences(&mut self, block: BlockId) {
        let block = &self.builder[block];
        for param in block.params.iter().filter(|_| matches!(block.role, Role::Begin(_))) {
            let is_truncated = |&next: &Val| self.definitions[next].is_some() && self.recipes[next.index()].is_none();
            // The first argument comes from the loop's entry.
            if matches!(&self.recipes[param.index()], Some(Recipe::Param(arguments)) if arguments[1..].iter().any(is_truncated))
            {
                self.recipes[param.index()] = None;
            }
        }
    }

    fn plan_exact(&self, inst: &Inst, result: Val) -> Option<Recipe> {
        match inst.op {
            Op::ToFloat => Some(Recipe::Converted(inst.args[0])),
            Op::FFloor => self.plan_division(self.match_operands(inst.args[0], Op::FDiv)?, Op::UDiv),
            Op::Mod => self.plan_division(&inst.args, Op::URem).or_else(|| self.plan_bit_field(result)),
            Op::ToNumber => self.plan_bit_field(result),
            Op::Select => self.are_exact(&inst.args[1..]).then(|| Recipe::Operation(Op::Select, inst.args.clone())),
            op => to_integer_op(op)
                .filter(|_| self.are_exact(&inst.args))
                .map(|op| Recipe::Operation(op, inst.args.clone())),
        }
    }

    /// Plans the floored quotient (`op` is `UDiv`) or the remainder (`URem`) of `operands`.
    fn plan_division(&self, operands: &[Val], op: Op) -> Option<Recipe> {
        let (dividend, divisor) = (self.facts(operands[0]), self.facts(operands[1]));
        Some(match (self.match_power_of_two(operands[1]), self.builder.number_of(operands[1])) {
            _ if !self.are_exact(operands) => return None,
            (Some(exponent), _) if op == Op::URem => Recipe::Immediate(Op::And, operands[0], (1 << exponent) - 1),
            (Some(exponent), _) => Recipe::Immediate(Op::Sar, operands[0], exponent.into()),
            _ if dividend.low < 0.0 || divisor.low <= 0.0 => return None,
            // The `f64` quotient of a larger dividend can round up to an integer. A remainder is always exact.
            _ if op == Op::UDiv && dividend.high > AbstractValue::MAX_EXACT_INTEGER => return None,
            (_, Some(constant)) if constant.max(dividend.high) < f64::from(1u32 << RECIPROCAL_BITS) => {
                Recipe::Reciprocal { dividend: operands[0], divisor: constant as u32, op }
            }
            _ => Recipe::Operation(op, operands.into()),
        })
    }

    /// Plans arithmetic such as `row * width + column`, which need not be exact once it is too large for an index.
    fn plan_rounding(&mut self, op: Op, operands: [Val; 2], result: Val) -> Option<Recipe> {
        let facts = self.facts(result);
        if !facts.is_plain_number() || facts.magnitude() > MAX_INDEX_MAGNITUDE {
            return None;
        }
        let [left, right] = operands.map(|operand| self.facts(operand));
        let right = if op == Op::ISub { right.negate() } else { right };
        let may_cancel = |large: AbstractValue, other: AbstractValue| {
            let cancels = |large: AbstractValue, other: AbstractValue| {
                large.high >= AbstractValue::MAX_EXACT_INTEGER / 2.0 && other.low < -MAX_CANCELLATION
            };
            op != Op::IMul && (cancels(large, other) || cancels(large.negate(), other.negate()))
        };
        let mut depth = 1;
        let accepted = [(operands[0], left, right), (operands[1], right, left)].map(|(operand, own, other)| {
            if may_cancel(own, other) || self.depths[operand.index()] == MAX_APPROXIMATE_DEPTH {
                return Precision::Exact;
            }
            depth = depth.max(self.depths[operand.index()] + 1);
            Precision::Approximate
        });
        let needed = if self.is_exact(result) { [Precision::Exact; 2] } else { accepted };
        if operands.iter().zip(needed).any(|(operand, needed)| self.available[operand.index()] < needed) {
            return None;
        }
        if !self.is_exact(result) {
            self.available[result.index()] = Precision::Approximate;
        }
        self.depths[result.index()] = depth;
        Some(Recipe::Rounding { op, operands, accepted })
    }

    /// Returns the operands of `value` if `op` defines it. Looks through casts: NaN casts to 0, and the low bits of an
    /// infinity are 0 too.
    fn match_operands(&self, value: Val, op: Op) -> Option<&'a [Val]> {
        let inst = self.definitions[value]?;
        if inst.op == Op::ToNumber {
            self.match_operands(inst.args[0], op)
        } else {
            (inst.op == op).then_some(&inst.args[..])
        }
    }

    /// Returns the exponent if `value` is a constant power of two from 1 to `2^53`.
    fn match_power_of_two(&self, value: Val) -> Option<u32> {
        let number = self.builder.number_of(value).filter(|&number| number <= AbstractValue::MAX_EXACT_INTEGER)?;
        Some(number as u64).filter(|power| self.is_exact(value) && power.is_power_of_two()).map(u64::ilog2)
    }

    /// Plans `floor(source / 2^shift) mod 2^width`.
    fn plan_bit_field(&self, value: Val) -> Option<Recipe> {
        let operands = self.match_operands(value, Op::Mod)?;
        let (mut source, mut shift, width) = (operands[0], 0, self.match_power_of_two(operands[1])?);
        if self.facts(source).may_be(TypeSet::FRACTION) {
            return None;
        }
        while let Some(&[dividend, divisor]) =
            self.match_operands(source, Op::FFloor).and_then(|quotient| self.match_operands(quotient[0], Op::FDiv))
            && let Some(exponent) = self.match_power_of_two(divisor).filter(|exponent| shift + exponent + width < 64)
            && (self.facts(dividend).low >= 0.0 || !self.facts(dividend).may_be(TypeSet::FRACTION))
        {
            (source, shift) = (dividend, shift + exponent);
        }
        Some(Recipe::BitField { source, shift, width })
    }

    /// Returns the precision at which each value is narrowed, following the recipes backwards from the roots.
    fn propagate_requirements(&mut self) -> Vec<Precision> {
        let mut required = vec![Precision::None; self.recipes.len()];
        let mut worklist = std::mem::take(&mut self.roots);
        while let Some((value, precision)) = worklist.pop() {
            let recipe = &self.recipes[value.index()];
            let precision = if matches!(recipe, Some(Recipe::Rounding { .. })) { precision } else { Precision::Exact };
            if required[value.index()] >= precision || self.builder.type_of(value) != Type::Float {
                continue;
            }
            required[value.index()] = precision;
            let require_exact = |&operand: &Val| (operand, Precision::Exact);
            match recipe {
                Some(Recipe::Rounding { operands, .. }) if precision == Precision::Exact => {
                    worklist.extend(operands.iter().map(require_exact));
                }
                Some(Recipe::Rounding { operands, accepted, .. }) => {
                    worklist.extend(operands.iter().copied().zip(*accepted));
                }
                Some(Recipe::Operation(_, operands) | Recipe::Param(operands)) => {
                    worklist.extend(operands.iter().map(require_exact));
                }
                Some(Recipe::Immediate(_, operand, _) | Recipe::Reciprocal { dividend: operand, .. }) => {
                    worklist.push(require_exact(operand));
                }
                _ => {}
            }
        }
        required
    }
}

fn to_integer_op(op: Op) -> Option<Op> {
    match op {
        Op::FAdd => Some(Op::IAdd),
        Op::FSub => Some(Op::ISub),
        Op::FMul => Some(Op::IMul),
        _ => None,
    }
}

struct Rewriter<'a> {
    types: &'a FunctionTypeInfo,
    available: Vec<Precision>,
    required: Vec<Precision>,
    recipes: Vec<Option<Recipe>>,
    narrowed: Vec<Option<Val>>,
    /// The `low_bits` results in the current block, by operand.
    low_bits: FxHashMap<Val, Val>,
}

fn define_value(builder: &mut Builder<'_>, result: Val, op: Op, args: &[Val]) {
    builder.append(Inst { op, args: args.into(), result: Some(result), origin: builder.origin });
}

impl Rewriter<'_> {
    /// Returns the narrowed form of `value`, or `value` if it has none.
    fn narrow(&self, value: Val) -> Val {
        self.narrowed[value.index()].unwrap_or(value)
    }

    /// Returns an integer that equals `value`, if one exists already or `value` is a constant.
    fn narrow_exactly(&self, builder: &mut Builder<'_>, value: Val) -> Option<Val> {
        match builder.number_of(value) {
            Some(number) => (self.available[value.index()] == Precision::Exact).then(|| builder.int(number as i64)),
            None => self.narrowed[value.index()].filter(|_| self.required[value.index()] == Precision::Exact),
        }
    }

    /// Returns whether `value` is narrowed by a recipe, not by truncation.
    fn is_computed(&self, value: Val) -> bool {
        self.narrowed[value.index()].is_some() && self.recipes[value.index()].is_some()
    }

    fn rewrite(&mut self, builder: &mut Builder<'_>) {
        let params: Vec<_> = builder.blocks.iter().map(|block| block.params.clone()).collect();
        for block in builder.block_ids() {
            builder.block = block;
            self.low_bits.clear();
            let insts = std::mem::take(&mut builder[block].insts);
            for (index, &param) in params[block.index()].iter().enumerate() {
                if self.is_computed(param) {
                    builder[block].params[index] = self.narrow(param);
                    define_value(builder, param, Op::ToFloat, &[self.narrow(param)]);
                } else if self.narrow(param) != param {
                    define_value(builder, self.narrow(param), Op::Truncate, &[param]);
                }
            }
            insts.into_iter().for_each(|inst| self.rewrite_inst(builder, inst));
            for edge in &mut builder[block].end.edges {
                for (arg, &param) in edge.args.iter_mut().zip(&params[edge.to.index()]) {
                    if self.is_computed(param) {
                        *arg = self.narrow(*arg);
                    }
                }
            }
        }
    }

    fn rewrite_inst(&mut self, builder: &mut Builder<'_>, mut inst: Inst) {
        builder.origin = inst.origin;
        let narrowed_result = inst.result.filter(|&result| self.narrow(result) != result);
        if let Some(result) = narrowed_result
            && let Some(unrounded) = self.emit_recipe(builder, result)
        {
            return define_value(builder, result, Op::ToFloat, &[unrounded]);
        }
        match inst.op {
            Op::FLess | Op::FEqual if inst.args.iter().any(|&arg| self.is_computed(arg)) => {
                if let Some(args) = inst.args.iter().map(|&arg| self.narrow_exactly(builder, arg)).collect() {
                    (inst.op, inst.args) = (if inst.op == Op::FLess { Op::ILess } else { Op::IEqual }, args);
                }
            }
            Op::LowBits => {
                if let Some(int) = self.narrow_exactly(builder, inst.args[0]) {
                    (inst.op, inst.args) = (Op::IAdd, [int, builder.int(0)].into());
                }
            }
            op if op.takes_index() => inst.args[0] = self.narrow(inst.args[0]),
            _ => {}
        }
        builder.append(inst);
        if let Some(result) = narrowed_result.filter(|result| self.recipes[result.index()].is_none()) {
            define_value(builder, self.narrow(result), Op::Truncate, &[result]);
        }
    }

    /// Defines the narrowed form of `value` by its recipe. Returns an integer that converts to `value`, if there is one.
    fn emit_recipe(&mut self, builder: &mut Builder<'_>, value: Val) -> Option<Val> {
        let result = self.narrow(value);
        let (op, args): (Op, Operands) = match *self.recipes[value.index()].as_ref()? {
            Recipe::Rounding { op, operands, .. } => {
                let args = operands.map(|operand| self.narrow(operand));
                if self.required[value.index()] == Precision::Approximate {
                    define_value(builder, result, op, &args);
                    let is_exact = self.available[value.index()] == Precision::Exact
                        && operands.iter().all(|operand| self.required[operand.index()] == Precision::Exact);
                    return is_exact.then_some(result);
                }
                let (unrounded, facts) = (builder.op(op, &args), self.types.facts(builder, value));
                let [above, below] = [facts.high, -facts.low].map(|bound| bound >= AbstractValue::MAX_EXACT_INTEGER);
                (Op::RoundInt(above, below), [unrounded].into())
            }
            Recipe::Operation(op, ref operands) => (op, operands.iter().map(|&operand| self.narrow(operand)).collect()),
            Recipe::Immediate(op, operand, immediate) => (op, [self.narrow(operand), builder.int(immediate)].into()),
            Recipe::Reciprocal { dividend, divisor, op } => {
                // Granlund and Montgomery's reciprocal, rounded up.
                let (dividend, shift) = (self.narrow(dividend), RECIPROCAL_BITS + divisor.next_power_of_two().ilog2());
                let product = builder.op_int(Op::IMul, dividend, (1u64 << shift).div_ceil(divisor.into()) as i64);
                if op == Op::UDiv {
                    (Op::Shr, [product, builder.int(shift.into())].into())
                } else {
                    let quotient = builder.op_int(Op::Shr, product, shift.into());
                    (Op::ISub, [dividend, builder.op_int(Op::IMul, quotient, divisor.into())].into())
                }
            }
            Recipe::BitField { source, shift, width } => {
                let bits = self.narrow_exactly(builder, source).unwrap_or_else(|| {
                    *self.low_bits.entry(source).or_insert_with(|| builder.op(Op::LowBits, &[source]))
                });
                (Op::And, [builder.op_int(Op::Sar, bits, shift.into()), builder.int((1 << width) - 1)].into())
            }
            Recipe::Converted(_) | Recipe::Param(..) => return None,
        };
        define_value(builder, result, op, &args);
        Some(result)
    }
}
