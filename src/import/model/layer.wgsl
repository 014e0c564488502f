
  struct Layer { @location(0) color: vec4f, @builtin(frag_depth) depth: f32, @builtin(sample_mask) samples: u32 }

  // A blended surface, at the samples where it is behind the last layer and in front of everything solid.
  @fragment fn fs_layer(in: Varying, @builtin(front_facing) is_front: bool) -> Layer {
    let surface = surface_at(in, is_front);
    // All of a pixel's samples get this one depth, so that the next layer can compare with it exactly.
    var out = Layer(vec4f(0), saturate(in.pixel.z), 0);
    // Solid surfaces have a depth for each sample. The margin keeps a decal that lies on one.
    let nearest = in.pixel.z - fwidth(in.pixel.z) / 2;
    for (var index = 0u; index < 4; index++) {
      let is_behind = out.depth > textureLoad(last_layer_depth, vec2u(in.pixel.xy), index);
      let is_in_front = nearest <= textureLoad(solid_depth, vec2u(in.pixel.xy), index);
      out.samples |= u32(is_behind && is_in_front) << index;
    }
    if out.samples == 0 || surface.color.a < 0.5 / 255 { discard; }
    if !DEPTH_ONLY { out.color = vec4f(saturate(shown(surface, in.position)), 1) * saturate(surface.color.a); }
    return out;
  }
