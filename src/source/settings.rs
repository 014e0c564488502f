//! Writes into a restored document the values that `--set` and `--fps` gave its program when it was packed.

use std::collections::HashSet;

use super::edits::replace;
use super::queries::{head, name};
use super::repeats;
use crate::compile::unroll;
use crate::decompile::{excerpt, print_value};
use crate::program::{Forms, Setting, Timeline};
use crate::sjon::{self, Node};

/// `document`, which compiles to `stated`, changed so that it has the settings and the rate of `wanted`.
pub fn restate(document: &str, stated: &Forms, wanted: &Forms) -> String {
    let document = with_settings(document, &stated.settings, wanted);
    if stated.timeline == wanted.timeline { document } else { with_timeline(&document, wanted) }
}

/// What becomes of a `uniform` form. It is changed where it is, unless its setting has moved to the end, as one that
/// overlaps another does, since the later value wins. Then it is removed, and added again there.
enum Change<'a> {
    Keep,
    Set(&'a Setting),
    Remove,
}

fn with_settings(document: &str, stated: &[Setting], forms: &Forms) -> String {
    let is_same = |a: &Setting, b: &Setting| a.name == b.name && a.value == b.value && a.stops == b.stops;
    let written = forms_called("uniform", document);
    // The settings of keyed cameras come first, and have no forms.
    let written_names: HashSet<_> = written.iter().map(name).collect();
    let pairs = stated.iter().zip(&forms.settings);
    let generated = pairs
        .take_while(|(old, new)| old == new && old.is_keyed() && !written_names.contains(&*old.name))
        .count();
    let mut stated = &stated[generated..];
    let mut wanted = &forms.settings[generated..];
    let wanted_names: HashSet<_> = wanted.iter().map(|setting| &setting.name).collect();
    let mut changes = Vec::new();
    let mut changed_names = HashSet::new();
    for form in &written {
        // A control that no shader reads has a form, but no setting.
        let Some((old, rest)) = stated.split_first().filter(|(old, _)| old.name == name(form)) else {
            changes.push(Change::Keep);
            continue;
        };
        stated = rest;
        let change = match wanted.split_first() {
            Some((new, rest)) if new.name == old.name => {
                wanted = rest;
                if is_same(old, new) { Change::Keep } else { Change::Set(new) }
            }
            _ if wanted_names.contains(&old.name) => Change::Remove,
            // `--set` removes no name, so the release that packed the file made no setting of this form.
            _ => Change::Keep,
        };
        if !matches!(change, Change::Keep) {
            changed_names.insert(&*old.name);
        }
        changes.push(change);
    }

    let document =
        repeats::write_out(document, |_, copy| head(copy) == "uniform" && changed_names.contains(name(copy)));
    let mut edits = Vec::new();
    for (form, change) in forms_called("uniform", &document).iter().zip(changes) {
        match change {
            Change::Keep => {}
            Change::Set(setting) => edits.extend(restate_value(form, setting, forms)),
            Change::Remove => edits.push((form.span.range(), String::new())),
        }
    }
    let mut document = replace(&document, edits);
    // The remaining `stated` settings come from initialisers in GLSL. If the remaining `wanted` ones are a subsequence
    // of them, nothing was set: an earlier release may have stored only some. Otherwise they are written as forms,
    // which override the initialisers.
    let mut initialisers = stated.iter();
    if !wanted.iter().all(|new| initialisers.any(|old| is_same(old, new))) {
        wanted.iter().for_each(|setting| append(&mut document, excerpt("uniform", setting, forms)));
    }
    document
}

/// `document`, changed so that it gives the uniforms of its layers the values that the linked `forms` have.
/// `overrides` are the settings among those that the pieces do not have themselves.
pub fn with_overrides(document: &str, overrides: &[Setting], forms: &Forms) -> String {
    let is_override = |form: &Node| head(form) == "uniform" && forms.layer_of_uniform(name(form)).is_some();
    let document = repeats::write_out(document, |_, copy| is_override(copy));
    let mut edits = Vec::new();
    let mut restated = HashSet::new();
    for form in forms_called("uniform", &document).iter().filter(|form| is_override(form)) {
        match forms.controls().find(|control| control.name == name(form)) {
            Some(control) => {
                restated.insert(&control.name);
                edits.extend(restate_value(form, control, forms));
            }
            None if overrides.iter().any(|it| it.is_keyed() && it.name == name(form)) => {}
            None => edits.push((form.span.range(), String::new())),
        }
    }
    let mut document = replace(&document, edits);
    // A control that the document does not state is the piece's own, and only its value has been set.
    for setting in overrides.iter().filter(|setting| !setting.is_keyed() && !restated.contains(&setting.name))
    {
        append(&mut document, excerpt("uniform", &Setting::plain(&setting.name, &setting.value), forms));
    }
    document
}

fn with_timeline(document: &str, forms: &Forms) -> String {
    let mut document = repeats::write_out(document, |_, copy| head(copy) == "timeline");
    let wanted = excerpt::<Timeline>("timeline", &forms.timeline, forms);
    match forms_called("timeline", &document).first() {
        Some(form) => document = replace(&document, vec![restate_key(form, "fps", wanted)]),
        None => append(&mut document, wanted),
    }
    document
}

/// The top-level forms that have this head, with one for each copy that a `repeat` makes.
fn forms_called(wanted: &str, document: &str) -> Vec<Node> {
    let mut forms = unroll(&sjon::parse(document).nodes);
    forms.retain(|form| head(form) == wanted);
    forms
}

/// The edits that give a `uniform` form the value of `setting`. Setting a value drops the keys, which are its children.
fn restate_value(written: &Node, setting: &Setting, forms: &Forms) -> Vec<(std::ops::Range<usize>, String)> {
    let keys = written.form().into_iter().flat_map(|form| form.children()).filter(|_| !setting.is_keyed());
    let wanted = excerpt("uniform", setting, forms);
    let stated = |key| written.form().and_then(|form| form.value(key));
    let mut edits = vec![match (stated("value"), stated("name"), wanted.value("value")) {
        // A button need not state its value.
        (None, Some(name), Some(value)) => {
            let end = name.span.range().end;
            (end..end, format!(" :value {}", print_value(value.kind.clone())))
        }
        _ => restate_key(written, "value", wanted),
    }];
    edits.extend(keys.map(|key| (key.span.range(), String::new())));
    edits
}

/// The edit that gives `written` the value that `wanted` has for `key`. If either lacks it, the form is replaced.
fn restate_key(written: &Node, key: &str, wanted: sjon::Form) -> (std::ops::Range<usize>, String) {
    match (written.form().and_then(|form| form.value(key)), wanted.value(key)) {
        (Some(old), Some(new)) => (old.span.range(), print_value(new.kind.clone())),
        _ => (written.span.range(), print_value(sjon::Kind::Form(wanted.into()))),
    }
}

fn append(document: &mut String, form: sjon::Form) {
    document.extend(["\n", &print_value(sjon::Kind::Form(form.into())), "\n"]);
}
