//! TurboWarp's Couplers extension, whose blocks adapt one shape of input to another.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::Value;

scratch_blocks::menu! {
    /// A boolean. Any other item is a random one.
    enum Truth (ignores_case: true) { True = "true", False = "false" }
}

scratch_blocks::blocks! {
    trait CouplerBlocks for TurboWarp {
        truefantomcouplers_boolean_block(Global, MENU: Truth) -> bool: "{}";
    }
    without functions {
        truefantomcouplers_value1_or_value2_block(BOOLEAN: Boolean, VALUE1: Any, VALUE2: Any) -> Value:
            "{} ? {} : {}" = Inline(Ternary);
        truefantomcouplers_value_in_boolean_block(VALUE: Any) -> Value: "{}" = Inline(Identity);
        truefantomcouplers_value_in_string_block(VALUE: Any) -> Value: "{}" = Inline(Identity);
        truefantomcouplers_true_block() -> bool: "true" = Constant(Literal::Bool(true));
        truefantomcouplers_false_block() -> bool: "false" = Constant(Literal::Bool(false));
        truefantomcouplers_color_block(COLOUR: Any) -> Value: "color {}" = Inline(Identity);
        truefantomcouplers_angle_block(ANGLE: Any) -> Value: "angle {}" = Inline(Identity);
        truefantomcouplers_matrix_block(MATRIX: Any) -> Value: "matrix {}" = Inline(Identity);
        truefantomcouplers_note_block(NOTE: Any) -> Value: "note {}" = Inline(Identity);
    }
}

pub(crate) struct Couplers;

pub(crate) fn create(_: &Program) -> Couplers {
    Couplers
}

impl Extension for Couplers {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "truefantomcouplers", name: "Couplers", path: "true-fantom/couplers.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl CouplerBlocks<GlobalContext> for Couplers {
    fn truefantomcouplers_boolean_block(context: &mut GlobalContext, truth: Option<Truth>) -> bool {
        truth.map_or_else(|| context.random() < 0.5, |truth| truth == Truth::True)
    }
}
