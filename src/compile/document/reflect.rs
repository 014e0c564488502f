//! Joins the program's pipelines and groups to what their shaders declare.

use std::collections::HashSet;

use super::Document;
use crate::diagnostic::Span;
use crate::program::{
    Bound, ComputePipeline, Entry, Group, GroupSource, Id, Programmable, Shader, ShaderStage,
};
use crate::wgsl::{self, EntryPoint, Variable};

/// A variable that a pipeline uses.
#[derive(Clone, Copy)]
pub struct Used<'d> {
    pub shader: Id<Shader>,
    pub stage: ShaderStage,
    pub variable: &'d Variable,
}

/// A variable, and the entry that supplies it.
#[derive(Clone, Copy)]
pub struct Supplied<'d> {
    pub used: Used<'d>,
    pub group: Id<Group>,
    /// The position of `entry` in its group.
    pub position: usize,
    pub entry: &'d Entry,
}

/// Call these only for forms that are valid.
impl Document<'_> {
    pub fn entry_point(&self, kind: ShaderStage, stage: &dyn Programmable) -> Option<&EntryPoint> {
        let (shader, name, _) = stage.parts();
        let module = &self.shaders.get(&shader)?.module;
        module.entry_points.get(module.entry_index(kind.into(), name)?)
    }

    /// The workgroup size of a pipeline, with its constants applied.
    pub fn workgroup_size(&self, pipeline: &ComputePipeline) -> Result<[u32; 3], String> {
        let (shader, name, constants) = pipeline.compute.parts();
        let module = &self.shaders[&shader].module;
        let constants: Vec<_> =
            constants.iter().map(|constant| (constant.name.as_str(), constant.value)).collect();
        module.workgroup_size(module.entry_index(wgsl::Stage::Compute, name).unwrap_or_default(), &constants)
    }

    /// Where the author wrote a span of a shader's text.
    pub fn locate(&self, shader: Id<Shader>, span: Span) -> Span {
        self.shaders[&shader].code.locate(&self.sources, span)
    }

    pub fn variables(&self, pipeline: GroupSource) -> Vec<Used<'_>> {
        let mut used = Vec::new();
        for (stage, form) in self.forms.stages(pipeline) {
            let shader = form.parts().0;
            let indices =
                self.entry_point(stage, form).iter().flat_map(|entry| &entry.variables).collect::<Vec<_>>();
            let variables = indices.into_iter().map(|index| &self.shaders[&shader].module.variables[*index]);
            used.extend(variables.map(|variable| Used { shader, stage, variable }));
        }
        used
    }

    /// How many groups a pipeline has.
    pub fn group_count(&self, pipeline: GroupSource) -> usize {
        let used = || self.variables(pipeline).iter().map(|used| used.variable.group as usize + 1).max();
        self.forms.explicit_layouts(pipeline).map_or_else(|| used().unwrap_or(0), <[_]>::len)
    }

    /// What `group` supplies to `pipeline` when it is in `slot`.
    pub fn supplied(&self, pipeline: GroupSource, slot: u32, group: Id<Group>) -> Vec<Supplied<'_>> {
        let entries = &self.forms[group].entries;
        let supply = |used: Used<'_>| entries.iter().position(|entry| entry.binding == used.variable.binding);
        let in_slot = self.variables(pipeline).into_iter().filter(|used| used.variable.group == slot);
        in_slot
            .filter_map(|used| {
                supply(used).map(|position| Supplied { used, group, position, entry: &entries[position] })
            })
            .collect()
    }

    /// Every pair of a variable and the entry that is bound to it: under each group's own pipeline, and in each pass.
    pub fn all_supplied(&self) -> Vec<Supplied<'_>> {
        let own = self.forms.groups.entries().map(|(id, group)| (group.layout, group.group, id));
        let bound = self.forms.bound_groups().flat_map(|Bound { pipeline, groups, .. }| {
            (0..).zip(groups).map(move |(slot, group)| (pipeline, slot, *group))
        });
        let mut seen = HashSet::new();
        let distinct = own.chain(bound).filter(|binding| seen.insert(*binding));
        distinct.flat_map(|(pipeline, slot, group)| self.supplied(pipeline, slot, group)).collect()
    }
}
