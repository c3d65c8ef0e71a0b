//! The blocks that replace unknown ones when those are skipped. A project cannot name them.

use crate::results::StringValue;

crate::blocks! {
    /// No replacement has a function.
    pub trait Replacements for Scratch {}
    without functions {
        unsupported_hat(): "unsupported hat" = EventHat;
        unsupported_command(): "unsupported command" = NoOp;
        unsupported_reporter() -> StringValue: "unsupported reporter" = Constant(crate::Literal::String(""));
    }
}
