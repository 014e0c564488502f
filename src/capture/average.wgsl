// Sums hold linear light that is weighted by alpha, and the alpha itself.

// The canvas has this many pixels each way for one of the picture.
override SIDE: u32;
override MOMENTS: f32;
override OPAQUE: bool;
// Whether the canvas holds floats, and whether it holds linear light rather than sRGB values.
override FLOATS: bool;
override HOLDS_LIGHT: bool;
// Whether those floats were straight colours, which are divided by their own alpha however bright they are.
override KEEPS_ALPHA: bool;
// Whether the mean goes to the host, which takes a pixel's bytes in the canvas's order.
override BLUE_FIRST: bool;

@group(0) @binding(0) var total: texture_storage_2d<rgba32float, write>;
@group(0) @binding(0) var mean: Mean;
@group(0) @binding(1) var canvas: texture_2d<f32>;
// The sum of the earlier moments. For the first moment it is one texel of zeros.
@group(0) @binding(2) var earlier: texture_2d<f32>;

fn stored_at(pixel: vec2u) -> vec4f {
    var stored = textureLoad(canvas, pixel, 0);
    if FLOATS {
        // One NaN would spoil the whole mean. A driver may assume that there is none, so it is told by its bits.
        stored = select(stored, vec4f(), (bitcast<vec4u>(stored) & vec4u(0x7fffffff)) > vec4u(0x7f800000));
    }
    if HOLDS_LIGHT {
        return vec4f(linear_to_srgb(stored.rgb), stored.a);
    }
    return stored;
}

fn sum_at(pixel: vec2u) -> vec4f {
    var sum = textureLoad(earlier, min(pixel, textureDimensions(earlier) - 1), 0);
    for (var y = 0u; y < SIDE; y++) {
        for (var x = 0u; x < SIDE; x++) {
            let stored = stored_at(pixel * SIDE + vec2u(x, y));
            // A colour that is brighter than its alpha raises that, as it does in a picture that is not averaged.
            let raised = max(max(stored.r, stored.g), max(stored.b, stored.a));
            let alpha = select(saturate(select(raised, stored.a, KEEPS_ALPHA)), 1, OPAQUE);
            let color = stored.rgb / max(alpha, 1e-6);
            // Floats stay premultiplied, so they keep their own alpha.
            sum += vec4f(srgb_to_linear(color) * alpha, select(alpha, saturate(stored.a), FLOATS && !OPAQUE));
        }
    }
    return sum;
}

@compute @workgroup_size(TILE, TILE) fn add(@builtin(global_invocation_id) at: vec3u) {
    if all(at.xy < textureDimensions(total)) {
        textureStore(total, at.xy, sum_at(at.xy));
    }
}

// Adds the last moment, and gives the mean as a canvas would hold it.
@compute @workgroup_size(TILE, TILE) fn finish(@builtin(global_invocation_id) at: vec3u) {
    if all(at.xy < textureDimensions(mean)) {
        let sum = sum_at(at.xy);
        let count = f32(SIDE * SIDE) * MOMENTS;
        let raised = select(sum.a, min(max(max(sum.r, sum.g), max(sum.b, sum.a)), count), FLOATS && !KEEPS_ALPHA);
        let color = vec4f(linear_to_srgb(sum.rgb / max(raised, 1e-6)) * raised, sum.a) / count;
        textureStore(mean, at.xy, select(color, color.bgra, BLUE_FIRST));
    }
}
