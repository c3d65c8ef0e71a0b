//! The extensions that use dialogs, the pointer, the clipboard and the window.

use std::os::unix::fs::PermissionsExt;

use crate::session::*;
use crate::x_server::wait_until;

const ACCENT: [u8; 3] = [0x85, 0x5C, 0xD6];
/// A pixel in the background of each button of a modal.
const ACCEPT: [i16; 2] = [334, 271];
const CANCEL: [i16; 2] = [230, 271];

impl WindowSession {
    /// Waits until a modal takes consent, and clicks `button`.
    #[track_caller]
    fn answer_modal(&self, button: [i16; 2]) {
        self.wait_for_pixel(ACCEPT, ACCENT);
        self.click(button);
    }

    fn wait_until_modal_closes(&self) {
        self.wait_for_pixel(stage_to_window(-230, -170), WHITE);
    }

    /// Presses `keys` once the stage is uncovered.
    fn press_on_stage(&self, keys: &str) {
        self.wait_until_modal_closes();
        self.run_xdotool(&format!("key {keys}"));
    }

    /// Puts a shell script called `name` first on the command's `PATH`.
    fn install_program(&self, name: &str, script: &str) {
        std::fs::write(self.workspace.path(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(self.workspace.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn wait_for_file(&self, name: &str) -> String {
        wait_until(name, || std::fs::read_to_string(self.workspace.path(name)).ok().filter(|text| !text.is_empty()))
    }

    /// Closes a window that recorded to play.json, and asserts that a headless replay says the same.
    #[track_caller]
    fn assert_replays(mut self) {
        assert_eq!(self.close(), Some(0));
        let replay = self.workspace.run_headless("--input play.json");
        assert_eq!(String::from_utf8_lossy(&replay.stdout).lines().collect::<Vec<_>>(), self.stdout.read_to_end());
    }
}

#[test]
fn files_are_opened_and_saved_only_with_consent_and_replay() {
    let source = r#"on whenkeypressed("a") { say(join("as URL [", files_showPickerAs("url"))) }
        on whenkeypressed("b") { text = files_showPickerExtensions(".txt") say(join("as text [", text)) }
        on whenkeypressed("c") { files_download(join(text, "!"), "../copy.txt") say(join("saved ", timer())) }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    let write_file = |session: &WindowSession, name, text| std::fs::write(session.workspace.path(name), text).unwrap();
    write_file(&session, "in.txt", "\u{FEFF}é");
    session.install_program("zenity", r#"echo "$*" > arguments; cat choice"#);

    session.press_on_stage("a");
    session.answer_modal(CANCEL);
    assert_eq!(session.stdout.wait_for_line("as URL ["), "");
    session.press_on_stage("a");
    session.wait_for_pixel(ACCEPT, ACCENT);
    session.server.drop_file(session.window, &session.workspace.path("in.txt"));
    assert_eq!(session.stdout.wait_for_line("as URL ["), "data:text/plain;base64,77u/w6k=");
    assert!(!session.workspace.path("arguments").exists());

    write_file(&session, "choice", "in.txt");
    session.press_on_stage("b");
    session.answer_modal(ACCEPT);
    assert_eq!(session.stdout.wait_for_line("as text ["), "é");

    write_file(&session, "choice", "missing/out.txt");
    session.press_on_stage("c");
    session.answer_modal(ACCEPT);
    session.stderr.wait_for_line("pounce: warning: cannot write");
    assert!(session.wait_for_file("arguments").contains("--filename _copy.txt"));
    write_file(&session, "choice", "out.txt");
    session.answer_modal(ACCEPT);
    session.stdout.wait_for_line("saved ");
    assert_eq!(session.wait_for_file("out.txt"), "é!");
    std::fs::remove_file(session.workspace.path("in.txt")).unwrap();
    session.assert_replays();
}

#[test]
fn a_headless_run_without_a_last_frame_dismisses_a_picker() {
    let workspace =
        Workspace::with_project(r#"on whenflagclicked() { repeat 2 { say(join("[", files_showPicker())) } }"#);
    std::fs::write(workspace.path("input.json"), r#"{"events": [{"frame": 3, "device": {"reply": "text"}}]}"#).unwrap();
    assert_eq!(workspace.run_headless("--deterministic --input input.json").stdout, b"[text\n[\n");
}

#[test]
fn only_a_web_link_opens_and_only_with_consent() {
    let source = r#"on whenkeypressed("a") { truefantomnetwork_open_link_block("https://example.invalid/denied") }
        on whenkeypressed("b") { truefantomnetwork_open_link_block("file:///game.sb3") wait(0) say("ignored") }
        on whenkeypressed("c") { truefantomnetwork_redirect_link_block("https://example.invalid/a b") }"#;
    let mut session = WindowSession::start_project(source, "");
    session.install_program("browser", r#"echo "$*" >> links"#);
    session.press_on_stage("a");
    session.answer_modal(CANCEL);
    session.press_on_stage("b");
    session.stdout.wait_for_line("ignored");
    session.run_xdotool("key c");
    session.answer_modal(ACCEPT);
    assert_eq!(session.wait_for_file("links"), "https://example.invalid/a%20b\n");
}

#[test]
fn the_clipboard_needs_consent_once_and_replays() {
    let source = r#"on whenflagclicked() { clipboard_setClipboard("first") }
        on whenkeypressed("r") { say(join("read ", clipboard_clipboard())) }
        on whenkeypressed("w") { clipboard_setClipboard("second") wait(0) say(join("read ", clipboard_clipboard())) }
        on clipboard_whenCopied() { say("copied") }
        on clipboard_whenPasted() { say(join("pasted ", clipboard_getLastPastedText())) }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    session.answer_modal(ACCEPT);
    session.press_on_stage("ctrl+c ctrl+v");
    session.stdout.wait_for_line("copied");
    assert_eq!(session.stdout.wait_for_line("pasted "), "first");
    session.run_xdotool("key r");
    session.answer_modal(ACCEPT);
    assert_eq!(session.stdout.wait_for_line("read "), "first");
    session.press_on_stage("w");
    assert_eq!(session.stdout.wait_for_line("read "), "second");
    session.assert_replays();
}

#[test]
fn a_locked_pointer_reports_motion_until_escape_and_replays() {
    let source = r#"sprite A costume "box" 40 40 "red" on whenflagclicked() {
        pointerlock_setLocked("true") wait(0) setx(100)
        wait_until(pointerlock_isLocked()) say("locked")
        until !pointerlock_isLocked() { x += mousex() y += mousey() turnright(1) }
        say(join("moved ", join(x, join(" ", y))))
    }
    on whenkeypressed("space") { wait(0.1) say("flushed") }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    session.wait_for_pixel(stage_to_window(100, 0), RED);
    session.click(stage_to_window(0, 0));
    session.stdout.wait_for_line("locked");
    assert!(session.server.is_pointer_grabbed());
    session.run_xdotool("mousemove_relative 10 5 mousemove_relative 10 5 mousemove_relative 10 5 key space");
    session.stdout.wait_for_line("flushed");
    session.run_xdotool("key Escape");
    let motion = Vec::from_iter(
        session.stdout.wait_for_line("moved ").split(' ').map(|sum| sum.parse::<f64>().unwrap().round()),
    );
    assert_eq!(motion, [30.0, -15.0]);
    assert!(!session.server.is_pointer_grabbed());
    session.assert_replays();
}

#[test]
fn the_cursor_is_the_projects_only_over_the_stage() {
    let source = r#"sprite A costume "wide" 80 40 "red"
        on whenflagclicked() { MouseCursor_setCursorImage("50,100", "20x20") }
        on whenkeypressed("space") { MouseCursor_hideCur() }"#;
    let session = WindowSession::start_project(source, "");
    let wait_for_cursor = |description, is_expected: fn(([u16; 4], Vec<u32>)) -> bool| {
        wait_until(description, || is_expected(session.server.read_cursor()).then_some(()));
    };
    session.wait_for_pixel(stage_to_window(0, 0), RED);
    session.run_xdotool("mousemove 100 100");
    wait_for_cursor("the costume", |(geometry, pixels)| geometry == [20, 10, 10, 9] && pixels[110] == 0xFFFF_0000);
    session.run_xdotool("key space");
    wait_for_cursor("no cursor", |(_, pixels)| pixels.iter().all(|pixel| pixel >> 24 == 0));
    session.run_xdotool("mousemove 250 16");
    wait_for_cursor("the default cursor", |(_, pixels)| pixels.iter().any(|pixel| pixel >> 24 != 0));
}

#[test]
fn a_project_controls_its_window() {
    let source = r#"on whenflagclicked() {
        say(join("screen ", join(shreder95resolution_getWidth(), join("x", cubesterWindowControls_screenH()))))
        wait_until(cubesterWindowControls_isFocused()) say("focused")
    }
    on whenkeypressed("a") {
        cubesterWindowControls_changeTitleTo("New title") cubesterWindowControls_resizeToPresets("640x480")
        cubesterWindowControls_moveTo(70, 50)
    }
    on whenkeypressed("b") { say(join("width ", cubesterWindowControls_windowW())) wait(0) cubesterWindowControls_closeWindow() }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    assert_eq!(session.stdout.wait_for_line("screen "), "1280x900");
    session.stdout.wait_for_line("focused");
    session.run_xdotool("key a");
    let query = |command| session.server.xdotool(&format!("{command} {}", session.window)).unwrap();
    let is_changed = |geometry: &String| geometry.contains("Position: 70,50") && geometry.contains("640x512");
    wait_until("the new geometry", || Some(query("getwindowgeometry")).filter(is_changed));
    assert_eq!(query("getwindowname"), "New title");
    session.run_xdotool("key b");
    assert_eq!(session.stdout.wait_for_line("width "), "640");
    assert_eq!(session.wait_for_exit(), Some(0));
    assert_eq!(session.workspace.run_headless("--input play.json").stdout, b"screen 1280x900\nfocused\nwidth 640\n");
}

#[test]
fn closing_can_need_confirmation() {
    let source = r#"sprite A costume "box" 40 40 "red" on whenflagclicked() { xmerclosecontrol_setControl("true") wait(0) setx(100) }"#;
    let mut session = WindowSession::start_project(source, "");
    session.wait_for_pixel(stage_to_window(100, 0), RED);
    session.server.close(session.window);
    session.answer_modal(CANCEL);
    session.wait_until_modal_closes();
    session.server.close(session.window);
    session.answer_modal(ACCEPT);
    assert_eq!(session.wait_for_exit(), Some(0));
}

#[test]
fn gamepad_events_replay() {
    let workspace = Workspace::with_project(
        r#"def join3(a, b, c) { return join(join(a, " "), join(join(b, " "), c)) }
        on whenflagclicked() { repeat 5 {
            buttons = join3(Gamepad_buttonDown("any", 2), Gamepad_buttonValue(1, "any"), Gamepad_buttonValue(2, 2))
            stick = join3(Gamepad_axisValue(2, "any"), Gamepad_axisDirection(1, "any"), Gamepad_axisMagnitude(1, "any"))
            say(join3(Gamepad_gamepadConnected("any"), buttons, stick)) wait(0)
        } }"#,
    );
    let events = r#"{"events": [
        {"frame": 2, "device": {"gamepad": {"index": 1, "state": {"axes": [0, -0.5], "buttons": [0.04, 0.1]}}}},
        {"frame": 3, "device": {"gamepad": {"index": 0, "state": {"axes": [-1, 0]}}}},
        {"frame": 4, "device": {"gamepad": {"index": 0, "state": null}}},
        {"frame": 5, "device": {"gamepad": {"index": 1, "state": {"axes": [0.05, 0.05], "buttons": [1]}}}}]}"#;
    std::fs::write(workspace.path("input.json"), events).unwrap();
    let expected = "false false 0 0 0 90 0\ntrue false 0 0.1 -0.5 0 0.5\ntrue false 0 0.1 -0.5 270 1\n\
        true false 0 0.1 -0.5 0 0.5\ntrue true 1 0 0 0 0\n";
    assert_eq!(String::from_utf8_lossy(&workspace.run_headless("--deterministic --input input.json").stdout), expected);
}

#[test]
fn the_window_and_its_recording_follow_the_stage_size_and_frame_rate() {
    let source = r#"on whenkeypressed("a") { runtimeoptions_setDimensions(600, 200) runtimeoptions_setFramerate(60) }
        stage on whenstageclicked() { say(join("clicked ", join(mousex(), join(" ", mousey())))) say(join("at ", timer())) }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    session.press_on_stage("a");
    session.wait_for_pixel([595, BAR_HEIGHT + 195], WHITE);
    session.click([590, BAR_HEIGHT + 10]);
    assert_eq!(session.stdout.wait_for_line("clicked "), "290 90");
    session.assert_replays();
}

#[test]
fn alerts_confirmations_and_text_prompts_replay() {
    let source = r#"on whenkeypressed("a") { lmsutilsblocks_alertBlock("Hello") say("alerted") }
        on whenkeypressed("b") { say(join("confirmed ", lmsutilsblocks_confirmationBlock("Sure?"))) }
        on whenkeypressed("c") { say(join("typed ", lmsutilsblocks_inputPromptBlock("Name?"))) }"#;
    let mut session = WindowSession::start_project(source, "--record-input play.json");
    for (key, button, expected) in
        [("a", ACCEPT, "alerted"), ("b", CANCEL, "confirmed false"), ("b", ACCEPT, "confirmed true")]
    {
        session.press_on_stage(key);
        session.answer_modal(button);
        session.stdout.wait_for_line(expected);
    }
    session.press_on_stage("c");
    session.wait_for_pixel(ACCEPT, ACCENT);
    session.run_xdotool("key a b Return");
    assert_eq!(session.stdout.wait_for_line("typed "), "ab");
    session.assert_replays();
}
