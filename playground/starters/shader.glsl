// The same as a tab of Shadertoy, with `iTime`, `iResolution` and `iMouse`. Paste yours here.

void mainImage(out vec4 color, in vec2 pixel) {
  // 0 in the middle of the canvas, -1 at its bottom and 1 at its top.
  vec2 at = (2.0 * pixel - iResolution.xy) / iResolution.y;

  float wave = length(at) * 6.0 - iTime;
  color = vec4((0.55 + 0.45 * cos(wave + vec3(1.8, 0.9, 0.0))) * exp(-0.5 * dot(at, at)), 1.0);
}
