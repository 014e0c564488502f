//! Tells how the GLSL of a shader uses its pictures.

use std::collections::HashSet;

/// The inputs that ISF's hosts give at the size of the output: a filter's, and a transition's.
const FULL_SIZE: [&str; 3] = ["inputImage", "startImage", "endImage"];

#[derive(Default)]
pub struct Uses<'a> {
    words: HashSet<&'a str>,
    /// The pictures that are read at coordinates in pixels.
    read_in_pixels: HashSet<&'a str>,
    /// Those that are given to a function for their size.
    measured: HashSet<&'a str>,
}

impl<'a> Uses<'a> {
    pub fn new(tokens: impl Iterator<Item = &'a str>) -> Self {
        let mut uses = Self::default();
        let mut before = ["", ""];
        for token in tokens {
            match before {
                ["IMG_PIXEL", "("] => _ = uses.read_in_pixels.insert(token),
                ["IMG_SIZE" | "textureSize", "("] => _ = uses.measured.insert(token),
                _ => {}
            }
            uses.words.insert(token);
            before = [before[1], token];
        }
        uses
    }

    /// Whether the GLSL names a picture, alone or as in `_NAME_imgSize`.
    pub fn reads(&self, picture: &str) -> bool {
        self.words.contains(picture)
            || ["imgSize", "imgRect", "flip"].into_iter().any(|part| self.has_variable(picture, part))
    }

    /// Whether the shader takes it for granted that an input has the size of the output. It does if it counts the
    /// input's pixels, and never asks how many there are.
    pub fn assumes_full_size(&self, input: &str) -> bool {
        let is_measured = self.measured.contains(input) || self.has_variable(input, "imgSize");
        FULL_SIZE.contains(&input) && self.read_in_pixels.contains(input) && !is_measured
    }

    fn has_variable(&self, picture: &str, part: &str) -> bool {
        self.words.contains(format!("_{picture}_{part}").as_str())
    }
}
