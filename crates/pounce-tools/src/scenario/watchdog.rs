//! Halts a run that takes too much real time.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use scratch_runtime::InterruptHandle;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Stops watching when it is dropped.
pub struct Watchdog {
    stop_sender: Sender<()>,
    thread: JoinHandle<Option<Duration>>,
}

impl Watchdog {
    /// Halts the run of `handle` at `deadline`, or once a single time slice has lasted for `slice_timeout`.
    pub fn start(handle: InterruptHandle, deadline: Instant, slice_timeout: Duration) -> Self {
        let (stop_sender, stop_receiver) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let (mut slice_id, mut slice_start) = (handle.time_slice_id(), Instant::now());
            while stop_receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let now = Instant::now();
                if handle.time_slice_id() != slice_id {
                    (slice_id, slice_start) = (handle.time_slice_id(), now);
                }
                if now >= deadline || now - slice_start >= slice_timeout {
                    handle.halt();
                    return Some(now - slice_start);
                }
            }
            None
        });
        Self { stop_sender, thread }
    }

    /// Stops watching. If the run was halted, returns how long its time slice had lasted by then.
    pub fn stop(self) -> Option<Duration> {
        drop(self.stop_sender);
        self.thread.join().ok().flatten()
    }
}
