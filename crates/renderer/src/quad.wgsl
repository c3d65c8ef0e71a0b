// Draws textured rectangles: costumes, stamps, bubbles and the pen layer.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Quad {
    // Where texture coordinate (0, 0) lies in clip space, and what u and v add.
    @location(0) corner: vec2f,
    @location(1) axes: vec4f,
    // The minimum and maximum corners of the clip rectangle, in clip space.
    @location(2) clip: vec4f,
    // Hue shift in turns, 1 if the colour effect is enabled, brightness, opacity.
    @location(3) color_effects: vec4f,
    // Fisheye exponent (negative when off), whirl angle, mosaic copies (0 when off).
    @location(4) distortion: vec3f,
    // The pixelate effect's cells along each side (0 when off).
    @location(5) cell_count: vec2f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    // The texture coordinate, then the position in clip space.
    @location(0) point: vec4f,
    @location(1) @interpolate(flat, either) clip: vec4f,
    @location(2) @interpolate(flat, either) color_effects: vec4f,
    @location(3) @interpolate(flat, either) distortion: vec3f,
    @location(4) @interpolate(flat, either) cell_count: vec2f,
}

struct PlainFragment {
    @builtin(position) position: vec4f,
    @location(0) uv_and_opacity: vec3f,
}

const EPSILON = 1e-3;

fn corner_uv(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

fn to_clip_space(quad: Quad, uv: vec2f) -> vec2f {
    return quad.corner + uv.x * quad.axes.xy + uv.y * quad.axes.zw;
}

fn sample_image(uv: vec2f) -> vec4f {
    // A bitmap at full size has every pixel centre on the border of two texels. Truncating the coordinate to 16 bits
    // selects the same texel as the CPU rasteriser.
    return textureSampleLevel(image, image_sampler, floor(uv * 65536.0) / 65536.0, 0.0);
}

@vertex
fn plain_vertex(@builtin(vertex_index) index: u32, quad: Quad) -> PlainFragment {
    let uv = corner_uv(index);
    return PlainFragment(vec4f(to_clip_space(quad, uv), 0.0, 1.0), vec3f(uv, quad.color_effects.w));
}

@fragment
fn plain_fragment(in: PlainFragment) -> @location(0) vec4f {
    return sample_image(in.uv_and_opacity.xy) * in.uv_and_opacity.z;
}

@vertex
fn effects_vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let uv = corner_uv(index);
    let position = to_clip_space(quad, uv);
    return Fragment(vec4f(position, 0.0, 1.0), vec4f(uv, position), quad.clip, quad.color_effects, quad.distortion, quad.cell_count);
}

// Specialisation constants, because a software rasteriser also executes the branches that are not taken.
override DISTORTS: bool;
override RECOLORS: bool;

@fragment
fn effects_fragment(in: Fragment) -> @location(0) vec4f {
    var uv = in.point.xy;
    if DISTORTS {
        uv = distort(uv, in.distortion, in.cell_count);
    }
    var color = sample_image(uv);
    if RECOLORS {
        color = recolor(color, in.color_effects);
    }
    if any(in.point.zw < in.clip.xy) || any(in.point.zw > in.clip.zw) {
        discard;
    }
    return color * in.color_effects.w;
}

fn distort(start: vec2f, distortion: vec3f, cell_count: vec2f) -> vec2f {
    var uv = start;
    if distortion.z > 0.0 {
        uv = fract(uv * distortion.z);
    }
    if cell_count.x > 0.0 {
        uv = (floor(uv * cell_count) + 0.5) / cell_count;
    }
    // From here on, the centre is at 0 and the edges are at 1 and -1.
    var offset = uv * 2.0 - 1.0;
    let radius = max(length(offset), 1e-9);
    if distortion.y != 0.0 {
        let falloff = max(1.0 - radius, 0.0);
        let angle = distortion.y * falloff * falloff;
        offset = cos(angle) * offset + sin(angle) * vec2f(offset.y, -offset.x);
    }
    if distortion.x >= 0.0 && radius < 1.0 {
        offset *= pow(radius, distortion.x) / radius;
    }
    return offset * 0.5 + 0.5;
}

fn recolor(color: vec4f, color_effects: vec4f) -> vec4f {
    let alpha = color.a + EPSILON;
    var rgb = saturate(color.rgb / alpha);
    if color_effects.y != 0.0 {
        rgb = shift_hue(rgb, color_effects.x);
    }
    return vec4f(saturate(rgb + color_effects.z) * alpha, color.a);
}

fn shift_hue(rgb: vec3f, turns: f32) -> vec3f {
    var value = max(rgb.r, max(rgb.g, rgb.b));
    let chroma = value - min(rgb.r, min(rgb.g, rgb.b));
    var saturation = chroma / (value + EPSILON);
    let hue_divisor = 6.0 * chroma + EPSILON;
    var hue = 2.0 / 3.0 + (rgb.r - rgb.g) / hue_divisor;
    if value == rgb.r {
        hue = (rgb.g - rgb.b) / hue_divisor;
    } else if value == rgb.g {
        hue = 1.0 / 3.0 + (rgb.b - rgb.r) / hue_divisor;
    }
    // Black and grey get a minimum value and saturation, so that they change too.
    if value < 0.055 {
        hue = 0.0;
        saturation = 1.0;
        value = 0.055;
    } else if saturation < 0.09 {
        hue = 0.0;
        saturation = 0.09;
    }
    let sixths = fract(hue + turns + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0;
    return value * mix(vec3f(1.0), saturate(abs(sixths - 3.0) - 1.0), saturation);
}
