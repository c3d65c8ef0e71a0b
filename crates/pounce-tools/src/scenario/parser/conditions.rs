//! Parses expectations and their comparisons.

use std::path::Path;

use toml::Value;

use super::values::{KeyReader, Result, parse_percent, parse_scalar, parse_scalars};
use crate::scenario::error::ScenarioError;
use crate::scenario::event_log::EventKind;
use crate::scenario::expectation::Expectation;
use crate::scenario::matcher::{Comparison, Matcher, OPERATORS, Operator, Pattern, format_value, parse_scratch_number};
use crate::scenario::model::Condition;
use crate::scenario::quantity::{PenMetric, Property, Quantity};

pub const EXPECTATION_KEYS: [&str; 10] =
    ["variable", "list", "sprite", "backdrop", "said", "sent", "played", "pen", "stopped", "picture"];
const TOUCHING_KEYS: [(&str, bool); 2] = [("touching", true), ("not_touching", false)];
const DEFAULT_TOLERANCE_PERCENT: f64 = 1.0;

fn list_comparison_keys() -> Vec<&'static str> {
    OPERATORS.iter().map(|&(_, key, _)| key).chain(["matches", "change"]).collect()
}

pub fn parse_pattern(value: &Value) -> Result<Pattern> {
    Pattern::new(parse_scalar(value)?)
}

/// Parses an operand that is read from the project.
fn parse_source(reader: &mut KeyReader) -> Result<Quantity> {
    if let Some(name) = reader.take_key("variable", parse_scalar)? {
        return Ok(Quantity::Variable(name));
    }
    let expected = r#"a value, { variable = "name" } or { sprite = "name", property = "x" }"#;
    let sprite = reader.take_key("sprite", parse_scalar)?.ok_or(ScenarioError::InvalidValue(expected))?;
    let name = reader.require_key("sprite", "property", parse_scalar)?;
    match Property::BY_KEY.iter().find(|(key, _)| *key == name) {
        Some(&(_, property)) => Ok(Quantity::Property { sprite, property }),
        None => Err(ScenarioError::NoExpectation(Property::BY_KEY.map(|(key, _)| key).into())),
    }
}

fn parse_comparison(key: &str, value: &Value) -> Result<Comparison> {
    let Some(&(operator, key, _)) = OPERATORS.iter().find(|&&(_, known_key, _)| known_key == key) else {
        return match key {
            "matches" => Ok(Comparison::Pattern(parse_pattern(value)?)),
            "change" => Err(ScenarioError::MisplacedChange),
            _ => Err(ScenarioError::UnknownComparison { key: key.to_owned(), expected: list_comparison_keys() }),
        };
    };
    if value.is_table() {
        let source = Some(KeyReader::read_table(value, parse_source)?);
        return Ok(Comparison::Binary { operator, operand: String::new(), source });
    }
    let operand = parse_scalar(value)?;
    match operator {
        Operator::Contains if operand.is_empty() => Err(ScenarioError::EmptySubstring),
        Operator::Above | Operator::Below | Operator::AtLeast | Operator::AtMost
            if parse_scratch_number(&operand).is_none() =>
        {
            Err(ScenarioError::NotANumber { key, actual: format_value(&operand) })
        }
        _ => Ok(Comparison::Binary { operator, operand, source: None }),
    }
}

/// Parses a scalar, which matches by equality, or a table of comparisons.
fn parse_matcher(value: &Value) -> Result<Matcher> {
    match value.as_table() {
        None => parse_scalar(value).map(Matcher::equal_to),
        Some(table) if table.is_empty() => Err(ScenarioError::NoExpectation(list_comparison_keys())),
        Some(table) => {
            table.iter().map(|(key, value)| parse_comparison(key, value)).collect::<Result<_>>().map(Matcher)
        }
    }
}

/// Parses the matcher of a collection. Returns each part of it, with whether some element is expected to match.
fn parse_collection_matcher(value: &Value) -> Result<Vec<(Matcher, bool)>> {
    let (required, forbidden) = parse_matcher(value)?.split_negation();
    Ok([forbidden.zip(Some(false)), required.zip(Some(true))].into_iter().flatten().collect())
}

/// Parses the comparisons of `quantity`, among which there may be a `change`.
fn parse_quantity_condition(quantity: Quantity, value: &Value) -> Result<Condition> {
    let Some(table) = value.as_table().filter(|table| table.contains_key("change") && quantity.is_numeric()) else {
        return Ok(vec![Expectation::Value(quantity, parse_matcher(value)?)]);
    };
    let mut reader = KeyReader(table.clone());
    let change =
        reader.take_key("change", parse_matcher)?.map(|matcher| Expectation::Change(quantity.clone(), matcher));
    let others = (!reader.0.is_empty()).then(|| parse_matcher(&Value::Table(reader.0))).transpose()?;
    Ok(change.into_iter().chain(others.map(|matcher| Expectation::Value(quantity, matcher))).collect())
}

fn take_quantity_condition(reader: &mut KeyReader, key: &'static str, quantity: Quantity) -> Result<Condition> {
    Ok(reader.take_key(key, |value| parse_quantity_condition(quantity, value))?.unwrap_or_default())
}

/// Returns `condition`, or an error that suggests `keys` if it is empty.
fn require_expectation(condition: Condition, keys: impl IntoIterator<Item = &'static str>) -> Result<Condition> {
    if condition.is_empty() { Err(ScenarioError::NoExpectation(keys.into_iter().collect())) } else { Ok(condition) }
}

/// Takes the keys of one kind of expectation from `reader`. Returns `None` if it has none of [`EXPECTATION_KEYS`].
pub fn take_condition(reader: &mut KeyReader, directory: &Path) -> Result<Option<Condition>> {
    for (key, kind) in EventKind::BY_KEY {
        if let Some(parts) = reader.take_key(key, parse_collection_matcher)? {
            let to_expectation = |(matcher, is_expected)| Expectation::Event { kind, matcher, is_expected };
            return Ok(Some(parts.into_iter().map(to_expectation).collect()));
        }
    }
    let parse_boolean = |value: &Value| value.as_bool().ok_or(ScenarioError::InvalidValue("true or false"));
    Ok(Some(if let Some(name) = reader.take_key("variable", parse_scalar)? {
        parse_quantity_condition(Quantity::Variable(name), &Value::Table(std::mem::take(&mut reader.0)))?
    } else if let Some(name) = reader.take_key("list", parse_scalar)? {
        take_list_condition(reader, &name)?
    } else if let Some(name) = reader.take_key("sprite", parse_scalar)? {
        take_sprite_condition(reader, &name)?
    } else if let Some(matcher) = reader.take_key("backdrop", parse_matcher)? {
        vec![Expectation::Value(Quantity::Backdrop, matcher)]
    } else if let Some(condition) = reader.take_key("pen", |value| KeyReader::read_table(value, take_pen_condition))? {
        condition
    } else if let Some(is_expected) = reader.take_key("stopped", parse_boolean)? {
        vec![Expectation::Stopped(is_expected)]
    } else if let Some(name) = reader.take_key("picture", parse_scalar)? {
        let path = directory.join(name);
        let image = image::open(&path).map_err(|error| ScenarioError::Image { path: path.clone(), error })?;
        let tolerance_percent = reader.take_key("tolerance", parse_percent)?.unwrap_or(DEFAULT_TOLERANCE_PERCENT);
        vec![Expectation::Picture { path, image: image.into_rgba8(), tolerance_percent }]
    } else {
        return Ok(None);
    }))
}

fn take_list_condition(reader: &mut KeyReader, name: &str) -> Result<Condition> {
    let items = reader.take_key("is", parse_scalars)?;
    let mut condition = Vec::from_iter(items.map(|items| Expectation::ListItems { name: name.into(), items }));
    for (matcher, is_expected) in reader.take_key("contains", parse_collection_matcher)?.unwrap_or_default() {
        condition.push(Expectation::ListContains { name: name.into(), matcher, is_expected });
    }
    condition.extend(take_quantity_condition(reader, "length", Quantity::ListLength(name.into()))?);
    require_expectation(condition, ["is", "contains", "length"])
}

fn take_sprite_condition(reader: &mut KeyReader, name: &str) -> Result<Condition> {
    let parse_obstacle = |value: &Value| match parse_scalar(value)? {
        other if other.strip_prefix('#').is_some_and(|hex| hex.len() == 3 && u16::from_str_radix(hex, 16).is_ok()) => {
            Ok(other.chars().flat_map(|digit| [digit; 2]).skip(1).collect())
        }
        other => Ok(other),
    };
    let mut condition = Vec::new();
    for (key, property) in Property::BY_KEY {
        condition.extend(take_quantity_condition(reader, key, Quantity::Property { sprite: name.into(), property })?);
    }
    for (key, is_expected) in TOUCHING_KEYS {
        let other = reader.take_key(key, parse_obstacle)?;
        condition.extend(other.map(|other| Expectation::Touching { name: name.into(), other, is_expected }));
    }
    require_expectation(
        condition,
        Property::BY_KEY.map(|(key, _)| key).into_iter().chain(TOUCHING_KEYS.map(|(key, _)| key)),
    )
}

fn take_pen_condition(reader: &mut KeyReader) -> Result<Condition> {
    let mut condition = Vec::new();
    for (key, metric) in PenMetric::BY_KEY {
        condition.extend(take_quantity_condition(reader, key, Quantity::Pen(metric))?);
    }
    condition.extend(reader.take_key("length", parse_matcher)?.map(Expectation::LineLengths));
    condition.extend(reader.take_key("angle", parse_matcher)?.map(Expectation::CornerAngles));
    require_expectation(condition, PenMetric::BY_KEY.map(|(key, _)| key).into_iter().chain(["length", "angle"]))
}
