//! The blocks that replace `say`, `think` and `ask`. They use the standard streams, and never yield.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_runtime::{Extension, GlobalContext, InterruptHandle};
use scratch_value::Value;

use super::error::JudgeError;
use super::input::InputReader;

/// The output is written once it has this many bytes.
const BUFFER_BYTES: usize = 64 << 10;
/// The same for an output that is to be written at the end. It bounds the memory of a project that prints endlessly.
const DEFERRED_BUFFER_BYTES: usize = 32 << 20;

scratch_blocks::blocks! {
    pub(super) trait StreamBlocks for Custom {
        judge_say(Global, MESSAGE: Any): "print {} and a line break";
        judge_think(Global, MESSAGE: Any): "print {}";
        judge_ask(Global, QUESTION: Any): "read the answer to {}";
    }
}

struct StreamState {
    input: InputReader,
    output: Vec<u8>,
    defers_output: bool,
    interrupt: Option<InterruptHandle>,
    /// After an error, blocks do nothing until the run halts.
    error: Option<JudgeError>,
}

/// The extension that implements the blocks. Clones share their state.
#[derive(Clone)]
pub struct Streams(Arc<Mutex<StreamState>>);

fn flush_output(output: &mut Vec<u8>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(output).and_then(|()| stdout.flush()).map(|()| output.clear())
}

impl StreamState {
    fn fail(&mut self, error: JudgeError) {
        self.error = Some(error);
        self.interrupt.iter().for_each(InterruptHandle::halt);
    }
}

impl Streams {
    /// Unless `defers_output`, the output is flushed before each read that may block, as an interactive judge needs.
    pub fn new(defers_output: bool) -> Self {
        let input = InputReader::new(Box::new(io::stdin()));
        Self(Arc::new(Mutex::new(StreamState {
            input,
            output: Vec::new(),
            defers_output,
            interrupt: None,
            error: None,
        })))
    }

    fn lock_state(&self) -> MutexGuard<'_, StreamState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes an error in a stream halt the run of `interrupt`.
    pub fn halt_on_error(&self, interrupt: InterruptHandle) {
        self.lock_state().interrupt = Some(interrupt);
    }

    /// Ends a run that had `result`, and returns its first error. A deferred output is written only if there is none.
    pub fn finish(&self, result: Result<(), JudgeError>) -> Result<(), JudgeError> {
        let state = &mut *self.lock_state();
        let result = state.error.take().map_or(result, Err);
        let flushed = if result.is_ok() || !state.defers_output { flush_output(&mut state.output) } else { Ok(()) };
        result.and(flushed.map_err(JudgeError::Output))
    }

    fn print(context: &GlobalContext, message: Value, terminator: &str) {
        let state = &mut *context.extension::<Self>().lock_state();
        if state.error.is_none() {
            state.output.extend_from_slice(context.heap().to_string(message).as_bytes());
            state.output.extend_from_slice(terminator.as_bytes());
            if state.output.len() >= if state.defers_output { DEFERRED_BUFFER_BYTES } else { BUFFER_BYTES }
                && let Err(error) = flush_output(&mut state.output)
            {
                state.fail(JudgeError::Output(error));
            }
        }
    }
}

impl Extension for Streams {
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl StreamBlocks<GlobalContext> for Streams {
    fn judge_say(context: &mut GlobalContext, message: Value) {
        Self::print(context, message, "\n");
    }

    fn judge_think(context: &mut GlobalContext, message: Value) {
        Self::print(context, message, "");
    }

    fn judge_ask(context: &mut GlobalContext, question: Value) {
        let (streams, is_token) = (context.extension::<Self>().clone(), context.heap().is_word(question, "read_token"));
        let state = &mut *streams.lock_state();
        let StreamState { input, output, defers_output, error: None, .. } = state else { return };
        match input.read_text(is_token, || if *defers_output { Ok(()) } else { flush_output(output) }) {
            Ok(Some(bytes)) => context.set_answer(&String::from_utf8_lossy(bytes)),
            Ok(None) => state.fail(JudgeError::EndOfInput),
            Err(error) => state.fail(JudgeError::Input(error)),
        }
    }
}
