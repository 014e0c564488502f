//! Reads a model's JSON, and fits it to the gltf crate's types, which refuse some files that are valid.

use gltf::json::{self, Value};
use serde_json::json;

use super::glb;
use crate::text::one_line;

/// The lists of objects that a model's shape and images are read from.
const LISTS: [&str; 10] = [
    "accessors",
    "bufferViews",
    "buffers",
    "images",
    "meshes",
    "nodes",
    "samplers",
    "scenes",
    "skins",
    "textures",
];

/// The JSON of either kind of file, and the binary chunk of a `.glb`.
pub fn split(bytes: &[u8]) -> Result<(Value, Option<&[u8]>), String> {
    let (text, binary) = if bytes.starts_with(b"glTF") { glb::chunks(bytes)? } else { (bytes, None) };
    let text = String::from_utf8_lossy(text);
    // Some exporters pad the JSON with zeros instead of spaces.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let mut tree = serde_json::from_str(text).map_err(invalid)?;
    make_integers(&mut tree);
    Ok((tree, binary))
}

/// The specification lets an integer be written `3.0` or `3e0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        Value::Number(number) if number.is_f64() => {
            let is_whole = |float: &f64| float.is_sign_positive() && (*float as u32) as f64 == *float;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

/// The parts of `tree` that give a model its shape and its images.
pub fn typed(mut tree: Value) -> Result<json::Root, String> {
    if let Some(root) = tree.as_object_mut() {
        // What is not read cannot be a reason to refuse a model, as an animation channel with no node would be.
        root.retain(|key, _| !matches!(key.as_str(), "animations" | "cameras" | "extensions" | "materials"));
    }
    remove_extras_and_nulls(&mut tree);
    // serde would take an array for the members of an object, in order.
    for list in LISTS {
        if items_mut(&mut tree, list).any(|item| !item.is_object()) {
            return Err(format!("it is not valid glTF: one of its `{list}` is not an object"));
        }
    }
    for scene in items_mut(&mut tree, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    // A file may be a library of meshes, with nothing to place them.
    if tree["nodes"][0].is_null() && tree["scenes"][0].is_null() {
        let meshes = 0..items_mut(&mut tree, "meshes").count();
        tree["nodes"] = meshes.map(|mesh| json!({"mesh": mesh})).collect();
    }
    serde_json::from_value(tree).map_err(invalid)
}

/// `extras` may have any type, and the gltf crate expects an object. Some exporters write `null` for what is absent.
fn remove_extras_and_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_extras_and_nulls),
        Value::Object(members) => {
            members.retain(|key, value| key != "extras" && !value.is_null());
            members.values_mut().for_each(remove_extras_and_nulls);
        }
        _ => {}
    }
}

/// The items of one of the lists at the top of `tree`.
pub fn items_mut<'a>(tree: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    tree.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// The numbers in an array, with those of `default` for any that it lacks.
pub fn numbers<const N: usize>(array: &Value, default: [f64; N]) -> [f64; N] {
    std::array::from_fn(|index| array[index].as_f64().unwrap_or(default[index]))
}

fn invalid(error: serde_json::Error) -> String {
    format!("it is not valid glTF: {}", one_line(&error.to_string()))
}
