//! Opens a `.glb` or `.gltf` file, and the buffers and images that it names.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::{self, Index, Value};

use crate::text::one_line;

/// Reads a file by its path from the model's folder.
pub type Reader<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// The extensions that a model may require.
pub const EXTENSIONS: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub struct Gltf {
    pub json: json::Root,
    buffers: Vec<Arc<[u8]>>,
}

impl Gltf {
    /// Whether `bytes` begin as a glTF file of either kind does.
    pub fn recognizes(bytes: &[u8]) -> bool {
        bytes.starts_with(b"glTF") || without_mark(bytes).trim_ascii_start().starts_with(b"{")
    }

    pub fn open(bytes: &[u8], read: Reader<'_>) -> Result<Self, String> {
        let (mut tree, mut binary) = split(bytes)?;
        require_readable(&tree)?;
        // Blender writes empty scenes, which the specification allows and the gltf crate does not.
        let scenes = tree.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
        for scene in scenes.filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        let json: json::Root = json::deserialize::from_value(tree).map_err(invalid)?;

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
        Ok(Self { json, buffers })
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

fn invalid(error: impl ToString) -> String {
    format!("it is not valid glTF: {}", one_line(&error.to_string()))
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)
}

/// The JSON of either kind of file, and the binary chunk of a `.glb`.
pub fn split(bytes: &[u8]) -> Result<(Value, Option<&[u8]>), String> {
    const HEADER_BYTES: usize = 12;

    let Some([b"glTF", version, length]) = bytes.as_chunks().0.first_chunk().map(<[_; 3]>::each_ref) else {
        return Ok((json::deserialize::from_slice(without_mark(bytes)).map_err(invalid)?, None));
    };
    if u32::from_le_bytes(*version) != 2 {
        return Err(format!("it is glTF {}; export it as glTF 2.0", u32::from_le_bytes(*version)));
    }
    let whole = bytes.get(..u32::from_le_bytes(*length) as usize).filter(|whole| whole.len() >= HEADER_BYTES);
    let glb = gltf::Glb::from_slice(whole.ok_or("it is cut short")?).map_err(invalid)?;
    // A chunk of a slice is always borrowed.
    let binary = glb.bin.and_then(|bin| if let Cow::Borrowed(bin) = bin { Some(bin) } else { None });
    // Some exporters pad the JSON with zeros instead of spaces.
    let padding = glb.json.iter().rev().take_while(|byte| **byte == 0).count();
    Ok((
        json::deserialize::from_slice(without_mark(&glb.json[..glb.json.len() - padding]))
            .map_err(invalid)?,
        binary,
    ))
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

    if let Some(data) = uri.strip_prefix("data:") {
        let decoded = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
        return decoded.ok_or_else(|| "one of its `data:` URIs is not valid base64".into());
    }
    if uri.contains("://") {
        return Err(format!("it names the address `{}`, and pngine never uses the network", one_line(uri)));
    }
    // Exporters on Windows write backslashes, though a URI has none.
    read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"))
}
