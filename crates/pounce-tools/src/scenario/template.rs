//! Writes a starting scenario from what a model project does.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use pounce_core::{Backends, Options};
use pounce_session::console;
use pounce_session::files::{self, FileSet, OutputFile};
use scratch_ast::{Arg, Program, SpriteId};
use scratch_blocks::{data, event, sensing};

use super::executor::TestRun;
use super::failure::TestFailure;
use super::matcher::parse_scratch_number;
use super::parser::parse_scenario;
use super::quantity::{Property, Quantity};
use super::schema::format_schema;
use super::watchdog::Watchdog;
use crate::error::Error;
use crate::formatting::format_json_line;

const SCHEMA_FILE_NAME: &str = "scenario.schema.json";
const RUN_TIMEOUT: Duration = Duration::from_secs(10);
/// The maximum number of keys, of clicks, and of expectations in one test.
const MAX_ITEM_COUNT: usize = 8;

const FOOTER: &str = r#"
# More steps to try:
#   { move = "Apple", to = "Bowl", expect = { variable = "score", change = { above = 0 }, within = 1 } }
#   { answer = { formula = "result" }, expect = { said = { matches = "right|correct" }, within = 3 } }
#   { sprite = "Cat", touching = "edge", never = 5 }
#   { pen = { lines = 4, closed = true }, within = 10 }
"#;

struct Model<'a> {
    path: &'a Path,
    options: Options,
    backends: Backends,
    quantities: &'a [Quantity],
}

/// Quotes `text`. A JSON string is also a TOML string.
fn quote(text: &str) -> String {
    format_json_line(&text.into()).trim_end().to_owned()
}

fn format_expectation(quantity: &Quantity, comparison: &str) -> String {
    match quantity {
        Quantity::Property { sprite, property } => {
            format!("{{ sprite = {}, {} = {{ {comparison} }} }}", quote(sprite), Property::BY_KEY[*property as usize].0)
        }
        Quantity::Variable(name) => format!("{{ variable = {}, {comparison} }}", quote(name)),
        other => unreachable!("a template does not measure {other}"),
    }
}

fn append_test(scenario: &mut String, name: &str, steps: &[String]) {
    let steps = String::from_iter(steps.iter().map(|step| format!("  {step},\n")));
    write!(scenario, "\n[[test]]\nname = {}\npoints = 1\n# hint = \"\"\nsteps = [\n{steps}]\n", quote(name)).ok();
}

impl Model<'_> {
    /// Returns the value of each quantity after `steps`, or `None` if one of them fails.
    fn measure_after(&self, steps: &str) -> Result<Option<Vec<String>>, Error> {
        let tests = parse_scenario(&format!("[[test]]\nsteps = [{steps}]"), Path::new(""))?;
        let project = files::load_project(self.path, self.options.loader_limits());
        let mut run =
            TestRun::new(&tests[0], project.map_err(pounce_core::Error::from)?, &self.options, self.backends)?;
        let _watchdog = Watchdog::start(run.player_mut().machine().watch(), Instant::now() + RUN_TIMEOUT, RUN_TIMEOUT);
        match run.execute() {
            Ok(()) => Ok(self.quantities.iter().map(|quantity| run.inspector.read_quantity(quantity).ok()).collect()),
            Err(TestFailure::Error(error)) => Err(error.into()),
            Err(_) => Ok(None),
        }
    }
}

/// Returns the name and the keys of a step for each key and sprite that `program` reacts to.
fn list_actions(program: &Program) -> Vec<(String, String)> {
    let (mut keys, mut clicked_sprites) = (BTreeSet::new(), BTreeSet::new());
    for node in &program.nodes {
        if [&event::event_whenkeypressed, &sensing::sensing_keypressed].contains(&node.block) {
            let key = node.args[0].literal().map(|key| program.heap.to_string(key));
            keys.extend(key.filter(|key| scratch_runtime::is_key_name(key)));
        } else if *node.block == event::event_whenthisspriteclicked {
            clicked_sprites.insert(&program[node.sprite].info.name);
        }
    }
    let holds =
        keys.iter().map(|key| (format!("The {key} key works"), format!("hold = {}, seconds = 0.3", quote(key))));
    let clicks =
        clicked_sprites.iter().map(|name| (format!("Clicking {name} works"), format!("click = {}", quote(name))));
    holds.take(MAX_ITEM_COUNT).chain(clicks.take(MAX_ITEM_COUNT)).collect()
}

/// Returns the global variables that a script sets, and the numeric properties of each sprite.
fn list_quantities(program: &Program) -> Vec<Quantity> {
    let writes = [&data::data_setvariableto, &data::data_changevariableby];
    let written =
        program.nodes.iter().filter(|node| writes.contains(&node.block)).filter_map(|node| match node.args[0] {
            Arg::Variable(variable) if program[variable].owner == SpriteId::STAGE => Some(&program[variable].name),
            _ => None,
        });
    let properties = program.sprites[1..].iter().flat_map(|sprite| {
        [Property::X, Property::Y, Property::Direction, Property::Size, Property::Clones]
            .map(|property| Quantity::Property { sprite: sprite.info.name.clone(), property })
    });
    BTreeSet::from_iter(written).into_iter().cloned().map(Quantity::Variable).chain(properties).collect()
}

/// Returns a scenario that the project at `path` passes.
fn create_template(path: &Path, options: &Options, backends: Backends) -> Result<String, Error> {
    let project = files::load_project(path, options.loader_limits()).map_err(pounce_core::Error::from)?;
    let program = Program::build(project, options.build_options()).map_err(pounce_core::Error::from)?;
    let quantities = list_quantities(&program);
    let create_model = |seed| {
        let options = Options { seed: Some(seed), cache: None, ..options.clone() };
        Model { path, options, backends, quantities: &quantities }
    };
    let (model, start_step) = (create_model(1), "{ wait = 0.1 }");
    let initial = model.measure_after(start_step)?.unwrap_or_default();
    let with_other_seed = create_model(2).measure_after(start_step)?.unwrap_or_default();
    let idle = model.measure_after("{ wait = 0.5 }")?.unwrap_or_default();
    // A value that is random, or changes without input, says nothing about a correct solution.
    let is_stable =
        |&index: &usize| [&with_other_seed, &idle].iter().all(|values| values.get(index) == initial.get(index));
    let stable_indexes = Vec::from_iter((0..initial.len()).filter(is_stable));

    let mut scenario =
        "# A starting scenario. Remove what your task does not require, and add what it does.\n".to_owned();
    scenario += "version = 1\n\n[aliases]\n# score = [\"points\", \"Punkte\"]\n";
    let variable_indexes = stable_indexes.iter().filter(|&&index| matches!(quantities[index], Quantity::Variable(_)));
    let initial_values = variable_indexes.take(MAX_ITEM_COUNT).map(|&index| {
        let value = &initial[index];
        let literal = value.parse::<i64>().map_or_else(|_| quote(value), |number| number.to_string());
        format_expectation(&quantities[index], &format!("is = {literal}"))
    });
    let steps = Vec::from_iter([start_step.to_owned()].into_iter().chain(initial_values));
    append_test(&mut scenario, "The project starts", &steps);
    for (name, action) in list_actions(&program) {
        let Some(values) = model.measure_after(&format!("{start_step}, {{ {action} }}"))? else { continue };
        let changes = stable_indexes.iter().filter_map(|&index| {
            let change = parse_scratch_number(&values[index])? - parse_scratch_number(&initial[index])?;
            let comparison = format!("change = {{ {} = 0 }}", if change > 0.0 { "above" } else { "below" });
            (change != 0.0).then(|| format!("    {},\n", format_expectation(&quantities[index], &comparison)))
        });
        let changes = String::from_iter(changes.take(MAX_ITEM_COUNT));
        let steps = [start_step.to_owned(), format!("{{ {action}, expect = [\n{changes}  ] }}")];
        if !changes.is_empty() && model.measure_after(&steps.join(", "))?.is_some() {
            append_test(&mut scenario, &name, &steps);
        }
    }
    Ok(scenario + FOOTER)
}

/// Prints a starting scenario, which the project at `model_path` passes.
pub fn print_template(model_path: &Path, options: &Options, backends: Backends) -> Result<(), Error> {
    Ok(console::print(create_template(model_path, options, backends).map_err(Error::in_file(model_path))?)?)
}

/// Writes a starting scenario to `output_path`, which must not exist, and its JSON Schema beside it.
pub fn write_template(
    model_path: &Path,
    output_path: &Path,
    options: &Options,
    backends: Backends,
) -> Result<(), Error> {
    if output_path.exists() {
        return Err(Error::OutputExists(output_path.to_owned()));
    }
    let schema_path = output_path.with_file_name(SCHEMA_FILE_NAME);
    FileSet::default().add_project(model_path).add_outputs([output_path, &schema_path]).check()?;
    let scenario = create_template(model_path, options, backends).map_err(Error::in_file(model_path))?;
    OutputFile::create(output_path)?.finish_with(format!("#:schema ./{SCHEMA_FILE_NAME}\n{scenario}"))?;
    Ok(OutputFile::create(&schema_path)?.finish_with(format_schema())?)
}
