// Sums hold linear light that is weighted by alpha, and the alpha itself.

// The canvas has this many pixels each way for one of the picture.
override SIDE: u32;
override MOMENTS: f32;
override OPAQUE: bool;

@group(0) @binding(0) var canvas: texture_2d<f32>;
// The sum of the earlier moments. For the first moment it is one texel of zeros.
@group(0) @binding(1) var earlier: texture_2d<f32>;

fn sum_at(pixel: vec2u) -> vec4f {
    var sum = textureLoad(earlier, min(pixel, textureDimensions(earlier) - 1), 0);
    for (var y = 0u; y < SIDE; y++) {
        for (var x = 0u; x < SIDE; x++) {
            let stored = textureLoad(canvas, pixel * SIDE + vec2u(x, y), 0);
            let alpha = select(stored.a, 1, OPAQUE);
            let color = saturate(stored.rgb / max(alpha, 1e-6));
            sum += vec4f(srgb_to_linear(color), 1) * alpha;
        }
    }
    return sum;
}

@fragment fn add(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return sum_at(vec2u(at.xy));
}

// Adds the last moment, and gives the mean as a canvas would hold it.
@fragment fn finish(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let sum = sum_at(vec2u(at.xy));
    return vec4f(linear_to_srgb(sum.rgb / max(sum.a, 1e-6)), 1) * sum.a / (f32(SIDE * SIDE) * MOMENTS);
}
