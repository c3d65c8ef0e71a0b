//! What the workers of one parallel batch share, and what each keeps while it takes part.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use scratch_stage::Pen;

use crate::world::Generator;

struct Progress {
    generator: Generator,
    is_finished: Vec<bool>,
    first_unfinished: usize,
}

/// Orders the random numbers of a batch's tasks. Tasks start in order, so the first unfinished one is always running.
pub(crate) struct BatchOrder {
    progress: Mutex<Progress>,
    advanced: Condvar,
    pub has_failed: AtomicBool,
}

impl BatchOrder {
    pub fn new(generator: Generator, task_count: usize) -> Self {
        let progress = Progress { generator, is_finished: vec![false; task_count], first_unfinished: 0 };
        Self { progress: progress.into(), advanced: Condvar::new(), has_failed: false.into() }
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get_generator(&self) -> Generator {
        self.lock().generator.clone()
    }

    pub fn finish_task(&self, task_index: usize) {
        let mut progress = self.lock();
        progress.is_finished[task_index] = true;
        while progress.is_finished.get(progress.first_unfinished) == Some(&true) {
            progress.first_unfinished += 1;
        }
        self.advanced.notify_all();
    }
}

/// A line of the pen that is drawn after the batch.
pub(crate) struct Line {
    pub pen: Pen,
    pub from: [f64; 2],
    pub to: [f64; 2],
}

pub(crate) struct WorkerBatchState {
    pub order: Arc<BatchOrder>,
    /// The index of the running task.
    pub task_index: usize,
    pub lines: Vec<Line>,
}

impl WorkerBatchState {
    /// Draws a random number once all earlier tasks have finished. No analysis can rule out the list index `random`.
    #[cold]
    pub fn random(&self) -> f64 {
        let is_early = |progress: &mut Progress| progress.first_unfinished < self.task_index;
        let progress = self.order.advanced.wait_while(self.order.lock(), is_early);
        progress.unwrap_or_else(PoisonError::into_inner).generator.next_fraction()
    }
}
