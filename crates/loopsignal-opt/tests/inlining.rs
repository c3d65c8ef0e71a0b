//! The inlining policy: which calls of a unit remain, for a given profile.

use loopsignal_mir::{FuncId, Module, Op, PointId};
use loopsignal_opt::{AnalyzedModule, Entry, Form, UnitOptions};

const CALLER_COUNT: u64 = 1000;

/// Returns whether a callee of `callee_size` is inlined at a call that runs `call_count` times in [`CALLER_COUNT`].
fn is_inlined(callee_size: usize, call_count: u64) -> bool {
    let text = format!(
        r#"var $0 stage 8 "x"
        point p0 call
        fn @0 "caller" {{
            resume p0 b2
        b0:
            v0 = call @1
            switch v0, Yield: b1, _: b3
        b1: cold
            save p0
            return Yield
        b2:
            jump b3
        b3:
            return Return
        }}
        fn @1 "callee" {{
        b0:
            {}
            return Return
        }}"#,
        "set $0, 1.0\n".repeat(callee_size)
    );
    let plan = AnalyzedModule::new(text.parse::<Module>().unwrap(), Form::LoopSignal, &mut [&mut []]);
    let caller = Entry::Start(FuncId(0));
    let get_count = |entry| match entry {
        Entry::Start(FuncId(0)) => CALLER_COUNT,
        Entry::Start(_) | Entry::Osr(_, PointId(0)) => call_count,
        _ => 0,
    };
    let options = UnitOptions { counts: Some(&get_count), verify: true, ..UnitOptions::at_level(2) };
    !plan.unit(caller, options).unwrap().function.insts().any(|inst| matches!(inst.op, Op::CallUnit(_)))
}

#[test]
fn the_size_limit_follows_the_frequency_of_the_call() {
    let cases = [(300, CALLER_COUNT), (500, CALLER_COUNT), (300, 100), (30, 100), (30, 1), (5, 1), (5, 0)];
    assert_eq!(cases.map(|(size, count)| is_inlined(size, count)), [true, false, false, true, false, true, false]);
}
