//! Finds or makes the texture that each `channel` of a GLSL pass reads.

use std::collections::{HashMap, HashSet};

use pngine_glsl::Dimension;

use super::model::{Channel, Feed, GlslSource, Graph, Sampling};
use super::named::{self, Named, Resource, Shape};
use super::textures::{self, Texture};
use crate::compile::messages::formats::texture_class;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::sugar::expansion::Expansion;
use crate::compile::surface::{self, ChannelFilter, ChannelWrap, ColorSpaceConversion};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::program::schema::Schema;
use crate::program::{AddressMode, FilterMode, TextureFormat, ViewDimension};
use crate::sjon::build::{Spell, form};
use crate::wgsl::Class;

/// What `:from` may name besides the document's own forms.
const BUILT_IN: [&str; 4] = ["keyboard", "black", "silence", "none"];

pub struct Channels {
    named: HashMap<String, Named>,
    /// The names of the `audio` forms.
    sounds: HashSet<String>,
    /// The names of the `input` forms.
    inputs: HashSet<String>,
    /// The textures that have been made.
    made: HashMap<TextureKey, Named>,
}

/// All that decides a channel's texture. Channels that agree on it share one.
#[derive(PartialEq, Eq, Hash)]
struct TextureKey {
    from: Option<String>,
    file: Option<String>,
    faces: Vec<String>,
    volume: Option<String>,
    format: Option<TextureFormat>,
    mipmaps: bool,
    converts_colors: bool,
}

/// What a channel reads, with its shape and orientation.
struct ChannelInput {
    feed: Feed,
    shape: Shape,
    /// Whether it is a picture of the document's, with its top row first.
    is_top_down: bool,
}

impl Channels {
    pub fn new(graph: &Graph<'_>, written: &[Top<'_>], reader: &Reader<'_>, out: &Expansion) -> Self {
        let forms = written.iter().map(|top| top.at);
        let names_of = |head: &str| {
            let forms = forms.clone().filter(|at| at.head() == head);
            forms.filter_map(|at| at.value("name").0.symbol().map(String::from)).collect()
        };
        Self {
            named: named::resources(
                forms.clone().chain(out.nodes.iter().map(Place)),
                |name| graph.shape_named(name),
                &reader.constants,
            ),
            sounds: names_of("audio"),
            inputs: names_of("input"),
            made: HashMap::new(),
        }
    }

    /// Whether the document has a texture or an image of that name.
    pub fn can_read(&self, name: &str) -> bool {
        self.named.get(name).is_some_and(|it| {
            matches!(it.kind, Resource::Texture(_) | Resource::View(_) | Resource::Image { .. })
        })
    }

    /// Binds the channels of the pass at `position`, each at its one of `indices`.
    pub fn bind(
        &mut self,
        graph: &Graph<'_>,
        position: usize,
        glsl: &GlslSource<'_>,
        indices: &[usize],
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) -> Option<Vec<Channel>> {
        let pass = &graph.passes[position];
        let before = reader.log.failures();
        let mut channels = Vec::new();
        for ((form, &index), &at) in glsl.channels.iter().zip(indices).zip(&glsl.channel_places) {
            match self.source(graph, form, at, reader, out) {
                Ok(source) => {
                    channels.extend(source.map(|source| self.channel(form, index, source, pass.sampling)))
                }
                Err(error) => reader.log.push(error),
            }
        }
        (reader.log.failures() == before).then_some(channels)
    }

    fn channel(
        &self,
        form: &surface::ChannelForm,
        index: usize,
        source: ChannelInput,
        default: Sampling,
    ) -> Channel {
        let filter = match form.filter {
            None => default.filter,
            Some(ChannelFilter::Nearest) => FilterMode::Nearest,
            Some(ChannelFilter::Linear | ChannelFilter::Mipmap) => FilterMode::Linear,
        };
        let wrap = match form.wrap {
            None => default.wrap,
            Some(ChannelWrap::Clamp | ChannelWrap::ClampToEdge) => AddressMode::ClampToEdge,
            Some(ChannelWrap::Repeat) => AddressMode::Repeat,
            Some(ChannelWrap::MirrorRepeat) => AddressMode::MirrorRepeat,
        };
        let has_mipmaps = form.filter == Some(ChannelFilter::Mipmap);
        let reads_one_of =
            |names: &HashSet<String>| form.from.as_ref().is_some_and(|name| names.contains(name));
        let is_sound = reads_one_of(&self.sounds);
        let seen = pngine_glsl::Channel {
            dimension: match source.shape.dimension {
                ViewDimension::Cube => Dimension::Cube,
                ViewDimension::D3 => Dimension::D3,
                _ => Dimension::D2,
            },
            // The rows of a sound's texture are numbered, and have no top or bottom.
            is_flipped: form.flip != (source.is_top_down && !is_sound),
            is_nearest: filter == FilterMode::Nearest,
            has_mipmaps,
            is_playing: is_sound || reads_one_of(&self.inputs),
        };
        let sampling = Sampling { filter, wrap, blends_levels: has_mipmaps };
        Channel { index, feed: source.feed, sampling, seen }
    }

    /// `None` for a channel that is meant to be empty.
    fn source(
        &mut self,
        graph: &Graph<'_>,
        form: &surface::ChannelForm,
        at: Place<'_>,
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) -> Result<Option<ChannelInput>, Diagnostic> {
        let sources = surface::source_keys(surface::ChannelForm::TYPE);
        let key = match sources.iter().map(String::as_str).filter(|key| at.has(key)).collect::<Vec<_>>()[..] {
            [key] => key,
            [] => {
                let error = at.error("this `channel` has nothing to read").code(ErrorCode::Missing);
                return Err(error.hint("add `:from` and the name of a pass, or `:file \"picture.png\"`"));
            }
            [first, second, ..] => {
                let error =
                    Diagnostic::error(at.key(second), format!("give `:{first}` or `:{second}`, not both"));
                return Err(error.code(ErrorCode::Repeated));
            }
        };
        let value = at.value(key);
        let mipmaps = form.filter == Some(ChannelFilter::Mipmap);
        let conversion = form.color_space_conversion;
        let texture_key = TextureKey {
            from: form.from.clone(),
            file: form.file.clone(),
            faces: form.faces.clone(),
            volume: form.volume.clone(),
            format: form.format,
            mipmaps,
            converts_colors: conversion != ColorSpaceConversion::None,
        };
        let texture = Texture { name: format!("__channel{}", self.made.len()), origin: at.span(), mipmaps };
        let format = || match form.format {
            Some(format) if texture_class(format) != Some(Class::Float) => {
                Err(unreadable(at.value("format")))
            }
            format => Ok(format.unwrap_or(TextureFormat::Rgba8Unorm)),
        };
        let named = form.from.as_ref().and_then(|name| self.named.get(name));
        let is_image = named.is_some_and(|named| matches!(named.kind, Resource::Image { .. }));
        if !is_image && !matches!(key, "file" | "faces") {
            reader.log.extend(at.ignored(&["format"], "unless the channel reads an image"));
        }
        if !matches!(key, "file" | "faces") {
            let reason = "without `:file` or `:faces`; for an `image-bitmap`, give it to the `data`";
            reader.log.extend(at.ignored(&["color-space-conversion"], reason));
        }
        let found = match (key, self.made.get(&texture_key)) {
            (_, Some(made)) => made.clone(),
            ("from", _) if is_image && (mipmaps || form.format.is_some()) => {
                texture.of_image(value.spell(), format()?, out)
            }
            ("from", _) => match named.is_none().then(|| pass(graph, value)).transpose()?.flatten() {
                Some(source) => return Ok(Some(source)),
                None if named.is_none() && form.from.as_deref() == Some("none") => return Ok(None),
                None => self.resource(graph, value, texture, out)?,
            },
            ("file", _) => texture.of_files(&[value], conversion, format()?, reader, out)?,
            ("faces", _) if form.faces.len() != 6 => {
                let error = value.error(format!("a cube has 6 faces, and this names {}", form.faces.len()));
                return Err(error.code(ErrorCode::InvalidValue).hint("they are +x, -x, +y, -y, +z and -z"));
            }
            ("faces", _) => texture.of_files(
                &[0, 1, 2, 3, 4, 5].map(|face| value.item(face)),
                conversion,
                format()?,
                reader,
                out,
            )?,
            _ => texture.of_volume(value, reader, out)?,
        };
        self.made.insert(texture_key, found.clone());
        let shape = match found.kind {
            Resource::Texture(shape) | Resource::View(shape) => shape,
            _ => Shape::FLAT,
        };
        let is_top_down = shape.dimension == ViewDimension::D2 && (key == "file" || named.is_some());
        Ok(Some(ChannelInput { feed: Feed::Named(found), shape, is_top_down }))
    }

    /// The texture that `:from` names, if that is no pass.
    fn resource(
        &self,
        graph: &Graph<'_>,
        at: Place<'_>,
        texture: Texture,
        out: &mut Expansion,
    ) -> Result<Named, Diagnostic> {
        let name = at.0.symbol().unwrap_or_default();
        let Some(named) = self.named.get(name) else {
            return match name {
                "keyboard" => Ok(textures::keyboard(at.span(), out)),
                "black" => Ok(textures::black(at.span(), out)),
                "silence" => Ok(textures::silence(at.span(), out)),
                _ => Err(self.unknown(graph, name, at.span())),
            };
        };
        let is_plain = |shape: Shape| shape.class == Some(Class::Float) && !shape.is_multisampled;
        match named.kind {
            Resource::Image { .. } => Ok(named.clone()),
            Resource::Texture(shape) if is_plain(shape) && shape.dimension == ViewDimension::D2Array => {
                let view = form("texture-view")
                    .key("name", &texture.name)
                    .key("texture", at)
                    .key("dimension", "cube");
                out.add(at.span(), view);
                Ok(Named {
                    name: texture.name,
                    kind: Resource::View(Shape { dimension: ViewDimension::Cube, ..shape }),
                })
            }
            Resource::Texture(shape) | Resource::View(shape)
                if is_plain(shape)
                    && matches!(
                        shape.dimension,
                        ViewDimension::D2 | ViewDimension::Cube | ViewDimension::D3
                    ) =>
            {
                Ok(named.clone())
            }
            _ => Err(unreadable(at)),
        }
    }

    fn unknown(&self, graph: &Graph<'_>, name: &str, span: Span) -> Diagnostic {
        let mut known: Vec<_> =
            graph.positions.keys().chain(self.named.keys()).map(String::as_str).chain(BUILT_IN).collect();
        known.sort_unstable();
        Diagnostic::error(span, format!("there is nothing called `{name}` for a channel to read"))
            .code(ErrorCode::UnknownName)
            .hint("name a pass, a `texture`, an `image-bitmap`, an `input`, a `piece`, an `audio` or `keyboard`")
            .suggest(name, known)
    }
}

/// The picture that `:from` names, if it names a pass or `prev_` and a pass.
fn pass(graph: &Graph<'_>, at: Place<'_>) -> Result<Option<ChannelInput>, Diagnostic> {
    let name = at.0.symbol().unwrap_or_default();
    let Some((position, is_previous)) = graph.picture_named(name) else { return Ok(None) };
    let pass = &graph.passes[position];
    if !pass.has_picture() {
        return Err(
            at.error(format!("the pass `{}` has no picture, since it never names `screen`", pass.name))
        );
    }
    if texture_class(pass.picture.format) != Some(Class::Float) {
        return Err(unreadable(at));
    }
    let feed = Feed::Pass { position, is_previous };
    Ok(Some(ChannelInput { feed, shape: pass.picture.shape(), is_top_down: false }))
}

fn unreadable(at: Place<'_>) -> Diagnostic {
    let error = at.error("a channel cannot read this").code(ErrorCode::WrongType);
    error.hint("it takes a picture, a cube or a volume, in a `unorm` or `float` format and with one sample")
}
