// A function that takes a sampler is written once for each channel that it is given.
uniform samplerCube iChannel2;
uniform sampler3D u_tex3;

vec4 blur(sampler2D image, vec2 uv) {
  return 0.5 * (texture(image, uv) + textureLodOffset(image, uv, 1.0, ivec2(1, 2)));
}

void mainImage(out vec4 color, in vec2 pixel) {
  vec2 uv = pixel / iChannelResolution[0].xy;
  color = blur(iChannel0, uv) - blur(iChannel1, uv) + texelFetch(iChannel0, ivec2(pixel), 0);
  if (color.a > 0.5) color += texture(iChannel2, vec3(uv, 1)) * texture(u_tex3, uv.xyx);
}
