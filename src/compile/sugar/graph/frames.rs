//! Joins a graph to the written forms that name its passes and its storage, and gives it a frame.
//!
//! The name of a pass means its steps in a frame and its texture elsewhere. The written forms are amended to
//! say so with the generated names, which keep the spans of what the author wrote.

use std::collections::{HashMap, HashSet};

use super::model::{Graph, storage_buffer};
use super::schedule::written_steps;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::sugar::expansion::{Expansion, edit_vector};
use crate::compile::sugar::names::{BUFFER_KEYS, STEP_KEYS, TEXTURE_KEYS, each_name, names_of, rename};
use crate::compile::surface::Head;
use crate::diagnostic::{ErrorCode, Span};
use crate::limits;
use crate::program::Kind;
use crate::sjon::Node;
use crate::sjon::build::{Spell, form};

/// The names of the steps that run one pass.
#[derive(Default)]
pub struct Steps {
    /// Before the first draw.
    pub init: Vec<String>,
    /// At the start of every draw, wherever the pass stands in the frame.
    pub opening: Option<String>,
    /// In every draw.
    pub perform: Vec<String>,
}

/// How the written forms use a graph.
#[derive(Default)]
pub struct GraphUses<'a> {
    /// The positions of the passes that are named as textures.
    pub textures: HashSet<usize>,
    /// The positions of those whose last picture is named, as `prev_NAME`.
    pub previous: HashSet<usize>,
    /// The storage that is named as a buffer.
    pub buffers: HashSet<&'a str>,
    /// The position of the pass that each step names, by the span of that step.
    listed: HashMap<Span, usize>,
    /// The frames and sequences that list passes.
    listing: Vec<Top<'a>>,
    /// The generated name for each other use, by its span.
    renamed: HashMap<Span, String>,
    /// The forms that have such uses.
    naming: Vec<Place<'a>>,
}

impl<'a> GraphUses<'a> {
    /// If a form and a pass have the same name, the name means the form, in any key that could take either.
    pub fn find(graph: &Graph<'_>, written: &[Top<'a>]) -> Self {
        let steps = written_steps(written);
        let mut textures = names_of(written, &[Kind::Texture, Kind::View]);
        let pictures = written.iter().filter(|top| matches!(top.head, Head::Input | Head::Piece));
        textures.extend(pictures.filter_map(|top| top.at.value("name").0.symbol()));
        let buffers = names_of(written, &[Kind::Buffer]);
        let storage: HashSet<_> = graph.storage_names().collect();

        let mut uses = Self::default();
        for top in written.iter().filter(|top| matches!(top.head, Head::Listed(_) | Head::Piece)) {
            let listed = uses.listed.len();
            let renamed = uses.renamed.len();
            each_name(top.at.0, "", &mut |key, name, span| {
                let position = graph.positions.get(name).copied();
                if STEP_KEYS.contains(key) && !steps.contains(name) {
                    uses.listed.extend(position.map(|position| (span, position)));
                } else if TEXTURE_KEYS.contains(key) && !textures.contains(name) {
                    uses.name_texture(graph, name, span);
                } else if BUFFER_KEYS.contains(key) && !buffers.contains(name) && storage.contains(name) {
                    uses.renamed.insert(span, storage_buffer(name));
                    uses.buffers.insert(name);
                }
            });
            if uses.listed.len() > listed {
                uses.listing.push(*top);
            }
            if uses.renamed.len() > renamed {
                uses.naming.push(top.at);
            }
        }
        uses
    }

    /// Notes that `name` stands where a texture does, in case it means a pass's picture.
    fn name_texture(&mut self, graph: &Graph<'_>, name: &str, span: Span) {
        let Some((position, is_previous)) = graph.picture_named(name) else { return };
        let pass = &graph.passes[position];
        if pass.has_picture() && !is_previous {
            self.textures.insert(position);
            self.renamed.insert(span, pass.texture());
        } else if pass.has_picture() && !pass.picture.is_cube {
            self.previous.insert(position);
            self.renamed.insert(span, pass.part("last"));
        }
    }

    /// Refuses a pass in a `sequence` if the pass is one itself, since sequences do not nest.
    pub fn check_sequences(&self, graph: &Graph<'_>, reader: &mut Reader<'_>) {
        let sequences = self.listing.iter().filter(|top| top.head == Head::Listed(Kind::Sequence));
        let lists = sequences.flat_map(|top| ["perform", "otherwise"].map(|key| top.at.value(key)));
        for step in lists.filter_map(|list| list.0.vector()).flatten() {
            let pass = self.listed.get(&step.span).map(|&position| &graph.passes[position]);
            let Some((pass, key)) = pass.and_then(|pass| Some((pass, pass.sequence_key()?))) else {
                continue;
            };
            let name = &pass.name;
            let error = Place(step).error(format!("a `sequence` cannot hold a pass that has `:{key}`"));
            reader.log.push(error.label(pass.at.key(key), "here").hint(format!(
                "list `{name}` in the frame; to list it several times, write `(repeat :index i :count 3 {name})`"
            )));
        }
    }

    /// Whether the document runs the passes in frames of its own.
    pub fn lists_passes(&self) -> bool {
        !self.listing.is_empty()
    }

    /// Amends the written forms, and makes the graph's frame if they have none for it.
    pub fn apply(
        &self,
        graph: &Graph<'_>,
        steps: &[Steps],
        written: &[Top<'_>],
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) {
        self.naming.iter().for_each(|at| rename(out.amend(*at), &self.renamed));
        if self.lists_passes() {
            self.list_in_written_frames(graph, steps, reader, out);
        } else {
            Self::add_own_frame(graph, steps, written, reader, out);
        }
        steps.iter().flat_map(|steps| &steps.opening).for_each(|step| out.before_each_frame(step));
    }

    fn add_own_frame(
        graph: &Graph<'_>,
        steps: &[Steps],
        written: &[Top<'_>],
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) {
        let init: Vec<_> = steps.iter().flat_map(|steps| &steps.init).collect();
        let perform: Vec<_> = steps.iter().flat_map(|steps| &steps.perform).collect();
        out.add(
            graph.at.span(),
            form("frame").key("name", "__graph").key("init", init).key("perform", perform),
        );

        let names: Vec<_> = graph.passes.iter().take(8).map(|pass| pass.name.as_str()).collect();
        for frame in written.iter().filter(|top| top.head == Head::Listed(Kind::Frame)) {
            let warning =
                frame.at.warning("this frame never runs, because the pass graph has a frame of its own");
            reader.log.push(warning.code(ErrorCode::Unused).label(graph.at.span(), "the graph").hint(
                format!(
                    "to run both, list the graph's passes in this frame's `:perform`: `{}`",
                    names.join(" ")
                ),
            ));
        }
    }

    fn list_in_written_frames(
        &self,
        graph: &Graph<'_>,
        steps: &[Steps],
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) {
        let total: usize = self.listed.values().map(|&position| steps[position].perform.len()).sum();
        if total as u64 > limits::FRAME_COMMANDS {
            let message = format!("the frames pass the limit of {} commands", limits::FRAME_COMMANDS);
            return reader.log.push(self.listing[0].at.error(message).code(ErrorCode::Limit));
        }
        let expand = |step: Node| match self.listed.get(&step.span) {
            Some(&position) => {
                steps[position].perform.iter().map(|name| Node { span: step.span, ..name.spell() }).collect()
            }
            None => vec![step],
        };
        for (top, key) in self.listing.iter().flat_map(|top| STEP_KEYS.iter().map(move |key| (top, key))) {
            edit_vector(out.amend(top.at), key, |list| *list = list.drain(..).flat_map(expand).collect());
        }
        if let Some(frame) = self.listing.iter().find(|top| top.head == Head::Listed(Kind::Frame)) {
            out.run_first(frame.at);
        }

        let listed: HashSet<_> = self.listed.values().collect();
        for (position, (pass, steps)) in graph.passes.iter().zip(steps).enumerate() {
            if !listed.contains(&position) {
                let warning = pass.at.value("name").warning(format!("the pass `{}` never runs", pass.name));
                reader.log.push(warning.code(ErrorCode::Unused).hint("list it in the frame's `:perform`"));
            } else if !steps.init.is_empty() {
                let name = pass.part("init");
                let sequence = form("sequence").key("name", &name).key("when", "once");
                out.add(pass.at.span(), sequence.key("perform", steps.init.clone()));
                out.before_each_frame(name);
            }
        }
    }
}

/// After an error in a graph, keeps the written forms that name its passes or `storage` from adding errors of
/// their own.
pub fn poison_names(graph: Place<'_>, storage: &[String], written: &[Top<'_>], reader: &mut Reader<'_>) {
    let taken: HashSet<_> = written.iter().filter_map(|top| top.at.value("name").0.symbol()).collect();
    let passes = graph.children("pass").filter_map(|pass| pass.value("name").0.symbol());
    let pictures = passes.flat_map(|name| [name.into(), format!("prev_{name}")]);
    for name in pictures.chain(storage.iter().cloned()).filter(|name| !taken.contains(name.as_str())) {
        reader.names.poison(&name, graph.span());
    }
}
