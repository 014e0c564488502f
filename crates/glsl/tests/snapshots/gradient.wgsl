var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> iResolution: vec3f;
var<private> iTime: f32;

fn mainImage(color: ptr<function, vec4f>, pixel: vec2f) {
  *color = vec4f(0.0);
  let uv = pixel / iResolution.xy;
  *color = vec4f(uv, 0.5 + 0.5 * sin(iTime), 1.0);
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
  iResolution = vec3f(glsl_inputs.resolution.x, glsl_inputs.resolution.y, 1.0);
  iTime = glsl_inputs.time;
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
