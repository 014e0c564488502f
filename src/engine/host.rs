//! Where the bytes that a program's queues write come from: its data, its images and its WASM modules.

use std::collections::HashMap;

use super::builder::Builder;
use super::wasm::Wasm;
use super::{EngineError, resources};
use crate::images;
use crate::program::*;
use crate::workers;

pub struct Host {
    pub wasm: Wasm,
    /// Empty for data that no queue writes.
    pub data: Table<Data, Vec<u8>>,
    /// Where an input is put together.
    pub scratch: Vec<u8>,
    texels: HashMap<(Id<Image>, TextureFormat), Vec<u8>>,
}

impl Host {
    pub fn new(builder: Builder<'_>) -> Result<Self, EngineError> {
        let forms = builder.forms;
        let mut data = forms.data.map(|_| Vec::new());
        let mut formats = forms.images.map(|_| Vec::new());
        for action in forms.actions() {
            if let Some(id) = action.data().filter(|id| data[*id].is_empty()) {
                data[id] =
                    forms[id].file.map(|blob| resources::padded(&forms[blob]).into()).unwrap_or_default();
            }
            if let Action::Upload(Upload { source: UploadSource { image }, destination, .. }) = action {
                let format = forms[destination.texture].format;
                if !formats[*image].contains(&format) {
                    formats[*image].push(format);
                }
            }
        }
        let decoded = workers::map(&formats, |index, formats| {
            let id = Id::new(index);
            let texels = images::texels(forms, id, formats).map_err(|problem| builder.refuse(id, problem))?;
            Ok(formats.iter().map(|format| (id, *format)).zip(texels).collect())
        });
        Ok(Self {
            wasm: Wasm::new(forms)?,
            data,
            texels: decoded
                .into_iter()
                .collect::<Result<Vec<Vec<_>>, EngineError>>()?
                .into_iter()
                .flatten()
                .collect(),
            scratch: Default::default(),
        })
    }

    /// The pixels of an image that some queue uploads to a texture of that format.
    pub fn texels(&self, image: Id<Image>, format: TextureFormat) -> &[u8] {
        &self.texels[&(image, format)]
    }
}
