// A name is kept unless WGSL or the module has a use for it, or it would shadow another.
struct Ray { vec3 from, direction; };

float vs = 1.0, glsl_inputs = 2.0;

float loop(float fn) { return fn * vs; }
vec2 loop(vec2 fn) { return fn * glsl_inputs; }
float neverCalled() { return 0.0; }

void mainImage(out vec4 color, vec2 pixel) {
  Ray ray = Ray(vec3(pixel, 0), vec3(0, 0, 1));
  float select = loop(ray.from.x);
  {
    vec2 select = loop(vec2(select));
    color.xy = select;
  }
}
