//! Passes a project's requests to the window, and reads and writes the files that the user chooses for its prompts.

use std::fs::File;
use std::io::{self, Read};
use std::mem::discriminant;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use pounce_window::{Choice, Screen};
use scratch_runtime::{DeviceEvent, HostRequest, Prompt, Settings};

use crate::console;
use crate::error::Error;
use crate::files::OutputFile;

#[derive(Default)]
pub struct RequestRouter {
    /// The requests of the current frame.
    queue: Arc<Mutex<Vec<HostRequest>>>,
    open_prompt: Option<Arc<Prompt>>,
}

impl RequestRouter {
    /// Returns the function that queues a request. It replaces one of the same kind, so a loop cannot flood the window.
    pub fn create_sink(&self) -> impl FnMut(HostRequest) + Send + use<> {
        let queue = Arc::clone(&self.queue);
        move |request| {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            queue.retain(|other| match request {
                HostRequest::Subscribe(_) => *other != request,
                _ => discriminant(other) != discriminant(&request),
            });
            queue.push(request);
        }
    }

    /// Passes the queued requests to `screen`. While `is_replaying`, no system dialog opens without a click.
    pub fn flush(&mut self, screen: &mut Screen, is_replaying: bool) {
        for request in std::mem::take(&mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner)) {
            match request {
                HostRequest::ShowPrompt(mut prompt) => {
                    if let Some(Prompt::OpenFile { opens_selector, .. }) = &mut prompt {
                        *opens_selector &= !is_replaying;
                    }
                    self.open_prompt = prompt.map(Arc::new);
                    screen.show_prompt(self.open_prompt.clone());
                }
                request => screen.handle_request(request),
            }
        }
    }

    /// Carries out the user's `choice` for `prompt`, and returns the reply if that prompt is still open. If a file
    /// cannot be read or written, says why and leaves the prompt open.
    pub fn resolve_prompt(
        &mut self,
        screen: &Screen,
        settings: &Settings,
        prompt: &Arc<Prompt>,
        choice: Choice,
    ) -> Option<DeviceEvent> {
        let result = match (choice, &**prompt) {
            (Choice::File(path), &Prompt::OpenFile { as_data_url, .. }) => {
                let max_length = settings.text_limit.min(settings.memory_limit / size_of::<u16>());
                read_file(&path, as_data_url, max_length).map(Some).map_err(Error::reading(&path))
            }
            (Choice::File(path), Prompt::SaveFile { contents, .. }) => {
                OutputFile::create(&path).and_then(|file| file.finish_with(contents)).map(|()| Some(String::new()))
            }
            (Choice::Text(text), _) => Ok(Some(text)),
            _ => Ok(None),
        };
        let report_error = |error| {
            let message = console::format_error(&error);
            console::report("warning", &message);
            screen.show_notice(message);
        };
        let reply = result.map_err(report_error).ok()?;
        self.open_prompt.take_if(|open_prompt| Arc::ptr_eq(open_prompt, prompt))?;
        screen.show_prompt(None);
        Some(DeviceEvent::Reply(reply))
    }
}

/// Reads `path` as a browser's `FileReader` does, into a string of at most `max_length` code units.
fn read_file(path: &Path, as_data_url: bool, max_length: usize) -> io::Result<String> {
    let prefix = format!("data:{};base64,", mime_guess::from_path(path).first_or_octet_stream());
    let max_byte_count = if as_data_url { max_length.saturating_sub(prefix.len()) / 4 * 3 } else { max_length } as u64;
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > max_byte_count
        || file.take(max_byte_count + 1).read_to_end(&mut bytes)? as u64 > max_byte_count
    {
        return Err(io::Error::other(format!("it is larger than the project's limit of {max_byte_count} bytes")));
    }
    Ok(if as_data_url { prefix + &BASE64_STANDARD.encode(bytes) } else { encoding_rs::UTF_8.decode(&bytes).0.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_text_or_as_a_data_url_within_the_limit() {
        let file = tempfile::Builder::new().suffix(".txt").tempfile().unwrap();
        std::fs::write(&file, b"\xFF\xFE\xE9\0\r\0\n\0").unwrap();
        assert_eq!(read_file(file.path(), false, 8).unwrap(), "é\r\n");
        assert_eq!(read_file(file.path(), true, 35).unwrap(), "data:text/plain;base64,//7pAA0ACgA=");
        assert!(read_file(file.path(), true, 34).unwrap_err().to_string().contains("limit of 6 bytes"));
    }
}
