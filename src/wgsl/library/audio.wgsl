/// The mean level of an `audio` between two frequencies in hertz, from 0 to 1.
fn audio_level(audio: texture_2d<f32>, low: f32, high: f32) -> f32 {
  let first = min(u32(round(low / 21.533)), 511);
  let last = clamp(u32(round(high / 21.533)), first, 511);
  var sum = 0.0;
  var count = 0.0;
  // Every pixel may ask, so a wide band is read at every few texels. A tone is five wide.
  for (var i = first; i <= last; i += min(1 + (last - first) / 32, 4)) {
    sum += textureLoad(audio, vec2u(i, 0), 0).r;
    count += 1;
  }
  return sum / count;
}

/// The level of an `audio` from 40 to 250 Hz, from 0 to 1.
fn audio_bass(audio: texture_2d<f32>) -> f32 {
  return audio_level(audio, 40, 250);
}

/// The level of an `audio` from 280 to 2,000 Hz, from 0 to 1.
fn audio_middle(audio: texture_2d<f32>) -> f32 {
  return audio_level(audio, 280, 2000);
}

/// The level of an `audio` from 2,000 to 11,000 Hz, from 0 to 1.
fn audio_treble(audio: texture_2d<f32>) -> f32 {
  return audio_level(audio, 2020, 11000);
}
