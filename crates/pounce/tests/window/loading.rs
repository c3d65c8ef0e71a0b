//! Which project is in the window, if any, and whether there is a window.

use std::os::unix::fs::PermissionsExt;

use crate::session::*;

fn create_solid_stage(color: &str) -> String {
    format!(r#"stage costume backdrop 480 360 "{color}""#)
}

#[test]
fn with_no_arguments_it_waits_for_a_file_to_be_dropped() {
    let mut session = WindowSession::start(Workspace::with_project(&create_solid_stage("blue")), "", 1);
    session.wait_for_pixel([5, 200], [0xF2, 0xF4, 0xF8]);
    session.server.drop_file(session.window, &session.workspace.path("game.sb3"));
    session.wait_for_pixel([5, 200], BLUE);
    assert_eq!(session.server.xdotool(&format!("getwindowname {}", session.window)).unwrap(), "game - pounce");
    assert_eq!(session.close(), Some(0));
}

#[test]
fn the_file_chosen_in_the_dialog_replaces_the_project() {
    let workspace = Workspace::with_project(&create_solid_stage("red"));
    std::fs::rename(workspace.path("game.sb3"), workspace.path("other.sb3")).unwrap();
    workspace.write_project(&create_solid_stage("blue"));
    std::fs::write(workspace.path("zenity"), "#!/bin/sh\necho other.sb3\n").unwrap();
    std::fs::set_permissions(workspace.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let session = WindowSession::start(workspace, "run game.sb3", 1);
    session.wait_for_pixel([5, 200], BLUE);
    session.run_xdotool("key ctrl+o");
    session.wait_for_pixel([5, 200], RED);
}

#[test]
fn a_watched_file_is_loaded_again_even_after_an_error() {
    let mut session = WindowSession::start_project(&create_solid_stage("red"), "--watch");
    session.wait_for_pixel(stage_to_window(-230, 0), RED);
    std::fs::write(session.workspace.path("game.sb3"), "not a project").unwrap();
    session.stderr.wait_for_line("pounce: error: game.sb3");
    session.wait_for_pixel(stage_to_window(-230, 0), [0xF2, 0xF4, 0xF8]);
    session.workspace.write_project(&create_solid_stage("blue"));
    session.wait_for_pixel(stage_to_window(-230, 0), BLUE);
    assert_eq!(session.close(), Some(0));
}

#[test]
fn closing_on_an_error_is_a_failure() {
    let mut session = WindowSession::start(Workspace::with_project(""), "run absent.sb3", 1);
    session.stderr.wait_for_line("pounce: error: absent.sb3");
    assert_eq!(session.close(), Some(1));
}

#[test]
fn with_no_display_it_runs_headless_unless_a_window_is_demanded() {
    let workspace = Workspace::with_project(r#"on whenflagclicked() { say("hello") }"#);
    let output = workspace.create_pounce_command("run game.sb3").output().unwrap();
    assert_eq!(output.stdout, b"hello\n");
    assert_eq!(output.stderr, b"pounce: note: there is no display, so this runs headless\n");

    let output = workspace.create_pounce_command("run game.sb3 --window").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot open a window"));
    assert_eq!(workspace.create_pounce_command("run").output().unwrap().status.code(), Some(2));
}
