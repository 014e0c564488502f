//! Works out which uniforms can be set by name, and checks their starting values.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::controls;
use crate::compile::assets::pieces::Piece;
use crate::compile::document::Document;
use crate::compile::document::reflect::Used;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::one_of;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{
    Action, Buffer, BufferUsage, Forms, Id, Numbers, Overwrites, Resource, Setting, Uniform,
};
use crate::wgsl::{self, Class, Element, Leaf};

pub fn resolve(document: &mut Document<'_>, settings: Vec<(Setting, Place<'_>)>, log: &mut Log) {
    let overwrites = document.forms.overwrites();
    let controls: Vec<_> = settings.iter().filter(|(setting, _)| setting.is_control()).collect();
    if let Some((_, at)) = controls.get(limits::CONTROLS) {
        return log.push(at.error(format!("the document passes the limit of {} controls", limits::CONTROLS)));
    }
    let controls = controls.iter().map(|(setting, _)| setting.name.as_str()).collect();
    let (settable, fixed) = offered(document, &overwrites, &controls, log)
        .into_iter()
        .partition::<Vec<_>, _>(|uniform| document.forms[uniform.buffer].usage.has(BufferUsage::CopyDst));
    document.forms.uniforms = settable;
    name_after_keywords(&mut document.forms.uniforms, &settings);
    document.forms.mark_repeated_uniforms();

    let f16_names = f16_names(document);
    let forms = &mut document.forms;
    // For each name, the latest of its settings and where that names it.
    let mut stated = HashMap::<String, (usize, Place<'_>)>::new();
    for (mut setting, at) in settings {
        if log.is_full() {
            break;
        }
        controls::check(&mut setting, at, log);
        let name_at = at.value("name");
        if f16_names.contains(&setting.name) {
            let error = name_at.error(format!("`{}` is of type `f16`, which cannot be set", setting.name));
            log.push(error.hint("declare it with `f32`, and convert it where it is used"));
            continue;
        }
        let Some(uniform) = forms.find_uniform(&setting.name) else {
            log.push(unknown(forms, &document.pieces, &fixed, &setting, name_at));
            continue;
        };
        controls::fit_to_type(&mut setting, &uniform);
        let waste = setting.waste(forms, &overwrites);
        log.extend(waste.map(|(problem, hint)| name_at.warning(problem).hint(hint)));
        if let Some((index, first)) = stated.insert(setting.name.clone(), (forms.settings.len(), name_at)) {
            log.extend(stated_twice((&forms.settings[index], first), (&setting, name_at)));
        }
        forms.settings.push(setting);
    }
}

/// WGSL cannot have a member called `type`, so a shader calls it `type_`. A `uniform` form may still call it `type`, and
/// that is then its name.
fn name_after_keywords(uniforms: &mut [Uniform], settings: &[(Setting, Place<'_>)]) {
    let stated: HashSet<_> = settings.iter().map(|(setting, _)| setting.name.as_str()).collect();
    for uniform in uniforms.iter_mut() {
        let is_meant = |word: &str| stated.contains(word) && wgsl::member_for(word) != word;
        if uniform.name.strip_suffix('_').is_some_and(is_meant) {
            uniform.name.pop();
        }
    }
    uniforms.sort_by(|a, b| a.name.cmp(&b.name));
}

/// The names of the leaves that hold `f16`.
fn f16_names(document: &Document<'_>) -> HashSet<String> {
    let variables = document.shaders.values().flat_map(|shader| &shader.module.variables);
    let leaves = variables.flat_map(|variable| match &variable.resource {
        wgsl::Resource::Buffer { leaves, .. } => &leaves[..],
        _ => &[],
    });
    leaves.filter(|leaf| leaf.element == Element::Halves).map(|leaf| leaf.name.clone()).collect()
}

/// The diagnostic for a name that has two `uniform` forms.
fn stated_twice(first: (&Setting, Place<'_>), second: (&Setting, Place<'_>)) -> Option<Diagnostic> {
    let (first, first_at) = first;
    let (second, second_at) = second;
    if let Some(problem) = clash(first, second) {
        let error = second_at.error(problem);
        return Some(error.label(first_at.span(), "it is also here").hint("merge the two forms"));
    }
    (first.value.len() <= second.value.len())
        .then(|| first_at.warning("this value has no effect").label(second_at.span(), "this replaces it"))
}

/// What is wrong with two settings of one name, if either is a control or has keys.
pub fn clash(first: &Setting, second: &Setting) -> Option<String> {
    let is_keyed = first.is_keyed() || second.is_keyed();
    let what = if is_keyed { "keyed uniform" } else { "control" };
    (is_keyed || first.is_control() || second.is_control())
        .then(|| format!("the {what} `{}` is stated twice", second.name))
}

/// The diagnostic for a setting whose name cannot be set. `fixed` are the uniforms that nothing can write.
fn unknown(
    forms: &Forms,
    pieces: &[Piece],
    fixed: &[Uniform],
    setting: &Setting,
    at: Place<'_>,
) -> Diagnostic {
    let name = &setting.name;
    if let Some(uniform) = fixed.iter().find(|uniform| uniform.name == *name) {
        let buffer = forms.describe(uniform.buffer);
        return at
            .error(format!("`{name}` cannot be set, because {buffer} lacks the usage `copy-dst`"))
            .hint("add `copy-dst` to its `:usage`");
    }
    let known = forms.uniform_names();
    let member = name.split_once('.').map_or(name.as_str(), |(_, member)| member);
    let diagnostic = if setting.is_control() || setting.is_keyed() {
        // Commenting out the last use of a control should not stop the piece from playing.
        let hint = format!(
            "in WGSL, read it in a pass as `params.{member}` or make it a member of a `var<uniform>`; \
             in GLSL, declare and read a `uniform` of that name"
        );
        let what = if setting.is_control() { "control" } else { "keyed uniform" };
        at.warning(format!("no shader reads the {what} `{name}`, so it is left out")).hint(hint)
    } else {
        at.error(format!("no uniform is called `{name}`")).hint(if known.is_empty() {
            "a uniform is a member of a `var<uniform>` that a shader uses; there is none".into()
        } else {
            format!("name a member without its variable: {}", one_of(&known))
        })
    };
    let has_it = |(_, piece): &(_, &Piece)| piece.program.forms().find_uniform(name).is_some();
    match forms.layers.iter().zip(pieces).find(has_it) {
        Some((layer, _)) => diagnostic.meant(name, &format!("{}.{name}", layer.name)),
        None => diagnostic.suggest(member, &known),
    }
}

/// Each leaf of each bound buffer variable, in order of name.
///
/// Modules that have a name in common share it, so it is listed once for each of their buffers. But a later
/// variable takes the name from an earlier one that is in the same module, or that has contents of its own
/// and is no control. A variable that cannot be set never takes the name from one that can.
fn offered(
    document: &Document<'_>,
    overwrites: &Overwrites,
    controls: &HashSet<&str>,
    log: &mut Log,
) -> Vec<Uniform> {
    let forms = &document.forms;
    let can_set = |uniform: &Uniform| {
        forms[uniform.buffer].usage.has(BufferUsage::CopyDst) && !overwrites.covers(uniform)
    };
    let has_own_contents = |uniform: &Uniform, used: Used<'_>| {
        let is_storage = matches!(used.variable.resource, wgsl::Resource::Buffer { storage: true, .. });
        is_storage || forms[uniform.buffer].data.is_some() || forms[uniform.buffer].file.is_some()
    };
    let mut offered = BTreeMap::<String, Vec<(Uniform, Used<'_>)>>::new();
    for (uniform, used) in leaves(document) {
        let places = offered.entry(uniform.name.clone()).or_default();
        if let Some((earlier, other)) = places.pop() {
            if can_set(&earlier) && !can_set(&uniform) {
                places.push((earlier, other));
                continue;
            }
            if can_set(&earlier) && earlier.buffer != uniform.buffer && other.shader != used.shader {
                if controls.contains(uniform.name.as_str()) || !has_own_contents(&earlier, other) {
                    places.push((earlier, other));
                } else if log.wants_warnings() {
                    log.push(shadowed(document, &uniform.name, other, used));
                }
            }
        }
        places.push((uniform, used));
    }
    let distinct = |places: Vec<(Uniform, Used<'_>)>| {
        let mut seen = HashSet::new();
        let uniforms = places.into_iter().map(|(uniform, _)| uniform);
        uniforms.filter(|uniform| seen.insert((uniform.buffer, uniform.offset))).collect::<Vec<_>>()
    };
    offered.into_values().flat_map(distinct).collect()
}

fn shadowed(document: &Document<'_>, name: &str, earlier: Used<'_>, later: Used<'_>) -> Diagnostic {
    let span = |used: Used<'_>| document.locate(used.shader, used.variable.span);
    let message = format!("two modules have a uniform called `{name}`, and setting it reaches only this one");
    Diagnostic::warning(span(later), message)
        .label(span(earlier), "the other is in here")
        .hint("rename one of the members, or bind the same buffer to both")
}

/// The leaves of the bound buffer variables, by module and then by binding.
/// A buffer that receives a sound's samples is left out.
fn leaves<'d>(document: &'d Document<'_>) -> Vec<(Uniform, Used<'d>)> {
    let mut variables = BTreeMap::new();
    for supplied in document.all_supplied() {
        let shader = supplied.used.shader;
        let variable = supplied.used.variable;
        variables.insert((shader.index(), variable.group, variable.binding, variable.span), supplied);
    }
    let audio_buffers = document.forms.actions().filter_map(|action| match action {
        Action::CopySamples(copy) => Some(copy.buffer),
        _ => None,
    });
    let audio_buffers: HashSet<_> = audio_buffers.collect();
    let mut all = Vec::new();
    for supplied in variables.into_values() {
        let used = supplied.used;
        let entry = supplied.entry;
        if let (wgsl::Resource::Buffer { leaves, .. }, Resource::Buffer(buffer)) =
            (&used.variable.resource, entry.resource)
            && !audio_buffers.contains(&buffer)
        {
            all.extend(leaves.iter().filter_map(|leaf| Some((uniform(leaf, buffer, entry.offset)?, used))));
        }
    }
    all
}

/// `None` if the leaf cannot be set.
pub fn uniform(leaf: &Leaf, buffer: Id<Buffer>, base: u32) -> Option<Uniform> {
    let (layout, width) = match leaf.element {
        Element::Numbers(Class::Float, width) => (Numbers::F32, width),
        Element::Numbers(Class::Sint, width) => (Numbers::I32, width),
        Element::Numbers(Class::Uint, width) => (Numbers::U32, width),
        Element::Mat3 => (Numbers::Mat3, 9),
        Element::Mat4 => (Numbers::Mat4, 16),
        Element::Halves => return None,
    };
    let (length, stride) = leaf.array.unwrap_or_default();
    let name = leaf.name.clone();
    let offset = base + leaf.offset;
    let ends = |ranges: &[Range<u32>]| ranges.iter().map(|range| [range.start, range.end]).collect();
    let integers = ends(&leaf.integers);
    let run = leaf.run;
    let padding = ends(&leaf.padding);
    Some(Uniform {
        name,
        buffer,
        offset,
        layout,
        width,
        length,
        stride,
        repeats: false,
        integers,
        run,
        padding,
    })
}
