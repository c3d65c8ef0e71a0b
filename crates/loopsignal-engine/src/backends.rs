//! The tiers, and the backend of each.

use loopsignal_abi::InterpretedCode;
use loopsignal_mir::{Backend, CodegenOptions, NativeCode, Unit};
use serde::{Deserialize, Serialize};

/// An execution tier. A higher tier compiles more slowly, to faster code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Tier {
    /// Bytecode.
    Interpreter,
    /// Machine code from the baseline compiler.
    Baseline,
    /// Machine code from the optimizing compiler.
    Optimizing,
}

/// A backend that interprets.
pub type InterpreterBackend = dyn Backend<Code = Box<dyn InterpretedCode>>;

/// A backend that generates machine code.
pub type NativeBackend = dyn Backend<Code = NativeCode>;

/// The backend of each tier.
#[derive(Clone, Copy)]
pub struct Backends {
    pub(crate) interpreter: &'static InterpreterBackend,
    baseline: &'static NativeBackend,
    optimizing: Option<&'static NativeBackend>,
}

impl Backends {
    /// Assigns a backend to each tier. Without `optimizing`, the baseline tier is the highest.
    ///
    /// # Safety
    /// The engine runs what the backends return. That must implement the given unit, on the CPU that the options name.
    pub const unsafe fn new(
        interpreter: &'static InterpreterBackend,
        baseline: &'static NativeBackend,
        optimizing: Option<&'static NativeBackend>,
    ) -> Self {
        Self { interpreter, baseline, optimizing }
    }

    /// Returns the tiers that have a backend, in ascending order.
    pub const fn tiers(self) -> &'static [Tier] {
        match self.optimizing {
            Some(_) => &[Tier::Interpreter, Tier::Baseline, Tier::Optimizing],
            None => &[Tier::Interpreter, Tier::Baseline],
        }
    }

    /// Returns the highest tier that has a backend.
    pub const fn highest_tier(self) -> Tier {
        self.tiers()[self.tiers().len() - 1]
    }

    /// Returns the name of the backend of `tier`, if it has one.
    pub fn get_name(self, tier: Tier) -> Option<&'static str> {
        match tier {
            Tier::Interpreter => Some(self.interpreter.name()),
            _ => self.get_compiler(tier).map(Backend::name),
        }
    }

    /// Returns the backend of `tier`, if it has one that generates machine code.
    pub fn get_compiler(self, tier: Tier) -> Option<&'static NativeBackend> {
        match tier {
            Tier::Interpreter => None,
            Tier::Baseline => Some(self.baseline),
            Tier::Optimizing => self.optimizing,
        }
    }

    /// Returns the backend that generates the fastest code for `unit`. An optimizing compiler that would skip its
    /// optimizations generates slower code than the baseline compiler does.
    pub(crate) fn select_fastest(self, unit: &Unit<'_>, options: CodegenOptions) -> &'static NativeBackend {
        self.optimizing.filter(|backend| backend.optimizes(unit, options)).unwrap_or(self.baseline)
    }
}
