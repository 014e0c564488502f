// WGSL has no fall-through, no `do`, no `?:`, and no side effects inside an expression.
int calls;

float next(inout float seed) {
  calls++;
  return seed = fract(seed * 7.0);
}

void mainImage(out vec4 color, vec2 pixel) {
  float seed = pixel.x;
  switch (iFrame % 3) {
    case 0: color.r = next(seed);
    case 1: color.g = next(seed); break;
    default: color.b = 1.0;
  }
  do color.zx += next(color.w); while (calls < 4 && next(seed) > 0.5);
  for (float i = 0.0; i++ < 3.0; color *= 0.9, seed += i) {
    color.a += seed > 1.0 ? next(seed) : i;
  }
}
