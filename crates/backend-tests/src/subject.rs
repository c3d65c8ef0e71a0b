//! The backend under test.

use backend_cranelift::Cranelift;
use backend_interp::Interpreter;
use loopsignal_engine::{Backends, NativeBackend, Options, Strategy, Tier};
use loopsignal_mir::Module;
use loopsignal_opt::Form;

use crate::instance::{Instance, analyze_module};

/// The backend under test.
#[derive(Clone, Copy)]
pub struct Subject {
    backends: Backends,
    tier: Tier,
}

impl Subject {
    // SAFETY: these are the workspace's backends, whose correctness the suite tests.
    const BACKENDS: Backends = unsafe { Backends::new(&Interpreter, &Cranelift, None) };
    /// The interpreter.
    pub const INTERPRETER: Self = Self { backends: Self::BACKENDS, tier: Tier::Interpreter };
    /// Cranelift.
    pub const CRANELIFT: Self = Self { backends: Self::BACKENDS, tier: Tier::Baseline };

    /// Returns the subject for an optimizing compiler.
    ///
    /// # Safety
    /// `backend` satisfies the contract of [`Backends::new`].
    pub const unsafe fn optimizing(backend: &'static NativeBackend) -> Self {
        // SAFETY: the caller vouches for `backend`, and the others are the workspace's.
        Self { backends: unsafe { Backends::new(&Interpreter, &Cranelift, Some(backend)) }, tier: Tier::Optimizing }
    }

    /// Calls `test` with an instance of `module`. Then asserts that the backend compiled every unit that ran.
    pub(crate) fn with_instance(self, module: Module, form: Form, options: Options, test: impl FnOnce(&mut Instance)) {
        let options = Options { strategy: Strategy::Only(self.tier), ..options };
        let mut instance = Instance::new(&analyze_module(module, form), self.backends, options, None).unwrap();
        test(&mut instance);
        let log = instance.engine().log();
        assert!(log.failures.is_empty() && !log.compilations.is_empty(), "{:?}", log.failures);
    }
}
