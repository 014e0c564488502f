//! Where the bytes that a program's queues write come from: its data, its images and its WASM modules.

use std::borrow::Cow;
use std::collections::HashMap;

use super::builder::Builder;
use super::wasm::Wasm;
use super::{EngineError, resources};
use crate::images::{self, Conversion};
use crate::program::{Action, Data, Forms, Id, Image, Size, Table, Upload};
use crate::workers;

pub struct Host {
    pub wasm: Wasm,
    /// Empty for data that no queue writes.
    pub data: Table<Data, Vec<u8>>,
    /// Where an input is put together.
    pub scratch: Vec<u8>,
    texels: HashMap<(Id<Image>, Conversion), Vec<u8>>,
}

impl Host {
    pub fn new(builder: Builder<'_>) -> Result<Self, EngineError> {
        let forms = builder.forms;
        let mut data = forms.data.map(|_| Vec::new());
        let mut conversions = forms.images.map(|_| Vec::new());
        for action in forms.actions() {
            if let Some(id) = action.data().filter(|id| data[*id].is_empty()) {
                data[id] =
                    forms[id].file.map(|blob| resources::padded(&forms[blob]).into()).unwrap_or_default();
            }
            if let Action::Upload(upload) = action {
                let (known, conversion) =
                    (&mut conversions[upload.source.image], Conversion::of(forms, upload));
                if !known.contains(&conversion) {
                    known.push(conversion);
                }
            }
        }
        // An image that nothing uploads is never decoded.
        let uploaded: Vec<_> =
            conversions.entries().filter(|(_, conversions)| !conversions.is_empty()).collect();
        let decoded = workers::map(&uploaded, |_, &(id, conversions)| {
            let texels =
                images::texels(forms, id, conversions).map_err(|problem| builder.refuse(id, problem))?;
            Ok(conversions.iter().map(|conversion| (id, *conversion)).zip(texels).collect())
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

    /// The texels that an upload writes, with no gap between rows. `size` is that of the part that it copies.
    pub fn texels(&self, forms: &Forms, upload: &Upload, size: Size) -> Cow<'_, [u8]> {
        let (source, conversion) = (&upload.source, Conversion::of(forms, upload));
        let (image, all) = (&forms[source.image], &self.texels[&(source.image, conversion)]);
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
