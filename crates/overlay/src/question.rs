//! The input box of `ask and wait`.

use egui::{Align2, Color32, EventFilter, Frame, Id, Key, Rect, Sense, TextEdit, Vec2, pos2, vec2};
use scratch_runtime::Input;

use crate::canvas::{ACCENT_COLOR, OverlayCanvas, Style, TEXT_COLOR};

const MARGIN: f32 = 8.0;
const PADDING: f32 = 14.0;
const FIELD_HEIGHT: f32 = 32.0;

/// Draws the box. `answer` holds the typed text, or `None` if `question` is new.
pub(crate) fn show(canvas: &mut OverlayCanvas, question: &str, answer: &mut Option<String>) {
    let width = canvas.stage.x - 2.0 * (MARGIN + PADDING);
    let corner = pos2(MARGIN + PADDING, canvas.stage.y - MARGIN - PADDING - FIELD_HEIGHT);
    let field = Rect::from_min_size(corner, vec2(width, FIELD_HEIGHT));
    let label = canvas.layout_paragraph(question, Style::LABEL, width);
    let content = field.with_min_y(field.top() - if question.is_empty() { 0.0 } else { label.size.y + MARGIN });
    canvas.draw_panel(content.expand(PADDING), 8.0, Color32::WHITE);
    canvas.draw_text(label, Align2::LEFT_TOP, content);
    canvas.fill_outlined(field, FIELD_HEIGHT / 2.0, Color32::WHITE);

    let (line, button) = field.split_left_right_at_x(field.right() - FIELD_HEIGHT);
    let id = Id::unique("answer");
    if answer.is_none() {
        canvas.ui.memory_mut(|memory| memory.request_focus(id));
    }
    let editor = TextEdit::singleline(answer.get_or_insert_default())
        .id(id)
        .event_filter(EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true })
        .font(canvas.get_font(Style::VALUE))
        .text_color(TEXT_COLOR)
        .frame(Frame::NONE)
        .align(Align2::LEFT_CENTER)
        .return_key(None)
        .desired_width(f32::INFINITY);
    let rect_on_screen = canvas.to_screen(line.with_min_x(line.left() + 12.0));
    canvas.ui.place(rect_on_screen, editor);

    if show_submit_button(canvas, button.shrink(3.0)) || canvas.ui.input(|input| input.key_pressed(Key::Enter)) {
        canvas.inputs.push(Input::Answer(answer.take().unwrap_or_default()));
    }
}

/// Draws the submit button, and returns whether it was clicked.
fn show_submit_button(canvas: &OverlayCanvas, rect: Rect) -> bool {
    canvas.fill(rect, rect.height() / 2.0, ACCENT_COLOR);
    let tick = [vec2(0.28, 0.52), vec2(0.44, 0.68), vec2(0.72, 0.36)];
    let tick = tick.map(|fraction: Vec2| canvas.to_screen(rect).lerp_inside(fraction));
    canvas.painter.line(tick.to_vec(), (2.5 * canvas.scale, Color32::WHITE));
    canvas.interact(rect, Id::unique("submit"), Sense::CLICK).0.clicked()
}
