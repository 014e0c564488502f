//! What the shaders say of the variables that they bind.

use std::collections::HashMap;

use crate::program::{Forms, GroupSource, Id, Shader, Table};
use crate::wgsl::{self, Module};

/// The analysis of each shader that is valid.
pub type Modules = Table<Shader, Option<Module>>;

/// The name of each variable that an entry point uses, by its group and binding.
type Used<'a> = HashMap<[u32; 2], &'a str>;

/// Needs a deep stack.
pub fn analyze(forms: &Forms) -> Modules {
    forms.shaders.map(|shader| wgsl::analyze(&shader.code).ok())
}

/// Lays out the valid shaders that are all on one line, as a minifier leaves them.
pub fn lay_out(forms: &mut Forms, modules: &Modules) {
    for (shader, module) in forms.shaders.iter_mut().zip(modules.iter()) {
        if module.is_some() && !shader.code.trim().contains('\n') {
            shader.code = format!("\n{}", wgsl::format(&shader.code));
        }
    }
}

/// The variables that each entry point uses.
pub struct Variables<'a>(HashMap<(Id<Shader>, &'a str), Used<'a>>);

impl<'a> Variables<'a> {
    pub fn new(modules: &'a Modules) -> Self {
        let mut entry_points = HashMap::new();
        for (shader, module) in modules.entries() {
            let Some(module) = module else { continue };
            for entry in &module.entry_points {
                let variables = entry.variables.iter().map(|index| &module.variables[*index]);
                let used = variables.map(|variable| ([variable.group, variable.binding], &*variable.name));
                entry_points.insert((shader, &*entry.name), used.collect());
            }
        }
        Self(entry_points)
    }

    /// Those of a pipeline's stages. `None` if a shader is invalid, or lacks the entry point.
    pub fn of<'b>(&'b self, forms: &'b Forms, pipeline: GroupSource) -> Option<Bindings<'b>> {
        let stages = forms.stages(pipeline).into_iter().map(|(_, stage)| {
            let (shader, entry, _) = stage.parts();
            self.0.get(&(shader, entry?))
        });
        stages.collect::<Option<_>>().map(Bindings)
    }
}

/// The variables that a pipeline uses.
pub struct Bindings<'a>(Vec<&'a Used<'a>>);

impl<'a> Bindings<'a> {
    pub fn name(&self, group: u32, binding: u32) -> Option<&'a str> {
        self.0.iter().find_map(|used| used.get(&[group, binding]).copied())
    }
}
