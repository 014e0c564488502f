//! Caches the slow work of a compilation, so that compiling again after an edit does only what the edit has changed.
//!
//! Files are read afresh each time. One that is unchanged keeps its allocation, and the address of that is
//! the key to every result that was made from the file.

use std::sync::Arc;

use super::code::Code;
use super::geometry::Contents;
use super::memo::{Identity, Memo};
use crate::compile::surface::Channel;
use crate::diagnostic::Diagnostic;
use crate::images::Colors;
use crate::mesh::{Model, Placement};
use crate::program::schema::Bytes;
use crate::program::{ByContents, Coding, Size};
use crate::sound::Stripped;
use crate::wgsl;

/// A model, and what picks out a part of it.
type InModel<T> = (Identity<Model>, T);

/// The primitives in a mesh, the format of its vertices, each channel's set of texture coordinates, and where it is placed.
type MeshChoice = (Vec<usize>, Vec<Channel>, Vec<u32>, Placement);

/// An image file, and what becomes of its description of its colours.
type ImageChoice = (Identity<[u8]>, Colors);

#[derive(Default)]
pub struct Cache {
    /// By text, for each shader that compiles.
    shaders: Memo<String, Arc<Analyzed>>,
    /// By path.
    files: Memo<String, Bytes>,
    pub sounds: Memo<Identity<[u8]>, Stripped>,
    /// Each image file as it is stored.
    pub images: Memo<ImageChoice, (Bytes, Coding, Size)>,
    /// The plain form of each 16-bit PNG.
    pub deep_images: Memo<Identity<[u8]>, Bytes>,
    /// By path.
    pub models: Memo<String, WithFiles<Arc<Model>>>,
    /// Each image of a model as it is stored, and what it costs of the budget for data.
    pub model_images: Memo<InModel<usize>, WithFiles<(Bytes, usize)>>,
    pub meshes: Memo<InModel<MeshChoice>, Contents>,
}

/// A result, and the path and contents of each of the model's files that it was made from.
#[derive(Clone)]
pub struct WithFiles<T> {
    pub value: T,
    pub files: Vec<(String, Bytes)>,
}

struct Analyzed {
    /// The text that is inserted into the shader, and where.
    zeros: Vec<(usize, String)>,
    module: Arc<wgsl::Module>,
}

impl Cache {
    /// Inserts the [explicit zero values](wgsl::stated_zeros) that `code` needs, and checks it.
    pub fn analyze(&mut self, code: &mut Code) -> Result<Arc<wgsl::Module>, Vec<Diagnostic>> {
        if let Some(known) = self.shaders.get(&code.text) {
            code.insert(known.zeros.iter().cloned());
            return Ok(Arc::clone(&known.module));
        }
        let text = code.text.clone();
        let zeros = wgsl::stated_zeros(&code.text);
        code.insert(zeros.iter().cloned());
        let module = Arc::new(wgsl::analyze(&code.text)?);
        self.shaders.insert(text, Arc::new(Analyzed { zeros, module: Arc::clone(&module) }));
        Ok(module)
    }

    /// `bytes`, which were just read from `path`; or the earlier reading, if that is the same.
    pub fn reuse_if_unchanged(&mut self, path: &str, bytes: Bytes) -> Bytes {
        let earlier = self.files.get(path).filter(|earlier| ByContents(earlier) == ByContents(&bytes));
        earlier.unwrap_or_else(|| self.files.insert(path.into(), bytes))
    }

    /// As [`Memo::end_compilation`].
    pub fn end_compilation(&mut self, is_complete: bool) {
        let Self { shaders, files, sounds, images, deep_images, models, model_images, meshes } = self;
        shaders.end_compilation(is_complete);
        files.end_compilation(is_complete);
        sounds.end_compilation(is_complete);
        images.end_compilation(is_complete);
        deep_images.end_compilation(is_complete);
        models.end_compilation(is_complete);
        model_images.end_compilation(is_complete);
        meshes.end_compilation(is_complete);
    }
}
