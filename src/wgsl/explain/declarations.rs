//! Explains what naga's validator says of variables, types and the interfaces of entry points.

use std::ops::Range;

use naga::common::wgsl::TypeContext as _;
use naga::valid::{Disalignment, EntryPointError, GlobalVariableError, TypeError, TypeFlags, VaryingError};
use naga::{
    AddressSpace, Binding, BuiltIn, EntryPoint, GlobalVariable, Handle, ShaderStage, Type, TypeInner,
};
use pngine_wgsl::syntax::{ItemKind, Role, Tree};

use super::types::spelled;
use super::{root_cause, unavailable, unsupported_natively};
use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::spans::Spans;

pub fn variable(
    tree: &Tree,
    ir: &naga::Module,
    at: Span,
    variable: &GlobalVariable,
    error: &GlobalVariableError,
) -> Option<Diagnostic> {
    let name = tree.quote(at);
    let (message, hint) = match *error {
        GlobalVariableError::InvalidType(AddressSpace::Handle) => (
            format!("`{name}` needs an address space"),
            "write `var<private>` for a plain variable, or `var<uniform>` or `var<storage>` for a buffer",
        ),
        GlobalVariableError::InvalidBinding if variable.binding.is_none() => (
            format!("`{name}` needs a `@group` and a `@binding`"),
            "put `@group(0) @binding(0)` before it, for example",
        ),
        GlobalVariableError::InvalidBinding => (
            format!("`{name}` cannot have a binding"),
            "only `var<uniform>`, `var<storage>`, textures and samplers are bound",
        ),
        GlobalVariableError::InitializerNotAllowed(_) => (
            format!("`{name}` cannot have an initial value"),
            "only a `var<private>` can; a buffer gets its contents from the document",
        ),
        GlobalVariableError::Alignment(AddressSpace::Uniform, ..)
            if ir.types[variable.ty].inner.is_dynamically_sized(&ir.types) =>
        {
            (
                format!("the uniform `{name}` has an array of no fixed length"),
                "give the array a length, or use `var<storage>`",
            )
        }
        GlobalVariableError::UnsupportedCapability(_) => {
            return Some(unavailable(at, &ir.to_ctx().type_to_string(variable.ty)));
        }
        GlobalVariableError::Alignment(_, ty, ref problem) => {
            return Some(layout(tree, ir, at, ty, problem));
        }
        GlobalVariableError::MissingTypeFlags { required, seen } => {
            let missing = required - seen;
            let hint = if missing.contains(TypeFlags::DATA) {
                "textures and samplers are declared with a plain `var`"
            } else if missing.contains(TypeFlags::HOST_SHAREABLE) {
                "a buffer cannot hold `bool`; use `u32`"
            } else {
                "atomics and arrays of no fixed length belong in `var<storage>`; \
                 a length from an `override` only in `var<workgroup>`"
            };
            (format!("the type of `{name}` is not allowed in its address space"), hint)
        }
        _ => return None,
    };
    Some(Diagnostic::error(at, message).hint(hint))
}

/// naga requires a stricter layout of uniform buffers than browsers now do.
fn layout(
    tree: &Tree,
    ir: &naga::Module,
    variable: Span,
    ty: Handle<Type>,
    problem: &Disalignment,
) -> Diagnostic {
    let member = |index: u32| match &ir.types[ty] {
        Type { name: Some(name), inner: TypeInner::Struct { members, .. } } => {
            Some(tree.part_span(name, members.get(index as usize)?.name.as_deref()?))
        }
        _ => None,
    };
    match *problem {
        Disalignment::ArrayStride { stride, .. } => unsupported_natively(
            variable,
            &format!("a uniform array whose elements are {stride} bytes apart"),
            "make each element a multiple of 16 bytes, as in `array<vec4f, N>`, or use `var<storage>`",
        ),
        Disalignment::MemberOffset { index, offset, .. }
        | Disalignment::MemberOffsetAfterStruct { index, offset, .. } => unsupported_natively(
            member(index).unwrap_or(variable),
            &format!("a uniform with this member at byte {offset}"),
            "put `@align(16)` before the member, or use `var<storage>`",
        )
        .label(variable, "the uniform"),
        Disalignment::NonHostShareable => {
            Diagnostic::error(variable, "a buffer cannot hold `bool`").hint("use `u32`")
        }
        Disalignment::UnsizedMember { .. } | Disalignment::StructSpan { .. } => {
            Diagnostic::error(variable, root_cause(problem))
        }
    }
}

pub fn ty(tree: &Tree, ir: &naga::Module, ty: Handle<Type>, error: &TypeError) -> Option<Diagnostic> {
    if let Some(name) = &ir.types[ty].name {
        let TypeError::InvalidDynamicArray(member, _) = error else { return None };
        return Some(
            Diagnostic::error(
                tree.part_span(name, member),
                "only the last member can be an array of no fixed length",
            )
            .hint("move it to the end, or give it a length"),
        );
    }
    // A type with no name has no span either, so look for where it is spelled.
    let full = ir.to_ctx().type_to_string(ty);
    let head = full.split('<').next()?;
    let mut uses = tree.expressions().filter(|&id| tree.name_of(id) == Some(head)).map(|id| &tree[id].tokens);
    let is_spelled_alike = |tokens: &Range<usize>| {
        tokens.clone().flat_map(|at| tree.text(at).chars()).eq(full.chars().filter(|&c| c != ' '))
    };
    let first = uses.next()?;
    let best = std::iter::once(first).chain(uses).find(|tokens| is_spelled_alike(tokens)).unwrap_or(first);
    let at = tree.span(best.start);
    Some(match error {
        TypeError::MissingCapability(_) | TypeError::WidthError(_) => unavailable(at, &spelled(&full)),
        _ => {
            Diagnostic::error(at, format!("`{}` is not a valid type: {}", spelled(&full), root_cause(error)))
        }
    })
}

pub fn entry_point(
    tree: &Tree,
    ir: &naga::Module,
    entry: &EntryPoint,
    error: &EntryPointError,
) -> Option<Diagnostic> {
    let (name, function) = (entry.name.as_str(), &entry.function);
    let at = tree.name_span(name);
    Some(match *error {
        EntryPointError::Argument(index, ref error) => {
            let argument = function.arguments.get(index as usize)?;
            let at = tree.part_span(name, argument.name.as_deref()?);
            varying(
                tree,
                ir,
                Varying { span: at, ty: argument.ty, binding: argument.binding.as_ref() },
                error,
            )?
        }
        EntryPointError::Result(_) | EntryPointError::UnexpectedComputeShaderEntryResult
            if entry.stage == ShaderStage::Compute =>
        {
            Diagnostic::error(at, "a compute shader returns nothing")
                .hint("write its results to a storage buffer or texture")
        }
        EntryPointError::Result(ref error) => {
            let result = function.result.as_ref()?;
            let ItemKind::Function(written) = &tree.item(name)?.kind else { return None };
            let ty = &tree[written.result?].tokens;
            let start =
                written.result_attributes.first().map_or(ty.start, |attribute| attribute.tokens.start);
            let at = tree.span_of(start..ty.end);
            varying(tree, ir, Varying { span: at, ty: result.ty, binding: result.binding.as_ref() }, error)?
        }
        EntryPointError::MissingVertexOutputPosition => {
            Diagnostic::error(at, format!("the vertex shader `{name}` returns no position"))
                .hint("return a `@builtin(position) vec4f`, alone or as a member of a struct")
        }
        EntryPointError::OutOfRangeWorkgroupSize => {
            Diagnostic::error(at, format!("the `@workgroup_size` of `{name}` is out of range"))
                .hint("each size is at least 1, and their product at most 256 under the default limits")
        }
        EntryPointError::ForbiddenStageOperations => forbidden_operation(tree, entry)?,
        EntryPointError::BindingCollision(handle) => {
            let variable = &ir.global_variables[handle];
            let (own, binding) = (variable.name.as_deref()?, variable.binding?);
            let (_, other) = ir
                .global_variables
                .iter()
                .find(|(at, it)| *at != handle && it.binding == variable.binding)?;
            let message = format!(
                "`{name}` uses two variables at `@group({}) @binding({})`",
                binding.group, binding.binding
            );
            Diagnostic::error(tree.name_span(own), message)
                .label(tree.name_span(other.name.as_deref()?), "the other one")
                .hint("give each its own binding")
        }
        EntryPointError::InvalidGlobalUsage(handle, _) => {
            let variable = ir.global_variables[handle].name.as_deref()?;
            Diagnostic::error(
                tree.name_span(variable),
                format!("`{name}` uses `{variable}` in a way that its access mode forbids"),
            )
            .hint("to write to it, declare it with `write` or `read_write`")
        }
        _ => return None,
    })
}

fn forbidden_operation(tree: &Tree, entry: &EntryPoint) -> Option<Diagnostic> {
    let reached = tree.reach([*tree.globals.get(entry.name.as_str())?]);
    let mut words = reached
        .iter()
        .flat_map(|&item| tree.items[item].tokens.clone())
        .filter(|&at| tree.roles[at] == Role::Free);
    words.find_map(|at| {
        let word = tree.text(at);
        let (stage, stage_name, hint) = match word {
            "textureSample" | "textureSampleBias" => (
                ShaderStage::Fragment,
                "fragment",
                "use `textureSampleLevel(texture, sampler, coordinates, 0)`",
            ),
            "textureSampleCompare" => (ShaderStage::Fragment, "fragment", "use `textureSampleCompareLevel`"),
            "discard" => (ShaderStage::Fragment, "fragment", "use `return`"),
            _ if word.starts_with("dpd") || word.starts_with("fwidth") => {
                (ShaderStage::Fragment, "fragment", "take the difference between two nearby values")
            }
            _ if word.ends_with("Barrier") || word == "workgroupUniformLoad" => {
                (ShaderStage::Compute, "compute", "remove it; other stages have no workgroups")
            }
            _ => return None,
        };
        (stage != entry.stage).then(|| {
            Diagnostic::error(tree.span(at), format!("`{word}` works only in a {stage_name} shader"))
                .label(tree.name_span(&entry.name), "it is reached from this entry point")
                .hint(hint)
        })
    })
}

pub fn builtin_type(builtin: BuiltIn) -> &'static str {
    match builtin {
        BuiltIn::Position { .. } => "vec4f",
        BuiltIn::FragDepth => "f32",
        BuiltIn::FrontFacing => "bool",
        BuiltIn::GlobalInvocationId
        | BuiltIn::LocalInvocationId
        | BuiltIn::WorkGroupId
        | BuiltIn::NumWorkGroups => "vec3u",
        _ => "u32",
    }
}

fn is_interpolated_integer(ir: &naga::Module, &Varying { ty, binding, .. }: &Varying) -> bool {
    let Some(Binding::Location { interpolation, .. }) = binding else { return false };
    let is_float = ir.types[ty].inner.scalar_kind() == Some(naga::ScalarKind::Float);
    !is_float && *interpolation != Some(naga::Interpolation::Flat)
}

/// An input or an output of an entry point.
#[derive(Clone, Copy)]
struct Varying<'a> {
    span: Span,
    ty: Handle<Type>,
    binding: Option<&'a Binding>,
}

fn varying(tree: &Tree, ir: &naga::Module, whole: Varying, error: &VaryingError) -> Option<Diagnostic> {
    let parts: Vec<Varying> = match &ir.types[whole.ty] {
        Type { name: Some(name), inner: TypeInner::Struct { members, .. } } => {
            let span = |member: &naga::StructMember| {
                tree.part_span(name, member.name.as_deref().unwrap_or_default())
            };
            members
                .iter()
                .map(|member| Varying { span: span(member), ty: member.ty, binding: member.binding.as_ref() })
                .collect()
        }
        _ => vec![whole],
    };
    let find =
        |is_it: &dyn Fn(&Varying) -> bool| parts.iter().rfind(|part| is_it(part)).unwrap_or(&whole).span;
    let with = |builtin| find(&|part| part.binding == Some(&Binding::BuiltIn(builtin)));
    let (at, message, hint) = match *error {
        VaryingError::MissingBinding | VaryingError::MemberMissingBinding(_) => (
            find(&|part| part.binding.is_none()),
            "each input and output of an entry point needs a `@location` or a `@builtin`".into(),
            "put `@location(0)` before it, with a number of its own".into(),
        ),
        VaryingError::InvalidInterpolationForInteger => (
            find(&|part| is_interpolated_integer(ir, part)),
            "integers cannot be interpolated between vertices".into(),
            "add `@interpolate(flat)` after its `@location`".into(),
        ),
        VaryingError::NotIOShareableType(ty) | VaryingError::InvalidType(ty) => {
            let name = spelled(&ir.to_ctx().type_to_string(ty));
            let hint = "pass numbers and vectors: a matrix as its columns, a `bool` as a `u32`";
            (
                find(&|part| part.ty == ty),
                format!("a value of type `{name}` cannot have a `@location`"),
                hint.into(),
            )
        }
        VaryingError::BindingCollision { location: taken } => (
            find(
                &|part| matches!(part.binding, Some(Binding::Location { location, .. }) if *location == taken),
            ),
            format!("`@location({taken})` is used twice"),
            "give each its own number".into(),
        ),
        VaryingError::InvalidBuiltInStage(builtin) => (
            with(builtin),
            "this stage does not have this built-in value, in this direction".into(),
            "vertex shaders take `vertex_index`, fragment shaders `position`, \
             and compute shaders `global_invocation_id`"
                .into(),
        ),
        VaryingError::InvalidBuiltInType(builtin, _) => {
            let ty = builtin_type(builtin);
            (
                with(builtin),
                format!("this built-in value has the type `{ty}`"),
                format!("declare it as `{ty}`, and convert it where it is used"),
            )
        }
        VaryingError::UnsupportedCapability(_) => {
            return Some(unavailable(whole.span, tree.quote(whole.span)));
        }
        _ => return Some(Diagnostic::error(whole.span, root_cause(error))),
    };
    Some(Diagnostic::error(at, message).hint(hint))
}
