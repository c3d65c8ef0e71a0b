//! A parsed scenario. Durations are in seconds of project time.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::answer::AnswerRule;
use super::expectation::Expectation;
use super::matcher::format_value;
use super::names::Aliases;

/// One test of a scenario.
pub struct Test {
    pub(super) name: String,
    pub(super) hint: Option<String>,
    pub(super) points: Option<f64>,
    /// Never empty.
    pub(super) seeds: Vec<u64>,
    pub(super) aliases: Arc<Aliases>,
    pub(super) steps: Vec<Step>,
    pub(super) invariants: Vec<Invariant>,
}

/// An action, assertions that are checked in order after it, or both.
pub struct Step {
    pub line: usize,
    pub action: Option<Action>,
    pub assertions: Vec<Assertion>,
}

pub enum Action {
    Wait(f64),
    /// Holds keys down for `seconds`, but for at least one frame. With `until`, it ends as soon as that is true, and
    /// fails if it never is.
    Hold {
        keys: KeySelection,
        seconds: f64,
        until: Option<Condition>,
    },
    Click(Location),
    MoveMouse(Location),
    Answer {
        rule: AnswerRule,
        timeout: f64,
    },
    Set {
        variable: String,
        value: String,
    },
    /// Waits for at most `timeout`, if given, until the sprites are visible.
    Move {
        sprite: String,
        destination: Location,
        timeout: Option<f64>,
    },
    Broadcast(String),
    Repeat {
        count: u64,
        steps: Vec<Step>,
    },
}

pub enum KeySelection {
    Fixed(Vec<String>),
    /// In each frame, those of `keys` that lead from `sprite` to `destination`: left, right, and optionally up, down.
    Follow {
        sprite: String,
        destination: Location,
        keys: Vec<String>,
    },
}

pub enum Location {
    Point([f64; 2]),
    Sprite(String),
}

/// Expectations that must all be true in the same frame.
pub type Condition = Vec<Expectation>;

/// A condition that must become true within `timeout`, and then stay true for `duration`.
pub struct Assertion {
    pub condition: Condition,
    /// Whether the condition must be false instead.
    pub is_negated: bool,
    pub timeout: f64,
    pub duration: f64,
}

/// Assertions that begin in every frame of a test, or in each frame in which `trigger` becomes true.
pub struct Invariant {
    pub line: usize,
    pub trigger: Option<Condition>,
    pub assertions: Vec<Assertion>,
}

impl Test {
    /// Returns the test's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the advice for a pupil whose project does not pass.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Returns the points for passing, if the scenario specifies them.
    pub fn points(&self) -> Option<f64> {
        self.points
    }

    /// Returns the seeds of `pick random`, with each of which the test must pass.
    pub fn seeds(&self) -> &[u64] {
        &self.seeds
    }

    /// Iterates over the paths of the images that the test compares the stage with.
    pub fn image_paths(&self) -> impl Iterator<Item = &Path> {
        self.iterate_expectations().filter_map(|expectation| match expectation {
            Expectation::Picture { path, .. } => Some(path.as_path()),
            _ => None,
        })
    }

    /// Iterates over the steps, including nested ones, in no particular order.
    pub(super) fn iterate_steps(&self) -> impl Iterator<Item = &Step> {
        let mut worklist = Vec::from_iter(&self.steps);
        std::iter::from_fn(move || {
            let step = worklist.pop()?;
            if let Some(Action::Repeat { steps, .. }) = &step.action {
                worklist.extend(steps);
            }
            Some(step)
        })
    }

    pub(super) fn iterate_expectations(&self) -> impl Iterator<Item = &Expectation> {
        let of_invariants = self.invariants.iter().flat_map(Invariant::iterate_expectations);
        self.iterate_steps().flat_map(Step::iterate_expectations).chain(of_invariants)
    }
}

fn chain_expectations<'a>(
    condition: Option<&'a Condition>,
    assertions: &'a [Assertion],
) -> impl Iterator<Item = &'a Expectation> {
    condition.into_iter().chain(assertions.iter().map(|assertion| &assertion.condition)).flatten()
}

impl Step {
    /// Iterates over its own expectations, without those of nested steps.
    pub fn iterate_expectations(&self) -> impl Iterator<Item = &Expectation> {
        let until = if let Some(Action::Hold { until, .. }) = &self.action { until.as_ref() } else { None };
        chain_expectations(until, &self.assertions)
    }
}

impl Invariant {
    pub fn iterate_expectations(&self) -> impl Iterator<Item = &Expectation> {
        chain_expectations(self.trigger.as_ref(), &self.assertions)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point([x, y]) => write!(formatter, "x: {x} y: {y}"),
            Self::Sprite(name) => write!(formatter, "\"{name}\""),
        }
    }
}

impl Action {
    /// Returns an instruction with which a person could repeat the action. An answer has none until it is computed.
    pub fn format_instruction(&self) -> Option<String> {
        let format_keys = |keys: &[String]| Vec::from_iter(keys.iter().map(|key| format!("\"{key}\""))).join(" and ");
        Some(match self {
            Self::Wait(seconds) => format!("Wait {seconds} s."),
            Self::Hold { keys, seconds, until } => {
                let limit = if until.is_some() { "up to " } else { "" };
                match keys {
                    KeySelection::Fixed(keys) if *seconds == 0.0 => format!("Press {}.", format_keys(keys)),
                    KeySelection::Fixed(keys) => format!("Hold {} for {limit}{seconds} s.", format_keys(keys)),
                    KeySelection::Follow { sprite, destination, .. } => {
                        format!("Steer \"{sprite}\" towards {destination} with the keys for {limit}{seconds} s.")
                    }
                }
            }
            Self::Click(location) => format!("Click {location}."),
            Self::MoveMouse(location) => format!("Move the mouse to {location}."),
            Self::Set { variable, value } => format!("Set \"{variable}\" to {}.", format_value(value)),
            Self::Move { sprite, destination, .. } => format!("Move \"{sprite}\" to {destination}."),
            Self::Broadcast(message) => format!("Broadcast \"{message}\"."),
            Self::Answer { .. } | Self::Repeat { .. } => return None,
        })
    }
}
