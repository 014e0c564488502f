//! What a running program keeps outside the GPU: the bytes that its queues write, and what has run.

use std::collections::HashMap;

use super::builder::Builder;
use super::wasm::Wasm;
use super::{EngineError, Inputs, resources};
use crate::images;
use crate::program::*;
use crate::workers;

pub struct Host {
    pub wasm: Wasm,
    pub initialised: Table<ComputePass, bool>,
    pub has_run: Table<Queue, bool>,
    /// The time of the draw before this one.
    pub previous_time: Option<f64>,
    /// Empty for data that no queue writes.
    data: Table<Data, Vec<u8>>,
    texels: HashMap<(Id<Image>, TextureFormat), Vec<u8>>,
    scratch: [[u8; 4]; 12],
}

impl Host {
    pub fn new(builder: Builder<'_>) -> Result<Self, EngineError> {
        let forms = builder.forms;
        let mut data = forms.data.map(|_| Vec::new());
        let mut formats = forms.images.map(|_| Vec::new());
        for action in forms.queues.iter().flat_map(|queue| &queue.actions) {
            match *action {
                Action::Write(WriteBuffer { data: Source::Data(id), .. }) if data[id].is_empty() => {
                    data[id] =
                        forms[id].file.map(|blob| resources::padded(&forms[blob]).into()).unwrap_or_default();
                }
                Action::Upload(Upload { source: UploadSource { image }, ref destination, .. }) => {
                    let format = forms[destination.texture].format;
                    if !formats[image].contains(&format) {
                        formats[image].push(format);
                    }
                }
                _ => {}
            }
        }
        let decoded = workers::map(&formats, |index, formats| {
            let id = Id::new(index);
            let texels = images::texels(forms, id, formats).map_err(|problem| builder.refuse(id, problem))?;
            Ok(formats.iter().map(|format| (id, *format)).zip(texels).collect())
        });
        Ok(Self {
            wasm: Wasm::new(forms)?,
            initialised: forms.compute_passes.map(|_| false),
            has_run: forms.queues.map(|_| false),
            previous_time: None,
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

    /// The bytes that a `write-buffer` of `source` writes now.
    pub fn source(
        &mut self,
        forms: &Forms,
        source: Source,
        inputs: &Inputs,
        canvas: Size,
    ) -> Result<&[u8], Invalid> {
        let (width, height) = (f64::from(canvas.width), f64::from(canvas.height));
        let floats: &[f32] = match source {
            Source::Inputs | Source::SceneTime => {
                &[inputs.time, width, height, width / height].map(|x| x as f32)
            }
            Source::Pointer => &inputs.pointer.to_floats(),
            Source::Data(data) => return Ok(&self.data[data]),
            Source::Call(id) => {
                let delta = self.previous_time.map_or(0.0, |previous| inputs.time - previous);
                let arguments = forms[id].args.iter().map(|argument| match argument {
                    Argument::Number(number) => *number,
                    Argument::CanvasWidth => width,
                    Argument::CanvasHeight => height,
                    Argument::TimeTotal => inputs.time,
                    Argument::TimeDelta => delta,
                });
                return self.wasm.call(id, arguments).map_err(|problem| Invalid::new(forms, id, problem));
            }
        };
        self.scratch.iter_mut().zip(floats).for_each(|(word, float)| *word = float.to_le_bytes());
        Ok(&self.scratch.as_flattened()[..forms.source_size(source) as usize])
    }
}
