//! The conventions that all commands share.

use image::ImageFormat;

use crate::workspace::{CommandOutput, Workspace, assert_contains};

const PROJECT: &str = r#"list l = ["item"] on whenflagclicked() { say(l) } on whenkeypressed("é") { say("pressed") }"#;

#[test]
fn run_is_the_default_command() {
    let workspace = Workspace::with_project(PROJECT);
    workspace.write_project("game", PROJECT);
    for arguments in ["p.sb3 --headless", "--headless p.sb3", "game --headless"] {
        workspace.run_pounce(arguments).assert_output(0, "item\n");
    }
    workspace.run_pounce("chek p.sb3").assert_output(2, "").assert_stderr_contains("'check'");
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let workspace = Workspace::with_project(PROJECT);
    let (project, scenario) =
        (std::fs::read(workspace.path("p.sb3")).unwrap(), r#"test = [{ steps = [{ said = "item" }] }]"#);
    workspace.write("s.toml", scenario);
    for (arguments, stdin, expected) in [
        ("run - --headless", &project[..], "item\n"),
        ("check -", &project, "-: runs"),
        ("emit - -f ast -o -", &project, "when green flag clicked"),
        ("test s.toml -", &project, "1 of 1 project passed"),
        ("test - p.sb3", scenario.as_bytes(), "1 of 1 project passed"),
        ("profile - --flame-graph -", &project, "<svg"),
        ("run p.sb3 --headless --read-list l=-", b"piped", "piped\n"),
        (
            "run p.sb3 --headless --input -",
            r#"{"events": [{"frame": 2, "key": "é", "down": true}]}"#.as_bytes(),
            "pressed\n",
        ),
        ("manual -", b"", ".TH pounce"),
    ] {
        let output = CommandOutput::capture_with_stdin(&mut workspace.create_pounce_command(arguments), stdin);
        assert_contains(&output.assert_exit_code(0), expected);
    }
    workspace.run_headless("--set x=1 --read-list l=- --read-list l=-").assert_error("can be read only once");
    let state = workspace.run_headless("--dump-state -").assert_stderr_contains("item\n").parse_json(0);
    assert_eq!(state["frame"], 1);
    assert!(!workspace.path("-").exists());
}

#[test]
fn a_screenshot_has_the_format_of_its_extension() {
    let workspace = Workspace::with_project(PROJECT);
    for (name, expected) in [("s.JPG", ImageFormat::Jpeg), ("s.webp", ImageFormat::WebP), ("s", ImageFormat::Png)] {
        workspace.run_headless(&format!("--screenshot {name}")).assert_exit_code(0);
        assert_eq!(image::guess_format(&std::fs::read(workspace.path(name)).unwrap()).unwrap(), expected);
    }
    workspace.run_headless("--screenshot s.svg").assert_output(1, "").assert_error("extension must be .png");
    workspace.run_pounce("profile p.sb3 --flame-graph f.png").assert_error("extension must be .svg");
}

#[test]
fn a_recording_may_be_utf_16() {
    let workspace = Workspace::with_project(PROJECT);
    let json = "\u{FEFF}{\"events\":\r\n[{\"frame\": 2, \"key\": \"é\", \"down\": true}]}";
    workspace.write("input.json", Vec::from_iter(json.encode_utf16().flat_map(u16::to_le_bytes)));
    workspace.run_headless("--input input.json").assert_output(0, "item\npressed\n");
}

#[test]
fn a_missing_file_is_reported_once() {
    let workspace = Workspace::with_project(PROJECT);
    for arguments in [
        "run absent.sb3 --headless",
        "emit absent.sb3 -f ast",
        "build absent.sb3 -o game",
        "profile absent.sb3",
        "run p.sb3 --input absent.json",
        "test absent.toml p.sb3",
    ] {
        let stderr = workspace.run_pounce(arguments).stderr;
        assert_eq!(["absent", "os error"].map(|word| stderr.matches(word).count()), [1, 1], "{stderr}");
    }
}

#[test]
fn short_help_starts_with_examples_and_omits_compiler_flags() {
    let workspace = Workspace::new();
    for command in ["", "run", "check", "test", "judge", "profile", "record", "build", "emit", "completions", "manual"]
    {
        let help = workspace.run_pounce(&format!("{command} -h")).assert_exit_code(0);
        assert!(help.find("Examples:").unwrap() < help.find("Usage:").unwrap(), "{help}");
        assert!(!help.contains("--opt-level"), "{help}");
    }
    assert_contains(&workspace.run_pounce("run --help").assert_exit_code(0), "--opt-level");
}
