//! The system's file dialogs.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use scratch_runtime::Prompt;
use winit::event_loop::EventLoopProxy;

use crate::channel::{Choice, PlayerHandle, Request, Update};

const UNAVAILABLE_MESSAGE: &str =
    "No file dialog is available. Install xdg-desktop-portal or zenity. A file to open can be dropped on the window.";

/// `rfd` returns `None` both for a cancelled dialog and for one that could not open. No user cancels this quickly.
const MIN_CANCEL_DELAY: Duration = Duration::from_millis(500);
const MAX_NAME_LENGTH: usize = 100;

/// Shows the dialog for `prompt`, or else for a project, on a new thread. Sends the choice to `remote`, and reports a
/// failure to `window`.
pub fn spawn_file_dialog(
    prompt: Option<Arc<Prompt>>,
    remote: PlayerHandle,
    window: EventLoopProxy<Update>,
) -> JoinHandle<()> {
    std::thread::spawn(move || {
        let start_time = Instant::now();
        match (choose_path(prompt.as_deref()), prompt) {
            (None, _) if cfg!(not(any(windows, target_os = "macos"))) && start_time.elapsed() < MIN_CANCEL_DELAY => {
                writeln!(std::io::stderr(), "warning: {UNAVAILABLE_MESSAGE}").ok();
                window.send_event(Update::Notice(UNAVAILABLE_MESSAGE.into())).ok();
            }
            (path, Some(prompt)) => remote.send(Request::Reply(prompt, path.map_or(Choice::Cancel, Choice::File))),
            (Some(path), None) => remote.send(Request::Open(path)),
            (None, None) => {}
        }
    })
}

fn choose_path(prompt: Option<&Prompt>) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new();
    match prompt {
        Some(Prompt::SaveFile { name, .. }) => dialog.set_file_name(sanitize_file_name(name)).save_file(),
        Some(Prompt::OpenFile { accept, .. }) if let Some(extensions) = parse_extensions(accept) => {
            dialog.add_filter("Accepted files", &extensions).add_filter("All files", &["*"]).pick_file()
        }
        Some(_) => dialog.pick_file(),
        None => dialog.add_filter("Scratch projects", &["sb3", "sb2", "html", "htm", "zip", "json"]).pick_file(),
    }
}

/// Returns a project's `name` for a file as one portable path component, which is neither hidden nor an option.
pub fn sanitize_file_name(name: &str) -> String {
    let is_allowed = |character: char| character.is_alphanumeric() || " !#$%&'()+,-.;=@[]^_{}~".contains(character);
    let name = name.replace(|character| !is_allowed(character), "_");
    let start = name.char_indices().nth_back(MAX_NAME_LENGTH).map_or(0, |(index, _)| index);
    let name = name[start..].trim_matches([' ', '.', '-']);
    if name.is_empty() { "download" } else { name }.to_owned()
}

/// Returns the extensions in `accept`, or `None` if it has anything else, such as a media type.
fn parse_extensions(accept: &str) -> Option<Vec<&str>> {
    let is_plain =
        |extension: &&str| extension.split('.').all(|part| !part.is_empty() && part.chars().all(char::is_alphanumeric));
    accept.split(',').map(|item| item.trim().strip_prefix('.').filter(is_plain)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_one_visible_component() {
        let names = ["é save (1).txt", "../../.bashrc", "C:\\a\n\u{202E}b", "--help", ".", ""];
        let expected = ["é save (1).txt", "_.._.bashrc", "C__a__b", "help", "download", "download"];
        assert_eq!(names.map(sanitize_file_name), expected);
        assert!(sanitize_file_name(&("a".repeat(9000) + ".txt")).ends_with("a.txt"));
    }

    #[test]
    fn only_extensions_become_a_filter() {
        assert_eq!(parse_extensions(".txt, .tar.gz"), Some(vec!["txt", "tar.gz"]));
        assert_eq!(["", ".", "image/*", ".txt,.a|b"].map(parse_extensions), [const { None }; 4]);
    }
}
