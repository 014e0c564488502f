//! Takes the metadata out of a piece's files, for when the files themselves are shared.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::pieces::Uses;
use super::{EditError, Media};
use crate::compile::is_packed;
use crate::formats::Format;
use crate::images::{self, Colors};
use crate::mesh::gltf::{fetch, split};
use crate::program::Program;

/// Leaves in each image and sound among `files`, and in the images inside each glTF model, only what a packed PNG
/// would carry. A photo's metadata tells where it was taken and by whom. The files compile as they did before.
///
/// `program` is what they compile to, if they do. A file that it holds byte for byte is left alone, since it may be
/// read as plain data.
///
/// A packed PNG keeps its program, unless the documents among `files` use it only as an image. It loses its poster if
/// they only play it.
pub fn strip_files(files: &mut HashMap<String, Vec<u8>>, program: Option<&Program>) -> Result<(), EditError> {
    let blobs = || program.into_iter().flat_map(|program| program.forms().blobs.iter());
    let mut paths = Vec::from_iter(files.keys().cloned());
    paths.sort();
    let uses = Uses::of(files);
    for path in paths {
        let bytes = &files[&path];
        if blobs().any(|blob| *blob.bytes == **bytes) {
            continue;
        }
        let changed = match Media::of(&path, bytes) {
            Some(_) if is_packed(bytes) => vec![(path.clone(), uses.strip(&path, bytes)?)],
            Some(media) => vec![(path.clone(), media.strip(&path, bytes)?)],
            None => strip_model(&path, files).map_err(|problem| EditError::File { path, problem })?,
        };
        files.extend(changed);
    }
    Ok(())
}

/// The files that change when the images inside the glTF model at `path` are stripped. There are none if it is no
/// such model. An image that has a file of its own is not inside it.
fn strip_model(path: &str, files: &HashMap<String, Vec<u8>>) -> Result<Vec<(String, Vec<u8>)>, String> {
    let Ok((original, binary)) = split(&files[path]) else { return Ok(Vec::new()) };
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let mut tree = original.clone();
    // Each buffer that holds an image, by its index, with its path if it is a file.
    let mut buffers = HashMap::<usize, (Option<String>, Vec<u8>)>::new();
    for (index, image) in original["images"].as_array().into_iter().flatten().enumerate() {
        if let Some(uri) = image["uri"].as_str().filter(|uri| uri.starts_with("data:")) {
            let file = fetch(uri, &mut |_| Ok(Vec::new()))?;
            tree["images"][index]["uri"] = with_data(uri, &images::prepare(&file, Colors::Ignore)?.0);
        }
        let Some(view_index) = number(&image["bufferView"]) else { continue };
        let view = &original["bufferViews"][view_index];
        let damaged = || format!("its image {index} has no data");
        let buffer = number(&view["buffer"]).ok_or_else(damaged)?;
        let (_, bytes) = match buffers.entry(buffer) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(read_buffer(&original["buffers"][buffer], binary, folder, files)?)
            }
        };
        // Two images may share a view, whose length has then changed.
        let start = number(&view["byteOffset"]);
        let length = number(&tree["bufferViews"][view_index]["byteLength"]);
        let place = bytes.get_mut(start.unwrap_or(0)..).and_then(|rest| rest.get_mut(..length?));
        let place = place.ok_or_else(damaged)?;
        // The image stays where it is, so that no other offset changes.
        let (stripped, _) = images::prepare(place, Colors::Ignore)?;
        place.fill(0);
        place.get_mut(..stripped.len()).ok_or_else(damaged)?.copy_from_slice(&stripped);
        tree["bufferViews"][view_index]["byteLength"] = stripped.len().into();
    }
    if tree == original && buffers.is_empty() {
        return Ok(Vec::new());
    }

    let mut changed = Vec::new();
    let mut binary = binary.map(Cow::Borrowed);
    for (index, (file, bytes)) in buffers {
        match (file, original["buffers"][index]["uri"].as_str()) {
            (Some(file), _) => changed.push((file, bytes)),
            (None, Some(uri)) => tree["buffers"][index]["uri"] = with_data(uri, &bytes),
            (None, None) => binary = Some(bytes.into()),
        }
    }
    let mut model = tree.to_string().into_bytes();
    if Format::of(&files[path]) == Some(Format::GLB) {
        // The writer works out the length.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: model.into(), bin: binary };
        model = glb.to_vec().map_err(|error| error.to_string())?;
    }
    changed.push((path.into(), model));
    Ok(changed)
}

/// The bytes of one of a model's `buffers`, after its path if it is a file. `binary` is the chunk of a `.glb`.
fn read_buffer(
    buffer: &Value,
    binary: Option<&[u8]>,
    folder: &str,
    files: &HashMap<String, Vec<u8>>,
) -> Result<(Option<String>, Vec<u8>), String> {
    let Some(uri) = buffer["uri"].as_str() else { return Ok((None, binary.unwrap_or_default().into())) };
    let mut found = None;
    let bytes = fetch(uri, &mut |name| {
        let path = found.insert(format!("{folder}{}", name.trim_start_matches("./")));
        files.get(path).cloned().ok_or_else(|| format!("there is no file `{path}`"))
    })?;
    Ok((found, bytes))
}

fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// A `data:` URI of the same type as `uri` that holds `bytes`.
fn with_data(uri: &str, bytes: &[u8]) -> Value {
    format!("{},{}", uri.split(',').next().unwrap_or_default(), STANDARD.encode(bytes)).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::mesh::gltf::Gltf;

    const OWNER: &str = "Ada of Fern Lane";

    /// A PNG of one pixel, which may name its owner.
    fn photo(owner: Option<&str>) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        owner.into_iter().for_each(|owner| encoder.add_text_chunk("Author".into(), owner.into()).unwrap());
        encoder.write_header().unwrap().write_image_data(&[7]).unwrap();
        file
    }

    fn stripped(files: &[(&str, Vec<u8>)]) -> Result<HashMap<String, Vec<u8>>, EditError> {
        let mut files = files.iter().map(|(path, bytes)| (path.to_string(), bytes.clone())).collect();
        strip_files(&mut files, None).map(|()| files)
    }

    #[test]
    fn an_image_is_stripped_under_any_name_and_other_data_is_not() {
        // These indices begin as an icon does.
        let indices = vec![0, 0, 1, 0, 2, 0];
        let files = stripped(&[("scan", photo(Some(OWNER))), ("mesh.bin", indices.clone())]).unwrap();
        assert_eq!([&files["scan"], &files["mesh.bin"]], [&photo(None), &indices]);
    }

    #[test]
    fn a_photo_that_cannot_be_stripped_is_refused() {
        let error = stripped(&[("me.heic", b"\0\0\0\x18ftypheic".into())]).unwrap_err().to_string();
        assert!(error.starts_with("cannot use `me.heic`") && error.contains("HEIC"), "{error}");
    }

    #[test]
    fn so_is_a_camera_s_raw_photo_or_silent_video_whatever_its_extension() {
        for (path, start) in
            [("a.nef", &b"MM\0*"[..]), ("a.hif", b"\0\0\0\x18ftypheix"), ("a.m4v", b"\0\0\0\x18ftypM4V ")]
        {
            let result = stripped(&[(path, [start, OWNER.as_bytes()].concat())]);
            assert!(matches!(result, Err(EditError::File { .. })), "{path}");
        }
    }

    #[test]
    fn an_image_that_is_read_as_data_stays_whole() {
        let document = r#"(data :name d :file "a.png") (buffer :name b :data d :usage [storage])
            (pass-graph (pass :name main :code """var<storage> b: array<u32>;
            @fragment fn fs() -> @location(0) vec4f { return vec4f(f32(b[0])); }"""))"#;
        let mut files = HashMap::from([("a.png".to_string(), photo(Some(OWNER)))]);
        let compiled = crate::compile("a.sjon", document.as_bytes(), &files, &Default::default()).unwrap();
        strip_files(&mut files, Some(&compiled.program)).unwrap();
        assert_eq!(files["a.png"], photo(Some(OWNER)));
    }

    #[test]
    fn a_model_s_image_is_stripped_wherever_it_is_stored() {
        let buffer = [b"mesh", &photo(Some(OWNER))[..]].concat();
        let model = |mut entry: Value| {
            entry["byteLength"] = buffer.len().into();
            let tree = json!({
                "asset": {"version": "2.0"},
                "buffers": [entry],
                "bufferViews": [{"buffer": 0, "byteOffset": 4, "byteLength": buffer.len() - 4}],
                "images": [{"bufferView": 0}, {"uri": with_data("data:image/png;base64,", &buffer[4..])}],
            });
            tree.to_string().into_bytes()
        };
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: model(json!({})).into(), bin: Some(buffer.clone().into()) };
        for files in [
            vec![("m", glb.to_vec().unwrap())],
            vec![("m", model(json!({"uri": with_data("data:application/octet-stream;base64,", &buffer)})))],
            vec![("m", model(json!({"uri": "a%20b.bin"}))), ("a b.bin", buffer.clone())],
        ] {
            let files = stripped(&files).unwrap();
            let mut read = |path: &str| Ok(files[path].clone());
            let gltf = Gltf::open(&files["m"], &mut read).unwrap();
            for image in 0..2 {
                assert_eq!(gltf.image(image, &mut read).unwrap(), photo(None));
            }
            assert!(files.values().all(|bytes| !String::from_utf8_lossy(bytes).contains(OWNER)));
        }
    }
}
