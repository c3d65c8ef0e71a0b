use crate::workspace::{CommandOutput, Workspace};

const GREETER: &str = r#"on whenflagclicked() { askandwait("name?") say(join("hi ", answer())) }"#;
const SPINNER: &str = r#"def spin() warp { forever { n += 1 } }
    on whenflagclicked() { spin() }
    on whenflagclicked() { say("other script") stop("all") }"#;

#[test]
fn a_question_reads_a_line_or_stays_open() {
    let workspace = Workspace::with_project(GREETER);
    CommandOutput::capture_with_stdin(&mut workspace.create_pounce_command("run p.sb3 --headless"), b"Ada\r\n")
        .assert_output(0, "name?\nhi Ada\n");
    workspace.run_headless("").assert_output(3, "name?\n").assert_stderr_contains("waiting for an answer");
    workspace.run_headless("--frames 2").assert_output(0, "name?\n");
}

#[test]
fn the_warp_timer_lets_other_scripts_run() {
    for backend in ["auto", "interp", "cranelift"] {
        Workspace::with_project(SPINNER)
            .run_headless(&format!("--timeout 60 --backend {backend}"))
            .assert_output(0, "other script\n");
    }
}

#[test]
fn without_the_warp_timer_only_the_timeout_ends_a_warp_loop() {
    Workspace::with_project(SPINNER).run_headless("--no-warp-timer --timeout 0.8").assert_output(124, "");
    Workspace::with_project(SPINNER)
        .run_headless("--deterministic --timeout 0.8")
        .assert_output(124, "")
        .assert_stderr_contains(r#"timed out in frame 1, in sprite "Sprite1", script "when green flag clicked""#);
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let workspace = Workspace::with_project(GREETER);
    workspace.run_headless("--fps 0").assert_output(2, "").assert_stderr_contains("--fps");
    workspace.run_headless("--input absent.json").assert_output(1, "").assert_stderr_contains("absent.json");
    workspace.write("p.sb3", "");
    workspace.run_headless("").assert_output(1, "").assert_stderr_contains("p.sb3: this file is empty");
}

#[test]
fn states_are_dumped_at_the_frames_named() {
    let workspace = Workspace::with_project("on whenflagclicked() { forever { n += 1; changexby(1) } }");
    let output = workspace.run_headless("--deterministic --frames 5 --dump-state states --dump-at 1,3-4,5-7,30");
    output
        .assert_output(0, "")
        .assert_stderr_contains("--dump-at 6-7,30 was never reached: the run ended after frame 5");
    let states = std::fs::read_to_string(workspace.path("states")).unwrap();
    let n = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["targets"][0]["variables"]["n"].clone();
    assert_eq!(states.lines().map(n).collect::<Vec<_>>(), ["1", "3", "4", "5"]);
}

#[test]
fn flags_override_stored_settings() {
    let workspace = Workspace::with_project(
        r#"stage comment "{\"framerate\":10} // _twconfig_"
           on whenflagclicked() { wait(0) say(timer()) }"#,
    );
    workspace.run_headless("--deterministic").assert_output(0, "0.1\n");
    workspace.run_headless("--deterministic --fps 4").assert_output(0, "0.25\n");
    workspace.run_headless("--deterministic --scratch-compat").assert_output(0, "0.033\n");
}

#[test]
fn the_seed_decides_random_numbers() {
    let workspace = Workspace::with_project("on whenflagclicked() { say(random(1, 1000000000)) }");
    let first = workspace.run_headless("--deterministic").stdout;
    workspace.run_headless("--seed 1").assert_output(0, &first);
    assert_ne!(workspace.run_headless("--deterministic --seed 2").stdout, first);
}

#[test]
fn an_absent_device_is_named_once() {
    let output = Workspace::with_project("on whenflagclicked() { videoToggle() say(videoOn()) }").run_headless("");
    assert_eq!(output.assert_output(0, "-1\n").stderr.matches("videoSensing").count(), 1);
}

#[test]
fn frame_period_is_truncated_unless_the_recording_stores_another() {
    let source = "on whenflagclicked() { repeat 3 { wait(0.1) } say(timer()) }";
    let at_60_fps = format!(r#"stage comment "{{\"framerate\":60}} // _twconfig_" {source}"#);
    for (source, recording, flags, expected) in [
        (source, "{}", "", "0.396\n"),
        (source, r#"{"version": 2}"#, "", "0.396\n"),
        (source, r#"{"version": 2, "frame_period": 60}"#, "", "0.36\n"),
        (source, r#"{"version": 2, "frame_period": 60}"#, "--fps 60", "0.336\n"),
        (source, r#"{"version": 1}"#, "", "0.3\n"),
        (source, r#"{"version": 1, "settings": {"fps": 24}}"#, "", "0.375\n"),
        (source, r#"{"version": 1}"#, "--fps 24", "0.375\n"),
        (source, "{}", "--fps 4000", "0.3\n"),
        (&at_60_fps, "{}", "", "0.336\n"),
        (&at_60_fps, r#"{"version": 1}"#, "", "0.3\n"),
    ] {
        let workspace = Workspace::with_project(source);
        workspace.write("input.json", recording);
        workspace.run_headless(&format!("--deterministic --input input.json {flags}")).assert_output(0, expected);
    }
}

#[test]
fn a_recording_supplies_presets_and_limits_unless_flags_override_them() {
    let workspace = Workspace::with_project(
        "var v list l def f(n) { if n > 0 { f(n - 1) } } on whenflagclicked() { say(join(v, l)) f(50) }",
    );
    let presets = r#""presets": [{"variable": ["v", "7"]}, {"list": ["l", ["ab", "c"]]}]"#;
    workspace.write("input.json", format!(r#"{{"deterministic": true, {presets}, "limits": {{"call_depth": 1000}}}}"#));
    workspace.run_headless("--input input.json").assert_output(0, "7ab c\n");
    workspace.run_headless("--input input.json --set v=8").assert_output(0, "8ab c\n");
    workspace.write("input.json", r#"{"deterministic": true, "limits": {"call_depth": 10}}"#);
    workspace.run_headless("--input input.json").assert_error("--call-depth-limit");
    workspace.run_headless("--input input.json --call-depth-limit 1000").assert_exit_code(0);
}

#[test]
fn a_timeout_interrupts_a_regular_expression_and_still_writes_the_outputs() {
    let source = r#"on whenflagclicked() { say(strings_testRegex("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "^(a+)+$", "")) }"#;
    let workspace = Workspace::with_project(source);
    workspace
        .run_headless("--deterministic --timeout 0.5 --dump-state state")
        .assert_stderr_contains("timed out")
        .assert_exit_code(124);
    assert!(workspace.read("state").starts_with(r#"{"frame":1,"#));
}
