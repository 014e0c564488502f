//! The bytes of a `data` form: its numbers, or the mesh that it generates.

use super::models;
use crate::compile::assets::Assets;
use crate::compile::assets::geometry::{Contents, Indices, VertexShape};
use crate::compile::assets::memo::Identity;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::surface::{Channel, DataExtras, Generator, MeshFile};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::mesh::{self, Cone, Mesh, Options, Placement, TooManyVertices};
use crate::program::schema::Schema;
use crate::program::{Data, Element, Forms};

pub fn require_one_source(at: Place<'_>) -> Result<(), Diagnostic> {
    let pairs = at.0.form().into_iter().flat_map(|form| form.pairs());
    let keys = pairs
        .filter(|pair| !matches!(&*pair.key, "name" | "mime" | "color-space-conversion"))
        .map(|pair| pair.key_span);
    let mut sources: Vec<_> = keys.chain(at.all_children().map(Place::span)).collect();
    sources.sort_unstable();
    match sources[..] {
        [_] => Ok(()),
        [] => Err(at
            .error("this `data` has no contents")
            .hint("add numbers such as `:float32 […]`, a `:file`, or a shape such as `(cube)`")),
        [first, second, ..] => Err(Diagnostic::error(second, "a `data` has only one source")
            .label(first, "it already has this")
            .hint("give each its own `data` form")),
    }
}

/// `None` for a file or a WASM function, which the program holds as they are.
pub fn contents(
    at: Place<'_>,
    extras: DataExtras,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Option<Contents>, Diagnostic> {
    if let (Some(generator), Some(at)) = (&extras.generator, at.all_children().next()) {
        return generate(generator, at, assets, log).map(Some);
    }
    let numbers = [
        (extras.float32, Element::Float32),
        (extras.uint16, Element::Uint16),
        (extras.uint32, Element::Uint32),
        (extras.int32, Element::Int32),
    ];
    Ok(numbers
        .into_iter()
        .find_map(|(bytes, element)| Some(Contents { bytes: bytes?, element, indices: None, shape: None })))
}

fn generate(
    generator: &Generator,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Contents, Diagnostic> {
    let too_many = |TooManyVertices(count)| {
        at.error(format!("this shape has {count} vertices, and the limit is {}", limits::SHAPE_VERTICES))
            .hint("use fewer subdivisions, or load a model with `(mesh :file …)`")
    };
    macro_rules! tube {
        ($form:ident, $bottom:expr, $top:expr) => {
            mesh::cone(Cone {
                bottom_radius: $bottom,
                top_radius: $top,
                height: $form.height,
                radial: $form.radial_subdivisions,
                vertical: $form.vertical_subdivisions,
                top_cap: $form.top_cap,
                bottom_cap: $form.bottom_cap,
                faceted: $form.faceted,
            })
        };
    }
    let (mesh, format) = match generator {
        Generator::Cube(shape) => (Ok(mesh::cube()), &shape.format),
        Generator::Plane(shape) => (Ok(mesh::plane()), &shape.format),
        Generator::Teapot(shape) => (Ok(mesh::teapot()), &shape.format),
        Generator::Sphere(s) => (mesh::sphere(s.radius, s.segments, s.rings, s.faceted), &s.format),
        Generator::Torus(t) => (
            mesh::torus(t.radius, t.thickness, t.radial_subdivisions, t.body_subdivisions, t.faceted),
            &t.format,
        ),
        Generator::Cone(cone) => (tube!(cone, cone.bottom_radius, cone.top_radius), &cone.format),
        Generator::Cylinder(tube) => (tube!(tube, tube.radius, tube.radius), &tube.format),
        Generator::Mesh(file) => return of_model(file, at, assets, log),
        Generator::MeshImage(image) => {
            let bytes = models::image(image, at, assets, log)?;
            return Ok(Contents { bytes, element: Element::Byte, indices: None, shape: None });
        }
        Generator::Dragon(shape) => {
            let hint = "the Stanford dragon is not built in, because its terms restrict commercial use: \
                        `(dragon)` reads `dragon.obj` from beside the document";
            let file =
                MeshFile { file: "dragon.obj".into(), format: shape.format.clone(), ..Schema::blank() };
            return of_model(&file, at, assets, log).map_err(|error| error.hint(hint));
        }
    };
    let mut mesh = mesh.map_err(too_many)?;
    let format = stated_or_default(format, mesh.indices.is_some());
    if format.contains(&Channel::Tangent4) {
        mesh::tangents::generate(&mut mesh);
    }
    interleave(mesh, format, &vec![0; format.len()], at, assets)
}

/// The part of a model that `form` asks for.
fn of_model(
    form: &MeshFile,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Contents, Diagnostic> {
    let format = stated_or_default(&form.format, true);
    let uv_sets = uv_sets(form, format, at)?;
    if form.scale <= 0.0 {
        return Err(at.value("scale").error("`:scale` must be above 0"));
    }
    let options = Options {
        placement: Placement { origin: form.origin, scale: form.scale },
        uv_sets: uv_sets.iter().copied().filter(|set| *set > 0).collect(),
        wants_tangents: format.contains(&Channel::Tangent4),
    };
    let selection = models::select(form, at, vertex_bytes(format), assets, log)?;
    let choice = (selection.primitives.clone(), format.to_vec(), uv_sets.clone(), options.placement);
    let key = (Identity::of(&selection.model), choice);
    if let Some(earlier) = assets.cache.meshes.get(&key) {
        let indices = earlier.indices.as_ref().map_or(0, |it| it.bytes.len() / it.element.size() as usize);
        return assets.spend(cost(earlier.bytes.len(), indices), at.span()).map(|()| earlier);
    }
    let mesh = selection.mesh(&options, form, at)?;
    let contents = interleave(mesh, format, &uv_sets, at, assets)?;
    Ok(assets.cache.meshes.insert(key, contents))
}

/// The set of texture coordinates that each channel of `format` reads. It is 0 for those that read none.
fn uv_sets(form: &MeshFile, format: &[Channel], at: Place<'_>) -> Result<Vec<u32>, Diagnostic> {
    let wanted = format.iter().filter(|channel| **channel == Channel::Uv2).count();
    if at.has("uv-sets") && form.uv_sets.len() != wanted {
        let message = format!("`:uv-sets` needs a number for each `uv2` in `:format`, which has {wanted}");
        return Err(at.value("uv-sets").error(message));
    }
    let mut stated = form.uv_sets.iter().copied();
    let set = |channel: &Channel| match channel {
        Channel::Uv2 => stated.next().unwrap_or(0),
        Channel::SecondUv2 => 1,
        _ => 0,
    };
    Ok(format.iter().map(set).collect())
}

/// What a mesh with that many bytes of vertices, and that many indices, draws from the budget.
fn cost(vertex_bytes: usize, indices: usize) -> usize {
    vertex_bytes.saturating_add(indices * 2)
}

fn stated_or_default(format: &[Channel], is_indexed: bool) -> &[Channel] {
    match format {
        [] if is_indexed => &[Channel::Position3, Channel::Normal3],
        [] => &[Channel::Position4, Channel::Color4, Channel::Uv2],
        stated => stated,
    }
}

fn vertex_bytes(format: &[Channel]) -> usize {
    format.iter().map(|channel| 4 * width(*channel)).sum()
}

/// `uv_sets` has a set of texture coordinates for each channel of `format`.
fn interleave(
    mesh: Mesh,
    format: &[Channel],
    uv_sets: &[u32],
    at: Place<'_>,
    assets: &mut Assets<'_>,
) -> Result<Contents, Diagnostic> {
    let size = mesh.vertices.len().saturating_mul(vertex_bytes(format));
    assets.spend(cost(size, mesh.indices.as_ref().map_or(0, Vec::len)), at.span())?;
    let mut bytes = Vec::with_capacity(size);
    for vertex in 0..mesh.vertices.len() {
        for (&channel, &uv_set) in format.iter().zip(uv_sets) {
            let floats = attribute(&mesh, vertex, channel, uv_set);
            bytes.extend(floats[..width(channel)].iter().flat_map(|float| float.to_le_bytes()));
        }
    }
    let Mesh { vertices, indices, .. } = mesh;
    // In a strip, 0xFFFF would restart it.
    let element = if vertices.len() <= usize::from(u16::MAX) { Element::Uint16 } else { Element::Uint32 };
    let encode = |indices: Vec<u32>| match element {
        Element::Uint16 => indices.into_iter().flat_map(|index| (index as u16).to_le_bytes()).collect(),
        _ => indices.into_iter().flat_map(u32::to_le_bytes).collect(),
    };
    let indices = indices.map(|indices| Indices { bytes: encode(indices), element });
    let channels = format.iter().scan(0, |end, &channel| {
        let start = std::mem::replace(end, *end + 4 * width(channel) as u32);
        Some((channel, start..*end))
    });
    let shape = Some(VertexShape { channels: channels.collect(), is_indexed: indices.is_some() });
    Ok(Contents { bytes: bytes.into(), element: Element::Float32, indices, shape })
}

fn width(channel: Channel) -> usize {
    match channel {
        Channel::Uv2 | Channel::SecondUv2 => 2,
        Channel::Position3 | Channel::Normal3 | Channel::Color3 => 3,
        Channel::Position4 | Channel::Color4 | Channel::Tangent4 => 4,
    }
}

fn attribute(mesh: &Mesh, index: usize, channel: Channel, uv_set: u32) -> [f32; 4] {
    let vertex = &mesh.vertices[index];
    let ([x, y, z], w) = match channel {
        Channel::Position3 | Channel::Position4 => (vertex.position, 1.0),
        Channel::Normal3 => (vertex.normal, 0.0),
        Channel::Color3 | Channel::Color4 => (vertex.color, vertex.alpha),
        Channel::Uv2 | Channel::SecondUv2 => {
            let [u, v] = mesh.uv(index, uv_set);
            ([u, v, 0.0], 0.0)
        }
        Channel::Tangent4 => return vertex.tangent,
    };
    [x, y, z, w]
}

/// Marks as plain bytes the data that `unpack` will write to a file, because it is large or holds a float
/// that has no spelling. Packing that file then gives this very program.
pub fn forget_elements(forms: &mut Forms) {
    for data in forms.data.iter_mut() {
        let Some(bytes) = data.file.map(|blob| &forms.blobs[blob].bytes) else { continue };
        let is_finite = || bytes.as_chunks().0.iter().all(|word| f32::from_le_bytes(*word).is_finite());
        if bytes.len() > Data::MOST_INLINE || (data.element == Element::Float32 && !is_finite()) {
            data.element = Element::Byte;
        }
    }
}
