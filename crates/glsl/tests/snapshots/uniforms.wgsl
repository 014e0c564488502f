struct Light {
  on: bool,
  color: vec3f,
}

struct Light_uniform {
  @align(16) on: u32,
  color: vec3f,
}

struct Padded {
  @align(16) value: f32,
}

struct Uniforms {
  @align(16) exposure: f32,
  @align(16) lights: array<Light_uniform, 2>,
  @align(16) weights: array<Padded, 2>,
  @align(16) tint: mat3x3f,
  target_: i32,
}

@group(0) @binding(1) var<uniform> glsl_uniforms: Uniforms;
var<private> gl_FragColor: vec4f;
var<private> exposure: f32;
var<private> lights: array<Light, 2>;
var<private> weights: array<f32, 2>;
var<private> tint: mat3x3f;
var<private> target_1: i32;

fn main() {
  var sum = vec3f(0.0);
  for (var i = 0; i < 2; i++) {
    if lights[i].on {
      sum += weights[i] * lights[i].color;
    }
  }
  gl_FragColor = vec4f(tint * sum * exposure, f32(target_1));
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  exposure = glsl_uniforms.exposure;
  lights = array<Light, 2>(Light((glsl_uniforms.lights[0].on != 0u), glsl_uniforms.lights[0].color), Light((glsl_uniforms.lights[1].on != 0u), glsl_uniforms.lights[1].color));
  weights = array<f32, 2>(glsl_uniforms.weights[0].value, glsl_uniforms.weights[1].value);
  tint = glsl_uniforms.tint;
  target_1 = glsl_uniforms.target_;
  main();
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
