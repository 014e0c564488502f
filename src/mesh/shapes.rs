//! The procedural shapes: unindexed triangle lists that keep their degenerate triangles.

use std::f32::consts::{PI, TAU};

use libm::{atan2f, cosf, sinf, sqrtf};

use super::{Mesh, Vertex, face_normal};
use crate::limits;

/// A shape would have this many vertices, which is more than [`limits::SHAPE_VERTICES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyVertices(pub u64);

/// A truncated cone around the y axis, centred on the origin. A cylinder has equal radii.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    pub bottom_radius: f32,
    pub top_radius: f32,
    pub height: f32,
    pub radial: u32,
    pub vertical: u32,
    /// Whether the end at +y is closed.
    pub top_cap: bool,
    /// Whether the end at −y is closed.
    pub bottom_cap: bool,
    pub faceted: bool,
}

/// Spans ±1, with a colour for each face.
pub fn cube() -> Mesh {
    /// A normal, then four corners.
    const FACES: [([i8; 3], [[i8; 3]; 4]); 6] = [
        ([0, -1, 0], [[1, -1, 1], [-1, -1, 1], [-1, -1, -1], [1, -1, -1]]),
        ([1, 0, 0], [[1, 1, 1], [1, -1, 1], [1, -1, -1], [1, 1, -1]]),
        ([0, 1, 0], [[-1, 1, 1], [1, 1, 1], [1, 1, -1], [-1, 1, -1]]),
        ([-1, 0, 0], [[-1, -1, 1], [-1, 1, 1], [-1, 1, -1], [-1, -1, -1]]),
        ([0, 0, 1], [[1, 1, 1], [-1, 1, 1], [-1, -1, 1], [1, -1, 1]]),
        ([0, 0, -1], [[1, -1, -1], [-1, -1, -1], [-1, 1, -1], [1, 1, -1]]),
    ];
    const COLORS: [[f32; 3]; 6] = [
        [0.5, 0.0, 0.5],
        [1.0, 0.5, 0.5],
        [0.5, 1.0, 0.5],
        [0.0, 0.5, 0.5],
        [0.5, 0.5, 1.0],
        [0.5, 0.5, 0.5],
    ];
    const UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

    let vertices = FACES.into_iter().zip(COLORS).flat_map(|((normal, corners), color)| {
        [0, 1, 2, 3, 0, 2].map(|corner| Vertex {
            color,
            ..Vertex::new(corners[corner].map(f32::from), normal.map(f32::from), UVS[corner])
        })
    });
    Mesh::new(vertices.collect(), None)
}

/// A unit square that faces +z.
pub fn plane() -> Mesh {
    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let vertex = |uv @ [u, v]: [f32; 2]| Vertex::new([u - 0.5, v - 0.5, 0.0], [0.0, 0.0, 1.0], uv);
    Mesh::new(uvs.map(vertex).into(), None)
}

pub fn sphere(radius: f32, segments: u32, rings: u32, faceted: bool) -> Result<Mesh, TooManyVertices> {
    let point = |i, j| {
        let (theta, phi) = (ratio(i, segments) * PI * 2.0, ratio(j, rings) * PI);
        let normal = [cosf(theta) * sinf(phi), cosf(phi), sinf(theta) * sinf(phi)];
        round_vertex(normal.map(|n| radius * n), normal)
    };
    quads(segments.into(), rings, faceted, |i, j| {
        [(i, j), (i + 1, j), (i, j + 1), (i, j + 1), (i + 1, j), (i + 1, j + 1)].map(|(i, j)| point(i, j))
    })
}

/// Around the y axis; `thickness` is the radius of the tube.
pub fn torus(
    radius: f32,
    thickness: f32,
    radial: u32,
    body: u32,
    faceted: bool,
) -> Result<Mesh, TooManyVertices> {
    let point = |i, j| {
        let (alpha, beta) = (ratio(i, radial) * PI * 2.0, ratio(j, body) * PI * 2.0);
        let reach = radius + sinf(beta) * thickness;
        round_vertex(
            [sinf(alpha) * reach, cosf(beta) * thickness, cosf(alpha) * reach],
            [sinf(alpha) * sinf(beta), cosf(beta), cosf(alpha) * sinf(beta)],
        )
    };
    quads(body.into(), radial, faceted, |j, i| {
        [(i, j), (i, j + 1), (i + 1, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)].map(|(i, j)| point(i, j))
    })
}

pub fn cone(cone: Cone) -> Result<Mesh, TooManyVertices> {
    /// A circle of points, with the y of its normals if it belongs to a cap.
    #[derive(Clone, Copy)]
    struct Ring {
        radius: f32,
        y: f32,
        cap: Option<f32>,
    }

    let Cone { bottom_radius, top_radius, height, radial, vertical, top_cap, bottom_cap, faceted } = cone;
    let slant = atan2f(bottom_radius - top_radius, height);
    let lower = |radius| Ring { radius, y: 0.0 - height / 2.0, cap: Some(-1.0) };
    let upper = |radius| Ring { radius, y: height - height / 2.0, cap: Some(1.0) };
    let side = |k| Ring {
        radius: bottom_radius + (top_radius - bottom_radius) * ratio(k, vertical),
        y: height * ratio(k, vertical) - height / 2.0,
        cap: None,
    };
    let point = |ring: Ring, i: u32| {
        let alpha = i as f32 * PI * 2.0 / radial as f32;
        let normal = match ring.cap {
            Some(y) => [0.0, y, 0.0],
            // A tip has no one direction; zero leaves it to the triangle's other corners.
            None if ring.radius == 0.0 => [0.0; 3],
            None => [sinf(alpha) * cosf(slant), sinf(slant), cosf(alpha) * cosf(slant)],
        };
        round_vertex([sinf(alpha) * ring.radius, ring.y, cosf(alpha) * ring.radius], normal)
    };

    let bands = u64::from(vertical) + u64::from(bottom_cap) + u64::from(top_cap);
    quads(bands, radial, faceted, |band, i| {
        let (p, q) = match band.checked_sub(bottom_cap.into()) {
            None => (lower(0.0), lower(bottom_radius)),
            Some(k) if k < vertical => (side(k), side(k + 1)),
            Some(_) => (upper(top_radius), upper(0.0)),
        };
        [(p, i), (p, i + 1), (q, i + 1), (p, i), (q, i + 1), (q, i)].map(|(ring, i)| point(ring, i))
    })
}

fn ratio(part: u32, whole: u32) -> f32 {
    part as f32 / whole as f32
}

/// A vertex whose texture coordinates wrap around the y axis.
fn round_vertex(position @ [x, y, z]: [f32; 3], normal: [f32; 3]) -> Vertex {
    Vertex::new(position, normal, [atan2f(z, x) / TAU + 0.5, y * 0.5 + 0.5])
}

/// The two triangles that `quad` gives for each row and column, row by row.
fn quads(
    rows: u64,
    columns: u32,
    faceted: bool,
    quad: impl Fn(u32, u32) -> [Vertex; 6],
) -> Result<Mesh, TooManyVertices> {
    let count = rows.saturating_mul(u64::from(columns) * 6);
    if count > limits::SHAPE_VERTICES as u64 {
        return Err(TooManyVertices(count));
    }
    let mut vertices: Vec<_> = (0..count as u32 / 6).flat_map(|n| quad(n / columns, n % columns)).collect();
    if faceted {
        for triangle in vertices.as_chunks_mut::<3>().0 {
            let normal @ [x, y, z] = face_normal(triangle.map(|vertex| vertex.position));
            let length = sqrtf(x * x + y * y + z * z);
            let normal = if length > 1e-7 { normal.map(|n| n / length) } else { normal };
            triangle.iter_mut().for_each(|vertex| vertex.normal = normal);
        }
    }
    Ok(Mesh::new(vertices, None))
}
