//! Interrupts a running frame from another operating system thread.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};

use loopsignal_abi::Interrupt;

#[derive(Default)]
struct InterruptState {
    /// Counts time slices, from 1.
    time_slice_id: AtomicU64,
    expired_time_slice_id: AtomicU64,
    workers: Mutex<Vec<InterruptHandle>>,
}

/// Lets another operating system thread halt a frame, or expire the warp timer.
#[derive(Clone)]
pub struct InterruptHandle {
    state: Arc<InterruptState>,
    /// Shared by a runtime and its workers.
    is_halting: Arc<AtomicBool>,
    interrupt: Interrupt,
}

impl InterruptHandle {
    pub(crate) fn new(interrupt: Interrupt) -> Self {
        Self { state: Arc::default(), is_halting: Arc::default(), interrupt }
    }

    /// Returns a handle for a worker whose code polls `interrupt`.
    pub(crate) fn add_worker(&self, interrupt: Interrupt) -> Self {
        let worker = Self { state: Arc::default(), is_halting: Arc::clone(&self.is_halting), interrupt };
        self.state.workers.lock().unwrap_or_else(PoisonError::into_inner).push(worker.clone());
        worker
    }

    /// Returns a number that changes whenever a time slice begins.
    #[inline]
    pub fn time_slice_id(&self) -> u64 {
        self.state.time_slice_id.load(Relaxed)
    }

    /// Expires the warp timer of the time slice `time_slice_id`, if it is still running.
    pub fn expire_warp_timer(&self, time_slice_id: u64) {
        self.state.expired_time_slice_id.store(time_slice_id, SeqCst);
        self.raise();
    }

    /// Makes the current frame, or else the next, end at once with [`RuntimeError::Halted`](crate::RuntimeError::Halted).
    /// Later frames continue from there.
    pub fn halt(&self) {
        self.is_halting.store(true, SeqCst);
        self.raise();
        self.raise_on_workers();
    }

    /// Returns a handle for each worker that has been started, in a fixed order. Each has its own warp timer.
    pub fn workers(&self) -> Vec<Self> {
        self.state.workers.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Makes generated code yield at its next poll.
    #[inline]
    pub(crate) fn raise(&self) {
        self.interrupt.raise();
    }

    pub(crate) fn raise_on_workers(&self) {
        self.workers().iter().for_each(Self::raise);
    }

    #[inline]
    pub(crate) fn begin_time_slice(&self) {
        self.state.time_slice_id.store(self.time_slice_id() + 1, Relaxed);
    }

    #[inline]
    pub(crate) fn is_warp_timer_expired(&self) -> bool {
        self.state.expired_time_slice_id.load(SeqCst) == self.time_slice_id()
    }

    #[inline]
    pub(crate) fn is_halting(&self) -> bool {
        self.is_halting.load(SeqCst)
    }

    /// Returns whether a halt was requested, and withdraws the request.
    pub(crate) fn take_halt(&self) -> bool {
        self.is_halting.swap(false, SeqCst)
    }
}
