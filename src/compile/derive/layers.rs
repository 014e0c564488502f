//! Works out where in each frame the layers run, and checks the values that the document gives to their uniforms.

use std::collections::{HashMap, HashSet};

use super::controls;
use super::state::textures_touched;
use crate::compile::document::Document;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::one_of;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::{Forms, Frame, Id, Layer, LayerRun, Setting, Texture};

/// Takes out of `settings` those for the uniforms of layers, and returns the valid ones.
pub fn overrides(
    document: &Document<'_>,
    settings: &mut Vec<(Setting, Place<'_>)>,
    log: &mut Log,
) -> Vec<Setting> {
    let forms = &document.forms;
    let mut overrides: Vec<Setting> = Vec::new();
    for (mut setting, at) in settings.extract_if(.., |(it, _)| forms.layer_of_uniform(&it.name).is_some()) {
        let Some((layer, name)) = forms.layer_of_uniform(&setting.name) else { continue };
        let piece = document.pieces[layer.index()].program.forms();
        let name = name.to_owned();
        let name_at = at.value("name");
        let Some(uniform) = piece.find_uniform(&name) else {
            log.push(unknown(&forms[layer].name, piece, &setting.name, name_at));
            continue;
        };
        let before = log.failures();
        controls::check(&mut setting, at, log);
        controls::fit_to_type(&mut setting, &uniform);
        let own = Setting { name, ..setting.clone() };
        log.extend(
            own.waste(piece, &piece.overwrites()).map(|(problem, hint)| name_at.warning(problem).hint(hint)),
        );
        if let Some(control) = piece.controls().find(|it| it.name == own.name && !own.is_control()) {
            if own.is_keyed() && own.value.len() != control.value.len() {
                let error = at.value("value").error(format!(
                    "`{}` has {} numbers",
                    setting.name,
                    control.value.len()
                ));
                log.push(error.hint("to key a control, give all its numbers"));
            }
            let mut moved = Setting { name: setting.name.clone(), ..control.clone() };
            moved.value.iter_mut().zip(&own.value).for_each(|(old, new)| *old = *new);
            let hint = "choose a value inside the piece's range, or give this form a `:range` of its own";
            log.extend(
                moved.check_control().err().map(|fault| at.value("value").error(fault.problem).hint(hint)),
            );
        }
        let mut earlier = overrides.iter().filter(|other| other.name == setting.name);
        if let Some(problem) = earlier.find_map(|other| super::uniforms::clash(other, &setting)) {
            log.push(name_at.error(problem).hint("merge the two forms"));
        }
        if log.failures() == before {
            overrides.push(setting);
        }
    }
    overrides
}

fn unknown(layer: &str, piece: &Forms, name: &str, at: Place<'_>) -> Diagnostic {
    let known: Vec<_> = piece.uniform_names().iter().map(|own| format!("{layer}.{own}")).collect();
    let hint =
        if known.is_empty() { "that piece has none".into() } else { format!("it has {}", one_of(&known)) };
    at.error(format!("the piece `{layer}` has no uniform `{name}`")).hint(hint).suggest(name, &known)
}

/// Refuses a uniform of the document's own whose name would lead into a layer, and warns of a layer whose simulation
/// will run at another speed than it does alone.
pub fn check(document: &Document<'_>, log: &mut Log) {
    let forms = &document.forms;
    for ((id, layer), piece) in forms.layers.entries().zip(&document.pieces) {
        let Some(at) = document.at(id).map(|at| at.value("name")) else { continue };
        let name = &layer.name;
        let is_hidden = |own: &str| forms.layer_of_uniform(own).is_some_and(|(other, _)| other == id);
        if let Some(uniform) = forms.uniforms.iter().find(|uniform| is_hidden(&uniform.name)) {
            let error = at.error(format!(
                "a shader has the uniform `{}`, which would be taken for this piece's",
                uniform.name
            ));
            log.push(
                error
                    .code(ErrorCode::NameTaken)
                    .hint(format!("call the piece something other than `{name}`")),
            );
        }
        let (own, other) = (forms.timeline.fps, piece.program.fps());
        if own != other && piece.program.forms().frames.first().is_some_and(|frame| frame.stateful) {
            let warning = at.warning(format!(
                "`{name}` makes {other} draws a second alone and {own} here, so its simulation runs at another speed"
            ));
            log.push(warning.code(ErrorCode::Suspicious).hint(format!("write `(timeline :fps {other})`")));
        }
    }
}

/// Has each frame run each layer as early as it can: straight after the last step that writes one of its feeds.
pub fn schedule(document: &mut Document<'_>, log: &mut Log) {
    if document.forms.layers.is_empty() {
        return;
    }
    let order = match feed_order(document) {
        Ok(order) => order,
        Err(error) => return log.push(error),
    };
    for id in document.forms.frames.ids() {
        match runs(document, &document.forms[id], &order) {
            Ok(runs) => document.forms[id].layers = runs,
            Err(error) => log.push(error),
        }
    }
}

/// The layers, each after those that feed it.
fn feed_order(document: &Document<'_>) -> Result<Vec<Id<Layer>>, Diagnostic> {
    let forms = &document.forms;
    let mut waiting: Vec<_> = forms.layers.ids().collect();
    let mut order = Vec::new();
    while let Some(&first) = waiting.first() {
        let pending: HashSet<_> = waiting.iter().map(|id| forms[*id].picture).collect();
        let is_ready = |id: &Id<Layer>| forms[*id].feeds.iter().all(|feed| !pending.contains(&feed.from));
        let Some(next) = waiting.iter().position(is_ready) else {
            let hint = "for a loop, draw the piece in a pass, and feed `prev_` and the name of that pass";
            let span = document.at(first).map(Place::span).unwrap_or_default();
            return Err(Diagnostic::error(span, "the feeds of this piece lead round in a circle").hint(hint));
        };
        order.push(waiting.remove(next));
    }
    Ok(order)
}

fn runs(document: &Document<'_>, frame: &Frame, order: &[Id<Layer>]) -> Result<Vec<LayerRun>, Diagnostic> {
    let forms = &document.forms;
    // For each texture, how many steps have run once it is last written, and before it is first read.
    let mut written = HashMap::<Id<Texture>, u32>::new();
    let mut first_read = HashMap::new();
    let mut touched = HashMap::new();
    for (index, step) in frame.init_steps().map(|step| (0, step)).chain((1..).zip(frame.steps())) {
        let (reads, writes) = touched.entry(step).or_insert_with(|| textures_touched(document, step));
        written.extend(writes.iter().map(|texture| (*texture, index + 1)));
        reads.iter().for_each(|texture| _ = first_read.entry(*texture).or_insert((index, step)));
    }
    let mut runs = Vec::new();
    for &layer in order {
        let Layer { name, picture, feeds, .. } = &forms[layer];
        let after = feeds.iter().filter_map(|feed| written.get(&feed.from).copied()).max().unwrap_or(0);
        if let Some(&(index, reader)) = first_read.get(picture).filter(|(index, _)| *index < after) {
            let span = |at: Option<Place<'_>>| at.map(Place::span).unwrap_or_default();
            let message =
                format!("this reads `{name}` before the picture that feeds that piece has been drawn");
            let error = Diagnostic::error(span(document.at(reader)), message);
            let hint = if index == 0 {
                "an `:init` runs before all else; to run a pass once after that piece, give it `:once true`"
                    .into()
            } else {
                format!(
                    "move it after the pass that feeds `{name}`, or feed `prev_` and the name of that pass"
                )
            };
            return Err(error.label(span(document.at(layer)), "the piece").hint(hint));
        }
        written.insert(*picture, after);
        runs.push(LayerRun { layer, after });
    }
    runs.sort_by_key(|run| run.after);
    Ok(runs)
}
