//! Makes a document of a Shadertoy shader: a pass and a `.glsl` file for each tab.

mod channels;
mod credit;
mod document;
mod footage;
mod media;
pub(super) mod microphone;
mod record;
mod secrets;

pub(super) use self::media::file_name;
use self::record::Record;
use self::secrets::Secrets;
use super::builder::Builder;
use super::importer::{Importer, Listing, Options, Work, Works};
use super::result::{ImportError, Imported};
use crate::files::Files;

pub const IMPORTER: Importer = Importer {
    noun: "shader",
    description: "JSON",
    hint: "if it came from Shadertoy, `pngine import` writes a document of it",
    opens_directly: false,
    extensions: &["json"],
    recognizes: |_, _| false,
    open,
};

fn open<'a>(_name: &'a str, json: &'a [u8]) -> Result<Works<'a>, ImportError> {
    Ok(Shadertoy::parse(json)?.into_iter().map(|toy| Box::new(toy) as Box<dyn Work>).collect())
}

/// One shader from Shadertoy.
#[derive(Clone, Debug)]
pub struct Shadertoy(Record);

impl Shadertoy {
    /// The shaders in a record of Shadertoy's API, or in the site's export of one shader or many.
    pub fn parse(json: &[u8]) -> Result<Vec<Self>, ImportError> {
        Ok(record::parse(json)?.into_iter().map(Self).collect())
    }

    /// The end of the address of its page. It may be empty.
    pub fn id(&self) -> &str {
        self.0.info.id.as_deref().unwrap_or_default()
    }

    /// What its author calls it. It may be empty.
    pub fn title(&self) -> &str {
        self.0.info.name.as_deref().unwrap_or_default()
    }

    /// Makes its document. The names of the tabs' files start with `stem`. `media` is asked for each stock
    /// file by its name, with no folder.
    pub fn import(&self, stem: &str, media: &dyn Files) -> Result<Imported, ImportError> {
        self.convert(Options::new(stem, media))
    }
}

impl Work for Shadertoy {
    fn listing(&self) -> Option<Listing<'_>> {
        Some(Listing { id: self.id(), title: self.title() })
    }

    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        let info = &self.0.info;
        let tabs = self.0.tabs_in_order()?;
        // A record is often saved under its id, which must not travel in the names of the files if it is secret.
        let stem =
            if info.is_public() { options.stem.into() } else { Secrets::new([self.id()]).hide(options.stem) };
        let mut builder = Builder::new(Options { stem: &stem, ..options }, IMPORTER.noun);
        let forms = document::build(&tabs, &mut builder)?;
        let credit = credit::of(info, &tabs, &mut builder.warnings);
        builder.credit(credit);
        builder.document.append(forms);
        builder.finish()
    }
}
