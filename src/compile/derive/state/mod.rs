//! Finds the work that a player may skip: draws on which no later draw depends, and writes that need to run only once.

mod accesses;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use self::accesses::{Access, Levels, WrittenPart, accesses};
use crate::compile::document::Document;
use crate::program::{
    Action, FormId, Forms, Frame, GenerateMipmaps, Id, Kind, Sequence, Step, Task, Texture, Upload, When,
    WriteTexture, triple,
};

/// With more stale parts than this, a resource counts as stale throughout, so that no search is long.
const MOST_PARTS: usize = 64;

pub fn analyze(document: &mut Document<'_>) {
    let forms = &document.forms;
    let accesses: HashMap<_, _> = forms.all_tasks().map(|task| (task, accesses(document, task))).collect();
    let stateful = forms.frames.map(|frame| is_stateful(forms, frame, &accesses));
    let forms = &mut document.forms;
    forms.frames.iter_mut().zip(stateful.iter()).for_each(|(frame, stateful)| frame.stateful = *stateful);
    mark_single_writes(forms, accesses.values().flatten());
}

/// The textures that a step reads, and those that it writes.
pub fn textures_touched(document: &Document<'_>, step: Step) -> (Vec<Id<Texture>>, Vec<Id<Texture>>) {
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    let tasks: HashSet<_> = document.forms.possible_tasks(step).collect();
    for access in tasks.into_iter().flat_map(|task| accesses(document, task)) {
        match access {
            Access::Read(id @ FormId { kind: Kind::Texture, .. }, _) => reads.push(id.typed()),
            Access::Write(id @ FormId { kind: Kind::Texture, .. }, _) => writes.push(id.typed()),
            _ => {}
        }
    }
    (reads, writes)
}

/// Whether the frame reads anything that it writes, before it has replaced all that it writes there.
fn is_stateful(forms: &Forms, frame: &Frame, by_task: &HashMap<Task, Vec<Access>>) -> bool {
    let mut all = repeated_accesses(forms, frame, by_task);
    // A layer runs after every step that writes its feeds, but it reads a pool's first copy whichever was written.
    let feeds = forms.layers.iter().flat_map(|layer| &layer.feeds);
    all.extend(
        feeds
            .filter(|feed| forms[feed.from].pool > 1)
            .map(|feed| Access::Read(feed.from.into(), Levels::ALL)),
    );
    let mut stale = HashMap::<_, HashSet<_>>::new();
    for access in &all {
        if let Access::Write(resource, part) = *access {
            stale.entry(resource).or_default().insert(part);
        }
    }
    // A write to a pool replaces one instance, and a read may be of another.
    let is_pooled = |id: FormId| id.kind == Kind::Texture && forms.textures[id.typed()].instances() > 1;
    all.into_iter().any(|access| match access {
        Access::Read(resource, span) => stale
            .get(&resource)
            .is_some_and(|parts| parts.len() > MOST_PARTS || parts.iter().any(|part| span.reaches(*part))),
        Access::Write(resource, _) if is_pooled(resource) => false,
        Access::Write(resource, part) => {
            match (stale.get_mut(&resource), part) {
                (Some(parts), WrittenPart::Whole) => parts.clear(),
                (None, _) | (_, WrittenPart::Unknown) => {}
                (Some(parts), part) => drop(parts.remove(&part)),
            }
            false
        }
    })
}

/// What the draws after the first read and write, in order. The first draw is never skipped while anything
/// has yet to run once.
fn repeated_accesses(forms: &Forms, frame: &Frame, by_task: &HashMap<Task, Vec<Access>>) -> Vec<Access> {
    // If a step reads nothing stale the first time that it runs, it reads nothing stale later, so it is listed once.
    let mut seen_steps = HashSet::<Step>::new();
    let mut seen_tasks = HashSet::new();
    let mut all = Vec::new();
    let writers = OnceCell::new();
    for step in frame.steps().filter(|step| forms.when(*step) != When::Once && seen_steps.insert(*step)) {
        let when = forms.when(step);
        let counter = step.sequence().and_then(|sequence| Access::of_counter(&forms[sequence]));
        let mut accesses = Vec::from_iter(counter);
        match step.sequence().map(|id| &forms[id]).filter(|sequence| sequence.during.is_some()) {
            Some(sequence) => {
                let writers = writers.get_or_init(|| sole_writers(forms, frame, by_task));
                accesses
                    .extend(timed_accesses(sequence, by_task, |resource| writers[&resource] == Some(step)));
            }
            None => {
                let tasks = forms.tasks(step).filter(|task| seen_tasks.insert((*task, when)));
                accesses.extend(tasks.flat_map(|task| &by_task[&task]));
            }
        }
        // A resize may follow a skipped draw, so what then runs must not read what that draw would have left.
        all.extend(
            accesses.into_iter().filter(|access| when == When::Always || matches!(access, Access::Read(..))),
        );
    }
    all
}

/// What a sequence with `:during` reads and writes. Outside that span, a part that it writes keeps what the last draw
/// inside it left. So the write counts as replacing that part only if `:otherwise` replaces it too, and the resource
/// `is_alone`: no other step writes to it.
fn timed_accesses(
    sequence: &Sequence,
    by_task: &HashMap<Task, Vec<Access>>,
    is_alone: impl Fn(FormId) -> bool,
) -> Vec<Access> {
    let [inside, outside] =
        [&sequence.perform, &sequence.otherwise].map(|tasks| distinct_accesses(tasks, by_task));
    let [written_inside, written_outside]: [HashSet<_>; 2] =
        [&inside, &outside].map(|accesses| accesses.iter().filter_map(Access::written).collect());
    let weaken = |access: Access| match access.written() {
        Some(write @ (resource, _))
            if !(is_alone(resource)
                && written_inside.contains(&write)
                && written_outside.contains(&write)) =>
        {
            Access::Write(resource, WrittenPart::Unknown)
        }
        _ => access,
    };
    inside.into_iter().chain(outside).map(weaken).collect()
}

/// The accesses of the first run of each of `tasks`.
fn distinct_accesses(tasks: &[Task], by_task: &HashMap<Task, Vec<Access>>) -> Vec<Access> {
    let mut seen = HashSet::new();
    tasks.iter().filter(|task| seen.insert(**task)).flat_map(|task| &by_task[task]).copied().collect()
}

/// For each resource that the frame writes, the step that does; `None` if several do.
fn sole_writers(
    forms: &Forms,
    frame: &Frame,
    by_task: &HashMap<Task, Vec<Access>>,
) -> HashMap<FormId, Option<Step>> {
    let mut writers = HashMap::new();
    for step in frame.steps().collect::<HashSet<_>>() {
        let tasks: Vec<_> = forms.possible_tasks(step).collect();
        for (resource, _) in distinct_accesses(&tasks, by_task).iter().filter_map(Access::written) {
            let writer = writers.entry(resource).or_insert(Some(step));
            if *writer != Some(step) {
                *writer = None;
            }
        }
    }
    writers
}

/// What changes one texture, in the whole program.
#[derive(Default)]
struct Writers {
    /// How many uploads and `write-texture`s reach each level, and for each the layers that they cover.
    fills: HashMap<u32, Vec<(u32, u32)>>,
    has_generated_levels: bool,
    /// Passes, copies and swaps.
    has_others: bool,
}

/// Sets `once` on each action whose result nothing else can change.
fn mark_single_writes<'a>(forms: &mut Forms, accesses: impl Iterator<Item = &'a Access>) {
    let mut writers = forms.textures.map(|_| Writers::default());
    for access in accesses {
        let Access::Write(resource @ FormId { kind: Kind::Texture, .. }, part) = *access else { continue };
        let writers = &mut writers[resource.typed()];
        match part {
            WrittenPart::Texels { level, origin: [.., first], size: [.., layers] } => {
                writers.fills.entry(level).or_default().push((first, first.saturating_add(layers)));
            }
            WrittenPart::LowerLevels => writers.has_generated_levels = true,
            _ => writers.has_others = true,
        }
    }
    let shared = writers.map(shared_layers);
    let Forms { queues, textures, .. } = forms;
    let is_static =
        |texture: Id<Texture>| !writers[texture].has_others && !textures[texture].follows_canvas();
    let is_alone = |texture, level, origin: &[u32]| {
        let is_generated = level > 0 && writers[texture].has_generated_levels;
        is_static(texture) && !is_generated && !shared[texture].contains(&(level, triple(origin, 0)[2]))
    };
    for action in queues.iter_mut().flat_map(|queue| &mut queue.actions) {
        match action {
            Action::Upload(Upload { destination: to, once, .. }) => {
                *once = is_alone(to.texture, to.mip_level, &to.origin);
            }
            Action::WriteTexture(WriteTexture { texture, mip_level, origin, once, .. }) => {
                *once = is_alone(*texture, *mip_level, origin);
            }
            Action::GenerateMipmaps(GenerateMipmaps { texture, once }) => *once = is_static(*texture),
            _ => {}
        }
    }
}

/// The level and the first layer of each fill that has a layer in common with another.
fn shared_layers(writers: &Writers) -> HashSet<(u32, u32)> {
    let mut shared = HashSet::new();
    for (level, fills) in &writers.fills {
        let mut fills = fills.clone();
        fills.sort_unstable();
        let mut covered_to = 0;
        for (index, &(first, end)) in fills.iter().enumerate() {
            if first < covered_to || fills.get(index + 1).is_some_and(|(next, _)| *next < end) {
                shared.insert((*level, first));
            }
            covered_to = covered_to.max(end);
        }
    }
    shared
}
