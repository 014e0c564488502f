struct Light { color: vec3f, power: f32 }
@group(0) @binding(0) var<uniform> u: Light;
@group(0) @binding(1) var t: texture_2d<f32>;
@group(0) @binding(2) var s: sampler;
@group(0) @binding(3) var<storage> table: array<f32>;
var<private> hidden: f32;

@fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {
  let i = i32(p.x);
  let n = u32(p.y);
  // body
  return p;
}
