//! `params`: the uniforms that no shader declares, as one struct that all passes share.

use std::collections::HashSet;

use super::model::Graph;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::surface::Head;
use crate::diagnostic::ErrorCode;
use crate::program::Kind;
use crate::wgsl::{Needs, is_identifier};

/// The most numbers in a member: those of a `vec4f`.
const WIDEST: usize = 4;

/// The name and the WGSL type of each member, in the order of the document. There is none unless a pass
/// mentions `params`.
pub fn members(graph: &Graph<'_>, written: &[Top<'_>], reader: &mut Reader<'_>) -> Vec<(String, String)> {
    let readers: Vec<_> = graph.scripts().filter(|script| script.needs.mentions("params")).collect();
    if readers.is_empty() {
        return Vec::new();
    }
    let mut declared: HashSet<_> = graph.scripts().flat_map(|script| script.needs.settable.clone()).collect();
    for module in written.iter().filter(|top| top.head == Head::Listed(Kind::Shader)) {
        declared.extend(
            reader.module_code(module.at).into_iter().flat_map(|code| Needs::of(&code.text).settable),
        );
    }
    let read: HashSet<_> = readers.iter().flat_map(|script| script.needs.selected("params")).collect();

    let mut members = Vec::new();
    let mut seen = HashSet::new();
    for at in written.iter().filter(|top| top.head == Head::Uniform).map(|top| top.at) {
        let name_at = at.value("name");
        let Some(name) = name_at.0.symbol().or(name_at.0.string()) else { continue };
        let member = name.replace('-', "_");
        let is_read = read.contains(member.as_str());
        if !is_read && declared.contains(name) || !seen.insert(name) {
            continue;
        }
        let width = at.value("value").0.vector().map_or(1, <[_]>::len);
        let error = if member != name || !is_identifier(name) {
            let instead = if is_identifier(&member) { member.clone() } else { format!("my_{member}") };
            let error =
                name_at.error(format!("WGSL does not allow `{name}` as the name of a member of `params`"));
            error.hint(format!("call it `{instead}`; `:label` can still show this name"))
        } else if width > WIDEST {
            let message = format!("a member of `params` has at most {WIDEST} numbers, and this has {width}");
            at.value("value").error(message).hint(format!(
                "declare it in the pass instead, as in `var<uniform> {name}: array<vec4f, {}>;`",
                width.div_ceil(WIDEST)
            ))
        } else {
            members.push((member, wgsl_type(width)));
            continue;
        };
        // One that no pass reads is reported later, as a uniform that does not exist.
        if is_read {
            reader.log.push(error.code(ErrorCode::Uniform));
            // A stand-in keeps the passes that read it from adding errors of their own.
            members.extend(is_identifier(&member).then(|| (member, wgsl_type(width.min(WIDEST)))));
        }
    }
    members
}

fn wgsl_type(width: usize) -> String {
    if width > 1 { format!("vec{width}f") } else { "f32".into() }
}
