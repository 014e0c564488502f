// Draws one mip level from the level above it. Each texel is the mean of the area that it covers there.
@group(0) @binding(0) var plane: texture_2d<f32>;
@group(0) @binding(1) var volume: texture_3d<f32>;

struct Cover {
  @builtin(position) at: vec4f,
  @location(0) @interpolate(flat) slice: u32,
}

@vertex fn cover(@builtin(vertex_index) i: u32, @builtin(instance_index) slice: u32) -> Cover {
  return Cover(vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1), slice);
}

// How many texels of a side one texel of the next level covers: two, or parts of three if the side is odd.
fn taps(side: u32) -> u32 {
  return min(side, 2 + side % 2);
}

// The share that texel 2 * i + tap of a side has in texel i of the next level.
fn share(side: u32, i: u32, tap: u32) -> f32 {
  let odd = vec3u(side / 2 - i, side / 2, i + 1);
  return select(1 / f32(taps(side)), f32(odd[tap]) / f32(side), taps(side) == 3);
}

@fragment fn halve_plane(pixel: Cover) -> @location(0) vec4f {
  let size = textureDimensions(plane);
  let at = vec2u(pixel.at.xy);
  var sum = vec4f();
  for (var y = 0u; y < taps(size.y); y++) {
    for (var x = 0u; x < taps(size.x); x++) {
      sum += textureLoad(plane, at * 2 + vec2u(x, y), 0) * (share(size.x, at.x, x) * share(size.y, at.y, y));
    }
  }
  return sum;
}

@fragment fn halve_volume(pixel: Cover) -> @location(0) vec4f {
  let size = textureDimensions(volume);
  let at = vec3u(vec2u(pixel.at.xy), pixel.slice);
  var sum = vec4f();
  for (var z = 0u; z < taps(size.z); z++) {
    for (var y = 0u; y < taps(size.y); y++) {
      for (var x = 0u; x < taps(size.x); x++) {
        let weight = share(size.x, at.x, x) * share(size.y, at.y, y) * share(size.z, at.z, z);
        sum += textureLoad(volume, at * 2 + vec3u(x, y, z), 0) * weight;
      }
    }
  }
  return sum;
}
