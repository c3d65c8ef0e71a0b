//! The entry points of a function, each of which is compiled as a unit of its own.

use std::fmt::{self, Display, Formatter};

use loopsignal_mir::{FuncId, Module, PointId};

/// An entry point of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Its start.
    Start(FuncId),
    /// The resume point that the current frame names.
    Resume(FuncId),
    /// An on-stack replacement (OSR) entry: the safepoint of one hot loop.
    Osr(FuncId, PointId),
}

impl Entry {
    /// Returns the function that it enters.
    pub fn function(self) -> FuncId {
        let (Self::Start(function) | Self::Resume(function) | Self::Osr(function, _)) = self;
        function
    }

    /// Returns its index in the code table of `module`.
    #[inline]
    pub fn unit(self, module: &Module) -> u32 {
        let function_count = module.functions.len() as u32;
        match self {
            Self::Start(function) => function.0,
            Self::Resume(function) => function_count + function.0,
            Self::Osr(_, point) => 2 * function_count + point.0,
        }
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(function) => write!(f, "{function} from its start"),
            Self::Resume(function) => write!(f, "{function} from any resume point"),
            Self::Osr(function, point) => write!(f, "{function} from {point}"),
        }
    }
}

/// Instrumentation for tier-up: the unit counts its calls and loop iterations, and leaves a loop by OSR once a higher
/// tier has compiled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TierUpInstrumentation {
    /// The tier of the instrumented unit.
    pub tier: u8,
}
