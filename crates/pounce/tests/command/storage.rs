//! Saved local storage. `cloud` tests the retries, which the two share.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::signals::{SIGNALS, spawn_and_read_line, stop_with_signal};
use crate::workspace::{CommandOutput, Workspace};

const COUNT_RUNS: &str =
    r#"on whenflagclicked() { localstorage_set("runs", localstorage_get("runs") + 1) say(localstorage_get("runs")) }"#;

fn find_save_file(workspace: &Workspace) -> String {
    let [name] = &workspace.list_directory("data/pounce/storage")[..] else { panic!("expected one save file") };
    format!("data/pounce/storage/{name}")
}

fn read_saved_items(workspace: &Workspace) -> Value {
    serde_json::from_str::<Value>(&workspace.read(&find_save_file(workspace))).unwrap()["items"].take()
}

#[test]
fn items_persist_unless_the_run_is_deterministic_or_the_file_is_unreadable() {
    let workspace = Workspace::with_project(COUNT_RUNS);
    workspace.run_headless("--deterministic").assert_output(0, "1\n");
    assert!(!workspace.path("data").exists());
    for (flags, expected) in [("", "1\n"), ("", "2\n"), ("--deterministic", "1\n"), ("", "3\n")] {
        workspace.run_headless(flags).assert_output(0, expected);
    }
    let file = find_save_file(&workspace);
    workspace.run_headless(&format!("--dump-state {file}")).assert_error("are the same file");
    for (contents, cause) in [(r#"{"version": 2}"#, "a newer"), (r#"{"version": 1, "items": 5}"#, "it is damaged")] {
        workspace.write(&file, contents);
        workspace.run_headless("").assert_output(0, "1\n").assert_stderr_contains(cause);
        assert_eq!(workspace.read(&file), contents);
    }
}

#[test]
fn every_kind_of_value_is_restored_exactly() {
    let workspace = Workspace::with_project(
        r#"on whenflagclicked() {
            localstorage_setProjectId("game") half = letter_of(1, "😀")
            say(join(join(localstorage_get("number"), localstorage_get("flag") + 1), join(localstorage_get(half), letter_of(2, "😀"))))
            localstorage_set("number", 0.1 + 0.2) localstorage_set("flag", 1 < 2) localstorage_set(half, half)
            localstorage_set("text", "007") localstorage_set("infinite", 1 / 0) localstorage_set("gone", 1) localstorage_remove("gone")
        }"#,
    );
    workspace.run_headless("").assert_output(0, "1\u{FFFD}\n");
    workspace.run_headless("").assert_output(0, "0.300000000000000042😀\n");
    let create_item = |key: Value, value: Value| json!({"namespace": "game", "key": key, "value": value});
    let expected = [
        create_item(json!("flag"), json!(true)),
        create_item(json!("number"), json!({"number": "0.30000000000000004"})),
        create_item(json!("text"), json!("007")),
        create_item(json!([0xD83D]), json!([0xD83D])),
    ];
    assert_eq!(read_saved_items(&workspace), json!(expected));
}

#[test]
fn each_project_has_its_own_storage_which_survives_edits_and_renaming() {
    let workspace = Workspace::new();
    for (path, edit, namespace, expected) in [
        ("first.sb3", 1, "shared name", "1\n"),
        ("other.sb3", 2, "shared name", "1\n"),
        ("first.sb3", 3, "shared name", "2\n"),
        ("renamed.sb3", 3, "shared name", "3\n"),
        ("generated.sb3", 4, "0123456789abcdef", "1\n"),
        ("generated-edited.sb3", 5, "0123456789abcdef", "2\n"),
    ] {
        let mut project = scratch_notation::to_json(&format!("var edit = {edit} {COUNT_RUNS}")).unwrap();
        project["extensionStorage"] = json!({"localstorage": {"namespace": namespace}});
        workspace.write_archive(path, &[("project.json", project.to_string().as_bytes())]);
        workspace.run_pounce(&format!("run {path} --headless")).assert_output(0, expected);
    }
}

#[test]
fn a_built_game_has_its_own_storage() {
    let workspace = Workspace::with_project(COUNT_RUNS);
    workspace.run_pounce("build p.sb3 --headless -o game").assert_exit_code(0);
    workspace.run_headless("").assert_output(0, "1\n");
    for (flags, expected) in [(&[][..], "1\n"), (&["--deterministic"], "1\n"), (&[], "2\n")] {
        CommandOutput::capture(workspace.create_command(workspace.path("game")).args(flags)).assert_output(0, expected);
    }
}

#[test]
fn concurrent_runs_see_and_keep_each_others_items() {
    let workspace = Workspace::with_project(
        r#"on whenflagclicked() {
            askandwait("?") localstorage_set(answer(), "x")
            if answer() == "a" { wait_until(seen == "x") }
        }
        on localstorage_whenChanged() { seen = localstorage_get("b") }"#,
    );
    let spawn_run = || {
        let mut command = workspace.create_pounce_command("run p.sb3 --headless --timeout 90");
        spawn_and_read_line(command.stdin(Stdio::piped())).0
    };
    let mut children = [(spawn_run(), "a\n"), (spawn_run(), "b\n")];
    children.iter_mut().for_each(|(child, answer)| child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap());
    assert!(children.iter_mut().all(|(child, _)| child.wait().unwrap().success()));
    let items = read_saved_items(&workspace);
    assert_eq!([&items[0]["key"], &items[1]["key"]], ["a", "b"]);
}

#[test]
fn every_signal_saves_the_last_value() {
    let workspace = Workspace::with_project(&format!("{COUNT_RUNS} on whenflagclicked() {{ wait(900) }}"));
    for (signal, expected) in SIGNALS.into_iter().zip(1..) {
        stop_with_signal(spawn_and_read_line(&mut workspace.create_pounce_command("run p.sb3 --headless")).0, signal);
        assert_eq!(read_saved_items(&workspace)[0]["value"], expected);
    }
}

#[test]
fn storage_is_bounded_in_memory_and_on_disk() {
    let source = r#"def grow() warp { text = "0123456789abcdef" repeat 21 { text = join(text, text) } }
        on whenflagclicked() { grow() localstorage_set("large", text) localstorage_set("small", 1) }"#;
    let workspace = Workspace::with_project(source);
    workspace.run_headless("").assert_output(0, "").assert_stderr_contains("local storage is full");
    assert_eq!(read_saved_items(&workspace), json!([{"namespace": "(default)", "key": "small", "value": 1}]));
    workspace.write_project(
        "p.sb3",
        "def fill() warp { forever { n += 1 localstorage_set(n, n) } } on whenflagclicked() { fill() }",
    );
    workspace.run_headless("--deterministic --memory-limit 4M").assert_error("memory");
}
