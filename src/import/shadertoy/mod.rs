//! Makes a document of a Shadertoy shader: a pass and a `.glsl` file for each tab.

mod channels;
mod license;
mod media;
mod record;
mod secrets;

use std::collections::BTreeMap;
use std::fmt::Write;

use self::license::Finding;
use self::media::{Media, address, file_name};
use self::record::{Info, Input, Record, Role, Tab};
use self::secrets::Secrets;
use super::result::{ImportError, Imported};
use crate::files::Files;
use crate::limits::META_BYTES;
use crate::program::Meta;
use crate::sjon::quote;
use crate::text::{file_stem, one_line};

/// The starts of the names of the stock textures that Shadertoy loads with a red channel only.
const RED_TEXTURES: [&str; 4] = ["0c7bf5fe", "0a405623", "85a6d686", "ad56fba9"];
/// How many channels a tab has.
const CHANNELS: usize = 4;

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
        let (mut tabs, mut order) = (BTreeMap::new(), Vec::new());
        for tab in &self.0.tabs {
            let role = tab.role()?;
            if tabs.insert(role, tab).is_some() {
                return Err(ImportError::Invalid(format!("it has two tabs for `{}`", role.name())));
            }
            order.push(role);
        }
        if tabs.keys().all(|role| *role == Role::Common) {
            return Err(ImportError::Invalid("it has no tab that makes a picture or a sound".into()));
        }
        let info = &self.0.info;
        // A record is often saved under its id.
        let stem = if info.is_public() { stem.into() } else { Secrets::new([self.id()]).hide(stem) };
        let stem = Some(file_stem(&stem)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "shader".into());
        // As on the site, the buffers run in the order in which they are listed.
        order.sort_by_key(|role| if let Role::Buffer(_) = role { Role::Buffer(0) } else { *role });
        let mut writer =
            Writer { tabs: &tabs, stem, media: Media::new(media), forms: Vec::new(), warnings: Vec::new() };
        let (graph, sound) = (writer.graph(&order)?, writer.sound()?);
        if !writer.media.missing.is_empty() {
            return Err(ImportError::Missing(writer.media.missing.into_iter().collect()));
        }
        let sources = tabs.iter().map(|(role, tab)| (writer.file(*role), tab.code.clone().into_bytes()));
        let mut assets: Vec<_> = sources.collect();
        assets.append(&mut writer.media.copies);
        let license = writer.license(info);
        let sections = [meta(info, license), writer.forms.concat(), graph, sound];
        let sections: Vec<_> = sections.into_iter().filter(|section| !section.is_empty()).collect();
        Ok(Imported { document: sections.join("\n"), assets, warnings: writer.warnings })
    }
}

fn meta(info: &Info, license: String) -> String {
    let text = |part: &Option<String>| part.clone().unwrap_or_default();
    let is_fit = |id: &&String| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let id = if info.is_public() { info.id.as_ref().filter(is_fit) } else { None };
    let parts = [
        ("title", text(&info.name)),
        ("author", text(&info.username)),
        ("url", id.map(|id| format!("https://www.shadertoy.com/view/{id}")).unwrap_or_default()),
        ("license", license),
        ("description", text(&info.description)),
    ];
    let mut form = String::from("(meta");
    for (key, text) in parts {
        let text: String = text.replace('\t', " ").chars().filter(|c| Meta::allows(*c)).collect();
        let text = text[..text.floor_char_boundary(META_BYTES)].trim();
        if !text.is_empty() {
            _ = write!(form, "\n  :{key} {}", quote(text));
        }
    }
    form + ")\n"
}

/// Writes the forms of one shader.
struct Writer<'a> {
    tabs: &'a BTreeMap<Role, &'a Tab>,
    stem: String,
    media: Media<'a>,
    /// The lines that declare what channels name, other than passes.
    forms: Vec<String>,
    warnings: Vec<String>,
}

impl Writer<'_> {
    fn file(&self, role: Role) -> String {
        format!("{}-{}.glsl", self.stem, role.name())
    }

    /// The shader's licence. Unless that is plainly Shadertoy's default, a warning says that it is a guess.
    fn license(&mut self, info: &Info) -> String {
        const CHECK: &str = "check `:license` before you share it";
        // The image tab speaks for the whole shader. Another may hold somebody else's code.
        let [image, common] = [Role::Image, Role::Common]
            .map(|role| self.tabs.get(&role).map_or("", |tab| license::header(&tab.code)));
        match license::find(&[image, info.description.as_deref().unwrap_or_default(), common]) {
            Finding::Stated(name) if name != license::DEFAULT => {
                let shown = one_line(&name);
                self.warnings.push(format!("the licence \"{shown}\" is guessed from the shader's text; {CHECK}"));
                return name;
            }
            Finding::Mentioned => self.warnings.push(format!(
                "the shader's text mentions a licence but does not plainly state one, so it is guessed to have \
                 Shadertoy's default, {}; {CHECK}",
                license::DEFAULT
            )),
            Finding::Stated(_) | Finding::Nothing => {}
        }
        license::DEFAULT.into()
    }

    fn graph(&mut self, order: &[Role]) -> Result<String, ImportError> {
        let mut graph = String::from("(pass-graph");
        for &role in order {
            let keys = match role {
                Role::Buffer(_) => " :format rgba32float",
                Role::Cube => " :cube true :size [1024 1024] :format rgba16float",
                Role::Image => "",
                Role::Common | Role::Sound => continue,
            };
            _ = write!(graph, "\n  (pass :name {} {}{keys}", role.name(), self.code(role));
            graph += &self.channels(role, self.tabs[&role], "    ")?;
            graph.push(')');
        }
        if !self.tabs.contains_key(&Role::Image) {
            graph += "\n  (pass :name image :glsl \"void mainImage(out vec4 color, vec2 at) {}\")";
        }
        Ok(graph + ")\n")
    }

    fn sound(&mut self) -> Result<String, ImportError> {
        let Some(tab) = self.tabs.get(&Role::Sound) else { return Ok(String::new()) };
        if !tab.inputs.is_empty() && !self.named_channels(tab).is_empty() {
            self.warnings.push("a sound shader has no channels, so those of the Sound tab read as 0".into());
        }
        Ok(format!("(audio :name sound {} :loop false)\n", self.code(Role::Sound)))
    }

    /// The keys that give a tab its code.
    fn code(&self, role: Role) -> String {
        let common = self.tabs.contains_key(&Role::Common).then(|| quote(&self.file(Role::Common)));
        let include = common.map(|file| format!(" :include [{file}]")).unwrap_or_default();
        format!(":glsl-file {}{include}", quote(&self.file(role)))
    }

    /// The channels that the code of a tab names.
    fn named_channels(&self, tab: &Tab) -> Vec<usize> {
        channels::named(self.tabs.get(&Role::Common).map_or("", |common| &common.code), &tab.code)
    }

    /// The `channel` forms of a tab, each on a new line.
    fn channels(&mut self, role: Role, tab: &Tab, indent: &str) -> Result<String, ImportError> {
        // As on the site, a later input takes a channel over.
        let inputs: BTreeMap<_, _> = tab.inputs.iter().map(|input| (input.channel, input)).collect();
        let mut empty = self.named_channels(tab);
        let mut text = String::new();
        for (index, input) in inputs {
            if index >= CHANNELS {
                return Err(ImportError::Invalid(format!(
                    "it has an input on channel {index}, and the last is 3"
                )));
            }
            let Some(Source { keys, lack }) = self.source(input, indent)? else { continue };
            empty.retain(|other| *other != index);
            if let Some(lack) = lack {
                self.warnings.push(format!("iChannel{index} of `{}` was {lack}", role.name()));
                _ = write!(text, "\n{indent}; This was {lack}.");
            }
            let filter =
                input.sampler.filter.as_deref().filter(|filter| matches!(*filter, "nearest" | "mipmap"));
            let filter = filter.map(|filter| format!(" :filter {filter}")).unwrap_or_default();
            let wrap = if input.sampler.wrap.as_deref() == Some("repeat") { " :wrap repeat" } else { "" };
            _ = write!(text, "\n{indent}(channel :index {index}{filter}{wrap} {keys})");
        }
        // These read as black on the site too, so the compiler need not warn of them.
        for index in empty.into_iter().filter(|index| *index < CHANNELS) {
            _ = write!(text, "\n{indent}(channel :index {index} :from none)");
        }
        Ok(text)
    }

    /// `None` for an input that reads as no input does.
    fn source(&mut self, input: &Input, indent: &str) -> Result<Option<Source>, ImportError> {
        const STILL: &str = "is black; put `:file \"picture.png\"` in place of `:from black`";
        let (path, flips) = (input.source(), input.sampler.flips());
        let link = || one_line(&address(path));
        let keys = match (input.kind(), input.tab()) {
            ("buffer", Some(role @ Role::Buffer(_))) | ("cubemap", Some(role @ Role::Cube))
                if self.tabs.contains_key(&role) =>
            {
                format!(":from {}", role.name())
            }
            ("buffer", _) => return Ok(None),
            ("cubemap", Some(Role::Cube)) => {
                self.declare(
                    "(texture :name cube-a :size [1 1 6] :format rgba8unorm :usage [texture-binding])",
                );
                ":from cube-a".into()
            }
            ("cubemap", _) => {
                let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
                let mut faces = vec![quote(&self.media.require(path)?)];
                for face in 1..6 {
                    faces.push(quote(&self.media.require(&format!("{stem}_{face}.{extension}"))?));
                }
                let [first, second] = [&faces[..3], &faces[3..]].map(|half| half.join(" "));
                let flip = if flips { ":flip true " } else { "" };
                format!("{flip}:faces\n{indent}  [{first}\n{indent}   {second}]")
            }
            ("texture", _) => {
                let is_red = RED_TEXTURES.iter().any(|start| file_name(path).starts_with(start));
                let format = if is_red { " :format r8unorm" } else { "" };
                // A document shows a picture the right way up, as `vflip` does.
                let flip = if flips { "" } else { " :flip true" };
                format!(":file {}{format}{flip}", quote(&self.media.require(path)?))
            }
            ("volume", _) => format!(":volume {}", quote(&self.media.require(path)?)),
            ("keyboard", _) => ":from keyboard".into(),
            ("video", _) => {
                return Ok(Source::lacking("black", format!("the video {}, and {STILL}", link())));
            }
            ("webcam", _) => return Ok(Source::lacking("black", format!("the webcam, and {STILL}"))),
            ("mic", _) => return Ok(Source::lacking("silence", "the microphone, and is silent".into())),
            ("music" | "musicstream", _) => {
                if input.kind() == "music"
                    && let Some(file) = self.media.find(path)?
                {
                    let name = format!(
                        "music-{}",
                        file_stem(file.rsplit_once('.').map_or(&*file, |(stem, _)| stem))
                    );
                    self.declare(&format!("(audio :name {name} :file {})", quote(&file)));
                    return Ok(Some(Source { keys: format!(":from {name}"), lack: None }));
                }
                return Ok(Source::lacking("silence", format!("the music {}, and is silent", link())));
            }
            (other, _) => {
                return Err(ImportError::Invalid(format!("it has an input of the unknown type `{other}`")));
            }
        };
        Ok(Some(Source { keys, lack: None }))
    }

    fn declare(&mut self, form: &str) {
        let line = format!("{form}\n");
        if !self.forms.contains(&line) {
            self.forms.push(line);
        }
    }
}

/// What a channel reads.
struct Source {
    keys: String,
    /// If that only stands in for the input: what the input was, and what it is now.
    lack: Option<String>,
}

impl Source {
    fn lacking(stand_in: &str, lack: String) -> Option<Self> {
        Some(Self { keys: format!(":from {stand_in}"), lack: Some(lack) })
    }
}
