//! Adjusts a program from version 0.2.0 or before, where its forms would mean something else in a document of today.

use std::collections::{HashMap, HashSet};

use crate::program::{Constant, Forms, Id, Numbers, Programmable, Shader, Uniform};
use crate::wgsl::{self, Module, Resource, Stage};

/// The shaders that have been analysed so far; `None` for one that does not compile.
#[derive(Default)]
struct Modules(HashMap<Id<Shader>, Option<Module>>);

impl Modules {
    fn get(&mut self, forms: &Forms, id: Id<Shader>) -> Option<&Module> {
        self.0.entry(id).or_insert_with(|| wgsl::analyze(&forms[id].source()).ok()).as_ref()
    }
}

pub fn upgrade(forms: &mut Forms) {
    let mut modules = Modules::default();
    state_defaults(forms, &mut modules);
    drop_padding(forms, &mut modules);
}

/// In a program, a stage that sets no constant for an override uses the override's default. In a document, it inherits
/// the constant of the pipeline's other stage. So where only one stage sets a constant, this gives the other stage
/// the default explicitly.
fn state_defaults(forms: &mut Forms, modules: &mut Modules) {
    for id in forms.render_pipelines.ids() {
        let (vertex, Some(fragment)) = (&forms[id].vertex, &forms[id].fragment) else { continue };
        if vertex.module != fragment.module || vertex.constants == fragment.constants {
            continue;
        }
        let Some(module) = modules.get(forms, vertex.module) else { continue };
        let for_vertex = defaults(module, Stage::Vertex, vertex, &fragment.constants);
        let for_fragment = defaults(module, Stage::Fragment, fragment, &vertex.constants);
        forms[id].vertex.constants.extend(for_vertex);
        if let Some(fragment) = &mut forms[id].fragment {
            fragment.constants.extend(for_fragment);
        }
    }
}

/// The default of each of `others` that `stage` uses and has no constant for.
fn defaults(module: &Module, kind: Stage, stage: &dyn Programmable, others: &[Constant]) -> Vec<Constant> {
    let (_, entry, constants) = stage.parts();
    let Some(entry) = module.entry_index(kind, entry) else { return Vec::new() };
    let given: Vec<_> = constants.iter().map(|constant| (constant.name.as_str(), constant.value)).collect();
    let defaults: HashMap<_, _> = module.defaults(entry, &given).into_iter().collect();
    let stated = |other: &Constant| Some(Constant { value: *defaults.get(&other.name)?, ..other.clone() });
    others.iter().filter_map(stated).collect()
}

/// Those programs have no [`Uniform::run`], so a uniform's starting value has a number for each word of padding too. A
/// document reads a value that is short enough as having no padding, so this removes it from such values.
fn drop_padding(forms: &mut Forms, modules: &mut Modules) {
    let may_have_padding = |uniform: &Uniform| {
        uniform.layout == Numbers::F32 && uniform.run == 0 && uniform.width.is_multiple_of(4)
    };
    let mut short_values = Vec::new();
    for (index, setting) in forms.settings.iter().enumerate() {
        if let Some(uniform) = forms.find_uniform(&setting.name)
            && may_have_padding(&uniform)
            && setting.value.len() < uniform.capacity()
        {
            short_values.push((index, uniform));
        }
    }
    if short_values.is_empty() {
        return;
    }
    let runs = runs(forms, modules);
    for (index, uniform) in short_values {
        let Some(&run) = runs.get(&uniform.name) else { continue };
        let value = &mut forms.settings[index].value;
        if value.len() <= (Uniform { run, ..uniform }).capacity() {
            let padded_runs = value.chunks(run.next_multiple_of(4) as usize);
            *value = padded_runs.flat_map(|words| words.iter().take(run as usize)).copied().collect();
        }
    }
}

/// The [`Uniform::run`] that the compiler gives each name, unless it is 0 in some shader.
fn runs(forms: &Forms, modules: &mut Modules) -> HashMap<String, u32> {
    let mut runs = HashMap::new();
    let mut without_runs = HashSet::new();
    for id in forms.shaders.ids() {
        for variable in modules.get(forms, id).iter().flat_map(|module| &module.variables) {
            let Resource::Buffer { leaves, .. } = &variable.resource else { continue };
            for leaf in leaves {
                if leaf.run == 0 {
                    without_runs.insert(leaf.name.clone());
                } else {
                    runs.insert(leaf.name.clone(), leaf.run);
                }
            }
        }
    }
    runs.retain(|name, _| !without_runs.contains(name));
    runs
}
