//! Lays out and rasterises a bubble's text. It goes through resvg for shaping, bidirectional text and font fallback.

use resvg::{tiny_skia, usvg};
use scratch_stage::{Fonts, escape_text, wrap_text};

const MAX_LINE_WIDTH: f64 = 170.0;
const MIN_TEXT_WIDTH: f64 = 50.0;
const LINE_HEIGHT: f64 = 16.0;
const FIRST_BASELINE: f64 = 22.6;
const PADDING: f64 = 10.0;

pub(super) struct TextLayout {
    lines: Vec<String>,
    /// The size with padding, in stage units.
    pub(super) size: [f64; 2],
}

impl TextLayout {
    pub(super) fn new(text: &str) -> TextLayout {
        let lines = wrap_text(text, |line| measure_width(line) <= MAX_LINE_WIDTH);
        let lines: Vec<_> = lines.into_iter().map(str::to_owned).collect();
        let width = lines.iter().map(|line| measure_width(line)).fold(MIN_TEXT_WIDTH, f64::max);
        TextLayout { size: [width, LINE_HEIGHT * lines.len() as f64].map(|side| side + 2.0 * PADDING), lines }
    }

    /// Draws the text into an image of `size` pixels, `inset` stage units from its top left.
    pub(super) fn rasterize(&self, size: [u32; 2], zoom: f64, inset: f32) -> Option<tiny_skia::Pixmap> {
        let elements = (0..).zip(&self.lines).map(|(index, line)| {
            // Browsers snap a baseline to a pixel.
            let baseline = (FIRST_BASELINE + LINE_HEIGHT * f64::from(index)) * zoom;
            format_text_element(line, baseline.round() / zoom)
        });
        let transform = tiny_skia::Transform::from_scale(zoom as f32, zoom as f32).pre_translate(inset, inset);
        let mut pixmap = tiny_skia::Pixmap::new(size[0], size[1])?;
        resvg::render(&parse_elements(&elements.collect::<String>())?, transform, &mut pixmap.as_mut());
        Some(pixmap)
    }
}

fn measure_width(line: &str) -> f64 {
    let bounds = parse_elements(&format_text_element(line, 0.0)).and_then(|tree| tree.root().bounding_box());
    bounds.map_or(0.0, |bounds| bounds.width().into())
}

fn format_text_element(line: &str, baseline: f64) -> String {
    let escaped = escape_text(line);
    format!(
        r##"<text x="{PADDING}" y="{baseline}" font-family="Helvetica, sans-serif" font-size="14"
        fill="#575e75" xml:space="preserve">{escaped}</text>"##
    )
}

fn parse_elements(elements: &str) -> Option<usvg::Tree> {
    let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1">{elements}</svg>"#);
    let resolvers = usvg::Resolvers { font: &Fonts, ..Default::default() };
    usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).ok()
}
