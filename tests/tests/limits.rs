//! Large projects run, and past a limit the message names the flag that raises it.

use pounce::{Limits, Strategy};
use pounce_tests::{BackendConfig, Case, assert_project_says};

fn create_limited_case(source: &str, change: impl FnOnce(&mut Limits)) -> Case {
    let mut case = Case::new(source);
    change(&mut case.options.limits);
    case
}

#[test]
fn recursion_goes_a_million_deep() {
    assert_project_says(
        "def down(n) warp { if n > 0 { down(n - 1) total += n } }
         on whenflagclicked() { down(1000000) say(total) }",
        "500000500000",
    );
}

#[test]
fn long_scripts_and_deep_chains_run() {
    let said = |source: String| Case::new(&source).run_with(BackendConfig::new(Strategy::Tiered)).said;
    assert_eq!(said(format!("on whenflagclicked() {{ {} say(x) }}", "x += 1; ".repeat(100_000))), ["100000"]);
    let chain: String = (1..=5000).map(|case| format!("if x == {case} {{ y = {case} * 2 }} else ")).collect();
    assert_eq!(said(format!("var x = 4999 on whenflagclicked() {{ {chain} {{ y = 0 }} say(y) }}")), ["9998"]);
}

#[test]
fn a_long_stack_keeps_its_arguments_its_mode_and_its_return() {
    let filler = "if n < 0 { x += n } ".repeat(800);
    let source = format!(
        r#"def f(n) warp {{ repeat 2 {{ x += n }} {filler} repeat 3 {{ x += n }} if n == 1 {{ stop("this script") }} {filler} x += 100 }}
        on whenflagclicked() {{ f(1) wait(0) {filler} f(2) say(x) }}
        on whenflagclicked() {{ say(x) }}"#
    );
    assert_eq!(Case::new(&source).run_with(BackendConfig::new(Strategy::Tiered)).said, ["5", "115"]);
}

#[test]
fn endless_recursion_meets_the_depth_limit() {
    create_limited_case("def f() warp { f() x += 1 } on whenflagclicked() { f() }", |limits| {
        limits.call_depth = 100_000
    })
    .assert_error_contains("--call-depth-limit");
}

#[test]
fn doubling_text_meets_the_text_limit() {
    create_limited_case(r#"def f() warp { forever { s = join(s, s) } } on whenflagclicked() { f() }"#, |limits| {
        limits.text = 1 << 20
    })
    .assert_error_contains("--text-limit");
}

#[test]
fn growing_lists_and_clones_meet_the_memory_limit() {
    let small = |limits: &mut Limits| limits.memory = 16 << 20;
    create_limited_case("def f() warp { forever { addtolist(1, L) } } on whenflagclicked() { f() }", small)
        .assert_error_contains("--memory-limit");
    let clones = r#"sprite A list L
        def f() warp { repeat 100000 { addtolist(1, L) } repeat 300 { create_clone_of("_myself_") } }
        on whenflagclicked() { f() }"#;
    create_limited_case(clones, small).assert_error_contains("--memory-limit");
}

#[test]
fn garbage_does_not_count_against_the_memory_limit() {
    let source = r#"def f() warp { for i in 600000 { s = join("a long piece of text that is soon garbage ", i) } }
        on whenflagclicked() { f() say(length(s)) }"#;
    create_limited_case(source, |limits| limits.memory = 16 << 20).assert_speech("48");
}

#[test]
fn loading_has_limits() {
    let source = "on whenflagclicked() { say(1 + (1 + (1 + (1 + (1 + 1))))) }";
    create_limited_case(source, |limits| limits.nesting = 3).assert_error_contains("--nesting-limit");
    create_limited_case(source, |limits| limits.unpacked_bytes = 100).assert_error_contains("--unpack-limit");
}
