//! The pages that the window shows instead of a stage.

use std::time::{Duration, Instant};

use egui::{Align, Color32, Layout, ProgressBar, Rect, RichText, Ui, UiBuilder};

use crate::toolbar::TEXT_COLOR;

/// Progress is shown only after this delay, so that a fast load does not flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);
const MAX_ERROR_CHARACTERS: usize = 1000;

pub enum Page {
    Welcome,
    Loading { name: String, step: &'static str, progress: f32, since: Instant },
    Failed(String),
}

impl Page {
    /// Draws the page in `area`, and returns whether the open button was clicked.
    pub fn show(&self, ui: &mut Ui, area: Rect, opens_files: bool) -> bool {
        let column = area.shrink(24.0).with_min_y(area.top() + area.height() / 4.0);
        let builder = UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Center));
        let ui = &mut ui.new_child(builder);
        ui.spacing_mut().item_spacing.y = 14.0;
        ui.spacing_mut().button_padding = egui::vec2(14.0, 8.0);
        let text = |text: &str, size| RichText::new(text).size(size).color(TEXT_COLOR);
        match self {
            Self::Welcome if opens_files => drop(ui.label(text("pounce plays Scratch projects", 22.0))),
            Self::Welcome => {}
            Self::Loading { name, step, progress, since } => {
                ui.ctx().request_repaint_after(PROGRESS_DELAY);
                if since.elapsed() >= PROGRESS_DELAY {
                    ui.label(text(name, 22.0));
                    ui.add(ProgressBar::new(*progress).desired_width(column.width().min(280.0)).desired_height(8.0));
                    ui.label(text(&format!("{step} ({} s)", since.elapsed().as_secs()), 14.0));
                }
                return false;
            }
            Self::Failed(message) => {
                ui.label(text("This project cannot run", 22.0).color(Color32::from_rgb(0xC0, 0x30, 0x30)));
                ui.label(text(&message.chars().take(MAX_ERROR_CHARACTERS).collect::<String>(), 14.0));
            }
        }
        opens_files && {
            let open = ui.button(text("Open a project…", 16.0));
            ui.label(text("or drop an .sb3 file here", 14.0));
            open.clicked()
        }
    }
}
