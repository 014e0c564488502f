//! Warns of scenes that are never seen: those that start too late, and those whose picture nothing reads.

use std::collections::HashSet;

use crate::compile::derive::state::textures_touched;
use crate::compile::document::Document;
use crate::compile::messages::log::Log;
use crate::program::{FormId, Frame, Step};

pub fn lint(document: &Document<'_>, log: &mut Log) {
    late(document, log);
    unread(document, log);
}

fn late(document: &Document<'_>, log: &mut Log) {
    let forms = &document.forms;
    let Some(duration) = forms.timeline.duration else { return };
    let sequences = forms.sequences.entries().map(|(id, sequence)| (FormId::from(id), sequence.during));
    let layers = forms.layers.entries().map(|(id, layer)| (id.into(), layer.during));
    let mut warned = HashSet::new();
    for (id, during) in sequences.chain(layers) {
        let Some((at, [start, _])) = document.at(id).zip(during) else { continue };
        // One pass may give several sequences.
        if start >= duration && warned.insert(at.span()) {
            let warning =
                at.warning(format!("this starts at {start} s, but the timeline ends at {duration} s"));
            log.push(warning.hint("`:during` is in seconds; a beat takes 60 / `:bpm` of them"));
        }
    }
}

fn unread(document: &Document<'_>, log: &mut Log) {
    let forms = &document.forms;
    let scenes = forms.sequences.entries().filter(|(_, sequence)| sequence.during.is_some());
    let scenes: Vec<_> =
        scenes.filter_map(|(id, _)| Some((id, document.at(id).filter(|at| at.is_generated())?))).collect();
    if scenes.is_empty() {
        return;
    }
    let steps: HashSet<_> = forms.frames.iter().flat_map(Frame::steps).collect();
    let fed = forms.layers.iter().flat_map(|layer| &layer.feeds).map(|feed| feed.from);
    let read: HashSet<_> =
        steps.into_iter().flat_map(|step| textures_touched(document, step).0).chain(fed).collect();
    let mut warned = HashSet::new();
    for (id, at) in scenes {
        let written = textures_touched(document, Step::Sequence(id)).1;
        if !written.is_empty()
            && !written.iter().any(|texture| read.contains(texture))
            && warned.insert(at.span())
        {
            let warning = at.warning("nothing reads this scene's picture, and only the last pass is shown");
            log.push(warning.hint("add a last pass that adds the scenes up, or mixes them"));
        }
    }
}
