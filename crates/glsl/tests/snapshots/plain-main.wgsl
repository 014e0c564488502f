diagnostic(off, derivative_uniformity);
var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> u_resolution: vec2f;
var<private> u_mouse: vec2f;
var<private> u_time: f32;
var<private> v_texcoord: vec2f;
var<private> color: vec3f;

fn main() {
  let ring = distance(gl_FragCoord.xy, u_mouse) / u_resolution.y;
  color = vec3f(v_texcoord, fract(8.0 * ring - u_time));
  color.z += fwidth(ring) + -dpdy(v_texcoord.y);
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
  u_resolution = vec2f(glsl_inputs.resolution.x, glsl_inputs.resolution.y);
  u_mouse = glsl_inputs.pointer;
  u_time = glsl_inputs.time;
  v_texcoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0).xy / vec2f(glsl_inputs.resolution.x, glsl_inputs.resolution.y);
  main();
  gl_FragColor.w = 1.0;
  gl_FragColor = vec4f(color, gl_FragColor.w);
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
