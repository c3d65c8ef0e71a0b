//! The test suite that every backend passes, and a minimal runtime that runs MIR without a Scratch project.
//!
//! This crate runs the suite on the interpreter and Cranelift. `backend-llvm` runs it on itself, so that nothing here
//! depends on LLVM.
//!
//! Invariant: a test's MIR is trusted. It uses raw loads and stores only on valid addresses.

mod fast_paths;
mod file_tests;
mod instance;
mod machine_ops;
mod runtime;
mod subject;

pub use fast_paths::{check_list_fast_paths, check_scalar_fast_paths};
pub use file_tests::run_file_tests;
pub use instance::{Instance, analyze_module, parse_module};
pub use machine_ops::check_machine_ops;
pub use subject::Subject;

/// Defines the suite's tests for the [`Subject`] `$subject`.
#[macro_export]
macro_rules! define_backend_tests {
    ($subject:expr) => {
        #[test]
        fn mir_files_give_their_expected_results() {
            $crate::run_file_tests($subject);
        }

        #[test]
        fn machine_ops_match_constant_folding() {
            $crate::check_machine_ops($subject);
        }

        #[test]
        fn scalar_fast_paths_match_their_helpers() {
            $crate::check_scalar_fast_paths($subject);
        }

        #[test]
        fn list_fast_paths_match_their_helpers() {
            $crate::check_list_fast_paths($subject);
        }
    };
}
