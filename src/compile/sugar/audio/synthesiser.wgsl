
// The entry point of a sound shader. The compiler fills in the length, and a bound if the sound does not loop.
@group(0) @binding(0) var<storage, read_write> pngine_samples: array<vec2f>;
@group(0) @binding(1) var<uniform> pngine_first: i32;

@compute @workgroup_size(64) fn pngine_sound(@builtin(global_invocation_id) id: vec3u) {
  let at = pngine_first + i32(id.x);
  var value = vec2f();
  if at >= 0/*BOUND*/ {
    let sample = u32(at % LENGTH);
    value = sound(sample, f32(sample) / 44100);
  }
  // Only its bits tell that a number is NaN, since a driver may assume that none is.
  let is_nan = (bitcast<vec2u>(value) << vec2u(1)) > vec2u(0xff000000);
  pngine_samples[id.x] = select(clamp(value, vec2f(-1), vec2f(1)), vec2f(), is_nan);
}
