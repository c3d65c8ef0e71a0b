//! Messages on the standard streams.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};

use pounce_core::Units;

fn push_escaped(output: &mut String, character: char) {
    if character.is_control() { output.extend(character.escape_default()) } else { output.push(character) }
}

/// Returns `text` with each control character replaced by its escape sequence.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    text.chars().for_each(|character| push_escaped(&mut escaped, character));
    escaped
}

/// Writes `pounce: KIND: MESSAGE` to standard error. A failure to write is ignored, as it cannot be reported.
pub fn report(kind: &str, message: impl Display) {
    writeln!(io::stderr(), "pounce: {kind}: {}", escape_controls(&message.to_string())).ok();
}

/// Reports each of `warnings` on standard error.
pub fn report_warnings(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| report("warning", warning));
}

/// Iterates over `error` and its transitive sources.
pub fn iterate_error_chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// Returns the messages of `error` and of its transitive sources, separated by colons.
pub fn format_error(error: &(dyn Error + 'static)) -> String {
    Vec::from_iter(iterate_error_chain(error).map(ToString::to_string)).join(": ")
}

/// Writes `text` to standard output, and flushes it.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), crate::error::Error> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(crate::error::Error::Stdout)
}

/// Streams strings as lines of UTF-8, in constant memory. A lone surrogate becomes U+FFFD.
pub(crate) struct LineEncoder {
    escapes_controls: bool,
    buffer: String,
}

impl LineEncoder {
    pub fn new(escapes_controls: bool) -> Self {
        Self { escapes_controls, buffer: String::new() }
    }

    pub fn write_line(&mut self, output: &mut impl Write, line: Units<'_>) -> io::Result<()> {
        const CHUNK_BYTES: usize = 64 << 10;
        self.buffer.clear();
        for character in char::decode_utf16(line.iter()).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)) {
            if self.escapes_controls {
                push_escaped(&mut self.buffer, character)
            } else {
                self.buffer.push(character)
            }
            if self.buffer.len() >= CHUNK_BYTES {
                output.write_all(self.buffer.as_bytes())?;
                self.buffer.clear();
            }
        }
        self.buffer.push('\n');
        output.write_all(self.buffer.as_bytes())
    }
}
