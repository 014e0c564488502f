// Macros are expanded and constants are folded, even those that WGSL would refuse.
#define PASTE(a, b) a ## b
#define TURN(angle) mat2(cos(angle + vec4(0, 33, 11, 0)))

const float FAR = 1.0 / 0.0;
const int WRAPPED = 2147483647 + 1;
const vec3 PALETTE[] = vec3[](vec3(1, 0, 0), normalize(vec3(0, 3, 4)));

void mainImage(out vec4 color, vec2 pixel) {
  pixel *= TURN(iTime) * inverse(mat2(2));
#if __VERSION__ >= 300
  color.rgb = PALETTE[int(pixel.x)] * min(FAR, PASTE(pix, el).y);
#endif
  color.a = float(iFrame / 0 + WRAPPED) + mod(pixel.x, 2.0);
}
