//! Layers: other pieces, whose forms have been linked into this program's lists.
//!
//! A layer keeps its own frame, and runs it onto a canvas of its own, with a clock of its own. So its forms mean just
//! what they mean when it plays alone.

use std::collections::HashSet;
use std::ops::Range;

use super::declare::form;
use super::schema::Spelling;
use super::timeline::is_during;
use super::{
    Canvas, FormId, Forms, Frame, Id, Invalid, Kind, Limits, Meta, Program, Setting, Size, Texture, Timeline,
};
use crate::limits::{LAYER_DEPTH, LAYERS};

form! {
    /// Another piece, which draws into a texture.
    Layer {
        name: String = String::new(),
        /// Takes what it draws. Its canvas has this texture's size. The linker relies on this being its first reference.
        picture: Id<Texture> [derived],
        /// The times from and up to which it runs.
        during: Option<[f64; 2]> [derived, at_least(0)] = None,
        /// For each kind of form, where its own start and end in the program's list, with those of its layers.
        /// It is empty until the piece has been linked.
        ranges: Vec<[u32; 2]> [derived] = Vec::new(),
        canvas: Canvas [derived] = Canvas::blank(),
        /// The pictures that its inputs are given. Players need neither this nor the fields after it but `timeline`. They
        /// let the piece be taken out again as it was.
        feeds: Vec<Feed> [derived] = Vec::new(),
        /// For each reference that its forms make to a texture outside them, its own input that they named there.
        fed: Vec<u32> [derived] = Vec::new(),
        limits: Limits [derived] = Limits::blank(),
        timeline: Timeline [derived] = Timeline::blank(),
        settings: Vec<Setting> [derived] = Vec::new(),
        meta: Meta [derived] = Meta::blank(),
    }

    /// Gives one of the piece's inputs a picture of this document's.
    Feed {
        /// The piece's input. By default, its first.
        input: String [inferred, spelled(Spelling::Foreign)],
        /// A pass, `prev_` and a pass, an `input`, another `piece`, an `image-bitmap` or a `texture`.
        from: Id<Texture>,
    }

    /// The place in a frame at which a layer runs.
    LayerRun {
        layer: Id<Layer>,
        /// How many steps run before it, where all the frame's init steps together count as its first.
        after: u32 = 0,
    }
}

impl Layer {
    /// The span of a layer that is idle.
    pub const NEVER: [f64; 2] = [0.0; 2];

    /// The positions of its forms of one kind.
    pub fn range(&self, kind: Kind) -> Range<u32> {
        self.ranges.get(kind as usize).map_or(0..0, |&[start, end]| start..end)
    }

    /// The frame that it runs; `None` until it has been linked.
    pub fn frame(&self) -> Option<Id<Frame>> {
        self.range(Kind::Frame).next().map(|index| Id::new(index as usize))
    }

    /// Whether it never runs. That is so for the default of an input that is fed.
    pub fn is_idle(&self) -> bool {
        self.during == Some(Self::NEVER)
    }

    /// Its own time, when the piece around it is at `time`; `None` if it does not run then.
    pub fn own_time(&self, time: f64) -> Option<f64> {
        let played = self.during.map_or(time, |[start, _]| (time - start).max(0.0));
        is_during(self.during, time).then(|| self.timeline.wrap(played))
    }
}

impl Program {
    /// The credits of its layers, at any depth. One that is empty, or repeats an earlier one, is left out.
    pub fn layer_credits(&self) -> Vec<&Meta> {
        let mut credits = Vec::new();
        for Layer { meta, .. } in self.forms().layers.iter() {
            if *meta != Meta::default() && !credits.contains(&meta) {
                credits.push(meta);
            }
        }
        credits
    }
}

impl Forms {
    /// The innermost layer that a form belongs to; `None` if it is the program's own.
    pub fn layer_of(&self, form: impl Into<FormId>) -> Option<Id<Layer>> {
        let FormId { kind, index } = form.into();
        // A layer comes after the one that holds it.
        self.layers.iter().rposition(|layer| layer.range(kind).contains(&index)).map(Id::new)
    }

    /// The layers that a form lies in, from the innermost out.
    pub fn layers_around(&self, form: FormId) -> impl Iterator<Item = Id<Layer>> {
        std::iter::successors(self.layer_of(form), |layer| self.layer_of(*layer))
    }

    /// The size of the canvas that a form follows, when the program's own has that size.
    pub fn canvas_of(&self, form: impl Into<FormId>, canvas: Size) -> Size {
        self.layer_of(form).map_or(canvas, |layer| self.layer_size(layer, canvas))
    }

    /// The size of a layer's canvas, when the program's own has that size.
    pub fn layer_size(&self, layer: Id<Layer>, canvas: Size) -> Size {
        self.extent(&self[self[layer].picture], self.canvas_of(layer, canvas)).size()
    }

    /// Whether a form lies in a layer that never runs.
    pub fn is_idle(&self, form: impl Into<FormId>) -> bool {
        self.layers_around(form.into()).any(|layer| self[layer].is_idle())
    }

    /// `frame`, and the frame of each layer.
    pub fn with_layer_frames(&self, frame: Id<Frame>) -> impl Iterator<Item = Id<Frame>> + Clone {
        std::iter::once(frame).chain(self.layers.iter().filter_map(Layer::frame))
    }

    /// The layer of the program's own that the name of a uniform leads into, as `coral.feed` does, and the rest of
    /// the name.
    pub fn layer_of_uniform<'a>(&self, name: &'a str) -> Option<(Id<Layer>, &'a str)> {
        self.layers.entries().find_map(|(id, layer)| {
            let rest = name.strip_prefix(&layer.name)?.strip_prefix('.')?;
            self.layer_of(id).is_none().then_some((id, rest))
        })
    }

    /// Orders the settings as linking does: the program's own, and then those of each layer in turn.
    pub fn group_settings_by_layer(&mut self) {
        let mut settings = std::mem::take(&mut self.settings);
        settings.sort_by_cached_key(|it| self.layer_of_uniform(&it.name).map(|(layer, _)| layer.index()));
        self.settings = settings;
    }

    /// Verifies that layers nest within the limits, and that no draw runs one twice. This comes before any check
    /// that asks which layer a form is in.
    pub fn check_layers(&self) -> Result<(), Invalid> {
        if self.layers.len() > LAYERS {
            return Err(Invalid::whole(format!("the program passes the limit of {LAYERS} layers")));
        }
        let damaged = || Err(Invalid::whole("the program's layers do not nest"));
        for (id, layer) in self.layers.entries() {
            let is_listed = |kind: &Kind| layer.range(*kind).end as usize <= self.count(*kind);
            if !Kind::ALL.iter().all(is_listed)
                || self.layer_of(id).is_some_and(|it| it.index() >= id.index())
            {
                return damaged();
            }
            if layer.frame().is_some_and(|frame| frame.index() == 0 || self.layer_of(frame) != Some(id)) {
                return damaged();
            }
            if self.layers_around(id.into()).count() >= LAYER_DEPTH {
                return Err(Invalid::whole(format!(
                    "the program passes the limit of {LAYER_DEPTH} levels of layers"
                )));
            }
        }
        for (id, frame) in self.frames.entries() {
            let mut seen = HashSet::new();
            let is_own =
                |run: &LayerRun| self.layer_of(run.layer) == self.layer_of(id) && seen.insert(run.layer);
            if !frame.layers.iter().all(is_own) {
                return damaged();
            }
        }
        Ok(())
    }
}
