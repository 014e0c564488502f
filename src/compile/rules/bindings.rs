//! Rules for bind groups: that their entries are those of their layout, and that passes bind enough.

use std::collections::{BTreeMap, HashMap};

use super::Rules;
use super::variables::entry_key;
use crate::compile::derive::filtering::is_filterable;
use crate::compile::document::reflect::Used;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::{count, one_of};
use crate::diagnostic::Diagnostic;
use crate::program::schema::Choice;
use crate::program::{Bound, Entry, Group, GroupLayout, GroupSource, Id, Resource, Size, TextureFormat};

impl<'a> Rules<'_, 'a> {
    pub fn group(&mut self, id: Id<Group>, at: Place<'a>) {
        let group = &self.forms[id];
        let mut seen = HashMap::new();
        let before = self.log.failures();
        for (entry, at) in group.entries.iter().zip(at.children("entry")) {
            if let Some(first) = seen.insert(entry.binding, at.span()) {
                let error = at.error(format!("this group has two entries for binding {}", entry.binding));
                return self.report(error.label(first, "the first is here"));
            }
            self.slice(entry, at);
        }
        if matches!(group.layout, GroupSource::Layout(_)) && group.group != 0 {
            let warning =
                at.value("group").warning("`:group` has no effect when `:layout` is a `bind-group-layout`");
            self.report(warning.hint("a group's slot is its position in the pass's `:bind-groups`"));
        }
        if self.log.failures() == before {
            self.fits(id, group.layout, group.group, None);
        }
    }

    fn slice(&mut self, entry: &Entry, at: Place<'_>) {
        let is_pooled = match entry.resource {
            Resource::Buffer(buffer) => self.forms[buffer].pool > 1,
            Resource::Texture(texture) => self.forms[texture].pool > 1,
            Resource::View(_) | Resource::Sampler(_) => false,
        };
        if !is_pooled {
            let warnings = at.ignored(&["ping-pong"], "here: what it binds has no `:pool`");
            self.log.extend(
                warnings.map(|warning| warning.hint("give the buffer or texture `:pool 2`, or remove this")),
            );
        }
        if entry.previous
            && !self.forms.bound_texture(entry.resource).is_some_and(|id| self.forms[id].feedback)
        {
            let error = at.value("previous").error("what this entry binds has no previous picture");
            self.report(error.hint("`:previous` is for a texture with `:feedback true`, or a view of one"));
        }
        let Resource::Buffer(id) = entry.resource else {
            for key in ["offset", "size"].into_iter().filter(|key| at.has(key)) {
                self.report(
                    Diagnostic::error(at.key(key), format!("`:{key}` is only for an entry with `:buffer`"))
                        .hint("remove it"),
                );
            }
            return;
        };
        let size = self.forms[id].length(Size::DEFAULT);
        let buffer = self.forms.describe(id);
        let end = u64::from(entry.offset) + u64::from(entry.size);
        let error = match (entry.offset, entry.size) {
            (offset @ 1.., 0) if u64::from(offset) >= size => at
                .value("offset")
                .error(format!("nothing is left at offset {offset} of {buffer}, which has {size} bytes")),
            (_, 1..) if end > size => {
                at.value("size").error(format!("this slice ends at byte {end} of {buffer}, which has {size}"))
            }
            _ => return,
        };
        self.report(error.label(self.declared(id, |at| at.value("size")), "its size"));
    }

    /// Checks a group against the layout that it is built on under `pipeline`, and against the variables
    /// of `slot`. `site` is where a pass binds it.
    fn fits(&mut self, id: Id<Group>, pipeline: GroupSource, slot: u32, site: Option<Place<'_>>) {
        let Some(at) = self.document.at(id) else { return };
        if !self.checked.insert((pipeline, slot, id)) {
            return;
        }
        let group = &self.forms[id];
        let source = group.layout_under(pipeline);
        let layout = self.forms.explicit_layout(group, pipeline);
        let groups = self.document.group_count(source);
        let mut errors = match layout {
            Some(layout) => self.match_explicit(group, at, layout),
            None if (group.group as usize) < groups || self.declares(source, group.group) => {
                self.match_auto(group, at, source)
            }
            None => {
                let name = self.forms.describe(source);
                let has = count(groups, "bind group");
                let error =
                    at.value("group").error(format!("{name} has {has}, so it has no group {}", group.group));
                vec![error.hint("`:group` is the `@group(…)` of the shader's variables, from 0")]
            }
        };
        if errors.is_empty() {
            errors.extend(self.filtered_norms(group, at, source));
        }
        if let Some(site) = site {
            let label = format!("bound here, under {}", self.forms.describe(pipeline));
            errors.iter_mut().for_each(|error| error.labels.push((site.span(), label.clone())));
        }
        if errors.is_empty() {
            self.document
                .supplied(pipeline, slot, id)
                .into_iter()
                .for_each(|supplied| self.variable(supplied, at));
        }
        self.log.extend(errors);
    }

    /// wgpu filters the 16-bit `unorm` and `snorm` formats, but WebGPU gives them only `unfilterable-float`.
    fn filtered_norms(&self, group: &Group, at: Place<'_>, source: GroupSource) -> Vec<Diagnostic> {
        use TextureFormat::{R16Snorm, R16Unorm, Rg16Snorm, Rg16Unorm, Rgba16Snorm, Rgba16Unorm};
        let refuse = |(entry, at): (&Entry, Place<'_>)| {
            let format = self.forms[self.forms.bound_texture(entry.resource)?].format;
            let is_norm =
                matches!(format, R16Unorm | R16Snorm | Rg16Unorm | Rg16Snorm | Rgba16Unorm | Rgba16Snorm);
            (is_norm && is_filterable(self.document, source, group, entry)).then(|| {
                let error = at.error(format!("WebGPU cannot filter a texture of format `{}`", format.word()));
                error.hint("use a 16-bit `float` format, or read it with `textureLoad`")
            })
        };
        group.entries.iter().zip(at.children("entry")).filter_map(refuse).collect()
    }

    /// The variables that a pipeline's modules declare, used or not.
    fn declarations(&self, pipeline: GroupSource) -> impl Iterator<Item = Used<'_>> {
        self.forms.stages(pipeline).into_iter().flat_map(|(stage, form)| {
            let shader = form.parts().0;
            self.document.shaders[&shader].module.variables.iter().map(move |variable| Used {
                shader,
                stage,
                variable,
            })
        })
    }

    fn declares(&self, pipeline: GroupSource, group: u32) -> bool {
        self.forms.explicit_layouts(pipeline).is_none()
            && self.declarations(pipeline).any(|used| used.variable.group == group)
    }

    fn match_explicit(&self, group: &Group, at: Place<'_>, id: Id<GroupLayout>) -> Vec<Diagnostic> {
        let layout = self.forms.describe(id);
        let mut wanted: BTreeMap<_, _> =
            self.forms[id].entries.iter().enumerate().map(|(i, entry)| (entry.binding, i)).collect();
        let surplus = group
            .entries
            .iter()
            .zip(at.children("entry"))
            .filter(|(entry, _)| wanted.remove(&entry.binding).is_none());
        let mut errors: Vec<_> = surplus
            .map(|(entry, at)| {
                at.error(format!("{layout} has no binding {}", entry.binding))
                    .label(self.declared(id, |at| at), "the layout")
            })
            .collect();
        errors.extend(wanted.into_iter().map(|(binding, position)| {
            at.error(format!("this group has no entry for binding {binding} of {layout}"))
                .label(self.declared(id, |at| at.nth("entry", position)), "the layout's entry")
                .hint(format!("add `(entry :binding {binding} …)`"))
        }));
        errors
    }

    fn match_auto(&self, group: &Group, at: Place<'_>, source: GroupSource) -> Vec<Diagnostic> {
        let pipeline = self.forms.describe(source);
        let number = group.group;
        let used = self.document.variables(source).into_iter().filter(|used| used.variable.group == number);
        let mut wanted: BTreeMap<_, _> = used.map(|used| (used.variable.binding, used)).collect();
        let surplus = group
            .entries
            .iter()
            .zip(at.children("entry"))
            .filter(|(entry, _)| wanted.remove(&entry.binding).is_none());
        let surplus: Vec<_> = surplus.collect();
        let mut errors = Vec::new();
        for (Entry { binding, .. }, at) in surplus {
            let same = |used: &Used<'_>| (used.variable.group, used.variable.binding) == (number, *binding);
            errors.push(match self.declarations(source).find(same) {
                Some(Used { shader, variable, .. }) => {
                    let name = &variable.name;
                    let declared = self.document.locate(shader, variable.span);
                    let message = format!(
                        "the shader of {pipeline} no longer uses `{name}`, \
                         so this entry for binding {binding} is refused"
                    );
                    let hint = format!(
                        "`:layout auto` has only the bindings that are used: remove the entry, \
                         or add `_ = {};` to the entry point",
                        reference(variable)
                    );
                    at.error(message)
                        .label(declared, "declared, but its entry points never use it")
                        .hint(hint)
                }
                None => {
                    let error =
                        at.error(format!("{pipeline} has nothing at `@group({number}) @binding({binding})`"));
                    // If a binding is also missing, this entry was meant for it.
                    match wanted.pop_first() {
                        Some((_, used)) if at.is_generated() => error
                            .label(
                                self.document.locate(used.shader, used.variable.span),
                                "its buffer is here",
                            )
                            .hint("an `init` binds its buffer at `@group(0) @binding(0)`, and nothing else"),
                        Some((meant, used)) => error
                            .hint(format!("did you mean `:binding {meant}`, for `{}`?", used.variable.name)),
                        None => error.hint("remove the entry"),
                    }
                }
            });
        }
        errors.extend(wanted.into_values().map(|used| {
            self.unsupplied(used, at, &format!("bind-group `{}` has no entry for it", group.name))
        }));
        errors
    }

    fn unsupplied(
        &self,
        Used { shader, variable, .. }: Used<'_>,
        culprit: Place<'_>,
        why: &str,
    ) -> Diagnostic {
        let name = &variable.name;
        let group = variable.group;
        let binding = variable.binding;
        let key = entry_key(variable);
        Diagnostic::error(
            self.document.locate(shader, variable.span),
            format!("no bind group supplies `{name}`"),
        )
        .label(culprit.span(), why)
        .hint(format!(
            "the group at position {group} of `:bind-groups` needs `(entry :binding {binding} :{key} …)`"
        ))
    }

    /// Checks the `:bind-groups` of a pass or bundle.
    pub fn bound_groups(&mut self, bound: Bound<'_>, at: Place<'_>) {
        let Bound { pipeline, groups, .. } = bound;
        let list = at.value("bind-groups");
        let before = self.log.failures();
        for (slot, &id) in groups.iter().enumerate() {
            let group = &self.forms[id];
            let site = list.item(slot);
            let is_misplaced =
                group.group as usize != slot && !matches!(group.layout, GroupSource::Layout(_));
            let bindings = |number| {
                let used = self
                    .document
                    .variables(pipeline)
                    .into_iter()
                    .filter(move |used| used.variable.group as usize == number);
                used.map(|used| used.variable.binding).collect::<std::collections::BTreeSet<_>>()
            };
            if is_misplaced
                && self.forms.explicit_layouts(pipeline).is_none()
                && bindings(slot) != bindings(group.group as usize)
            {
                let error = site.error(format!(
                    "`{}` is made for group {}, but is bound as group {slot}",
                    group.name, group.group
                ));
                let hint = "the position in `:bind-groups` is the shader's `@group(…)`, from 0";
                self.report(error.label(self.declared(id, |at| at.value("group")), "made here").hint(hint));
            } else {
                self.fits(id, pipeline, slot as u32, Some(site));
            }
        }
        if self.log.failures() > before {
            return;
        }
        self.dynamic_offsets(bound, at);
        self.aliases(bound, list);
        let has_entry = |used: &Used<'_>| {
            let group = groups.get(used.variable.group as usize);
            group.is_some_and(|group| {
                self.forms[*group].entries.iter().any(|entry| entry.binding == used.variable.binding)
            })
        };
        let missing: Vec<_> =
            self.document.variables(pipeline).into_iter().filter(|used| !has_entry(used)).collect();
        // One message for a whole group that is not bound.
        if let Some(used) = missing.first() {
            let candidates = self
                .forms
                .groups
                .iter()
                .filter(|group| group.layout == pipeline && group.group == used.variable.group);
            let mut error =
                self.unsupplied(*used, list, &format!("this binds {}", count(groups.len(), "group")));
            let names: Vec<_> = candidates.map(|group| &group.name).collect();
            if !names.is_empty() && groups.len() <= used.variable.group as usize {
                error = error.hint(format!("list {} in `:bind-groups`", one_of(names)));
            }
            self.report(error);
        }
    }
}

/// How WGSL refers to a variable without reading it.
fn reference(variable: &crate::wgsl::Variable) -> String {
    match variable.resource {
        crate::wgsl::Resource::Buffer { .. } => format!("&{}", variable.name),
        _ => variable.name.clone(),
    }
}
