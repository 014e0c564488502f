//! Warns of a uniform that a shader reads and that nothing sets, since it stays zero.

use std::collections::{HashMap, HashSet};

use crate::compile::derive::uniforms;
use crate::compile::document::Document;
use crate::compile::document::reflect::Supplied;
use crate::compile::messages::log::Log;
use crate::diagnostic::Diagnostic;
use crate::program::{BufferUsage, Forms, Resource, Written};
use crate::wgsl::{self, Needs};

pub fn lint(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let forms = &document.forms;
    // A document with no frame is unfinished.
    if forms.frames.is_empty() {
        return;
    }
    let written = written(forms, supplied);
    let mut needs = HashMap::new();
    let mut seen = HashSet::new();
    let mut reported = HashSet::new();
    for &Supplied { used, entry, .. } in supplied {
        let variable = used.variable;
        let code = &document.shaders[&used.shader].code;
        let (wgsl::Resource::Buffer { storage: false, leaves, .. }, Resource::Buffer(buffer)) =
            (&variable.resource, entry.resource)
        else {
            continue;
        };
        // The GLSL translator knows which of its uniforms are read, and by what names.
        if code.is_translated() || !seen.insert((used.shader, variable.span, buffer, entry.offset)) {
            continue;
        }
        for leaf in leaves {
            let uniform = uniforms::uniform(leaf, buffer, entry.offset);
            let start = u64::from(entry.offset) + u64::from(leaf.offset);
            if written.touches(buffer, uniform.as_ref().map_or(start..start + 1, |it| it.range())) {
                continue;
            }
            let members = &needs.entry(used.shader).or_insert_with(|| Needs::of(&code.text)).members;
            let last = leaf.name.rsplit('.').next().unwrap_or_default();
            let read = members.get(last).copied().or((leaf.name == variable.name).then_some(variable.span));
            let Some(read) = read else { continue };
            if !log.wants_warnings() || !reported.insert(&leaf.name) {
                continue;
            }
            let name = &leaf.name;
            let hint = if uniform.is_some() && forms[buffer].usage.has(BufferUsage::CopyDst) {
                format!(
                    "give it a value with `--set`, or with `(uniform :name {name} :value […])` in a document"
                )
            } else {
                format!("give {} `:data`, or fill it with a `write-buffer`", forms.describe(buffer))
            };
            let message = format!("nothing gives the uniform `{name}` a value, so it is zero");
            let warning = Diagnostic::warning(document.locate(used.shader, read), message);
            log.push(warning.unset_uniform(name).hint(hint));
        }
    }
}

/// The bytes that a queue, a sequence's counter, a starting value, a buffer's own contents or a shader may fill.
fn written(forms: &Forms, supplied: &[Supplied<'_>]) -> Written {
    let by_queues = forms.actions().filter_map(|action| forms.buffer_written(action));
    let by_counters = forms.sequences.iter().filter_map(|sequence| {
        let start = u64::from(sequence.counter_offset);
        Some((sequence.counter?, start..start + 4))
    });
    let places = forms.settings.iter().flat_map(|setting| forms.places_of(&setting.name));
    let by_settings = places.map(|place| (place.buffer, place.range()));
    let with_contents =
        forms.buffers.ids().filter(|&id| forms[id].data.is_some() || forms[id].file.is_some());
    let by_shaders = supplied.iter().filter_map(|it| match it.entry.resource {
        Resource::Buffer(buffer) if it.used.variable.resource.is_writable() => Some(buffer),
        _ => None,
    });
    let whole = with_contents.chain(by_shaders).map(|buffer| (buffer, 0..u64::MAX));
    Written::new(by_queues.chain(by_counters).chain(by_settings).chain(whole))
}
