//! Checks each arithmetic machine-level operation against [`evaluate`], which defines it, on edge values.

use loopsignal_engine::Options;
use loopsignal_mir::{Op, Type, evaluate};
use loopsignal_opt::Form;
use scratch_value::Value;

use crate::instance::parse_module;
use crate::subject::Subject;

const INTEGERS: [i64; 11] = [0, 1, -1, 2, 7, -7, 63, 1 << 32, (1 << 53) + 1, i64::MAX, i64::MIN];
const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 5e-324, 9.2e18, -1e308, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// The names of operations, with their operand count, operand type and result type.
const OPERATIONS: &[(&[&str], usize, Type, Type)] = &[
    (&["fadd", "fsub", "fmul", "fdiv"], 2, Type::Float, Type::Float),
    (&["ffloor", "fceil", "fsqrt", "fabs"], 1, Type::Float, Type::Float),
    (&["fless", "fequal", "fordered"], 2, Type::Float, Type::Bool),
    (&["truncate"], 1, Type::Float, Type::Int),
    (&["to_float"], 1, Type::Int, Type::Float),
    (
        &["iadd", "isub", "imul", "udiv", "urem", "irem", "shl", "shr", "sar", "and", "or", "xor"],
        2,
        Type::Int,
        Type::Int,
    ),
    (&["iless", "ibelow", "iequal"], 2, Type::Int, Type::Bool),
    (&["and", "or", "xor"], 2, Type::Bool, Type::Bool),
    (&["not"], 1, Type::Bool, Type::Bool),
];

/// Returns whether the MIR specifies the result of `op` for these operands.
fn is_specified(op: Op, lhs: u64, rhs: u64) -> bool {
    match op {
        Op::UDiv | Op::URem | Op::IRem => rhs.cast_signed() > 0,
        Op::Shl | Op::Shr | Op::Sar => rhs < 64,
        Op::Truncate => f64::from_bits(lhs).abs() < i64::MAX as f64,
        _ => true,
    }
}

/// Returns a module whose function applies the operation `name` to the bits of `lhs` and `rhs`, and observes the result's.
fn create_module_text(name: &str, operand_count: usize, operand_type: Type, result_type: Type) -> String {
    let load_operand = |index: usize| match operand_type {
        Type::Float => format!("v1{index} = get ${index}\n v{index} = numeric v1{index}"),
        Type::Int => format!("v1{index} = get ${index}\n v{index} = bits v1{index}"),
        _ => format!("v1{index} = get ${index}\n v2{index} = bits v1{index}\n v{index} = iequal v2{index}, 1"),
    };
    let result_bits = match result_type {
        Type::Float => "bits v2",
        Type::Int => "iadd v2, 0",
        _ => "select v2, 1, 0",
    };
    format!(
        "var $0 stage 0 \"lhs\"\n var $1 stage 0 \"rhs\"\n fn @0 \"{name}\" {{\n b0:\n {}\n {}\n v2 = {name} {}\n \
         v3 = {result_bits}\n v4 = runtime observe, v3\n return Return\n }}",
        load_operand(0),
        load_operand(1),
        ["v0", "v1"][..operand_count].join(", "),
    )
}

/// Runs every operation on every pair of edge values.
pub fn check_machine_ops(subject: Subject) {
    for &(names, operand_count, operand_type, result_type) in OPERATIONS {
        let operands = match operand_type {
            Type::Float => FLOATS.map(f64::to_bits).to_vec(),
            Type::Int => INTEGERS.map(i64::cast_unsigned).to_vec(),
            _ => vec![0, 1],
        };
        let canonicalize_nan =
            |bits| if result_type == Type::Float { Value::number(f64::from_bits(bits)).to_bits() } else { bits };
        for (name, level) in names.iter().flat_map(|name| [(name, 0), (name, 2)]) {
            let module = parse_module(&create_module_text(name, operand_count, operand_type, result_type));
            let op =
                module.functions[0].insts().map(|inst| inst.op).collect::<Vec<_>>().into_iter().nth_back(2).unwrap();
            subject.with_instance(module, Form::LoopSignal, Options { level, ..Options::default() }, |instance| {
                let pairs = operands.iter().flat_map(|&lhs| operands.iter().map(move |&rhs| (lhs, rhs)));
                for (lhs, rhs) in pairs.filter(|&(lhs, rhs)| is_specified(op, lhs, rhs)) {
                    instance.write_slot("lhs", &[Value::from_bits(lhs)]);
                    instance.write_slot("rhs", &[Value::from_bits(rhs)]);
                    instance.run_function(0);
                    let actual = canonicalize_nan(instance.take_observations()[0].cast_unsigned());
                    let expected = evaluate(op, lhs, rhs).map(canonicalize_nan);
                    assert_eq!(Some(actual), expected, "{name} {lhs:#x}, {rhs:#x} at level {level}");
                }
            });
        }
    }
}
