//! WGSL: checks a shader as both wgpu and browsers would, reflects its interface, and minifies it.
//!
//! Spans are byte offsets into the text that was given. naga recurses, so call [`analyze`] on a
//! thread with [`STACK_BYTES`](crate::limits::STACK_BYTES) of stack.

mod browser;
mod classes;
mod explain;
mod interface;
mod ir;
mod leaves;
mod library;
mod minify;
mod needs;
mod outline;
mod portable;
mod reflect;
mod spans;
#[cfg(test)]
mod tests;
mod trim;
mod zeros;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
pub use pngine_wgsl::format;
use pngine_wgsl::simplify::{self, Simplified};
use pngine_wgsl::syntax::Tree;
use pngine_wgsl::{ProblemKind, depth};

pub use self::explain::{ATTRIBUTES, BUILTIN_VALUES, predeclared};
pub use self::interface::{
    Class, Element, EntryPoint, Leaf, Location, Override, Resource, Stage, Tail, Variable,
};
pub use self::library::built_ins;
pub use self::minify::{Keep, minify};
pub use self::needs::{Needs, Space, Unbound, is_identifier, member_for};
pub use self::outline::outline;
pub use self::trim::{is_well_divided, trim};
pub use self::zeros::stated_zeros;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits::{WGSL_BYTES, WGSL_ERRORS};
use crate::program::Insertion;
use crate::wgsl::spans::Spans;
use crate::workers;

/// The extensions whose features players request.
const EXTENSIONS: [&str; 3] = ["dual_source_blending", "f16", "primitive_index"];

/// Core WGSL, and those extensions.
const CAPABILITIES: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::DUAL_SOURCE_BLENDING);

/// A shader that compiles. Its lists are in source order.
#[derive(Debug)]
pub struct Module {
    /// Text to append to the code: the declarations of the built-ins that it uses.
    pub supplied: String,
    /// What to ship in place of the code and `supplied`, if some browser could not take those.
    pub rewritten: Option<String>,
    /// What a browser inserts in the shipped text, so that no index is out of range.
    pub clamps: Vec<Insertion>,
    pub warnings: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    pub variables: Vec<Variable>,
    pub overrides: Vec<Override>,
    /// The code with what is supplied.
    whole: String,
    /// As in [`Simplified`].
    needs_simplifying: bool,
}

/// Checks `code` and reflects its interface.
pub fn analyze(code: &str) -> Result<Module, Vec<Diagnostic>> {
    let mut module = check(code)?;
    if !portable::is_portable(&module) {
        match portable::rewrite(&module) {
            Ok(rewritten) => {
                module.rewritten = Some(rewritten.whole);
                module.clamps = rewritten.clamps;
            }
            Err(warning) => module.warnings.push(warning),
        }
    }
    Ok(module)
}

/// As [`analyze`], but with nothing rewritten.
fn check(code: &str) -> Result<Module, Vec<Diagnostic>> {
    if code.len() > WGSL_BYTES {
        let message = format!("this shader has {} bytes, and the limit is {WGSL_BYTES}", code.len());
        return Err(vec![
            Diagnostic::error(Span::default(), message)
                .code(ErrorCode::Limit)
                .hint("move large tables into a buffer"),
        ]);
    }
    let tree = Tree::parse(code);
    depth::check(&tree).map_err(|error| vec![explain::too_deep(&tree, error)])?;
    if let Some(&error) = tree.errors.first() {
        return Err(tidy(&tree, vec![explain::syntax_error(&tree, error)]));
    }
    let supplied = library::supply(&tree).map_err(|error| vec![error])?;
    let whole = [code, &supplied].concat();
    let mut found = browser::check_syntax(&tree);
    let compiled = workers::survive(|| {
        let simplified = match supplied.is_empty() {
            true => simplify::to_check(&tree),
            false => simplify::to_check(&Tree::parse(&whole)),
        };
        Ok((compile(&tree, &simplified)?, simplified))
    });
    let ((ir, info), simplified) = match compiled.unwrap_or_else(|panic| Err(vec![explain::crashed(&panic)]))
    {
        Ok(compiled) => compiled,
        Err(errors) => return Err(tidy(&tree, explain::merge(&tree, errors, found))),
    };
    if found.is_empty() {
        found = browser::check_module(&tree, &simplified, &ir, &info);
    }
    let warnings = tidy(&tree, found);
    if warnings.iter().any(Diagnostic::is_error) {
        return Err(warnings);
    }
    let (variables, overrides) = (reflect::variables(&tree, &ir), reflect::overrides(&tree, &ir));
    let entry_points = reflect::entry_points(&tree, &ir, &info, &variables, &overrides);
    let needs_simplifying = simplified.is_needed;
    Ok(Module {
        supplied,
        rewritten: None,
        clamps: Insertion::at_offsets(simplified.clamps),
        warnings,
        entry_points,
        variables,
        overrides,
        whole,
        needs_simplifying,
    })
}

/// Reports the problems of a simplified shader, or else does to it what wgpu will do.
fn compile(tree: &Tree, simplified: &Simplified) -> Result<(naga::Module, ModuleInfo), Vec<Diagnostic>> {
    let Simplified { text, problems, .. } = simplified;
    if problems.iter().any(|problem| problem.kind == ProblemKind::Limit) {
        return Err(explain::problems(tree, problems));
    }
    let parsed = naga::front::wgsl::parse_str(text.code());
    let ir = match (parsed, problems.is_empty()) {
        (Ok(ir), true) => ir,
        (Ok(_), false) => return Err(explain::problems(tree, problems)),
        (Err(error), _) => return Err(explain::parse_errors(tree, simplified, &error)),
    };
    let info = Validator::new(ValidationFlags::all(), CAPABILITIES)
        .validate(&ir)
        .map_err(|error| vec![explain::validation_error(tree, text, &ir, &error)])?;
    Ok((ir, info))
}

fn first_message(errors: Vec<Diagnostic>) -> String {
    errors.into_iter().next().map(|error| error.message).unwrap_or_default()
}

/// Puts errors first, each in source order, and keeps every span out of the supplied text.
fn tidy(tree: &Tree, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_written = |span: Span| tree.code.get(span.range()).is_some();
    diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.span));
    diagnostics.dedup_by_key(|diagnostic| diagnostic.span);
    diagnostics.truncate(WGSL_ERRORS);
    for diagnostic in &mut diagnostics {
        if !is_written(diagnostic.span) || diagnostic.span.range().is_empty() {
            diagnostic.span = tree.span(tree.first_token(diagnostic.span));
        }
        let own = diagnostic.span;
        diagnostic.labels.retain(|&(span, _)| is_written(span) && span != own && !span.range().is_empty());
    }
    diagnostics
}

impl Module {
    /// The entry point that a stage runs, by index: the one it names, or the only one of its kind.
    pub fn entry_index(&self, stage: Stage, name: Option<&str>) -> Option<usize> {
        let entries = &self.entry_points;
        let mut candidates = (0..entries.len()).filter(|&index| entries[index].stage == stage);
        if let Some(name) = name {
            return candidates.find(|&index| entries[index].name == name);
        }
        let first = candidates.next();
        if candidates.next().is_none() { first } else { None }
    }

    /// The value of each override that `entry_points[entry]` uses and that `constants` leave at its default.
    pub fn defaults(&self, entry: usize, constants: &[(&str, f64)]) -> Vec<(String, f64)> {
        self.stage(&Tree::parse(&self.whole), entry, constants).defaults
    }

    /// The errors that `entry_points[entry]` has once its overrides are given these values, by name.
    pub fn check_overrides(&self, entry: usize, constants: &[(&str, f64)]) -> Vec<Diagnostic> {
        if self.entry_points[entry].overrides.is_empty() {
            return Vec::new();
        }
        let tree = Tree::parse(&self.whole);
        explain::problems(&tree, &self.stage(&tree, entry, constants).problems)
    }

    /// The `@workgroup_size` of `entry_points[entry]`, given values for overrides by name.
    pub fn workgroup_size(&self, entry: usize, constants: &[(&str, f64)]) -> Result<[u32; 3], String> {
        if let Some(size) = self.entry_points[entry].workgroup_size {
            return Ok(size);
        }
        let Simplified { problems, workgroup_size, .. } =
            self.stage(&Tree::parse(&self.whole), entry, constants);
        match problems.into_iter().next() {
            Some(problem) => Err(problem.message),
            None => Ok(workgroup_size.unwrap_or_default()),
        }
    }

    fn stage(&self, tree: &Tree, entry: usize, constants: &[(&str, f64)]) -> Simplified {
        let entry = tree.globals[self.entry_points[entry].name.as_str()];
        simplify::stage(tree, simplify::Stage { constants, ..simplify::Stage::new(entry) })
    }
}
