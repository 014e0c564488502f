//! Collects what sugar generates, and fits it into the document's frames.

use std::collections::{HashMap, HashSet};

use super::names::{TEXTURE_KEYS, each_name};
use crate::compile::assets::pieces::Piece;
use crate::compile::messages::place::Place;
use crate::compile::read::analysis::Analysis;
use crate::compile::read::top::Top;
use crate::compile::surface::Head;
use crate::diagnostic::Span;
use crate::program::schema::Choice;
use crate::program::{Kind, Source};
use crate::sjon::build::{Form, Spell, form};
use crate::sjon::{self, Item, Node};

/// The queue that starts every frame, with the writes that sugar needs.
const WRITES: &str = "__writes";

#[derive(Default)]
pub struct Expansion {
    /// Whether a shader reads the `moved` of a camera, once the first camera has found that out.
    pub(super) is_moved_read: Option<bool>,
    /// The generated forms.
    pub nodes: Vec<Node>,
    /// The analysis of each generated shader module that has no `:code`, by name.
    pub shaders: HashMap<String, Analysis>,
    /// The piece that each `piece` form plays, and each `input` whose default is one, by the form's name.
    pub pieces: HashMap<String, Piece>,
    /// The names of the pictures whose readers need mip levels.
    pub(super) mipmapped: HashSet<String>,
    /// The uniforms that the passes of a graph may read, by name.
    pub(super) offers: HashMap<String, Offered>,
    /// The names of the forms that are generated on first use, and have been.
    claimed: HashSet<String>,
    writes: Vec<Node>,
    /// The steps that run before those of each frame.
    opening: Vec<String>,
    /// The steps that run before those of each frame's `:init`, by name. They are left out if no frame has any.
    preparing: Vec<(String, Node)>,
    /// Changed copies of written forms, by the span of the original.
    amended: HashMap<Span, Node>,
    /// The span of the written frame that is to run, if that need not be the first.
    first_frame: Option<Span>,
}

/// A uniform buffer that a pass can read without declaring it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offered {
    /// The name of the `buffer`.
    pub buffer: String,
    /// The WGSL type of its contents.
    pub ty: String,
    /// The WGSL that declares that type.
    pub declaration: String,
}

impl Expansion {
    /// Adds a top-level form, as if it were written at `origin`.
    pub fn add(&mut self, origin: Span, form: Form) {
        self.nodes.push(form.at(origin));
    }

    /// Whether this is the first call with that name, so that the caller should now generate the form.
    pub fn claim(&mut self, name: &str) -> bool {
        self.claimed.insert(name.into())
    }

    /// Adds a write or an upload to the queue that starts every frame.
    pub fn write_each_draw(&mut self, origin: Span, action: Form) {
        self.writes.push(action.at(origin));
    }

    /// Runs a step in every frame, after the queues that lead the frame and before its first pass.
    pub fn before_each_frame(&mut self, step: impl Into<String>) {
        self.opening.push(step.into());
    }

    /// Gives a step that name, and runs it before the `:init` of every frame that has one.
    pub fn before_init(&mut self, origin: Span, name: &str, step: Form) {
        self.preparing.push((name.into(), step.key("name", name).at(origin)));
    }

    /// The name of a uniform buffer which every draw fills from a built-in input.
    /// All sugar shares one for each input.
    pub fn input(&mut self, origin: Span, source: Source) -> String {
        self.inputs(origin, &[source])
    }

    /// As [`Self::input`], for several that lie one after the other.
    pub fn inputs(&mut self, origin: Span, sources: &[Source]) -> String {
        let name: String =
            sources.iter().flat_map(|it| ["__", it.word().trim_end_matches("-inputs")]).collect();
        self.fill_with_inputs(origin, &name, sources, None);
        name
    }

    /// Makes the uniform buffer `name` unless it exists, and has every draw fill it from those built-in inputs. They
    /// give the size of the texture `size_of`, or else the canvas's.
    pub fn fill_with_inputs(
        &mut self,
        origin: Span,
        name: &str,
        sources: &[Source],
        size_of: Option<String>,
    ) {
        if !self.claim(name) {
            return;
        }
        let mut offset = 0;
        for source in sources {
            let write =
                form("write-buffer").key("buffer", name).key("offset", offset).key("data", source.word());
            self.write_each_draw(origin, write.maybe("size-of", size_of.as_ref()));
            offset += source.input().map_or(0, |input| input.size());
        }
        self.add(origin, uniform_buffer(name, offset));
    }

    /// Lets the passes of a graph read a uniform buffer as `name`. A generated texture needs no such offer.
    pub fn offer(&mut self, name: &str, offered: Offered) {
        self.offers.insert(name.into(), offered);
    }

    /// The names that the written and generated forms have where a texture can stand.
    pub(super) fn textures_named(&self, written: &[Top<'_>]) -> HashSet<String> {
        let users = written.iter().filter(|top| matches!(top.head, Head::Listed(_) | Head::Piece));
        let mut names = HashSet::new();
        for node in users.map(|top| top.at.0).chain(&self.nodes).chain(&self.writes) {
            each_name(node, "", &mut |key, name, _| {
                if TEXTURE_KEYS.contains(key) {
                    names.insert(name.to_owned());
                }
            });
        }
        names
    }

    /// The written forms, with sugar's changes.
    pub fn amended<'a>(&'a self, written: &[Top<'a>]) -> Vec<Top<'a>> {
        let amend =
            |top: &Top<'a>| Top { at: self.amended.get(&top.at.0.span).map_or(top.at, Place), ..*top };
        let mut amended: Vec<_> = written.iter().map(amend).collect();
        amended.sort_by_key(|top| Some(top.at.0.span) != self.first_frame);
        amended
    }

    /// Makes a written frame the one that players run.
    pub(super) fn run_first(&mut self, frame: Place<'_>) {
        self.first_frame = Some(frame.0.span);
    }

    /// The copy of a written form that will be compiled in its place.
    pub(super) fn amend(&mut self, at: Place<'_>) -> &mut Node {
        self.amended.entry(at.0.span).or_insert_with(|| at.0.clone())
    }

    /// Puts the writes and the opening steps into every frame.
    pub(super) fn finish(&mut self, written: &[Top<'_>]) {
        let writes = std::mem::take(&mut self.writes);
        let first = writes.first().map(|write| write.span).map(|origin| {
            self.add(origin, form("queue").key("name", WRITES).children(writes));
            WRITES
        });
        let opening = std::mem::take(&mut self.opening);
        let preparing = std::mem::take(&mut self.preparing);
        if first.is_none() && opening.is_empty() {
            return;
        }
        let of_kind = |kind| written.iter().filter(move |top| top.head == Head::Listed(kind));
        let queues: HashSet<_> =
            of_kind(Kind::Queue).filter_map(|top| top.at.value("name").0.symbol()).collect();
        let mut has_init = false;
        let mut open = |frame: &mut Node| {
            let origin = Place(frame).span();
            let step = |name: &str| Node { span: origin, ..name.spell() };
            edit_vector(frame, "init", |steps| {
                if !steps.is_empty() {
                    steps.splice(..0, preparing.iter().map(|(name, _)| step(name)));
                    has_init = true;
                }
            });
            edit_vector(frame, "perform", |steps| {
                let is_queue = |step: &&Node| step.symbol().is_some_and(|name| queues.contains(name));
                let leading = steps.iter().take_while(is_queue).count();
                steps.splice(leading..leading, opening.iter().map(|name| step(name)));
                steps.splice(..0, first.map(step));
            });
        };
        of_kind(Kind::Frame).for_each(|top| open(self.amend(top.at)));
        self.nodes.iter_mut().filter(|node| Place(node).head() == "frame").for_each(open);
        if has_init {
            self.nodes.extend(preparing.into_iter().map(|(_, step)| step));
        }
    }
}

/// A buffer for a `var<uniform>` of `size` bytes, which queues and hosts can write.
pub fn uniform_buffer(name: &str, size: u32) -> Form {
    let size = f64::from(size.div_ceil(16)) * 16.0;
    form("buffer").key("name", name).key("size", size).key("usage", ["uniform", "copy-dst"])
}

/// WGSL of our own, without the lines that are only comments.
pub fn uncommented(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// Changes the value of `key` in a form, if that is a vector.
pub(super) fn edit_vector(form: &mut Node, key: &str, edit: impl FnOnce(&mut Vec<Node>)) {
    let sjon::Kind::Form(form) = &mut form.kind else { return };
    let value = form.items.iter_mut().find_map(|item| match item {
        Item::Pair(pair) if &*pair.key == key => Some(&mut pair.value.kind),
        _ => None,
    });
    if let Some(sjon::Kind::Vector { items, .. }) = value {
        let mut edited = std::mem::take(items).into_vec();
        edit(&mut edited);
        *items = edited.into();
    }
}
