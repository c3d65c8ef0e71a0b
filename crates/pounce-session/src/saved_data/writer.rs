//! Saves changes on a thread, so that no frame waits for the disk.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::file::{SaveFile, SavedData};
use crate::console;
use crate::error::Error;

/// The time between two writes, retries, or checks for other processes' changes.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

struct Exchange<D: SavedData> {
    pending: BTreeMap<D::Key, D::Change>,
    /// The file's data after another process has changed it. It includes every change that is not in `pending`.
    external_data: Option<D>,
}

/// The changes that have not been saved yet. Clones share them.
#[derive(Clone)]
pub struct ChangeQueue<D: SavedData>(Arc<Mutex<Exchange<D>>>);

impl<D: SavedData> ChangeQueue<D> {
    fn lock(&self) -> MutexGuard<'_, Exchange<D>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the pending change of `key`.
    pub fn push(&self, key: D::Key, change: D::Change) {
        self.lock().pending.insert(key, change);
    }

    /// Returns the data with the pending changes, if another process has changed it since the last call.
    pub fn take_external_data(&self) -> Option<D> {
        let mut exchange = self.lock();
        let mut data = exchange.external_data.take()?;
        data.apply_changes(&exchange.pending);
        Some(data)
    }

    /// Merges the pending changes into `file`, if there are any, and reads other processes' changes. After a failure
    /// the changes stay pending.
    fn synchronize(&self, file: &mut SaveFile<D>) -> Result<(), Error> {
        let mut exchange = self.lock();
        let (mut changes, mut is_changed) =
            (std::mem::take(&mut exchange.pending), exchange.external_data.take().is_some());
        drop(exchange);
        let result = if changes.is_empty() {
            is_changed |= file.reload().unwrap_or(false);
            Ok(())
        } else {
            file.acquire_lock().and_then(|_lock| {
                is_changed |= file.reload()?;
                file.write_changes(&changes)
            })
        };
        let (external_data, mut exchange) = (is_changed.then(|| file.data().clone()), self.lock());
        exchange.external_data = external_data;
        if result.is_err() {
            changes.append(&mut exchange.pending);
            exchange.pending = changes;
        }
        result
    }
}

/// The thread that saves a [`ChangeQueue`]. Dropping it saves the rest.
pub struct SaveWriter<D: SavedData> {
    pub queue: ChangeQueue<D>,
    thread: Option<(Sender<!>, JoinHandle<()>)>,
}

impl<D: SavedData> SaveWriter<D> {
    pub fn start(file: SaveFile<D>) -> Self {
        let queue = ChangeQueue(Arc::new(Mutex::new(Exchange { pending: BTreeMap::new(), external_data: None })));
        let ((sender, shutdown), thread_queue) = (mpsc::channel(), queue.clone());
        Self {
            queue,
            thread: Some((sender, std::thread::spawn(move || save_periodically(file, &thread_queue, &shutdown)))),
        }
    }
}

impl<D: SavedData> Drop for SaveWriter<D> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

/// Synchronizes `file` with `queue` once per `SAVE_INTERVAL`, and a last time when `shutdown` disconnects.
fn save_periodically<D: SavedData>(mut file: SaveFile<D>, queue: &ChangeQueue<D>, shutdown: &Receiver<!>) {
    let (mut is_closed, mut has_warned, mut fingerprint) = (false, false, None);
    while !is_closed {
        is_closed = shutdown.recv_timeout(SAVE_INTERVAL) == Err(RecvTimeoutError::Disconnected);
        let current = file.path().metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
        let is_modified = std::mem::replace(&mut fingerprint, current) != current && !is_closed;
        if !is_modified && queue.lock().pending.is_empty() {
            continue;
        }
        match queue.synchronize(&mut file).map_err(|error| console::format_error(&error)) {
            Err(cause) if is_closed => {
                console::report("warning", format_args!("{} could not be saved: {cause}", D::NAME))
            }
            Err(cause) if !std::mem::replace(&mut has_warned, true) => {
                console::report("warning", format_args!("saving {} will be retried: {cause}", D::NAME));
            }
            _ => {}
        }
    }
}
