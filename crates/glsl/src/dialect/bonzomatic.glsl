//: textureGather
// One component of the four texels that a linear filter would blend, clockwise from the top left.
vec4 textureGather(sampler2D picture, vec2 at, int component) {
  vec2 size = vec2(textureSize(picture, 0));
  vec4 centres = (floor(at * size - .5).xyxy + vec4(.5, .5, 1.5, 1.5)) / size.xyxy;
  return vec4(
    textureLod(picture, centres.xw, 0.)[component], textureLod(picture, centres.zw, 0.)[component],
    textureLod(picture, centres.zy, 0.)[component], textureLod(picture, centres.xy, 0.)[component]);
}
vec4 textureGather(sampler2D picture, vec2 at) { return textureGather(picture, at, 0); }
