//! Wavefront OBJ files: their faces, with the colours that scanners and Blender put after a position.

use std::collections::HashMap;
use std::ops::Range;

use super::{
    Mesh, Placement, Vertex, bounds, distinct, face_normal, finite_uv, planar_projection, polygon, unit,
    wavefront,
};
use crate::limits;

/// A face's corner: the number of its position and, if it has them, of its texture coordinates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Normal,
}

/// Where a corner's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Normal {
    /// The `vn` with this index.
    Stated(u32),
    /// The face, whose normal has this index in [`Obj::flat_normals`].
    Flat(u32),
    /// The faces of this smoothing group that meet at the corner.
    Smooth(u32),
}

/// What the latest `s` statement says of the faces that have no normals.
#[derive(Clone, Copy)]
enum Smoothing {
    Off,
    Group(u32),
}

impl Default for Smoothing {
    /// The format's default is off, but the files that never say are mostly scans, which are meant to be smooth.
    fn default() -> Self {
        Self::Group(0)
    }
}

/// A smoothing group, and the bits of a position. Equal positions share a normal, so it is continuous across seams.
type SmoothPoint = (u32, [u64; 3]);

fn smooth_point(group: u32, position: [f64; 3]) -> SmoothPoint {
    // Adding zero turns −0 into 0.
    (group, position.map(|x| (x + 0.0).to_bits()))
}

/// The faces between one `o`, `g` or `usemtl` and the next.
pub struct Group {
    /// The index of its name in [`Obj::materials`].
    pub material: usize,
    /// Three for each of its triangles.
    pub corners: Range<usize>,
    /// How many vertices its flat faces have. No two faces share one of those.
    pub flat_vertices: usize,
}

#[derive(Default)]
pub struct Obj {
    positions: Vec<[f64; 3]>,
    /// For each position up to the last that has a colour. A channel that the file does not give is NaN.
    colors: Vec<[f32; 4]>,
    /// What stands for 1 in a colour.
    white: f32,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    flat_normals: Vec<[f32; 3]>,
    /// The sum of the normals of the triangles at each point, weighted by their areas.
    smooth_normals: HashMap<SmoothPoint, [f64; 3]>,
    /// The least and greatest corners of the box around the faces.
    bounds: [[f64; 3]; 2],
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
    smoothing: Smoothing,
}

impl Obj {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        // Geometry is ASCII; names and comments come in any encoding.
        let text = String::from_utf8_lossy(bytes);
        let mut parser = Parser::default();
        let mut words = Vec::new();
        // The empty line at the end finishes a statement that the last line continues.
        for (index, line) in wavefront::lines(&text).chain([""]).enumerate() {
            let line = match line.split_whitespace().next() {
                Some("usemtl" | "mtllib") => wavefront::without_comment_after_name(line),
                _ => wavefront::without_comment(line).trim_end(),
            };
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
        obj.white = obj.find_white();
        obj.smooth_normals = obj.smoothed();
        Ok(obj)
    }

    fn corners_of(&self, groups: &[usize]) -> impl Iterator<Item = Corner> {
        groups.iter().flat_map(|group| &self.corners[self.groups[*group].corners.clone()]).copied()
    }

    /// Whether any vertex of those groups has a colour.
    pub fn has_colors(&self, groups: &[usize]) -> bool {
        let color = |corner: Corner| self.colors.get(corner.position as usize);
        self.corners_of(groups).filter_map(color).any(|[red, ..]| !red.is_nan())
    }

    /// The positions that those groups use.
    pub fn positions(&self, groups: &[usize]) -> Vec<[f64; 3]> {
        let used: Vec<_> = self.corners_of(groups).map(|corner| corner.position).collect();
        distinct(&used).into_iter().map(|index| self.positions[index as usize]).collect()
    }

    /// Those groups as one mesh, with vertices in order of first use. Missing texture coordinates are projected
    /// along z.
    pub fn mesh(&self, groups: &[usize], placement: Placement) -> Mesh {
        let project = planar_projection(self.bounds);
        let vertex = |corner: Corner| {
            let position = self.positions[corner.position as usize];
            let color = self.colors.get(corner.position as usize).unwrap_or(&UNSTATED);
            let [red, green, blue, alpha] =
                color.map(|value| if value.is_finite() { value / self.white } else { 1.0 });
            let normal = match corner.normal {
                Normal::Stated(index) => self.normals[index as usize],
                Normal::Flat(index) => self.flat_normals[index as usize],
                Normal::Smooth(group) => {
                    unit(self.smooth_normals[&smooth_point(group, position)]).unwrap_or_default()
                }
            };
            let uv = corner
                .uv
                .map(|uv| self.uvs[uv as usize])
                .map_or_else(|| project(position), |[u, v]| [u, 1.0 - v]);
            let position = placement.apply(position).map(|x| x as f32);
            Vertex { color: [red, green, blue], alpha, ..Vertex::new(position, normal, uv) }
        };
        let mut vertices = Vec::new();
        let mut numbers = HashMap::new();
        let indices = self.corners_of(groups).map(|corner| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(vertex(corner));
                // A file of the largest size allowed has far fewer than 2³² corners.
                vertices.len() as u32 - 1
            })
        });
        let indices = indices.collect();
        Mesh::new(vertices, Some(indices))
    }

    /// Some programs write colours as bytes instead of fractions.
    fn find_white(&self) -> f32 {
        let is_byte = |value: &f32| value.fract() == 0.0 && *value <= 255.0;
        let stated = || self.colors.iter().flatten().filter(|value| value.is_finite());
        if stated().any(|value| *value > 1.0) && stated().all(is_byte) { 255.0 } else { 1.0 }
    }

    fn smoothed(&self) -> HashMap<SmoothPoint, [f64; 3]> {
        let mut sums: HashMap<_, [f64; 3]> = HashMap::new();
        for triangle in self.corners.as_chunks::<3>().0 {
            let group = triangle.iter().find_map(|corner| match corner.normal {
                Normal::Smooth(group) => Some(group),
                _ => None,
            });
            let Some(group) = group else { continue };
            let positions = triangle.map(|corner| self.positions[corner.position as usize]);
            let normal = face_normal(positions);
            for position in positions {
                let sum = sums.entry(smooth_point(group, position)).or_default();
                *sum = [0, 1, 2].map(|axis| sum[axis] + normal[axis]);
            }
        }
        sums
    }
}

/// A colour that the file does not give.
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
                    let [alpha] = numbers(keyword, &fields[6..]).unwrap_or([f64::NAN]);
                    obj.colors.resize(obj.positions.len() - 1, UNSTATED);
                    obj.colors.push([red, green, blue, alpha].map(|value| value as f32));
                }
            }
            "vt" if fields.len() == 1 => obj.uvs.push(finite_uv(numbers(keyword, &[fields[0], "0"])?)),
            "vt" => obj.uvs.push(finite_uv(numbers(keyword, fields)?)),
            "vn" => obj.normals.push(numbers(keyword, fields)?.map(|value| value as f32)),
            "f" if fields.len() >= 3 => self.face(fields)?,
            "usemtl" => (self.material, self.is_in_group) = (fields.join(" "), false),
            "s" => {
                self.smoothing = match fields.first().map(|field| field.to_ascii_lowercase()).as_deref() {
                    Some("off" | "0") => Smoothing::Off,
                    group => Smoothing::Group(group.and_then(|group| group.parse().ok()).unwrap_or(1)),
                }
            }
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
        let unstated = match self.smoothing {
            Smoothing::Off => Normal::Flat(self.obj.flat_normals.len() as u32),
            Smoothing::Group(group) => Normal::Smooth(group),
        };
        let mut corners: Vec<_> =
            fields.iter().map(|field| self.corner(field, unstated)).collect::<Result<_, _>>()?;
        let attributes = |corner: &Corner| (corner.uv.is_some(), corner.normal == unstated);
        if corners.iter().any(|corner| attributes(corner) != attributes(&corners[0])) {
            return Err("the corners of a face must all have the same attributes".into());
        }
        let obj = &mut self.obj;
        for corner in &mut corners {
            if !obj.positions[corner.position as usize].iter().all(|x| x.is_finite()) {
                return Err(format!("a face uses `v` number {}, which is not finite", corner.position + 1));
            }
            // Exporters write NaN or zeros for a normal that they could not work out.
            if let Normal::Stated(index) = corner.normal
                && unit(obj.normals[index as usize].map(f64::from)).is_none()
            {
                corner.normal = unstated;
            }
        }
        if !std::mem::replace(&mut self.is_in_group, true) {
            let material = *self.material_numbers.entry(self.material.clone()).or_insert_with(|| {
                obj.materials.push(self.material.clone());
                obj.materials.len() - 1
            });
            let start = obj.corners.len();
            obj.groups.push(Group { material, corners: start..start, flat_vertices: 0 });
        }
        let outline: Vec<_> = corners.iter().map(|corner| obj.positions[corner.position as usize]).collect();
        let flat_vertices = corners.iter().filter(|corner| matches!(corner.normal, Normal::Flat(_))).count();
        if flat_vertices > 0 {
            obj.flat_normals.push(unit(polygon::normal(&outline)).unwrap_or_default());
        }
        if corners.len() == 3 {
            obj.corners.extend(corners);
        } else {
            obj.corners
                .extend(polygon::triangulate(&outline).as_flattened().iter().map(|index| corners[*index]));
        }
        if let Some(group) = obj.groups.last_mut() {
            group.corners.end = obj.corners.len();
            group.flat_vertices += flat_vertices;
        }
        Ok(())
    }

    /// `unstated` is its normal if it names none.
    fn corner(&self, text: &str, unstated: Normal) -> Result<Corner, String> {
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
            normal: next("vn", self.obj.normals.len())?.map_or(unstated, Normal::Stated),
        };
        if fields.all(str::is_empty) { Ok(corner) } else { Err(MALFORMED.into()) }
    }
}

/// The first `N` of a statement's fields.
fn numbers<const N: usize>(keyword: &str, fields: &[&str]) -> Result<[f64; N], String> {
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        let read = fields.get(index).and_then(|field| wavefront::number(field));
        *number = read.ok_or_else(|| format!("`{keyword}` needs {N} numbers, with spaces between them"))?;
    }
    Ok(numbers)
}
