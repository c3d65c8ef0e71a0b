//! The dialogs that cover the stage, in which the user consents to what a project asks for.

use std::collections::VecDeque;
use std::mem::discriminant;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align, Button, Color32, Frame, Key, Layout, Rect, RichText, ScrollArea, TextEdit, Ui, UiBuilder, vec2};
use scratch_runtime::Prompt;
use url::Url;

use crate::file_dialog::sanitize_file_name;
use crate::toolbar::TEXT_COLOR;

/// Consent is disabled for this long, so that a click that was meant for the stage cannot give it.
const CONSENT_DELAY: Duration = Duration::from_millis(500);
const MAX_DETAIL_CHARACTERS: usize = 2000;
const PANEL_SIZE: egui::Vec2 = vec2(400.0, 180.0);
const BUTTON_SIZE: egui::Vec2 = vec2(96.0, 30.0);
const ACCENT_COLOR: Color32 = Color32::from_rgb(0x85, 0x5C, 0xD6);

pub enum Modal {
    Prompt(Arc<Prompt>),
    OpenLink(Url),
    WriteClipboard(String),
    Close,
}

impl Modal {
    /// Returns the heading, the project's own text, and the label of the button that accepts.
    fn describe(&self) -> (String, String, &'static str) {
        let truncate = |text: &str| text.chars().take(MAX_DETAIL_CHARACTERS).collect();
        let (heading, detail, label) = match self {
            Self::Prompt(prompt) => match &**prompt {
                Prompt::OpenFile { accept, .. } => {
                    ("Choose or drop a file for the project", truncate(accept), "Choose…")
                }
                Prompt::SaveFile { name, contents } => {
                    let detail = format!("{} ({} bytes)", sanitize_file_name(name), contents.len());
                    ("Save a file from the project?", detail, "Save…")
                }
                Prompt::ReadClipboard => {
                    ("Let the project read the clipboard?", "This lasts until it is closed.".into(), "Allow")
                }
                Prompt::Alert(text) | Prompt::Confirm(text) | Prompt::Text(text) => {
                    ("The project says", truncate(text), "OK")
                }
            },
            Self::OpenLink(url) => {
                return (
                    format!("Open {} in your browser?", url.host_str().unwrap_or_default()),
                    url.to_string(),
                    "Open",
                );
            }
            Self::WriteClipboard(text) => ("Let the project copy to the clipboard?", truncate(text), "Allow"),
            Self::Close => ("Close the project?", "It may have unsaved changes.".into(), "Close"),
        };
        (heading.to_owned(), detail, label)
    }
}

/// At most one modal of each kind. The first is shown.
#[derive(Default)]
pub struct Modals {
    queue: VecDeque<Modal>,
    /// When the first was first drawn.
    show_time: Option<Instant>,
    /// What the user has typed for a [`Prompt::Text`].
    pub typed_text: String,
}

impl Modals {
    pub fn first(&self) -> Option<&Modal> {
        self.queue.front()
    }

    /// Adds `modal`, unless one of its kind is pending: a link must not change under the pointer.
    pub fn push(&mut self, modal: Modal) {
        match self.queue.iter_mut().find(|other| discriminant(*other) == discriminant(&modal)) {
            Some(pending @ Modal::WriteClipboard(_)) => *pending = modal,
            Some(_) => {}
            None if matches!(modal, Modal::Close) => {
                self.show_time = None;
                self.queue.push_front(modal);
            }
            None => self.queue.push_back(modal),
        }
    }

    pub fn pop(&mut self) -> Option<Modal> {
        self.show_time = None;
        self.queue.pop_front()
    }

    pub fn remove_prompt(&mut self) {
        self.show_time.take_if(|_| matches!(self.queue.front(), Some(Modal::Prompt(_))));
        self.queue.retain(|modal| !matches!(modal, Modal::Prompt(_)));
        self.typed_text.clear();
    }

    /// Draws the first modal over `area`. Returns whether it was accepted, if the user has decided.
    pub fn show(&mut self, ui: &mut Ui, area: Rect) -> Option<bool> {
        let modal = self.queue.front()?;
        let prompt = if let Modal::Prompt(prompt) = modal { Some(&**prompt) } else { None };
        let remaining_delay = CONSENT_DELAY.checked_sub(self.show_time.get_or_insert_with(Instant::now).elapsed());
        remaining_delay.inspect(|&delay| ui.ctx().request_repaint_after(delay));
        let panel = Rect::from_center_size(area.center(), PANEL_SIZE.min(area.size()));
        ui.painter().rect_filled(area, 0.0, Color32::from_black_alpha(128));
        ui.painter().add(Frame::new().fill(Color32::WHITE).corner_radius(8).paint(panel));

        let (heading, detail, accept_label) = modal.describe();
        let text = |text: &str, size| RichText::new(text).size(size).color(TEXT_COLOR);
        let content = panel.shrink(16.0);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(content).layout(Layout::bottom_up(Align::Min)));
        ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
        let show_buttons = |ui: &mut Ui| {
            let accept = Button::new(text(accept_label, 14.0).color(Color32::WHITE)).fill(ACCENT_COLOR);
            let is_accepted = ui.add_enabled(remaining_delay.is_none(), accept.min_size(BUTTON_SIZE)).clicked();
            let is_cancelled = !matches!(prompt, Some(Prompt::Alert(_)))
                && ui.add(Button::new(text("Cancel", 14.0)).min_size(BUTTON_SIZE)).clicked();
            (is_accepted || is_cancelled).then_some(is_accepted)
        };
        let row_size = vec2(content.width(), BUTTON_SIZE.y);
        let mut decision =
            ui.allocate_ui_with_layout(row_size, Layout::right_to_left(Align::Center), show_buttons).inner;
        if let Some(Prompt::Text(_)) = prompt {
            ui.add(TextEdit::singleline(&mut self.typed_text).desired_width(f32::INFINITY)).request_focus();
            decision = decision.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(true));
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.label(text(&heading, 17.0));
            ScrollArea::vertical()
                .min_scrolled_height(0.0)
                .auto_shrink(false)
                .show(ui, |ui| ui.label(text(&detail, 14.0)));
        });
        decision
    }
}
