//! The suite that every backend passes.

use backend_tests::Subject;

// SAFETY: this is the workspace's backend, whose correctness the suite tests.
const LLVM: Subject = unsafe { Subject::optimizing(&backend_llvm::Llvm) };

backend_tests::define_backend_tests!(LLVM);
