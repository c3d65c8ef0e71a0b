//! Deeply nested blocks are outlined into several functions, with the same results.

use pounce::Strategy;
use pounce_tests::{BackendConfig, Case, assert_project_says};

fn nest_loops(depth: usize, body: &str) -> String {
    format!("{} {body} {}", "repeat 1 { ".repeat(depth), "} ".repeat(depth))
}

#[test]
fn a_thousand_nested_loops_run() {
    let source = format!("def f() warp {{ {} }} on whenflagclicked() {{ f() say(x) }}", nest_loops(1000, "x += 1"));
    let run = move || Case::new(&source).run_with(BackendConfig::new(Strategy::Tiered)).said;
    assert_eq!(std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap(), ["1"]);
}

#[test]
fn a_deep_loop_can_yield_and_return() {
    let body = nest_loops(70, "wait(0) if n == 2 { return n * 10 }");
    assert_project_says(
        &format!("def f(n) {{ {body} return n }} on whenflagclicked() {{ say(f(1)) say(f(2)) say(f(3)) }}"),
        "1|20|3",
    );
    let body = nest_loops(70, r#"say("in") stop("this script")"#);
    assert_project_says(&format!(r#"on whenflagclicked() {{ {body} say("not reached") }}"#), "in");
}

#[test]
fn reporters_keep_their_operands_around_deep_calls() {
    let sum = (1..=80).fold("0".to_owned(), |inner, term| format!("f({term}) + ({inner})"));
    assert_project_says(&format!("def f(n) {{ wait(0) return n }} on whenflagclicked() {{ say({sum}) }}"), "3240");
}
