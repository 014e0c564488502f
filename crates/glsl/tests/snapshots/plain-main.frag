#version 300 es
precision highp float;

uniform vec2 u_resolution, u_mouse;
uniform float u_time;
in vec2 v_texcoord;
out vec3 color;

void main() {
  float ring = distance(gl_FragCoord.xy, u_mouse) / u_resolution.y;
  color = vec3(v_texcoord, fract(8.0 * ring - u_time));
  color.b += fwidth(ring) + dFdy(v_texcoord.y);
}
