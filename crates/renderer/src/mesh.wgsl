// Draws tessellated shapes in flat colours.

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
}

// `position` is in clip space, and `color` is premultiplied.
@vertex
fn mesh_vertex(@location(0) position: vec2f, @location(1) color: vec4f) -> Vertex {
    return Vertex(vec4f(position, 0.0, 1.0), color);
}

@fragment
fn mesh_fragment(in: Vertex) -> @location(0) vec4f {
    return in.color;
}
