// One function that gives each pixel its colour. `pngine` holds the time and the canvas's size.

@fragment
fn fs(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  // 0 in the middle of the canvas, -1 at its top and 1 at its bottom.
  let at = (2 * pixel.xy - vec2f(pngine.width, pngine.height)) / pngine.height;

  let wave = length(at) * 6 - pngine.time;
  let color = 0.55 + 0.45 * cos(wave + vec3f(0, 0.9, 1.8));
  return vec4f(color * exp(-0.5 * dot(at, at)), 1);
}
