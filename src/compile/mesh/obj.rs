//! Wavefront OBJ files: their faces, with the colours that scanners and Blender put after a position.

use std::collections::HashMap;
use std::ops::Range;

use super::{Mesh, Vertex, bounds, face_normal, planar_projection, polygon, unit};
use crate::limits;

/// A face's corner: the number of its position and, if it has them, of its texture coordinates and its normal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// The faces between one `o`, `g` or `usemtl` and the next.
pub struct Group {
    /// The index of its name in [`Obj::materials`].
    pub material: usize,
    /// Three for each of its triangles.
    pub corners: Range<usize>,
}

#[derive(Default)]
pub struct Obj {
    positions: Vec<[f32; 3]>,
    /// Empty, or one for each position.
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// For corners with no normal. Empty, or one for each position.
    smooth_normals: Vec<[f32; 3]>,
    /// The least and greatest corners of the box around the faces.
    bounds: [[f32; 3]; 2],
    /// Three for each triangle.
    corners: Vec<Corner>,
    pub groups: Vec<Group>,
    /// The names of the materials, in order of first use. Faces before any `usemtl` have an empty one.
    pub materials: Vec<String>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
}

/// What a parse remembers between statements.
#[derive(Default)]
struct Parser {
    obj: Obj,
    material: String,
    material_numbers: HashMap<String, usize>,
    is_in_group: bool,
}

impl Obj {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        // Geometry is ASCII; names and comments come in any encoding.
        let text = String::from_utf8_lossy(bytes);
        let (mut parser, mut words) = (Parser::default(), Vec::new());
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        // The empty line at the end finishes a statement that the last line continues.
        for (index, line) in lines.chain([""]).enumerate() {
            let line = line.split('#').next().unwrap_or(line).trim_end();
            words.extend(line.trim_end_matches('\\').split_whitespace());
            // A name may end in a backslash without being continued.
            if !line.ends_with('\\') || !matches!(words.first(), Some(&("v" | "vt" | "vn" | "f"))) {
                parser.statement(&words).map_err(|problem| format!("line {}: {problem}", index + 1))?;
                words.clear();
            }
        }
        let mut obj = parser.obj;
        if obj.corners.is_empty() {
            return Err(
                "it has no faces; export the model as glTF, or as a Wavefront OBJ file of polygons".into()
            );
        }
        obj.bounds = bounds(obj.corners.iter().map(|corner| obj.positions[corner.position as usize]));
        obj.finish_colors();
        obj.smooth_normals = obj.smoothed();
        Ok(obj)
    }

    pub fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    /// Those groups as one mesh, with vertices in order of first use. Missing normals are smooth, and missing
    /// texture coordinates are projected along z.
    pub fn mesh<'a>(&self, groups: impl Iterator<Item = &'a Group>) -> Mesh {
        let corners: Vec<_> = groups.flat_map(|group| &self.corners[group.corners.clone()]).collect();
        let project = planar_projection(self.bounds);
        let vertex = |corner: Corner| {
            let position = self.positions[corner.position as usize];
            let [red, green, blue, alpha] =
                self.colors.get(corner.position as usize).copied().unwrap_or([1.0; 4]);
            let normal = match corner.normal {
                Some(normal) => self.normals[normal as usize],
                None => self.smooth_normals[corner.position as usize],
            };
            let uv = corner
                .uv
                .map(|uv| self.uvs[uv as usize])
                .map_or_else(|| project(position), |[u, v]| [u, 1.0 - v]);
            Vertex { color: [red, green, blue], alpha, ..Vertex::new(position, normal, uv) }
        };
        let (mut vertices, mut numbers) = (Vec::new(), HashMap::new());
        let indices = corners.iter().map(|&&corner| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(vertex(corner));
                // A file of the largest size allowed has far fewer than 2³² corners.
                vertices.len() as u32 - 1
            })
        });
        Mesh { indices: Some(indices.collect()), vertices }
    }

    fn finish_colors(&mut self) {
        // Some programs write bytes instead of fractions.
        let is_byte = |value: &f32| value.fract() == 0.0 && *value <= 255.0;
        let stated = || self.colors.iter().flatten().filter(|value| !value.is_nan());
        let scale = if stated().any(|value| *value > 1.0) && stated().all(is_byte) { 255.0 } else { 1.0 };
        if self.has_colors() {
            self.colors.resize(self.positions.len(), UNSTATED);
        }
        for value in self.colors.iter_mut().flatten() {
            *value = if value.is_nan() { 1.0 } else { *value / scale };
        }
    }

    /// The area-weighted normal at each position. Equal positions share it, so it is continuous across seams.
    fn smoothed(&self) -> Vec<[f32; 3]> {
        // Adding zero turns −0 into 0.
        let key = |position: [f32; 3]| position.map(|x| (x + 0.0).to_bits());
        let mut sums: HashMap<_, [f64; 3]> = HashMap::new();
        for triangle in self.corners.as_chunks::<3>().0.iter().filter(|triangle| triangle[0].normal.is_none())
        {
            let positions = triangle.map(|corner| self.positions[corner.position as usize]);
            let normal = face_normal(positions);
            for position in positions {
                let sum = sums.entry(key(position)).or_default();
                *sum = [0, 1, 2].map(|axis| sum[axis] + f64::from(normal[axis]));
            }
        }
        let normal =
            |position: &[f32; 3]| sums.get(&key(*position)).copied().and_then(unit).unwrap_or_default();
        if sums.is_empty() { Vec::new() } else { self.positions.iter().map(normal).collect() }
    }
}

/// Marks a channel of a colour that the file does not give, until the scale of the others is known.
const UNSTATED: [f32; 4] = [f32::NAN; 4];

impl Parser {
    fn statement(&mut self, words: &[&str]) -> Result<(), String> {
        let [keyword, fields @ ..] = words else { return Ok(()) };
        let obj = &mut self.obj;
        match *keyword {
            "v" => {
                obj.positions.push(numbers(keyword, fields)?);
                // Four numbers are a position with a weight. Six or seven end in a colour.
                if fields.len() >= 6 {
                    let [red, green, blue] = numbers(keyword, &fields[3..])?;
                    let [alpha] = numbers(keyword, &fields[6..]).unwrap_or([f32::NAN]);
                    obj.colors.resize(obj.positions.len() - 1, UNSTATED);
                    obj.colors.push([red, green, blue, alpha]);
                }
            }
            "vt" if fields.len() == 1 => obj.uvs.push(numbers(keyword, &[fields[0], "0"])?),
            "vt" => obj.uvs.push(numbers(keyword, fields)?),
            "vn" => obj.normals.push(numbers(keyword, fields)?),
            "f" if fields.len() >= 3 => self.face(fields)?,
            "usemtl" => (self.material, self.is_in_group) = (fields.join(" "), false),
            "o" | "g" => self.is_in_group = false,
            "mtllib" => obj.libraries.push(fields.join(" ")),
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, fields: &[&str]) -> Result<(), String> {
        if fields.len() > limits::FACE_CORNERS {
            return Err(format!("this face passes the limit of {} corners", limits::FACE_CORNERS));
        }
        let corners: Vec<_> = fields.iter().map(|field| self.corner(field)).collect::<Result<_, _>>()?;
        let attributes = |corner: &Corner| (corner.uv.is_some(), corner.normal.is_some());
        if corners.iter().any(|corner| attributes(corner) != attributes(&corners[0])) {
            return Err("the corners of a face must all have the same attributes".into());
        }
        let obj = &mut self.obj;
        if !std::mem::replace(&mut self.is_in_group, true) {
            let material = *self.material_numbers.entry(self.material.clone()).or_insert_with(|| {
                obj.materials.push(self.material.clone());
                obj.materials.len() - 1
            });
            obj.groups.push(Group { material, corners: obj.corners.len()..obj.corners.len() });
        }
        if corners.len() == 3 {
            obj.corners.extend(corners);
        } else {
            let polygon: Vec<_> =
                corners.iter().map(|corner| obj.positions[corner.position as usize]).collect();
            obj.corners
                .extend(polygon::triangulate(&polygon).as_flattened().iter().map(|index| corners[*index]));
        }
        obj.groups.last_mut().into_iter().for_each(|group| group.corners.end = obj.corners.len());
        Ok(())
    }

    fn corner(&self, text: &str) -> Result<Corner, String> {
        const MALFORMED: &str = "a face's corners are written `v`, `v/vt`, `v//vn` or `v/vt/vn`";

        let mut fields = text.split('/');
        let mut next = |keyword: &str, count: usize| {
            let Some(field) = fields.next().filter(|field| !field.is_empty()) else { return Ok(None) };
            let number: i64 = field.parse().map_err(|_| MALFORMED)?;
            // Numbers count from 1, or backwards from the latest.
            let index = if number < 0 { count as i64 + number } else { number - 1 };
            match (0..count as i64).contains(&index) {
                true => Ok(Some(index as u32)),
                false => Err(format!("a face uses `{keyword}` number {number}, of {count} so far")),
            }
        };
        let position = next("v", self.obj.positions.len())?.ok_or(MALFORMED)?;
        let corner = Corner {
            position,
            uv: next("vt", self.obj.uvs.len())?,
            normal: next("vn", self.obj.normals.len())?,
        };
        if fields.all(str::is_empty) { Ok(corner) } else { Err(MALFORMED.into()) }
    }
}

/// The first `N` of a statement's fields.
fn numbers<const N: usize>(keyword: &str, fields: &[&str]) -> Result<[f32; N], String> {
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        let field = fields.get(index).copied().unwrap_or_default();
        *number = field.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
            let remedy = if field.contains(',') { ", with a decimal point and no commas" } else { "" };
            format!("`{keyword}` needs {N} finite numbers{remedy}")
        })?;
    }
    Ok(numbers)
}
