//! Measures and wraps text, and converts it to SVG. It goes through usvg for shaping, bidirectional text and font
//! fallback.

use std::sync::Arc;

use super::style::{Alignment, ScaledText, Text};
use super::wrap::wrap_text;
use crate::cache::SizedCache;
use crate::costume::Metrics;
use crate::error::CostumeError;
use crate::svg::{Document, ProjectFonts, convert_to_hex};

const FONT_SIZE: f64 = 24.0;
const LINE_HEIGHT: f64 = FONT_SIZE * 8.0 / 7.0;
const VERTICAL_PADDING: f64 = FONT_SIZE / 7.0;
/// The font size of a canvas whose font is invalid.
const INVALID_FONT_SIZE: f64 = 10.0;
const MAX_RASTER_PERCENT: f64 = 1000.0;
const RAINBOW_STOP_COUNT: u32 = 20;
/// usvg takes quadratic time in the length of a text element, so a line of more bytes than this is split into runs.
const MAX_RUN_LENGTH: usize = 512;

/// The widths of strings at [`FONT_SIZE`], by font family and string.
pub(crate) type WidthCache = SizedCache<(Arc<str>, String), f64>;

pub(crate) struct TextLayout {
    pub(crate) metrics: Metrics,
    lines: Vec<Line>,
}

struct Line {
    /// Each run, with its offset from `left`.
    runs: Vec<(String, f64)>,
    left: f64,
    width: f64,
}

impl TextLayout {
    pub(crate) fn line_count(&self) -> usize {
        self.lines.len()
    }
}

impl ScaledText {
    pub(crate) fn lay_out(&self, fonts: &ProjectFonts, widths: &mut WidthCache) -> TextLayout {
        let ScaledText { text, scale: [x_scale, y_scale] } = self;
        let (family, font_size) = resolve_font(text);
        let mut measure_run = |run: &str| {
            let key = (Arc::clone(&family), run.to_owned());
            let width = widths.get(key.clone()).unwrap_or_else(|| {
                let element = format!("<text>{}</text>", escape_text(run));
                let document = create_document(&element, &family, FONT_SIZE, fonts);
                widths.insert(key, document.map_or(0.0, |document| document.get_content_width()), run.len())
            });
            width * (font_size / FONT_SIZE)
        };
        let wrap_width = text.width / (x_scale / 100.0);
        let length = text.string.char_indices().nth(Text::MAX_LENGTH).map_or(text.string.len(), |(index, _)| index);
        let lines = wrap_text(&text.string[..length], |line| {
            wrap_width.is_nan() || split_runs(line).map(&mut measure_run).sum::<f64>() <= wrap_width
        });
        let align_line = |line: &str| {
            let (mut runs, mut width) = (Vec::new(), 0.0);
            for run in split_runs(line.trim_end()) {
                runs.push((run.to_owned(), width));
                width += measure_run(run);
            }
            let left = match text.alignment {
                Alignment::Left => 0.0,
                Alignment::Center => (wrap_width - width) / 2.0,
                Alignment::Right => wrap_width - width,
            };
            Line { runs, left, width }
        };
        let lines: Vec<_> = lines.into_iter().map(align_line).collect();

        let size = [wrap_width, lines.len() as f64 * LINE_HEIGHT + 2.0 * VERTICAL_PADDING];
        let size = size.map(|side| side + 2.0 * text.outline_width);
        let center = [size[0] / 2.0, FONT_SIZE * text.font_scale * 0.9 + VERTICAL_PADDING + text.outline_width];
        let center = [0, 1].map(|axis| center[axis] + text.center_offset[axis]);
        let metrics = Metrics::for_text(size, center, x_scale.max(*y_scale).min(MAX_RASTER_PERCENT) as f32);
        TextLayout { metrics, lines }
    }

    /// Returns the image of `layout`, in costume units from the top left.
    pub(crate) fn create_document(&self, layout: &TextLayout, fonts: &ProjectFonts) -> Result<Document, CostumeError> {
        let text = &self.text;
        let (outline_width, rainbow_stops) = (text.outline_width, text.rainbow_phase.map(format_rainbow_stops));
        let [color, outline_color] = [&text.color, &text.outline_color]
            .map(|color| convert_to_hex(&color.trim().to_lowercase()).unwrap_or_else(|| "#000".into()));
        let mut elements = String::new();
        for (index, Line { runs, left, width }) in layout.lines.iter().enumerate() {
            let (x, y) =
                (left + outline_width, VERTICAL_PADDING + index as f64 * LINE_HEIGHT + FONT_SIZE + outline_width);
            let format_line = |paint: &str| -> String {
                let format_run = |(run, offset): &(String, f64)| {
                    format!(r#"<text x="{}" y="{y}" {paint}>{}</text>"#, x + offset, escape_text(run))
                };
                runs.iter().map(format_run).collect()
            };
            if outline_width > 0.0 {
                elements += &format_line(&format!(
                    r#"fill="none" stroke="{outline_color}" stroke-width="{outline_width}" stroke-linejoin="round""#
                ));
            }
            elements += &match &rainbow_stops {
                Some(stops) => format!(
                    r#"<linearGradient id="g{index}" gradientUnits="userSpaceOnUse" x1="{x}" x2="{}">{stops}</linearGradient>{}"#,
                    x + width,
                    format_line(&format!(r#"fill="url(#g{index})""#))
                ),
                None => format_line(&format!(r#"fill="{color}""#)),
            };
        }
        let (family, font_size) = resolve_font(text);
        create_document(&elements, &family, font_size, fonts)
    }
}

/// Splits `line` into runs of at most [`MAX_RUN_LENGTH`] bytes, after a space where there is one.
fn split_runs(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let limit = line.floor_char_boundary(MAX_RUN_LENGTH);
        let last_space = line[..limit].rfind(' ').filter(|_| limit < line.len());
        let run;
        (run, line) = line.split_at(last_space.map_or(limit, |index| index + 1));
        (!run.is_empty()).then_some(run)
    })
}

/// Returns the escaped list of families, and the font size, that a canvas would use for `text`.
fn resolve_font(text: &Text) -> (Arc<str>, f64) {
    let family = format!("{}, sans-serif", text.font_family);
    let is_valid = |name: &str| {
        let is_identifier = |word: &str| {
            !word.starts_with(|character: char| character.is_ascii_digit())
                && word
                    .chars()
                    .all(|character| character.is_alphanumeric() || "-_".contains(character) || !character.is_ascii())
        };
        name.contains(['"', '\'']) || (!name.trim().is_empty() && name.split_whitespace().all(is_identifier))
    };
    if family.split(',').all(is_valid) {
        (escape_text(&family).into(), FONT_SIZE * text.font_scale)
    } else {
        ("sans-serif".into(), INVALID_FONT_SIZE)
    }
}

fn create_document(
    elements: &str,
    family: &str,
    font_size: f64,
    fonts: &ProjectFonts,
) -> Result<Document, CostumeError> {
    let markup = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1" font-family="{family}" font-size="{font_size}"
        xml:space="preserve">{elements}</svg>"#
    );
    Document::parse_generated(&markup, fonts)
}

fn format_rainbow_stops(phase: f64) -> String {
    let format_stop = |index| {
        let offset = f64::from(index) / f64::from(RAINBOW_STOP_COUNT);
        let [red, green, blue] = [0.0, 2.0, 1.0].map(|third| {
            let sixths = (offset - phase + third / 3.0).rem_euclid(1.0) * 6.0;
            (((sixths - 3.0).abs() - 1.0).clamp(0.0, 1.0) * 255.0) as u8
        });
        format!(r#"<stop offset="{offset}" stop-color="rgb({red},{green},{blue})"/>"#)
    };
    (0..RAINBOW_STOP_COUNT).map(format_stop).collect()
}

/// Escapes `text` for an XML element or attribute. A character that XML forbids becomes a space.
pub fn escape_text(text: &str) -> String {
    let is_forbidden = |character: char| character < ' ' || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
