// A driver may assume that every float is finite, and drop a test such as `x != x`. So these look at the bits.

/// Whether `x` is NaN.
fn is_nan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffff) > 0x7f800000;
}

/// Whether `x` is infinite, with either sign.
fn is_inf(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffff) == 0x7f800000;
}
