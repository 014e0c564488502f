//! A timeline of scenes, each of which runs one of the frames. It becomes one frame, with a sequence for each scene.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cursor::Cursor;
use super::payload::{Budget, Payload};
use super::refusal::{Refusal, Result, malformed};
use crate::limits::{DURATION, ORIGINAL_SCENES};
use crate::program::schema::Schema;
use crate::program::{Forms, Frame, Id, Sequence, Step, Task, When};

/// Flags of the section.
const PRESENT: u32 = 1;
const LOOPS: u32 = 2;

/// Its times are in milliseconds.
pub struct Timeline<'a> {
    /// The duration, if it loops.
    period: Option<u32>,
    /// Whether the last scene runs when the time is in none. If not, the first frame does.
    holds_last_scene: bool,
    scenes: Vec<Scene<'a>>,
}

struct Scene<'a> {
    name: &'a str,
    frame: &'a str,
    start: u32,
    end: u32,
}

/// A stretch of time, in seconds, in which one frame runs.
struct Stretch<'a> {
    name: &'a str,
    frame: Id<Frame>,
    during: [f64; 2],
}

pub fn read<'a>(payload: &Payload<'a>) -> Result<Option<Timeline<'a>>> {
    let mut cursor = Cursor::new(payload.timeline, "its timeline");
    let flags = if payload.timeline.is_empty() { 0 } else { cursor.u8()? };
    if flags & PRESENT == 0 {
        return Ok(None);
    }
    let _name = cursor.varint()?;
    let duration = cursor.u32()?;
    let ending = cursor.u8()?;
    let count = cursor.varint()?;
    if count as usize > ORIGINAL_SCENES {
        return Err(Refusal::TooLarge(format!("{ORIGINAL_SCENES} scenes")));
    }
    let scene = |_| {
        let [name, frame] = cursor.several(Cursor::varint)?;
        let [start, end] = cursor.several(Cursor::u32)?;
        Ok(Scene { name: payload.string(name)?, frame: payload.string(frame)?, start, end })
    };
    Ok(Some(Timeline {
        period: (flags & LOOPS != 0 && duration > 0).then_some(duration),
        holds_last_scene: ending == 0,
        scenes: (0..count).map(scene).collect::<Result<_>>()?,
    }))
}

fn seconds(milliseconds: u32) -> f64 {
    f64::from(milliseconds) / 1000.0
}

impl<'a> Timeline<'a> {
    /// Replaces the frames that the scenes run by a first frame that runs them all, each in its time.
    pub fn apply(&self, forms: &mut Forms) -> Result<()> {
        if forms.frames.is_empty() {
            return Ok(());
        }
        let stretches = self.stretches(forms)?;
        let first = match stretches[..] {
            [Stretch { frame, .. }] => forms[frame].clone(),
            _ => {
                forms.timeline.duration = self.period.map(seconds);
                forms.timeline.repeats = self.period.is_some();
                Frame { name: "scenes".into(), perform: add_sequences(forms, &stretches)?, ..Frame::blank() }
            }
        };
        let used: HashSet<_> = stretches.iter().map(|stretch| stretch.frame).collect();
        let idle =
            forms.frames.entries().filter(|(id, _)| !used.contains(id)).map(|(_, frame)| frame.clone());
        forms.frames = std::iter::once(first).chain(idle).collect();
        Ok(())
    }

    /// Divides all of time among the frames. Where scenes overlap, the first in the list runs.
    fn stretches(&self, forms: &Forms) -> Result<Vec<Stretch<'a>>> {
        let mut frames = HashMap::new();
        for (id, frame) in forms.frames.entries() {
            frames.entry(frame.name.as_str()).or_insert(id);
        }
        let scene_frame = |scene: &Scene<'_>| {
            let frame = frames.get(scene.frame).copied();
            frame.ok_or_else(|| {
                malformed(format!("a scene runs the frame `{:.64}`, which it lacks", scene.frame))
            })
        };
        let scene_frames = self.scenes.iter().map(scene_frame).collect::<Result<Vec<_>>>()?;
        let scenes = || self.scenes.iter().zip(&scene_frames);

        let end = self.period.unwrap_or((DURATION.end() * 1000.0) as u32);
        let bounds = self.scenes.iter().flat_map(|scene| [scene.start, scene.end]).chain([0, end]);
        let bounds = Vec::from_iter(bounds.map(|time| time.min(end)).collect::<BTreeSet<_>>());
        let mut stretches: Vec<Stretch<'_>> = Vec::new();
        for pair in bounds.windows(2) {
            let current = scenes().find(|(scene, _)| (scene.start..scene.end).contains(&pair[0]));
            let held = scenes().next_back().filter(|_| self.holds_last_scene);
            let (name, frame) =
                current.or(held).map_or(("between", Id::new(0)), |(scene, frame)| (scene.name, *frame));
            match stretches.last_mut() {
                Some(last) if last.frame == frame => last.during[1] = seconds(pair[1]),
                _ => stretches.push(Stretch { name, frame, during: [seconds(pair[0]), seconds(pair[1])] }),
            }
        }
        Ok(stretches)
    }
}

/// Adds the sequences that run each stretch's frame, and returns them in order.
fn add_sequences(forms: &mut Forms, stretches: &[Stretch<'_>]) -> Result<Vec<Step>> {
    let end = stretches.last().map_or(0.0, |last| last.during[1]);
    let mut budget = Budget::for_code();
    let mut has_run = HashSet::new();
    let mut sequences = Vec::new();
    for &Stretch { name, frame, during } in stretches {
        let Frame { before, init, perform, .. } = &forms[frame];
        budget.spend(init.len() + perform.len())?;
        let writes = before.iter().map(|queue| Task::Queue(*queue));
        let init: Vec<_> = tasks(init).filter(|pass| has_run.insert(*pass)).collect();
        let sequence = |suffix, perform, when, during| Sequence {
            name: format!("{name}{suffix}"),
            perform,
            when,
            during: Some(during),
            ..Sequence::blank()
        };
        if init.is_empty() {
            sequences.push(sequence("", writes.chain(tasks(perform)).collect(), When::Always, during));
        } else {
            sequences.extend([
                sequence("-writes", writes.collect(), When::Always, during),
                // This lasts to the end, so that the passes have run even if the time jumps to a later scene.
                sequence("-init", init, When::Once, [during[0], end]),
                sequence("", tasks(perform).collect(), When::Always, during),
            ]);
        }
    }
    sequences.retain(|sequence| !sequence.perform.is_empty());
    Ok(sequences.into_iter().map(|sequence| Step::Sequence(forms.sequences.add(sequence))).collect())
}

fn tasks(steps: &[Step]) -> impl Iterator<Item = Task> {
    steps.iter().filter_map(|step| match *step {
        Step::Render(pass) => Some(Task::Render(pass)),
        Step::Compute(pass) => Some(Task::Compute(pass)),
        Step::Queue(queue) => Some(Task::Queue(queue)),
        Step::Sequence(_) => None,
    })
}
