//: iCurrentCursor iPreviousCursor
// Most of these shaders draw only while the cursor moves. So it jumps once a second, to another cell of 80 by 24.
// A cursor is its top left corner, its width and its height, in pixels.
vec4 gl_CursorAt(float second) {
  vec2 cells = vec2(80., 24.), size = iResolution.xy / cells;
  vec2 cell = floor(cells * (.1 + .8 * fract(.5 + second * vec2(.618, .414))));
  return vec4((cell + vec2(0., 1.)) * size, size);
}

//: iCurrentCursor
vec4 iCurrentCursor = gl_CursorAt(floor(iTime));

//: iPreviousCursor
vec4 iPreviousCursor = gl_CursorAt(floor(iTime) - 1.);

//: iTimeCursorChange
float iTimeCursorChange = floor(iTime);

//: iCurrentCursorStyle iPreviousCursorStyle iCursorVisible iFocus iTimeFocus
const int iCurrentCursorStyle = 0, iPreviousCursorStyle = 0, iCursorVisible = 1, iFocus = 1;
const float iTimeFocus = 0.;

//: CURSORSTYLE_BLOCK CURSORSTYLE_BLOCK_HOLLOW CURSORSTYLE_BAR CURSORSTYLE_UNDERLINE CURSORSTYLE_LOCK
const int CURSORSTYLE_BLOCK = 0, CURSORSTYLE_BLOCK_HOLLOW = 1, CURSORSTYLE_BAR = 2, CURSORSTYLE_UNDERLINE = 3,
  CURSORSTYLE_LOCK = 4;

//: iPalette
// A terminal's usual 256: eight dim colours, eight bright ones, a cube with six levels on a side, and 24 greys.
vec3[256] gl_Palette() {
  vec3 palette[256];
  for (int i = 0; i < 16; i++) {
    vec3 bits = vec3(ivec3(i, i >> 1, i >> 2) & 1);
    palette[i] = i < 8 ? .8 * bits : mix(vec3(.33), vec3(1.), bits);
  }
  for (int i = 0; i < 216; i++) {
    vec3 level = vec3(ivec3(i / 36, i / 6, i) % 6);
    palette[16 + i] = sign(level) * (55. + 40. * level) / 255.;
  }
  for (int i = 0; i < 24; i++) palette[232 + i] = vec3(8 + 10 * i) / 255.;
  return palette;
}
vec3 iPalette[256] = gl_Palette();
