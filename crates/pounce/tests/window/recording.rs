//! What is played in a window repeats exactly without one.

use crate::session::*;

const GAME: &str = r#"var speed = 1 monitor speed 0 0 slider 0 9 list log
    sprite Box costume box 40 40 "red"
    on whenflagclicked() {
        setdragmode("draggable") askandwait("Name?") say(join("hello ", answer()))
        forever { sum += speed * random(1, 100) + mousex() + xposition() }
    }
    on whenkeypressed("any") { addtolist(timer(), log) say(join("key ", sum)) }
    on whenkeypressed("up arrow") { addtolist(sum, log) }"#;

#[test]
fn a_recording_replays_exactly() {
    let mut session = WindowSession::start_project(
        GAME,
        "--record-input play.json --seed 42 --fps 24 --set speed=3 --dump-state played.jsonl",
    );
    session.wait_for_question();
    session.run_xdotool("key a Return");
    session.stdout.wait_for_line("hello a");
    session.wait_for_pixel(overlay_to_window(442, 312), WHITE);
    session.drag(overlay_to_window(16, 28), overlay_to_window(200, 28));
    session.drag(stage_to_window(0, 0), stage_to_window(77, -33));
    session.run_xdotool("click 4 click 3 key x");
    session.stdout.wait_for_line("key ");
    session.click(STOP);
    session.run_xdotool("key y");
    session.stdout.wait_for_line("key ");
    session.click(FLAG);
    session.wait_for_question();
    assert_eq!(session.close(), Some(0));

    let replay = session.workspace.run_headless("--input play.json --dump-state replayed.jsonl");
    assert_eq!(String::from_utf8_lossy(&replay.stdout).lines().collect::<Vec<_>>(), session.stdout.read_to_end());
    let read = |name| std::fs::read_to_string(session.workspace.path(name)).unwrap();
    assert_eq!(read("replayed.jsonl"), read("played.jsonl"));
    for kind in ["seed", "presets", "fps", "answer", "slider", "drag", "wheel", "button", "key", "stop", "flag"] {
        assert!(read("play.json").contains(&format!("\"{kind}\"")), "no {kind} was recorded");
    }
}

#[test]
fn ctrl_c_saves_the_recording_up_to_a_frame_that_never_ends() {
    let source = r#"def spin() warp { forever { count += 1 } }
        on whenflagclicked() { say("ready") }
        on whenkeypressed("space") { say("pressed") wait(0) spin() }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    session.wait_for_pixel(stage_to_window(-200, 0), WHITE);
    session.run_xdotool("key space");
    session.stdout.wait_for_line("pressed");
    assert!(!session.workspace.path("play.json").exists());
    assert_eq!(session.interrupt(), Some(130));
    assert_eq!(session.workspace.run_headless("--input play.json").stdout, b"ready\npressed\n");
}
