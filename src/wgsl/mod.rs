//! WGSL: checks a shader as both wgpu and browsers would, reflects its interface, and minifies it.
//!
//! Spans are byte offsets into the text that was given. naga recurses, so call [`analyze`] on a
//! thread with [`STACK_BYTES`](crate::limits::STACK_BYTES) of stack.

mod browser;
mod explain;
mod format;
mod interface;
mod ir;
mod library;
mod minify;
mod native;
mod outline;
mod reflect;
mod source;
#[cfg(test)]
mod tests;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

pub use self::format::format;
pub use self::interface::{Class, Element, EntryPoint, Leaf, Location, Override, Resource, Stage, Variable};
pub use self::library::built_ins;
pub use self::minify::{Keep, minify};
pub use self::outline::{Outline, identifiers, outline};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits::{WGSL_BYTES, WGSL_ERRORS};
use crate::scan::depth;
use crate::scan::names::Source;

/// Core WGSL, and the two extensions that players ask for.
const CAPABILITIES: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::DUAL_SOURCE_BLENDING);

/// A shader that compiles. Its lists are in source order.
#[derive(Debug)]
pub struct Module {
    /// Text to append to the code: the declarations of the built-ins that it uses.
    pub supplied: String,
    pub warnings: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    pub variables: Vec<Variable>,
    pub overrides: Vec<Override>,
    ir: naga::Module,
    info: ModuleInfo,
}

/// Checks `code` and reflects its interface.
pub fn analyze(code: &str) -> Result<Module, Vec<Diagnostic>> {
    if code.len() > WGSL_BYTES {
        let message = format!("this shader has {} bytes, and the limit is {WGSL_BYTES}", code.len());
        return Err(vec![
            Diagnostic::error(Span::default(), message).hint("move large tables into a buffer"),
        ]);
    }
    let source = Source::new(code);
    depth::check_source(&source).map_err(|error| vec![explain::too_deep(&source, error)])?;
    let supplied = library::supply(&source).map_err(|error| vec![error])?;
    let mut found = browser::check_tokens(&source);
    let (ir, info) = match compile(&source, &supplied) {
        Ok(compiled) => compiled,
        Err(errors) => return Err(tidy(&source, explain::merge(&source, errors, found))),
    };
    if found.is_empty() {
        found = browser::check_module(&source, &ir, &info);
        found.extend(native::check(&ir, &info));
    }
    let warnings = tidy(&source, found);
    if warnings.iter().any(Diagnostic::is_error) {
        return Err(warnings);
    }
    let (variables, overrides) = (reflect::variables(&source, &ir), reflect::overrides(&source, &ir));
    let entry_points = reflect::entry_points(&source, &ir, &info, &variables, &overrides);
    Ok(Module { supplied, warnings, entry_points, variables, overrides, ir, info })
}

/// Insertions that keep the meaning of a shader which [`analyze`] refused, and steer it round a fault of
/// naga's. The last offset comes first.
pub fn repairs(code: &str) -> Vec<(usize, &'static str)> {
    let source = Some(code).filter(|code| code.len() <= WGSL_BYTES).map(Source::new);
    let source = source.filter(|source| depth::check_source(source).is_ok());
    let compiled = source.and_then(|source| compile(&source, &library::supply(&source).ok()?).ok());
    compiled.iter().flat_map(|(ir, info)| native::opaque_parts(ir, info)).map(|end| (end, "*1")).collect()
}

/// Does to a shader what wgpu will do.
fn compile(source: &Source, supplied: &str) -> Result<(naga::Module, ModuleInfo), Vec<Diagnostic>> {
    let ir = naga::front::wgsl::parse_str(&[source.code, supplied].concat())
        .map_err(|error| explain::parse_error(source, supplied, &error))?;
    let info = Validator::new(ValidationFlags::all(), CAPABILITIES)
        .validate(&ir)
        .map_err(|error| vec![explain::validation_error(source, &ir, &error)])?;
    Ok((ir, info))
}

/// Puts errors first, each in source order, and keeps every span out of the supplied text.
fn tidy(source: &Source, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_written = |span: Span| source.code.get(span.range()).is_some();
    diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.span));
    diagnostics.dedup_by_key(|diagnostic| diagnostic.span);
    diagnostics.truncate(WGSL_ERRORS);
    for diagnostic in &mut diagnostics {
        if !is_written(diagnostic.span) || diagnostic.span.range().is_empty() {
            diagnostic.span = source.span(source.token_at(diagnostic.span.start));
        }
        let own = diagnostic.span;
        diagnostic.labels.retain(|&(span, _)| is_written(span) && span != own && !span.range().is_empty());
    }
    diagnostics
}

impl Module {
    /// The `@workgroup_size` of `entry_points[entry]`, given values for overrides by name.
    pub fn workgroup_size(&self, entry: usize, constants: &[(&str, f64)]) -> Result<[u32; 3], String> {
        let name = &self.entry_points[entry].name;
        let find = |ir: &naga::Module| {
            let entry = ir.entry_points.iter().find(|entry| entry.name == *name);
            entry
                .map(|entry| (entry.stage, entry.workgroup_size, entry.workgroup_size_overrides.is_some()))
                .ok_or_else(|| format!("there is no entry point `{name}`"))
        };
        let (stage, size, is_overridden) = find(&self.ir)?;
        if !is_overridden {
            return Ok(size);
        }
        let keyed = constants.iter().map(|&(name, value)| {
            let id = self.overrides.iter().find(|item| item.name == name).and_then(|item| item.id);
            (id.map_or_else(|| name.into(), |id| id.to_string()), value)
        });
        let (ir, _) = process_overrides(&self.ir, &self.info, Some((stage, name)), &keyed.collect())
            .map_err(|error| explain::override_error(&error))?;
        Ok(find(&ir)?.1)
    }
}
