//! Keeps a stream open on the default device.
//!
//! WASAPI invalidates a stream when the default device changes, and every system does when its device is unplugged.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cpal::ErrorKind;

use super::error::DeviceError;

/// The delay before each attempt to reopen a stream.
pub const RETRY_INTERVAL: Duration = Duration::from_millis(250);

enum Event {
    StreamFailed,
    Shutdown,
}

/// Receives the errors of a stream.
#[derive(Clone)]
pub struct ErrorHandler(Sender<Event>);

impl ErrorHandler {
    /// Returns an error callback for cpal, which requests a new stream unless the old one survives the error.
    pub fn to_callback(&self) -> impl Fn(cpal::Error) + Send + use<> {
        let events = self.0.clone();
        move |error| {
            if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied | ErrorKind::Xrun) {
                events.send(Event::StreamFailed).ok();
            }
        }
    }
}

/// Owns the thread that owns a stream. Dropping it closes the stream.
pub struct StreamSupervisor {
    events: Sender<Event>,
    thread: Option<JoinHandle<()>>,
}

impl StreamSupervisor {
    /// Calls `open_stream` on a new thread, and returns its error. After a stream fails, calls it again every
    /// [`RETRY_INTERVAL`] until it succeeds.
    pub fn start<Stream>(
        mut open_stream: impl FnMut(&ErrorHandler) -> Result<Stream, DeviceError> + Send + 'static,
    ) -> Result<Self, DeviceError> {
        let ((events, receiver), (result_sender, first_result)) = (mpsc::channel(), mpsc::channel());
        let error_handler = ErrorHandler(events.clone());
        let run = move || match open_stream(&error_handler) {
            Ok(stream) => {
                result_sender.send(Ok(())).ok();
                supervise(stream, &receiver, || open_stream(&error_handler).ok());
            }
            Err(error) => drop(result_sender.send(Err(error))),
        };
        let thread = thread::Builder::new().name("audio device".into()).spawn(run).map_err(DeviceError::unusable)?;
        first_result.recv().map_err(DeviceError::unusable)??;
        Ok(Self { events, thread: Some(thread) })
    }
}

fn supervise<Stream>(stream: Stream, events: &Receiver<Event>, mut reopen: impl FnMut() -> Option<Stream>) {
    let mut stream = Some(stream);
    loop {
        match events.recv_timeout(if stream.is_some() { Duration::MAX } else { RETRY_INTERVAL }) {
            Ok(Event::StreamFailed) => stream = None,
            Err(RecvTimeoutError::Timeout) => stream = reopen(),
            Ok(Event::Shutdown) | Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Drop for StreamSupervisor {
    fn drop(&mut self) {
        self.events.send(Event::Shutdown).ok();
        self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn an_invalidated_stream_is_closed_and_reopened_until_a_device_exists() {
        let (sender, opened_streams) = mpsc::channel();
        let mut attempt_count = 0;
        let supervisor = StreamSupervisor::start(move |handler| {
            attempt_count += 1;
            if attempt_count == 2 {
                return Err(DeviceError::NotFound);
            }
            let stream = Arc::new(());
            sender.send((attempt_count, Arc::downgrade(&stream), handler.to_callback())).unwrap();
            Ok(stream)
        });
        let (_, first_stream, report_error) = opened_streams.recv().unwrap();
        report_error(ErrorKind::StreamInvalidated.into());
        let (attempt_count, second_stream, _) = opened_streams.recv().unwrap();
        assert_eq!((attempt_count, first_stream.strong_count(), second_stream.strong_count()), (3, 0, 1));
        drop(supervisor);
        assert_eq!(second_stream.strong_count(), 0);
    }

    #[test]
    fn recoverable_errors_keep_the_stream() {
        let (sender, events) = mpsc::channel();
        let report_error = ErrorHandler(sender).to_callback();
        report_error(ErrorKind::Xrun.into());
        report_error(ErrorKind::DeviceChanged.into());
        assert!(events.try_recv().is_err());
    }

    #[test]
    fn the_first_error_is_returned() {
        let result = StreamSupervisor::start::<()>(|_| Err(DeviceError::NotFound));
        assert!(matches!(result, Err(DeviceError::NotFound)));
    }
}
