// Only the declarations that a shader uses are kept. Words in capitals are filled in by `prelude.rs`.

struct Time { elapsed: f32, delta: f32, frame: u32 }
struct Mouse { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }
struct DispatchInfo { id: u32 }
struct Custom { SLIDERS }

// Bindings 0 and 1 are the shader's storage buffers.
@group(0) @binding(2) var<uniform> time: Time;
@group(0) @binding(3) var<uniform> mouse: Mouse;
@group(0) @binding(4) var<uniform> _keyboard: array<vec4u, 2>;
@group(0) @binding(5) var<uniform> dispatch: DispatchInfo;
@group(0) @binding(6) var<uniform> toy_size: vec2u;
@group(0) @binding(7) var screen: texture_storage_2d<rgba16float, write>;
@group(0) @binding(8) var pass_out: texture_storage_2d_array<PASS_FORMAT, write>;
@group(0) @binding(9) var pass_in: texture_2d_array<f32>;
@group(0) @binding(10) var toy_layer1: texture_2d_array<f32>;
@group(0) @binding(11) var toy_layer2: texture_2d_array<f32>;
@group(0) @binding(12) var toy_layer3: texture_2d_array<f32>;
@group(0) @binding(13) var channel0: texture_2d<f32>;
@group(0) @binding(14) var channel1: texture_2d<f32>;
@group(0) @binding(15) var nearest: sampler;
@group(0) @binding(16) var bilinear: sampler;
@group(0) @binding(17) var trilinear: sampler;
@group(0) @binding(18) var nearest_repeat: sampler;
@group(0) @binding(19) var bilinear_repeat: sampler;
@group(0) @binding(20) var trilinear_repeat: sampler;
// If a slider and a member of another buffer have one name, a `uniform` form sets the one at the later binding.
@group(0) @binding(21) var<uniform> custom: Custom;

fn keyDown(key: u32) -> bool {
  return ((_keyboard[key / 128 % 2][key / 32 % 4] >> (key % 32)) & 1) == 1;
}

fn assert(index: i32, holds: bool) {}

fn passStore(layer: i32, at: vec2i, value: vec4f) {
  textureStore(pass_out, toy_place(at, layer), 0, value);
}

fn passLoad(layer: i32, at: vec2i, level: i32) -> vec4f {
  return toy_textureLoad(pass_in, at, layer, level);
}

fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, level: f32) -> vec4f {
  return FILTER(layer, fract(uv));
}

fn toy_filter(layer: i32, uv: vec2f) -> vec4f {
  return toy_textureSampleLevel(pass_in, bilinear, uv, layer, 0);
}

// Not every GPU can filter 32-bit floats.
fn toy_filter_by_hand(layer: i32, uv: vec2f) -> vec4f {
  let size = vec2i(toy_size);
  let at = uv * vec2f(size) - 0.5;
  let low = (vec2i(floor(at)) + size) % size;
  let high = (low + 1) % size;
  let weight = fract(at);
  let top = mix(passLoad(layer, low, 0), passLoad(layer, vec2(high.x, low.y), 0), weight.x);
  let bottom = mix(passLoad(layer, vec2(low.x, high.y), 0), passLoad(layer, high, 0), weight.x);
  return mix(top, bottom, weight.y);
}

// A `#dispatch_count` of 0 means one run, in the first frame.
fn toy_is_spare_run(runs: u32) -> bool {
  return dispatch.id >= max(runs, u32(time.frame == 0));
}

fn toy_fit(dimensions: vec2u) -> vec2u {
  return min(dimensions, toy_size);
}

// Where a texel of a layer lies in `pass_out`. One out of range lies outside it, so that it is not stored.
fn toy_place(at: vec2i, layer: i32) -> vec2i {
  let is_inside = all(vec2u(at) < toy_size) && u32(layer) < 4;
  return select(vec2i(-1), at + vec2(layer % 2, layer / 2) * vec2i(toy_size), is_inside);
}

// A screen that has reached its maximum fills only the top left of `pass_in`.
fn toy_uv(uv: vec2f) -> vec2f {
  let whole = textureDimensions(pass_in);
  return select(uv * vec2f(toy_size) / vec2f(whole), uv, whole == toy_size);
}

// WGSL takes only a constant as an offset, so a function that passes one on moves the coordinates instead.
fn toy_moved(uv: vec2f, offset: vec2i) -> vec2f {
  return uv + vec2f(offset) / vec2f(toy_size);
}

fn toy_textureSampleLevel_offset(t: texture_2d_array<f32>, s: sampler, uv: vec2f, layer: i32, level: f32, offset: vec2i) -> vec4f {
  return toy_textureSampleLevel(t, s, toy_moved(uv, offset), layer, level);
}

fn toy_textureSampleGrad_offset(t: texture_2d_array<f32>, s: sampler, uv: vec2f, layer: i32, dx: vec2f, dy: vec2f, offset: vec2i) -> vec4f {
  return toy_textureSampleGrad(t, s, toy_moved(uv, offset), layer, dx, dy);
}

fn toy_textureGather_offset(channel: u32, t: texture_2d_array<f32>, s: sampler, uv: vec2f, layer: i32, offset: vec2i) -> vec4f {
  return toy_textureGather(channel, t, s, toy_moved(uv, offset), layer);
}

fn toy_gather(channel: u32, t: texture_2d_array<f32>, s: sampler, uv: vec2f) -> vec4f {
  if channel == 0 { return textureGather(0, t, s, uv, 0); }
  if channel == 1 { return textureGather(1, t, s, uv, 0); }
  if channel == 2 { return textureGather(2, t, s, uv, 0); }
  return textureGather(3, t, s, uv, 0);
}

fn toy_textureGather(channel: u32, first: texture_2d_array<f32>, s: sampler, uv: vec2f, layer: i32) -> vec4f {
  if layer == 0 { return toy_gather(channel, first, s, toy_uv(uv)); }
  if layer == 1 { return toy_gather(channel, toy_layer1, s, toy_uv(uv)); }
  if layer == 2 { return toy_gather(channel, toy_layer2, s, toy_uv(uv)); }
  return toy_gather(channel, toy_layer3, s, toy_uv(uv));
}
