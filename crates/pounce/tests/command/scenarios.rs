//! The steps of a scenario.

use serde_json::Value;

use crate::workspace::Workspace;

const GAME: &str = r#"
    var score var presses list names
    stage
    costume day 480 360 "white"
    costume night 480 360 "black"
    on whenstageclicked() { nextbackdrop() }
    sprite Apple
    costume ring 60 60 "<circle cx='30' cy='30' r='25' fill='none' stroke='red' stroke-width='10'/>"
    on whenflagclicked() { score = 0; gotoxy(200, 0) }
    on whenthisspriteclicked() { score += 1; wait(1); create_clone_of("_myself_") }
    sprite Cat
    costume stand 40 40 "orange"
    costume jump 40 40 "blue"
    on whenflagclicked() { forever { if keypressed("right arrow") { movesteps(10) } } }
    on whenkeypressed("space") { presses += 1; switchcostumeto("jump") }
    on whenkeypressed("q") { askandwait("Name?"); addtolist(answer(), names); say(join("Hello, ", answer())) }
    on whenkeypressed("m") { goto("_mouse_") }
    on whenkeypressed("r") { score = random(1, 1000000) }"#;

fn run_steps(workspace: &Workspace, steps: &str, code: i32) -> Value {
    workspace.write("s.toml", format!("[[test]]\nsteps = [\n{steps}\n]"));
    workspace.run_pounce("test s.toml p.sb3 --format json").parse_json(code)["projects"][0]["tests"][0].take()
}

#[track_caller]
fn assert_passes(steps: &str) {
    assert_eq!(run_steps(&Workspace::with_project(GAME), steps, 0)["status"], "passed");
}

#[test]
fn keys_are_pressed_and_held() {
    assert_passes(
        r#"{ press = "right arrow" }, { sprite = "Cat", x = 10, y = 0, not_touching = "Apple", costume = "stand" },
           { hold = ["right arrow", "space"], seconds = 0.6 },
           { sprite = "Cat", x = { above = 189, at_most = 190 }, touching = "Apple", costume_number = 2 },
           { variable = "presses", is = 4 }"#,
    );
}

#[test]
fn a_click_targets_a_visible_point_of_the_sprite() {
    assert_passes(
        r#"{ click = "Apple" }, { variable = "score", is = "1.0" }, { sprite = "Apple", clones = 0 },
           { sprite = "Apple", clones = 1, within = 2 },
           { backdrop = "day" }, { click = "Stage" }, { backdrop = "night" }, { click = [200, 0] }, { backdrop = "day" },
           { mouse = [-30, 40] }, { press = "m" }, { sprite = "Cat", x = -30, y = 40, visible = true },
           { set = "score", to = 41 }, { click = "Apple" }, { variable = "score", is = 42 },
           { click = "green flag" }, { variable = "score", below = 1 }"#,
    );
}

#[test]
fn questions_are_answered() {
    assert_passes(
        r#"{ press = "q" }, { answer = "Ada" }, { press = "q" }, { answer = 7 },
           { said = "hello, ada" }, { said = { contains = "Name" } }, { sprite = "Cat", says = "Hello, 7" },
           { list = "names", is = ["Ada", 7], contains = "ada", length = { at_least = 2 } }"#,
    );
}

#[test]
fn a_failure_says_what_was_expected_and_found() {
    let workspace = Workspace::with_project(GAME);
    for (steps, message) in [
        (
            r#"{ variable = "score", above = 0, within = 1 }"#,
            r#"variable "score" to be above 0 within 1 s, found 0 (line 3, frame 32)"#,
        ),
        ("{ wait = 1 },\n{ answer = 1, within = 0 }", "a question, found none (line 4, frame 32)"),
        (r#"{ press = "q" }, { said = "Bye" }"#, r#"a sprite to have said "Bye", found "Name?" (line 3, frame 3)"#),
        (r#"{ list = "names", is = [1] }"#, r#"list "names" to be [1], found [], which has 0 items (line 3, frame 1)"#),
        (
            r#"{ sprite = "Cat", touching = "Apple" }"#,
            r#""Cat" to touch "Apple", found not touching (line 3, frame 1)"#,
        ),
        (
            r#"{ sprite = "Cat", direction = { not = 90 } }"#,
            r#"direction of "Cat" to be anything but 90, found 90 (line 3, frame 1)"#,
        ),
    ] {
        assert_eq!(run_steps(&workspace, steps, 1)["message"], format!("expected {message}"));
    }
}

#[test]
fn a_seed_decides_the_random_numbers() {
    let workspace = Workspace::with_project(GAME);
    let steps = r#"steps = [{ press = "r" }, { variable = "score", is = 0 }]"#;
    workspace.write("s.toml", format!("seed = 5\n[[test]]\n{steps}\n[[test]]\n{steps}\n[[test]]\nseed = 6\n{steps}"));
    let tests = &workspace.run_pounce("test s.toml p.sb3 --format json").parse_json(1)["projects"][0]["tests"];
    assert_eq!(tests[0]["actual"], tests[1]["actual"]);
    assert_ne!(tests[0]["actual"], tests[2]["actual"]);
}

#[test]
fn the_screenshot_of_a_failure_can_become_the_expected_picture() {
    let workspace = Workspace::with_project(GAME);
    workspace.write("s.toml", r#"test = [{ steps = [{ press = "space" }, { said = "never" }] }]"#);
    workspace.run_pounce("test s.toml p.sb3 --screenshots shots").assert_exit_code(1);
    let picture = r#"{ picture = "shots/p-1.png", tolerance = 0.5 }"#;
    assert_eq!(run_steps(&workspace, &format!(r#"{{ press = "space" }}, {picture}"#), 0)["status"], "passed");
    assert_eq!(run_steps(&workspace, picture, 1)["actual"], "0.93% of it different");
}

#[test]
fn an_invalid_scenario_is_rejected_before_anything_runs() {
    let workspace = Workspace::new();
    let step = |step: &str| format!("[[test]]\nsteps = [\n  {{ wait = 1 }},\n  {step},\n]");
    for (scenario, message) in [
        (step(r#"{ pres = "a" }"#), "line 4: a step needs one of: wait, press"),
        (step(r#"{ press = "spacebar" }"#), "line 4: `press`: \"spacebar\" is not a key"),
        (step(r#"{ press = "a", wait = 1 }"#), "line 4: `press` does not belong in this step"),
        (step(r#"{ hold = "a" }"#), "line 4: `hold` needs `seconds` too"),
        (step("{ wait = -1 }"), "line 4: `wait`: expected seconds from 0"),
        (step(r#"{ variable = "v" }"#), "line 4: say what to expect"),
        (step(r#"{ variable = "v", over = 1 }"#), "line 4: `over` is not a comparison"),
        (step(r#"{ variable = "v", above = "1,5" }"#), "line 4: `above` needs a number"),
        (step(r#"{ picture = "none.png" }"#), "line 4: cannot read none.png"),
        (step("{ press = “a” }"), "use straight quotes"),
        (step("{ wait =\u{A0}1 }"), "no-break spaces"),
        ("version = 2\nnovelty = 1".to_owned(), "version 2, which needs a newer pounce"),
        (step("{ press = [] }"), "line 4: `press`: expected at least one key"),
        (step(r#"{ said = { contains = "" } }"#), "line 4: `said`: `contains` is empty"),
        (step(r#"{ variable = "v", change = 1 }"#), "line 4: no time passes in this step"),
        (step("{ said = { change = 1 }, within = 1 }"), "`change` applies only to"),
        (step(r#"{ said = { matches = "(" } }"#), "\"(\" is not a regular expression"),
        (step(r#"{ said = { matches = "\d" } }"#), "in single quotes"),
        (step(r#"{ answer = { formula = "a + b" } }"#), "\"a + b\" is not a formula"),
        (step("{ stopped = true, never = 1, for = 1 }"), "`never` and `for` cannot be used together"),
        (step(r#"{ follow = "A", seconds = 1 }"#), "`follow` needs `with` too"),
        (step("{ wait = 1, expect = { stopped = true, extra = 1 } }"), "`expect`: `extra` does not belong"),
        (step("{ repeat = 2, steps = [] }"), "`steps` is empty"),
        (step("{ wait = 1 }") + "\npoints = -1", "line 6: expected `points` from 0"),
        (step("{ wait = 1 }") + "\nseeds = []", "line 6: expected `seeds` to be"),
        ("[[test]]\nsteps = []".to_owned(), "line 2: `steps` is empty"),
        (String::new(), "has no tests"),
    ] {
        workspace.write("s.toml", scenario);
        workspace.run_pounce("test s.toml p.sb3").assert_error(message);
    }
}

#[test]
fn a_negation_applies_to_every_line_and_every_item() {
    let workspace = Workspace::with_project(
        r#"list empty list names = ["Ada", "Ben"]
           on whenkeypressed("space") { say("Ready") wait(1) say("Game over!") say("Again?") }"#,
    );
    let start = r#"{ press = "space" },"#;
    for (steps, expected_code) in [
        (r#"{ said = { not = "Game over!" } }"#.to_owned(), 0),
        (format!(r#"{start} {{ said = {{ not = "Game over!" }}, within = 0.5 }}"#), 0),
        (format!(r#"{start} {{ said = {{ not = "Game over!" }}, within = 2 }}"#), 1),
        (format!(r#"{start} {{ wait = 1 }}, {{ said = {{ not = "game over!" }} }}"#), 1),
        (format!(r#"{start} {{ wait = 1 }}, {{ said = {{ contains = "a", not = "Game over!" }} }}"#), 1),
        (format!(r#"{start} {{ wait = 1 }}, {{ said = {{ contains = "over", not = "You win" }} }}"#), 0),
        (r#"{ said = { contains = "over", not = "You win" } }"#.to_owned(), 1),
        (r#"{ list = "empty", contains = { not = "Ada" } }"#.to_owned(), 0),
        (r#"{ list = "names", contains = { not = "Cy" } }"#.to_owned(), 0),
        (r#"{ list = "names", contains = { not = "Ada" } }"#.to_owned(), 1),
    ] {
        assert_eq!(
            run_steps(&workspace, &steps, expected_code)["status"],
            ["passed", "failed"][expected_code as usize]
        );
    }
}
