//! Completes the WGSL of a pass: declares what it mentions, numbers its bindings and adds a vertex stage.
//!
//! The declarations go after the author's text. WGSL does not mind the order, and directives stay first.

use std::fmt::Write;

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::model::{Pass, Script};
use super::named::{Named, Resource};
use super::scope::{Scope, Supply};
use super::{hints, keyboard, screen};
use crate::compile::messages::formats::{scalar, texture_class};
use crate::compile::read::Reader;
use crate::compile::read::analysis::{Advice, Analysis};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits;
use crate::program::schema::Choice;
use crate::program::{FilterMode, Source};
use crate::wgsl::{Class, EntryPoint, Needs, Space, Stage, Unbound, Variable, built_ins};

/// Tells a resource from a function of the same name.
const RESOURCE_SUFFIX: &str = "_resource";

/// The compiled code of one pass.
pub struct Shaders {
    pub main: Shader,
    pub init: Option<Shader>,
}

/// A completed script, and what each of its bindings needs.
pub struct Shader {
    pub analysis: Analysis,
    /// By binding number.
    supplies: Vec<Supply>,
}

impl Shader {
    pub fn entry_points(&self, stage: Stage) -> impl Iterator<Item = &EntryPoint> {
        self.analysis.module.entry_points.iter().filter(move |entry| entry.stage == stage)
    }

    pub fn fragment(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points(Stage::Fragment).find(|entry| entry.name == name)
    }

    /// Each variable that it declares, with what that is bound to.
    pub fn variables(&self) -> impl Iterator<Item = (&Variable, &Supply)> {
        self.analysis.module.variables.iter().map(|variable| self.supplied(variable))
    }

    /// Those of them that the pipeline of `entry` uses. That of a fragment entry point also runs `vs`.
    pub fn used_by(&self, entry: &EntryPoint) -> impl Iterator<Item = (&Variable, &Supply)> {
        let vertex =
            self.entry_points(Stage::Vertex).filter(|it| it.name == "vs" && entry.stage == Stage::Fragment);
        let of_vertex = vertex.flat_map(|vs| &vs.variables).filter(|index| !entry.variables.contains(index));
        let indices: Vec<_> = entry.variables.iter().chain(of_vertex).copied().collect();
        indices.into_iter().map(|index| self.supplied(&self.analysis.module.variables[index]))
    }

    fn supplied<'s>(&'s self, variable: &'s Variable) -> (&'s Variable, &'s Supply) {
        (variable, &self.supplies[variable.binding as usize])
    }
}

/// Completes and checks the scripts of the pass at `position`.
pub fn complete(scope: &Scope<'_>, position: usize, reader: &mut Reader<'_>) -> Option<Shaders> {
    let pass = &scope.graph.passes[position];
    if reader.log.is_full() {
        return None;
    }
    let script = pass.script.as_ref()?;
    let main = shader(scope, position, script, reader);
    let init = pass.init.as_ref().map(|init| shader(scope, position, init, reader));
    let main = main?;
    if let Err(error) = check_entry_points(pass, &main, reader) {
        reader.log.push(error);
        return None;
    }
    let init = match init {
        Some(init) => Some(init?),
        None => None,
    };
    Some(Shaders { main, init })
}

fn shader(scope: &Scope<'_>, position: usize, script: &Script, reader: &mut Reader<'_>) -> Option<Shader> {
    let mut code = script.code.clone();
    let prelude = Prelude::new(scope, position, script)
        .map_err(|error| code.relocate(&reader.assets.sources, error))
        .and_then(|prelude| reader.assets.spend(prelude.text.len(), code.owner).map(|()| prelude));
    let Prelude { text, mut insertions, supplies, .. } =
        prelude.map_err(|error| reader.log.push(error)).ok()?;
    insertions.sort_unstable();
    code.insert(insertions);
    code.text += &text;
    let analysis = reader.analyze(code, |word| hints::advise(scope, position, word))?;
    Some(Shader { analysis, supplies })
}

/// The text that completes a script. Its errors have spans in the script's text.
struct Prelude<'p> {
    scope: &'p Scope<'p>,
    position: usize,
    script: &'p Script,
    /// What goes after the script.
    text: String,
    /// What goes into it, at byte offsets.
    insertions: Vec<(usize, String)>,
    supplies: Vec<Supply>,
    /// The names that `text` declares, other than those that the script asked for.
    taken: Vec<String>,
}

impl<'p> Prelude<'p> {
    fn new(scope: &'p Scope<'p>, position: usize, script: &'p Script) -> Result<Self, Diagnostic> {
        let needs = &script.needs;
        if let Some(span) = needs.numbered {
            return Err(Diagnostic::error(span, "a `pass` numbers its own bindings").hint(
                "remove `@group(…)` and `@binding(…)`; `pngine`, `pointer`, `samp` and earlier passes need no \
                 declaration at all",
            ));
        }
        let (insertions, supplies, taken) = Default::default();
        let mut prelude = Self { scope, position, script, text: "\n".into(), insertions, supplies, taken };
        for name in &needs.values {
            let supply = scope.supply(position, needs, name);
            hints::check_use(scope, position, needs, name, supply.as_ref())?;
            let Some(supply) = supply else { continue };
            // A pass may be called `step`, and the shader that reads it may still call that function.
            if needs.functions.contains(name) || built_ins_may_call(needs, name) {
                let suffixes = needs.ends[name].iter().map(|&end| (end, RESOURCE_SUFFIX.into()));
                prelude.insertions.extend(suffixes);
                prelude.declare(&format!("{name}{RESOURCE_SUFFIX}"), supply);
            } else {
                prelude.declare(name, supply);
            }
        }
        if keyboard::is_read(needs) {
            prelude.declare(keyboard::VARIABLE, Supply::Input(Source::Keyboard));
            prelude.taken.push(keyboard::VARIABLE.into());
        }
        prelude.text += &keyboard::declarations(needs);
        let pass = &scope.graph.passes[position];
        if needs.stages.contains(&Stage::Fragment) && !pass.has_vertex_shader() {
            prelude.text += screen::vertex_stage(pass.picture.is_cube);
            prelude.taken.push("vs".into());
        }
        for (index, variable) in needs.unbound.iter().enumerate() {
            if index == limits::BINDINGS {
                let message = format!("a `pass` may declare at most {} bound variables", limits::BINDINGS);
                return Err(Diagnostic::error(variable.span, message).code(ErrorCode::Limit));
            }
            let binding = format!("@group(0) @binding({}) ", prelude.supplies.len());
            prelude.insertions.push((variable.start, binding));
            prelude.supplies.push(prelude.supply_own(variable)?);
        }
        if pass.channels.is_none() {
            prelude.blend_levels();
        }
        match needs.declared.iter().find(|(name, _)| prelude.taken.contains(name)) {
            Some((name, span)) => Err(Diagnostic::error(*span, format!("a `pass` provides `{name}` itself"))
                .code(ErrorCode::NameTaken)
                .hint("remove this declaration, or rename it")),
            None => Ok(prelude),
        }
    }

    /// Declares the variable `name` at the next binding.
    fn declare(&mut self, name: &str, supply: Supply) {
        let scope = self.scope;
        let (space, ty) = match &supply {
            // Its type has one name, whichever input fills it.
            Supply::Frame | Supply::Canvas => ("<uniform>", self.input_struct("PngineInputs", scope.frame)),
            Supply::Input(source) => (
                "<uniform>",
                self.input_struct(source.input().map_or("", |input| input.wgsl_name), &[*source]),
            ),
            Supply::Params => {
                let members = scope.params.iter().map(|(name, ty)| (name.as_str(), ty.as_str()));
                ("<uniform>", self.declare_type("PngineParams", &wgsl_struct("PngineParams", members)))
            }
            Supply::Offered(offered) => ("<uniform>", self.declare_type(&offered.ty, &offered.declaration)),
            Supply::Data(_) => ("<storage>", "array<f32>".into()),
            Supply::Tables => ("<storage>", "array<u32>".into()),
            Supply::Screen => {
                let format = scope.graph.passes[self.position].picture.format.word();
                ("", format!("texture_storage_2d<{format}, write>"))
            }
            Supply::Named(Named { kind: Resource::Sampler { compares: true }, .. }) => {
                ("", "sampler_comparison".into())
            }
            other => ("", scope.shape(self.position, other).map_or("sampler".into(), |shape| shape.wgsl())),
        };
        _ = writeln!(self.text, "@group(0) @binding({}) var{space} {name}: {ty};", self.supplies.len());
        self.supplies.push(supply);
    }

    fn input_struct(&mut self, name: &str, sources: &[Source]) -> String {
        self.declare_type(
            name,
            &wgsl_struct(name, Source::fields(sources).map(|field| (field.name, field.ty))),
        )
    }

    /// Adds the declaration of the type `name` unless it is there, and returns the name.
    fn declare_type(&mut self, name: &str, declaration: &str) -> String {
        if !self.taken.iter().any(|taken| taken == name) {
            self.taken.push(name.into());
            _ = writeln!(self.text, "{declaration}");
        }
        name.into()
    }

    /// What to bind to a variable that the author declares. It is the resource of its name, if there is one.
    fn supply_own(&self, variable: &Unbound) -> Result<Supply, Diagnostic> {
        let Unbound { name, span, space, .. } = variable;
        let offered = self.scope.supply(self.position, &self.script.needs, name);
        let buffer = self.scope.resource(name).filter(|it| matches!(it.kind, Resource::Buffer { .. }));
        let is_buffer = |supply: &Supply| {
            matches!(
                supply,
                Supply::Frame | Supply::Input(_) | Supply::Params | Supply::Offered(_) | Supply::Data(_)
            )
        };
        match (space, buffer) {
            (Space::Uniform, Some(it)) if it.kind == (Resource::Buffer { is_uniform: true }) => {
                Ok(Supply::Named(it.clone()))
            }
            (Space::Uniform, _) if self.scope.uniforms.contains(name) => Ok(Supply::Uniform),
            // A shader that was written for a `shader-module` declares these, and means the same by them.
            (Space::Uniform, _) => Ok(offered
                .filter(|it| matches!(it, Supply::Frame | Supply::Input(_)))
                .unwrap_or(Supply::Uniform)),
            (Space::Storage, Some(it)) => Ok(Supply::Named(it.clone())),
            (Space::Storage, None) => {
                Ok(offered.filter(|it| matches!(it, Supply::Data(_))).unwrap_or(Supply::Storage))
            }
            (Space::Handle, _) => offered.filter(|it| !is_buffer(it)).ok_or_else(|| {
                let hint =
                    "give it the name of an earlier pass, or of a `texture`, `sampler` or `image-bitmap`";
                let advice =
                    hints::advise(self.scope, self.position, name).unwrap_or(Advice::Hint(hint.into()));
                let error =
                    Diagnostic::error(*span, format!("there is nothing called `{name}` to bind here"));
                advice.give(error.code(ErrorCode::UnknownName), name)
            }),
        }
    }

    /// Makes `samp` blend between mip levels, if the script has a texture with some.
    fn blend_levels(&mut self) {
        let mut shapes = self.supplies.iter().filter_map(|supply| self.scope.shape(self.position, supply));
        let has_levels = shapes.any(|shape| shape.has_levels);
        for supply in &mut self.supplies {
            if let Supply::Sampler(sampling) = supply {
                sampling.blends_levels = has_levels && sampling.filter == FilterMode::Linear;
            }
        }
    }
}

/// Whether `name` is one of WGSL's own, in a script that calls built-ins of ours, which may need it.
fn built_ins_may_call(needs: &Needs, name: &str) -> bool {
    BUILTIN_IDENTIFIERS.contains(&name) && built_ins().any(|it| needs.functions.contains(it.name))
}

fn wgsl_struct<'m>(name: &str, members: impl Iterator<Item = (&'m str, &'m str)>) -> String {
    let members: String = members.flat_map(|(name, ty)| ["  ", name, ": ", ty, ",\n"]).collect();
    format!("struct {name} {{\n{members}}}\n")
}

/// Checks that a shader which compiles has the entry points that a pass runs.
fn check_entry_points(pass: &Pass<'_>, shader: &Shader, reader: &Reader<'_>) -> Result<(), Diagnostic> {
    let locate = |span| shader.analysis.code.locate(&reader.assets.sources, span);
    match (shader.fragment("fs"), shader.entry_points(Stage::Fragment).next()) {
        _ if pass.is_compute() => Ok(()),
        (None, None) => Err(pass
            .at
            .error("this `pass` has no fragment or compute entry point")
            .hint("add `@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { … }`")),
        (None, Some(other)) => {
            let message = "the fragment entry point of a `pass` must be called `fs`";
            Err(Diagnostic::error(locate(other.span), message).hint("rename it").respell(&other.name, "fs"))
        }
        (Some(fs), _) if shader.used_by(fs).any(|(_, supply)| *supply == Supply::Post) => Err(
            Diagnostic::error(locate(fs.span), "`postTex` is what `fs` draws, so only `post` can read it"),
        ),
        (Some(fs), _) => match (fs.outputs.first(), texture_class(pass.picture.format)) {
            (Some(output), Some(class)) if output.class != class => {
                let format = pass.picture.format.word();
                let held = scalar(class);
                let given = scalar(output.class);
                let message = format!("the format `{format}` holds `{held}`, but `fs` returns `{given}`");
                let fitting = match output.class {
                    Class::Float => "rgba16float",
                    Class::Sint => "rgba32sint",
                    Class::Uint => "rgba32uint",
                };
                let error =
                    pass.at.value("format").error(message).label(locate(output.span), "this entry point");
                Err(error.hint(format!("return a `vec4<{held}>`, or give the pass `:format {fitting}`")))
            }
            _ => Ok(()),
        },
    }
}
