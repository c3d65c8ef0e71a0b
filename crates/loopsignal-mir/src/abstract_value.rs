//! The lattice of type inference: a set of types with a numeric range.

use scratch_value::{Heap, ObservedProperties, Value, ValueKind};

bitflags::bitflags! {
    /// A set of types. `FRACTION` and `NEG_ZERO` describe the number that the value is or casts to.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeSet: u8 {
        /// A number other than NaN.
        const NUMBER = 1;
        /// NaN.
        const NAN = 1 << 1;
        /// The empty string, which is also the result of an out-of-range list access.
        const EMPTY_STRING = 1 << 2;
        /// Any other string, or the number that it was converted to because the difference is unobservable.
        const TEXT = 1 << 3;
        /// A boolean.
        const BOOL = 1 << 4;
        /// A finite number that is not an integer.
        const FRACTION = 1 << 5;
        /// Negative zero.
        const NEG_ZERO = 1 << 6;
    }
}

/// An abstract value: a set of types, and a range that contains the numeric cast of every value other than NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AbstractValue {
    /// The possible types.
    pub kinds: TypeSet,
    /// The inclusive lower bound.
    pub low: f64,
    /// The inclusive upper bound.
    pub high: f64,
}

impl std::hash::Hash for AbstractValue {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.kinds.bits(), self.low.to_bits(), self.high.to_bits()).hash(state);
    }
}

impl Default for AbstractValue {
    fn default() -> Self {
        Self::NONE
    }
}

impl AbstractValue {
    /// The bottom of the lattice: no value.
    pub const NONE: Self = Self { kinds: TypeSet::empty(), low: f64::INFINITY, high: f64::NEG_INFINITY };
    /// The top of the lattice: any value.
    pub const ANY: Self = Self::unbounded(TypeSet::all());
    /// Any number, NaN included.
    pub const NUMBER: Self = Self::unbounded(TypeSet::all().difference(Self::BOXED));
    /// Any string.
    pub const TEXT: Self =
        Self::unbounded(TypeSet::all().difference(TypeSet::NUMBER.union(TypeSet::NAN).union(TypeSet::BOOL)));
    /// The empty string.
    pub const EMPTY_STRING: Self = Self { kinds: TypeSet::EMPTY_STRING, low: 0.0, high: 0.0 };
    /// A boolean.
    pub const BOOL: Self = Self { kinds: TypeSet::BOOL, low: 0.0, high: 1.0 };
    /// The length of a list or a string.
    pub const COUNT: Self = Self::integer_range(0.0, 4_294_967_296.0);

    /// `2^53`: every integer up to this magnitude is an `f64`.
    pub const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;
    /// The largest magnitude of a value that is narrowed exactly: a small multiple of a counter.
    const MAX_NARROWED: f64 = (1u64 << 57) as f64;
    /// The bounds that widening tries, in order. The last two are fixed points of IEEE addition of 1 and of up to 4,
    /// so they prove that a counter is finite.
    const WIDENING_THRESHOLDS: [f64; 6] =
        [0.0, 256.0, 65_536.0, 4_294_967_296.0, Self::MAX_EXACT_INTEGER, 4.0 * Self::MAX_EXACT_INTEGER];
    pub(crate) const BOXED: TypeSet = TypeSet::EMPTY_STRING.union(TypeSet::TEXT).union(TypeSet::BOOL);

    const fn unbounded(kinds: TypeSet) -> Self {
        Self { kinds, low: f64::NEG_INFINITY, high: f64::INFINITY }
    }

    /// Returns the integers from `low` to `high`.
    pub const fn integer_range(low: f64, high: f64) -> Self {
        Self { kinds: TypeSet::NUMBER, low, high }
    }

    /// Returns all numbers from `low` to `high`.
    pub const fn between(low: f64, high: f64) -> Self {
        Self { kinds: TypeSet::NUMBER.union(TypeSet::FRACTION).union(TypeSet::NEG_ZERO), low, high }
    }

    /// Returns the abstraction of `value`, whose string is in `heap`.
    #[inline]
    pub fn of(heap: &Heap, value: Value) -> Self {
        let mut kinds = match value.kind() {
            ValueKind::Number(number) if number.is_nan() => return Self { kinds: TypeSet::NAN, ..Self::NONE },
            ValueKind::Number(_) => TypeSet::NUMBER,
            ValueKind::Bool(_) => TypeSet::BOOL,
            ValueKind::InlineString(0) => TypeSet::EMPTY_STRING,
            _ => TypeSet::TEXT,
        };
        let number = heap.to_number(value);
        kinds.set(TypeSet::FRACTION, number.abs() < Self::MAX_EXACT_INTEGER && number as i64 as f64 != number);
        kinds.set(TypeSet::NEG_ZERO, number == 0.0 && number.is_sign_negative());
        Self { kinds, low: number, high: number }
    }

    /// Returns the join of `self` and `other`.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let low = if other.low < self.low { other.low } else { self.low };
        let high = if other.high > self.high { other.high } else { self.high };
        Self { kinds: self.kinds | other.kinds, low, high }
    }

    /// Widening: rounds each bound that has grown since `previous` out to the next threshold.
    pub(crate) fn widen(mut self, previous: Self) -> Self {
        let round_out = |bound: f64| {
            Self::WIDENING_THRESHOLDS.into_iter().find(|&threshold| bound <= threshold).unwrap_or(f64::INFINITY)
        };
        if self.high > previous.high {
            self.high = round_out(self.high);
        }
        if self.low < previous.low {
            self.low = 0.0 - round_out(-self.low);
        }
        self
    }

    /// Returns the largest absolute value in the range.
    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    /// Returns the same kinds with the range negated.
    pub fn negate(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    /// Returns whether the value may have one of the types in `kinds`.
    pub fn may_be(self, kinds: TypeSet) -> bool {
        self.kinds.intersects(kinds)
    }

    /// Returns whether the value is always a number other than NaN.
    pub fn is_plain_number(self) -> bool {
        !self.may_be(Self::BOXED | TypeSet::NAN)
    }

    /// Returns whether the value is always a number or the empty string. Any NaN-boxed case then casts to 0 and is not
    /// a valid list index.
    pub fn is_number_or_empty(self) -> bool {
        !self.may_be(TypeSet::TEXT | TypeSet::BOOL)
    }

    /// Returns whether an `i64` can replace the value, for users that observe `observed`.
    pub fn is_integer(self, observed: ObservedProperties) -> bool {
        self.is_plain_number()
            && self.may_be(TypeSet::NUMBER)
            && !self.may_be(TypeSet::FRACTION)
            && !self.may_be_observable_negative_zero(observed)
            && self.magnitude() <= Self::MAX_NARROWED
    }

    /// Returns whether the value may be -0 and `observed` includes the sign of zero.
    pub fn may_be_observable_negative_zero(self, observed: ObservedProperties) -> bool {
        self.may_be(TypeSet::NEG_ZERO) && observed.contains(ObservedProperties::ZERO_SIGN)
    }

    /// Returns the number if the value is constant.
    pub fn as_constant_number(self) -> Option<f64> {
        (self.kinds - TypeSet::FRACTION == TypeSet::NUMBER && self.low == self.high).then_some(self.low + 0.0)
    }

    /// Returns the abstraction of the cast to a number.
    pub fn to_number(self) -> Self {
        if self.kinds.is_empty() {
            return self;
        }
        let cast = Self { kinds: self.kinds & (TypeSet::FRACTION | TypeSet::NEG_ZERO) | TypeSet::NUMBER, ..self };
        if self.may_be(TypeSet::NAN) { cast.union(Self::integer_range(0.0, 0.0)) } else { cast }
    }
}
