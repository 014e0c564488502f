//! Errors for names that nothing declares: misspellings, names out of scope, and other languages' names.

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use pngine_wgsl::syntax::{ExpressionKind, Item, ItemKind, Role, StatementKind, Tree};

use crate::diagnostic::{Cause, Diagnostic};
use crate::limits::LISTED_MEMBERS;
use crate::wgsl::built_ins;
use crate::wgsl::spans::Spans;

/// Names from GLSL and HLSL, separated by spaces, and their WGSL equivalent.
const TRANSLATIONS: &[(&str, &str)] = &[
    ("float double half", "f32"),
    ("int", "i32"),
    ("uint", "u32"),
    ("float2", "vec2f"),
    ("float3", "vec3f"),
    ("float4", "vec4f"),
    ("ivec2 int2", "vec2i"),
    ("ivec3 int3", "vec3i"),
    ("ivec4 int4", "vec4i"),
    ("uvec2 uint2", "vec2u"),
    ("uvec3 uint3", "vec3u"),
    ("uvec4 uint4", "vec4u"),
    ("mat2 float2x2", "mat2x2f"),
    ("mat3 float3x3", "mat3x3f"),
    ("mat4 float4x4", "mat4x4f"),
    ("sampler2D", "texture_2d<f32>"),
    ("lerp", "mix"),
    ("frac", "fract"),
    ("fmod", "x % y"),
    ("mod", "x - y * floor(x / y)"),
    ("mul", "a * b"),
    ("inversesqrt rsqrt", "inverseSqrt"),
    ("dFdx ddx", "dpdx"),
    ("dFdy ddy", "dpdy"),
    ("texture texture2D", "textureSample(texture, sampler, coordinates)"),
    ("textureLod", "textureSampleLevel(texture, sampler, coordinates, level)"),
    ("texelFetch imageLoad", "textureLoad"),
    ("imageStore", "textureStore"),
    ("textureSize imageSize", "textureDimensions"),
    ("floatBitsToUint asuint", "bitcast<u32>"),
    ("uintBitsToFloat asfloat", "bitcast<f32>"),
    ("lessThan", "a < b"),
    ("greaterThan", "a > b"),
    ("barrier", "workgroupBarrier"),
    ("M_PI pi", "PI"),
];

pub const ATTRIBUTES: &str = "align binding blend_src builtin compute diagnostic fragment group id \
                              interpolate invariant location must_use size vertex workgroup_size";
pub const BUILTIN_VALUES: &str = "frag_depth front_facing global_invocation_id instance_index \
                                  local_invocation_id local_invocation_index num_workgroups position \
                                  primitive_index sample_index sample_mask vertex_index workgroup_id";
/// The members of what built-in functions return.
pub const RESULT_MEMBERS: [&str; 5] = ["fract", "whole", "exp", "old_value", "exchanged"];

/// WGSL's spelling of another language's name.
pub fn translation(name: &str) -> Option<&'static str> {
    TRANSLATIONS.iter().find(|(names, _)| names.split(' ').any(|other| other == name)).map(|&(_, wgsl)| wgsl)
}

fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "gl_FragCoord" | "fragCoord" => {
            "give the fragment function a parameter `@builtin(position) position: vec4f`"
        }
        "gl_FragColor" | "fragColor" => "return the colour from a function declared `-> @location(0) vec4f`",
        "gl_Position" => "return the position from a function declared `-> @builtin(position) vec4f`",
        "gl_VertexID" | "gl_VertexIndex" => "add a parameter `@builtin(vertex_index) index: u32`",
        "iTime" => "in a `pass`, the time is `pngine.time`",
        "iResolution" => "in a `pass`, the size is `vec2f(pngine.width, pngine.height)`",
        "iMouse" => "in a `pass`, the pointer is at `vec2f(pointer.x, pointer.y)`",
        "pngine" | "pointer" => {
            "only a `pass` declares it for you; \
             in a `shader-module`, declare a `var<uniform>` and bind a buffer to it"
        }
        _ => return None,
    })
}

/// Whether `name` belongs to an extension of WGSL, or to naga, that players do not offer.
fn is_unavailable(name: &str) -> bool {
    let families = ["subgroup", "quadBroadcast", "quadSwap", "rayQuery", "textureAtomic"];
    matches!(name, "texture_external" | "binding_array" | "immediate" | "f64" | "i64" | "u64")
        || families.iter().any(|family| name.starts_with(family))
}

/// The names that WGSL predeclares. naga's list lacks the short names of vectors and matrices.
pub fn predeclared() -> impl Iterator<Item = String> {
    let vectors = (2..=4).flat_map(|size| ['f', 'i', 'u', 'h'].map(|class| format!("vec{size}{class}")));
    let matrices = (2..=4).flat_map(|columns| (2..=4).map(move |rows| format!("mat{columns}x{rows}f")));
    let listed = BUILTIN_IDENTIFIERS.iter().copied().chain(built_ins().map(|built_in| built_in.name));
    listed.map(String::from).chain(vectors).chain(matrices)
}

/// The error for a name that neither the shader nor core WGSL declares.
pub fn unknown_name(tree: &Tree, at: usize) -> Diagnostic {
    let name = tree.text(at);
    let error =
        Diagnostic::error(tree.span(at), format!("`{name}` is not declared")).cause(Cause::NoSuchValue);
    let function = tree.item_around(at).map_or(0..0, |item| item.tokens.clone());
    let locals = || function.clone().filter(|&at| matches!(tree.roles[at], Role::Local(_)));
    if let Some(local) = locals().find(|&local| tree.text(local) == name) {
        let (label, hint) = if local > at {
            ("it is declared later, here", "move the declaration above its first use")
        } else {
            (
                "this declaration is not in scope there",
                "a name lasts from the end of its declaration to the end of its block",
            )
        };
        return error.label(tree.span(local), label).hint(hint);
    } else if let Some(wgsl) = translation(name) {
        let error = error.hint(format!("in WGSL, write `{wgsl}`"));
        // A translation with a space in it also rearranges the arguments.
        return if wgsl.contains(' ') { error } else { error.respell(name, wgsl) };
    } else if let Some(advice) = advice(name) {
        return error.hint(advice);
    } else if is_unavailable(name) {
        return super::unavailable(error.span, name);
    } else if predeclared().any(|known| known == name) {
        return error.hint("WGSL has a word of that name, but not one that can stand here; declare your own");
    }
    let globals = tree.items.iter().filter_map(|item| item.name);
    let declared = locals().filter(|&local| local < at).chain(globals).map(|at| tree.text(at).into());
    let structs = tree.items.iter().filter(|item| matches!(item.kind, ItemKind::Struct(_)));
    let mut members = structs.flat_map(Item::typed_names).map(|member| member.name);
    let error = match members.find(|&member| tree.text(member) == name) {
        Some(member) => {
            return error
                .label(tree.span(member), "a struct has this member")
                .hint(format!("reach it through a variable: `variable.{name}`"))
                .suggest(
                    name,
                    declared.filter(|other: &String| other.len() > 3 && !other.eq_ignore_ascii_case(name)),
                );
        }
        None if is_assigned(tree, at) => error.hint(format!("declare it: `var {name} = …`")),
        None if is_texture_argument(tree, at) => {
            let hint = "a `pass` can read the document's textures and images, and earlier passes, by name; \
                        a `shader-module` declares its textures";
            error.hint(hint)
        }
        None => error,
    };
    // A short name is one letter away from too many predeclared names for a guess to help.
    if name.len() > 2 {
        error.suggest(name, declared.chain(predeclared()))
    } else {
        error.suggest(name, declared)
    }
}

/// The expressions of the item that holds the token at `at`.
fn expressions_around<'t>(tree: &'t Tree, at: usize) -> impl Iterator<Item = &'t ExpressionKind> {
    let tokens = tree.item_around(at).map_or(0..0, |item| item.tokens.clone());
    tree.expressions_in(tokens).map(|id| &tree[id].kind)
}

/// Whether the name at `at` is the whole target of a plain assignment.
fn is_assigned(tree: &Tree, at: usize) -> bool {
    tree.item_around(at).into_iter().flat_map(Item::statements).any(|statement| match statement.kind {
        StatementKind::Assignment { target, operator: None, .. } => tree[target].tokens == (at..at + 1),
        _ => false,
    })
}

/// Whether the name at `at` starts the first argument of a function such as `textureLoad`.
fn is_texture_argument(tree: &Tree, at: usize) -> bool {
    expressions_around(tree, at).any(|kind| {
        let ExpressionKind::Call { callee, arguments } = kind else { return false };
        arguments.first().is_some_and(|&first| tree[first].tokens.start == at)
            && tree.name_of(*callee).is_some_and(|name| name.starts_with("texture"))
    })
}

/// The name of the variable or the member that the member at `at` is selected from, if it is one of those.
fn base_name<'a>(tree: &Tree<'a>, at: usize) -> Option<&'a str> {
    let base = expressions_around(tree, at).find_map(|kind| match *kind {
        ExpressionKind::Member { base, name } if name == at => Some(base),
        _ => None,
    })?;
    match tree[base].kind {
        ExpressionKind::Name { name, .. } | ExpressionKind::Member { name, .. } => Some(tree.text(name)),
        _ => None,
    }
}

/// The error for a member or swizzle that its value lacks. `members` is empty unless the value is a struct.
pub fn unknown_member(tree: &Tree, at: usize, members: &[String]) -> Diagnostic {
    let name = tree.text(at);
    let owner = base_name(tree, at).map_or("this value".into(), |owner| format!("`{owner}`"));
    let error = Diagnostic::error(tree.span(at), format!("{owner} has no member `{name}`"));
    let is_among = |letters: &str| name.len() <= 4 && name.chars().all(|c| letters.contains(c));
    if members.len() > LISTED_MEMBERS {
        error.suggest(name, members)
    } else if !members.is_empty() {
        error.hint(format!("it has `{}`", members.join("`, `"))).suggest(name, members)
    } else if is_among("xyzw") || is_among("rgba") {
        error.hint(
            "only vectors have components: a `vec2` has `xy`, a `vec3` has `xyz` and a `vec4` has `xyzw`",
        )
    } else if is_among("xyzwrgba") || is_among("stpq") {
        error.hint("a swizzle takes all its letters from `xyzw`, or all from `rgba`")
    } else if name == "length" {
        error.hint("write `length(vector)`, or `arrayLength(&array)`")
    } else {
        error
    }
}

/// The error for an unknown attribute, built-in value, address space or other fixed word.
pub fn unknown_word(tree: &Tree, at: usize, message: String) -> Diagnostic {
    let (name, error) = (tree.text(at), Diagnostic::error(tree.span(at), message));
    if tree.before(at) == "@" && ATTRIBUTES.split(' ').any(|known| known == name) {
        Diagnostic::error(error.span, format!("`@{name}` does not apply here"))
    } else if tree.before(at) == "@" {
        error.suggest(name, ATTRIBUTES.split(' '))
    } else if let Some(stem) =
        name.strip_suffix("_index").filter(|stem| matches!(*stem, "global_invocation" | "workgroup"))
    {
        super::unsupported_natively(
            error.span,
            &format!("`{name}`"),
            format!("work it out from `{stem}_id` and `num_workgroups`"),
        )
    } else if tree.text(at.wrapping_sub(2)) == "builtin" {
        error.suggest(name, BUILTIN_VALUES.split(' '))
    } else {
        error.suggest(name, BUILTIN_IDENTIFIERS)
    }
}
