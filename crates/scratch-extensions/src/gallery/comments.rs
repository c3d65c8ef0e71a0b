//! TurboWarp's Comment Blocks extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact, Stack};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::{Heap, Value};

use crate::javascript::is_truthy;

scratch_blocks::blocks! {
    trait CommentBlocks for TurboWarp {
        lmscomments_commentBoolean(Pure, INPUT: Exact, COMMENT: Any) -> Value: "{} // {}" + CONSTANT_TIME;
    }
    without functions {
        lmscomments_commentHat(COMMENT: Any): "// {}" = EventHat;
        lmscomments_commentCommand(COMMENT: Any): "// {}" = NoOp;
        lmscomments_commentC(COMMENT: Any, SUBSTACK: Stack): "// {}{}" = Inline(AllAtOnce);
        lmscomments_commentReporter(INPUT: Any, COMMENT: Any) -> Value: "{} // {}" = Inline(Identity);
    }
}

pub(crate) struct Comments;

pub(crate) fn create(_: &Program) -> Comments {
    Comments
}

impl Extension for Comments {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "lmscomments", name: "Comment Blocks", path: "Lily/CommentBlocks.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl CommentBlocks<GlobalContext> for Comments {
    fn lmscomments_commentBoolean(heap: &Heap, input: Value, _comment: Value) -> Value {
        replace_falsy(heap, input, Value::FALSE)
    }
}

/// JavaScript's `value || fallback`.
pub(super) fn replace_falsy(heap: &Heap, value: Value, fallback: Value) -> Value {
    if is_truthy(heap, value) { value } else { fallback }
}
