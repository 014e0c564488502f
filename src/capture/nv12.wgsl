// Converts a picture to the two planes that H.264 takes, with BT.709's matrix and limited range.

@group(0) @binding(0) var picture: texture_2d<f32>;

const WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);

// A picture with an odd side is padded with black.
fn color_at(pixel: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(picture));
    let color = textureLoad(picture, clamp(pixel, vec2i(0), size - 1), 0).rgb;
    return select(color, vec3f(0), any(pixel >= size));
}

@fragment fn luma(@builtin(position) at: vec4f) -> @location(0) f32 {
    return (16 + 219 * dot(color_at(vec2i(at.xy)), WEIGHTS)) / 255;
}

// By default H.264 places a sample of chroma on an even column, halfway between two rows.
@fragment fn chroma(@builtin(position) at: vec4f) -> @location(0) vec2f {
    let upper = vec2i(at.xy) * 2;
    let color = (along_row(upper) + along_row(upper + vec2i(0, 1))) / 2;
    return (128 + 112 * (color.br - dot(color, WEIGHTS)) / (1 - WEIGHTS.br)) / 255;
}

fn along_row(pixel: vec2i) -> vec3f {
    return (color_at(pixel - vec2i(1, 0)) + 2 * color_at(pixel) + color_at(pixel + vec2i(1, 0))) / 4;
}
