//! Reads tokens and lines as scratch-run does.

use std::io::{self, BufRead, BufReader, Read};

const BUFFER_BYTES: usize = 64 << 10;

pub struct InputReader {
    reader: BufReader<Box<dyn Read + Send>>,
    text: Vec<u8>,
    /// Whether the last line ended in a CR, so that an LF which follows belongs to it.
    is_after_carriage_return: bool,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, 9..=13 | b' ')
}

impl InputReader {
    pub fn new(reader: Box<dyn Read + Send>) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, reader),
            text: Vec::new(),
            is_after_carriage_return: false,
        }
    }

    /// Moves bytes to `text` until one satisfies `is_end`, and returns that one without consuming it.
    fn read_until(
        &mut self,
        is_end: impl Fn(u8) -> bool,
        before_read: &mut impl FnMut() -> io::Result<()>,
    ) -> io::Result<Option<u8>> {
        self.text.clear();
        loop {
            if self.reader.buffer().is_empty() {
                before_read()?;
            }
            let buffer = self.reader.fill_buf()?;
            let length = buffer.iter().position(|&byte| is_end(byte)).unwrap_or(buffer.len());
            let (end, is_exhausted) = (buffer.get(length).copied(), buffer.is_empty());
            self.text.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
            if end.is_some() || is_exhausted {
                return Ok(end);
            }
        }
    }

    /// Returns the next token or line, or `None` at the end of the input. Calls `before_read` before it may block.
    pub fn read_text(
        &mut self,
        is_token: bool,
        mut before_read: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Option<&[u8]>> {
        if std::mem::take(&mut self.is_after_carriage_return)
            && self.read_until(|_| true, &mut before_read)? == Some(b'\n')
        {
            self.reader.consume(1);
        }
        let end = if is_token {
            self.read_until(|byte| !is_space(byte), &mut before_read)?;
            self.read_until(is_space, &mut before_read)?
        } else {
            let end = self.read_until(|byte| matches!(byte, b'\n' | b'\r'), &mut before_read)?;
            self.reader.consume(usize::from(end.is_some()));
            self.is_after_carriage_return = end == Some(b'\r');
            end
        };
        Ok((end.is_some() || !self.text.is_empty()).then_some(&self.text))
    }
}
