//! Warnings about a document that is valid, but probably not what its author meant.

use std::collections::{HashMap, HashSet};

use crate::compile::document::Document;
use crate::compile::document::reflect::{Supplied, Used};
use crate::compile::expr::Constants;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::read::top::Top;
use crate::compile::surface::Head;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::program::schema::{Schema, Value};
use crate::program::{FormId, Kind, Limits, Resource};
use crate::webgpu::feature_name;
use crate::wgsl;

pub fn lint(document: &Document<'_>, written: &[Top<'_>], constants: &Constants, log: &mut Log) {
    log.set_default_code(ErrorCode::Unused);
    unused(document, written, constants, log);
    log.set_default_code(ErrorCode::Portability);
    portability(document, written, log);
    log.set_default_code(ErrorCode::Suspicious);
    super::blanks::lint(document, log);
    super::scenes::lint(document, log);
    let supplied = document.all_supplied();
    shared_buffers(document, &supplied, log);
    super::vertices::lint(document, &supplied, log);
    pools_that_never_swap(document, &supplied, log);
    super::unset::lint(document, &supplied, log);
}

fn unused(document: &Document<'_>, written: &[Top<'_>], constants: &Constants, log: &mut Log) {
    let forms = &document.forms;
    if forms.frames.is_empty() {
        return;
    }
    let used: HashSet<_> = document.origins.values().flat_map(|origin| &origin.references).collect();
    // Only the form at the top of an unused chain is reported.
    for id in forms
        .ids()
        .filter(|id| !matches!(id.kind, Kind::Frame | Kind::Track | Kind::Layer) && !used.contains(id))
    {
        let is_step = matches!(id.kind, Kind::Queue | Kind::RenderPass | Kind::ComputePass | Kind::Sequence);
        // Of generated forms, only the pass of an `init` has a name that the author wrote.
        let is_named = |at: Place<'_>| !at.is_generated() || is_step && at.value("name").span() != at.span();
        let Some(origin) = document.origins.get(&id).filter(|origin| is_named(origin.at)) else {
            continue;
        };
        let (name, at) = (forms.describe(id), origin.at.value("name"));
        log.push(match (is_step, origin.at.is_generated()) {
            (true, true) => at
                .warning(format!("init `{}` never runs", forms.name(id)))
                .hint("list it in the frame's `:init`"),
            (true, false) => {
                at.warning(format!("{name} never runs")).hint("list it in the frame's `:perform`")
            }
            (false, _) => at
                .warning(format!("nothing uses {name}"))
                .hint("remove it, or refer to it where it is meant to be used"),
        });
    }
    let idle: HashSet<_> = constants.unused().collect();
    for at in written.iter().filter(|top| top.head == Head::Define).map(|top| top.at.value("name")) {
        if let Some(name) = at.0.symbol().filter(|name| idle.contains(name)) {
            let hint = "a constant does not reach WGSL; for that, declare an `override` and set it with `(constant …)`";
            log.push(at.warning(format!("nothing uses the constant `{name}`")).hint(hint));
        }
    }
}

fn portability(document: &Document<'_>, written: &[Top<'_>], log: &mut Log) {
    const HINT: &str = "the picture will not play for them; do without it to reach everyone";
    let mut reported = wgpu::Features::empty();
    for (form, feature) in document.forms.optional_features() {
        // The language promises that a pass's picture can be filtered, whatever its format.
        let is_promised = |at: &Place<'_>| at.is_generated() && feature == wgpu::Features::FLOAT32_FILTERABLE;
        if let Some(at) = document.at(form).filter(|at| !reported.contains(feature) && !is_promised(at)) {
            reported |= feature;
            let message = format!(
                "this needs the optional feature `{}`, which some viewers' GPUs lack",
                feature_name(feature)
            );
            log.push(at.warning(message).hint(HINT));
        }
    }
    let Some(at) = written.iter().find(|top| top.head == Head::Limits).map(|top| top.at) else { return };
    let stated: Vec<_> = document.forms.limits.to_value().into_parts().collect();
    for (index, field) in
        Limits::TYPE.fields().iter().enumerate().filter(|(index, _)| stated[*index] != Value::Absent)
    {
        let alone =
            (0..=index).map(|other| if other == index { stated[index].clone() } else { Value::Absent });
        let key = field.key();
        if Limits::from_value(Value::Form(alone.collect())).required() != Limits::blank().required() {
            let message =
                format!("`:{key}` asks for more than WebGPU guarantees, and some viewers' GPUs will lack it");
            log.push(Diagnostic::warning(at.key(&key), message).hint(HINT));
        }
    }
}

fn declared(document: &Document<'_>, used: Used<'_>) -> Span {
    document.locate(used.shader, used.variable.span)
}

/// The offset and type of each of a struct's members, and its stride if it is in an array.
type StructLayout = (Vec<(u32, wgsl::Element)>, Option<u32>);

/// The layout of the struct that a variable is, or is an array of, without its names.
fn layout(variable: &wgsl::Variable) -> Option<StructLayout> {
    let wgsl::Resource::Buffer { leaves, element_stride, .. } = &variable.resource else { return None };
    let is_struct =
        !variable.type_name.starts_with("array<") && leaves.iter().all(|leaf| leaf.name != variable.name);
    is_struct
        .then(|| (leaves.iter().map(|leaf| (leaf.offset, leaf.element)).collect::<Vec<_>>(), *element_stride))
}

/// Warns where variables and buffers do not pair off one to one.
fn shared_buffers(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let mut buffers = HashMap::new();
    let mut structs = HashMap::new();
    let settable: HashSet<_> = document.forms.uniforms.iter().map(|uniform| uniform.buffer).collect();
    for &Supplied { used, group, position, entry } in supplied {
        let (Resource::Buffer(buffer), Some(at)) = (entry.resource, document.at(group)) else { continue };
        let name = &used.variable.name;
        let at = at.nth("entry", position);
        let &mut (first, first_at) = buffers.entry((used.shader, name)).or_insert((buffer, at));

        let is_settable = settable.contains(&first) || settable.contains(&buffer);
        // A pass gives `fs` and `post` the inputs for their own sizes on purpose.
        if first != buffer && is_settable && !at.is_generated() {
            let warning = at.warning(format!("`{name}` gets different buffers from different bind groups"));
            let hint = "the passes draw as written, but setting a uniform by name reaches only the last of the buffers";
            log.push(warning.label(first_at.span(), "another is bound here").hint(hint));
        }
        let Some(ours) = layout(used.variable) else { continue };
        let (other, theirs) = structs.entry((buffer, entry.offset)).or_insert((used, ours.clone()));
        // A shader may declare only the first members of a buffer that sugar fills, such as a camera.
        let is_start = || {
            let is_generated = document.at(buffer).is_some_and(Place::is_generated);
            is_generated && (theirs.0.starts_with(&ours.0) || ours.0.starts_with(&theirs.0))
        };
        if other.shader != used.shader && *theirs != ours && !is_start() && log.wants_warnings() {
            let message = format!("two modules see {} as different structs", document.forms.describe(buffer));
            log.push(
                Diagnostic::warning(declared(document, used), message)
                    .label(declared(document, *other), format!("here it is a `{}`", other.variable.type_name))
                    .hint("give both structs the same members, in the same order"),
            );
        }
    }
}

/// Warns of the only group that reads one copy of a pool and writes another, if it has no `:pool` to swap them.
fn pools_that_never_swap(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let forms = &document.forms;
    let access = |it: &Supplied<'_>| {
        let form: FormId = match it.entry.resource {
            Resource::Buffer(buffer) if forms[buffer].pool > 1 => buffer.into(),
            Resource::Texture(texture) if forms[texture].pool > 1 => texture.into(),
            _ => return None,
        };
        Some((form, it.group, it.used.variable.resource.is_writable()))
    };
    let accesses: HashSet<_> =
        supplied.iter().filter(|it| it.entry.ping_pong.is_some()).filter_map(access).collect();
    let mut pairings = HashMap::<_, Vec<_>>::new();
    for &(form, group, writes) in &accesses {
        if writes && accesses.contains(&(form, group, false)) {
            pairings.entry(form).or_default().push(group);
        }
    }
    let alone: HashSet<_> = pairings.values().filter(|groups| groups.len() == 1).flatten().collect();
    let still = forms.groups.entries().filter(|(id, group)| group.pool == 1 && alone.contains(id));
    log.extend(still.filter_map(|(id, _)| document.at(id)).filter(|at| !at.has("pool")).map(|at| {
        at.warning("this group has no `:pool`, so its `:ping-pong` entries never swap")
            .hint("give it the same `:pool` as what it binds, or `:pool 1` if they are meant to stay")
    }));
}
