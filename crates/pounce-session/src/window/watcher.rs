//! `--watch`. Polling works however an editor replaces the file.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

use pounce_window::{PlayerHandle, Request};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// A thread that requests a reload once a project has changed and then stayed unchanged for one poll. It exits when
/// this is dropped.
pub struct FileWatcher {
    _shutdown: Sender<()>,
}

/// Returns the modification time and size of each of the files of `project`.
fn read_fingerprint(project: &Path) -> Vec<(SystemTime, u64)> {
    let metadata = sb3_loader::list_source_files(project).into_iter().filter_map(|path| path.metadata().ok());
    metadata.filter_map(|metadata| Some((metadata.modified().ok()?, metadata.len()))).collect()
}

impl FileWatcher {
    pub fn start(project: &Path, handle: PlayerHandle) -> Self {
        let (project, loaded) = (project.to_owned(), read_fingerprint(project));
        let (sender, shutdown) = mpsc::channel();
        std::thread::spawn(move || {
            let mut previous = loaded.clone();
            while shutdown.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let current = read_fingerprint(&project);
                if current == previous && current != loaded && !current.is_empty() {
                    return handle.send(Request::Open(project));
                }
                previous = current;
            }
        });
        Self { _shutdown: sender }
    }
}
