//! Runs the `.mir` files in `mir/`.
//!
//! A comment `; run: INPUTS -> OUTPUTS` is a test case. Both sides are JSON objects that map slot names to values or, for
//! lists, arrays. The case writes `INPUTS`, runs function 0 to completion, and compares `OUTPUTS`. The output `yields`
//! is the number of times that the function yielded at a `yield` point.

use std::path::Path;

use loopsignal_engine::Options;
use loopsignal_opt::Form;
use scratch_value::{Heap, Value};
use serde_json::{Map, Value as Json};

use crate::instance::{Instance, parse_module};
use crate::subject::Subject;

/// Runs every case of every file: in both forms, unoptimized and optimized, and with every safepoint yielding.
pub fn run_file_tests(subject: Subject) {
    let configurations = [(0, false), (0, true), (2, false), (2, true)].map(|(level, always_interrupt)| Options {
        level,
        always_interrupt,
        ..Options::default()
    });
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("mir")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        for form in [Form::LoopSignal, Form::Plain] {
            for options in configurations {
                subject.with_instance(parse_module(&text), form, options, |instance| {
                    for (line_number, line) in (1..).zip(text.lines()) {
                        if let Some(case) = line.strip_prefix("; run:") {
                            run_case(
                                instance,
                                case,
                                &format!("{}:{line_number}, {form:?}, {options:?}", path.display()),
                            );
                        }
                    }
                });
            }
        }
    }
}

fn run_case(instance: &mut Instance, case: &str, location: &str) {
    let parse_object =
        |text| serde_json::from_str::<Map<_, _>>(text).unwrap_or_else(|error| panic!("{location}: {error}"));
    let (inputs, outputs) = case.split_once(" -> ").unwrap_or_else(|| panic!("{location}: expected INPUTS -> OUTPUTS"));
    for (name, json) in parse_object(inputs) {
        let values = convert_json(instance.heap(), &json);
        instance.write_slot(&name, &values);
    }
    let yield_count = instance.run_function(0);
    for (name, json) in parse_object(outputs) {
        let actual = if name == "yields" { vec![Value::number(yield_count as f64)] } else { instance.read_slot(&name) };
        let expected = convert_json(instance.heap(), &json);
        assert_eq!(instance.describe_values(&actual), instance.describe_values(&expected), "{name} at {location}");
    }
}

fn convert_json(heap: &mut Heap, json: &Json) -> Vec<Value> {
    match json {
        Json::Array(items) => items.iter().flat_map(|item| convert_json(heap, item)).collect(),
        Json::Number(number) => vec![Value::number(number.as_f64().unwrap())],
        Json::String(string) => vec![heap.alloc_str(string)],
        &Json::Bool(boolean) => vec![Value::bool(boolean)],
        Json::Null | Json::Object(_) => panic!("{json} is not a Scratch value"),
    }
}
