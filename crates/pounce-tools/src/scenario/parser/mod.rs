//! Parses a scenario file.

mod conditions;
mod steps;
mod values;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Table, Value};

use self::values::{KeyReader, Result, parse_scalars, parse_seeds};
use super::error::ScenarioError;
use super::model::Test;
use super::names::Aliases;

const VERSION: i64 = 1;
const DEFAULT_SEED: u64 = 1;
const MAX_POINTS: f64 = 1e6;

/// Characters that word processors and web pages substitute for TOML syntax, with a hint for each.
const SUBSTITUTED_CHARACTERS: [(&[char], &str); 3] = [
    (&['“', '”', '„', '‘'], "; use straight quotes (\")"),
    (&['\u{A0}'], "; type its spaces again, as some are no-break spaces"),
    (&['\\'], "; put a pattern with backslashes in single quotes (')"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawScenario {
    #[serde(rename = "version")]
    _version: Option<i64>,
    seed: Option<u64>,
    seeds: Option<Spanned<Value>>,
    #[serde(default)]
    aliases: BTreeMap<String, Spanned<Value>>,
    #[serde(default)]
    test: Vec<RawTest>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawTest {
    name: Option<String>,
    hint: Option<String>,
    points: Option<Spanned<f64>>,
    seed: Option<u64>,
    seeds: Option<Spanned<Value>>,
    steps: Spanned<Vec<Spanned<Table>>>,
    #[serde(default)]
    always: Vec<Spanned<Table>>,
    #[serde(default)]
    never: Vec<Spanned<Table>>,
}

/// The offset of each line break in the source.
struct LineIndex(Vec<usize>);

impl LineIndex {
    fn get_line(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }

    /// Calls `parse` with `value` and its line number, and adds that to an error.
    fn parse_spanned<V, T>(&self, value: Spanned<V>, parse: impl FnOnce(V, usize) -> Result<T>) -> Result<T> {
        let line = self.get_line(value.span().start);
        parse(value.into_inner(), line).map_err(|error| ScenarioError::AtLine { line, source: Box::new(error) })
    }

    fn parse_seed_keys(&self, seed: Option<u64>, seeds: Option<Spanned<Value>>) -> Result<Option<Vec<u64>>> {
        let Some(seeds) = seeds else { return Ok(seed.map(|seed| vec![seed])) };
        self.parse_spanned(seeds, |seeds, _| match seed {
            Some(_) => Err(ScenarioError::ConflictingKeys("seed", "seeds")),
            None => parse_seeds(&seeds).map(Some),
        })
    }
}

/// Parses the scenario `source`, and loads the images that it names relative to `directory`.
pub fn parse_scenario(source: &str, directory: &Path) -> Result<Vec<Test>> {
    let lines = LineIndex(source.match_indices('\n').map(|(offset, _)| offset).collect());
    let convert_syntax_error = |error: toml::de::Error| {
        let line = lines.get_line(error.span().map_or(0, |span| span.start));
        let text = source.lines().nth(line - 1).unwrap_or_default();
        let hint = SUBSTITUTED_CHARACTERS.iter().find(|(characters, _)| text.contains(*characters));
        let source = Box::new(ScenarioError::Syntax { error, hint: hint.map_or("", |(_, hint)| hint) });
        ScenarioError::AtLine { line, source }
    };
    // The version is read first, so that the unknown keys of a newer one are not reported as mistakes.
    match toml::from_str::<Table>(source).map_err(convert_syntax_error)?.get("version").and_then(Value::as_integer) {
        Some(version) if version > VERSION => return Err(ScenarioError::NewerVersion(version)),
        Some(version) if version < 1 => return Err(ScenarioError::InvalidVersion(version)),
        _ => {}
    }
    let scenario: RawScenario = toml::from_str(source).map_err(convert_syntax_error)?;
    if scenario.test.is_empty() {
        return Err(ScenarioError::NoTests);
    }
    let mut aliases = Aliases::default();
    for (name, alternatives) in scenario.aliases {
        aliases.add(&name, lines.parse_spanned(alternatives, |value, _| parse_scalars(&value))?);
    }
    let aliases = Arc::new(aliases);
    let default_seeds = lines.parse_seed_keys(scenario.seed, scenario.seeds)?.unwrap_or(vec![DEFAULT_SEED]);
    let parse_points = |points: f64, _| match points {
        0.0..=MAX_POINTS => Ok(points),
        _ => Err(ScenarioError::InvalidValue("`points` from 0 to 1000000")),
    };
    let parse_step =
        |table| lines.parse_spanned(table, |table, line| steps::parse_step(KeyReader(table), line, directory));
    let parse_invariant = |(table, is_negated)| {
        lines.parse_spanned(table, |table, line| steps::parse_invariant(KeyReader(table), is_negated, line, directory))
    };
    let parse_test = |(number, test): (usize, RawTest)| {
        let steps = lines.parse_spanned(test.steps, |steps, _| match steps.is_empty() {
            true => Err(ScenarioError::NoSteps),
            false => Ok(steps),
        })?;
        let always = test.always.into_iter().map(|table| (table, false));
        let invariants = always.chain(test.never.into_iter().map(|table| (table, true)));
        Ok(Test {
            name: test.name.unwrap_or_else(|| format!("test {number}")),
            hint: test.hint,
            points: test.points.map(|points| lines.parse_spanned(points, parse_points)).transpose()?,
            seeds: lines.parse_seed_keys(test.seed, test.seeds)?.unwrap_or_else(|| default_seeds.clone()),
            aliases: Arc::clone(&aliases),
            steps: steps.into_iter().map(parse_step).collect::<Result<_>>()?,
            invariants: invariants.map(parse_invariant).collect::<Result<_>>()?,
        })
    };
    (1..).zip(scenario.test).map(parse_test).collect()
}
