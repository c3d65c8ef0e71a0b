//! Links and references that the editor would not save act as they do in Scratch.

use pounce_tests::Case;
use serde_json::{Value, json};

/// Returns the project `source` after `edit` has changed its JSON.
fn edit_project(source: &str, edit: impl FnOnce(&mut Value)) -> Case {
    let mut project = scratch_notation::to_json(source).unwrap();
    edit(&mut project);
    Case { sb3: project.to_string().into_bytes(), ..Case::new("") }
}

fn find_block<'a>(project: &'a mut Value, opcode: &str) -> (&'a String, &'a mut Value) {
    let blocks = project["targets"][1]["blocks"].as_object_mut().unwrap();
    blocks.iter_mut().find(|(_, block)| block["opcode"] == opcode).unwrap()
}

fn mark_as_turbowarp(project: &mut Value) {
    project["meta"]["platform"] = json!({"name": "TurboWarp"});
}

#[test]
fn a_link_to_a_missing_block_ends_the_thread_in_scratch_and_the_stack_in_turbowarp() {
    let source = r#"def f() { think("in") } on whenflagclicked() { repeat 2 { f() } say("after") }"#;
    let dangle = |project: &mut Value| find_block(project, "looks_think").1["next"] = json!("missing");
    edit_project(source, dangle).assert_speech("in");
    edit_project(source, |project| {
        dangle(project);
        mark_as_turbowarp(project);
    })
    .assert_speech("in|in|after");
}

#[test]
fn scratch_sends_only_messages_of_the_stage() {
    let source = r#"on whenbroadcastreceived("go") { say("received") }
        on whenflagclicked() { broadcastandwait("go") broadcastandwait(join("g", "o")) say("end") }"#;
    let take_messages = |project: &mut Value| std::mem::replace(&mut project["targets"][0]["broadcasts"], json!({}));
    let move_to_sprite = |project: &mut Value| project["targets"][1]["broadcasts"] = take_messages(project);
    edit_project(source, move_to_sprite).assert_speech("end");
    edit_project(source, |project| drop(take_messages(project))).assert_speech("received|received|end");
    edit_project(source, |project| {
        move_to_sprite(project);
        mark_as_turbowarp(project);
    })
    .assert_speech("received|received|end");
}

#[test]
fn a_command_in_an_input_runs_and_reports_undefined() {
    let source = r#"on whenflagclicked() { say(join("a", "b")) say(xposition()) } on whenstageclicked() { setx(7) }"#;
    let case = edit_project(source, |project| {
        let command = find_block(project, "motion_setx").0.clone();
        find_block(project, "operator_join").1["inputs"]["STRING2"] = json!([3, command, [10, ""]]);
    });
    case.assert_speech("aundefined|7");
}

#[test]
fn an_error_names_the_sprite_and_the_script() {
    let source = "sprite Cat def spin(n) { turnright(n) } on whenkeypressed(\"a\") { spin(1) hide() }";
    let replace = |opcode| edit_project(source, |project| find_block(project, opcode).1["opcode"] = json!("looks_y"));
    replace("looks_hide")
        .assert_error_contains(r#"in sprite "Cat", script "when [a] key pressed": the block "looks_y""#);
    replace("motion_turnright")
        .assert_error_contains(r#"in sprite "Cat", script "define spin (n)": the block "looks_y""#);
}
