//! Where the bytes that a program's queues write come from: its data, its images and its WASM modules.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::builder::Builder;
use super::tracks::Voice;
use super::wasm::Wasm;
use super::{EngineError, resources};
use crate::images::{self, Conversion};
use crate::program::{Action, Data, Forms, Id, Image, Size, Table, Track, Upload};
use crate::workers;

/// One image, in each form that a queue uploads it in.
pub type Texels = Arc<HashMap<Conversion, Vec<u8>>>;

pub struct Host {
    pub wasm: Wasm,
    /// Empty for data that no queue writes.
    pub data: Table<Data, Vec<u8>>,
    /// Where an input is put together.
    pub scratch: Vec<u8>,
    /// Empty until the pipelines have been built.
    pub voices: Table<Track, Voice>,
    pub texels: Table<Image, Texels>,
}

impl Host {
    /// `earlier` gives what an image has been decoded to already.
    pub fn new<'a>(
        builder: Builder<'_>,
        earlier: impl Fn(Id<Image>) -> Option<&'a Texels>,
    ) -> Result<Self, EngineError> {
        let forms = builder.forms;
        let mut data = forms.data.map(|_| Vec::new());
        let mut conversions = forms.images.map(|_| Vec::new());
        let mut want = |image, conversion| {
            if !conversions[image].contains(&conversion) {
                conversions[image].push(conversion);
            }
        };
        for action in forms.actions() {
            if let Some(id) = action.data().filter(|id| data[*id].is_empty()) {
                data[id] =
                    forms[id].file.map(|blob| resources::padded(&forms[blob]).into()).unwrap_or_default();
            }
            if let Action::Upload(upload) = action {
                want(upload.source.image, Conversion::of(forms, upload));
            }
        }
        for input in forms.inputs_to_fill().into_iter().map(|id| &forms[id]) {
            input
                .default_image()
                .into_iter()
                .for_each(|image| want(image, Conversion::straight(input.format)));
        }
        let mut texels: Table<Image, Texels> =
            forms.images.ids().map(|id| earlier(id).cloned().unwrap_or_default()).collect();
        // An image that nothing uploads is never decoded.
        let is_lacking =
            |(id, wanted): &(Id<Image>, &Vec<_>)| wanted.iter().any(|it| !texels[*id].contains_key(it));
        let lacking: Vec<_> = conversions.entries().filter(is_lacking).collect();
        let decoded = workers::map(&lacking, |_, &(id, wanted)| images::texels(forms, id, wanted));
        for ((id, wanted), decoded) in lacking.into_iter().zip(decoded) {
            let decoded = decoded.map_err(|problem| builder.refuse(id, problem))?;
            texels[id] = Arc::new(wanted.iter().copied().zip(decoded).collect());
        }
        Ok(Self {
            wasm: Wasm::new(forms)?,
            data,
            texels,
            voices: Table::default(),
            scratch: Default::default(),
        })
    }

    /// The texels that an upload writes, with no gap between rows. `size` is that of the part that it copies.
    pub fn texels(&self, forms: &Forms, upload: &Upload, size: Size) -> Cow<'_, [u8]> {
        let source = &upload.source;
        let conversion = Conversion::of(forms, upload);
        let image = &forms[source.image];
        let all = &self.texels[source.image][&conversion];
        if size == Size::new(image.width, image.height) && !source.flip_y {
            return Cow::Borrowed(all);
        }
        let bytes = |texels: u32| texels as usize * conversion.format.texel_size() as usize;
        let [x, y] = source.origin;
        let rows = all.chunks(bytes(image.width)).skip(y as usize).take(size.height as usize);
        let mut rows: Vec<_> = rows.map(|row| &row[bytes(x)..][..bytes(size.width)]).collect();
        if source.flip_y {
            rows.reverse();
        }
        Cow::Owned(rows.concat())
    }
}
