//! The host that both run loops give to their player.

use pounce_core::{Host, Units};
use scratch_runtime::{HostRequest, StorageChange};

use crate::saved_data::LocalStorage;
use crate::speech::SpeechPrinter;

/// Prints speech, saves local storage, and passes every other request to a function.
pub struct SessionHost<F> {
    speech: Option<SpeechPrinter>,
    save_change: Option<Box<dyn FnMut(StorageChange) + Send>>,
    handle_request: F,
}

impl<F: FnMut(HostRequest) + Send> SessionHost<F> {
    pub fn new(speech: Option<SpeechPrinter>, storage: Option<&LocalStorage>, handle_request: F) -> Box<Self> {
        Box::new(Self {
            speech,
            save_change: storage.map(|storage| Box::new(storage.create_sink()) as _),
            handle_request,
        })
    }
}

impl<F: FnMut(HostRequest) + Send> Host for SessionHost<F> {
    fn said(&mut self, text: Units<'_>) {
        self.speech.iter_mut().for_each(|speech| speech.said(text));
    }

    fn handle_request(&mut self, request: HostRequest) {
        match (request, &mut self.save_change) {
            (HostRequest::Store(change), Some(save_change)) => save_change(change),
            (HostRequest::Store(_), None) => {}
            (request, _) => (self.handle_request)(request),
        }
    }
}
