//! The entry points of the `pounce` and `pounce-player` executables: argument parsing and exit codes.
//!
//! # Invariants
//!
//! - A command converts its arguments and calls `pounce-session` or `pounce-tools`. It has no logic of its own.
//! - The crate never names the LLVM backend: the `pounce` executable passes it in. So no game links LLVM.

#[cfg(target_os = "linux")]
mod allocator;
mod args;
mod commands;
mod game;

use std::error::Error;
use std::panic::AssertUnwindSafe;

use pounce_core::{BASELINE_BACKENDS, Backends};
use pounce_session::ExitStatus;
use pounce_session::game::Package;

type CommandResult = Result<ExitStatus, Box<dyn Error>>;

/// Runs the `pounce` command with `backends`, or the game that is appended to this executable.
///
/// # Safety
///
/// No other thread may be running, because this modifies the environment.
pub unsafe fn run_command(backends: Backends) -> ! {
    // A judge's sandbox may forbid the signal handler's thread, and reading this executable.
    if let Some(arguments) = commands::judge::find_judge_arguments() {
        exit_after(|| Ok(commands::judge::run_judge(arguments)));
    }
    // SAFETY: this function has the same precondition.
    unsafe { pounce_session::initialize_process() };
    exit_after(|| match Package::read_from_executable() {
        Some(package) => game::run_game(package?, backends),
        None => commands::parse_and_run(backends),
    })
}

/// Runs the game that is appended to this executable.
///
/// # Safety
///
/// No other thread may be running, because this modifies the environment.
pub unsafe fn run_player() -> ! {
    // SAFETY: this function has the same precondition.
    unsafe { pounce_session::initialize_process() };
    exit_after(|| match Package::read_from_executable() {
        Some(package) => game::run_game(package?, BASELINE_BACKENDS),
        None => game::run_without_package(),
    })
}

/// The panic hook reports a panic, so it only needs an exit status.
fn exit_after(main: impl FnOnce() -> CommandResult) -> ! {
    pounce_session::exit_process(std::panic::catch_unwind(AssertUnwindSafe(main)).unwrap_or(Ok(ExitStatus::Failure)))
}
