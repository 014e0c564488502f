//! Finds the files that a shader names. An address is never fetched.

use std::path::Path;

use pngine_glsl::host::resolve_path;

/// What may stand for `{}` in the path of a cube's faces, for +x, −x, +y, −y, +z and −z.
pub const FACE_NAMES: [[&str; 6]; 4] = [
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
];

/// The extension of `path`, in lower case.
pub fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether `path` is named as GLSL is, perhaps with the `.txt` that Notepad and browsers add.
pub fn is_shader(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    matches!(&*extension(path.strip_suffix(".txt").unwrap_or(&path)), "glsl" | "frag" | "fs")
}

pub fn is_sound(path: &str) -> bool {
    matches!(&*extension(path), "mp3" | "wav" | "ogg" | "flac" | "m4a" | "aac")
}

pub fn is_video(path: &str) -> bool {
    matches!(&*extension(path), "mp4" | "webm" | "mov" | "mkv" | "ogv")
}

/// Whether `path` is an address on the web, or starts from the root of its author's disk.
pub fn is_elsewhere(path: &str) -> bool {
    path.contains(':') || path.starts_with(['/', '\\'])
}

/// Where the file that the shader at `shader` calls `path` is looked for. One that is elsewhere is looked for beside the
/// shader, under the last part of its address.
pub fn locate(shader: &str, path: &str) -> String {
    if !is_elsewhere(path) {
        return resolve_path(shader, path);
    }
    let address = path.split(['?', '#']).next().unwrap_or(path);
    resolve_path(shader, address.rsplit(['/', '\\', ':']).next().unwrap_or(address))
}
