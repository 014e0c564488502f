// `at` is the pixel being drawn, `corner` is the top left of the text, and each dot of the font is `scale`
// pixels wide. A character takes 6 dots by 8. Each function gives 1 on the ink, and 0 elsewhere.

/// Prints the ASCII character with that code.
fn print_char(at: vec2f, corner: vec2f, scale: f32, code: u32) -> f32 {
  let spot = vec2i(floor((at - corner) / scale));
  if any(spot < vec2i(0)) || any(spot >= vec2i(5, 8)) || code - 32 > 94 {
    return 0;
  }
  let rows = _glyphs((code - 32) / 2)[code % 2 * 2 + u32(spot.y / 4)];
  return f32((rows >> u32(spot.y % 4 * 5 + spot.x)) & 1);
}

/// Prints a constant such as `TEXT_Game_over`, which spells up to 32 characters, with `_` for a space.
fn print_text(at: vec2f, corner: vec2f, scale: f32, text: array<u32, 8>) -> f32 {
  let column = floor((at.x - corner.x) / (6 * scale));
  if column < 0 || column > 31 {
    return 0;
  }
  let code = extractBits(text[u32(column) / 4], u32(column) % 4 * 8, 8);
  return print_char(at, corner + vec2f(column * 6 * scale, 0), scale, code);
}

/// Prints a sign, the digits of `whole`, and then a point and `decimals` digits of `fraction` if there are any.
fn _print_digits(at: vec2f, corner: vec2f, scale: f32, is_negative: bool, whole: u32, fraction: u32, decimals: i32) -> f32 {
  let column = floor((at.x - corner.x) / (6 * scale));
  var point = 1 + i32(is_negative);
  for (var rest = whole; rest > 9; rest /= 10) {
    point++;
  }
  let place = i32(column);
  let last = select(point - 1, point + decimals, decimals > 0);
  if place < 0 || place > last {
    return 0;
  }
  var digits = select(whole, fraction, place > point);
  for (var later = place; later < select(point - 1, last, place > point); later++) {
    digits /= 10;
  }
  let code = select(select(48 + digits % 10, 46, place == point), 45, is_negative && place == 0);
  return print_char(at, corner + vec2f(column * 6 * scale, 0), scale, code);
}

/// Prints a whole number.
fn print_int(at: vec2f, corner: vec2f, scale: f32, value: i32) -> f32 {
  return _print_digits(at, corner, scale, value < 0, u32(abs(value)), 0, 0);
}

/// Prints a number, rounded to at most 7 decimals. One that is too large or is not a number prints as `?`.
fn print_number(at: vec2f, corner: vec2f, scale: f32, value: f32, decimals: i32) -> f32 {
  // The exponent is read from the bits, since a GPU may assume that every float is a number.
  if extractBits(bitcast<u32>(value), 23, 8) >= 127 + 32 {
    return print_char(at, corner, scale, 63);
  }
  let places = clamp(decimals, 0, 7);
  var one = 1u;
  for (var place = 0; place < places; place++) {
    one *= 10;
  }
  let fraction = u32(fract(abs(value)) * f32(one) + 0.5);
  return _print_digits(at, corner, scale, value < 0, u32(abs(value)) + fraction / one, fraction % one, places);
}
