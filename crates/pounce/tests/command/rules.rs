//! The steps and invariants with which a scenario states rules.

use serde_json::Value;

use crate::workspace::{Workspace, assert_contains};

const GAME: &str = r#"
    var score var best = 2 list log
    sprite Bowl
    costume bowl 60 20 "blue"
    sound pop 0.1
    on whenflagclicked() { gotoxy(0, -100) }
    on whenkeypressed("a") { changexby(-10) }
    on whenkeypressed("d") { changexby(10) }
    on whenkeypressed("e") { setx(300); setx(0) }
    on whenkeypressed("t") { turnright(100) }
    on whenbroadcastreceived("start") { sound_play("pop"); broadcast("unheard"); broadcast(join("level ", best)) }
    on whenbroadcastreceived("level 2") { addtolist("loaded", log); wait(1); stop("all") }
    sprite Apple
    costume apple 20 20 "red"
    on whenflagclicked() {
        gotoxy(100, 100)
        forever { if touchingobject("Bowl") { score += 1; gotoxy(100, 100) } }
    }
    on whenkeypressed("f") { goto("Bowl"); gotoxy(100, 100) }
    on whenkeypressed("q") { hide(); askandwait("What is the capital of France?"); addtolist(answer(), log) }"#;

/// Runs each of `tests`, which is the body of one `[[test]]`, on `source`.
fn run_tests(source: &str, header: &str, tests: &[&str]) -> Vec<Value> {
    let workspace = Workspace::with_project(source);
    workspace.write(
        "s.toml",
        header.to_owned() + &String::from_iter(tests.iter().map(|test| format!("\n[[test]]\n{test}"))),
    );
    let output = workspace.run_pounce("test s.toml p.sb3 --format json");
    let report: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    report["projects"][0]["tests"].as_array().unwrap().clone()
}

/// Asserts that each test's message begins with the text that it is paired with. An empty text means that it passes.
#[track_caller]
fn assert_messages(source: &str, header: &str, cases: &[(&str, &str)]) {
    for (result, (test, expected)) in
        run_tests(source, header, &Vec::from_iter(cases.iter().map(|case| case.0))).iter().zip(cases)
    {
        let message = result["message"].as_str().unwrap_or_default();
        assert!(message.starts_with(expected) && message.is_empty() == expected.is_empty(), "{test}\n{message}");
    }
}

#[test]
fn a_change_is_measured_from_the_start_of_its_step() {
    assert_messages(
        GAME,
        "",
        &[
            (
                r#"steps = [{ move = "Apple", to = "Bowl" }, { variable = "score", change = { above = 0 }, within = 1 }]"#,
                "",
            ),
            (r#"steps = [{ move = "Apple", to = [0, 170] }, { sprite = "Apple", x = 0, y = 170 }]"#, ""),
            (r#"steps = [{ press = "d", expect = { sprite = "Bowl", x = { change = 10, is = 10 } } }]"#, ""),
            (r#"steps = [{ press = "t", expect = { sprite = "Bowl", direction = { change = 100 } } }]"#, ""),
            (r#"steps = [{ broadcast = "START", expect = { list = "log", length = { change = 1 } } }]"#, ""),
            (
                r#"steps = [{ move = "Apple", to = "Bowl" }, { wait = 1 }, { variable = "score", change = 1, within = 1 }]"#,
                r#"expected variable "score" to change by 1 within 1 s, found no change"#,
            ),
            (
                r#"steps = [{ variable = "score", above = { variable = "best" } }]"#,
                r#"expected variable "score" to be above variable "best" (2), found 0"#,
            ),
            (
                r#"steps = [{ follow = "Apple", with = "Bowl", keys = ["a", "d"], seconds = 1 },
                        { sprite = "Bowl", y = -100, x = { is = { sprite = "Apple", property = "x" } } }]"#,
                "",
            ),
            (
                r#"steps = [{ hold = "a", seconds = 1, until = { sprite = "Bowl", x = { above = 0 } } }]"#,
                r#"expected x of "Bowl" to be above 0 within 1 s"#,
            ),
        ],
    );
}

#[test]
fn a_touch_is_seen_at_any_moment_of_a_frame() {
    assert_messages(
        GAME,
        "",
        &[
            (
                r#"steps = [{ press = "f", expect = [{ sprite = "Apple", touching = "Bowl" }, { variable = "score", is = 0 }] }]"#,
                "",
            ),
            (
                r#"steps = [{ press = "f", expect = { sprite = "Bowl", touching = "Apple", not_touching = "Apple" } }]"#,
                "",
            ),
            (r##"steps = [{ press = "f", expect = { sprite = "Apple", touching = "#00f" } }]"##, ""),
            (r#"steps = [{ press = "e", expect = { sprite = "Bowl", touching = "edge" } }]"#, ""),
            (
                r#"steps = [{ press = "d", expect = { sprite = "Bowl", touching = "edge" } }]"#,
                r#"expected "Bowl" to touch the edge"#,
            ),
            (r#"steps = [{ press = "f" }, { sprite = "Apple", touching = "Bowl", never = 1 }]"#, ""),
            (
                r#"steps = [{ press = "f" }]
            always = [{ sprite = "Apple", not_touching = "Bowl" }]"#,
                "",
            ),
            (
                r#"steps = [{ press = "f" }]
            never = [{ sprite = "Apple", touching = "Bowl" }]"#,
                r#"expected "Apple" never to touch "Bowl" during the test"#,
            ),
        ],
    );
}

#[test]
fn durations_and_invariants_cover_every_frame() {
    let rule = r#"always = [{ when = { sprite = "Apple", touching = "Bowl" }, expect = { variable = "score", change = 1, within = 0.5 } }]"#;
    let [scoring, not_scoring, not_touching] = [
        r#"{ repeat = 3, steps = [{ move = "Apple", to = "Bowl" }, { wait = 1 }] }"#,
        r#"{ press = "f" }"#,
        "{ wait = 1 }",
    ]
    .map(|step| format!("steps = [{step}]\n{rule}"));
    assert_messages(
        GAME,
        "",
        &[
            (
                r#"steps = [{ broadcast = "start" }, { stopped = false, for = 0.9 }, { stopped = true, within = 0.5, for = 1 }]"#,
                "",
            ),
            (
                r#"steps = [{ broadcast = "start" }, { stopped = false, for = 2 }]"#,
                "expected the project to be running throughout 2 s, found it stopped",
            ),
            (
                r#"steps = [{ broadcast = "start" }, { stopped = true, never = 2 }]"#,
                "expected the project never to be stopped throughout 2 s",
            ),
            (
                r#"steps = [{ set = "score", to = -5 }, { wait = 1 }]
            always = [{ variable = "score", change = { at_least = 0 } }]"#,
                "",
            ),
            (
                r#"steps = [{ press = "a" }, { press = "d" }]
            always = [{ sprite = "Bowl", x = { at_least = 0 } }]"#,
                r#"expected x of "Bowl" to be at least 0 during the test, found -10"#,
            ),
            (&scoring, ""),
            (
                &not_scoring,
                r#"expected variable "score" to change by 1 within 0.5 s after "Apple" came to touch "Bowl", found no change"#,
            ),
            (&not_touching, r#"expected "Apple" to touch "Bowl" at least once"#),
        ],
    );
}

#[test]
fn broadcasts_sounds_and_questions_are_observed() {
    assert_messages(
        GAME,
        "",
        &[
            (
                r#"steps = [{ broadcast = "start" }, { sent = "unheard" }, { sent = { matches = '^LEVEL \d$' } }, { played = "pop" }, { list = "log", length = 1 }]"#,
                "",
            ),
            (
                r#"steps = [{ played = "pop", within = 1 }]"#,
                r#"expected a sprite to have played "pop" within 1 s, found nothing played"#,
            ),
            (
                r#"steps = [{ broadcast = "start" }, { press = "a", expect = { sent = "unheard" } }]"#,
                "expected a sprite to have sent",
            ),
            (r#"steps = [{ broadcast = "start" }, { sent = "unheard", never = 1 }]"#, ""),
            (
                r#"steps = [{ press = "q" }, { said = { contains = "capital" } },
                        { answer = { table = { Spain = "Madrid", france = "Paris" } } }, { list = "log", is = ["Paris"], within = 1 }]"#,
                "",
            ),
            (
                r#"steps = [{ press = "q" }, { answer = { formula = "result" } }]"#,
                "needs review: expected a question with a calculation",
            ),
        ],
    );
}

#[test]
fn names_are_matched_loosely_and_a_missing_one_needs_review() {
    let source = "var lives = 1 var Lives = 2 var ` Punkte` = 3 list Namen = [4]
        sprite Katze var speed = 5 sprite Dog var speed = 6";
    assert_messages(
        source,
        "[aliases]\nScore = [\"points\", \"punkte\"]\nnames = \"Namen\"\ncat = [\"Katze\"]",
        &[
            (
                r#"steps = [{ variable = "lives", is = 1 }, { variable = "Lives", is = 2 }, { variable = "score", is = 3 }]"#,
                "",
            ),
            (
                r#"steps = [{ list = "names", is = [4] }, { set = "Cat/SPEED", to = 7 }, { variable = "katze/speed", is = 7 }]"#,
                "",
            ),
            (r#"steps = [{ variable = "LIVES", is = 1 }]"#, r#"needs review: expected one variable named "LIVES""#),
            (
                r#"steps = [{ variable = "speed", is = 5 }]"#,
                r#"needs review: expected one variable named "speed", found several, such as "Katze/speed""#,
            ),
            (
                r#"steps = [{ sprite = "Frog", x = 0 }]"#,
                r#"needs review: expected a sprite named "Frog", found only ["Dog", "Katze"]"#,
            ),
            (
                r#"steps = [{ broadcast = "go" }]"#,
                r#"needs review: expected a received message named "go", found none at all"#,
            ),
        ],
    );
}

#[test]
fn a_test_must_pass_with_every_seed() {
    let workspace = Workspace::with_project("var n on whenflagclicked() { n = random(1, 2) }");
    workspace.write("s.toml", "[[test]]\nseeds = 20\nsteps = [{ variable = \"n\", is = 1 }]");
    let seed =
        workspace.run_pounce("test s.toml p.sb3 -f json").parse_json(1)["projects"][0]["tests"][0]["seed"].take();
    assert_contains(&workspace.run_pounce(&format!("test s.toml p.sb3 --seed {seed}")).assert_exit_code(1), "found 2");
    workspace.write("s.toml", "[[test]]\nseeds = 20\nsteps = [{ variable = \"n\", is = 2 }]");
    workspace.run_pounce("test s.toml p.sb3").assert_exit_code(1);
    workspace.run_pounce(&format!("test s.toml p.sb3 --seed {seed}")).assert_exit_code(0);
}

#[test]
fn observation_changes_neither_coverage_nor_timing() {
    let source = r#"var n sprite A costume a 9 9 "red"
        on whenflagclicked() { forever { movesteps(1); n += 1; broadcast("m"); sayforsecs("x", 0.1) } }"#;
    let reports = ["", r#"never = [{ sprite = "A", touching = "edge" }, { sent = "other" }]"#].map(|invariants| {
        let workspace = Workspace::with_project(source);
        workspace.write(
            "s.toml",
            format!("[[test]]\nsteps = [{{ wait = 3 }}, {{ variable = \"n\", is = 0 }}]\n{invariants}"),
        );
        workspace.run_pounce("test s.toml p.sb3 -f json").parse_json(1)
    });
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn a_starting_scenario_passes_its_model_and_fails_a_broken_copy() {
    let workspace = Workspace::with_project(GAME);
    workspace.run_pounce("test --init p.sb3 s.toml").assert_output(0, "");
    assert_contains(&workspace.read("s.toml"), r#"{ sprite = "Bowl", x = { change = { below = 0 } } }"#);
    assert!(workspace.read("s.toml").ends_with(&workspace.run_pounce("test --init p.sb3").assert_exit_code(0)));
    assert_eq!(workspace.read("scenario.schema.json"), workspace.run_pounce("test --schema").assert_exit_code(0));
    workspace.run_pounce("test s.toml p.sb3").assert_exit_code(0);
    workspace.write_project("broken.sb3", &GAME.replace("changexby(-10)", ""));
    assert_contains(&workspace.run_pounce("test s.toml broken.sb3").assert_exit_code(1), "The a key works: expected");
    workspace.run_pounce("test --init p.sb3 s.toml").assert_error("s.toml already exists");
}

#[test]
fn the_schema_has_every_key_that_the_parser_suggests() {
    let workspace = Workspace::new();
    let schema = workspace.run_pounce("test --schema").parse_json(0);
    for (step, definition) in
        [("{}", "step"), ("{ sprite = 1 }", "step"), ("{ variable = 1 }", "step"), ("{ pen = {} }", "pen")]
    {
        workspace.write("s.toml", format!("[[test]]\nsteps = [{step}]"));
        let message = workspace.run_pounce("test s.toml p.sb3").stderr;
        for key in message.trim_end().split_once("one of: ").unwrap().1.split(", ") {
            assert!(schema["definitions"][definition]["properties"][key].is_object(), "{key}");
        }
    }
}
