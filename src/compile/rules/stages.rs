//! Resolves each stage's entry point and the values of its overrides.

use std::collections::HashMap;

use crate::compile::document::Document;
use crate::compile::messages::formats::scalar;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::sources::Sources;
use crate::compile::messages::words::one_of;
use crate::compile::read::analysis::Analysis;
use crate::diagnostic::Diagnostic;
use crate::limits::BINDINGS;
use crate::program::schema::Choice;
use crate::program::{Agreed, Constant, GroupSource, ShaderStage};
use crate::wgsl::{Class, Override};

pub fn resolve(
    document: &mut Document<'_>,
    pipeline: GroupSource,
    at: Place<'_>,
    agreed: &Agreed,
    log: &mut Log,
) {
    if document.variables(pipeline).len() > BINDINGS {
        return log.push(at.error(format!("this pipeline's shaders pass the limit of {BINDINGS} bindings")));
    }
    let Document { forms, shaders, sources, .. } = document;
    let mut stated = HashMap::new();
    for (_, stage) in forms.stages(pipeline) {
        let (shader, _, constants) = stage.parts();
        stated.extend(constants.iter().map(|constant| ((shader, constant.name.clone()), constant.value)));
    }
    for (kind, stage) in forms.stages_mut(pipeline) {
        let (shader, entry, constants) = stage.parts_mut();
        let site = Site { analysis: &shaders[&shader], sources, kind, at: at.child(kind.word()) };
        let errors: Vec<_> = constants
            .iter_mut()
            .zip(site.at.children("constant"))
            .filter_map(|(constant, at)| site.constant(constant, at).err())
            .collect();
        let errors = errors.into_iter().chain(repeated(constants, site.at)).collect::<Vec<_>>();
        match site.entry(entry.as_deref()) {
            Ok(index) if errors.is_empty() => {
                let in_pipeline = |name: &str| stated.get(&(shader, name.into())).copied();
                let in_document = |name: &str| agreed.get(&(shader, name.into())).copied();
                let missing = site.inherit(index, constants, in_pipeline, in_document);
                log.extend(if missing.is_empty() { site.evaluate(index, constants) } else { missing });
            }
            result => log.extend(errors.into_iter().chain(result.err())),
        }
    }
}

fn repeated(constants: &[Constant], at: Place<'_>) -> Option<Diagnostic> {
    let mut seen = HashMap::new();
    constants.iter().zip(at.children("constant")).find_map(|(constant, at)| {
        let first = seen.insert(&constant.name, at.span())?;
        Some(
            at.value("name")
                .error(format!("this stage gives `{}` twice", constant.name))
                .label(first, "first here"),
        )
    })
}

struct Site<'s> {
    analysis: &'s Analysis,
    sources: &'s Sources,
    kind: ShaderStage,
    at: Place<'s>,
}

impl Site<'_> {
    fn declared(&self, error: Diagnostic, span: crate::diagnostic::Span) -> Diagnostic {
        error.label(self.analysis.code.locate(self.sources, span), "declared here")
    }

    fn entry(&self, name: Option<&str>) -> Result<usize, Diagnostic> {
        let module = &self.analysis.module;
        let stage = self.kind.word();
        if let Some(index) = module.entry_index(self.kind.into(), name) {
            return Ok(index);
        }
        let fitting = module.entry_points.iter().filter(|entry| entry.stage == self.kind.into());
        let names: Vec<_> = fitting.map(|entry| &entry.name).collect();
        let offer = if names.is_empty() {
            format!("mark a function with `@{stage}`")
        } else {
            format!("`:entry` can be {}", one_of(&names))
        };
        let at = self.at.value("entry");
        Err(match name.map(|name| (name, module.entry_points.iter().find(|entry| entry.name == name))) {
            Some((name, Some(other))) => {
                let error = at.error(format!("`{name}` is a {} entry point, not a {stage} one", other.stage));
                self.declared(error, other.span).hint(offer)
            }
            Some((name, None)) => {
                at.error(format!("the module has no entry point `{name}`")).hint(offer).suggest(name, &names)
            }
            None if names.is_empty() => {
                at.error(format!("the module has no {stage} entry point")).hint(offer)
            }
            None if self.at.is_generated() => at
                .error(format!(
                    "the module of an `init` must have one compute entry point, and this has {}",
                    names.len()
                ))
                .hint("move the others to another module"),
            None => at
                .error(format!("the module has {} {stage} entry points; say which", names.len()))
                .hint(offer),
        })
    }

    fn constant(&self, constant: &mut Constant, at: Place<'_>) -> Result<(), Diagnostic> {
        let overrides = &self.analysis.module.overrides;
        let name = &constant.name;
        let Some(declared) = overrides.iter().find(|item| item.name == *name) else {
            let error = at.value("name").error(format!("the module has no `override` called `{name}`"));
            let error = error.hint(format!("declare it in the shader, as in `override {name}: f32 = 1.0;`"));
            return Err(error.suggest(name, overrides.iter().map(|item| &item.name)));
        };
        constant.id = declared.id.map(Into::into);
        fit(declared, constant.value).map_err(|rule| {
            let ty = declared.scalar.map_or("bool", scalar);
            let message = format!("`{name}` is of type `{ty}`, so it takes {rule}, not {}", constant.value);
            self.declared(at.value("value").error(message), declared.span)
        })
    }

    /// The errors in the shader's override expressions, which have values only now.
    fn evaluate(&self, entry: usize, constants: &[Constant]) -> Vec<Diagnostic> {
        let values: Vec<_> =
            constants.iter().map(|constant| (constant.name.as_str(), constant.value)).collect();
        let errors = self.analysis.module.check_overrides(entry, &values).into_iter();
        let errors = errors.map(|error| self.analysis.code.relocate(self.sources, error));
        errors
            .map(|error| error.label(self.at.span(), "with the overrides as they are in this stage"))
            .collect()
    }

    /// Settles each override that the entry point reaches and that the stage leaves out. It takes the value that
    /// the pipeline's other stage gives it; or else its default; or else the value on which all stages agree.
    fn inherit(
        &self,
        entry: usize,
        constants: &mut Vec<Constant>,
        in_pipeline: impl Fn(&str) -> Option<f64>,
        in_document: impl Fn(&str) -> Option<Option<f64>>,
    ) -> Vec<Diagnostic> {
        let module = &self.analysis.module;
        let mut errors = Vec::new();
        for declared in module.entry_points[entry].overrides.iter().map(|index| &module.overrides[*index]) {
            let name = &declared.name;
            let is_stated = constants.iter().any(|constant| constant.name == *name);
            if is_stated || declared.has_default && in_pipeline(name).is_none() {
                continue;
            }
            match (in_pipeline(name), in_document(name)) {
                (Some(value), _) | (None, Some(Some(value))) => {
                    constants.push(Constant { name: name.clone(), value, id: declared.id.map(Into::into) })
                }
                (None, others) => {
                    let why = if others.is_some() { ", and other stages disagree on it" } else { "" };
                    let error = self.at.error(format!(
                        "this stage gives no value to the override `{name}`, which has no default{why}"
                    ));
                    errors.push(
                        self.declared(error, declared.span)
                            .hint(format!("add `(constant :name {name} :value …)`")),
                    );
                }
            }
        }
        errors
    }
}

/// Checks that the override can hold `value`. The error says what it can hold.
fn fit(declared: &Override, value: f64) -> Result<(), &'static str> {
    let (fits, rule) = match declared.scalar {
        None => (value == 0.0 || value == 1.0, "0 or 1"),
        Some(Class::Float) => ((value as f32).is_finite(), "a number that fits 32 bits"),
        Some(Class::Sint) => (f64::from(value as i32) == value, "a whole number that fits 32 bits"),
        Some(Class::Uint) => (f64::from(value as u32) == value, "a whole number from 0 to 4294967295"),
    };
    if fits { Ok(()) } else { Err(rule) }
}
