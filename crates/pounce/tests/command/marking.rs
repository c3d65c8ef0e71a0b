//! The scenarios of the teachers' guide, each on correct and on wrong solutions of its task.

use serde_json::Value;

use crate::workspace::Workspace;

/// A name, and the replacements that turn the model solution into the variant.
type Variant<'a> = (&'a str, &'a [(&'a str, &'a str)]);

const CATCHING_GAME: &str = r#"
    var score = 7
    sprite Bowl
    costume bowl 70 20 "blue"
    on whenflagclicked() {
        gotoxy(0, -150)
        forever { if keypressed("right arrow") { changexby(10) } if keypressed("left arrow") { changexby(-10) } }
    }
    sprite Apple
    costume apple 24 24 "red"
    on whenflagclicked() {
        score = 0; gotoxy(random(-200, 200), 170)
        forever {
            changeyby(-6)
            if touchingobject("Bowl") { score += 1; gotoxy(random(-200, 200), 170) }
            if yposition() < -170 { gotoxy(random(-200, 200), 170) }
        }
    }"#;

const QUIZ: &str = r#"
    var score = 3 var a var b
    sprite Cat
    costume cat 40 40 "orange"
    on whenflagclicked() {
        score = 0
        repeat 5 {
            a = random(1, 10); b = random(1, 10)
            askandwait(join(join("What is ", a), join(" + ", join(b, "?"))))
            if answer() == a + b { score += 1; sayforsecs("Correct!", 1) } else { sayforsecs("Wrong.", 1) }
        }
        say(join("Your score is ", score))
    }"#;

const MAZE: &str = r##"
    stage
    costume maze 480 360 "<rect width='480' height='360' fill='white'/><rect x='230' y='120' width='20' height='240' fill='#0000ff'/>"
    sprite Goal
    costume goal 30 30 "green"
    on whenflagclicked() { gotoxy(180, -120) }
    sprite Player
    costume player 20 20 "red"
    def step(dx, dy) { changexby(dx); changeyby(dy); if touchingcolor("#0000ff") { changexby(0 - dx); changeyby(0 - dy) } }
    on whenflagclicked() {
        gotoxy(-180, -120)
        forever {
            if keypressed("right arrow") { step(4, 0) } if keypressed("left arrow") { step(-4, 0) }
            if keypressed("up arrow") { step(0, 4) } if keypressed("down arrow") { step(0, -4) }
            if touchingobject("Goal") { sayforsecs("You win!", 1); stop("all") }
        }
    }"##;

const DRAWING: &str = r#"
    sprite Pencil
    costume pencil 4 4 "black"
    on whenflagclicked() {
        penUp(); gotoxy(0, 0); pointindirection(90); clear(); penDown()
        repeat 4 { movesteps(100); turnright(90) }
    }"#;

fn apply_replacements(model: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(model.to_owned(), |source, (from, to)| {
        assert!(source.contains(from), "{from:?} is not in:\n{source}");
        source.replace(from, to)
    })
}

/// Asserts that `model` and each of `correct` pass `scenario`, and that each of `wrong` does not pass the test that it
/// is paired with.
fn assert_marks(scenario: &str, model: &str, correct: &[Variant<'_>], wrong: &[(Variant<'_>, &str)]) {
    assert!(scenario.lines().count() <= 40);
    let workspace = Workspace::new();
    workspace.write("s.toml", scenario);
    let correct = [&[("model", &[][..])], correct].concat();
    for (name, replacements) in correct.iter().chain(wrong.iter().map(|(variant, _)| variant)) {
        workspace.write_project(&format!("class/{name}.sb3"), &apply_replacements(model, replacements));
    }
    let report = workspace.run_pounce("test s.toml class --format json --timeout 5").parse_json(1);
    let find_project =
        |name: &str| report["projects"].as_array().unwrap().iter().find(|project| project["pupil"] == name).unwrap();
    for project in correct.iter().map(|(name, _)| find_project(name)) {
        assert_eq!(project["points"], project["max_points"], "{project:#}");
    }
    for &((name, _), test_name) in wrong {
        let is_named = |test: &&Value| test["name"].as_str().unwrap().contains(test_name);
        let test = find_project(name)["tests"].as_array().unwrap().iter().find(is_named).unwrap();
        assert!(test["status"] == "failed" || test["status"] == "error", "{name}: {test:#}");
    }
}

#[test]
fn a_catching_game_is_marked_by_its_rules() {
    let (bowl, apple) = CATCHING_GAME.split_once("sprite Bowl").unwrap().1.split_once("sprite Apple").unwrap();
    let reordered = format!("var score sprite Apple {apple} sprite Bowl {bowl}");
    let with_clones = r#" costume apple 24 24 "red"
        on whenflagclicked() { score = 0; hide(); forever { create_clone_of("_myself_"); wait(2) } }
        on start_as_clone() {
            gotoxy(random(-200, 200), 170); show()
            until yposition() < -170 { changeyby(-6); if touchingobject("Bowl") { score += 1; delete_this_clone() } }
            delete_this_clone()
        }"#;
    let with_glide = r#" costume apple 24 24 "red"
        on whenflagclicked() { score = 0; forever { gotoxy(random(-200, 200), 170); show(); glidesecstoxy(2, xposition(), -180) } }
        on whenflagclicked() { forever { wait_until(touchingobject("Bowl")); hide(); score += 1 } }"#;
    let with_key_hats = r#" costume bowl 70 20 "blue" on whenflagclicked() { gotoxy(0, -150) }
        on whenkeypressed("right arrow") { movesteps(10) } on whenkeypressed("left arrow") { movesteps(-10) }"#;
    assert_marks(
        include_str!("../../../../docs/scenarios/catch.toml"),
        CATCHING_GAME,
        &[
            ("renamed", &[("score", "Punkte"), ("Bowl", "Basket"), ("Apple", "Fruit")]),
            ("other case", &[("score", "`SCORE `"), ("Bowl", "bowl"), ("Apple", "APPLE")]),
            ("slower", &[("changeyby(-6)", "changeyby(-2)"), ("10)", "4)")]),
            ("faster", &[("changeyby(-6)", "changeyby(-12)"), ("10)", "20)")]),
            ("other layer order", &[(CATCHING_GAME, &reordered)]),
            ("other x", &[("gotoxy(random(-200, 200), 170)", r#"goto("_random_"); sety(170)"#)]),
            ("ten points", &[("score += 1", "score += 10")]),
            ("clones", &[(apple, with_clones)]),
            ("glide", &[(apple, with_glide)]),
            ("key hats", &[(bowl, with_key_hats)]),
        ],
        &[
            (("no points", &[("score += 1;", "")]), "Catching"),
            (("points always", &[("score += 1;", ""), ("changeyby(-6)", "changeyby(-6); score += 1")]), "Missing"),
            (("points on a miss", &[("-170 {", "-170 { score += 1;")]), "Missing"),
            (("points subtracted", &[("score += 1", "score += -1")]), "Catching"),
            (("only one point", &[("score += 1", "score = 1")]), "Catching"),
            (("no reset", &[("score = 0;", "")]), "starts"),
            (("swapped keys", &[("changexby(10)", "changexby(-10)")]), "arrow"),
            (("no fall", &[("changeyby(-6)", "")]), "falls"),
            (
                ("endless loop", &[("score = 0;", "spin();"), ("\"red\"", "\"red\" def spin() warp { forever {} }")]),
                "starts",
            ),
        ],
    );
}

#[test]
fn a_quiz_with_random_sums_is_marked() {
    assert_marks(
        include_str!("../../../../docs/scenarios/quiz.toml"),
        QUIZ,
        &[
            ("products", &[(" + \"", " x \""), ("a + b", "a * b")]),
            ("numbered", &[("\"What is \"", "\"Question 1: \""), ("score", "Points")]),
            ("hidden", &[("score = 0", "score = 0; hide()"), ("Correct!", "That is right"), ("Wrong.", "Incorrect")]),
            ("slow", &[("!\", 1", "!\", 4"), ("score = 0", "score = 0; sayforsecs(\"Hello\", 3)")]),
        ],
        &[
            (("always right", &[("answer() == a + b", "answer() > 0")]), "wrong answer"),
            (("wrong operator", &[("a + b", "a - b")]), "right answer"),
            (("no points", &[("score += 1;", "")]), "right answer"),
            (("four questions", &[("repeat 5", "repeat 4")]), "five"),
            (("no total", &[("is \", score", "is \", \"secret\"")]), "five"),
        ],
    );
}

#[test]
fn a_maze_is_marked() {
    let move_back = "changexby(0 - dx); changeyby(0 - dy)";
    assert_marks(
        include_str!("../../../../docs/scenarios/maze.toml"),
        MAZE,
        &[
            ("slower", &[("4, 0", "2, 0"), ("4)", "2)")]),
            ("faster", &[("4, 0", "10, 0"), ("4)", "10)")]),
            ("back to the start", &[(move_back, "gotoxy(-180, -120)")]),
            ("renamed", &[("Player", "cat"), ("Goal", "Exit"), ("You win!", "You have WON")]),
        ],
        &[
            (("no walls", &[(move_back, "")]), "Walls"),
            (("no up key", &[("step(0, 4)", "")]), "goal"),
            (("wins at once", &[(r#"touchingobject("Goal")"#, "xposition() < 0")]), "goal"),
            (("never wins", &[(r#"sayforsecs("You win!", 1);"#, "")]), "goal"),
            (("never ends", &[(r#"stop("all")"#, "")]), "goal"),
        ],
    );
}

#[test]
fn a_drawing_is_marked() {
    assert_marks(
        include_str!("../../../../docs/scenarios/square.toml"),
        DRAWING,
        &[
            ("elsewhere", &[("0, 0", "-50, 37"), ("turnright", "turnleft"), ("clear()", "clear(); setPenSizeTo(5)")]),
            ("rotated", &[("pointindirection(90)", "pointindirection(33)")]),
            ("in small steps", &[("movesteps(100)", "repeat 10 { movesteps(10); wait(0.1) }")]),
            ("twice", &[("repeat 4", "repeat 8")]),
            ("from mid-side", &[("movesteps(100); turnright(90)", "movesteps(50); turnright(90); movesteps(50)")]),
        ],
        &[
            (("three sides", &[("repeat 4", "repeat 3")]), "square"),
            (("too small", &[("100", "80")]), "100"),
            (
                (
                    "rhombus",
                    &[("repeat 4", "repeat 2"), ("turnright(90)", "turnright(60); movesteps(100); turnright(120)")],
                ),
                "square",
            ),
            (("pen up", &[("penDown()", "")]), "square"),
            (("no erasing", &[("clear();", "")]), "erases"),
        ],
    );
}
