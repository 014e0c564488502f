@group(0) @binding(0) var<uniform> toy_size: vec2u;
@group(0) @binding(1) var screen: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  var light = textureLoad(screen, vec2u(at.xy), 0).rgb;
  // A screen that has reached its maximum fills only the top left of its texture, and is stretched.
  let whole = vec2f(textureDimensions(screen));
  let size = vec2f(toy_size);
  if any(size != whole) {
    light = textureSampleLevel(screen, bilinear, min(at.xy * size / whole, size - 0.5) / whole, 0).rgb;
  }
  // The canvas clamps at 1, unless it holds floats for an EXR. This limit only keeps infinity out of the curve.
  light = clamp(light, vec3(0), vec3(65504));
  return vec4f(select(1.055 * pow(light, vec3(1 / 2.4)) - 0.055, 12.92 * light, light <= vec3(0.0031308)), 1);
}
