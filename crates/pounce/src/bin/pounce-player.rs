//! The executable that `pounce build` copies to make a game.

fn main() {
    // SAFETY: no other thread has been started.
    unsafe { pounce_cli::run_player() }
}
