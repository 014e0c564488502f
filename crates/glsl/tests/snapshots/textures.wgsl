diagnostic(off, derivative_uniformity);
var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> iChannelResolution: array<vec3f, 4>;

fn blur_iChannel0(uv: vec2f) -> vec4f {
  return 0.5 * (textureSample(iChannel0, iChannel0_sampler, flip_vec2f(uv)) + textureSampleLevel(iChannel0, iChannel0_sampler, flip_vec2f(uv), 1.0, vec2i(1, -2)));
}

fn blur_iChannel1(uv: vec2f) -> vec4f {
  return 0.5 * (textureSample(iChannel1, iChannel1_sampler, flip_vec2f(uv)) + textureSampleLevel(iChannel1, iChannel1_sampler, flip_vec2f(uv), 1.0, vec2i(1, -2)));
}

fn mainImage(color: ptr<function, vec4f>, pixel: vec2f) {
  *color = vec4f(0.0);
  let uv = pixel / iChannelResolution[0].xy;
  *color = blur_iChannel0(uv) - blur_iChannel1(uv) + texelFetch_iChannel0_vec2i(vec2i(pixel));
  if (*color).w > 0.5 {
    *color += textureSample(iChannel2, iChannel2_sampler, vec3f(uv, 1.0)) * textureSample(iChannel3, iChannel3_sampler, uv.xyx);
  }
}

fn texelFetch_iChannel0_vec2i(a: vec2i) -> vec4f {
  let size = textureDimensions(iChannel0, 0);
  let is_inside = all(vec2u(a) < size);
  return select(vec4f(0.0), textureLoad(iChannel0, vec2i(a.x, i32(size.y) - 1 - a.y), 0), is_inside);
}

fn flip_vec2f(a: vec2f) -> vec2f {
  return vec2f(a.x, 1.0 - a.y);
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
  iChannelResolution = array(vec3f(vec2f(textureDimensions(iChannel0)), 1.0), vec3f(vec2f(textureDimensions(iChannel1)), 1.0), vec3f(vec2f(textureDimensions(iChannel2)), 1.0), vec3f(textureDimensions(iChannel3)));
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
@group(0) @binding(3) var iChannel0: texture_2d<f32>;
@group(0) @binding(4) var iChannel0_sampler: sampler;
@group(0) @binding(5) var iChannel1: texture_2d<f32>;
@group(0) @binding(6) var iChannel1_sampler: sampler;
@group(0) @binding(7) var iChannel2: texture_cube<f32>;
@group(0) @binding(8) var iChannel2_sampler: sampler;
@group(0) @binding(9) var iChannel3: texture_3d<f32>;
@group(0) @binding(10) var iChannel3_sampler: sampler;

fn glsl_use_bindings() {
  _ = &glsl_inputs;
  _ = iChannel0;
  _ = iChannel0_sampler;
  _ = iChannel1;
  _ = iChannel1_sampler;
  _ = iChannel2;
  _ = iChannel2_sampler;
  _ = iChannel3;
  _ = iChannel3_sampler;
}
