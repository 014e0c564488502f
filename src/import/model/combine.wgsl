  @group(0) @binding(0) var solid: texture_multisampled_2d<f32>;
  @group(0) @binding(1) var glass: texture_multisampled_2d<f32>;

  @vertex fn vs(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
  }

  @fragment fn fs(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var sum = vec3f(0);
    for (var index = 0; index < 4; index++) {
      let front = textureLoad(glass, vec2u(pixel.xy), index);
      sum += front.rgb + (1 - front.a) * textureLoad(solid, vec2u(pixel.xy), index).rgb;
    }
    return vec4f(sum / 4, 1);
  }
