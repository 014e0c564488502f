//! Wavefront OBJ files: their faces, as one indexed mesh. Materials are never opened.

use std::collections::HashMap;

use super::{Mesh, Vertex, WHITE, face_normal, planar_projection};

/// Loads an OBJ file. Polygons become fans of triangles, and vertices come in order of first use.
/// Missing normals are smooth, and missing texture coordinates are projected along z.
pub fn obj(bytes: &[u8]) -> Result<Mesh, String> {
    if let Some(format) = crate::formats::Format::of(bytes) {
        let remedy = if format.is_text() { "save it as UTF-8" } else { "export the model as one" };
        return Err(format!("this is {format}, not a Wavefront OBJ file; {remedy}"));
    }
    // Geometry is ASCII; names and comments come in any encoding, and are dropped.
    let geometry = geometry(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'))?;
    let options = tobj::LoadOptions { single_index: true, triangulate: true, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut geometry.as_bytes(), &options, |_| Ok(Default::default()))
        .map_err(|error| error.to_string())?;
    let parts: Vec<_> = models.into_iter().map(|model| model.mesh).collect();
    if parts.iter().all(|part| part.indices.is_empty()) {
        return Err("it has no faces; export the model as a Wavefront OBJ file of polygons".into());
    }

    let project = planar_projection(parts.iter().flat_map(|part| part.positions.as_chunks().0).copied());
    let smooth = smooth_normals(parts.iter().filter(|part| part.normals.is_empty()));
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for part in &parts {
        // A file of the largest size allowed has far fewer than 2³² corners.
        let base = vertices.len() as u32;
        indices.extend(part.indices.iter().map(|index| base + index));
        let (normals, uvs) = (part.normals.as_chunks().0, part.texcoords.as_chunks().0);
        vertices.extend(part.positions.as_chunks().0.iter().enumerate().map(|(index, &position)| Vertex {
            position,
            normal: normals.get(index).copied().unwrap_or_else(|| smooth(position)),
            color: WHITE,
            uv: uvs.get(index).map_or_else(|| project(position), |&[u, v]| [u, 1.0 - v]),
        }));
    }
    Ok(Mesh { vertices, indices: Some(indices) })
}

/// The statements that a face's corner refers to, in the order of its `v/vt/vn`: each one's keyword,
/// how many numbers it must have, and how many of them matter.
const ELEMENTS: [(&str, usize, usize); 3] = [("v", 3, 3), ("vt", 1, 2), ("vn", 3, 3)];

/// The geometry of a file, in the subset of OBJ that tobj reads soundly.
///
/// tobj names no line in its errors, refuses trailing comments, continued lines and optional fields,
/// and overflows on a wild negative index. It also misaligns the attributes of an object whose faces
/// do not all have the same ones, so here an object starts exactly where they change.
fn geometry(text: &str) -> Result<String, String> {
    let mut geometry = Geometry::default();
    let mut words = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let line = line.split('#').next().unwrap_or(line).trim_end();
        words.extend(line.trim_end_matches('\\').split_whitespace());
        // A name may end in a backslash without being continued.
        if !line.ends_with('\\') || !matches!(words.first(), Some(&("v" | "vt" | "vn" | "f"))) {
            geometry.statement(&words).map_err(|problem| format!("line {}: {problem}", index + 1))?;
            words.clear();
        }
    }
    Ok(geometry.text)
}

#[derive(Default)]
struct Geometry {
    text: String,
    /// How many of each of [`ELEMENTS`] there have been.
    counts: [u64; 3],
    /// Which of them the latest face has.
    attributes: [bool; 3],
}

impl Geometry {
    fn statement(&mut self, words: &[&str]) -> Result<(), String> {
        let [keyword, fields @ ..] = words else { return Ok(()) };
        if *keyword == "f" {
            return self.face(fields);
        }
        let Some(element) = ELEMENTS.iter().position(|(name, ..)| name == keyword) else { return Ok(()) };
        let (_, least, most) = ELEMENTS[element];
        let fields = &fields[..fields.len().min(most)];
        if fields.len() < least || !fields.iter().all(|field| field.parse().is_ok_and(f32::is_finite)) {
            return Err(format!("`{keyword}` needs {most} finite numbers"));
        }
        self.counts[element] += 1;
        self.write(keyword, fields.iter().copied().chain(["0"]).take(most));
        Ok(())
    }

    fn face(&mut self, corners: &[&str]) -> Result<(), String> {
        let Some(first) = corners.first().filter(|_| corners.len() >= 3) else { return Ok(()) };
        let attributes = self.corner(first)?;
        for corner in &corners[1..] {
            if self.corner(corner)? != attributes {
                return Err("the corners of a face must all have the same attributes".into());
            }
        }
        if std::mem::replace(&mut self.attributes, attributes) != attributes {
            self.text.push_str("o\n");
        }
        self.write("f", corners.iter().copied());
        Ok(())
    }

    /// Checks the indices of a corner, and says which attributes it has.
    fn corner(&self, corner: &str) -> Result<[bool; 3], String> {
        let malformed = || "a face's corners are written `v`, `v/vt`, `v//vn` or `v/vt/vn`".to_string();
        let mut attributes = [false; 3];
        for (element, field) in corner.split('/').enumerate().filter(|(_, field)| !field.is_empty()) {
            let (Some(&count), Ok(index)) = (self.counts.get(element), field.parse::<i64>()) else {
                return Err(malformed());
            };
            attributes[element] = true;
            if !(1..=count).contains(&index.unsigned_abs()) {
                return Err(format!(
                    "a face uses `{}` number {index}, of {count} so far",
                    ELEMENTS[element].0
                ));
            }
        }
        if attributes[0] { Ok(attributes) } else { Err(malformed()) }
    }

    fn write<'a>(&mut self, keyword: &str, fields: impl Iterator<Item = &'a str>) {
        self.text.push_str(keyword);
        self.text.extend(fields.flat_map(|field| [" ", field]));
        self.text.push('\n');
    }
}

/// The area-weighted normal at each position, so that it is continuous across texture seams.
fn smooth_normals<'a>(parts: impl Iterator<Item = &'a tobj::Mesh>) -> impl Fn([f32; 3]) -> [f32; 3] {
    // Adding zero turns −0 into 0.
    let key = |position: [f32; 3]| position.map(|x| (x + 0.0).to_bits());
    let mut sums: HashMap<_, [f64; 3]> = HashMap::new();
    for part in parts {
        let positions = part.positions.as_chunks().0;
        for triangle in part.indices.as_chunks().0 {
            let corners = triangle.map(|index| positions[index as usize]);
            let normal = face_normal(corners);
            for corner in corners {
                let sum = sums.entry(key(corner)).or_default();
                *sum = [0, 1, 2].map(|axis| sum[axis] + f64::from(normal[axis]));
            }
        }
    }
    move |position| {
        let sum @ [x, y, z] = sums.get(&key(position)).copied().unwrap_or_default();
        let length = libm::sqrt(x * x + y * y + z * z);
        if length.is_normal() { sum.map(|n| (n / length) as f32) } else { [0.0; 3] }
    }
}
