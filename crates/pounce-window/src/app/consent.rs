//! Acts on a project's prompts, links and clipboard requests once the user has consented.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use scratch_runtime::{DeviceEvent, Input, Prompt};
use url::Url;

use super::App;
use crate::channel::{Choice, Request};
use crate::modal::{Modal, Modals};

/// A longer link cannot be reviewed.
const MAX_LINK_LENGTH: usize = 8192;

/// The state that is reset when another project is loaded.
#[derive(Default)]
pub struct Consent {
    pub modals: Modals,
    /// The user's decisions, once they are made.
    may_read_clipboard: Option<bool>,
    may_write_clipboard: Option<bool>,
    /// Whether the project receives the shortcuts for copying and pasting.
    pub is_clipboard_subscribed: bool,
    pub confirms_close: bool,
}

impl App {
    pub(super) fn has_modal(&self) -> bool {
        self.consent.modals.first().is_some()
    }

    fn push_modal(&mut self, modal: Modal) {
        self.consent.modals.push(modal);
        self.release_controls();
        self.window.request_redraw();
    }

    pub(super) fn show_prompt(&mut self, prompt: Option<Arc<Prompt>>) {
        if self.has_modal() {
            self.consent.modals.remove_prompt();
            self.window.request_redraw();
        }
        let Some(prompt) = prompt else { return };
        match (&*prompt, self.consent.may_read_clipboard) {
            (Prompt::ReadClipboard, Some(is_allowed)) => return self.reply(prompt, is_allowed),
            (Prompt::OpenFile { opens_selector: true, .. }, _) => self.open_file_dialog(Some(Arc::clone(&prompt))),
            _ => {}
        }
        self.push_modal(Modal::Prompt(prompt));
    }

    /// Ignores a `link` that could start a program other than the browser.
    pub(super) fn offer_link(&mut self, link: &str) {
        match Url::parse(link) {
            Ok(url) if ["http", "https"].contains(&url.scheme()) && link.len() <= MAX_LINK_LENGTH => {
                self.push_modal(Modal::OpenLink(url));
            }
            _ => self.show_notice("The project tried to open a link that is too long, or is not a web address.".into()),
        }
    }

    pub(super) fn write_clipboard(&mut self, text: String) {
        match self.consent.may_write_clipboard {
            Some(true) if self.window.has_focus() => self.widget_input.set_clipboard_text(text),
            Some(_) => {}
            None => self.push_modal(Modal::WriteClipboard(text)),
        }
    }

    /// Passes the shortcut Ctrl+`character` to a project that has subscribed to the clipboard.
    pub(super) fn forward_clipboard_shortcut(&mut self, character: &str) {
        let event = match character {
            "c" if self.consent.is_clipboard_subscribed => DeviceEvent::Copy,
            "v" if self.consent.is_clipboard_subscribed => {
                DeviceEvent::Paste(self.widget_input.clipboard_text().unwrap_or_default())
            }
            _ => return,
        };
        self.send_inputs([Input::Device(event)]);
    }

    /// Closes the window, or first asks for confirmation. A second request closes it in any case.
    pub(super) fn request_close(&mut self, is_from_user: bool) {
        let is_confirming = matches!(self.consent.modals.first(), Some(Modal::Close));
        if self.consent.confirms_close && !(is_confirming && is_from_user) {
            self.push_modal(Modal::Close);
        } else {
            self.is_closing = true;
        }
    }

    /// Gives `path` to the open prompt, or else opens it as a project.
    pub(super) fn drop_file(&self, path: &Path) {
        match self.consent.modals.first() {
            Some(Modal::Prompt(prompt)) if matches!(**prompt, Prompt::OpenFile { .. }) => {
                self.remote.send(Request::Reply(Arc::clone(prompt), Choice::File(path.to_owned())));
            }
            _ if self.options.opens_files => self.remote.send(Request::Open(path.to_owned())),
            _ => {}
        }
    }

    /// Acts on the user's decision in the first modal.
    pub(super) fn decide(&mut self, is_accepted: bool) {
        self.window.request_redraw();
        // The project thread closes a prompt, once its file has been read or written.
        if let Some(Modal::Prompt(prompt)) = self.consent.modals.first() {
            return self.reply(Arc::clone(prompt), is_accepted);
        }
        match self.consent.modals.pop() {
            // A browser in a terminal does not return until it exits.
            Some(Modal::OpenLink(url)) if is_accepted => drop(std::thread::spawn(move || {
                webbrowser::open(url.as_str())
                    .or_else(|error| writeln!(std::io::stderr(), "warning: cannot open {url}: {error}"))
            })),
            Some(Modal::WriteClipboard(text)) => {
                self.consent.may_write_clipboard = Some(is_accepted);
                self.write_clipboard(text);
            }
            Some(Modal::Close) => self.is_closing = is_accepted,
            _ => {}
        }
    }

    fn reply(&mut self, prompt: Arc<Prompt>, is_accepted: bool) {
        if *prompt == Prompt::ReadClipboard {
            self.consent.may_read_clipboard = Some(is_accepted);
        }
        let choice = match *prompt {
            _ if !is_accepted => Choice::Cancel,
            Prompt::OpenFile { .. } | Prompt::SaveFile { .. } => return self.open_file_dialog(Some(prompt)),
            // What the user copies while working in another window is not for the project.
            Prompt::ReadClipboard if !self.window.has_focus() => Choice::Cancel,
            Prompt::ReadClipboard => Choice::Text(self.widget_input.clipboard_text().unwrap_or_default()),
            Prompt::Alert(_) | Prompt::Confirm(_) | Prompt::Text(_) => {
                Choice::Text(self.consent.modals.typed_text.clone())
            }
        };
        self.remote.send(Request::Reply(prompt, choice));
    }
}
