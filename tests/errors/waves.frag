void mainImage(out vec4 color, vec2 pixel) { color = vec4(1); }
