// Makes a sound's texture from its last 2048 samples, as Web Audio's analyser does. One workgroup does it all.
// The compiler adds `smoothed`.
@group(0) @binding(0) var<storage> samples: array<vec2f, 2048>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba16float, write>;
// Complex numbers: first the samples, and in the end their spectrum.
var<workgroup> bins: array<vec2f, 2048>;

// The cosine and the sine of an angle from -π to π, by their series. WGSL's own may be too coarse for 100 dB.
fn turn(angle: f32) -> vec2f {
  var sum = vec2f(1, 0);
  for (var n = 18; n > 0; n--) {
    sum = vec2f(1, 0) + vec2f(-sum.y, sum.x) * (angle * (1 / f32(n)));
  }
  return sum;
}

fn mono(i: u32) -> f32 {
  return (samples[i].x + samples[i].y) / 2;
}

@compute @workgroup_size(256) fn main(@builtin(local_invocation_index) id: u32) {
  // The Blackman window, written about its middle. The FFT takes its input in bit-reversed order.
  for (var i = id; i < 2048; i += 256) {
    let c = turn((f32(i) / 1024 - 1) * PI).x;
    bins[reverseBits(i) >> 21] = vec2f(mono(i) * (0.34 + 0.5 * c + 0.16 * c * c), 0);
  }
  // Each round joins pairs of transforms of the length `half`.
  for (var half = 1u; half < 2048; half *= 2) {
    workgroupBarrier();
    for (var pair = id; pair < 1024; pair += 256) {
      let k = pair % half;
      let i = pair * 2 - k;
      let w = turn(-PI * f32(k) / f32(half));
      let odd = mat2x2f(w, vec2f(-w.y, w.x)) * bins[i + half];
      bins[i + half] = bins[i] - odd;
      bins[i] += odd;
    }
  }
  workgroupBarrier();
  for (var i = id; i < 512; i += 256) {
    let magnitude = smoothed(i, length(bins[i]) / 2048);
    // Twenty times the common logarithm is 6.0206 times the binary one.
    let level = (6.0206 * log2(max(magnitude, 1e-9)) + 100) / 70;
    textureStore(picture, vec2u(i, 0), vec4f(saturate(level), 0, 0, 1));
    textureStore(picture, vec2u(i, 1), vec4f(saturate((1 + mono(1536 + i)) / 2), 0, 0, 1));
  }
}
