//! Stops a run on a signal or at a deadline.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::exit_status::ExitStatus;
use crate::{console, files, platform};

/// How long a run may take to stop before the process is terminated. Generated code stops at its next safepoint, but a
/// thread that is blocked in a system call has none.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

static ACTIVE_GUARD: Mutex<Weak<GuardState>> = Mutex::new(Weak::new());

struct GuardState {
    status: OnceLock<ExitStatus>,
    request_stop: Box<dyn Fn() + Send + Sync>,
}

/// While it lives, a signal asks the run to stop. Without one, a signal terminates the process at once.
pub struct InterruptGuard(Arc<GuardState>);

impl InterruptGuard {
    /// Calls `request_stop` from another thread on a signal and at `deadline`.
    pub fn new(deadline: Option<Instant>, request_stop: impl Fn() + Send + Sync + 'static) -> Self {
        let state = Arc::new(GuardState { status: OnceLock::new(), request_stop: Box::new(request_stop) });
        *ACTIVE_GUARD.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&state);
        if let Some(deadline) = deadline {
            let state = Arc::downgrade(&state);
            std::thread::spawn(move || {
                std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
                stop_run(&state, ExitStatus::TimedOut);
            });
        }
        Self(state)
    }

    /// Returns the reason for the first request to stop, if there was one.
    pub fn status(&self) -> Option<ExitStatus> {
        self.0.status.get().copied()
    }
}

/// Asks the run to stop, and terminates the process if its guard outlives `STOP_TIMEOUT`. Returns false if the guard
/// had already been dropped.
fn stop_run(guard: &Weak<GuardState>, status: ExitStatus) -> bool {
    let Some(state) = guard.upgrade() else { return false };
    state.status.get_or_init(|| status);
    (state.request_stop)();
    drop(state);
    std::thread::sleep(STOP_TIMEOUT);
    if guard.strong_count() > 0 {
        console::report("stopped", format_args!("the project did not stop within {} s", STOP_TIMEOUT.as_secs()));
        terminate(status);
    }
    true
}

pub(crate) fn handle_signal(status: ExitStatus) {
    let guard = ACTIVE_GUARD.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if !stop_run(&guard, status) {
        terminate(status);
    }
}

/// Removes all temporary files, and ends the process with `status`. May be called from any thread.
pub fn terminate(status: ExitStatus) -> ! {
    files::remove_temporary_files();
    platform::exit_immediately(status)
}
