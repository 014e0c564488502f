// Colours are premultiplied, and are blended as they are stored, which is how egui means them.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Vertex {
  @builtin(position) position: vec4f,
  @location(0) uv: vec2f,
  @location(1) color: vec4f,
}

@vertex fn vs(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Vertex {
  return Vertex(vec4f(position, 0, 1), uv, color);
}

@fragment fn fs(vertex: Vertex) -> @location(0) vec4f {
  return vertex.color * textureSample(atlas, smooth_sampler, vertex.uv);
}
