//! Makes wgpu work out the `auto` layout that WebGPU specifies for a stage.
//!
//! WebGPU counts a variable as used if the entry point mentions it at all, and wgpu only if the rewritten text
//! still does. Other passes drop some mentions, such as one after `false &&`. So the entry point first calls a new
//! function, which uses each variable.

use std::collections::HashMap;

use crate::check::{Binding, NamedValue};
use crate::simplify::code::{Code, code};
use crate::simplify::{Pass, Rewriter, Sampling, Target, Unit};
use crate::types::{Scalar, Texture, TextureClass, Type};

pub struct Resources;

impl Pass for Resources {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        let (Some(stage), Some((function, _))) = (unit.target.stage(), unit.function()) else { return };
        let is_entry_point = unit.item.keyword == unit.tree.items[stage.entry].keyword && unit.copy.is_none();
        if !is_entry_point {
            return;
        }
        out.result.samplings = samplings(unit);
        let uses = use_variables(unit, stage.samplings, out);
        // Fresh names are numbered from 1, so nothing else has this one.
        let name = out.names.prefixed("0");
        out.declare(code![format!("fn {name}(){{"), uses, "}"], None);
        out.edits.wrap(function.body.opening_brace(), "", format!("{name}();"));
    }

    fn predeclared_names(&self, target: Target) -> &'static [&'static str] {
        let may_sample = target.stage().is_some_and(|stage| !stage.samplings.is_empty());
        if may_sample { &["sampler", "textureSampleLevel"] } else { &[] }
    }
}

/// What the stage samples.
fn samplings(unit: &Unit) -> Vec<Sampling> {
    let binding_of = |declaration| unit.checked.named_value(declaration)?.binding;
    let sampling =
        |&(texture, sampler)| Some(Sampling { texture: binding_of(texture)?, sampler: binding_of(sampler)? });
    unit.checked.samplings.iter().filter_map(sampling).collect()
}

/// Statements that use each bound variable, and that sample each float texture which only the other stage samples.
/// See [`Stage::samplings`](crate::simplify::Stage::samplings).
fn use_variables(unit: &Unit, other_stage: &[Sampling], out: &mut Rewriter) -> Code {
    let variables = bound_variables(unit);
    let mut names: HashMap<_, _> =
        variables.iter().rev().map(|&(name, binding, _)| (binding, Code::name(name))).collect();
    let mut uses = Code::default();
    for (name, binding, variable) in variables {
        uses.push(code![if variable.space.is_some() { "_=&" } else { "_=" }, Code::name(name), ";"]);
        let Type::Texture(texture) = &variable.ty else { continue };
        let is_float = texture.class == TextureClass::Sampled && texture.scalar == Scalar::F32;
        if !is_float || out.result.samplings.iter().any(|sampling| sampling.texture == binding) {
            continue;
        }
        out.result.unsampled.push(binding);
        if let Some(elsewhere) = other_stage.iter().find(|sampling| sampling.texture == binding) {
            let sampler = names
                .entry(elsewhere.sampler)
                .or_insert_with(|| declare_sampler(unit, elsewhere.sampler, out));
            uses.push(unreachable_sampling(name, texture, sampler.clone()));
        }
    }
    uses
}

/// The bound variables of the stage in source order, each with the token that declares it.
fn bound_variables<'a>(unit: &Unit<'a>) -> Vec<(usize, Binding, &'a NamedValue)> {
    let bound = unit.tree.items.iter().filter(|item| !item.attributes.is_empty()).filter_map(|item| {
        let variable = unit.checked.named_value(item.name?)?;
        Some((item.name?, variable.binding?, variable))
    });
    bound.collect()
}

fn declare_sampler(unit: &Unit, (group, binding): Binding, out: &mut Rewriter) -> Code {
    let name = out.fresh_name(&unit.item.tokens);
    out.declare(code![format!("@group({group})@binding({binding})var "), name, ":sampler;"], None);
    name.into()
}

/// A statement that samples the texture which the token `name` declares, and never runs.
fn unreachable_sampling(name: usize, texture: &Texture, sampler: Code) -> Code {
    let coordinates = Type::Numbers(texture.coordinates(), Scalar::F32);
    let layer = if texture.is_arrayed { "0," } else { "" };
    code![
        "if false{_=textureSampleLevel(",
        Code::name(name),
        ",",
        sampler,
        format!(",{coordinates}(),{layer}0f);}}")
    ]
}

#[cfg(test)]
mod tests {
    use super::Resources;
    use crate::simplify::tests::{assert_rewrites, assert_stage, main_stage};
    use crate::simplify::{Sampling, Stage, Target};

    #[test]
    fn the_entry_point_uses_each_variable_that_it_mentions() {
        assert_stage(
            Resources,
            "@group(0) @binding(0) var<uniform> a: f32; @group(0) @binding(1) var<uniform> b: f32;
             @fragment fn main() { let p = &a; }",
            "@group(0) @binding(0) var<uniform> a: f32;
             @fragment fn main() { pn0_0(); let p = &a; } fn pn0_0() { _ = &a; }",
        );
    }

    #[test]
    fn a_texture_that_only_the_other_stage_samples_is_sampled_here_too() {
        let code = "@group(0) @binding(0) var t: texture_2d<f32>; @fragment fn main() { _ = t; }";
        let samplings = &[Sampling { texture: (0, 0), sampler: (0, 1) }];
        let result = assert_rewrites(
            Resources,
            Target::Stage(Stage { samplings, ..main_stage(code) }),
            code,
            "@group(0) @binding(0) var t: texture_2d<f32>; @fragment fn main() { pn0_0(); _ = t; }
             @group(0) @binding(1) var pn0_1: sampler;
             fn pn0_0() { _ = t; if false { _ = textureSampleLevel(t, pn0_1, vec2f(), 0f); } }",
        );
        assert_eq!(result.unsampled, [(0, 0)]);
    }

    #[test]
    fn a_name_that_would_hide_the_sampler_type_is_changed() {
        let code = "@group(0) @binding(0) var t: texture_2d<f32>; fn sampler() {}
            @fragment fn main() { sampler(); _ = t; }";
        let samplings = &[Sampling { texture: (0, 0), sampler: (0, 1) }];
        assert_rewrites(
            Resources,
            Target::Stage(Stage { samplings, ..main_stage(code) }),
            code,
            "@group(0) @binding(0) var t: texture_2d<f32>; fn pn0_sampler() {}
             @fragment fn main() { pn0_0(); pn0_sampler(); _ = t; }
             @group(0) @binding(1) var pn0_1: sampler;
             fn pn0_0() { _ = t; if false { _ = textureSampleLevel(t, pn0_1, vec2f(), 0f); } }",
        );
    }
}
