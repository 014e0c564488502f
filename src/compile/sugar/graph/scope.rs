//! Says what each name that a pass leaves undeclared stands for.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use pngine_glsl::host::{TABLES, channel_names};

use super::model::{Channel, Feed, Graph, Pass, Sampling};
use super::named::{self, Named, Resource, Shape};
use super::params;
use super::schedule::Schedule;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::glsl;
use crate::compile::read::top::Top;
use crate::compile::sugar::expansion::{Expansion, Offered};
use crate::compile::surface::Head;
use crate::program::Source;
use crate::wgsl::{Needs, Stage};

/// Every built-in input that `pngine` can hold.
pub const ALL_FRAME_SOURCES: &[Source] = &[Source::Frame, Source::Timeline];
/// The smaller things that it can be, smallest first.
const FRAME_SOURCES: [&[Source]; 2] = [&[Source::Inputs], &[Source::Frame]];

/// What a variable is bound to.
#[derive(Clone, Debug, PartialEq)]
pub enum Supply {
    /// `pngine`, whose size and iteration are those of the pass.
    Frame,
    /// The same inputs, with the size of the canvas.
    Canvas,
    /// A built-in input that is the same for all passes.
    Input(Source),
    Params,
    Offered(Offered),
    Sampler(Sampling),
    /// The latest picture of the pass at this position.
    Picture(usize),
    /// The picture that the pass at this position made the time before.
    Previous(usize),
    /// This pass's own picture, for a compute entry point to write.
    Screen,
    /// This pass's own picture, for `post` to read.
    Post,
    /// The module at this position of `:file`.
    Data(usize),
    /// The large tables of this pass's GLSL.
    Tables,
    Named(Named),
    /// A `var<uniform>` that the author declares, which gets a buffer of its own.
    Uniform,
    /// A `var<storage>` that the author declares, whose buffer all passes share by its name.
    Storage,
}

/// All that the passes of a graph can name.
pub struct Scope<'s> {
    pub graph: &'s Graph<'s>,
    /// The built-in inputs that `pngine` holds, one after the other: `pngine-inputs`, unless a pass reads more.
    pub frame: &'static [Source],
    /// The name and the WGSL type of each member of `params`.
    pub params: Vec<(String, String)>,
    /// The document's resources, written and generated.
    pub named: HashMap<String, Named>,
    /// The name of each `uniform` form.
    pub uniforms: HashSet<String>,
    /// The head of each other written form, by its name.
    pub written: HashMap<String, Head>,
    /// The name and the text of each snippet, in written order.
    snippets: Vec<(String, String)>,
    /// The first of those to declare each name. Only hints need it.
    declarers: OnceCell<HashMap<String, usize>>,
    pub offers: HashMap<String, Offered>,
    /// The document's names that have a hyphen, by their spelling in WGSL, which has `_` in its place.
    respelled: HashMap<String, String>,
}

impl<'s> Scope<'s> {
    pub fn new(graph: &'s Graph<'s>, written: &[Top<'_>], reader: &mut Reader<'_>, out: &Expansion) -> Self {
        let forms = written.iter().map(|top| top.at).chain(out.nodes.iter().map(Place));
        let named = named::resources(forms, |name| graph.shape_named(name), &reader.constants);
        let names = named.keys().chain(graph.positions.keys()).chain(out.offers.keys());
        let mut respelled: Vec<_> = names.filter(|name| name.contains('-')).collect();
        respelled.sort_unstable();
        let heads =
            written.iter().filter_map(|top| Some((top.at.value("name").0.symbol()?.into(), top.head)));
        let mut snippets: Vec<_> = reader.snippets.0.iter().collect();
        snippets.sort_unstable_by_key(|(_, snippet)| snippet.span);
        let texts = snippets
            .into_iter()
            .filter_map(|(name, it)| Some((name.clone(), it.code.as_ref()?.text.clone())));
        let snippets = texts.collect();
        let has_all =
            |sources: &&[Source]| graph.scripts().all(|script| has_all_read(sources, &script.needs));
        Self {
            graph,
            frame: FRAME_SOURCES.into_iter().find(has_all).unwrap_or(ALL_FRAME_SOURCES),
            params: params::members(graph, written, reader),
            respelled: respelled.into_iter().map(|name| (name.replace('-', "_"), name.clone())).collect(),
            uniforms: heads
                .clone()
                .filter(|(_, head)| *head == Head::Uniform)
                .map(|(name, _)| name)
                .collect(),
            written: heads.filter(|(_, head)| *head != Head::Uniform).collect(),
            snippets,
            declarers: OnceCell::new(),
            offers: out.offers.clone(),
            named,
        }
    }

    /// What `word` stands for in a script of the pass at `position`.
    pub fn supply(&self, position: usize, needs: &Needs, word: &str) -> Option<Supply> {
        let pass = &self.graph.passes[position];
        let is_own_sampler =
            || matches!(self.resource(word), Some(Named { kind: Resource::Sampler { .. }, .. }));
        let has_post = || needs.declared.iter().any(|(name, _)| name == "post");
        match word {
            "pngine" => return Some(Supply::Frame),
            "pointer" => return Some(Supply::Input(Source::Pointer)),
            _ if pass.channels.is_some() => {
                return glsl_supply(&self.graph.schedule, position, pass.channels.as_ref()?, word);
            }
            "samp" if !is_own_sampler() => return Some(Supply::Sampler(pass.sampling)),
            "screen" if needs.stages.contains(&Stage::Compute) => return Some(Supply::Screen),
            "postTex" if has_post() => return Some(Supply::Post),
            _ => {}
        }
        let previous = self.pass_named_by_previous(word).filter(|(_, it)| it.feedback && it.has_picture());
        let image = pass.images.iter().find(|name| name.replace('-', "_") == word);
        let data = word.strip_prefix('D').and_then(|n| n.parse().ok()).filter(|n| *n < pass.files);
        let schedule = &self.graph.schedule;
        let is_earlier =
            |other| other < position || schedule.lists(position) && schedule.precedes(other, position);
        let earlier = self.pass(word).filter(|&(other, it)| is_earlier(other) && it.has_picture());
        let readable = self.resource(word).filter(|it| !matches!(it.kind, Resource::Buffer { .. }));
        previous
            .map(|(other, _)| Supply::Previous(other))
            .or_else(|| image.map(|name| Supply::Named(self.image(name))))
            .or(data.map(Supply::Data))
            .or(earlier.map(|(other, _)| Supply::Picture(other)))
            .or_else(|| self.look_up(&self.offers, word).cloned().map(Supply::Offered))
            .or_else(|| readable.cloned().map(Supply::Named))
            .or((word == "params" && !self.params.is_empty()).then_some(Supply::Params))
    }

    /// The pass that WGSL calls `word`, and its position.
    pub fn pass(&self, word: &str) -> Option<(usize, &Pass<'s>)> {
        self.look_up(&self.graph.positions, word).map(|&position| (position, &self.graph.passes[position]))
    }

    /// The pass whose name follows `prev_` in `word`.
    pub fn pass_named_by_previous(&self, word: &str) -> Option<(usize, &Pass<'s>)> {
        self.pass(word.strip_prefix("prev_")?)
    }

    /// The document's resource that WGSL calls `word`.
    pub fn resource(&self, word: &str) -> Option<&Named> {
        self.look_up(&self.named, word)
    }

    /// The `image-bitmap` of that name. If there is none, the forms that are generated for it report that.
    pub fn image(&self, name: &str) -> Named {
        let known = self.named.get(name).filter(|it| matches!(it.kind, Resource::Image { .. }));
        known
            .cloned()
            .unwrap_or_else(|| Named { name: name.into(), kind: Resource::Image { mipmaps: false } })
    }

    /// The name of a snippet that declares `word`.
    pub fn snippet_declaring(&self, word: &str) -> Option<&str> {
        let declarers = self.declarers.get_or_init(|| {
            let declared = |(index, (_, text)): (usize, &(String, String))| {
                Needs::of(text).declared.into_iter().map(move |(name, _)| (name, index))
            };
            self.snippets.iter().enumerate().rev().flat_map(declared).collect()
        });
        Some(&self.snippets[*declarers.get(word)?].0)
    }

    fn look_up<'t, T>(&self, table: &'t HashMap<String, T>, word: &str) -> Option<&'t T> {
        table.get(word).or_else(|| table.get(self.respelled.get(word)?))
    }

    /// How the pass at `position` sees the texture that `supply` stands for, if it is one that can be read.
    pub fn shape(&self, position: usize, supply: &Supply) -> Option<Shape> {
        let picture = match supply {
            Supply::Picture(other) | Supply::Previous(other) => self.graph.passes[*other].picture,
            Supply::Post => self.graph.passes[position].picture,
            Supply::Named(Named { kind: Resource::Texture(shape) | Resource::View(shape), .. }) => {
                return Some(*shape);
            }
            &Supply::Named(Named { kind: Resource::Image { mipmaps }, .. }) => {
                return Some(Shape { has_levels: mipmaps, ..Shape::FLAT });
            }
            _ => return None,
        };
        Some(picture.shape())
    }
}

/// What `word` stands for in the WGSL that was made from the GLSL of the pass at `own`.
fn glsl_supply(schedule: &Schedule, own: usize, channels: &[Channel], word: &str) -> Option<Supply> {
    let of_channel = |channel: &Channel| match (channel_names(channel.index), &channel.feed) {
        ([_, sampler], _) if word == sampler => Some(Supply::Sampler(channel.sampling)),
        ([texture, _], _) if word != texture => None,
        (_, &Feed::Pass { position, is_previous: false }) if schedule.precedes(position, own) => {
            Some(Supply::Picture(position))
        }
        (_, &Feed::Pass { position, .. }) => Some(Supply::Previous(position)),
        (_, Feed::Named(named)) => Some(Supply::Named(named.clone())),
    };
    match word {
        glsl::CANVAS => Some(Supply::Canvas),
        glsl::DATE => Some(Supply::Input(Source::Date)),
        glsl::DRAG => Some(Supply::Input(Source::Drag)),
        TABLES => Some(Supply::Tables),
        _ => channels.iter().find_map(of_channel),
    }
}

/// Whether those inputs have every member of `pngine` that a shader reads. None has a misspelt one, so its error can
/// suggest any member.
fn has_all_read(sources: &[Source], needs: &Needs) -> bool {
    let has = |member: &str| Source::fields(sources).any(|field| field.name == member);
    let mut read = Source::fields(ALL_FRAME_SOURCES).filter(|field| needs.reads("pngine", field.name));
    needs.selected("pngine").all(has) && read.all(|field| has(field.name))
}
