//! The mistakes that `pounce check` finds.

use serde_json::{Value, json};

use crate::workspace::{Workspace, assert_contains};

/// Returns the kind and the marked line of each finding in `source`, after `edit_blocks` has changed the first sprite's.
fn list_findings(source: &str, edit_blocks: impl Fn(&mut Value)) -> Vec<String> {
    let (workspace, mut project) = (Workspace::new(), scratch_notation::to_json(source).unwrap());
    project["targets"][1]["blocks"].as_object_mut().unwrap().values_mut().for_each(edit_blocks);
    workspace.write("p.json", project.to_string());
    let report = workspace.run_pounce("check p.json --json --allow missing_costume,missing_sound").parse_json(0);
    let format_finding = |finding: &Value| {
        let marked_line = finding["text"].as_str().unwrap().lines().find_map(|line| line.strip_prefix('>'));
        format!("{}: {}", finding["kind"].as_str().unwrap(), marked_line.unwrap().trim())
    };
    report["warnings"].as_array().unwrap().iter().map(format_finding).collect()
}

#[test]
fn names_that_refer_to_nothing_are_found() {
    let source = r#"var lives sprite Cat costume stand 9 9 "red" sound meow 0.1
        on whenflagclicked() {
            switchcostumeto("jump"); switchbackdropto("night"); sound_play("purr"); goto("Dog"); goto("Dog")
            broadcast("over"); say(lives)
        }
        on whenbroadcastreceived("start") { show() }
        on whenbackdropswitchesto("day") { show() }"#;
    assert_eq!(
        list_findings(source, |_| {}),
        [
            "unknown_costume: switch costume to [jump]",
            "unknown_costume: switch backdrop to [night]",
            "unknown_sound: start sound [purr]",
            "unknown_sprite: go to [Dog]",
            "unreceived_broadcast: broadcast [over]",
            "unset_variable: say (lives)",
            "unsent_broadcast: when I receive [start]",
            "unknown_costume: when backdrop switches to [day]",
        ]
    );
}

#[test]
fn code_that_cannot_run_is_found() {
    let source = r#"sprite Cat
        def spin() { forever { turnright(1) } }
        def unused() { show() }
        on whenflagclicked() { spin(); say(1) }
        on whenflagclicked() { if mousedown() { stop("all") } else { stop("this script") } say(2) }
        on start_as_clone() { say(3) }
        on whenkeypressed("a") { say(4) }"#;
    let replace_hat = |block: &mut Value| {
        if block["opcode"] == "event_whenkeypressed" {
            (block["opcode"], block["fields"]) = (json!("looks_hide"), json!({}));
        }
    };
    assert_eq!(
        list_findings(source, replace_hat),
        [
            "unused_custom_block: define unused",
            "unreachable_code: say [1]",
            "unreachable_code: say [2]",
            "unreachable_code: when I start as a clone",
            "loose_blocks: hide",
        ]
    );
}

#[test]
fn mistakes_in_custom_blocks_and_conditions_are_found() {
    let source = r#"sprite Cat
        def jump(height) { changeyby(height) }
        def fall() { show() }
        on whenflagclicked() { jump(5); fall(); if "score" == 10 { hide() } }"#;
    let damage_block = |block: &mut Value| {
        if block["opcode"] == "argument_reporter_string_number" {
            block["fields"]["VALUE"][0] = json!("width");
        } else if block["opcode"] == "procedures_call" && block["mutation"]["proccode"] == "fall" {
            block["mutation"]["proccode"] = json!("drop");
        }
    };
    assert_eq!(
        list_findings(source, damage_block),
        [
            "argument_outside_definition: change y by (width)",
            "unused_custom_block: define fall",
            "undefined_custom_block: drop",
            "literal_comparison: if <[score] = [10]> then",
        ]
    );
}

#[test]
fn idioms_are_not_mistakes() {
    let source = r#"var gravity = -1 var speed var flag monitor speed 5 5 slider 0 9
        sprite Cat costume stand 9 9 "red" sound meow 0.1
        def search() { forever { if mousedown() { stop("this script") } } }
        on whenflagclicked() {
            switchcostumeto(2); switchcostumeto("next costume"); switchbackdropto("random backdrop"); sound_play(1)
            goto("_random_"); say(gravity + speed); flag = 1 == 1; search(); stop("other scripts in sprite")
            broadcast(join("level ", flag)); broadcast("GO"); create_clone_of("_myself_")
        }
        on whenbroadcastreceived("level 1") { show() }
        on whenbroadcastreceived("go") { show() }
        on start_as_clone() { show() }"#;
    assert_eq!(list_findings(source, |_| {}), [""; 0]);
}

#[test]
fn warnings_can_be_denied_and_allowed_in_a_whole_directory() {
    let workspace = Workspace::new();
    workspace.write_project("class/ada.sb3", "sprite Cat");
    workspace.write_project("class/b/ben.sb3", "sprite Cat on whenflagclicked() { repeat 2 { goto(\"D\\u001b\") } }");
    assert_contains(
        &workspace.run_pounce("check class").assert_exit_code(0),
        "  warning: in sprite \"Cat\": there is no sprite \"D\\u{1b}\" [unknown_sprite]
      when green flag clicked
      repeat (2)
    >   go to [D\\u{1b}]
      end\n",
    );
    workspace.run_pounce("check class --deny-warnings").assert_exit_code(1);
    workspace.run_pounce("check class --deny-warnings --allow unknown_sprite").assert_exit_code(0);
    workspace
        .run_pounce("check class --allow unknown_sprit")
        .assert_stderr_contains("'unknown_sprite'")
        .assert_exit_code(2);
}
