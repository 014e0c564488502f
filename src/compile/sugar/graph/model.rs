//! A pass graph as typed data.

use std::collections::HashMap;

use pngine_glsl::host::Formula;

use super::named::{Named, Shape};
use super::schedule::Schedule;
use crate::compile::assets::code::Code;
use crate::compile::messages::formats::texture_class;
use crate::compile::messages::place::Place;
use crate::compile::read::snippets::Include;
use crate::compile::surface::ChannelForm;
use crate::program::{AddressMode, FilterMode, TextureFormat, ViewDimension};
use crate::wgsl::{Class, Needs, Space, Stage};

pub struct Graph<'a> {
    pub at: Place<'a>,
    /// As they are written. Elsewhere a pass is known by its position here.
    pub passes: Vec<Pass<'a>>,
    /// The position of each pass, by name.
    pub positions: HashMap<String, usize>,
    pub schedule: Schedule,
}

pub struct Pass<'a> {
    pub at: Place<'a>,
    pub name: String,
    /// `None` if it has an error, or is GLSL that has not been translated yet.
    pub script: Option<Script>,
    /// Its GLSL, until that is translated.
    pub glsl: Option<GlslSource<'a>>,
    /// What it reads, if its script was made from GLSL.
    pub channels: Option<Vec<Channel>>,
    /// The words of the large tables that were taken out of its GLSL.
    pub tables: Vec<u32>,
    /// Compute code that runs before the first draw.
    pub init: Option<Script>,
    pub picture: Picture,
    pub size: Size,
    /// Its `:width` and `:height`.
    pub region: Option<[Formula; 2]>,
    /// Whether its dialect starts each draw from zeros.
    pub clears: bool,
    pub premultiplies: bool,
    /// Of `samp`.
    pub sampling: Sampling,
    pub feedback: bool,
    pub once: bool,
    pub repeat: u32,
    pub during: Option<[f64; 2]>,
    /// The `:workgroups` of a compute pass that does not cover its size.
    pub workgroups: Option<Place<'a>>,
    /// The names in `:images`.
    pub images: Vec<String>,
    /// How many paths `:file` has.
    pub files: usize,
}

/// WGSL with all that it includes, which may use names that it does not declare.
pub struct Script {
    pub code: Code,
    pub needs: Needs,
}

/// What a GLSL pass has besides its own text.
pub struct GlslSource<'a> {
    pub includes: Vec<Include>,
    /// Its own channels, and then those that it takes from the graph.
    pub channels: Vec<ChannelForm>,
    /// Where each of those is written.
    pub channel_places: Vec<Place<'a>>,
    pub pass_index: Option<u32>,
    pub dialect: Option<&'static str>,
    pub output: Option<usize>,
}

/// An input of a GLSL pass.
pub struct Channel {
    pub index: usize,
    pub feed: Feed,
    pub sampling: Sampling,
    /// What the GLSL compiler is told of it, leaving aside which way up a pass's picture is stored.
    pub seen: pngine_glsl::Channel,
}

pub enum Feed {
    /// The latest finished picture of a pass, or the one before its latest run.
    Pass {
        position: usize,
        is_previous: bool,
    },
    Named(Named),
}

/// What a pass's picture is like, if it has one.
#[derive(Clone, Copy)]
pub struct Picture {
    pub format: TextureFormat,
    pub mipmaps: bool,
    /// Whether it is the six faces of a cube.
    pub is_cube: bool,
}

impl Picture {
    /// How a shader sees it.
    pub fn shape(self) -> Shape {
        Shape {
            class: texture_class(self.format).or(Some(Class::Float)),
            dimension: if self.is_cube { ViewDimension::Cube } else { ViewDimension::D2 },
            has_levels: self.mipmaps,
            is_multisampled: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// This share of the canvas's width and height.
    Scaled(f64),
    Fixed([u32; 2]),
}

impl Size {
    pub const CANVAS: Self = Self::Scaled(1.0);
}

/// A sampler that the graph makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub filter: FilterMode,
    pub wrap: AddressMode,
    /// Whether it blends between mip levels.
    pub blends_levels: bool,
}

impl Sampling {
    pub const DEFAULT: Self =
        Self { filter: FilterMode::Linear, wrap: AddressMode::ClampToEdge, blends_levels: false };
}

impl Script {
    pub fn new(code: Code) -> Self {
        Self { needs: Needs::of(&code.text), code }
    }
}

impl Pass<'_> {
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.script.iter().chain(&self.init)
    }

    pub fn is_compute(&self) -> bool {
        self.script.as_ref().is_some_and(|script| script.needs.stages.contains(&Stage::Compute))
    }

    /// Whether its script has a `vs` of its own, which draws a strip of two triangles.
    pub fn has_vertex_shader(&self) -> bool {
        self.at.has("vertex-file")
    }

    /// A compute pass has a picture only if it names `screen`.
    pub fn has_picture(&self) -> bool {
        !self.is_compute() || self.scripts().any(|script| script.needs.mentions("screen"))
    }

    /// The key that makes it run other than once in every draw, so that it needs a `sequence`.
    pub fn sequence_key(&self) -> Option<&'static str> {
        let keys = [("once", self.once), ("repeat", self.repeat > 1), ("during", self.during.is_some())];
        keys.into_iter().find(|(_, is_given)| *is_given).map(|(key, _)| key)
    }

    /// The name of one of the forms that are generated for it.
    pub fn part(&self, part: &str) -> String {
        format!("{}__{part}", self.name)
    }

    /// The name of the texture that holds its picture.
    pub fn texture(&self) -> String {
        self.part("tex")
    }
}

impl Graph<'_> {
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.passes.iter().flat_map(Pass::scripts)
    }

    /// For each pass, whether its picture goes to the canvas. `is_listed` if the document has its own frames.
    pub fn shown(&self, is_listed: bool) -> Vec<bool> {
        let can_show = |pass: &Pass<'_>| pass.has_picture() && !pass.picture.is_cube;
        let last = self.passes.iter().rposition(can_show);
        // In the graph's own frame, the last pass covers whatever `main` has drawn.
        let is_main = |pass: &Pass<'_>| is_listed && pass.name == "main" && can_show(pass);
        let passes = || self.passes.iter().enumerate();
        let mut shown: Vec<_> =
            passes().map(|(position, pass)| Some(position) == last || is_main(pass)).collect();
        // A frame that leaves those out shows the last of the pictures that it does list.
        let listed = || passes().filter(|&(position, pass)| self.schedule.lists(position) && can_show(pass));
        if !listed().any(|(position, _)| shown[position])
            && let Some((position, _)) = listed().next_back()
        {
            shown[position] = true;
        }
        shown
    }

    /// The position of the pass that `name` stands for, and whether it is `prev_` and that pass's name.
    pub fn picture_named(&self, name: &str) -> Option<(usize, bool)> {
        let previous = || Some((*self.positions.get(name.strip_prefix("prev_")?)?, true));
        self.positions.get(name).map(|position| (*position, false)).or_else(previous)
    }

    /// How a shader sees the picture that `name` stands for.
    pub fn shape_named(&self, name: &str) -> Option<Shape> {
        self.picture_named(name).map(|(position, _)| self.passes[position].picture.shape())
    }

    /// The names of the storage variables that the passes declare, with repeats.
    pub fn storage_names(&self) -> impl Iterator<Item = &str> {
        let unbound = self.scripts().flat_map(|script| &script.needs.unbound);
        unbound.filter(|variable| variable.space == Space::Storage).map(|variable| variable.name.as_str())
    }
}

/// The name of the buffer that holds the storage variable `name`, if the document has no such buffer.
pub fn storage_buffer(name: &str) -> String {
    format!("{name}__buf")
}
