//! The state that the CPU keeps from one draw to the next. The rest is in buffers, textures and WASM memory.

use std::collections::HashSet;

use super::inputs::{Drag, Inputs};
use crate::program::{
    FormId, Forms, Frame, Id, Layer, Matching, Queue, Sequence, Step, Table, Texture, When,
};

/// For each texture with feedback, whether instance 1 is the current picture.
pub type Swaps = Table<Texture, bool>;

/// Counts the draws of the program, or of one layer.
#[derive(Clone, Copy)]
pub struct Clock {
    /// The number of the next draw.
    pub next_draw: u64,
    /// The time of the draw before it.
    pub previous_time: Option<f64>,
    /// Whether no draw has been made at the canvas's present size.
    pub is_resized: bool,
}

impl Clock {
    const START: Self = Self { next_draw: 0, previous_time: None, is_resized: true };

    /// Gives the next draw that number. Any that this skips count as made.
    pub fn go_to(&mut self, draw: u64) {
        self.is_resized &= draw <= self.next_draw;
        self.next_draw = draw;
    }
}

#[derive(Clone, Copy)]
pub struct LayerHistory {
    pub clock: Clock,
    /// Whether its picture may hold anything but zeros.
    pub is_showing: bool,
}

#[derive(Clone)]
pub struct History {
    /// While a layer draws, its clock is here, and the one of the piece around it is in its place in `layers`.
    pub clock: Clock,
    pub layers: Table<Layer, LayerHistory>,
    pub drag: Drag,
    pub swaps: Swaps,
    /// Whether each queue has made its writes at least once.
    pub has_written: Table<Queue, bool>,
    /// Whether each texture's mipmaps have been generated since a queue last filled any of it.
    pub has_mipmaps: Table<Texture, bool>,
    /// Whether the last draw was inside the `:during` of each sequence. At first it counts as having been.
    pub is_inside: Table<Sequence, bool>,
    /// The steps that an `:init` has run.
    initialised: HashSet<Step>,
    /// Whether all of each frame's `:init` is known to be in `initialised`.
    is_ready: Table<Frame, bool>,
    /// Whether each sequence is to run in the next draw.
    is_due: Table<Sequence, bool>,
}

impl History {
    pub fn new(forms: &Forms) -> Self {
        Self {
            clock: Clock::START,
            layers: forms.layers.map(|_| LayerHistory { clock: Clock::START, is_showing: false }),
            drag: Drag::default(),
            swaps: forms.textures.map(|_| false),
            has_written: forms.queues.map(|_| false),
            has_mipmaps: forms.textures.map(|_| false),
            is_inside: forms.sequences.map(|_| true),
            initialised: Default::default(),
            is_ready: forms.frames.map(|_| false),
            is_due: forms.sequences.map(|_| true),
        }
    }

    /// Carries on from the history of an earlier version of the program. What has run once does not run again,
    /// though it may have been edited.
    pub fn inherit(&mut self, old: &Self, forms: &Forms, matching: &Matching) {
        self.clock = old.clock;
        for (id, old_id) in forms.layers.ids().filter_map(|id| Some((id, matching.same_name(id)?))) {
            self.layers[id] = old.layers[old_id];
        }
        self.drag = old.drag;
        for (id, old_id) in forms.textures.ids().filter_map(|id| Some((id, matching.unchanged(id)?))) {
            self.swaps[id] = old.swaps[old_id];
            self.has_mipmaps[id] = old.has_mipmaps[old_id];
        }
        for id in forms.queues.ids() {
            self.has_written[id] = matching.unchanged(id).is_some_and(|old_id| old.has_written[old_id]);
        }
        for (id, sequence) in forms.sequences.entries() {
            let was_due = matching.same_name(id).is_none_or(|old_id| old.is_due[old_id]);
            self.is_due[id] = was_due || sequence.when == When::Always;
        }
        let initialised: HashSet<FormId> = old.initialised.iter().map(|step| (*step).into()).collect();
        let has_run =
            |step: &Step| matching.same_name_form((*step).into()).is_some_and(|it| initialised.contains(&it));
        self.initialised = forms.frames.iter().flat_map(Frame::init_steps).filter(has_run).collect();
    }

    /// Whether any step of the frame's `:init` has yet to run.
    pub fn needs_init(&self, forms: &Forms, frame: Id<Frame>) -> bool {
        !self.is_ready[frame] && forms[frame].init_steps().any(|step| !self.initialised.contains(&step))
    }

    /// Notes that an `:init` runs `step`, and returns whether none has before.
    pub fn initialise(&mut self, step: Step) -> bool {
        self.initialised.insert(step)
    }

    pub fn is_due(&self, sequence: Id<Sequence>) -> bool {
        self.is_due[sequence]
    }

    pub fn resize(&mut self, forms: &Forms) {
        self.clock.is_resized = true;
        self.layers.iter_mut().for_each(|layer| layer.clock.is_resized = true);
        for (id, sequence) in forms.sequences.entries() {
            self.is_due[id] |= sequence.when == When::Resized;
        }
    }

    pub fn end_draw(&mut self, forms: &Forms, frame: Id<Frame>, inputs: &Inputs) {
        self.is_ready[frame] = !self.needs_init(forms, frame);
        for sequence in forms[frame].perform.iter().filter_map(|step| step.sequence()) {
            self.is_due[sequence] = forms[sequence].when == When::Always || !self.is_inside[sequence];
        }
        let next_draw = self.clock.next_draw.wrapping_add(1);
        self.clock = Clock { next_draw, previous_time: Some(inputs.time), is_resized: false };
    }

    /// Whether the frame, or a layer, has a step that runs once and has yet to.
    pub fn is_waiting(&self, forms: &Forms, frame: Id<Frame>) -> bool {
        forms.with_layer_frames(frame).any(|frame| {
            let mut sequences = forms[frame].perform.iter().filter_map(|step| step.sequence());
            // One that has a span is due again whenever a draw falls outside that.
            let may_run = |id| self.is_due[id] || forms[id].during.is_some();
            let is_due = sequences.any(|id| may_run(id) && forms[id].when != When::Always);
            (is_due || self.needs_init(forms, frame)) && !forms.is_idle(frame)
        })
    }

    /// Counts the draws before `draw` as done, unless that could change a later picture.
    pub fn skip_to(&mut self, forms: &Forms, frame: Id<Frame>, draw: u64) {
        if draw > self.clock.next_draw && !forms[frame].stateful && !self.is_waiting(forms, frame) {
            self.clock.go_to(draw);
            self.drag.skip();
        }
    }
}
