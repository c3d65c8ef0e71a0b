//! The `pounce` command.

fn main() {
    // SAFETY: no other thread has been started.
    unsafe { pounce_cli::run_command(pounce::ALL_BACKENDS) }
}
