//! Transfer functions: the abstract semantics of each operation.
//!
//! Bounds are computed with the IEEE operation itself. Rounding is monotonic, so they hold for the rounded results.

use crate::abstract_value::{AbstractValue, TypeSet};
use crate::ir::Op;

const INT32: f64 = 2_147_483_648.0;

/// The relation of a value to the other operand of a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Relation {
    pub is_below: bool,
    pub is_strict: bool,
}

impl AbstractValue {
    fn has_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    fn has_infinity(self) -> bool {
        self.low == f64::NEG_INFINITY || self.high == f64::INFINITY
    }

    fn has_minus_sign(self) -> bool {
        self.low < 0.0 || self.may_be(TypeSet::NEG_ZERO)
    }

    fn has_fraction(self) -> bool {
        self.may_be(TypeSet::FRACTION)
    }

    /// Returns the numbers from `low` to `high`. A NaN bound means unbounded.
    fn from_bounds(low: f64, high: f64, fraction: bool, negative_zero: bool, nan: bool) -> Self {
        let mut facts = Self::integer_range(
            if low.is_nan() { f64::NEG_INFINITY } else { low },
            if high.is_nan() { f64::INFINITY } else { high },
        );
        facts.kinds.set(TypeSet::FRACTION, fraction);
        facts.kinds.set(TypeSet::NEG_ZERO, negative_zero && facts.has_zero());
        facts.kinds.set(TypeSet::NAN, nan);
        facts
    }

    /// Returns the abstract result of `op`. A unary operation has `rhs` equal to `lhs`.
    pub(super) fn apply_transfer(op: Op, lhs: Self, rhs: Self) -> Self {
        if lhs.kinds.is_empty() || rhs.kinds.is_empty() {
            return Self::NONE;
        }
        let (fraction, negative_zero) = (lhs.has_fraction() || rhs.has_fraction(), lhs.may_be(TypeSet::NEG_ZERO));
        let rounds_up_to_zero = negative_zero || (fraction && lhs.low < 0.0);
        let mut result = match op {
            Op::ToNumber => lhs.to_number(),
            Op::Numeric if lhs.is_plain_number() => lhs,
            Op::Numeric => Self { kinds: lhs.to_number().kinds | TypeSet::NAN, ..lhs },
            Op::ToFloat => lhs,
            Op::BoxBool => Self::BOOL,
            Op::FAdd => add_ranges(lhs, rhs, negative_zero && rhs.may_be(TypeSet::NEG_ZERO)),
            Op::FSub => add_ranges(lhs, rhs.negate(), negative_zero && rhs.has_zero()),
            Op::FMul => {
                let (low, high) = combine_bounds(lhs, rhs, |x, y| if x == 0.0 || y == 0.0 { 0.0 } else { x * y });
                let nan = (lhs.has_zero() && rhs.has_infinity()) || (rhs.has_zero() && lhs.has_infinity());
                Self::from_bounds(low, high, fraction, lhs.has_minus_sign() || rhs.has_minus_sign(), nan)
            }
            Op::FDiv if rhs.has_zero() || rhs.has_infinity() => Self::NUMBER,
            Op::FDiv => {
                let (low, high) = combine_bounds(lhs, rhs, |x, y| x / y);
                Self::from_bounds(low, high, true, lhs.has_minus_sign() || rhs.has_minus_sign(), false)
            }
            Op::FFloor => Self::from_bounds(lhs.low.floor(), lhs.high.floor(), false, negative_zero, false),
            Op::FCeil => Self::from_bounds(lhs.low.ceil(), lhs.high.ceil(), false, rounds_up_to_zero, false),
            Op::Round => Self::from_bounds(lhs.low.floor(), lhs.high.ceil(), false, rounds_up_to_zero, false),
            Op::FAbs => Self::from_bounds(0.0, lhs.high.max(-lhs.low), fraction, false, false),
            Op::FSqrt => Self::from_bounds(0.0, lhs.high.max(0.0).sqrt(), true, negative_zero, lhs.low < 0.0),
            Op::Mod if rhs.low > 0.0 && !rhs.has_infinity() => {
                // A tiny negative remainder stays negative, because its quotient underflows to -0.
                let low = if fraction && lhs.low < 0.0 { -1.0 } else { 0.0 };
                let high = if fraction || rhs.high > INT32 * INT32 / 1024.0 { rhs.high } else { rhs.high - 1.0 };
                Self::from_bounds(low, high, fraction, lhs.has_minus_sign(), lhs.has_infinity())
            }
            Op::Mod => Self::from_bounds(f64::NAN, f64::NAN, fraction, lhs.has_minus_sign(), true),
            Op::And if lhs.low >= 0.0 || rhs.low >= 0.0 => {
                let mask = |relation: Self| if relation.low >= 0.0 { relation.high } else { f64::INFINITY };
                Self::integer_range(0.0, mask(lhs).min(mask(rhs)))
            }
            Op::And | Op::Or | Op::Xor if lhs.union(rhs).low >= -INT32 && lhs.union(rhs).high < INT32 => {
                Self::integer_range(-INT32, INT32 - 1.0)
            }
            Op::Sar if rhs.low >= 32.0 => Self::integer_range(-INT32, INT32 - 1.0),
            Op::Sar => Self::integer_range(lhs.low.min(0.0), lhs.high.max(0.0)),
            Op::Shr if lhs.low >= 0.0 => Self::integer_range(0.0, lhs.high),
            _ => Self::ANY,
        };
        // An operand can be NaN once LICM has moved the operation out from under the branch that excluded NaN.
        if op != Op::ToNumber && lhs.union(rhs).may_be(TypeSet::NAN) {
            result.kinds |= TypeSet::NAN;
        }
        result
    }

    /// Returns the subset of `self` for which Scratch's comparison with `other` can have `relation`.
    pub(super) fn refine(self, other: Self, relation: Relation) -> Self {
        if !relation.is_below {
            return self.negate().refine(other.negate(), Relation { is_below: true, ..relation }).negate();
        }
        if other.kinds.is_empty() {
            return Self::NONE;
        }
        if !other.is_plain_number() || self.low > self.high {
            return self;
        }
        let is_exclusive = relation.is_strict && !self.union(other).has_fraction();
        let bound = other.high - f64::from(u8::from(is_exclusive));
        // A value that compares as a string can be on either side, and casts to 0.
        let floor = if self.is_plain_number() { self.low } else { self.low.max(0.0) };
        Self { high: self.high.min(bound.max(floor)), ..self }
    }

    /// Returns the values of `self` after adding 1, or subtracting it, up to `trip_count` times.
    pub(super) fn iterate_step(self, trip_count: Self, is_increasing: bool) -> Self {
        if !is_increasing {
            return self.negate().iterate_step(trip_count, true).negate();
        }
        // From `2^53` up, at most the first increment changes a number. Below `-2^53`, one may round up by 2.
        let saturated = (self.high + 1.0).max(Self::MAX_EXACT_INTEGER);
        let max_count = if trip_count.may_be(TypeSet::NAN) { f64::INFINITY } else { trip_count.high.max(0.0).ceil() };
        let counted = self.high.max(-Self::MAX_EXACT_INTEGER).ceil() + max_count;
        Self { high: if self.low > self.high { self.high } else { counted.min(saturated) }, ..self }
    }

    /// Returns the abstract result of `pick random` from `lhs` to `rhs`.
    pub(super) fn random_between(lhs: Self, rhs: Self) -> Self {
        if lhs.kinds.is_empty() || rhs.kinds.is_empty() {
            return Self::NONE;
        }
        let range = lhs.to_number().union(rhs.to_number());
        if range.low < -INT32 * 1024.0 || range.high > INT32 * 1024.0 {
            return Self::NUMBER;
        }
        // A string such as `1.0` selects a fractional result. Rounding can exceed the upper bound.
        let fraction = range.has_fraction() || lhs.union(rhs).may_be(TypeSet::TEXT);
        Self::from_bounds(range.low, range.high + 1.0, fraction, range.may_be(TypeSet::NEG_ZERO), false)
    }
}

fn add_ranges(lhs: AbstractValue, rhs: AbstractValue, negative_zero: bool) -> AbstractValue {
    let nan = (lhs.high + rhs.low).is_nan() || (lhs.low + rhs.high).is_nan();
    AbstractValue::from_bounds(
        lhs.low + rhs.low,
        lhs.high + rhs.high,
        lhs.has_fraction() || rhs.has_fraction(),
        negative_zero,
        nan,
    )
}

fn combine_bounds(lhs: AbstractValue, rhs: AbstractValue, combine: impl Fn(f64, f64) -> f64) -> (f64, f64) {
    let corners = [
        combine(lhs.low, rhs.low),
        combine(lhs.low, rhs.high),
        combine(lhs.high, rhs.low),
        combine(lhs.high, rhs.high),
    ];
    corners
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), corner| (low.min(corner), high.max(corner)))
}
