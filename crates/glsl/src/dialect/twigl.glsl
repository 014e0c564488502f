//: o
out vec4 o;

//: o0 o1
out vec4 o0, o1;

//: PI
const float PI = 3.141592653589793;

//: PI2
const float PI2 = 6.283185307179586;

//: rotate2D
mat2 rotate2D(float angle) {
  float c = cos(angle), s = sin(angle);
  return mat2(c, s, -s, c);
}

//: rotate3D
// Rodrigues' formula: a part along the axis, a part across it, and the cross product as a matrix.
mat3 rotate3D(float angle, vec3 axis) {
  vec3 a = normalize(axis);
  mat3 crossed = mat3(0., a.z, -a.y, -a.z, 0., a.x, a.y, -a.x, 0.);
  return (1. - cos(angle)) * outerProduct(a, a) + mat3(cos(angle)) + sin(angle) * crossed;
}

//: hsv
vec3 hsv(float hue, float saturation, float value) {
  vec3 pure = clamp(abs(6. * fract(hue + vec3(1., 2. / 3., 1. / 3.)) - 3.) - 1., 0., 1.);
  return value * mix(vec3(1.), pure, saturation);
}

//: fsnoise
float fsnoise(vec2 at) { return fract(43758.5453 * sin(dot(at, vec2(12.9898, 78.233)))); }

//: fsnoiseDigits
float fsnoiseDigits(vec2 at) { return fract(437.585453 * sin(dot(at, vec2(0.129898, 0.78233)))); }

//: snoise2D snoise3D snoise4D
// Simplex noise. A point is in a simplex whose first corner is on a skewed grid. Each further corner is one step along
// another axis, in the order of the point's offsets from the first. Each corner is hashed to a gradient.
int gl_Hash(int hash, float coordinate) {
  int x = hash + (int(coordinate) % 289 + 289) % 289;
  return (34 * x + 1) * x % 289;
}

// What a corner adds, from its offset to the point and its gradient. It reaches as far as the root of `reach`.
float gl_Corner(float reach, vec4 offset, vec4 gradient) {
  float weight = max(reach - dot(offset, offset), 0.);
  weight *= weight;
  return weight * weight * (1.79284291400159 - 0.85373472095314 * dot(gradient, gradient)) * dot(gradient, offset);
}

//: snoise2D
float snoise2D(vec2 point) {
  const float SKEW = (sqrt(3.) - 1.) / 2., UNSKEW = (1. - 1. / sqrt(3.)) / 2.;
  vec2 first = floor(point + dot(point, vec2(SKEW)));
  vec2 offset = point - first + dot(first, vec2(UNSKEW));
  vec2 rank = offset.x > offset.y ? vec2(0., 1.) : vec2(1., 0.);
  float sum = 0.;
  for (float n = 0.; n < 3.; n++) {
    vec2 steps = step(rank + .5, vec2(n)), corner = first + steps;
    int hash = gl_Hash(gl_Hash(0, corner.y), corner.x);
    float x = 2. * float(hash % 41) / 41. - 1.;
    vec4 gradient = vec4(x - floor(x + .5), abs(x) - .5, 0., 0.);
    sum += gl_Corner(.5, vec4(offset - steps + n * UNSKEW, 0., 0.), gradient);
  }
  return 130. * sum;
}

//: snoise3D
float snoise3D(vec3 point) {
  const float SKEW = 1. / 3., UNSKEW = 1. / 6.;
  vec3 first = floor(point + dot(point, vec3(SKEW)));
  vec3 offset = point - first + dot(first, vec3(UNSKEW));
  // How many axes come before each. Of two that are equal, the earlier comes first.
  vec3 leads = step(offset.yzz, offset.xxy);
  vec3 rank = vec3(2. - leads.x - leads.y, 1. + leads.x - leads.z, leads.y + leads.z);
  float sum = 0.;
  for (float n = 0.; n < 4.; n++) {
    vec3 steps = step(rank + .5, vec3(n)), corner = first + steps;
    int hash = gl_Hash(gl_Hash(gl_Hash(0, corner.z), corner.y), corner.x);
    // A point of a 7 by 7 grid, folded onto an octahedron. On the fold, rounding decides, as it does in twigl.
    vec2 q = vec2(ivec2(hash / 7, hash) % 7) * (2. / 7.) - 13. / 14.;
    float height = 1. - abs(q.x) - abs(q.y);
    if (height <= 0.) q -= sign(q);
    sum += gl_Corner(.6, vec4(offset - steps + n * UNSKEW, 0.), vec4(q, height, 0.));
  }
  return 42. * sum;
}

//: snoise4D
float snoise4D(vec4 point) {
  const float SKEW = (sqrt(5.) - 1.) / 4., UNSKEW = (1. - 1. / sqrt(5.)) / 4.;
  vec4 first = floor(point + dot(point, vec4(SKEW)));
  vec4 offset = point - first + dot(first, vec4(UNSKEW));
  // Whether x leads each later axis; then whether y leads z, y leads w, and z leads w.
  vec3 x = step(offset.yzw, offset.xxx), rest = step(offset.zww, offset.yyz);
  vec4 rank = vec4(3. - x.x - x.y - x.z, 2. + x.x - rest.x - rest.y, 1. + x.y + rest.x - rest.z, x.z + rest.y + rest.z);
  float sum = 0.;
  for (float n = 0.; n < 5.; n++) {
    vec4 steps = step(rank + .5, vec4(n)), corner = first + steps;
    int hash = gl_Hash(gl_Hash(gl_Hash(gl_Hash(0, corner.w), corner.z), corner.y), corner.x);
    // These are nearly the digits of the hash. Rounding makes some one less, as it does in twigl.
    vec3 q = floor(7. * fract(float(hash) * (1. / vec3(294., 49., 7.)))) / 7. - 1.;
    float w = 1.5 - dot(abs(q), vec3(1.));
    sum += gl_Corner(.6, offset - steps + n * UNSKEW, vec4(w < 0. ? q + 1. : q, w));
  }
  return 49. * sum;
}
