// Blends a bin's magnitude with what it was in the draw before.
@group(0) @binding(1) var<storage, read_write> history: array<f32, 512>;

fn smoothed(bin: u32, magnitude: f32) -> f32 {
  history[bin] = mix(magnitude, history[bin], SMOOTHING);
  return history[bin];
}
