//! `pounce test` on many projects.

use serde_json::json;

use crate::workspace::{Workspace, assert_contains, parse_xml};

const SCENARIO: &str = r#"version = 1
[[test]]
name = "starts"
steps = [{ variable = "v", is = 1 }]

[[test]]
name = "jumps"
steps = [{ press = "space" }, { variable = "v", is = 2 }]"#;

const GOOD: &str = r#"var v
    on whenflagclicked() { v = 1; if v == 2 { hide() } }
    on whenkeypressed("space") { v = 2; stop("this script") }
    on whenkeypressed("a") { show() }"#;

fn create_class() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("s.toml", SCENARIO);
    workspace.write_project("class/a/good.sb3", GOOD);
    workspace
}

#[test]
fn coverage_counts_the_blocks_of_all_tests_together() {
    let workspace = create_class();
    for backend in ["interp", "cranelift"].into_iter().chain(pounce::HAS_LLVM.then_some("llvm")) {
        let report = workspace.run_pounce(&format!("test s.toml class -f json --backend {backend}")).parse_json(0);
        assert_eq!(report["projects"][0]["coverage"], json!({"covered": 6, "blocks": 9}));
    }
}

#[test]
fn a_failing_project_does_not_affect_the_others() {
    let workspace = create_class();
    workspace.write("class/broken.sb3", "not a project");
    workspace.write("class/._good.sb3", "macOS leaves these");
    workspace.write("class/notes.txt", "");
    workspace.write_project(
        "class/greedy.sb3",
        r#"var v list l def f() warp { forever { addtolist(1, l) } } on whenflagclicked() { f() }"#,
    );
    workspace.write_project(
        "class/hangs.sb3",
        r#"var v = 1 def f() warp { forever {} } on whenkeypressed("space") { f() }"#,
    );
    workspace.write_project("class/wrong.sb3", "var v = 1 on whenflagclicked() {}");
    workspace.write_project("class/z.sb3", GOOD);
    let table = workspace.run_pounce("test s.toml class --timeout 3 --memory-limit 1M").assert_exit_code(1);
    for part in [
        "pass       2/2       66%  class/a/good.sb3\nFAIL       0/2         -  class/broken.sb3\n    this is not a Scratch",
        "class/greedy.sb3\n    starts: in sprite \"Sprite1\", script \"when green flag clicked\": the project needs more than the limit of 1 MB",
        "1/2      100%  class/hangs.sb3\n    jumps: timed out after 3 s in sprite \"Sprite1\", script \"when [space] key pressed\"; --timeout allows longer (line 8, frame 2)\n",
        "class/wrong.sb3\n    jumps: expected variable \"v\" to be 2, found 1 (line 8, frame 3)\n",
        "pass       2/2       66%  class/z.sb3\n\n2 of 6 projects passed\n",
    ] {
        assert_contains(&table.replace('\\', "/"), part);
    }
}

#[test]
fn an_endless_loop_is_reported_once() {
    let workspace = create_class();
    workspace.write(
        "s.toml",
        format!("{SCENARIO}\n[[test]]\nsteps = [{{ press = \"space\" }}]\n[[test]]\nsteps = [{{ press = \"a\" }}]"),
    );
    workspace.write_project("p.sb3", r#"var v = 1 def f() warp { forever {} } on whenkeypressed("space") { f() }"#);
    let table = workspace.run_pounce("test s.toml p.sb3 --timeout 2 --jobs 1").assert_exit_code(1);
    assert_contains(
        &table,
        "2/4      100%  p.sb3\n    jumps, test 3: timed out after 2 s in sprite \"Sprite1\", script \"when [space]",
    );
    assert_eq!(table.matches("timed out").count(), 1);
}

#[test]
fn tests_and_projects_can_be_selected() {
    let workspace = create_class();
    workspace.write_project("class/Ben.sb3", "var v");
    let report =
        workspace.run_pounce("test s.toml class -f json --filter JUMP --pupil ben --screenshots out").parse_json(1);
    assert_eq!(
        [report["projects"].as_array().unwrap().len(), report["projects"][0]["tests"].as_array().unwrap().len()],
        [1, 1]
    );
    assert_eq!(workspace.list_directory("out"), ["Ben-2.png"]);
    workspace.run_pounce("test s.toml class --filter flies").assert_error("no test has \"flies\" in its name");
    workspace.run_pounce("test s.toml class --pupil cy").assert_error("no project has \"cy\" in its path");
}

#[cfg(unix)]
#[test]
fn a_worker_that_cannot_be_interrupted_is_replaced() {
    let workspace = create_class();
    workspace.write("s.toml", r#"test = [{ steps = [{ variable = "v", is = 1 }] }]"#);
    // Opening a pipe that nothing writes to never returns.
    assert!(workspace.create_command("mkfifo").arg("stuck.sb3").status().unwrap().success());
    let table = workspace.run_pounce("test s.toml stuck.sb3 class --jobs 1 --timeout 2").assert_exit_code(1);
    assert_contains(&table, "stuck.sb3\n    timed out after 2 s");
    assert_contains(&table, "1 of 2 projects passed");
}

#[test]
fn project_strings_are_escaped_in_every_format() {
    let workspace = create_class();
    let text = "<b>\"&\u{1B}[2J\u{9B}\u{FFFF}";
    let mut project = scratch_notation::to_json("var v").unwrap();
    project["targets"][0]["variables"] = json!({"id": ["v", text]});
    workspace.write("=SUM(1).json", project.to_string());
    let table = workspace
        .run_pounce("test s.toml =SUM(1).json --report r.csv --report r.json --report r.xml")
        .assert_exit_code(1);
    let [csv, json, xml] = ["r.csv", "r.json", "r.xml"].map(|name| workspace.read(name));
    for output in [&table, &csv, &json, &xml] {
        assert!(!output.contains(['\u{1B}', '\u{9B}']), "{output:?}");
    }

    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["projects"][0]["tests"][0]["actual"], format!("\"{text}\""));

    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    assert_eq!(
        reader.headers().unwrap(),
        &["project", "passed", "tests", "coverage %", "starts", "jumps", "problems"][..]
    );
    let row = reader.records().next().unwrap().unwrap();
    assert_eq!(Vec::from_iter(row.iter().take(6)), ["'=SUM(1).json", "0", "2", "", "failed", "failed"]);

    let (elements, values) = parse_xml(&xml);
    assert_eq!(
        elements.join(" "),
        "testsuites testsuite properties property property testcase failure testcase failure"
    );
    assert_contains(&values.concat(), "<b>\"&\\u{1b}[2J\\u{9b}\u{FFFD}");
}

#[cfg(unix)]
#[test]
fn projects_are_found_by_content_and_other_files_are_named() {
    let workspace = create_class();
    let json = scratch_notation::to_json(GOOD).unwrap().to_string();
    for name in ["class/b.sb3.zip", "class/c", "class/d.zip", "class/unpacked/e.SB3", "elsewhere/f.sb3"] {
        workspace.write_project(name, GOOD);
    }
    for name in ["class/bare.json", "class/unpacked/project.json"] {
        workspace.write(name, &json);
    }
    std::os::unix::fs::symlink("../elsewhere", workspace.path("class/link")).unwrap();
    std::os::unix::fs::symlink(".", workspace.path("class/loop")).unwrap();
    workspace.write("class/marks.json", r#"{"projects": []}"#);
    workspace.write("class/notes.txt", "Ada");
    workspace.write_archive("class/essay.docx", &[("word/document.xml", b"<w/>")]);
    let output = workspace.run_pounce("test s.toml class -f json");
    let report = output.assert_stderr_contains(": class/essay.docx, class/marks.json, class/notes.txt\n").parse_json(0);
    let names = report["projects"].as_array().unwrap().iter().map(|project| &project["project"].as_str().unwrap()[6..]);
    assert_eq!(
        Vec::from_iter(names),
        ["a/good.sb3", "b.sb3.zip", "bare.json", "c", "d.zip", "link/f.sb3", "unpacked", "unpacked/e.SB3"]
    );
}
