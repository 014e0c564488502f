//! Readies a packed PNG that is among another piece's files to be shared.

use std::collections::{HashMap, HashSet};

use pngine_glsl::host::resolve_path;

use super::{EditError, Media};
use crate::compile::{scrubbed_layer, unroll};
use crate::container::{Frames, LoadError, ORIGINAL, ORIGINAL_FLAT, Png};
use crate::program::Program;
use crate::source::paths_in;
use crate::{container, sjon, workers};

/// The paths that some documents name, by what they want of the file.
#[derive(Default)]
pub struct Uses {
    /// As the `:file` of a `piece` or an `input`, which plays the program of a packed PNG.
    played: HashSet<String>,
    /// In any other place, which reads only its poster.
    shown: HashSet<String>,
}

impl Uses {
    /// Those of the documents among `files`.
    pub fn of(files: &HashMap<String, Vec<u8>>) -> Self {
        let mut uses = Self::default();
        for (name, text) in files.iter().filter(|(name, _)| name.to_lowercase().ends_with(".sjon")) {
            workers::deep(|| uses.add(name, &String::from_utf8_lossy(text)));
        }
        uses
    }

    fn add(&mut self, name: &str, document: &str) {
        for node in unroll(&sjon::parse(document).nodes) {
            let plays = node.form().is_some_and(|form| matches!(form.head_in("pngine"), "piece" | "input"));
            let paths = paths_in(&node).filter_map(sjon::Node::string).map(|path| resolve_path(name, path));
            if plays { &mut self.played } else { &mut self.shown }.extend(paths);
        }
    }

    /// The packed PNG at `path` with no metadata, and without its poster or its program if only the other is used.
    pub fn strip(&self, path: &str, file: &[u8]) -> Result<Vec<u8>, EditError> {
        let poster = match (self.played.contains(path), self.shown.contains(path)) {
            (false, true) => return Media::Image.strip(path, file),
            (true, false) => &container::blank(),
            _ => file,
        };
        let stripped = match Program::from_png(file) {
            Err(LoadError::Original) => with_original_program(poster, file),
            loaded => loaded.and_then(|program| scrubbed_layer(program).embed(poster)),
        };
        stripped.map_err(|error| EditError::File { path: path.into(), problem: error.to_string() })
    }
}

/// `poster` with the program that the original pngine put in `file`.
fn with_original_program(poster: &[u8], file: &[u8]) -> Result<Vec<u8>, LoadError> {
    let mut chunks = Vec::new();
    for chunk in Png::parse(file)?.chunks().filter(|chunk| matches!(chunk.kind, ORIGINAL | ORIGINAL_FLAT)) {
        chunk.write(&mut chunks);
    }
    Ok(Png::parse(poster)?.stripped(Frames::Keep, &chunks))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::strip_files;
    use crate::container::Chunk;

    const PIECE: &str = r#"(meta :author "Zoë") (timeline :fps 25)
        (pass-graph (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }"))"#;

    /// Whether a packed PNG still has its program and its poster, once it has been stripped beside `document`.
    fn kept(document: &str) -> [bool; 2] {
        let compiled =
            crate::compile("a.sjon", PIECE.as_bytes(), &HashMap::new(), &Default::default()).unwrap();
        let program = compiled.program.with_source(&compiled.source, crate::Comments::Keep);
        let mut poster = Vec::new();
        png::Encoder::new(&mut poster, 3, 1).write_header().unwrap().write_image_data(&[7; 3]).unwrap();
        let mut packed = program.embed(&poster).unwrap();
        let end = packed.split_off(packed.len() - 12);
        Chunk::new(*b"tEXt", b"Location\0Fern Lane").write(&mut packed);
        packed.extend(end);

        let mut files = HashMap::from([("in/a.png".into(), packed), ("in/b.sjon".into(), document.into())]);
        strip_files(&mut files, None).unwrap();
        let file = &files["in/a.png"];
        assert!(!String::from_utf8_lossy(file).contains("Fern Lane"));
        let has_program = Program::from_png(file)
            .is_ok_and(|it| it.embed(&poster).unwrap() == program.embed(&poster).unwrap());
        [has_program, Png::parse(file).unwrap().chunks().next().unwrap().data[3] == 3]
    }

    #[test]
    fn a_packed_png_keeps_only_what_is_used_of_it() {
        let [layer, image] = [r#"(piece :name a :file "./a.png")"#, r#"(data :name b :file "a.png")"#];
        assert_eq!(kept(layer), [true, false]);
        assert_eq!(kept(r#"(input :name a :file "a.png")"#), [true, false]);
        assert_eq!(kept(image), [false, true]);
        assert_eq!(kept(&[layer, image].concat()), [true, true]);
        assert_eq!(kept(""), [true, true]);
    }
}
