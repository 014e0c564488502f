// Everything here starts from integer arithmetic, which is exact on every GPU.

/// Scrambles a number. No two inputs give the same result.
fn hash_u32(seed: u32) -> u32 {
  var x = seed + 0x9e3779b9;
  x = (x ^ (x >> 16)) * 0x85ebca6b;
  x = (x ^ (x >> 13)) * 0xc2b2ae35;
  return x ^ (x >> 16);
}

/// The top 24 bits of a hash, which an `f32` holds exactly, as a number in [0, 1).
fn _unit(hash: u32) -> f32 {
  return f32(hash >> 8) / 16777216;
}

/// A random number in [0, 1). The same seed gives the same number.
fn rand(seed: vec2u) -> f32 {
  return _unit(hash_u32(seed.x + hash_u32(seed.y)));
}

/// Two random numbers in [0, 1).
fn rand2(seed: vec2u) -> vec2f {
  let first = hash_u32(seed.x + hash_u32(seed.y));
  return vec2f(_unit(first), _unit(hash_u32(first + seed.y)));
}

/// Three random numbers in [0, 1).
fn rand3(seed: vec2u) -> vec3f {
  let first = hash_u32(seed.x + hash_u32(seed.y));
  let second = hash_u32(first + seed.y);
  return vec3f(_unit(first), _unit(second), _unit(hash_u32(second + seed.x)));
}

/// The seed of a square of the plane, from its corner.
fn _seed2(corner: vec2f) -> vec2u {
  return vec2u(vec2i(corner));
}

/// The seed of a cube of space, from its corner.
fn _seed3(corner: vec3f) -> vec2u {
  let whole = vec3u(vec3i(corner));
  return vec2u(whole.x, whole.y + hash_u32(whole.z));
}

/// The height at `p` of a random slope through `corner`.
fn _slope2(p: vec2f, corner: vec2f) -> f32 {
  return dot(rand2(_seed2(corner)) * 2 - 1, p - corner);
}

/// Smooth gradient noise, from -1 to 1, with about one bump to a unit.
fn noise2(p: vec2f) -> f32 {
  let cell = floor(p);
  let t = p - cell;
  let blend = t * t * t * (t * (t * 6 - 15) + 10);
  let near = mix(_slope2(p, cell), _slope2(p, cell + vec2f(1, 0)), blend.x);
  let far = mix(_slope2(p, cell + vec2f(0, 1)), _slope2(p, cell + 1), blend.x);
  return clamp(mix(near, far, blend.y) * 1.5, -1, 1);
}

/// The heights at `p` of the random slopes through `corner` and the next corner along x, blended.
fn _edge3(p: vec3f, corner: vec3f, blend: f32) -> f32 {
  let next = corner + vec3f(1, 0, 0);
  let here = dot(rand3(_seed3(corner)) * 2 - 1, p - corner);
  return mix(here, dot(rand3(_seed3(next)) * 2 - 1, p - next), blend);
}

/// As `noise2`, in space.
fn noise3(p: vec3f) -> f32 {
  let cell = floor(p);
  let t = p - cell;
  let blend = t * t * t * (t * (t * 6 - 15) + 10);
  let near = mix(_edge3(p, cell, blend.x), _edge3(p, cell + vec3f(0, 1, 0), blend.x), blend.y);
  let far = mix(_edge3(p, cell + vec3f(0, 0, 1), blend.x), _edge3(p, cell + vec3f(0, 1, 1), blend.x), blend.y);
  return clamp(mix(near, far, blend.z) * 1.5, -1, 1);
}

/// A fractal sum of `noise2`, from -1 to 1. Each octave is twice as fine and half as strong as the last.
fn fbm2(p: vec2f, octaves: i32) -> f32 {
  var sum = 0.0;
  var fineness = 1.0;
  for (var octave = 0; octave < octaves; octave++) {
    // The shift keeps the octaves from all being zero at the same points.
    sum += noise2(p * fineness + f32(octave) * 17.31) / (2 * fineness);
    fineness *= 2;
  }
  return sum;
}

/// As `fbm2`, in space.
fn fbm3(p: vec3f, octaves: i32) -> f32 {
  var sum = 0.0;
  var fineness = 1.0;
  for (var octave = 0; octave < octaves; octave++) {
    sum += noise3(p * fineness + f32(octave) * 17.31) / (2 * fineness);
    fineness *= 2;
  }
  return sum;
}

/// What `cells2` or `cells3` has found, with one more point considered.
fn _nearer(found: vec3f, away: f32, id: f32) -> vec3f {
  if away < found.x {
    return vec3f(away, found.x, id);
  }
  return vec3f(found.x, min(found.y, away), found.z);
}

/// Cells round scattered points, one to a unit square. x is the distance to the nearest point, y to the next
/// nearest, and z is a random number in [0, 1) for the nearest point's cell.
fn cells2(p: vec2f) -> vec3f {
  var found = vec3f(9, 9, 0);
  for (var i = 0; i < 9; i++) {
    let cell = floor(p) + vec2f(vec2i(i % 3, i / 3) - 1);
    let chance = rand3(_seed2(cell));
    found = _nearer(found, distance(p, cell + chance.xy), chance.z);
  }
  return found;
}

/// As `cells2`, in space.
fn cells3(p: vec3f) -> vec3f {
  var found = vec3f(9, 9, 0);
  for (var i = 0; i < 27; i++) {
    let cell = floor(p) + vec3f(vec3i(i % 3, i / 3 % 3, i / 9) - 1);
    let seed = _seed3(cell);
    found = _nearer(found, distance(p, cell + rand3(seed)), rand(seed.yx));
  }
  return found;
}
