// Signed distances from `p` to shapes that are centred on the origin. They are negative inside.

/// The signed distance to a circle.
fn sd_circle(p: vec2f, radius: f32) -> f32 {
  return length(p) - radius;
}

/// The signed distance to a rectangle that reaches `extent` each way. Subtract a radius to round its corners.
fn sd_rect(p: vec2f, extent: vec2f) -> f32 {
  let beyond = abs(p) - extent;
  return length(max(beyond, vec2f(0))) + min(max(beyond.x, beyond.y), 0);
}

/// The distance to the line from `a` to `b`. Subtract half a width to draw it.
fn sd_segment(p: vec2f, a: vec2f, b: vec2f) -> f32 {
  return sd_capsule(vec3f(p, 0), vec3f(a, 0), vec3f(b, 0), 0);
}

/// The signed distance to the triangle with those corners.
fn sd_triangle(p: vec2f, a: vec2f, b: vec2f, c: vec2f) -> f32 {
  let away = min(sd_segment(p, a, b), min(sd_segment(p, b, c), sd_segment(p, c, a)));
  let sides = vec3f(
    determinant(mat2x2f(b - a, p - a)),
    determinant(mat2x2f(c - b, p - b)),
    determinant(mat2x2f(a - c, p - c)));
  return select(away, -away, all(sides > vec3f(0)) || all(sides < vec3f(0)));
}

/// The signed distance to a regular polygon whose corners are `radius` away, with one of them on +y.
fn sd_polygon(p: vec2f, sides: i32, radius: f32) -> f32 {
  // The point is turned to face the side that crosses +x, and mirrored to its upper half.
  let half = PI / f32(sides);
  let bearing = atan2(p.x, select(p.y, 1, all(p == vec2f(0))));
  let angle = abs(fract(bearing / (2 * half)) * 2 - 1) * half;
  let beyond = length(p) * vec2f(cos(angle), sin(angle)) - radius * vec2f(cos(half), sin(half));
  return sign(beyond.x) * length(vec2f(beyond.x, max(beyond.y, 0)));
}

/// The signed distance to a sphere.
fn sd_sphere(p: vec3f, radius: f32) -> f32 {
  return length(p) - radius;
}

/// The signed distance to a box that reaches `extent` each way. Subtract a radius to round its edges.
fn sd_box(p: vec3f, extent: vec3f) -> f32 {
  let beyond = abs(p) - extent;
  return length(max(beyond, vec3f(0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0);
}

/// The signed distance to a ring round the y axis, made of a tube with the radius `tube`.
fn sd_torus(p: vec3f, radius: f32, tube: f32) -> f32 {
  return length(vec2f(length(p.xz) - radius, p.y)) - tube;
}

/// The signed distance to a rod with round ends, from `a` to `b`.
fn sd_capsule(p: vec3f, a: vec3f, b: vec3f, radius: f32) -> f32 {
  let along = clamp(dot(p - a, b - a) / max(dot(b - a, b - a), 1e-30), 0, 1);
  return distance(p, mix(a, b, along)) - radius;
}

/// The signed distance to a cylinder round the y axis that reaches `extent` up and down.
fn sd_cylinder(p: vec3f, radius: f32, extent: f32) -> f32 {
  return sd_rect(vec2f(length(p.xz), p.y), vec2f(radius, extent));
}

/// The signed distance to a cone that stands on the origin, with its tip at `height` on the y axis.
fn sd_cone(p: vec3f, radius: f32, height: f32) -> f32 {
  return sd_triangle(vec2f(length(p.xz), p.y), vec2f(-radius, 0), vec2f(radius, 0), vec2f(0, height));
}

/// The signed distance to a plane that is `height` from the origin along `normal`.
fn sd_plane(p: vec3f, normal: vec3f, height: f32) -> f32 {
  return dot(p, normalize(normal)) - height;
}

/// The lesser of two distances, blended where they are within `width` of each other: two shapes melt together.
fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
  let overlap = max(width - abs(a - b), 0);
  return min(a, b) - overlap * overlap / max(4 * width, 1e-30);
}

/// The greater of two distances, blended likewise. With `-b`, it carves one shape out of another.
fn smooth_max(a: f32, b: f32, width: f32) -> f32 {
  return -smooth_min(-a, -b, width);
}
