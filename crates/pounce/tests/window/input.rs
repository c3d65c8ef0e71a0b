//! Keys, the mouse, questions and monitors.

use crate::session::*;
use crate::x_server::wait_until;

const BOX: &str = r#"sprite Box costume box 40 40 "red""#;

#[test]
fn a_game_is_won_with_keys_and_a_click() {
    let source = r#"sprite Coin costume coin 20 20 "blue"
        on whenflagclicked() { gotoxy(150, 0) }
        on whenthisspriteclicked() { say(join("coin at ", join(mousex(), join(" ", mousey())))) }
        sprite Box costume box 40 40 "red"
        on whenflagclicked() { wait(0) until touchingobject("Coin") { if keypressed("right arrow") { changexby(10) } } say("won") }
        on whenkeypressed("space") { changeyby(100) }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_pixel(stage_to_window(150, 0), BLUE);
    session.run_xdotool("keydown Right");
    session.stdout.wait_for_line("won");
    session.run_xdotool("keyup Right key --delay 0 space");
    session.wait_for_pixel(stage_to_window(125, 85), RED);
    session.click(stage_to_window(155, -5));
    assert_eq!(session.stdout.wait_for_line("coin at "), "155 -5");
    assert_eq!(session.close(), Some(0));
}

#[test]
fn keys_are_released_when_the_focus_goes() {
    let source = r#"on whenflagclicked() {
        say("ready") wait_until(keypressed("a")) say("down") wait_until(!keypressed("any")) say("up") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.stdout.wait_for_line("ready");
    session.run_xdotool("keydown a");
    session.stdout.wait_for_line("down");
    session.run_xdotool(&format!("windowfocus {}", session.server.root()));
    session.stdout.wait_for_line("up");
}

#[test]
fn the_wheel_presses_the_arrow_keys() {
    let source = r#"on whenkeypressed("up arrow") { say("up") } on whenkeypressed("down arrow") { say("down") }"#;
    let mut session = WindowSession::start_project(&format!("{BOX} {source}"), "");
    session.wait_for_pixel(stage_to_window(0, 0), RED);
    session.run_xdotool("mousemove 100 100 click 4");
    session.stdout.wait_for_line("up");
    session.run_xdotool("click 5");
    session.stdout.wait_for_line("down");
}

#[test]
fn an_answer_is_typed_edited_and_pasted_and_presses_no_keys() {
    let source = r#"on whenflagclicked() { askandwait("Who?") say(join("hello ", answer())) askandwait("And?") say(join("and ", answer())) }
        on whenkeypressed("any") { say("a key") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_question();
    session.server.own_selection("CLIPBOARD");
    session.run_xdotool("key d a x BackSpace Home shift+a End ctrl+v");
    session.server.send_selection(" Løvelace 猫");
    session.run_xdotool("key Return");
    assert_eq!(session.stdout.wait_for_line("hello "), "Ada Løvelace 猫");
    session.click(overlay_to_window(442, 322));
    assert_eq!(session.stdout.wait_for_line("and "), "");
    assert!(!session.stdout.lines.contains(&"a key".to_owned()));
}

#[test]
fn a_draggable_sprite_follows_the_mouse_and_is_not_clicked() {
    let source = r#"on whenflagclicked() { setdragmode("draggable") changeyby(100) }
        on whenthisspriteclicked() { say("clicked") }
        on whenkeypressed("space") { say(join("at ", join(xposition(), join(" ", yposition())))) }"#;
    let mut session = WindowSession::start_project(&format!("{BOX} {source}"), "");
    session.wait_for_pixel(stage_to_window(0, 100), RED);
    session.drag(stage_to_window(10, 110), stage_to_window(-90, -40));
    session.run_xdotool("key space");
    assert_eq!(session.stdout.wait_for_line("at "), "-100 -50");
    assert_eq!(session.stdout.lines.len(), 1);
}

#[test]
fn a_slider_sets_its_variable_and_does_not_click_the_stage() {
    let source = r#"var speed = 0 monitor speed 100 100 slider 0 50
        stage on whenstageclicked() { say("clicked") }
        on whenflagclicked() { wait_until(speed > 49) say(join("speed ", speed)) }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_pixel(overlay_to_window(116, 128), [0x85, 0x5C, 0xD6]);
    session.drag(overlay_to_window(116, 128), overlay_to_window(400, 140));
    assert_eq!(session.stdout.wait_for_line("speed "), "50");
    assert_eq!(session.stdout.lines.len(), 1);
}

#[test]
fn a_long_list_scrolls_to_its_end() {
    const CELL: [u8; 3] = [0xFC, 0x66, 0x2C];
    let source = r#"list items monitor items 0 0
        def fill() warp { repeat 200000 { addtolist("", items) } } on whenflagclicked() { fill() say("full") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.stdout.wait_for_line("full");
    // A longer number leaves less room for its item.
    let (beside_short_number, beside_long_number) = (overlay_to_window(30, 166), overlay_to_window(70, 166));
    session.wait_for_pixel(overlay_to_window(30, 34), CELL);
    session.drag(overlay_to_window(95, 30), overlay_to_window(95, 300));
    wait_until("the last rows", || {
        let is_cell = |position| session.server.read_pixel(position) == CELL;
        (is_cell(beside_long_number) && !is_cell(beside_short_number)).then_some(())
    });
}

#[test]
fn the_stage_keeps_its_ratio_in_a_resized_window() {
    let source = r#"on whenthisspriteclicked() { say(join("at ", join(mousex(), join(" ", mousey())))) }"#;
    let mut session = WindowSession::start_project(&format!("{BOX} {source}"), "");
    session.wait_for_pixel(stage_to_window(0, 0), RED);
    session.run_xdotool(&format!("windowsize {} 1200 {}", session.window, 720 + BAR_HEIGHT));
    session.wait_for_pixel([600 + 38, BAR_HEIGHT + 360], RED);
    session.wait_for_pixel([600 + 42, BAR_HEIGHT + 360], WHITE);
    assert_eq!([119, 120].map(|x| session.server.read_pixel([x, 400]) == WHITE), [false, true]);
    session.click([600 + 20, BAR_HEIGHT + 360 - 30]);
    assert_eq!(session.stdout.wait_for_line("at "), "10 15");
}

#[test]
fn a_monitor_may_be_far_larger_than_the_window() {
    let mut session = WindowSession::start_project("var score monitor score -10 -10", "--stage-size 1x1");
    // The window takes the stage's size by itself at some point, and is then enlarged again.
    wait_until("the monitor", || {
        session.run_xdotool(&format!("windowsize {} 800 832", session.window));
        (session.server.read_pixel([790, 820]) == [0xE6, 0xF0, 0xFF]).then_some(())
    });
    assert_eq!(session.close(), Some(0));
}

#[test]
fn a_dense_display_gets_more_pixels() {
    let source = format!(r#"{BOX} on whenthisspriteclicked() {{ say(join("at ", mousex())) }}"#);
    let mut session = WindowSession::start(Workspace::with_project(&source), "run game.sb3 --echo --stage-scale 1", 2);
    let doubled = |point: [i16; 2]| point.map(|side| 2 * side);
    session.wait_for_pixel(doubled(stage_to_window(19, 19)), RED);
    session.click(doubled(stage_to_window(-15, 0)));
    assert_eq!(session.stdout.wait_for_line("at "), "-15");
}
