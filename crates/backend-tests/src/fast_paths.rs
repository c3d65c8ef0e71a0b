//! Checks each inline fast path that legalization emits against the `scratch-value` function that its runtime helper calls.
//!
//! Legalization specializes on inferred types and on constants, so each operation runs on several classes of operands,
//! and with constant right operands.

use std::fmt::Write;

use loopsignal_engine::Options;
use loopsignal_mir::analysis::AbstractValue;
use loopsignal_opt::Form;
use scratch_value::{Heap, ListIndex, Value, math};

use crate::instance::{Instance, parse_module};
use crate::runtime::resolve_index;
use crate::subject::Subject;

/// Edge values, as MIR literals. Each class of operands includes the classes before it.
const OPERAND_CLASSES: [&[&str]; 4] = [
    &["0.0", "1.0", "2.0", "3.0", "4.0", "7.0", "255.0", "4294967296.0"],
    &["-1.0", "-7.0", "-2147483649.0", "562949953421311.0", "9007199254740991.0", "-9007199254740992.0"],
    &[
        "-0.0",
        "0.5",
        "-0.5",
        "0.49999999999999994",
        "2.5",
        "3.999",
        "5e-324",
        "9007199254740994.0",
        "9.3e18",
        "-1e300",
        "inf",
        "-inf",
        "NaN",
        r#""""#,
    ],
    &[
        "box.true",
        "box.false",
        r#""0""#,
        r#""9""#,
        r#"":""#,
        r#""/""#,
        r#"" ""#,
        r#"" 2 ""#,
        r#""-0""#,
        r#""0x80""#,
        r#""Infinity""#,
        r#""nan""#,
        r#""TRUE""#,
        r#""false""#,
        r#""k""#,
        r#""\u212a""#,
        r#""Abc""#,
        r#""aBC""#,
        r#""a@""#,
        r#""a`""#,
        r#""last""#,
        r#""all""#,
        r#""a long string""#,
        r#""A LONG STRING""#,
        r#""12345678.5""#,
    ],
];

/// The constant right operands of arithmetic.
const NUMBER_CONSTANTS: &[&str] = &["0.0", "1.0", "4.0", "7.0", "-7.0", "0.5", "4294967296.0", "inf"];
/// The constant right operands of comparisons.
const VALUE_CONSTANTS: &[&str] = &[
    "0.0",
    "box.true",
    r#""""#,
    r#""0x80""#,
    r#""true""#,
    r#""K""#,
    r#""abc""#,
    r#""a@""#,
    r#""NaN""#,
    r#""a Long string""#,
];

/// An operation on the values `v0` and `v1`, which cast to the numbers `v2` and `v3`.
struct ScalarCase {
    /// Instructions, separated by `|`, that define the result `v9`.
    body: &'static str,
    constants: &'static [&'static str],
    compute_expected: fn(&Heap, [Value; 2], [f64; 2]) -> Value,
}

const SCALAR_CASES: &[ScalarCase] = &[
    ScalarCase { body: "v9 = to_number v0", constants: &[], compute_expected: |_, _, [lhs, _]| Value::number(lhs) },
    ScalarCase {
        body: "v4 = numeric v0 | v5 = numeric v1 | v6 = fless v4, v5 | v9 = box v6",
        constants: &[],
        compute_expected: |heap, [lhs, rhs], _| Value::bool(heap.numeric(lhs) < heap.numeric(rhs)),
    },
    ScalarCase {
        body: "v4 = to_bool v0 | v9 = box v4",
        constants: &[],
        compute_expected: |heap, [lhs, _], _| Value::bool(heap.to_bool(lhs)),
    },
    ScalarCase {
        body: "v4 = less v0, v1 | v9 = box v4",
        constants: VALUE_CONSTANTS,
        compute_expected: |heap, [lhs, rhs], _| Value::bool(heap.compare(lhs, rhs).is_lt()),
    },
    ScalarCase {
        body: "v4 = equal v0, v1 | v9 = box v4",
        constants: VALUE_CONSTANTS,
        compute_expected: |heap, [lhs, rhs], _| Value::bool(heap.equals(lhs, rhs)),
    },
    ScalarCase {
        body: "v4 = fless v2, v3 | v9 = box v4",
        constants: &[],
        compute_expected: |_, _, [lhs, rhs]| Value::bool(lhs < rhs),
    },
    ScalarCase {
        body: "v4 = fsub v2, v3 | v5 = to_number v4 | v9 = fmul v5, v3",
        constants: &[],
        compute_expected: |heap, _, [lhs, rhs]| Value::number(heap.to_number(Value::number(lhs - rhs)) * rhs),
    },
    ScalarCase {
        body: "v4 = fdiv v2, v3 | v5 = to_number v4 | v9 = ffloor v5",
        constants: NUMBER_CONSTANTS,
        compute_expected: |heap, _, [lhs, rhs]| Value::number(heap.to_number(Value::number(lhs / rhs)).floor()),
    },
    ScalarCase {
        body: "v9 = mod v2, v3",
        constants: NUMBER_CONSTANTS,
        compute_expected: |_, _, [lhs, rhs]| Value::number(math::modulo(lhs, rhs)),
    },
    ScalarCase {
        body: "v9 = round v2",
        constants: &[],
        compute_expected: |_, _, [lhs, _]| Value::number(math::round(lhs)),
    },
    ScalarCase {
        body: "v4 = low_bits v2 | v5 = and v4, 4294967295 | v9 = to_float v5",
        constants: &[],
        compute_expected: |_, _, [lhs, _]| Value::number((math::low_bits(lhs) as u32).into()),
    },
];

/// An operation on the list `$3`, with the index `v0` and the item `v1`.
struct ListCase {
    /// Instructions, separated by `|`, that define the result `v9`.
    body: &'static str,
    /// Applies the operation to the items, and returns the result.
    apply: fn(&Heap, &mut Vec<Value>, [Value; 2]) -> Value,
}

const LIST_CASES: &[ListCase] = &[
    ListCase {
        body: "v9 = list.get $3, v0",
        apply: |heap, items, [index, _]| {
            resolve_index(heap, index, items.len()).map_or(Value::EMPTY, |index| items[index])
        },
    },
    ListCase {
        body: "v4 = fadd v2, 1.0 | v9 = list.get $3, v4",
        apply: |heap, items, [index, _]| {
            let index = Value::number(heap.to_number(index) + 1.0);
            resolve_index(heap, index, items.len()).map_or(Value::EMPTY, |index| items[index])
        },
    },
    // The first search builds an index, which the store must invalidate.
    ListCase {
        body: "v4 = list.find $3, v1 | list.set $3, v0, v1 | v5 = list.find $3, v1 | v9 = to_float v5",
        apply: |heap, items, [index, item]| {
            if let Some(index) = resolve_index(heap, index, items.len()) {
                items[index] = item;
            }
            Value::number(items.iter().position(|&other| heap.equals(other, item)).map_or(0, |index| index + 1) as f64)
        },
    },
    ListCase {
        body: "list.delete $3, v0 | v4 = list.length $3 | v9 = to_float v4",
        apply: |heap, items, [index, _]| {
            match resolve_index(heap, index, items.len()) {
                Some(index) => drop(items.remove(index)),
                None if heap.to_list_index(index) == ListIndex::All => items.clear(),
                None => {}
            }
            Value::number(items.len() as f64)
        },
    },
    // The first append grows the buffer, and the second is inline.
    ListCase {
        body: "list.push $3, v0 | list.push $3, v1 | v4 = list.length $3 | v9 = to_float v4",
        apply: |_, items, operands| {
            items.extend(operands);
            Value::number(items.len() as f64)
        },
    },
];

/// Returns the value of a MIR literal, with its string in `heap`.
fn parse_literal(heap: &mut Heap, literal: &str) -> Value {
    match (literal.parse(), literal.strip_prefix("box.")) {
        (Ok(number), _) => Value::number(number),
        (_, Some(boolean)) => Value::bool(boolean == "true"),
        _ => heap.alloc_str(&serde_json::from_str::<String>(literal).unwrap()),
    }
}

/// Calls `check` with each class of operands and an instance that type inference has specialized to it. Function 0 runs
/// `body` on the variables `lhs` and `rhs`, function `1 + n` on `lhs` and `constants[n]`. Each writes `result`.
fn for_each_operand_class(
    subject: Subject,
    body: &str,
    constants: &[&str],
    mut check: impl FnMut(&mut Instance, &[Value]),
) {
    let mut text =
        "var $0 stage 0 \"lhs\"\n var $1 stage 0 \"rhs\"\n var $2 stage 0 \"result\"\n list $3 stage 0 \"list\"\n"
            .to_owned();
    for (function, rhs) in ["v1"].iter().chain(constants).enumerate() {
        let body = format!("v2 = to_number v0 | v3 = to_number v1 | {body} | set $2, v9")
            .replace("v1", rhs)
            .replace('|', "\n");
        writeln!(text, "fn @{function} \"case\" {{\n b0:\n v0 = get $0\n v1 = get $1\n {body}\n return Return\n }}")
            .unwrap();
    }
    for class_count in 1..=OPERAND_CLASSES.len() {
        let parse_operands = |heap: &mut Heap| {
            Vec::from_iter(
                OPERAND_CLASSES[..class_count].concat().into_iter().map(|literal| parse_literal(heap, literal)),
            )
        };
        let mut module = parse_module(&text);
        let mut heap = module.heap.fork();
        let operands = parse_operands(&mut heap);
        let facts =
            operands.iter().fold(AbstractValue::NONE, |facts, &operand| facts.union(AbstractValue::of(&heap, operand)));
        module.slots[..2].iter_mut().for_each(|slot| slot.external_writes = facts);
        subject.with_instance(module, Form::LoopSignal, Options::default(), |instance| {
            let operands = parse_operands(instance.heap());
            check(instance, &operands);
        });
    }
}

/// Runs `function` on `operands`, and asserts that each slot in `expected` then holds its values.
fn check_outputs(
    instance: &mut Instance,
    body: &str,
    function: u32,
    operands: [Value; 2],
    expected: &[(&str, &[Value])],
) {
    instance.write_slot("lhs", &operands[..1]);
    instance.write_slot("rhs", &operands[1..]);
    instance.run_function(function);
    for (slot, values) in expected {
        let [actual, expected] = [&instance.read_slot(slot)[..], values].map(|values| instance.describe_values(values));
        assert_eq!(
            actual,
            expected,
            "{slot} of `{body}` in function {function} on {:?}",
            instance.describe_values(&operands)
        );
    }
}

/// Checks casts, comparisons and arithmetic.
pub fn check_scalar_fast_paths(subject: Subject) {
    for case in SCALAR_CASES {
        for_each_operand_class(subject, case.body, case.constants, |instance, operands| {
            let constants =
                Vec::from_iter(case.constants.iter().map(|literal| parse_literal(instance.heap(), literal)));
            for (function, rhs) in operands.iter().map(|&rhs| (0, rhs)).chain((1..).zip(constants)) {
                for &lhs in operands {
                    let heap = instance.heap();
                    let expected =
                        (case.compute_expected)(heap, [lhs, rhs], [lhs, rhs].map(|operand| heap.to_number(operand)));
                    check_outputs(instance, case.body, function, [lhs, rhs], &[("result", &[expected])]);
                }
            }
        });
    }
}

/// Checks list operations.
pub fn check_list_fast_paths(subject: Subject) {
    for case in LIST_CASES {
        for_each_operand_class(subject, case.body, &[], |instance, operands| {
            for length in [0, 1, 3, 255] {
                for (&index, &item) in operands.iter().zip(operands.iter().rev()) {
                    let mut items = Vec::from_iter((0..length).map(|item| Value::number(f64::from(1000 + item))));
                    instance.write_slot("list", &items);
                    let result = (case.apply)(instance.heap(), &mut items, [index, item]);
                    check_outputs(instance, case.body, 0, [index, item], &[("result", &[result]), ("list", &items)]);
                }
            }
        });
    }
}
