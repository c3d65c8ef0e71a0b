//! Nonstandard and damaged project files run like the original, or fail with an error that names the cause.

use std::io::{Cursor, Write};

use pounce::Dialect;
use pounce_tests::Case;
use proptest::prelude::*;
use serde_json::{Value, json};

const SOURCE: &str = r#"var x = 2  def twice(n) { x = x * n }  on whenflagclicked() { twice(21) say(x) }"#;

fn build_project() -> Value {
    scratch_notation::to_json(SOURCE).unwrap()
}

fn create_case(bytes: impl Into<Vec<u8>>) -> Case {
    Case { sb3: bytes.into(), ..Case::new("") }
}

fn create_archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Returns the project with `edit` applied to its first block with `opcode`.
fn edit_block(opcode: &str, edit: impl FnOnce(&str, &mut Value)) -> Case {
    let mut project = build_project();
    let blocks = project["targets"][1]["blocks"].as_object_mut().unwrap();
    let (id, block) = blocks.iter_mut().find(|(_, block)| block["opcode"] == opcode).unwrap();
    edit(id, block);
    create_case(project.to_string())
}

#[test]
fn every_container_format_runs() {
    let json = build_project().to_string();
    create_case(json.clone()).assert_speech("42");
    create_case(format!("\u{feff}{json}")).assert_speech("42");
    create_case(create_archive(&[("My Game/PROJECT.JSON", &json), ("__MACOSX/My Game/._project.json", "junk")]))
        .assert_speech("42");
}

#[test]
fn nonstandard_json_values_load() {
    let with_value =
        |value: &str| create_case(build_project().to_string().replace(r#"["x",2]"#, &format!(r#"["x",{value}]"#)));
    with_value("-Infinity").assert_speech("-Infinity");
    with_value("NaN").assert_speech("0");
    with_value(r#""2""#).assert_speech("42");
    with_value(r#""\ud83d""#).assert_speech("0");
}

#[test]
fn a_variable_is_found_by_name_without_its_id() {
    edit_block("data_setvariableto", |_, block| block["fields"]["VARIABLE"][1] = Value::Null).assert_speech("42");
}

#[test]
fn a_missing_reporter_is_zero() {
    edit_block("looks_say", |_, block| block["inputs"]["MESSAGE"] = json!([2, "missing"])).assert_speech("0");
}

#[test]
fn a_missing_next_block_ends_the_thread_in_scratch_and_the_stack_in_turbowarp() {
    let mut project = scratch_notation::to_json("on whenflagclicked() { say(1) repeat 2 { show() } say(2) }").unwrap();
    let mut blocks = project["targets"][1]["blocks"].as_object_mut().unwrap().values_mut();
    blocks.find(|block| block["opcode"] == "looks_show").unwrap()["next"] = json!("missing");
    create_case(project.to_string()).assert_speech("1");
    project["meta"]["platform"] = json!({"name": "TurboWarp"});
    create_case(project.to_string()).assert_speech("1|2");
}

#[test]
fn a_call_with_no_definition_does_nothing() {
    edit_block("procedures_call", |_, block| block["mutation"]["proccode"] = json!("gone %s")).assert_speech("2");
}

#[test]
fn an_unreachable_unknown_block_is_ignored() {
    let mut project = build_project();
    project["targets"][1]["blocks"]["loose"] = json!({"opcode": "strange_block", "topLevel": true});
    create_case(project.to_string()).assert_speech("42");
}

/// The expected speech is that of Scratch 15.1.1.
#[test]
fn a_scratch_2_project_runs_as_scratch_3_converts_it() {
    let read = |name| json!(["readVariable", name]);
    let create_sprite = |name, library_index, variables, blocks: Value| {
        let script = [&[json!(["whenGreenFlag"])], &blocks.as_array().unwrap()[..]].concat();
        let costume = json!({"costumeName": "a", "baseLayerMD5": "a.svg"});
        let receiver = json!([0, 0, [["whenIReceive", ""], ["say:", name]]]);
        json!({"objName": name, "indexInLibrary": library_index, "variables": variables, "costumes": [costume],
            "scripts": [[0, 0, script], receiver]})
    };
    let back_blocks = json!([
        ["say:", read("local")],
        ["setVar:to:", "undeclared", 5],
        ["unknown"],
        ["say:", ["+", ["unknown"], read("undeclared")]],
        ["say:", ["getAttribute:of:", "local", "Front"]],
        ["say:", ["getAttribute:of:", "global", "Stage"]],
        ["say:", ["timeAndDate", "day of week"]],
        ["broadcast:", ""],
    ]);
    let front = create_sprite(
        "Front",
        1,
        json!([{"name": "local", "value": 1}, {"name": "global", "value": 2}]),
        json!([["say:", read("global")]]),
    );
    let mut stage =
        create_sprite("Stage", 0, json!([{"name": "global", "value": 3}]), json!([["say:", read("global")]]));
    stage["children"] = json!([create_sprite("Back", 2, json!([]), back_blocks), front]);
    create_case(stage.to_string()).assert_speech("2|0|15|1|3|2|3|Front|Back|Stage");
}

#[test]
fn errors_identify_other_file_types() {
    let archive = Case::new(SOURCE).sb3;
    create_case("").assert_error_contains("empty");
    create_case("ScratchV02....").assert_error_contains("Scratch 1");
    create_case("<!DOCTYPE html><html></html>").assert_error_contains("web page");
    create_case(&archive[..archive.len() / 2]).assert_error_contains("cut off");
    create_case(&build_project().to_string()[..100]).assert_error_contains("cut off");
    create_case(create_archive(&[("notes.txt", "")])).assert_error_contains("no project.json");
}

#[test]
fn errors_identify_invalid_blocks() {
    edit_block("looks_say", |_, block| block["opcode"] = json!("looks_strange"))
        .assert_error_contains(r#"sprite "Sprite1", script "when green flag clicked": the block "looks_strange""#);
    edit_block("looks_say", |id, block| block["next"] = json!(id)).assert_error_contains("circle");
}

#[test]
fn turbowarp_blocks_need_its_dialect() {
    let mut case = Case::new("on whenflagclicked() { say(bitwiseAnd(6, 3)) }");
    case.assert_speech("2");
    case.options.dialect = Dialect::Scratch;
    case.assert_error_contains("exists only in TurboWarp");
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// `PROPTEST_CASES` makes this a long fuzz run.
    #[test]
    fn damaged_json_loads_or_is_refused(seed in 0..50u64, edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4)) {
        let mut json = scratch_notation::to_json(&scratch_notation::random_project(seed, true)).unwrap();
        let mut pointers = Vec::new();
        collect_pointers(&json, String::new(), &mut pointers);
        let replacements = json!([null, -1, "b0", "b9", "control_if", "operator_add", [], {}, [3, "b1", [12]], [2, "b7"], true]);
        for [pointer, choice] in edits {
            if let Some(child) = json.pointer_mut(pointer.get::<String>(&pointers)) {
                *child = choice.get(replacements.as_array().unwrap()).clone();
            }
        }
        let mut options = pounce::Options::deterministic();
        options.code.verify = true;
        let error = pounce::Compiled::from_bytes(json.to_string().into(), &options).err();
        prop_assert!(!matches!(error, Some(pounce::Error::Internal(_))), "{error:?}");
    }

    #[test]
    fn damaged_bytes_load_or_are_refused(is_zipped: bool, edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = if is_zipped { Case::new(SOURCE).sb3 } else { build_project().to_string().into() };
        edits.into_iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = byte);
        let error = pounce::Compiled::from_bytes(bytes, &pounce::Options::deterministic()).err();
        prop_assert!(!matches!(error, Some(pounce::Error::Internal(_))), "{error:?}");
    }
}

fn collect_pointers(json: &Value, prefix: String, pointers: &mut Vec<String>) {
    match json {
        Value::Object(map) => {
            map.iter().for_each(|(key, child)| collect_pointers(child, format!("{prefix}/{key}"), pointers))
        }
        Value::Array(children) => children
            .iter()
            .enumerate()
            .for_each(|(index, child)| collect_pointers(child, format!("{prefix}/{index}"), pointers)),
        _ => {}
    }
    pointers.push(prefix);
}
