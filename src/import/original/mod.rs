//! PNGs that the original pngine, which is written in Zig, packed with its release 3.0.0.
//!
//! Such a file holds no source: only WGSL, raw data and a list of WebGPU calls, each of which has a form here. So the
//! calls are read into a program's forms, and the decompiler prints those. The file's WASM, which interprets the calls
//! in a browser or renders a song, is never run.

mod code;
mod cursor;
mod data;
mod descriptors;
mod json;
mod names;
mod payload;
mod pools;
mod refusal;
mod shaders;
mod spares;
mod timeline;

use self::code::Layout;
use self::payload::{Contents, Payload};
use self::refusal::{Refusal, Result};
use self::shaders::Variables;
use super::builder::Builder;
use super::importer::{Importer, Options, Work};
use super::result::{ImportError, Imported};
use crate::program::{AlphaMode, Program};
use crate::workers;

pub const IMPORTER: Importer = Importer {
    noun: "piece",
    description: "a piece of the original pngine",
    hint: "`pngine import` writes a document of it",
    opens_directly: true,
    extensions: &["pngb"],
    recognizes: |_, bytes| payload::is_original(bytes),
    open: |_, bytes| Ok(vec![Box::new(Contents::of(bytes)?)]),
};

const SONG: &str =
    "its song is left out, since that is a WASM synthesiser; record it, and add an `audio` form";
const LOOP: &str = "its scenes repeat, and here the time that its shaders see starts again with them, \
                    as do the passes that a later scene runs only once";

impl Work for Contents<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        let program = workers::deep(|| read(&self.payload))?;
        let mut builder = Builder::new(options, "piece");
        builder.document.comment(
            "Converted from a file of the original pngine, which keeps few names. The rest are new.",
        );
        for (applies, warning) in [(self.has_song, SONG), (program.forms().timeline.repeats, LOOP)] {
            if applies {
                builder.document.comment(&format!("Note: {warning}."));
                builder.warnings.push(warning.into());
            }
        }
        let heading = builder.finish()?;
        let unpacked = program.unpack_expanded(options.stem);
        let document = format!("{}\n{}", heading.document, unpacked.document);
        Ok(Imported { document, assets: unpacked.assets, ..heading })
    }
}

/// The program that does what a payload's calls do. It lacks what the compiler derives, so it is only fit to be printed.
///
/// Needs a deep stack.
fn read(payload: &[u8]) -> Result<Program> {
    let payload = Payload::parse(payload)?;
    // Nothing in the header tells the layouts apart, and code in an earlier one may also parse in the latest, wrongly.
    // Code with no render pass has no colour, and so shows no difference.
    let fits = |layout| match code::read(&payload, layout) {
        Ok((forms, _)) => !forms.render_passes.is_empty(),
        Err(refusal) => matches!(refusal, Refusal::Earlier),
    };
    if fits(Layout::First) || fits(Layout::Second) {
        return Err(Refusal::Earlier);
    }
    let (forms, uses) = code::read(&payload, Layout::Latest)?;
    let forms = pools::gather(forms, &uses)?;
    let modules = shaders::analyze(&forms);
    let variables = Variables::new(&modules);
    let mut forms = spares::remove(forms, &variables);
    if let Some(timeline) = timeline::read(&payload)? {
        timeline.apply(&mut forms)?;
    }
    forms.limits = payload.limits()?;
    if payload.is_premultiplied() {
        forms.canvas.alpha_mode = AlphaMode::Premultiplied;
    }
    data::choose_elements(&mut forms);
    names::assign(&mut forms, &variables);
    shaders::lay_out(&mut forms, &modules);
    Ok(Program::verify(forms)?)
}
