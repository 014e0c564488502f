// The benchmark's own shader: a ray marched through a folded box, with soft shadows.

mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }

float scene(vec3 p) {
  float ground = p.y + 1.5, size = 1.;
  for (int i = 0; i < 6; i++) {
    p = abs(p) - .45 * size;
    p.xy *= turn(.4 + .1 * iTime);
    p.yz *= turn(.7);
    size *= .62;
  }
  return min(ground, length(max(abs(p) - size, 0.)) - .01);
}

float march(vec3 from, vec3 ray, out float closest) {
  float t = .02;
  closest = 1.;
  for (int i = 0; i < 128 && t < 20.; i++) {
    float d = scene(from + t * ray);
    closest = min(closest, 12. * d / t);
    if (d < 5e-4) break;
    t += d;
  }
  return t;
}

void mainImage(out vec4 color, vec2 pixel) {
  const vec3 EYE = vec3(0, .3, -4), SUN = normalize(vec3(1, 2, -1));
  vec3 ray = normalize(vec3(2. * pixel - iResolution.xy, 2. * iResolution.y));
  float light, t = march(EYE, ray, light);
  vec3 p = EYE + t * ray;
  vec2 e = vec2(1e-3, 0);
  vec3 normal = normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
  march(p, SUN, light);
  color.rgb = mix(vec3(.1) + max(light, 0.) * max(dot(normal, SUN), 0.), vec3(.5, .6, .8), min(t / 20., 1.));
}
