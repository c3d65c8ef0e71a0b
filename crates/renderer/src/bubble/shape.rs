//! A bubble's outline, tessellated by lyon.

use std::f32::consts::{FRAC_PI_2, PI};

use lyon::math::{Angle, Point, Transform, point, vector};
use lyon::path::Path;
use lyon::path::builder::WithSvg;
use lyon::path::path::BuilderImpl;
use lyon::tessellation::{
    BuffersBuilder, FillOptions, FillTessellator, FillVertex, StrokeOptions, StrokeTessellator, StrokeVertex,
    TessellationError, VertexBuffers,
};

use crate::instances::MeshVertex;

/// Half of the outline is covered by the fill.
pub(super) const OUTLINE_WIDTH: f32 = 4.0;
pub(super) const TAIL_HEIGHT: f32 = 12.0;
const CORNER_RADIUS: f32 = 16.0;
const OUTLINE_COLOR: [f32; 4] = [0.0, 0.0, 0.0, 0.15];
const FILL_COLOR: [f32; 4] = [1.0; 4];
/// The maximum distance between a curve and its line segments, in pixels.
const TOLERANCE: f32 = 0.02;

/// Everything that a bubble's background depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BubbleShape {
    /// The size without the outline and the tail, in stage units.
    pub(super) body_size: [f32; 2],
    pub(super) is_thought: bool,
    pub(super) has_tail_on_left: bool,
    /// Pixels per stage unit.
    pub(super) zoom: f32,
}

impl BubbleShape {
    /// Returns a triangle list of the outline and then the fill, for a texture of `size` pixels. They must be drawn
    /// without blending, since the outline's triangles overlap.
    pub(super) fn tessellate(&self, size: [u32; 2]) -> Result<Vec<MeshVertex>, TessellationError> {
        let (flip, shift) = if self.has_tail_on_left { (-1.0, self.body_size[0]) } else { (1.0, 0.0) };
        let to_clip_space = Transform::scale(flip, 1.0)
            .then_translate(vector(shift + OUTLINE_WIDTH / 2.0, OUTLINE_WIDTH / 2.0))
            .then_scale(2.0 * self.zoom / size[0] as f32, -2.0 * self.zoom / size[1] as f32)
            .then_translate(vector(-1.0, 1.0));
        let to_vertex =
            |position: Point, color| MeshVertex { position: to_clip_space.transform_point(position).to_array(), color };
        let (path, tolerance) = (self.build_path(), TOLERANCE / self.zoom);
        let mut mesh = VertexBuffers::<MeshVertex, u32>::new();
        StrokeTessellator::new().tessellate_path(
            &path,
            &StrokeOptions::tolerance(tolerance).with_line_width(OUTLINE_WIDTH),
            &mut BuffersBuilder::new(&mut mesh, |vertex: StrokeVertex| to_vertex(vertex.position(), OUTLINE_COLOR)),
        )?;
        FillTessellator::new().tessellate_path(
            &path,
            &FillOptions::non_zero().with_tolerance(tolerance),
            &mut BuffersBuilder::new(&mut mesh, |vertex: FillVertex| to_vertex(vertex.position(), FILL_COLOR)),
        )?;
        Ok(mesh.indices.iter().map(|&index| mesh.vertices[index as usize]).collect())
    }

    /// Returns the outline, clockwise from the bottom left corner, with the tail on the right.
    fn build_path(&self) -> Path {
        let ([width, height], radius) = (self.body_size, CORNER_RADIUS);
        let mut path = Path::svg_builder();
        let add_arc = |path: &mut WithSvg<BuilderImpl>, center, radius, sweep| {
            path.arc(center, vector(radius, radius), Angle::radians(sweep), Angle::zero());
        };
        for (start, center) in [
            (point(radius, height), point(radius, height - radius)),
            (point(0.0, radius), point(radius, radius)),
            (point(width - radius, 0.0), point(width - radius, radius)),
            (point(width, height - radius), point(width - radius, height - radius)),
        ] {
            if start.y == height {
                path.move_to(start)
            } else {
                path.line_to(start)
            };
            add_arc(&mut path, center, radius, FRAC_PI_2);
        }
        let from_tail = |x, y| point(width - radius + x, height + y);
        if self.is_thought {
            path.line_to(from_tail(-12.0, 0.0));
            add_arc(&mut path, from_tail(-16.0, 0.0), 4.0, PI);
            for (center, radius) in [(from_tail(-9.25, 7.25), 2.25), (from_tail(-1.5, 9.5), 1.5)] {
                path.close();
                path.move_to(center + vector(radius, 0.0));
                add_arc(&mut path, center, radius, 2.0 * PI);
            }
        } else {
            path.cubic_bezier_to(from_tail(0.0, 4.0), from_tail(4.0, 8.0), from_tail(4.0, 10.0));
            add_arc(&mut path, from_tail(2.0, 10.0), 2.0, FRAC_PI_2);
            path.cubic_bezier_to(from_tail(-1.0, 12.0), from_tail(-11.0, 8.0), from_tail(-16.0, 0.0));
        }
        path.close();
        path.build()
    }
}
