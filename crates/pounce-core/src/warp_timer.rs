//! The warp timer of a real-time run.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use scratch_runtime::InterruptHandle;

const WARP_TIMEOUT: Duration = Duration::from_millis(500);

/// A thread that expires the warp timer of any time slice longer than `WARP_TIMEOUT`. It exits when this is dropped.
pub struct WarpTimer {
    _shutdown: Sender<()>,
}

impl WarpTimer {
    pub fn start(main_handle: InterruptHandle) -> Self {
        const POLL_INTERVAL: Duration = Duration::from_millis(20);
        let (sender, shutdown) = mpsc::channel();
        std::thread::spawn(move || {
            let mut time_slices = Vec::new();
            while shutdown.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let handles = [vec![main_handle.clone()], main_handle.workers()].concat();
                time_slices.resize(handles.len(), (0, Instant::now()));
                for (handle, (time_slice, start_time)) in handles.iter().zip(&mut time_slices) {
                    if handle.time_slice_id() != *time_slice {
                        (*time_slice, *start_time) = (handle.time_slice_id(), Instant::now());
                    } else if start_time.elapsed() + POLL_INTERVAL / 2 >= WARP_TIMEOUT {
                        handle.expire_warp_timer(*time_slice);
                    }
                }
            }
        });
        Self { _shutdown: sender }
    }
}
