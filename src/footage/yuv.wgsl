// Converts the planes of a video to sRGB values with straight alpha.

// The samples that stand for black and for no colour, and the distances between the extremes.
override BLACK: f32;
override GREY: f32;
override LUMA_RANGE: f32;
override CHROMA_RANGE: f32;
// The sample of full alpha, or 0 if there is no such plane.
override OPAQUE: f32;
override RED_WEIGHT: f32;
override BLUE_WEIGHT: f32;
override HALVED_ACROSS: bool;
override HALVED_DOWN: bool;
override TRANSFER: u32;
override GAMUT: u32;

const STANDARD = 0u;
const PQ = 1u;
const BT709 = 0u;
const BT2020 = 1u;

// The luminance of HDR's diffuse white and of its usual peak, in nits, from ITU-R BT.2408.
const WHITE = 203.0;
const PEAK = 1000.0;

@group(0) @binding(0) var picture: Picture;
@group(0) @binding(1) var luma: texture_2d<u32>;
@group(0) @binding(2) var blue: texture_2d<u32>;
@group(0) @binding(3) var red: texture_2d<u32>;
@group(0) @binding(4) var alpha: texture_2d<u32>;

@compute @workgroup_size(TILE, TILE) fn convert(@builtin(global_invocation_id) at: vec3u) {
    if any(at.xy >= textureDimensions(picture)) {
        return;
    }
    let y = (f32(textureLoad(luma, at.xy, 0).r) - BLACK) / LUMA_RANGE;
    let weights = vec2f(BLUE_WEIGHT, RED_WEIGHT);
    let br = y + 2 * (1 - weights) * (chroma_at(vec2i(at.xy)) - GREY) / CHROMA_RANGE;
    let green = (y - dot(br, weights)) / (1 - BLUE_WEIGHT - RED_WEIGHT);
    var color = vec4f(to_srgb(saturate(vec3f(br.y, green, br.x))), 1);
    if OPAQUE > 0 {
        color.a = f32(textureLoad(alpha, at.xy, 0).r) / OPAQUE;
    }
    textureStore(picture, at.xy, saturate(color));
}

// Each sample of chroma is spread over its pixels as a ramp whose mean is the sample. So gradients are smooth, edges do
// not bleed, and an encoder that averages those pixels gets the sample back.
fn chroma_at(pixel: vec2i) -> vec2f {
    let halved = vec2(HALVED_ACROSS, HALVED_DOWN);
    let sample = select(pixel, pixel / 2, halved);
    let offset = vec2f(pixel % 2) / 2 - 0.25;
    let own = chroma_sample(sample);
    var chroma = own;
    if HALVED_ACROSS {
        chroma += offset.x * slope(own, sample, vec2i(1, 0));
    }
    if HALVED_DOWN {
        chroma += offset.y * slope(own, sample, vec2i(0, 1));
    }
    return chroma;
}

// The lesser of the slopes on the two sides of a sample, or 0 if they disagree.
fn slope(own: vec2f, sample: vec2i, direction: vec2i) -> vec2f {
    let before = own - chroma_sample(sample - direction);
    let after = chroma_sample(sample + direction) - own;
    return clamp(vec2f(0), min(before, after), max(before, after));
}

fn chroma_sample(sample: vec2i) -> vec2f {
    let inside = clamp(sample, vec2i(0), vec2i(textureDimensions(blue)) - 1);
    return vec2f(vec2u(textureLoad(blue, inside, 0).r, textureLoad(red, inside, 0).r));
}

fn to_srgb(signal: vec3f) -> vec3f {
    if TRANSFER != STANDARD {
        let nits = select(hlg_to_nits(signal), pq_to_nits(signal), TRANSFER == PQ);
        return linear_to_srgb(compress_highlights(to_bt709(nits / WHITE)));
    }
    if GAMUT != BT709 {
        return linear_to_srgb(to_bt709(srgb_to_linear(signal)));
    }
    return signal;
}

fn to_bt709(light: vec3f) -> vec3f {
    const FROM_BT2020 = mat3x3f(1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187);
    const FROM_P3 = mat3x3f(1.2249, -0.2249, 0, -0.0421, 1.0421, 0, -0.0196, -0.0786, 1.0983);
    if GAMUT == BT709 {
        return light;
    }
    return max(select(light * FROM_P3, light * FROM_BT2020, GAMUT == BT2020), vec3f(0));
}

// The EOTF of SMPTE ST 2084.
fn pq_to_nits(signal: vec3f) -> vec3f {
    let root = pow(max(signal, vec3f(1e-9)), vec3f(1 / 78.84375));
    let ratio = max(root - 0.8359375, vec3f(1e-9)) / (18.8515625 - 18.6875 * root);
    return 10000 * pow(ratio, vec3f(1 / 0.1593017578125));
}

// The inverse OETF of ITU-R BT.2100's hybrid log-gamma, and then its OOTF for a display of 1000 nits.
fn hlg_to_nits(signal: vec3f) -> vec3f {
    let bright = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    let scene = select(bright, signal * signal / 3, signal <= vec3f(0.5));
    return PEAK * scene * pow(max(dot(scene, vec3f(0.2627, 0.678, 0.0593)), 1e-9), 0.2);
}

// Leaves light below the knee as it is, and brings the peak to 1 along Reinhard's curve. All channels get the same
// factor, so that hues stay.
fn compress_highlights(light: vec3f) -> vec3f {
    const KNEE = 0.5;
    const TOP = (PEAK / WHITE - KNEE) / (1 - KNEE);
    let strongest = max(max(light.r, light.g), max(light.b, KNEE));
    let over = min((strongest - KNEE) / (1 - KNEE), TOP);
    return light * (KNEE + (1 - KNEE) * over * (1 + over / (TOP * TOP)) / (1 + over)) / strongest;
}

