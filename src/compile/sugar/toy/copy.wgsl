@group(0) @binding(0) var<uniform> toy_size: vec2u;
@group(0) @binding(1) var pass_out: texture_2d_array<f32>;

// Past the edge of a screen that has reached its maximum, the last texel is repeated, as a clamped read would find it.
fn texel(at: vec2u, layer: u32) -> vec4f {
  return textureLoad(pass_out, min(at, toy_size - 1) + vec2(layer % 2, layer / 2) * toy_size, 0, 0);
}
