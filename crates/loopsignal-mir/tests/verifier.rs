//! The verifier and the parser reject malformed functions.

use loopsignal_mir::{Level, Module, VerifyErrorKind};

/// Asserts that parsing or verifying `body`, whose lines are separated by `|`, fails with `expected` in the message.
#[track_caller]
fn assert_rejected(body: &str, expected: &str) {
    let text = format!("var $0 stage 8 \"x\"\nfn @0 \"f\" {{\n{}\n}}", body.replace('|', "\n"));
    let error = text
        .parse::<Module>()
        .map_or_else(|error| error.to_string(), |module| module.verify().unwrap_err().to_string());
    assert!(error.contains(expected), "{error}");
}

#[test]
fn the_verifier_rejects_broken_loops() {
    const END: &str = "b2: loop.end L0 -> (v9: signal) | leave v9";
    assert_rejected("b0: | jump b1 | b1: loop.begin L0 | return Return", "exits while L0 is open");
    assert_rejected(&format!("b0: | jump b1 | b1: | loop.branch L0, Break, b2(Break) | {END}"), "out of scope");
    assert_rejected(&format!("b0: | jump b1 | b1: loop.begin L0 | jump b2(Break) | {END}"), "only loop.branch");
    assert_rejected(
        &format!("b0: | jump b1 | b1: loop.begin L0 | loop.branch L0, Continue, b2(Continue) | {END}"),
        "matching",
    );
    assert_rejected(
        &format!("b0: | jump b1 | b1: loop.begin L0 | loop.branch L0, Break, b2(Yield) | {END}"),
        "is not the signal",
    );
    assert_rejected(
        &format!("b0: | jump b1 | b1: loop.begin L0 | loop.branch L0, Resume, b2(Yield) | {END}"),
        "line 6",
    );
}

#[test]
fn the_verifier_rejects_broken_ssa_and_types() {
    assert_rejected(
        "b0: | branch true, b1, b2 | b1: | v0 = get $0 | jump b2 | b2: | set $0, v0 | return Return",
        "does not dominate",
    );
    assert_rejected("b0: | v0 = fadd 1, 2 | return Return", "fadd has operands or a result of the wrong type");
    assert_rejected("b0: | list.push $0, 1.0 | return Return", "list.push has operands or a result of the wrong type");
    assert_rejected("b0: | jump b1(1) | b1(v0: float): | return Return", "do not match");
    assert_rejected("b0: | switch Break, 7: b1, _: b1 | b1: | return Return", "of the operand's type");
    assert_rejected("b0: | jump b7", "branch target b7");
}

#[test]
fn a_resume_block_is_in_the_scope_of_its_save() {
    let text = "point p0 yield\nfn @0 \"f\" {\nresume p0 b3\nb0:\njump b1\nb1: loop.begin L0\nsave p0\n\
        loop.branch L0, Yield, b2(Yield)\nb2: loop.end L0 -> (v0: signal)\nleave v0\nb3:\nreturn Return\n}";
    std::assert_matches!(
        text.parse::<Module>().unwrap().verify().unwrap_err().kind,
        VerifyErrorKind::UnterminatedLoop(_)
    );
}

#[test]
fn each_level_allows_only_its_operations() {
    let cases = [
        ("v0 = local.get %0", [true, false, false]),
        ("v0 = get $0", [true, true, false]),
        ("v0 = mod 1.0, 2.0", [true, true, false]),
        ("v0 = fadd 1.0, 2.0", [true, true, true]),
        ("v0 = context", [false, false, true]),
    ];
    for (inst, expected) in cases {
        let text = format!("var $0 stage 8 \"x\"\nfn @0 \"f\" {{\nlocal %0 int\nb0:\n{inst}\nreturn Return\n}}");
        let mut module: Module = text.parse().unwrap();
        let is_accepted = [Level::Lowered, Level::Ssa, Level::Machine].map(|level| {
            module.functions[0].level = level;
            module.verify().is_ok()
        });
        assert_eq!(is_accepted, expected, "{inst}");
    }
}

#[test]
fn a_boxed_value_is_not_a_float() {
    assert_rejected("b0: | v0 = get $0 | v1 = fadd v0, 1.0 | return Return", "fadd has operands");
    assert_rejected(r#"b0: | jump b1("text") | b1(v0: float): | return Return"#, "do not match");
    assert_rejected(r#"b0: | v0: float = select true, 1.0, "text" | return Return"#, "select has operands");
}
