// Draws the pictures that a player makes itself: the test card, a layer's picture, and a copy of a host's.
@group(0) @binding(0) var source: texture_2d<f32>;

@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}

@fragment fn copy(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return textureLoad(source, vec2u(at.xy), 0);
}

@fragment fn opaque(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(textureLoad(source, vec2u(at.xy), 0).rgb, 1);
}

@fragment fn straighten(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let stored = textureLoad(source, vec2u(at.xy), 0);
  return select(vec4f(), vec4f(stored.rgb / stored.a, stored.a), stored.a > 0);
}

// 1280 by 720. From the top: colour bars, a sunset over a chequered floor, and a ramp of greys, smooth and in steps.
@fragment fn test_card(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let pixel = vec2u(at.xy);
  if pixel.y < 120 {
    let bar = 7 - pixel.x / 160;
    return vec4f(vec3f(vec3u(bar >> 1, bar >> 2, bar) & vec3u(1)) * 0.8, 1);
  }
  if pixel.y >= 600 {
    return vec4f(vec3f(select(at.x / 1280, f32(pixel.x / 80) / 15, pixel.y >= 660)), 1);
  }
  if pixel.y >= 440 {
    let depth = pixel.y - 400;
    let square = (pixel.x + 64 * depth - 640) / depth + 800 / depth;
    let tile = select(vec3f(0.08, 0.1, 0.2), vec3f(0.2, 0.75, 0.7), square % 2 == 0);
    return vec4f(mix(vec3f(0.45, 0.3, 0.4), tile, (at.y - 440) / 160), 1);
  }
  let sky = mix(vec3f(0.1, 0.15, 0.45), vec3f(0.95, 0.45, 0.35), (at.y - 120) / 320);
  let sun = mix(vec3f(1, 0.95, 0.6), vec3f(1, 0.6, 0.2), (at.y - 180) / 260);
  return vec4f(mix(sky, sun, saturate(150 - distance(at.xy, vec2f(800, 330)))), 1);
}
