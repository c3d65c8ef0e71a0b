//! The saved cloud variables of a built game.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::signals::{SIGNALS, spawn_and_read_line, stop_with_signal};
use crate::workspace::{CommandOutput, Workspace};

const COUNT_RUNS: &str =
    "var a var plain on whenflagclicked() { plain += 1; a += 0.5; wait(0); a += 0.5; say(join(a, plain)) }";

/// Builds `source`, in which `a` and `b` are cloud variables, from the path `project` with `flags`.
fn build_game(workspace: &Workspace, source: &str, project: &str, flags: &str) {
    let mut json = scratch_notation::to_json(source).unwrap();
    for variable in json["targets"][0]["variables"].as_object_mut().unwrap().values_mut() {
        if variable[0] == "a" || variable[0] == "b" {
            variable.as_array_mut().unwrap().push(json!(true));
        }
    }
    workspace.write_archive(project, &[("project.json", json.to_string().as_bytes())]);
    workspace.run_pounce(&format!("build {project} --headless --warm-up 0 {flags}")).assert_exit_code(0);
}

fn run_game(workspace: &Workspace, name: &str, flags: &[&str]) -> CommandOutput {
    CommandOutput::capture(workspace.create_command(workspace.path(name)).args(flags))
}

fn find_save_file(workspace: &Workspace) -> String {
    let [name] = &workspace.list_directory("data/pounce/games")[..] else { panic!("expected one save file") };
    format!("data/pounce/games/{name}")
}

fn read_saved_variables(workspace: &Workspace) -> Value {
    serde_json::from_str::<Value>(&workspace.read(&find_save_file(workspace))).unwrap()["variables"].take()
}

#[test]
fn variables_persist_unless_the_run_is_deterministic_or_the_file_is_unreadable() {
    let workspace = Workspace::new();
    build_game(&workspace, COUNT_RUNS, "p.sb3", "-o game --title ../Tag");
    run_game(&workspace, "game", &["--deterministic"]).assert_output(0, "11\n");
    assert!(!workspace.path("data").exists());
    for (flags, expected) in [(&[][..], "11\n"), (&[], "21\n"), (&["--deterministic"], "11\n"), (&[], "31\n")] {
        run_game(&workspace, "game", flags).assert_output(0, expected);
    }
    assert_eq!(read_saved_variables(&workspace), json!({"a": "3"}));
    let file = find_save_file(&workspace);
    run_game(&workspace, "game", &["--dump-state", &file]).assert_error("are the same file");
    for (contents, cause) in [(r#"{"version": 2}"#, "a newer game"), ("{", "it is damaged")] {
        workspace.write(&file, contents);
        run_game(&workspace, "game", &[]).assert_output(0, "11\n").assert_stderr_contains(cause);
        assert_eq!(workspace.read(&file), contents);
    }
}

#[test]
fn games_of_one_name_have_separate_saves_that_survive_edits_and_moves() {
    let workspace = Workspace::new();
    let edit = |number| format!("{COUNT_RUNS} on whenkeypressed(\"a\") {{ say({number}) }}");
    for (source, project, directory, expected) in [
        (edit(1), "first/p.sb3", "first", "11\n"),
        (edit(2), "second/p.sb3", "second", "11\n"),
        (edit(3), "first/p.sb3", "same-project-path", "21\n"),
        (edit(4), "first/copy.sb3", "first", "31\n"),
        (edit(2), "same-contents/p.sb3", "same-contents", "21\n"),
    ] {
        std::fs::create_dir_all(workspace.path(directory)).unwrap();
        build_game(&workspace, &source, project, &format!("-o {directory}/game"));
        std::fs::rename(workspace.path(&format!("{directory}/game")), workspace.path("moved")).unwrap();
        run_game(&workspace, "moved", &[]).assert_output(0, expected);
    }
}

#[test]
fn the_editors_variable_ids_identify_a_game_of_the_same_title() {
    let workspace = Workspace::new();
    for (project, id, expected) in [
        ("first.sb3", "aaaaaaaaaaaaaaaaaaaa-runs", "1\n"),
        ("other.sb3", "bbbbbbbbbbbbbbbbbbbb-runs", "1\n"),
        ("first-edited.sb3", "aaaaaaaaaaaaaaaaaaaa-runs", "2\n"),
    ] {
        let source = format!(
            "var runs on whenflagclicked() {{ runs += 1; say(runs) }} on whenkeypressed(\"a\") {{ say({project:?}) }}"
        );
        let mut json = scratch_notation::to_json(&source).unwrap();
        let variables = json["targets"][0]["variables"].as_object_mut().unwrap();
        variables.clear();
        // The blocks find the variable by its name.
        variables.insert(id.to_owned(), json!(["runs", 0, true]));
        workspace.write_archive(project, &[("project.json", json.to_string().as_bytes())]);
        workspace
            .run_pounce(&format!("build {project} --headless --warm-up 0 --title Pong -o game"))
            .assert_exit_code(0);
        run_game(&workspace, "game", &[]).assert_output(0, expected);
    }
}

#[test]
fn a_save_without_keys_is_migrated_and_left_unchanged() {
    let workspace = Workspace::new();
    let (path, contents) = ("data/pounce/games/game-495e2558.json", r#"{"version": 1, "variables": {"a": "41"}}"#);
    workspace.write(path, contents);
    build_game(&workspace, COUNT_RUNS, "p.sb3", "-o game");
    run_game(&workspace, "game", &[]).assert_output(0, "421\n");
    run_game(&workspace, "game", &[]).assert_output(0, "431\n");
    assert_eq!(workspace.read(path), contents);
}

#[test]
fn concurrent_runs_keep_each_others_variables() {
    let source =
        r#"var a var b on whenflagclicked() { askandwait("?") if answer() == "a" { a = 100 } else { b = 200 } }"#;
    let workspace = Workspace::new();
    build_game(&workspace, source, "p.sb3", "-o game");
    let spawn_game = || spawn_and_read_line(workspace.create_command(workspace.path("game")).stdin(Stdio::piped())).0;
    for (mut child, answer) in [(spawn_game(), "a\n"), (spawn_game(), "b\n")] {
        child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(read_saved_variables(&workspace), json!({"a": "100", "b": "200"}));
}

#[test]
fn every_signal_saves_the_last_value() {
    let workspace = Workspace::new();
    let source = r#"var a on whenflagclicked() { repeat 3 { a += 1; wait(0) } say("ready") wait(900) }"#;
    build_game(&workspace, source, "p.sb3", "-o game");
    for (signal, expected) in SIGNALS.into_iter().zip(["3", "6", "9"]) {
        stop_with_signal(spawn_and_read_line(&mut workspace.create_command(workspace.path("game"))).0, signal);
        assert_eq!(read_saved_variables(&workspace), json!({"a": expected}));
    }
}

#[test]
fn a_failed_save_is_retried() {
    let workspace = Workspace::new();
    build_game(&workspace, r#"var a on whenflagclicked() { a = 42; askandwait("?") }"#, "p.sb3", "-o game");
    workspace.write("data/pounce", "a file in place of the directory");
    let (mut child, _) = spawn_and_read_line(workspace.create_command(workspace.path("game")).stdin(Stdio::piped()));
    let stderr = std::io::BufReader::new(child.stderr.as_mut().unwrap());
    assert!(std::io::BufRead::lines(stderr).any(|line| line.unwrap().contains("will be retried")));
    std::fs::remove_file(workspace.path("data/pounce")).unwrap();
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(read_saved_variables(&workspace), json!({"a": "42"}));
}
