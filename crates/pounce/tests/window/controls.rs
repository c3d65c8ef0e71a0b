//! The bar, and the ways in which a run ends.

use crate::session::*;

const HIGHLIGHT: [u8; 3] = [0xDD, 0xD5, 0xF0];

/// A pixel of a control's background.
fn get_background_pixel([x, _]: [i16; 2]) -> [i16; 2] {
    [x, 4]
}

#[test]
fn the_window_stays_open_and_the_flag_runs_the_project_again() {
    let mut session = WindowSession::start_project(r#"on whenflagclicked() { runs += 1 say(join("run ", runs)) }"#, "");
    assert_eq!(session.stdout.wait_for_line("run "), "1");
    session.click(FLAG);
    assert_eq!(session.stdout.wait_for_line("run "), "2");
    assert_eq!(session.close(), Some(0));
}

#[test]
fn nothing_is_pressed_during_a_pause() {
    let source = r#"on whenflagclicked() { say("ready") }
        on whenkeypressed("a") { say("pressed a") } on whenkeypressed("b") { say("pressed b") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_pixel(stage_to_window(-200, 0), WHITE);
    session.click(PAUSE);
    session.wait_for_pixel(get_background_pixel(PAUSE), HIGHLIGHT);
    session.run_xdotool("key a");
    session.click(FLAG);
    session.stdout.wait_for_line("ready");
    session.stdout.wait_for_line("ready");
    session.run_xdotool("key b");
    assert_eq!(session.stdout.wait_for_line("pressed "), "b");
}

#[test]
fn turbo_mode_runs_many_iterations_in_a_frame() {
    let source = r#"on whenflagclicked() { repeat 20000 { turnright(1) } say("done") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_pixel(get_background_pixel(FLAG), HIGHLIGHT);
    session.click(TURBO);
    session.stdout.wait_for_line("done");
    session.wait_for_pixel(get_background_pixel(TURBO), HIGHLIGHT);
}

#[test]
fn stop_and_close_work_while_a_script_spins() {
    let source = r#"sprite Box costume box 40 40 "red" def spin() warp { forever { count += 1 } }
        on whenflagclicked() { say("spinning") wait(0) spin() }
        on whenkeypressed("space") { say("awake") }"#;
    let mut session = WindowSession::start_project(source, "--no-warp-timer");
    session.stdout.wait_for_line("spinning");
    session.wait_for_pixel(get_background_pixel(FLAG), HIGHLIGHT);
    session.click(STOP);
    session.wait_for_pixel(get_background_pixel(FLAG), [0xF2, 0xF4, 0xF8]);
    session.run_xdotool("key space");
    session.stdout.wait_for_line("awake");
    session.click(FLAG);
    session.stdout.wait_for_line("spinning");
    assert_eq!(session.close(), Some(0));
}

#[test]
fn a_window_ends_at_its_last_frame_with_its_pen_in_the_screenshot() {
    let source = r##"on whenflagclicked() { setPenColorToColor("#0000ff") setPenSizeTo(20) penDown()
        askandwait("") changexby(100) }"##;
    let (workspace, server) = (Workspace::with_project(source), crate::x_server::XServer::start());
    std::fs::write(workspace.path("input.json"), r#"{"events": [{"frame": 5, "answer": ""}]}"#).unwrap();
    let mut command =
        workspace.create_pounce_command("run game.sb3 --gui --frames 8 --input input.json --screenshot last.png");
    assert!(command.env("DISPLAY", &server.display).status().unwrap().success());
    assert_eq!(crate::screenshots::read_pixel(&workspace, "last.png", [290, 180]), BLUE);
}

#[test]
fn a_lost_surface_ends_the_run_with_its_outputs_complete() {
    let source = r#"sprite A costume "c" 40 40 "red" on whenflagclicked() { forever { turnright(9) } }"#;
    let mut session = WindowSession::start_project(source, "--dump-state end.json");
    session.wait_for_pixel(stage_to_window(0, 0), RED);
    session.server.destroy(session.window);
    let code = session.wait_for_exit();
    let errors = session.stderr.read_to_end().join("\n");
    assert!(matches!(code, Some(0 | 1)) && !errors.contains("internal error"), "{code:?}: {errors}");
    let state: serde_json::Value =
        serde_json::from_slice(&std::fs::read(session.workspace.path("end.json")).unwrap()).unwrap();
    assert!(state["frame"].as_u64() > Some(0), "{state}");
}
