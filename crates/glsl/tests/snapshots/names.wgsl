struct Ray {
  from_: vec3f,
  direction: vec3f,
}

var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> vs_1: f32 = 1.0;
var<private> glsl_inputs_1: f32 = 2.0;

fn loop_1(fn_2: f32) -> f32 {
  return fn_2 * vs_1;
}

fn loop_2(fn_1: vec2f) -> vec2f {
  return fn_1 * glsl_inputs_1;
}

fn mainImage(color: ptr<function, vec4f>, pixel: vec2f) {
  *color = vec4f(0.0);
  var ray = Ray(vec3f(pixel, 0.0), vec3f(0.0, 0.0, 1.0));
  let select_1 = loop_1(ray.from_.x);
  {
    let select_2 = loop_2(vec2f(select_1));
    *color = vec4f(select_2, (*color).zw);
  }
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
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
