// Looks inside a texture of any kind: shows it, reads one texel, or finds its least and greatest values.
//
// A player appends these declarations, to suit the texture. A position's z is a layer, a slice or a sample. Depth is
// bound as floats that cannot be filtered, and stencil as unsigned integers.
//
//   alias Source = texture_2d_array<f32>;
//   const IS_FLOAT = true;
//   const IS_SIGNED = true;
//   const IS_GREY = false; // Whether it has only one channel.
//   fn extent() -> vec3u { return vec3u(textureDimensions(source), textureNumLayers(source)); }
//   fn load(at: vec3u) -> vec4<f32> { return textureLoad(source, at.xy, at.z, 0); }

// It starts as zeros. So `least` holds the complement of a key, and grows as `greatest` does.
struct Range { least: array<atomic<u32>, 4>, greatest: array<atomic<u32>, 4>, has_nan: atomic<u32> }

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@group(0) @binding(0) var source: Source;
@group(0) @binding(1) var<storage, read_write> range: Range;
// It starts with a texel's x and y, and ends with the bits of that texel's numbers.
@group(0) @binding(2) var<storage, read_write> texel: vec4u;

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;

// A driver may assume that every float is finite, so NaN and infinity are told by their bits.
fn magnitudes(bits: vec4u) -> vec4u {
  return select(vec4u(), bits & vec4u(~SIGN), IS_FLOAT);
}

// Unsigned integers that are in the same order as the numbers with those bits.
fn keys(bits: vec4u) -> vec4u {
  let is_negative_float = (bits >= vec4u(SIGN)) & vec4(IS_FLOAT);
  return select(bits ^ vec4u(select(0, SIGN, IS_SIGNED)), ~bits, is_negative_float);
}

@vertex fn stretch(@builtin(vertex_index) i: u32) -> Corner {
  let uv = vec2f(f32(i & 1), f32(i >> 1)) * 2;
  return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}

// Draw 3 vertices of `stretch`.
@fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
  let size = extent().xy;
  let numbers = load(vec3u(min(vec2u(uv * vec2f(size)), size - 1), 0));
  if any(magnitudes(bitcast<vec4u>(numbers)) >= vec4u(INFINITY)) {
    return vec4f(1, 0, 1, 1);
  }
  return vec4f(vec3f(select(numbers.rgb, numbers.rrr, IS_GREY)) / select(255.0, 1.0, IS_FLOAT), 1);
}

@compute @workgroup_size(1) fn probe() {
  texel = bitcast<vec4u>(load(vec3u(texel.xy, 0)));
}

// Any number of workgroups in x and y share the texels between them. A NaN is neither least nor greatest.
@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let size = extent();
  var least = vec4u();
  var greatest = vec4u();
  var has_nan = false;
  for (var z = 0u; z < size.z; z++) {
    for (var y = id.y; y < size.y; y += groups.y * 8) {
      for (var x = id.x; x < size.x; x += groups.x * 8) {
        let bits = bitcast<vec4u>(load(vec3u(x, y, z)));
        let is_nan = magnitudes(bits) > vec4u(INFINITY);
        least = select(max(least, ~keys(bits)), least, is_nan);
        greatest = select(max(greatest, keys(bits)), greatest, is_nan);
        has_nan = has_nan || any(is_nan);
      }
    }
  }
  for (var channel = 0; channel < 4; channel++) {
    atomicMax(&range.least[channel], least[channel]);
    atomicMax(&range.greatest[channel], greatest[channel]);
  }
  atomicMax(&range.has_nan, u32(has_nan));
}
