//! Paints a usvg tree. Shapes with a colour or a gradient use [`coverage`], whose edge pixels are closer to
//! Chromium's than those of resvg's supersampling. resvg paints everything else.

use resvg::tiny_skia::{self, Mask, PathStroker, PixmapMut, Shader, Transform};
use resvg::usvg::{self, Node, Paint};

use super::bounding_box::get_font_scale;
use super::coverage;
use crate::bitmap::BitmapFile;
use crate::image_buffer::blend;

pub(super) fn paint_tree(tree: &usvg::Tree, transform: Transform, pixmap: PixmapMut) {
    Painter { pixmap, mask: None }.draw_group(tree.root(), transform);
}

/// Returns whether `node` has coordinates so large that tiny-skia's clipping would abort the process.
fn exceeds_coordinate_limit(node: &Node, transform: Transform) -> bool {
    const MAX_COORDINATE: f32 = (1 << 22) as f32;
    let check_children = |group: &usvg::Group| {
        group.children().iter().any(|child| exceeds_coordinate_limit(child, transform.pre_concat(group.transform())))
    };
    let mut exceeds_limit = match node {
        Node::Group(group) => check_children(group),
        Node::Text(text) => check_children(text.flattened()),
        _ => node.stroke_bounding_box().and_then(|rect| rect.transform(transform)).is_none_or(|rect| {
            [rect.left(), rect.top(), rect.right(), rect.bottom()].iter().any(|edge| edge.abs() > MAX_COORDINATE)
        }),
    };
    node.subroots(|root| exceeds_limit |= check_children(root));
    exceeds_limit
}

struct Painter<'a> {
    pixmap: PixmapMut<'a>,
    /// All zero between uses.
    mask: Option<Mask>,
}

/// How an outline is filled.
struct FillStyle<'a> {
    paint: &'a Paint,
    opacity: usvg::Opacity,
    even_odd: bool,
}

impl Painter<'_> {
    fn draw_group(&mut self, group: &usvg::Group, parent: Transform) {
        let transform = parent.pre_concat(group.transform());
        for node in group.children() {
            self.draw_node(node, transform);
        }
    }

    fn draw_node(&mut self, node: &Node, transform: Transform) {
        match node {
            Node::Group(group) if !group.should_isolate() => self.draw_group(group, transform),
            Node::Path(path) if has_simple_paint(path) => self.draw_path(path, transform),
            Node::Text(text) => self.draw_text(text, transform),
            Node::Image(image) if self.draw_upright_bitmap(image, transform).is_some() => {}
            _ => {
                // `render_node` moves the node to the origin, which this undoes.
                if let Some(bounds) =
                    node.abs_layer_bounding_box().filter(|_| !exceeds_coordinate_limit(node, transform))
                {
                    let transform = transform.pre_translate(bounds.x(), bounds.y());
                    resvg::render_node(node, transform, &mut self.pixmap);
                }
            }
        }
    }

    /// Draws `text`, snapping each horizontal baseline to a pixel as browsers do.
    fn draw_text(&mut self, text: &usvg::Text, transform: Transform) {
        let outlines = text.flattened().children();
        let spans = text.layouted().iter();
        let baselines = spans.filter_map(|span| Some(span.positioned_glyphs.first()?.transform().ty));
        if transform.has_skew() || baselines.clone().count() != outlines.len() {
            return self.draw_group(text.flattened(), transform);
        }
        // Chromium first truncates a baseline to 1/64 pixel. That matters in Scratch 2's, which lie on half pixels.
        let layout_scale = get_font_scale(text) * 64.0;
        for (outline, baseline) in outlines.iter().zip(baselines) {
            let truncated = (baseline * layout_scale).trunc() / layout_scale;
            let [y, truncated_y] = [baseline, truncated].map(|baseline| baseline * transform.sy + transform.ty);
            self.draw_node(outline, transform.post_translate(0.0, truncated_y.round() - y));
        }
    }

    /// Draws an embedded bitmap with nearest-neighbour sampling, or returns `None` if it is rotated or not a bitmap.
    /// Scratch 2's bitmaps lie on half pixels, where a pixel takes the texel just above and left of its centre.
    fn draw_upright_bitmap(&mut self, image: &usvg::Image, transform: Transform) -> Option<()> {
        let usvg::ImageKind::PNG(bytes) = image.kind() else {
            return None;
        };
        if transform.has_skew() || !image.is_visible() {
            return None;
        }
        let size = [image.size().width(), image.size().height()].map(|side| side as u32);
        let texels = BitmapFile::open(bytes, u64::MAX).ok()?.decode_resized(size).ok()?;
        // Yields each pixel along an axis that the bitmap overlaps, with its texel and its coverage.
        let sources = |count: u32, shift: f32, scale: f32, texel_count: u32| {
            let (start, scale) = (f64::from(shift), f64::from(scale));
            let end = start + scale * f64::from(texel_count);
            (0..count).filter_map(move |index| {
                let position = f64::from(index);
                let coverage = start.max(end).min(position + 1.0) - start.min(end).max(position);
                let texel = (((position + 0.4999 - start) / scale) as u32).min(texel_count - 1);
                (coverage > 0.0).then_some((index as usize, texel, coverage as f32))
            })
        };
        let (width, height) = (self.pixmap.width(), self.pixmap.height());
        let columns: Vec<_> = sources(width, transform.tx, transform.sx, size[0]).collect();
        let pixels = self.pixmap.data_mut().as_chunks_mut().0;
        for (y, source_y, y_coverage) in sources(height, transform.ty, transform.sy, size[1]) {
            let (row, source) = (&mut pixels[y * width as usize..], texels.row(source_y));
            for &(x, source_x, x_coverage) in &columns {
                let texel = source[source_x as usize];
                blend(&mut row[x], texel.map(|c| f32::from(c) * x_coverage * y_coverage));
            }
        }
        Some(())
    }

    fn draw_path(&mut self, path: &usvg::Path, transform: Transform) {
        if let Some(fill) = path.fill() {
            let fill_style = FillStyle {
                paint: fill.paint(),
                opacity: fill.opacity(),
                even_odd: fill.rule() == usvg::FillRule::EvenOdd,
            };
            self.draw_fill(path.data().clone(), &fill_style, transform);
        }
        if let Some(stroke) = path.stroke() {
            self.draw_stroke(path.data(), stroke, transform);
        }
    }

    fn draw_stroke(&mut self, path: &tiny_skia::Path, stroke: &usvg::Stroke, transform: Transform) -> Option<()> {
        let style = stroke.to_tiny_skia();
        let fill_style = FillStyle { paint: stroke.paint(), opacity: stroke.opacity(), even_odd: false };
        let resolution = PathStroker::compute_resolution_scale(&transform);
        if style.width * resolution <= 1.0 {
            // tiny-skia draws hairlines as Chromium does.
            let paint = fill_style.to_tiny_skia()?;
            self.pixmap.stroke_path(path, &paint, &style, transform, None);
            return Some(());
        }
        let outline = match &style.dash {
            Some(dash) => path.dash(dash, resolution)?.stroke(&style, resolution),
            None => path.stroke(&style, resolution),
        };
        self.draw_fill(outline?, &fill_style, transform)
    }

    fn draw_fill(&mut self, path: tiny_skia::Path, fill_style: &FillStyle, transform: Transform) -> Option<()> {
        let path = path.transform(transform)?;
        let size = [self.pixmap.width(), self.pixmap.height()];
        let width = size[0] as usize;
        if let Paint::Color(color) = fill_style.paint {
            let opaque = [color.red, color.green, color.blue, 255];
            let pixels = self.pixmap.data_mut().as_chunks_mut().0;
            coverage::scan_path(&path, fill_style.even_odd, size, |y, columns, coverage| {
                let run = &mut pixels[y as usize * width..][columns];
                let opacity = f32::from(coverage) / 255.0 * fill_style.opacity.get();
                if opacity == 1.0 {
                    run.fill(opaque);
                } else {
                    let color = opaque.map(|channel| f32::from(channel) * opacity);
                    run.iter_mut().for_each(|pixel| blend(pixel, color));
                }
            });
            return Some(());
        }

        let mut paint = fill_style.to_tiny_skia()?;
        paint.shader.transform(transform);
        paint.anti_alias = false;
        let image_rect = tiny_skia::Rect::from_xywh(0.0, 0.0, size[0] as f32, size[1] as f32)?;
        let area = path.bounds().outset(1.0, 1.0)?.intersect(&image_rect)?;
        let mut mask = self.mask.take().or_else(|| Mask::new(size[0], size[1]))?;
        coverage::scan_path(&path, fill_style.even_odd, size, |y, columns, coverage| {
            mask.data_mut()[y as usize * width..][columns].fill(coverage);
        });
        self.pixmap.fill_rect(area, &paint, Transform::identity(), Some(&mask));
        mask.data_mut()[area.top() as usize * width..area.bottom() as usize * width].fill(0);
        self.mask = Some(mask);
        Some(())
    }
}

fn has_simple_paint(path: &usvg::Path) -> bool {
    let paints = [path.fill().map(usvg::Fill::paint), path.stroke().map(usvg::Stroke::paint)];
    path.is_visible()
        && path.rendering_mode().use_shape_antialiasing()
        && path.paint_order() == usvg::PaintOrder::FillAndStroke
        && !paints.iter().any(|paint| matches!(paint, Some(Paint::Pattern(_))))
}

impl FillStyle<'_> {
    fn to_tiny_skia(&self) -> Option<tiny_skia::Paint<'static>> {
        let color = |color: usvg::Color, opacity: usvg::Opacity| {
            tiny_skia::Color::from_rgba8(color.red, color.green, color.blue, opacity.to_u8())
        };
        let stops = |gradient: &usvg::BaseGradient| {
            let convert = |stop: &usvg::Stop| {
                let color = color(stop.color(), stop.opacity() * self.opacity);
                tiny_skia::GradientStop::new(stop.offset().get(), color)
            };
            gradient.stops().iter().map(convert).collect()
        };
        let spread = |gradient: &usvg::BaseGradient| match gradient.spread_method() {
            usvg::SpreadMethod::Pad => tiny_skia::SpreadMode::Pad,
            usvg::SpreadMethod::Reflect => tiny_skia::SpreadMode::Reflect,
            usvg::SpreadMethod::Repeat => tiny_skia::SpreadMode::Repeat,
        };
        let shader = match self.paint {
            Paint::Color(solid) => Shader::SolidColor(color(*solid, self.opacity)),
            Paint::LinearGradient(g) => tiny_skia::LinearGradient::new(
                (g.x1(), g.y1()).into(),
                (g.x2(), g.y2()).into(),
                stops(g),
                spread(g),
                g.transform(),
            )?,
            Paint::RadialGradient(g) => tiny_skia::RadialGradient::new(
                (g.fx(), g.fy()).into(),
                g.fr().get(),
                (g.cx(), g.cy()).into(),
                g.r().get(),
                stops(g),
                spread(g),
                g.transform(),
            )?,
            Paint::Pattern(_) => return None,
        };
        Some(tiny_skia::Paint { shader, ..Default::default() })
    }
}
