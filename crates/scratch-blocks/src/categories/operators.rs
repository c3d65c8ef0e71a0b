//! Operators.

use crate::inputs::{Any, Boolean, Bound, Number};
use crate::results::StringValue;

crate::menu! {
    /// A function of one number.
    pub enum MathOperator (ignores_case: true) {
        Abs = "abs", Floor = "floor", Ceiling = "ceiling", Sqrt = "sqrt", Sin = "sin", Cos = "cos", Tan = "tan",
        Asin = "asin", Acos = "acos", Atan = "atan", Ln = "ln", Log = "log", Exp = "e ^", Exp10 = "10 ^",
    }
}

crate::blocks! {
    /// The functions of the operators.
    pub trait OperatorBlocks for Scratch {
        operator_join(Allocating, STRING1: Any, STRING2: Any) -> StringValue: "join {} {}";
        operator_letter_of(Allocating, LETTER: Number, STRING: Any) -> StringValue: "letter {} of {}" + CONSTANT_TIME;
        operator_length(Pure, STRING: Any) -> u32: "length of {}" + CONSTANT_TIME;
        operator_contains(Pure, STRING1: Any, STRING2: Any) -> bool: "{} contains {} ?";
    }
    without functions {
        operator_add(NUM1: Number, NUM2: Number) -> f64: "{} + {}" = Inline(Add);
        operator_subtract(NUM1: Number, NUM2: Number) -> f64: "{} - {}" = Inline(Subtract);
        operator_multiply(NUM1: Number, NUM2: Number) -> f64: "{} * {}" = Inline(Multiply);
        operator_divide(NUM1: Number, NUM2: Number) -> f64: "{} / {}" = Inline(Divide);
        operator_random(FROM: Bound, TO: Bound) -> f64: "pick random {} to {}" + WRITES_GLOBAL = Inline(Random);
        operator_lt(OPERAND1: Any, OPERAND2: Any) -> bool: "{} < {}" = Inline(Less);
        operator_equals(OPERAND1: Any, OPERAND2: Any) -> bool: "{} = {}" = Inline(Equals);
        operator_gt(OPERAND1: Any, OPERAND2: Any) -> bool: "{} > {}" = Inline(Greater);
        operator_and(OPERAND1: Boolean, OPERAND2: Boolean) -> bool: "{} and {}" = Inline(And);
        operator_or(OPERAND1: Boolean, OPERAND2: Boolean) -> bool: "{} or {}" = Inline(Or);
        operator_not(OPERAND: Boolean) -> bool: "not {}" = Inline(Not);
        operator_mod(NUM1: Number, NUM2: Number) -> f64: "{} mod {}" = Inline(Mod);
        operator_round(NUM: Number) -> f64: "round {}" = Inline(Round);
        operator_mathop(OPERATOR: MathOperator, NUM: Number) -> f64: "{} of {}" = Inline(MathOp);
    }
}
