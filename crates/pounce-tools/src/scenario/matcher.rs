//! Predicates on a value, such as `{ above = 3 }`.

use std::borrow::Cow;
use std::fmt;

use regress::Regex;
use scratch_value::{Heap, Value};

use super::error::ScenarioError;
use super::quantity::Quantity;

/// The number of characters after which a message truncates a string.
const MAX_QUOTED_CHARS: usize = 80;
/// The maximum number of items or names in a message.
const MAX_LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Is,
    Not,
    Above,
    Below,
    AtLeast,
    AtMost,
    Contains,
}

/// Each operator, its key, and the words that precede its operand in a message, in the order of the variants.
pub const OPERATORS: [(Operator, &str, &str); 7] = [
    (Operator::Is, "is", ""),
    (Operator::Not, "not", "anything but "),
    (Operator::Above, "above", "above "),
    (Operator::Below, "below", "below "),
    (Operator::AtLeast, "at_least", "at least "),
    (Operator::AtMost, "at_most", "at most "),
    (Operator::Contains, "contains", "text that contains "),
];

/// A regular expression in JavaScript's syntax, which ignores case.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub source: String,
    pub regex: Box<Regex>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// Compares with `operand`. If there is a `source`, [`Matcher::bind_operands`] reads the operand from it.
    Binary {
        operator: Operator,
        operand: String,
        source: Option<Quantity>,
    },
    Pattern(Pattern),
}

/// A conjunction of comparisons. Equality is Scratch's: case is ignored, and `1.0` equals `1`.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher(pub Vec<Comparison>);

/// Returns the number that Scratch's comparisons see in `string`, if any.
pub fn parse_scratch_number(string: &str) -> Option<f64> {
    let mut heap = Heap::default();
    let value = heap.alloc_str(string);
    Some(heap.numeric(value)).filter(|number| !number.is_nan())
}

/// Converts `number` to a string as Scratch does.
pub fn format_number(number: f64) -> String {
    Heap::default().to_string(Value::number(number))
}

/// Formats `number` to six decimal places, because `move 10 steps` leaves a sprite at 9.999999999999998.
pub fn format_rounded(number: f64) -> String {
    ((number * 1e6).round() / 1e6 + 0.0).to_string()
}

/// Formats `string` for a message: a number or boolean as it is, and anything else in quotes.
pub fn format_value(string: &str) -> String {
    match string.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("\"{}...\"", &string[..end]),
        None if string == "true" || string == "false" || parse_scratch_number(string).is_some() => string.to_owned(),
        None => format!("\"{string}\""),
    }
}

/// Formats the first few of `items` for a message.
pub fn format_list(items: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    let omitted_count = items.len().saturating_sub(MAX_LISTED);
    let mut parts = Vec::from_iter(items.take(MAX_LISTED).map(|item| format_value(item.as_ref())));
    parts.extend((omitted_count > 0).then(|| format!("and {omitted_count} more")));
    format!("[{}]", parts.join(", "))
}

impl Pattern {
    pub fn new(source: String) -> Result<Self, ScenarioError> {
        match Regex::with_flags(&source, "i") {
            Ok(regex) => Ok(Self { source, regex: Box::new(regex) }),
            Err(error) => Err(ScenarioError::InvalidPattern { pattern: source, error }),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Matcher {
    pub fn equal_to(operand: String) -> Self {
        Self(vec![Comparison::Binary { operator: Operator::Is, operand, source: None }])
    }

    /// Splits a matcher for a collection into one that some element must match, and one that no element may match.
    /// The second is the operand of `not`.
    pub fn split_negation(self) -> (Option<Self>, Option<Self>) {
        let (mut required, mut forbidden) = (Vec::new(), None);
        for comparison in self.0 {
            match comparison {
                Comparison::Binary { operator: Operator::Not, operand, source } => {
                    forbidden = Some(Self(vec![Comparison::Binary { operator: Operator::Is, operand, source }]));
                }
                other => required.push(other),
            }
        }
        ((!required.is_empty()).then_some(Self(required)), forbidden)
    }

    /// Returns whether no operand depends on the project.
    pub fn is_constant(&self) -> bool {
        !self.0.iter().any(|comparison| matches!(comparison, Comparison::Binary { source: Some(_), .. }))
    }

    /// Returns the matcher with each operand that has a source set to what `read_quantity` returns for it.
    pub fn bind_operands<E>(
        &self,
        mut read_quantity: impl FnMut(&Quantity) -> Result<String, E>,
    ) -> Result<Cow<'_, Self>, E> {
        if self.is_constant() {
            return Ok(Cow::Borrowed(self));
        }
        let mut bound = self.clone();
        for comparison in &mut bound.0 {
            if let Comparison::Binary { operand, source: Some(source), .. } = comparison {
                *operand = read_quantity(source)?;
            }
        }
        Ok(Cow::Owned(bound))
    }

    pub fn matches(&self, text: &str) -> bool {
        let mut heap = Heap::default();
        let actual = heap.alloc_str(text);
        self.0.iter().all(|comparison| {
            let (operator, operand) = match comparison {
                Comparison::Binary { operator, operand, .. } => (operator, heap.alloc_str(operand)),
                Comparison::Pattern(pattern) => return pattern.regex.find(text).is_some(),
            };
            let [left, right] = [actual, operand].map(|value| heap.numeric(value));
            match operator {
                Operator::Is => heap.equals(actual, operand),
                Operator::Not => !heap.equals(actual, operand),
                Operator::Above => left > right,
                Operator::Below => left < right,
                Operator::AtLeast => left >= right,
                Operator::AtMost => left <= right,
                Operator::Contains => heap.contains(actual, operand),
            }
        })
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_comparison = |comparison: &Comparison| match comparison {
            Comparison::Binary { operator, operand, source } => {
                let (description, operand) = (OPERATORS[*operator as usize].2, format_value(operand));
                match source {
                    Some(source) => format!("{description}{source} ({operand})"),
                    None => format!("{description}{operand}"),
                }
            }
            Comparison::Pattern(pattern) => format!("text that matches /{}/", pattern.source),
        };
        formatter.write_str(&Vec::from_iter(self.0.iter().map(format_comparison)).join(" and "))
    }
}
