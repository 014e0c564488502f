//! Opens a `.glb` or `.gltf` file, and the buffers and images that it names.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::{self, Index, Value};
use percent_encoding::percent_decode_str;

use super::transform::Transform;
use super::tree::{self, items_mut, numbers, split};
use crate::text::one_line;

/// Reads a file by its path from the model's folder.
pub type Reader<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// The extensions that a model may require. Some of them change nothing in a model at rest under other lights.
pub const EXTENSIONS: [&str; 12] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

pub struct Gltf {
    /// All but its materials, animations and cameras.
    pub json: json::Root,
    /// As JSON, since the gltf crate types only some extensions of some textures.
    pub materials: Vec<Value>,
    /// Each node's own transform. The gltf crate would round them to 32 bits.
    pub transforms: Vec<Transform>,
    pub has_animations: bool,
    buffers: Vec<Arc<[u8]>>,
}

impl Gltf {
    /// Whether `bytes` begin as a glTF file of either kind does.
    pub fn recognizes(bytes: &[u8]) -> bool {
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        bytes.starts_with(b"glTF") || text.trim_ascii_start().starts_with(b"{")
    }

    pub fn open(bytes: &[u8], read: Reader<'_>) -> Result<Self, String> {
        let (mut tree, mut binary) = split(bytes)?;
        require_readable(&tree)?;
        let materials = items_mut(&mut tree, "materials").map(Value::take).collect();
        let mut transforms: Vec<_> = items_mut(&mut tree, "nodes").map(|node| transform(node)).collect();
        let has_animations = !tree["animations"][0].is_null();
        let json = tree::typed(tree)?;
        transforms.resize(json.nodes.len(), Transform::IDENTITY);

        let mut by_uri = HashMap::<&str, Arc<[u8]>>::new();
        let mut buffers = Vec::new();
        for (index, buffer) in json.buffers.iter().enumerate() {
            let bytes = match buffer.uri.as_deref() {
                Some(uri) if by_uri.contains_key(uri) => by_uri[uri].clone(),
                Some(uri) => by_uri.entry(uri).insert_entry(fetch(uri, read)?.into()).get().clone(),
                // Only the first can be a `.glb`'s own. Others stand in for data that an extension compresses.
                None => binary.take().unwrap_or_default().into(),
            };
            if buffer.uri.is_some() && (bytes.len() as u64) < buffer.byte_length.0 {
                return Err(format!("its buffer {index} is cut short"));
            }
            buffers.push(bytes);
        }
        Ok(Self { json, materials, transforms, has_animations, buffers })
    }

    /// `None` if there is no such view, or it overruns its buffer.
    pub fn view(&self, index: Index<json::buffer::View>) -> Option<&[u8]> {
        let view = self.json.get(index)?;
        let start = usize::try_from(view.byte_offset.unwrap_or_default().0).ok()?;
        self.buffers.get(view.buffer.value())?.get(start..)?.get(..usize::try_from(view.byte_length.0).ok()?)
    }

    /// The index of the image that a texture shows, if it has one that can be decoded.
    pub fn image_of(&self, texture: usize) -> Option<usize> {
        let texture = self.json.textures.get(texture)?;
        let webp = || texture.extensions.as_ref()?.others.get("EXT_texture_webp")?.get("source")?.as_u64();
        let index =
            self.json.get(texture.source).map(|_| texture.source.value()).or_else(|| webp()?.try_into().ok());
        index.filter(|index| *index < self.json.images.len())
    }

    /// The file of one of its images.
    pub fn image(&self, index: usize, read: Reader<'_>) -> Result<Cow<'_, [u8]>, String> {
        let image = &self.json.images[index];
        match (&image.uri, image.buffer_view.and_then(|view| self.view(view))) {
            (Some(uri), _) => fetch(uri, read).map(Cow::Owned),
            (None, Some(bytes)) => Ok(Cow::Borrowed(bytes)),
            (None, None) => Err(format!("its image {index} has no data")),
        }
    }
}

fn transform(node: &Value) -> Transform {
    if node["matrix"].is_array() {
        return Transform::from_matrix(numbers(&node["matrix"], [0.0; 16]));
    }
    Transform::from_parts(
        numbers(&node["translation"], [0.0; 3]),
        numbers(&node["rotation"], [0.0, 0.0, 0.0, 1.0]),
        numbers(&node["scale"], [1.0; 3]),
    )
}

fn require_readable(tree: &Value) -> Result<(), String> {
    match tree["asset"]["version"].as_str() {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => return Err(format!("it is glTF {}; export it as glTF 2.0", one_line(version))),
        None => return Err("it is JSON, but not glTF: it has no `asset.version`".into()),
    }
    let required = tree["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lacking: Vec<_> = required.filter(|name| !EXTENSIONS.contains(name)).collect();
    let remedy = match lacking[..] {
        [] => return Ok(()),
        ["KHR_draco_mesh_compression"] => "export it without Draco compression",
        ["EXT_meshopt_compression" | "KHR_meshopt_compression"] => "export it without meshopt compression",
        ["KHR_texture_basisu"] => "export it with PNG or JPEG textures",
        _ => "export it without that",
    };
    Err(format!("it requires {}, which pngine lacks; {remedy}", one_line(&lacking.join(" and "))))
}

/// The bytes that a `uri` holds or names.
pub fn fetch(uri: &str, read: Reader<'_>) -> Result<Vec<u8>, String> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );

    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        let (header, data) = uri.split_once(',').ok_or("one of its `data:` URIs has no data")?;
        let mut data = Cow::from(percent_decode_str(data)).into_owned();
        if !header.to_ascii_lowercase().ends_with(";base64") {
            return Ok(data);
        }
        data.retain(|byte| !byte.is_ascii_whitespace());
        return BASE64.decode(data).map_err(|_| "one of its `data:` URIs is not valid base64".into());
    }
    if uri.contains("://") {
        return Err(format!("it names the address `{}`, and pngine never uses the network", one_line(uri)));
    }
    // Exporters on Windows write backslashes, though a URI has none.
    let written = uri.replace('\\', "/");
    let path = written.split(['?', '#']).next().unwrap_or_default();
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    // Many exporters do not escape a `#` or a `%` in a file's name, so the URI is also tried as a name.
    let mut paths = vec![decoded(path), decoded(&written), written];
    paths.dedup();
    read_first(&paths, read)
}

/// The first of `paths` that can be read, or else the problem with the first.
pub fn read_first(paths: &[String], read: Reader<'_>) -> Result<Vec<u8>, String> {
    let mut first_problem = None;
    for path in paths {
        match read(path) {
            Ok(bytes) => return Ok(bytes),
            Err(problem) => _ = first_problem.get_or_insert(problem),
        }
    }
    Err(first_problem.unwrap_or_default())
}
