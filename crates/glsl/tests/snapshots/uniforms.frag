// A uniform buffer holds no `bool`, and pads its arrays and structs.
struct Light { bool on; vec3 color; };

uniform float exposure = 1.5;
uniform Light lights[2];
uniform float weights[2] = float[](0.25, 0.75);
uniform mat3 tint;
uniform int target;

void main() {
  vec3 sum;
  for (int i = 0; i < 2; i++) {
    if (lights[i].on) sum += weights[i] * lights[i].color;
  }
  gl_FragColor = vec4(tint * sum * exposure, target);
}
