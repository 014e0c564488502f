// The smallest useful shader in Shadertoy's style.
void mainImage(out vec4 color, in vec2 pixel) {
  vec2 uv = pixel / iResolution.xy;
  color = vec4(uv, 0.5 + 0.5 * sin(iTime), 1.0);
}
