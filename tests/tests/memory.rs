//! Everything that a project can make without bound counts towards the memory limit.

use pounce::Strategy;
use pounce_tests::{BackendConfig, Case};

#[track_caller]
fn assert_exceeds_memory_limit(source: &str) {
    let mut case = Case { frames: 3000, continues_while_idle: true, ..Case::new(source) };
    (case.options.limits.memory, case.options.overrides.max_clones) = (2 << 20, Some(300));
    let error = case.run_with(BackendConfig::new(Strategy::Tiered)).error.unwrap_or_default();
    assert!(error.contains("--memory-limit") && error.contains(r#"in sprite "A", script "when "#), "{error:?}");
}

#[test]
fn threads_count() {
    let scripts = "on start_as_clone() { } ".repeat(50);
    assert_exceeds_memory_limit(&format!(
        r#"sprite A {scripts} def f() warp {{ repeat 300 {{ create_clone_of("_myself_") }} }} on whenflagclicked() {{ f() }}"#
    ));
}

#[test]
fn timers_and_questions_of_restarted_scripts_count() {
    for block in [r#"sayforsecs("", 100000)"#, r#"askandwait("")"#] {
        assert_exceeds_memory_limit(&format!(
            r#"sprite A on whenbroadcastreceived("go") {{ {block} }} on whenflagclicked() {{ forever {{ broadcast("go") }} }}"#
        ));
    }
}

#[test]
fn the_named_values_of_extensions_count() {
    for block in [
        "lmsTempVars2_setThreadVariable(i, 1)",
        "lmsTempVars2_setRuntimeVariable(i, 1)",
        "lmsutilsblocks_setVariableTo(i, 1)",
        "lmsTimers_startResetTimer(i)",
    ] {
        assert_exceeds_memory_limit(&format!(
            "sprite A def f() warp {{ for i in 1000000 {{ {block} }} }} on whenflagclicked() {{ f() }}"
        ));
    }
}

#[test]
fn lists_that_extensions_grow_count() {
    assert_exceeds_memory_limit(r#"sprite A list L = [1] on whenflagclicked() { lmsData_repeatList("L", 1e15, "L") }"#);
}

#[test]
fn strings_that_extensions_expand_count() {
    let repeated = r#"strings_repeat("a", 100000)"#;
    for reporter in [
        r#"skyhigh173JSON_json_array_setlen("[]", 100000000)"#,
        r#"skyhigh173JSON_json_array_set(100000000, "[]", 1)"#,
        &format!("skyhigh173JSON_json_array_join(skyhigh173JSON_json_array_from({repeated}), {repeated})"),
        "Encoding_Randomstrings(1e15)",
    ] {
        assert_exceeds_memory_limit(&format!("sprite A on whenflagclicked() {{ say({reporter}) }}"));
    }
}

#[test]
fn zip_archives_count() {
    let write = r#"cst1229zip_writeFile(timer(), strings_repeat("a", 500000), "text")"#;
    let open = r#"cst1229zip_openAs("base64", file, timer())"#;
    for body in [
        format!("forever {{ {write} }}"),
        format!(r#"{write} file = cst1229zip_getZip("base64", 1) forever {{ {open} }}"#),
    ] {
        assert_exceeds_memory_limit(&format!("sprite A on whenflagclicked() {{ cst1229zip_createEmpty() {body} }}"));
    }
}
