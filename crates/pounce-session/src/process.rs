//! The start and the end of a process.

use std::error::Error;
use std::io;

use crate::exit_status::ExitStatus;
use crate::{console, interrupt, platform};

/// Prepares the environment, and installs the panic hook and the signal handler.
///
/// # Safety
///
/// No other thread may be running, because this modifies the environment.
pub unsafe fn initialize_process() {
    // SAFETY: this function has the same precondition.
    unsafe { platform::disable_mesa_device_selection() };
    std::panic::set_hook(Box::new(|panic| console::report("internal error", panic)));
    if let Err(error) = platform::install_signal_handler(interrupt::handle_signal) {
        console::report("warning", format_args!("cannot install the signal handler: {error}"));
    }
}

/// Reports the error in `result`, if any, removes temporary files and exits. A closed pipe is not an error.
pub fn exit_process(result: Result<ExitStatus, Box<dyn Error>>) -> ! {
    let is_broken_pipe = |error: &(dyn Error + 'static)| {
        error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    };
    interrupt::terminate(result.unwrap_or_else(|error| {
        if console::iterate_error_chain(&*error).any(is_broken_pipe) {
            return ExitStatus::Success;
        }
        console::report("error", console::format_error(&*error));
        ExitStatus::Failure
    }))
}
