//! Parses steps and invariants.

use std::path::Path;

use toml::Value;

use super::conditions::{EXPECTATION_KEYS, parse_pattern, take_condition};
use super::values::{
    KeyReader, Result, parse_count, parse_key_names, parse_location, parse_scalar, parse_seconds, to_elements,
};
use crate::scenario::answer::AnswerRule;
use crate::scenario::error::ScenarioError;
use crate::scenario::expectation::Expectation;
use crate::scenario::model::{Action, Assertion, Condition, Invariant, KeySelection, Step};

const ACTION_KEYS: [&str; 11] =
    ["wait", "press", "hold", "follow", "click", "mouse", "answer", "set", "move", "broadcast", "repeat"];
const DEFAULT_ANSWER_TIMEOUT: f64 = 10.0;
const ARROW_KEYS: [&str; 4] = ["left arrow", "right arrow", "up arrow", "down arrow"];

pub fn parse_step(mut reader: KeyReader, line: usize, directory: &Path) -> Result<Step> {
    let action = take_action(&mut reader, line, directory)?;
    let assertions = if action.is_some() {
        reader.take_key("expect", |value| parse_assertion_list(value, directory))?.unwrap_or_default()
    } else if EXPECTATION_KEYS.iter().any(|&key| reader.0.contains_key(key)) {
        take_assertions(&mut reader, directory)?
    } else {
        return Err(ScenarioError::UnknownStep(ACTION_KEYS.into_iter().chain(EXPECTATION_KEYS).collect()));
    };
    let is_instant_change = |assertion: &Assertion| {
        let has_change = assertion.condition.iter().any(|expectation| matches!(expectation, Expectation::Change(..)));
        has_change && assertion.timeout + assertion.duration == 0.0
    };
    if action.is_none() && assertions.iter().any(is_instant_change) {
        return Err(ScenarioError::InstantChange);
    }
    reader.finish(Step { line, action, assertions })
}

/// Parses an element of `never` if `is_negated`, and otherwise of `always`.
pub fn parse_invariant(mut reader: KeyReader, is_negated: bool, line: usize, directory: &Path) -> Result<Invariant> {
    let invariant = match reader.take_key("when", |value| parse_condition(value, directory))? {
        Some(_) if is_negated => {
            return Err(ScenarioError::InvalidValue("a rule with `when` in `always`, not in `never`"));
        }
        Some(trigger) => {
            let assertions = reader.require_key("when", "expect", |value| parse_assertion_list(value, directory))?;
            Invariant { line, trigger: Some(trigger), assertions }
        }
        None => {
            let condition = require_condition(&mut reader, directory)?;
            let assertions = vec![Assertion { condition, is_negated, timeout: 0.0, duration: 0.0 }];
            Invariant { line, trigger: None, assertions }
        }
    };
    reader.finish(invariant)
}

fn require_condition(reader: &mut KeyReader, directory: &Path) -> Result<Condition> {
    take_condition(reader, directory)?.ok_or_else(|| ScenarioError::NoExpectation(EXPECTATION_KEYS.into()))
}

fn parse_condition(value: &Value, directory: &Path) -> Result<Condition> {
    KeyReader::read_table(value, |reader| require_condition(reader, directory))
}

/// Parses the value of `expect`: one expectation, or several in order.
fn parse_assertion_list(value: &Value, directory: &Path) -> Result<Vec<Assertion>> {
    let mut assertions = Vec::new();
    for element in to_elements(value) {
        assertions.extend(KeyReader::read_table(element, |reader| take_assertions(reader, directory))?);
    }
    if assertions.is_empty() { Err(ScenarioError::NoExpectation(EXPECTATION_KEYS.into())) } else { Ok(assertions) }
}

/// Takes one expectation with its `within`, `for` or `never`.
fn take_assertions(reader: &mut KeyReader, directory: &Path) -> Result<Vec<Assertion>> {
    let (timeout, duration) = (reader.take_key("within", parse_seconds)?, reader.take_key("for", parse_seconds)?);
    let negated_duration = reader.take_key("never", parse_seconds)?;
    let condition = require_condition(reader, directory)?;
    let (is_negated, timeout, duration) = match (negated_duration, timeout, duration) {
        (None, ..) => (false, timeout.unwrap_or(0.0), duration.unwrap_or(0.0)),
        (Some(duration), None, None) => (true, 0.0, duration),
        _ => return Err(ScenarioError::ConflictingKeys("never", if timeout.is_some() { "within" } else { "for" })),
    };
    // What must not happen can only be confirmed by waiting for the whole timeout.
    let irreversible = Vec::from_iter(condition.iter().filter(|expectation| expectation.is_irreversible()).cloned());
    if irreversible.is_empty() || timeout == 0.0 {
        return Ok(vec![Assertion { condition, is_negated, timeout, duration }]);
    }
    Ok(vec![
        Assertion { condition: irreversible, is_negated, timeout: 0.0, duration: timeout },
        Assertion { condition, is_negated, timeout: 0.0, duration },
    ])
}

fn parse_answer_rule(value: &Value) -> Result<AnswerRule> {
    let parse_table = |value: &Value| {
        let table = value.as_table().filter(|table| !table.is_empty());
        let table = table.ok_or(ScenarioError::InvalidValue(r#"answers by keyword, as in { France = "Paris" }"#))?;
        table.iter().map(|(key, answer)| Ok((key.clone(), parse_scalar(answer)?))).collect()
    };
    if !value.is_table() {
        return parse_scalar(value).map(AnswerRule::Fixed);
    }
    KeyReader::read_table(value, |reader| match reader.take_key("formula", parse_scalar)? {
        Some(formula) => AnswerRule::from_formula(formula, reader.take_key("matches", parse_pattern)?),
        None => (reader.take_key("table", parse_table)?.map(AnswerRule::Table))
            .ok_or(ScenarioError::InvalidValue("`formula` or `table`")),
    })
}

fn parse_steering_keys(value: &Value) -> Result<Vec<String>> {
    let keys = Some(parse_key_names(value)?).filter(|keys| matches!(keys.len(), 2 | 4));
    keys.ok_or(ScenarioError::InvalidValue("the keys for left and right, or for left, right, up and down"))
}

/// Takes the remaining keys of the step `key`, which holds `keys` down.
fn take_hold(reader: &mut KeyReader, key: &'static str, keys: KeySelection, directory: &Path) -> Result<Action> {
    let seconds = reader.require_key(key, "seconds", parse_seconds)?;
    Ok(Action::Hold { keys, seconds, until: reader.take_key("until", |value| parse_condition(value, directory))? })
}

/// Takes the keys of one action from `reader`. Returns `None` if it has none of [`ACTION_KEYS`].
fn take_action(reader: &mut KeyReader, line: usize, directory: &Path) -> Result<Option<Action>> {
    let parse_steps = |value: &Value| match to_elements(value) {
        [] => Err(ScenarioError::NoSteps),
        elements => Result::from_iter(elements.iter().map(|element| {
            KeyReader::read_table(element, |reader| {
                parse_step(KeyReader(std::mem::take(&mut reader.0)), line, directory)
            })
        })),
    };
    Ok(Some(if let Some(seconds) = reader.take_key("wait", parse_seconds)? {
        Action::Wait(seconds)
    } else if let Some(keys) = reader.take_key("press", parse_key_names)? {
        Action::Hold { keys: KeySelection::Fixed(keys), seconds: 0.0, until: None }
    } else if let Some(keys) = reader.take_key("hold", parse_key_names)? {
        take_hold(reader, "hold", KeySelection::Fixed(keys), directory)?
    } else if let Some(destination) = reader.take_key("follow", parse_location)? {
        let sprite = reader.require_key("follow", "with", parse_scalar)?;
        let keys = reader.take_key("keys", parse_steering_keys)?.unwrap_or_else(|| ARROW_KEYS.map(String::from).into());
        take_hold(reader, "follow", KeySelection::Follow { sprite, destination, keys }, directory)?
    } else if let Some(location) = reader.take_key("click", parse_location)? {
        Action::Click(location)
    } else if let Some(location) = reader.take_key("mouse", parse_location)? {
        Action::MoveMouse(location)
    } else if let Some(rule) = reader.take_key("answer", parse_answer_rule)? {
        Action::Answer { rule, timeout: reader.take_key("within", parse_seconds)?.unwrap_or(DEFAULT_ANSWER_TIMEOUT) }
    } else if let Some(variable) = reader.take_key("set", parse_scalar)? {
        Action::Set { variable, value: reader.require_key("set", "to", parse_scalar)? }
    } else if let Some(sprite) = reader.take_key("move", parse_scalar)? {
        let destination = reader.require_key("move", "to", parse_location)?;
        Action::Move { sprite, destination, timeout: reader.take_key("within", parse_seconds)? }
    } else if let Some(message) = reader.take_key("broadcast", parse_scalar)? {
        Action::Broadcast(message)
    } else if let Some(count) = reader.take_key("repeat", parse_count)? {
        Action::Repeat { count, steps: reader.require_key("repeat", "steps", parse_steps)? }
    } else {
        return Ok(None);
    }))
}
