//! The suite, on the backends that every build has.

mod interpreter {
    backend_tests::define_backend_tests!(backend_tests::Subject::INTERPRETER);
}

mod cranelift {
    backend_tests::define_backend_tests!(backend_tests::Subject::CRANELIFT);
}
