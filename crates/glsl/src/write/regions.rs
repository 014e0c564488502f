//! Lets a picture be smaller than its texture, by formulas that are evaluated in each draw.
//!
//! The picture is then a *region* that starts at the texture's first texel. The shader that draws it, and each shader that
//! reads it, sees the region's size and edges in place of the texture's.

use super::code::Code;
use super::lines::Line;
use super::uniforms::BUFFER;
use super::{Writer, names};
use crate::channel::channel_names;
use crate::diagnostic::{Diagnostic, Span};
use crate::formula::{Formula, Quantity};
use crate::options::Environment;
use crate::types::Type;

impl<'a> Writer<'a> {
    /// The environment as the shader's inputs see it.
    pub(super) fn seen_environment(&self) -> Environment<'a> {
        match self.options.region {
            Some(_) => {
                Environment { width: "glsl_region().x", height: "glsl_region().y", ..*self.environment }
            }
            None => *self.environment,
        }
    }

    /// The statement by which the fragment shader skips the rest of its texture. It runs one pixel further, which
    /// derivatives need.
    pub(super) fn skip_outside_region(&self) -> Option<Line> {
        self.options.region.as_ref()?;
        Some(Line::when("any(glsl_position.xy > glsl_region() + 1)", vec![Line::simple("return vec4f()")]))
    }

    /// The statement that moves the vertex at `clip` from the whole texture into the region.
    pub(super) fn fit_to_region(&self, clip: &str) -> Option<Line> {
        self.options.region.as_ref()?;
        let corner = format!("vec2f(-{clip}.w, {clip}.w)");
        let share = format!("glsl_region() / {}", self.target_size());
        Some(Line::simple(format!("{clip} = vec4f({corner} + ({clip}.xy - {corner}) * {share}, {clip}.zw)")))
    }

    /// Turns coordinates in the region of the channel `index` into those in its texture, clamped to the region.
    pub(super) fn crop(&mut self, index: usize, coordinates: Code) -> Code {
        let ([texture, _], ty) = (channel_names(index), Type::floats(2));
        let body = format!(
            "let size = glsl_region{index}();\n  \
             return clamp(a * size, vec2f(0.5), size - 0.5) / vec2f(textureDimensions({texture}));"
        );
        self.helper(&format!("crop_{texture}"), &[&ty], &ty, &[coordinates], |_| body)
    }

    /// The functions that give the size of a region, for those that `wgsl` calls. Errors point at `main`.
    pub(super) fn region_functions(&self, wgsl: &str, main: Span) -> Result<Vec<String>, Diagnostic> {
        let own = (String::from("glsl_region"), &self.options.region, self.target_size());
        let of_channels = self.options.channel_regions.iter().enumerate().map(|(index, region)| {
            let [texture, _] = channel_names(index);
            (format!("glsl_region{index}"), region, format!("vec2f(textureDimensions({texture}))"))
        });
        let mut functions = Vec::new();
        for (name, region, whole) in [own].into_iter().chain(of_channels) {
            if let Some([width, height]) = region
                && wgsl.contains(&format!("{name}("))
            {
                let (width, height) = (self.formula(width, main)?, self.formula(height, main)?);
                functions.push(format!(
                    "fn {name}() -> vec2f {{\n  return min(vec2f({width}, {height}), {whole});\n}}\n"
                ));
            }
        }
        Ok(functions)
    }

    fn target_size(&self) -> String {
        format!("vec2f({}, {})", self.environment.width, self.environment.height)
    }

    fn formula(&self, formula: &Formula, main: Span) -> Result<String, Diagnostic> {
        let uniforms: Vec<_> = self.uniform_ids().into_iter().map(|id| &self.shader.variables[id]).collect();
        let members = names::members(uniforms.iter().map(|uniform| &*uniform.name));
        let find =
            |name: &str| uniforms.iter().position(|uniform| *uniform.name == *name && uniform.ty.is_scalar());
        for quantity in formula.quantities() {
            if let Quantity::Uniform(name) = quantity
                && find(name).is_none()
            {
                let message =
                    format!("the size of a picture depends on `${name}`, which this shader does not declare");
                return Err(Diagnostic::error(main, message).hint(format!("add `uniform float {name};`")));
            }
        }
        Ok(formula.wgsl(&|quantity| match quantity {
            Quantity::Width => format!("{}.x", self.options.canvas_size),
            Quantity::Height => format!("{}.y", self.options.canvas_size),
            Quantity::Uniform(name) => format!("f32({BUFFER}.{})", members[find(name).unwrap_or_default()]),
        }))
    }
}
