//! Frames and sequences: the lists that say what a draw does, and in which order.

use super::declare::{choice, form};
use super::{Buffer, ComputePass, FormId, Forms, Id, LayerRun, Queue, RenderPass};
use crate::limits::REPEATS;

form! {
    /// The steps that make each picture. The player runs the document's first frame.
    Frame {
        name: String = String::new(),
        /// Holds `:init` when that lists only compute passes. The first release allowed no other steps there.
        init_passes: Vec<Id<ComputePass>> [written_as("init")] = Vec::new(),
        /// The queues that run first in every draw.
        before: Vec<Id<Queue>> = Vec::new(),
        /// The steps of every draw, in order, after `:before`. An `init` or a graph's `pass` is a step too.
        perform: Vec<Step>,
        /// Whether a draw may read what the one before it wrote. If not, a player may skip draws after the first.
        stateful: bool [derived] = false,
        /// The steps that run once, after loading.
        init: Vec<Step> = Vec::new(),
        /// The layers that it runs, in order.
        layers: Vec<LayerRun> [derived] = Vec::new(),
    }

    /// A step that runs other steps several times in a draw, or only in some draws.
    Sequence {
        name: String = String::new(),
        /// The passes, `init`s and queues to run.
        perform: Vec<Task> [not_empty],
        /// The draws in which it runs.
        when: When = When::Always,
        /// How many times it runs in such a draw.
        repeat: u32 [range(1, REPEATS)] = 1,
        /// A buffer with the usage `copy-dst`. Before each run it is given the run's number, a `u32` from 0.
        counter: Option<Id<Buffer>> = None,
        /// The byte of that buffer at which the number goes.
        counter_offset: u32 [multiple_of(4)] = 0,
        /// `[start end]`, in seconds. It runs only from the start up to the end. With `:when once`, it runs once each
        /// time that it comes into that span.
        during: Option<[f64; 2]> [at_least(0)] = None,
        /// The passes and queues that run once in its place, in the first draw and whenever the time leaves `:during`.
        otherwise: Vec<Task> = Vec::new(),
    }
}

choice! {
    /// What a frame lists.
    #[derive(Copy, Eq, Hash)]
    Step {
        Render(Id<RenderPass>) = "render-pass",
        Compute(Id<ComputePass>) = "compute-pass",
        Queue(Id<Queue>) = "queue",
        Sequence(Id<Sequence>) = "sequence",
    }

    /// A step that holds no other steps.
    #[derive(Copy, Eq, Hash)]
    Task {
        Render(Id<RenderPass>) = "render-pass",
        Compute(Id<ComputePass>) = "compute-pass",
        Queue(Id<Queue>) = "queue",
    }

    #[derive(Copy, Eq, Hash)]
    When {
        /// In every draw.
        Always = "always",
        /// In the first draw only.
        Once = "once",
        /// In the first draw at each size of the canvas.
        Resized = "resized",
    }
}

impl Frame {
    /// What runs once, after loading.
    pub fn init_steps(&self) -> impl Iterator<Item = Step> + Clone {
        self.init_passes.iter().copied().map(Step::Compute).chain(self.init.iter().copied())
    }

    /// What every draw does, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> + Clone {
        self.before.iter().copied().map(Step::Queue).chain(self.perform.iter().copied())
    }

    /// The steps that run after loading, then those of every draw.
    pub fn all_steps(&self) -> impl Iterator<Item = Step> {
        self.init_steps().chain(self.steps())
    }

    /// Moves `init` to `init_passes` if that can hold it.
    #[cfg(feature = "compiler")]
    pub fn compact(&mut self) {
        let pass = |step: &Step| if let Step::Compute(pass) = step { Some(*pass) } else { None };
        if let Some(passes) = self.init.iter().map(pass).collect() {
            self.init_passes = passes;
            self.init = Vec::new();
        }
    }
}

impl Step {
    pub fn queue(self) -> Option<Id<Queue>> {
        if let Self::Queue(queue) = self { Some(queue) } else { None }
    }

    pub fn sequence(self) -> Option<Id<Sequence>> {
        if let Self::Sequence(sequence) = self { Some(sequence) } else { None }
    }
}

impl From<Task> for Step {
    fn from(task: Task) -> Self {
        match task {
            Task::Render(pass) => Self::Render(pass),
            Task::Compute(pass) => Self::Compute(pass),
            Task::Queue(queue) => Self::Queue(queue),
        }
    }
}

impl From<Step> for FormId {
    fn from(step: Step) -> Self {
        match step {
            Step::Render(pass) => pass.into(),
            Step::Compute(pass) => pass.into(),
            Step::Queue(queue) => queue.into(),
            Step::Sequence(sequence) => sequence.into(),
        }
    }
}

impl From<Task> for FormId {
    fn from(task: Task) -> Self {
        Step::from(task).into()
    }
}

impl Forms {
    /// The passes and queues of one run of `step`.
    pub fn tasks(&self, step: Step) -> impl Iterator<Item = Task> + Clone {
        let (own, listed) = match step {
            Step::Render(pass) => (Some(Task::Render(pass)), &[][..]),
            Step::Compute(pass) => (Some(Task::Compute(pass)), &[][..]),
            Step::Queue(queue) => (Some(Task::Queue(queue)), &[][..]),
            Step::Sequence(sequence) => (None, &self[sequence].perform[..]),
        };
        own.into_iter().chain(listed.iter().copied())
    }

    /// As [`Self::tasks`], and then those that it runs outside its span.
    pub fn possible_tasks(&self, step: Step) -> impl Iterator<Item = Task> {
        let otherwise = step.sequence().into_iter().flat_map(|id| self[id].otherwise.iter().copied());
        self.tasks(step).chain(otherwise)
    }

    /// Every queue and pass, whether or not a frame lists it.
    #[cfg(feature = "compiler")]
    pub fn all_tasks(&self) -> impl Iterator<Item = Task> + use<> {
        let queues = self.queues.ids().map(Task::Queue);
        queues
            .chain(self.render_passes.ids().map(Task::Render))
            .chain(self.compute_passes.ids().map(Task::Compute))
    }

    /// The draws in which `step` runs, if a frame lists it in `:perform`.
    pub fn when(&self, step: Step) -> When {
        step.sequence().map_or(When::Always, |sequence| self[sequence].when)
    }

    /// Whether `step` runs in every draw of a frame that performs it.
    pub fn runs_always(&self, step: Step) -> bool {
        self.when(step) == When::Always && step.sequence().is_none_or(|id| self[id].during.is_none())
    }

    /// Turns the cost of each task into the cost of each step, with all its runs.
    pub fn step_costs(&self, cost: impl Fn(Task) -> u64) -> impl Fn(Step) -> u64 {
        let sequences = self.sequences.map(|sequence| {
            let total = |tasks: &[Task]| tasks.iter().map(|task| cost(*task)).fold(0, u64::saturating_add);
            total(&sequence.perform).saturating_mul(sequence.repeat.into()).max(total(&sequence.otherwise))
        });
        move |step| match step {
            Step::Render(pass) => cost(Task::Render(pass)),
            Step::Compute(pass) => cost(Task::Compute(pass)),
            Step::Queue(queue) => cost(Task::Queue(queue)),
            Step::Sequence(sequence) => sequences[sequence],
        }
    }
}
