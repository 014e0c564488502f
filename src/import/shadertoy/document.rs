//! Builds the forms that connect a shader's tabs and inputs.

use std::collections::{BTreeMap, HashMap};

use super::channels;
use super::footage::Footage;
use super::media::{Media, address, file_name};
use super::microphone::Microphone;
use super::record::{Input, Tab, TabRole, Tabs};
use crate::import::builder::Builder;
use crate::import::result::ImportError;
use crate::sjon::Document;
use crate::sjon::build::{Form, Rows, Text, form};
use crate::text::one_line;

/// The starts of the names of the stock textures that Shadertoy loads with a red channel only.
const RED_TEXTURES: [&str; 4] = ["0c7bf5fe", "0a405623", "85a6d686", "ad56fba9"];
/// How many channels a tab has.
const CHANNELS: usize = 4;

/// Every form but the credit. The tabs' code and the stock files are added to `builder`.
pub fn build(tabs: &Tabs<'_>, builder: &mut Builder<'_>) -> Result<Document, ImportError> {
    let files =
        tabs.iter().map(|(role, tab)| (role, builder.add_asset(&role.name(), "glsl", tab.code.as_str())));
    let mut writer = Writer {
        tabs,
        files: files.collect(),
        builder,
        media: Media::default(),
        footage: Footage::default(),
        microphone: Microphone::default(),
        document: Document::default(),
        has_blank_cube: false,
        music: HashMap::new(),
    };
    let graph = writer.graph()?;
    let sound = writer.sound();
    let mut document = writer.microphone.document;
    document.append(writer.document);
    document.paragraph();
    document.add(graph);
    document.paragraph();
    document.extend(sound);
    Ok(document)
}

struct Writer<'a, 'b> {
    tabs: &'a Tabs<'a>,
    /// The name of each tab's file.
    files: BTreeMap<TabRole, String>,
    builder: &'a mut Builder<'b>,
    media: Media,
    footage: Footage,
    microphone: Microphone,
    /// The textures, inputs and sounds that channels read, which are declared before the graph.
    document: Document,
    has_blank_cube: bool,
    /// The name of the `audio` form of each music file.
    music: HashMap<String, String>,
}

/// What a channel reads.
enum ChannelSource {
    /// A pass, another form, or a built-in input such as `keyboard`.
    Named(String),
    Picture {
        file: String,
        is_red_only: bool,
    },
    /// The `input` form that stands for a video or the webcam.
    Footage(String),
    CubeMap(Vec<String>),
    Volume(String),
    /// Silence, in place of this sound, which cannot be imported.
    Silenced(String),
}

impl Writer<'_, '_> {
    fn graph(&mut self) -> Result<Form, ImportError> {
        let mut graph = form("pass-graph").new_line();
        for (role, tab) in self.tabs.iter() {
            let pass = self.with_code(form("pass").key("name", role.name()), role);
            let pass = match role {
                TabRole::Buffer(_) => pass.key("format", "rgba32float"),
                TabRole::Cube => {
                    pass.key("cube", true).key("size", [1024, 1024]).key("format", "rgba16float")
                }
                TabRole::Image => pass,
                TabRole::Common | TabRole::Sound => continue,
            };
            graph = graph.child(self.with_channels(pass, role, tab)?);
        }
        if self.tabs.get(TabRole::Image).is_none() {
            let code = Text("void mainImage(out vec4 color, vec2 at) {}");
            graph = graph.child(form("pass").key("name", "image").key("glsl", code));
        }
        Ok(graph)
    }

    fn sound(&mut self) -> Option<Form> {
        let tab = self.tabs.get(TabRole::Sound)?;
        if !tab.inputs.is_empty() && !self.named_channels(tab).is_empty() {
            let warning = "a sound shader has no channels, so those of the Sound tab read as 0";
            self.builder.warnings.push(warning.into());
        }
        Some(self.with_code(form("audio").key("name", "sound"), TabRole::Sound).key("loop", false))
    }

    fn with_code(&self, form: Form, role: TabRole) -> Form {
        let common = self.files.get(&TabRole::Common).map(|file| [Text(file.as_str())]);
        form.key("glsl-file", Text(self.files[&role].as_str())).maybe("include", common)
    }

    /// The channels that the code of a tab names.
    fn named_channels(&self, tab: &Tab) -> Vec<usize> {
        channels::named(self.tabs.code(TabRole::Common), &tab.code)
    }

    fn with_channels(&mut self, mut pass: Form, role: TabRole, tab: &Tab) -> Result<Form, ImportError> {
        // As on the site, the last input on a channel is the one that counts.
        let inputs: BTreeMap<_, _> = tab.inputs.iter().map(|input| (input.channel, input)).collect();
        let mut unconnected = self.named_channels(tab);
        for (index, input) in inputs {
            if index >= CHANNELS {
                return Err(ImportError::Invalid(format!(
                    "it has an input on channel {index}, and the last is 3"
                )));
            }
            let Some(source) = self.source(input)? else { continue };
            unconnected.retain(|other| *other != index);
            if let ChannelSource::Silenced(sound) = &source {
                let was = format!("was {sound}, and is silent");
                self.builder.warnings.push(format!("iChannel{index} of `{}` {was}", role.name()));
                pass = pass.comment(&format!("This {was}."));
            }
            pass = pass.new_line().child(channel(input, source));
        }
        // These read as black on the site too. `:from none` says so, and the compiler then does not warn of them.
        for index in unconnected.into_iter().filter(|index| *index < CHANNELS) {
            pass = pass.new_line().child(form("channel").key("index", index).key("from", "none"));
        }
        Ok(pass)
    }

    /// `None` for a buffer that the shader does not have, which reads like an unconnected channel.
    fn source(&mut self, input: &Input) -> Result<Option<ChannelSource>, ImportError> {
        let path = input.source();
        let link = one_line(&address(path));
        let silenced_music = || ChannelSource::Silenced(format!("the music {link}"));
        Ok(Some(match (input.kind(), input.tab()) {
            ("buffer", Some(role @ TabRole::Buffer(_))) | ("cubemap", Some(role @ TabRole::Cube))
                if self.tabs.get(role).is_some() =>
            {
                ChannelSource::Named(role.name())
            }
            ("buffer", _) => return Ok(None),
            ("cubemap", Some(TabRole::Cube)) => self.blank_cube(),
            ("cubemap", _) => self.cube_map(path)?,
            ("texture", _) => ChannelSource::Picture {
                file: self.media.require(path, self.builder)?,
                is_red_only: RED_TEXTURES.iter().any(|start| file_name(path).starts_with(start)),
            },
            ("volume", _) => ChannelSource::Volume(self.media.require(path, self.builder)?),
            ("keyboard", _) => ChannelSource::Named("keyboard".into()),
            ("video", _) => {
                ChannelSource::Footage(self.footage.video(&link, &mut self.document, self.builder))
            }
            ("webcam", _) => ChannelSource::Footage(self.footage.webcam(&mut self.document, self.builder)),
            ("mic", _) => ChannelSource::Named(self.microphone.name(self.builder)),
            ("music", _) => self.music(path)?.unwrap_or_else(silenced_music),
            ("musicstream", _) => silenced_music(),
            (other, _) => {
                return Err(ImportError::Invalid(format!("it has an input of the unknown type `{other}`")));
            }
        }))
    }

    /// What a channel reads of Cube A, in a shader that has no such tab.
    fn blank_cube(&mut self) -> ChannelSource {
        let name = TabRole::Cube.name();
        if !self.has_blank_cube {
            self.has_blank_cube = true;
            let texture = form("texture").key("name", &name).key("size", [1, 1, 6]);
            self.document.add(texture.key("format", "rgba8unorm").key("usage", ["texture-binding"]));
        }
        ChannelSource::Named(name)
    }

    /// The first face is at `path`. The others have `_1` to `_5` before the extension.
    fn cube_map(&mut self, path: &str) -> Result<ChannelSource, ImportError> {
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        let mut faces = vec![self.media.require(path, self.builder)?];
        for face in 1..6 {
            faces.push(self.media.require(&format!("{stem}_{face}.{extension}"), self.builder)?);
        }
        Ok(ChannelSource::CubeMap(faces))
    }

    /// `None` if the music's file has not been supplied.
    fn music(&mut self, path: &str) -> Result<Option<ChannelSource>, ImportError> {
        let Some(file) = self.media.find(path, self.builder)? else { return Ok(None) };
        let name = self.music.entry(file).or_insert_with_key(|file| {
            let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
            let name = self.builder.names.unique(&format!("music-{stem}"));
            self.document.add(form("audio").key("name", &name).key("file", Text(file.as_str())));
            name
        });
        Ok(Some(ChannelSource::Named(name.clone())))
    }
}

fn channel(input: &Input, source: ChannelSource) -> Form {
    let sampler = &input.sampler;
    let channel = form("channel")
        .key("index", input.channel)
        .maybe("filter", sampler.filter.as_deref().filter(|filter| matches!(*filter, "nearest" | "mipmap")))
        .maybe("wrap", sampler.wrap.as_deref().filter(|wrap| *wrap == "repeat"));
    // A document shows a picture the right way up by default, which on Shadertoy takes `vflip`.
    let upside_down = (!sampler.flips()).then_some(true);
    match source {
        ChannelSource::Named(name) => channel.key("from", name),
        ChannelSource::Footage(name) => channel.key("from", name).maybe("flip", upside_down),
        ChannelSource::Silenced(_) => channel.key("from", "silence"),
        ChannelSource::Volume(file) => channel.key("volume", Text(file)),
        ChannelSource::Picture { file, is_red_only } => channel
            .key("file", Text(file))
            .maybe("format", is_red_only.then_some("r8unorm"))
            .maybe("flip", upside_down),
        ChannelSource::CubeMap(files) => {
            let mut faces = Rows::default();
            for row in files.chunks(3) {
                faces.row([row.iter().map(|file| Text(file.as_str()))]);
            }
            channel.maybe("flip", sampler.flips().then_some(true)).key("faces", faces)
        }
    }
}
