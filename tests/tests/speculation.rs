//! Optimisation neither executes an expensive or fallible block that the project skips, nor hides an error.

use pounce_tests::Case;

/// Returns a case whose warp block runs `body` with `s` set to a string of 150 code units, under a limit of 200.
fn create_case(body: &str) -> Case {
    let long_string = "a".repeat(149) + "!";
    let mut case = Case::new(&format!(
        r#"list L = ["{long_string}", "{long_string}"]
        def run(s, zero) warp {{ {body}; say("done") }}
        on whenflagclicked() {{ run("{long_string}", random(0, 0)) }}"#
    ));
    case.options.limits.text = 200;
    case
}

/// Statements in which `BODY` never runs.
const SKIPPED_BODIES: [&str; 5] = [
    "repeat zero { BODY }",
    "for i in zero { BODY }",
    "until zero < 1 { BODY }",
    "repeat 3 { repeat zero { BODY } }",
    "repeat 3 { if zero > 0 { BODY } }",
];

#[test]
fn a_skipped_join_raises_no_error() {
    for statement in SKIPPED_BODIES {
        create_case(&statement.replace("BODY", "t = join(s, s)")).assert_speech("done");
    }
}

#[test]
fn a_skipped_regular_expression_does_not_run() {
    for statement in SKIPPED_BODIES {
        create_case(&statement.replace("BODY", r#"t = testRegex(s, "^(a+)+$", "")"#)).assert_speech("done");
    }
}

#[test]
fn an_unused_string_still_raises_its_error() {
    for body in ["t = join(s, s); t = 0", "if join(s, s) == 1 { }", "t = L; t = 0"] {
        create_case(body).assert_error_contains("limit");
    }
}
