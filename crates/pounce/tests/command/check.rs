use serde_json::json;

use crate::workspace::{Workspace, assert_contains};

/// A bare project.json, so its assets are missing, in which `hide` has become an unknown block.
fn create_faulty_workspace() -> Workspace {
    let source = r#"sprite Cat sound meow 0.1 on whenflagclicked() { hide(); show(); hide() }"#;
    let workspace = Workspace::new();
    workspace
        .write("p.json", scratch_notation::to_json(source).unwrap().to_string().replace("looks_hide", "box2d_fall"));
    workspace
}

#[test]
fn a_valid_project_is_counted_and_not_run() {
    let workspace = Workspace::with_project(r#"var x list l on whenflagclicked() { forever { say("hi") } }"#);
    assert_eq!(
        workspace.run_pounce("check p.sb3").assert_exit_code(0),
        "p.sb3: runs\n  1 sprite, 1 script, 0 custom blocks, 3 blocks, 1 variable, 1 list, 2 costumes, 0 sounds\n"
    );
}

#[test]
fn every_error_and_missing_asset_is_listed() {
    let report = create_faulty_workspace().run_pounce("check p.json --json").parse_json(1);
    assert_eq!(report["runs"], false);
    let field =
        |list: &str, key: &str| json!(Vec::from_iter(report[list].as_array().unwrap().iter().map(|entry| &entry[key])));
    assert_eq!(field("errors", "opcode"), json!(["box2d_fall", "box2d_fall"]));
    assert_eq!(field("errors", "script"), json!(["when green flag clicked", "when green flag clicked"]));
    assert_eq!(field("warnings", "kind"), json!(["missing_costume", "missing_costume", "missing_sound"]));
}

#[test]
fn the_uses_of_one_unsupported_block_share_a_line() {
    let report = create_faulty_workspace().run_pounce("check p.json").assert_exit_code(1);
    assert_contains(
        &report,
        "error: the extension \"box2d\" is not supported (\"box2d_fall\"); it is used in sprite \"Cat\", script \"when green flag clicked\"\n",
    );
    let workspace = create_faulty_workspace();
    workspace.write("p.json", workspace.read("p.json").replace("box2d_fall", "looks_fall"));
    let with_known_prefix = workspace.run_pounce("check p.json").assert_exit_code(1);
    assert_contains(&with_known_prefix, "the block \"looks_fall\" is not supported (and 1 more like it)\n");
    assert_contains(&report, "warning: sound \"meow\" of \"Cat\" is missing");
}

#[test]
fn stored_settings_are_shown() {
    let mut project = scratch_notation::to_json(r#"stage comment "settings""#).unwrap();
    project["targets"][0]["comments"]["comment0"]["text"] =
        json!(r#"{"framerate":60,"runtimeOptions":{"maxClones":Infinity,"fencing":false}} // _twconfig_"#);
    let workspace = Workspace::new();
    workspace.write("p.json", project.to_string());
    assert_contains(
        &workspace.run_pounce("check p.json").assert_exit_code(0),
        "stored settings: fps 60, max_clones infinity, fencing false\n",
    );
}

#[test]
fn an_unreadable_file_does_not_hide_the_next() {
    let workspace = Workspace::with_project("sprite Cat");
    workspace.write("empty.sb3", "");
    let report = workspace.run_pounce("check empty.sb3 p.sb3").assert_exit_code(1);
    assert_contains(&report, "empty.sb3: does not run\n  error: this file is empty");
    assert_contains(&report, "p.sb3: runs");
}

#[test]
fn json_output_has_one_line_per_project() {
    let output = Workspace::with_project("sprite Cat").run_pounce("check --json p.sb3 absent.sb3").assert_exit_code(1);
    let verdicts = output.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["runs"].clone());
    assert_eq!(Vec::from_iter(verdicts), [true, false]);
}

#[test]
fn an_undecodable_sound_is_named_by_check_and_once_by_run() {
    let source = r#"sprite Cat sound meow 0.1 on whenflagclicked() { sound_play("meow") sound_play("meow") }"#;
    let (workspace, project) = (Workspace::new(), scratch_notation::to_json(source).unwrap());
    let file = project["targets"][1]["sounds"][0]["md5ext"].as_str().unwrap();
    workspace.write_archive("p.sb3", &[("project.json", project.to_string().as_bytes()), (file, b"not a sound")]);
    let expected = "sound \"meow\" of \"Cat\" cannot be decoded";
    assert_contains(&workspace.run_pounce("check p.sb3").assert_exit_code(0), expected);
    for flags in ["", "--deterministic"] {
        assert_eq!(workspace.run_headless(flags).stderr.matches(expected).count(), 1);
    }
}

#[test]
fn an_undecodable_costume_and_text_with_no_font_are_named() {
    // No font has a glyph for an unassigned code point.
    let source = "sprite Cat costume torn 9 9 \"red\" on whenflagclicked() { say(\"\u{378}\") }";
    let (workspace, project) = (Workspace::new(), scratch_notation::to_json(source).unwrap());
    let file = project["targets"][1]["costumes"][0]["md5ext"].as_str().unwrap();
    workspace.write_archive("p.sb3", &[("project.json", project.to_string().as_bytes()), (file, b"not an image")]);
    let report = workspace.run_pounce("check p.sb3 --json").parse_json(0);
    let [.., costume, font] = &report["warnings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&costume["kind"], &costume["name"], &font["kind"]], ["incomplete_costume", "torn", "missing_font"]);
    let output = workspace.run_headless("--screenshot stage.png");
    output.assert_stderr_contains("\"torn\" of \"Cat\"").assert_stderr_contains("U+0378").assert_exit_code(0);
}

fn create_extension_workspace() -> Workspace {
    let source = r#"sprite Cat
        on whenflagclicked() { hide(); say(join("[", join(answer(), "]"))) }
        on whenkeypressed("a") { hide() }
        on whenthisspriteclicked() { say("never") }"#;
    let project = scratch_notation::to_json(source).unwrap().to_string().replace("looks_hide", "box2d_fall");
    let workspace = Workspace::new();
    workspace.write(
        "p.json",
        project.replace("sensing_answer", "lasers_power").replace("event_whenthisspriteclicked", "lasers_whenHot"),
    );
    workspace
}

#[test]
fn a_run_names_every_unsupported_extension_and_its_scripts() {
    let output = create_extension_workspace().run_pounce("run p.json --headless");
    assert_contains(
        &output.stderr,
        r#"the extension "box2d" is not supported ("box2d_fall"); it is used in sprite "Cat", script "when green flag clicked"; sprite "Cat", script "when"#,
    );
    output.assert_error(r#"the extension "lasers" is not supported ("lasers_power", "lasers_whenHot")"#);
}

#[test]
fn skipped_commands_do_nothing_and_skipped_reporters_are_empty() {
    create_extension_workspace()
        .run_pounce("run p.json --headless --skip-unsupported-blocks")
        .assert_output(0, "[]\n")
        .assert_stderr_contains(r#"are skipped: ["box2d_fall", "lasers_power", "lasers_whenHot"]"#);
}
