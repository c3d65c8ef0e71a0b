//! TurboWarp's Cast extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Exact;
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_value::{Value, ValueKind};

use crate::javascript::is_undefined;

scratch_blocks::menu! {
    /// A type to cast to.
    enum Type (ignores_case: false) { Number = "number", String = "string", Boolean = "boolean" }
}

scratch_blocks::blocks! {
    trait CastBlocks for TurboWarp {
        lmsCast_toType(Allocating, INPUT: Exact, TYPE: Type) -> Value: "cast {} to {}";
        lmsCast_typeOf(Allocating, INPUT: Exact) -> StringValue: "type of {}";
    }
}

pub(crate) struct Cast;

pub(crate) fn create(_: &Program) -> Cast {
    Cast
}

impl Extension for Cast {
    const INFO: ExtensionInfo = ExtensionInfo { id: "lmsCast", name: "Cast", path: "Lily/Cast.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl CastBlocks<GlobalContext> for Cast {
    fn lmsCast_toType(context: &mut StringContext, value: Value, result_type: Option<Type>) -> Value {
        match result_type {
            Some(Type::Number) => context.heap().to_number(value).into(),
            Some(Type::Boolean) => Value::bool(context.heap().to_bool(value)),
            Some(Type::String) if !value.is_string() || is_undefined(value) => {
                context.alloc_str(&context.heap().to_string(value)).into()
            }
            _ => value,
        }
    }

    fn lmsCast_typeOf(context: &mut StringContext, value: Value) -> StringValue {
        context.alloc_str(match value.kind() {
            ValueKind::Number(_) => "number",
            ValueKind::Bool(_) => "boolean",
            _ if is_undefined(value) => "undefined",
            _ => "string",
        })
    }
}
