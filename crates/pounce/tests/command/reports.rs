//! What `pounce test` hands out: archives of hand-ins as input, web pages, and replays.

use serde_json::json;

use crate::workspace::{Workspace, assert_contains};

const SCENARIO: &str = r#"
[[test]]
name = "Starts at <1>"
points = 1.5
steps = [{ variable = "v", is = 1 }]

[[test]]
name = "Jumps"
points = 2
hint = "Use the space key & set v."
steps = [{ press = "space" }, { variable = "v", is = 2 }]"#;

const GOOD: &str = r#"var v = 1 on whenkeypressed("space") { v = 2 }"#;
const WRONG: &str =
    r#"var v = 1 on whenkeypressed("space") { v = "<script>" } on whenkeypressed("x") { say("</pre><img>") }"#;

fn create_export() -> Workspace {
    let workspace = Workspace::new();
    let [good, wrong, renamed] = [GOOD, WRONG, "var w"].map(|source| scratch_notation::to_sb3(source).unwrap());
    let json = scratch_notation::to_json(GOOD).unwrap().to_string();
    workspace.write("s.toml", SCENARIO);
    workspace.write_archive("inner.zip", &[("game.sb3", &good), ("__MACOSX/._game.sb3", b"")]);
    workspace.write_archive("essay.docx", &[("word/document.xml", b"<w/>")]);
    let [inner, essay] = ["inner.zip", "essay.docx"].map(|name| std::fs::read(workspace.path(name)).unwrap());
    workspace.write_archive(
        "export.zip",
        &[
            ("Ada Lovelace_11_assignsubmission_file/Scratch Project.sb3", &good),
            ("Bén & Co_12_assignsubmission_file/Scratch Project.sb3", &wrong),
            ("Cy Young_13_assignsubmission_file/mine.zip", &inner),
            ("Di Lane_14_assignsubmission_file/Scratch Project.sb3", &renamed),
            ("Eve Moss_15_assignsubmission_file/Scratch Project.sb3", b""),
            ("Flo Ray_16_assignsubmission_file/essay.docx", &essay),
            ("Gus Till/unpacked/project.json", json.as_bytes()),
            ("../Hal Vine/no extension", &good),
        ],
    );
    workspace
}

#[test]
fn an_export_is_marked_under_the_names_of_its_pupils() {
    let workspace = create_export();
    let output = workspace.run_pounce("test s.toml export.zip -f json --report marks.csv --report marks.xml");
    let report = output.assert_stderr_contains("skipped 1 file that cannot be a project: export.zip").parse_json(1);
    let rows = report["projects"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(rows.map(|project| json!([project["pupil"], project["points"], project["tests"][1]["status"]]))),
        [
            json!(["Ada Lovelace", 3.5, "passed"]),
            json!(["Bén & Co", 1.5, "failed"]),
            json!(["Cy Young", 3.5, "passed"]),
            json!(["Di Lane", 0.0, "needs review"]),
            json!(["Eve Moss", 0.0, "error"]),
            json!(["Gus Till", 3.5, "passed"]),
            json!(["Hal Vine", 3.5, "passed"]),
        ]
    );
    assert_contains(report["skipped"][0].as_str().unwrap(), "Flo Ray_16_assignsubmission_file");
    assert_contains(&workspace.read("marks.csv"), "\n\"Bén & Co\",1.5,3.5,\"export.zip");
    assert_contains(&workspace.read("marks.xml"), "<skipped message=\"needs review: ");
    let table = workspace.run_pounce("test s.toml export.zip").assert_exit_code(1);
    assert_contains(&table, "REVIEW     0/2     0/3.5");
    assert_contains(&table, "4 of 7 projects passed, and 1 needs review\n");
}

#[test]
fn a_pupils_page_has_feedback_and_nothing_of_other_pupils() {
    let workspace = create_export();
    workspace.run_pounce("test s.toml export.zip --report marks.html").assert_exit_code(1);
    let (overview, file_names) = (workspace.read("marks.html"), workspace.list_directory("marks-pupils"));
    assert_eq!(file_names.len(), 7);
    assert_contains(&overview, r#"<a href="marks%2Dpupils/B%C3%A9n%20%26%20Co%2Ehtml">Bén &amp; Co</a>"#);
    assert_contains(&overview, "Flo Ray_16");
    for file_name in &file_names {
        let page = workspace.read(&format!("marks-pupils/{file_name}"));
        let others = file_names.iter().filter(|&other| other != file_name).map(|other| other.trim_suffix(".html"));
        for forbidden in
            others.chain(["Bén", "Flo Ray", "href", "<script", "<img>"]).filter(|text| !file_name.contains(text))
        {
            assert!(!page.contains(forbidden), "{forbidden} is in {file_name}");
        }
    }
    let page = workspace.read("marks-pupils/Bén & Co.html");
    for part in [
        "1.5 of 3.5 points",
        "Starts at &lt;1&gt;",
        "The test expected variable &quot;v&quot; to be 2, but found &quot;&lt;script&gt;&quot;.",
        "Use the space key &amp; set v.",
        "<li>Press &quot;space&quot;.</li>",
        "<img src=\"data:image/jpeg;base64,/9j/",
        "<pre>when [x] key pressed\nsay [&lt;/pre&gt;&lt;img&gt;]</pre>",
    ] {
        assert_contains(&page, part);
    }
    assert!(!page.contains("when [space]"));
    assert_contains(
        &workspace.read("marks-pupils/Eve Moss.html"),
        "This file is empty; download or save the project again.",
    );
}

#[test]
fn an_entry_above_the_unpack_limit_is_an_error_of_that_project() {
    let workspace = create_export();
    let good = scratch_notation::to_sb3(GOOD).unwrap();
    workspace.write_archive("export.zip", &[("a.sb3", &good), ("b.sb3", &vec![0; 1 << 20])]);
    let table = workspace.run_pounce("test s.toml export.zip --unpack-limit 100K").assert_exit_code(1);
    assert_contains(&table, "b.sb3\n    the project unpacks to more than the limit");
    assert_contains(&table, "1 of 2 projects passed");
}

#[test]
fn a_report_never_replaces_a_hand_in() {
    let workspace = create_export();
    workspace.write_project("marks-pupils/a.html", GOOD);
    workspace.run_pounce("test s.toml marks-pupils --report marks.html").assert_error("a.html");
    assert!(!workspace.path("marks.html").exists());
}

#[test]
fn a_replay_repeats_the_inputs_and_interventions_of_the_failing_seed() {
    let workspace = Workspace::with_project(
        r#"var v var n sprite Cat
           on whenflagclicked() { n = random(1, 1000000) }
           on whenbroadcastreceived("go") { v += xposition() }
           on whenkeypressed("space") { say(join(v, join(" ", n))) }"#,
    );
    workspace.write(
        "s.toml",
        r#"[[test]]
           steps = [{ wait = 1 }]
           [[test]]
           seed = 9
           steps = [{ set = "v", to = 5 }, { move = "Cat", to = [30, 0] }, { broadcast = "go" }, { press = "space" }, { said = "x" }]"#,
    );
    let actual =
        workspace.run_pounce("test s.toml p.sb3 -f json").parse_json(1)["projects"][0]["tests"][1]["actual"].take();
    let speech = actual.as_str().unwrap().trim_matches('"');
    assert!(speech.starts_with("35 "));
    let output = workspace.run_pounce("test s.toml p.sb3 --replay").assert_output(0, &format!("{speech}\n"));
    output.assert_stderr_contains("test 2: expected").assert_stderr_contains("the test ended here, in frame 4");
    workspace.run_pounce("test s.toml p.sb3 p.sb3 --replay").assert_error("--replay needs one project");
}
