#define HALF(x) (x % 2.0)

varying vec3 normal;

float first(vec2 uv) {
  return HALF(uv.x);
}

void mainImage(out vec4 color, vec2 pixel) {
  color = vec4(sin(iTme));
}
