// Converts a picture to the two planes that H.264 takes, with BT.709's matrix and limited range.
//
// Not every GPU can store single bytes, so a texel of a plane holds four, and stands for four columns of the picture.

// Whether a sample of chroma is the plain mean of its four pixels.
override PLAIN_MEAN: bool;

@group(0) @binding(0) var plane: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var picture: texture_2d<f32>;

const WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);

// A picture with an odd side is padded with black.
fn color_at(pixel: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(picture));
    let color = textureLoad(picture, clamp(pixel, vec2i(0), size - 1), 0).rgb;
    return select(color, vec3f(0), any(pixel >= size));
}

@compute @workgroup_size(TILE, TILE) fn luma(@builtin(global_invocation_id) at: vec3u) {
    let left = vec2i(at.xy) * vec2i(4, 1);
    let colors = mat4x3f(
        color_at(left), color_at(left + vec2i(1, 0)), color_at(left + vec2i(2, 0)), color_at(left + vec2i(3, 0)));
    store(at.xy, 16 + 219 * (WEIGHTS * colors));
}

@compute @workgroup_size(TILE, TILE) fn chroma(@builtin(global_invocation_id) at: vec3u) {
    let upper = vec2i(at.xy) * vec2i(4, 2);
    store(at.xy, vec4f(chroma_below(upper), chroma_below(upper + vec2i(2, 0))));
}

fn store(texel: vec2u, bytes: vec4f) {
    if all(texel < textureDimensions(plane)) {
        textureStore(plane, texel, bytes / 255);
    }
}

// By default H.264 places a sample of chroma on an even column, halfway between two rows.
fn chroma_below(upper: vec2i) -> vec2f {
    let color = (along_row(upper) + along_row(upper + vec2i(0, 1))) / 2;
    return 128 + 112 * (color.br - dot(color, WEIGHTS)) / (1 - WEIGHTS.br);
}

fn along_row(pixel: vec2i) -> vec3f {
    if PLAIN_MEAN {
        return (color_at(pixel) + color_at(pixel + vec2i(1, 0))) / 2;
    }
    return (color_at(pixel - vec2i(1, 0)) + 2 * color_at(pixel) + color_at(pixel + vec2i(1, 0))) / 4;
}
