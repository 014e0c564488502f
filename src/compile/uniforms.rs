//! Works out which uniforms can be set by name, and checks their starting values.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

use super::Document;
use super::log::Log;
use super::place::Place;
use super::words::one_of;
use crate::diagnostic::Diagnostic;
use crate::program::*;
use crate::wgsl::{self, Class, Element, Leaf};

pub fn resolve(document: &mut Document<'_>, settings: Vec<(Setting, Place<'_>)>, log: &mut Log) {
    let overwrites = document.forms.overwrites();
    let (settable, fixed) = offered(document, &overwrites, log)
        .into_values()
        .partition::<Vec<_>, _>(|uniform| document.forms[uniform.buffer].usage.has(BufferUsage::CopyDst));
    document.forms.uniforms = settable;
    let mut stated = BTreeMap::new();
    for (setting, at) in settings {
        let (name, name_at) = (&setting.name, at.value("name"));
        match document.forms.uniform(name) {
            Ok(uniform) => {
                log.extend(
                    setting
                        .waste(&uniform, &overwrites)
                        .map(|(problem, hint)| name_at.warning(problem).hint(hint)),
                );
                let earlier = stated.insert(name.clone(), (setting.value.len(), name_at));
                if let Some((_, first)) = earlier.filter(|(length, _)| *length <= setting.value.len()) {
                    log.push(
                        first.warning("this value has no effect").label(name_at.span(), "this replaces it"),
                    );
                }
            }
            Err(UnknownUniform { known, .. }) => {
                log.push(match fixed.iter().find(|uniform| uniform.name == *name) {
                    Some(uniform) => name_at
                        .error(format!(
                            "`{name}` cannot be set, because {} lacks the usage `copy-dst`",
                            document.forms.describe(uniform.buffer)
                        ))
                        .hint("add `copy-dst` to its `:usage`"),
                    None => {
                        let hint = match known.is_empty() {
                            true => {
                                "a uniform is a member of a `var<uniform>` that a shader uses; there is none"
                                    .into()
                            }
                            false => format!("name a member without its variable: {}", one_of(&known)),
                        };
                        let member = name.split_once('.').map_or(name.as_str(), |(_, member)| member);
                        name_at
                            .error(format!("no uniform is called `{name}`"))
                            .hint(hint)
                            .suggest(member, &known)
                    }
                })
            }
        }
        document.forms.settings.push(setting);
        if log.is_full() {
            break;
        }
    }
}

/// Each leaf of each bound buffer variable. A later module or binding takes a name from an earlier one,
/// unless the frame would overwrite it.
fn offered(document: &Document<'_>, overwrites: &Overwrites, log: &mut Log) -> BTreeMap<String, Uniform> {
    let mut variables = BTreeMap::new();
    for supplied in document.all_supplied() {
        let (shader, variable) = (supplied.used.shader, supplied.used.variable);
        variables.insert((shader.index(), variable.group, variable.binding, variable.span), supplied);
    }
    let mut offered = BTreeMap::new();
    for supplied in variables.into_values() {
        let (used, entry) = (supplied.used, supplied.entry);
        let (wgsl::Resource::Buffer { leaves, .. }, Resource::Buffer(buffer)) =
            (&used.variable.resource, entry.resource)
        else {
            continue;
        };
        let can_set = |uniform: &Uniform| {
            document.forms[uniform.buffer].usage.has(BufferUsage::CopyDst) && !overwrites.covers(uniform)
        };
        for uniform in leaves.iter().map(|leaf| uniform(leaf, buffer, entry.offset)) {
            match offered.entry(uniform.name.clone()) {
                Vacant(slot) => drop(slot.insert((uniform, used))),
                Occupied(mut slot) if can_set(&uniform) || !can_set(&slot.get().0) => {
                    let (earlier, other) = slot.insert((uniform, used));
                    let is_shadowed =
                        can_set(&earlier) && earlier.buffer != buffer && other.shader != used.shader;
                    if is_shadowed && log.wants_warnings() {
                        let message = format!(
                            "two modules have a uniform called `{}`, and setting it reaches only this one",
                            earlier.name
                        );
                        log.push(
                            Diagnostic::warning(document.locate(used.shader, used.variable.span), message)
                                .label(
                                    document.locate(other.shader, other.variable.span),
                                    "the other is in here",
                                )
                                .hint("rename one of the members, or bind the same buffer to both"),
                        );
                    }
                }
                Occupied(_) => {}
            }
        }
    }
    offered.into_iter().map(|(name, (uniform, _))| (name, uniform)).collect()
}

fn uniform(leaf: &Leaf, buffer: Id<Buffer>, base: u32) -> Uniform {
    let (layout, width) = match leaf.element {
        Element::Numbers(Class::Float, width) => (Numbers::F32, width),
        Element::Numbers(Class::Sint, width) => (Numbers::I32, width),
        Element::Numbers(Class::Uint, width) => (Numbers::U32, width),
        Element::Mat3 => (Numbers::Mat3, 9),
        Element::Mat4 => (Numbers::Mat4, 16),
    };
    let (length, stride) = leaf.array.unwrap_or_default();
    Uniform { name: leaf.name.clone(), buffer, offset: base + leaf.offset, layout, width, length, stride }
}
