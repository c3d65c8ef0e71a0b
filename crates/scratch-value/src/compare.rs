//! Scratch's comparisons.

use std::cmp::Ordering;

use crate::case::{lowercase_inline, lowercase_latin1, lowercase_unit};
use crate::format::NumberFormatter;
use crate::heap::Heap;
use crate::parse::cannot_start_number;
use crate::string::Units;
use crate::value::{Value, ValueKind};

impl Heap {
    /// Compares as numbers if both values are numeric, and otherwise as strings, ignoring case.
    #[inline]
    pub fn compare(&self, left: Value, right: Value) -> Ordering {
        self.compare_first_units(left, right).unwrap_or_else(|| self.compare_slow(left, right))
    }

    #[inline(never)]
    fn compare_slow(&self, left: Value, right: Value) -> Ordering {
        self.numeric(left).partial_cmp(&self.numeric(right)).unwrap_or_else(|| self.compare_as_strings(left, right))
    }

    fn compare_as_strings(&self, left: Value, right: Value) -> Ordering {
        match (left.kind(), right.kind()) {
            (ValueKind::InlineString(a), ValueKind::InlineString(b)) => {
                lowercase_inline(a).swap_bytes().cmp(&lowercase_inline(b).swap_bytes())
            }
            // Avoids formatting the number, whose string is never empty.
            (ValueKind::InlineString(0), ValueKind::Number(_)) => Ordering::Less,
            (ValueKind::Number(_), ValueKind::InlineString(0)) => Ordering::Greater,
            _ => self
                .units(left, &mut NumberFormatter::new())
                .cmp_ignoring_case(self.units(right, &mut NumberFormatter::new())),
        }
    }

    /// Scratch's `=`.
    #[inline]
    pub fn equals(&self, left: Value, right: Value) -> bool {
        left.same_bits(right) || (self.compare_first_units(left, right).is_none() && self.equals_slow(left, right))
    }

    /// Returns the order of two strings, if their first code units differ and prove that one is not numeric.
    #[inline(always)]
    fn compare_first_units(&self, left: Value, right: Value) -> Option<Ordering> {
        let first = |value: Value| match value.kind() {
            ValueKind::InlineString(packed) => Some(packed as u8),
            ValueKind::HeapString(handle) => self.get_heap_unit(handle, 0)?.try_into().ok(),
            _ => None,
        };
        let (a, b) = (first(left)?, first(right)?);
        Some(lowercase_latin1(a).cmp(&lowercase_latin1(b)))
            .filter(|order| order.is_ne() && (cannot_start_number(a) || cannot_start_number(b)))
    }

    #[inline(never)]
    fn equals_slow(&self, left: Value, right: Value) -> bool {
        if let (ValueKind::HeapString(a), ValueKind::HeapString(b)) = (left.kind(), right.kind()) {
            match (self.get_heap_units(a), self.get_heap_units(b)) {
                (Units::Latin1(a), Units::Latin1(b)) => {
                    let units_match = |(&a, &b): (&u8, &u8)| lowercase_latin1(a) == lowercase_latin1(b);
                    return (a.len() == b.len() && a.iter().zip(b).all(units_match))
                        || self.numeric(left) == self.numeric(right);
                }
                // Neither is a digit.
                (Units::Utf16(&[a]), Units::Utf16(&[b]))
                    if let (Some(a), Some(b)) = (lowercase_unit(a), lowercase_unit(b)) =>
                {
                    return a == b;
                }
                _ => {}
            }
        }
        let (a, b) = (self.numeric(left), self.numeric(right));
        match (left.kind(), right.kind()) {
            _ if !a.is_nan() && !b.is_nan() => a == b,
            (ValueKind::InlineString(a), ValueKind::InlineString(b)) => lowercase_inline(a) == lowercase_inline(b),
            // A string that equals a formatted finite number, ignoring case, would be numeric too.
            (ValueKind::Number(number), _) | (_, ValueKind::Number(number)) if number.is_finite() => false,
            _ => {
                match (self.units(left, &mut NumberFormatter::new()), self.units(right, &mut NumberFormatter::new())) {
                    (Units::Latin1(a), Units::Latin1(b)) if a.len() != b.len() => false,
                    (a, b) => a.cmp_ignoring_case(b).is_eq(),
                }
            }
        }
    }

    /// JavaScript's `===`.
    #[inline]
    pub fn identical(&self, left: Value, right: Value) -> bool {
        match (left.kind(), right.kind()) {
            (ValueKind::HeapString(a), ValueKind::HeapString(b)) => {
                let is_undefined = left.same_bits(Value::UNDEFINED) || right.same_bits(Value::UNDEFINED);
                a == b || (!is_undefined && self.get_heap_units(a).same(self.get_heap_units(b)))
            }
            (a, b) => a == b,
        }
    }

    /// Scratch's `contains` for strings.
    pub fn contains(&self, haystack: Value, needle: Value) -> bool {
        self.units(haystack, &mut NumberFormatter::new())
            .contains_ignoring_case(self.units(needle, &mut NumberFormatter::new()))
    }
}
