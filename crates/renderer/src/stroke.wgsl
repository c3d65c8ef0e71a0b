// Draws pen strokes: one rectangle each, whose fragments compute their distance from the segment.

struct Stroke {
    // Both ends, in pixels from the centre of the layer.
    @location(0) ends: vec4f,
    @location(1) color: vec4f,
    // The distance at which coverage reaches 0, and half the width of the rectangle, in pixels.
    @location(2) radii: vec2f,
    @location(3) pixels_to_clip: vec2f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    // Distance along the line and across it, the line's length, the radius.
    @location(0) shape: vec4f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn stroke_vertex(@builtin(vertex_index) index: u32, stroke: Stroke) -> Fragment {
    let span = stroke.ends.zw - stroke.ends.xy;
    let extent = length(span);
    let direction = select(vec2f(1.0, 0.0), span / extent, extent > 1e-6);
    let along = select(-stroke.radii.y, extent + stroke.radii.y, (index & 1u) != 0u);
    let across = select(-stroke.radii.y, stroke.radii.y, index >= 2u);
    let position = stroke.ends.xy + along * direction + across * vec2f(-direction.y, direction.x);
    let shape = vec4f(along, across, extent, stroke.radii.x);
    return Fragment(vec4f(position * stroke.pixels_to_clip, 0.0, 1.0), shape, stroke.color);
}

@fragment
fn stroke_fragment(in: Fragment) -> @location(0) vec4f {
    let overshoot = in.shape.x - clamp(in.shape.x, 0.0, in.shape.z);
    return in.color * saturate(in.shape.w - length(vec2f(overshoot, in.shape.y)));
}
