/// The light that a colour from a picture or a colour picker stands for.
fn srgb_to_linear(color: vec3f) -> vec3f {
  let curved = pow((max(color, vec3f(0)) + 0.055) / 1.055, vec3f(2.4));
  return select(curved, color / 12.92, color <= vec3f(0.04045));
}

/// The colour that the canvas needs in order to show that light.
fn linear_to_srgb(light: vec3f) -> vec3f {
  let curved = 1.055 * pow(max(light, vec3f(0.0031308)), vec3f(1 / 2.4)) - 0.055;
  return select(curved, light * 12.92, light <= vec3f(0.0031308));
}

/// The colour of a hue, a saturation and a value, each from 0 to 1. Hues wrap round.
fn hsv_to_rgb(hsv: vec3f) -> vec3f {
  let hue = clamp(abs(fract(hsv.x + vec3f(0, 2, 1) / 3) * 6 - 3) - 1, vec3f(0), vec3f(1));
  return hsv.z * mix(vec3f(1), hue, hsv.y);
}

/// The hue, saturation and value of a colour, each from 0 to 1.
fn rgb_to_hsv(color: vec3f) -> vec3f {
  let value = max(color.r, max(color.g, color.b));
  let chroma = value - min(color.r, min(color.g, color.b));
  if chroma <= 0 {
    return vec3f(0, 0, value);
  }
  // Which sixth of the circle the hue is in, if red, green or blue is the strongest.
  let sixths = (color.gbr - color.brg) / chroma + vec3f(0, 2, 4);
  let sixth = select(select(sixths.b, sixths.g, value == color.g), sixths.r, value == color.r);
  return vec3f(fract(sixth / 6), chroma / value, value);
}

/// How bright linear light looks. White is 1.
fn luminance(light: vec3f) -> f32 {
  return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

/// Linear light in Björn Ottosson's Oklab, where mixing looks even: lightness, green to red, blue to yellow.
fn linear_to_oklab(light: vec3f) -> vec3f {
  let cones = light * mat3x3f(
    0.41222147, 0.53633254, 0.05144599,
    0.2119035, 0.68069955, 0.10739696,
    0.08830246, 0.28171884, 0.6299787);
  return sign(cones) * pow(max(abs(cones), vec3f(1e-30)), vec3f(1 / 3.0)) * mat3x3f(
    0.21045426, 0.79361779, -0.00407205,
    1.9779985, -2.4285922, 0.4505937,
    0.02590404, 0.78277177, -0.80867577);
}

/// The linear light of an Oklab colour.
fn oklab_to_linear(lab: vec3f) -> vec3f {
  let roots = lab * mat3x3f(
    1, 0.39633778, 0.21580376,
    1, -0.10556135, -0.06385417,
    1, -0.08948418, -1.29148555);
  return roots * roots * roots * mat3x3f(
    4.07674166, -3.30771159, 0.23096993,
    -1.268438, 2.6097574, -0.3413194,
    -0.00419609, -0.70341861, 1.7076147);
}

/// Linear light of any strength brought into 0 to 1 as film does it, by Krzysztof Narkowicz's fit of the ACES
/// curve. Pass the result to `linear_to_srgb`.
fn tone_map(light: vec3f) -> vec3f {
  let x = clamp(light, vec3f(0), vec3f(100));
  return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), vec3f(0), vec3f(1));
}
