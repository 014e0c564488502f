var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> iTime: f32;
var<private> iFrame: i32;
const WRAPPED: i32 = -2147483648;
const PALETTE: array<vec3f, 2> = array<vec3f, 2>(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.6, 0.8));

fn mainImage(color: ptr<function, vec4f>, pixel_in: vec2f) {
  *color = vec4f(0.0);
  var pixel = pixel_in;
  pixel *= mat2x2f_from_vec4f(cos(iTime + vec4f(0.0, 33.0, 11.0, 0.0))) * mat2x2f(0.5, -0.0, -0.0, 0.5);
  *color = vec4f(PALETTE[max(i32(pixel.x), 0)] * min(float_from_u32(0x7f800000u), pixel.y), (*color).w);
  (*color).w = f32(iFrame / at_run_time_i32(0) + WRAPPED) + mod_f32(pixel.x, 2.0);
}

fn mat2x2f_from_vec4f(a: vec4f) -> mat2x2f {
  return mat2x2f(a.x, a.y, a.z, a.w);
}

fn float_from_u32(a: u32) -> f32 {
  return bitcast<f32>(a);
}

fn at_run_time_i32(a: i32) -> i32 {
  return a;
}

fn mod_f32(a: f32, b: f32) -> f32 {
  return a - b * floor(a / b);
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
  iTime = glsl_inputs.time;
  iFrame = i32(glsl_inputs.frame);
  var tmp1 = gl_FragColor;
  mainImage(&tmp1, gl_FragCoord.xy);
  gl_FragColor = tmp1;
  return gl_FragColor;
}

@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

struct glsl_Inputs {
  resolution: vec2f,
  pointer: vec2f,
  mouse: vec4f,
  date: vec4f,
  time: f32,
  time_delta: f32,
  frame: u32,
}

@group(0) @binding(0) var<uniform> glsl_inputs: glsl_Inputs;

fn glsl_use_bindings() {
  _ = &glsl_inputs;
}
