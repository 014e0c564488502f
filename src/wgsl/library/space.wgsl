// Space is right-handed, angles are in radians, and depth runs from 0 to 1. Matrices are written by columns.

/// The projection of a lens that looks along -z. `aspect` is the width over the height.
fn perspective(fov_y: f32, aspect: f32, near: f32, far: f32) -> mat4x4f {
  let focal = 1 / tan(fov_y / 2);
  let depth = far / (near - far);
  return mat4x4f(focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, depth, -1, 0, 0, near * depth, 0);
}

/// The projection of a box that is seen along -z, with no perspective.
fn orthographic(left: f32, right: f32, bottom: f32, top: f32, near: f32, far: f32) -> mat4x4f {
  let scale = vec3f(2, 2, 1) / vec3f(right - left, top - bottom, near - far);
  let shift = vec3f((left + right) / -2, (bottom + top) / -2, near) * scale;
  return mat4x4f(scale.x, 0, 0, 0, 0, scale.y, 0, 0, 0, 0, scale.z, 0, shift.x, shift.y, shift.z, 1);
}

/// The view from `eye` towards `centre`: it takes the world to where the eye is at 0 and looks along -z.
fn look_at(eye: vec3f, centre: vec3f, up: vec3f) -> mat4x4f {
  let back = normalize(eye - centre);
  let right = normalize(cross(up, back));
  let turn = transpose(mat3x3f(right, cross(back, right), back));
  return transform(turn, turn * -eye);
}

/// The direction in the world of the ray through a point of the canvas, for a view and a `perspective`.
/// `uv` runs from 0 to 1, from the top left.
fn view_ray(view: mat4x4f, projection: mat4x4f, uv: vec2f) -> vec3f {
  let across = vec2f(uv.x * 2 - 1, 1 - uv.y * 2) / vec2f(projection[0].x, projection[1].y);
  return normalize((vec4f(across, -1, 0) * view).xyz);
}

/// The matrix that applies `turn`, which may also scale, and then moves by `shift`.
fn transform(turn: mat3x3f, shift: vec3f) -> mat4x4f {
  return mat4x4f(vec4f(turn[0], 0), vec4f(turn[1], 0), vec4f(turn[2], 0), vec4f(shift, 1));
}

/// A turn of the plane, from x towards y.
fn rotate2(angle: f32) -> mat2x2f {
  return mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
}

/// A turn about any axis: anticlockwise, when the axis points at you.
fn rotate3(axis: vec3f, angle: f32) -> mat3x3f {
  let unit = normalize(axis);
  let along = unit * (1 - cos(angle));
  let around = unit * sin(angle);
  return mat3x3f(
    along * unit.x + vec3f(cos(angle), around.z, -around.y),
    along * unit.y + vec3f(-around.z, cos(angle), around.x),
    along * unit.z + vec3f(around.y, -around.x, cos(angle)));
}

/// A turn about x, from y towards z.
fn rotate_x(angle: f32) -> mat3x3f {
  return mat3x3f(1, 0, 0, 0, cos(angle), sin(angle), 0, -sin(angle), cos(angle));
}

/// A turn about y, from z towards x.
fn rotate_y(angle: f32) -> mat3x3f {
  return mat3x3f(cos(angle), 0, -sin(angle), 0, 1, 0, sin(angle), 0, cos(angle));
}

/// A turn about z, from x towards y.
fn rotate_z(angle: f32) -> mat3x3f {
  return mat3x3f(cos(angle), sin(angle), 0, -sin(angle), cos(angle), 0, 0, 0, 1);
}

/// The matrix that undoes `m`.
fn inverse(m: mat4x4f) -> mat4x4f {
  // The cofactors, as cross products of the columns' first three rows.
  let s = cross(m[0].xyz, m[1].xyz);
  let t = cross(m[2].xyz, m[3].xyz);
  let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
  let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
  let rows = mat4x4f(
    vec4f(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
    vec4f(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
    vec4f(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
    vec4f(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)));
  return transpose(rows) * (1 / (dot(s, v) + dot(t, u)));
}

/// As `inverse`, for three dimensions.
fn inverse3(m: mat3x3f) -> mat3x3f {
  return transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1 / determinant(m));
}

/// As `inverse`, for two dimensions.
fn inverse2(m: mat2x2f) -> mat2x2f {
  return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1 / determinant(m));
}
