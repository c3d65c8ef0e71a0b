//! Parses the values of a step's keys.

use toml::{Table, Value};

use crate::scenario::error::ScenarioError;
use crate::scenario::matcher::format_number;
use crate::scenario::model::Location;

pub type Result<T> = std::result::Result<T, ScenarioError>;

const MAX_COUNT: i64 = 10_000;

/// Holds the keys of one table that have not been parsed yet.
pub struct KeyReader(pub Table);

impl KeyReader {
    /// Calls `parse` with a reader of the table `value`, and fails if it leaves a key.
    pub fn read_table<T>(value: &Value, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut reader = Self(value.as_table().ok_or(ScenarioError::InvalidValue("keys in braces"))?.clone());
        let result = parse(&mut reader)?;
        reader.finish(result)
    }

    pub fn take_key<T>(&mut self, key: &'static str, parse: impl FnOnce(&Value) -> Result<T>) -> Result<Option<T>> {
        let value = self.0.remove(key).map(|value| parse(&value)).transpose();
        value.map_err(|error| ScenarioError::InKey { key, source: Box::new(error) })
    }

    /// Takes the key `missing`, which `key` requires.
    pub fn require_key<T>(
        &mut self,
        key: &'static str,
        missing: &'static str,
        parse: impl FnOnce(&Value) -> Result<T>,
    ) -> Result<T> {
        self.take_key(missing, parse)?.ok_or(ScenarioError::MissingKey { key, missing })
    }

    /// Returns `result` if every key has been taken.
    pub fn finish<T>(self, result: T) -> Result<T> {
        self.0.keys().next().map_or(Ok(result), |key| Err(ScenarioError::UnexpectedKey(key.clone())))
    }
}

/// Returns the elements of an array, or else `value` itself.
pub fn to_elements(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Converts a TOML string, number or boolean to a string, as Scratch would.
pub fn parse_scalar(value: &Value) -> Result<String> {
    Ok(match value {
        Value::String(string) => string.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => format_number(*number),
        Value::Boolean(boolean) => boolean.to_string(),
        other => return Err(ScenarioError::NotAScalar(other.type_str())),
    })
}

/// Parses an array of scalars, or one scalar.
pub fn parse_scalars(value: &Value) -> Result<Vec<String>> {
    to_elements(value).iter().map(parse_scalar).collect()
}

fn parse_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64)).filter(|number| number.is_finite())
}

pub fn parse_seconds(value: &Value) -> Result<f64> {
    let seconds = parse_number(value).filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.ok_or(ScenarioError::InvalidValue("seconds from 0 to 86400, without quotes, as in 1.5"))
}

pub fn parse_percent(value: &Value) -> Result<f64> {
    let percent = parse_number(value).filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or(ScenarioError::InvalidValue("a number from 0 to 100"))
}

pub fn parse_count(value: &Value) -> Result<u64> {
    let count = value.as_integer().filter(|count| (1..=MAX_COUNT).contains(count));
    count.map(i64::unsigned_abs).ok_or(ScenarioError::InvalidValue("a whole number from 1 to 10000"))
}

/// Parses a list of seeds, or a count that stands for the seeds from 1 to it.
pub fn parse_seeds(value: &Value) -> Result<Vec<u64>> {
    let seeds = match value.as_array() {
        Some(seeds) => seeds.iter().map(|seed| u64::try_from(seed.as_integer()?).ok()).collect(),
        None => parse_count(value).ok().map(|count| Vec::from_iter(1..=count)),
    };
    let expected = "`seeds` to be a count from 1 to 10000, or a list such as [1, 2, 3]";
    seeds.filter(|seeds| !seeds.is_empty()).ok_or(ScenarioError::InvalidValue(expected))
}

pub fn parse_key_names(value: &Value) -> Result<Vec<String>> {
    let names = parse_scalars(value)?;
    match names.iter().find(|name| !scratch_runtime::is_key_name(name)) {
        Some(name) => Err(ScenarioError::InvalidKeyName(name.clone())),
        None if names.is_empty() => Err(ScenarioError::InvalidValue("at least one key")),
        None => Ok(names),
    }
}

pub fn parse_location(value: &Value) -> Result<Location> {
    let location = match value {
        Value::String(name) => Some(Location::Sprite(name.clone())),
        Value::Array(point) if let [x, y] = &point[..] => {
            parse_number(x).zip(parse_number(y)).map(|point| Location::Point(point.into()))
        }
        _ => None,
    };
    location.ok_or(ScenarioError::InvalidValue("a sprite's name in quotes, or a point such as [100, -50]"))
}
