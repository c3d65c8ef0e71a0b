//! Prints the text of `say` and `think` blocks.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pounce_core::{Host, Units};
use scratch_runtime::InterruptHandle;

use crate::console::LineEncoder;
use crate::error::Error;
use crate::files::FileSet;

/// The stream that receives speech.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeechDestination {
    /// Standard output.
    Stdout,
    /// Standard error, because an output file occupies standard output.
    Stderr,
}

impl SpeechDestination {
    /// Returns standard output, unless one of the outputs in `files` is `-`.
    pub(crate) fn avoiding(files: &FileSet) -> Self {
        if files.writes_to_stdout() { Self::Stderr } else { Self::Stdout }
    }
}

struct PrinterState {
    output: BufWriter<Box<dyn Write + Send>>,
    encoder: LineEncoder,
    is_terminal: bool,
    first_error: Option<io::Error>,
    interrupt_handle: Option<InterruptHandle>,
}

/// A host that prints each utterance as a line. Clones share one buffer.
#[derive(Clone)]
pub struct SpeechPrinter(Arc<Mutex<PrinterState>>);

impl SpeechPrinter {
    pub fn new(destination: SpeechDestination) -> Self {
        let (stream, is_terminal): (Box<dyn Write + Send>, _) = match destination {
            SpeechDestination::Stdout => (Box::new(io::stdout()), io::stdout().is_terminal()),
            SpeechDestination::Stderr => (Box::new(io::stderr()), io::stderr().is_terminal()),
        };
        Self(Arc::new(Mutex::new(PrinterState {
            output: BufWriter::new(stream),
            encoder: LineEncoder::new(is_terminal),
            is_terminal,
            first_error: None,
            interrupt_handle: None,
        })))
    }

    fn lock_state(&self) -> MutexGuard<'_, PrinterState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a failed write interrupt the running frame through `handle`.
    pub fn interrupt_on_error(&self, handle: InterruptHandle) {
        self.lock_state().interrupt_handle = Some(handle);
    }

    /// Flushes the buffer. Returns the first write error since the last call.
    pub fn flush(&self) -> Result<(), Error> {
        let mut state = self.lock_state();
        state.first_error.take().map_or_else(|| state.output.flush(), Err).map_err(Error::Stdout)
    }
}

impl Host for SpeechPrinter {
    fn said(&mut self, text: Units<'_>) {
        let state = &mut *self.lock_state();
        let result = state.encoder.write_line(&mut state.output, text);
        if let Err(error) = result.and_then(|()| if state.is_terminal { state.output.flush() } else { Ok(()) }) {
            state.first_error.get_or_insert(error);
            state.interrupt_handle.iter().for_each(InterruptHandle::halt);
        }
    }
}
