//! Clamps the indices that may be out of range, so that every browser and GPU gives the same result.
//!
//! WGSL lets such an access give zero or any element. Here it means what Chromium's own checks make it mean: the
//! index is taken as unsigned, and held to the last element.
//!
//! ```wgsl
//! cells[i]                     cells[min(u32(i),arrayLength(&cells)-1)]
//! textureLoad(field, at, 0)    pn0_1textureLoad(field, at, 0), a new function that clamps its arguments
//! ```
//!
//! Only buffers and textures need it, since naga and Chromium always clamp the other indices in this way. Each clamp
//! only adds text. A stage gets it in its code. A module that is checked gets it as a list, which a browser inserts
//! in the author's text.

use std::collections::{HashMap, HashSet};

use crate::check::{Callee, Category, ExpressionInfo, Phase};
use crate::simplify::code::{Code, code};
use crate::simplify::names::{FreshName, is_type_word};
use crate::simplify::unit::Call;
use crate::simplify::{Pass, Rewriter, Target, Unit};
use crate::syntax::{ExpressionId, ExpressionKind, Role, Tree};
use crate::tokens::tokenize;
use crate::types::{AddressSpace, Length, Scalar, Texture, TextureClass, Type};

/// The built-in functions that clamps call.
const BUILTINS: [&str; 6] =
    ["min", "arrayLength", "textureDimensions", "textureNumLayers", "textureNumLevels", "textureNumSamples"];

/// The names of a new function's parameters, of which the first is the texture.
const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Default)]
pub struct Clamps {
    /// The fresh name that starts each new function's name, by the text that follows it: `textureLoad(a:…){…}`.
    functions: HashMap<String, FreshName>,
    /// What to insert in the author's text at byte offsets, with inner expressions before those around them.
    insertions: Vec<(usize, Insertion)>,
    /// The length of the author's text, at whose end the new functions are inserted.
    end: usize,
    hidden: Option<HiddenNames>,
}

enum Insertion {
    Text(String),
    Prefix(FreshName),
}

impl Pass for Clamps {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        match unit.target {
            // The clamps of a rewritten module are found when its new text is checked or run.
            Target::Module => return,
            // The author's text has no copies.
            Target::Check if unit.copy.is_some() => return,
            Target::Check | Target::Stage(_) => {}
        }
        self.end = unit.tree.code.len();
        for &id in &unit.expressions {
            if let ExpressionKind::Index { base, index } = unit.tree[id].kind
                && let Category::Reference(AddressSpace::Uniform | AddressSpace::Storage { .. }) =
                    unit[id].category
            {
                self.clamp_index(unit, base, index, out);
            } else if let Some(call) = unit.call(id)
                && call.callee == Callee::Builtin
                && matches!(call.name, "textureLoad" | "textureDimensions")
            {
                self.clamp_call(unit, &call, out);
            }
        }
    }

    fn finish(&mut self, out: &mut Rewriter) {
        if self.insertions.is_empty() {
            return;
        }
        // At the same offset, the text that opens the outer expression goes first.
        let insertions = self.insertions.drain(..).rev().map(|(offset, insertion)| match insertion {
            Insertion::Text(text) => (offset, text),
            Insertion::Prefix(prefix) => (offset, out.names.spell(prefix)),
        });
        let mut clamps: Vec<_> = insertions.collect();
        clamps.sort_by_key(|(offset, _)| *offset);

        let mut functions: Vec<_> = self.functions.drain().collect();
        functions.sort_by_key(|&(_, prefix)| out.names.number(prefix));
        let declarations: String = functions
            .into_iter()
            .map(|(rest, prefix)| format!("\nfn {}{rest}", out.names.spell(prefix)))
            .collect();
        if !declarations.is_empty() {
            clamps.push((self.end, declarations));
        }
        out.result.clamps = clamps;
    }

    fn predeclared_names(&self, target: Target) -> &'static [&'static str] {
        // The text for checks has no clamps, and naga's messages about it should have the author's names.
        if target.is_check() { &[] } else { &BUILTINS }
    }
}

impl Clamps {
    /// Clamps an index into something in a buffer.
    fn clamp_index(&mut self, unit: &Unit, base: ExpressionId, index: ExpressionId, out: &mut Rewriter) {
        let tree = unit.tree;
        let info = &unit[index];
        // WebGPU binds no array that lacks a first element, and a negative constant has been reported.
        if info.ty.is_unknown() || info.integer().is_some_and(|position| position <= 0) {
            return;
        }
        let (before, comma) =
            if info.ty.scalar() == Some(Scalar::U32) { ("min(", ",") } else { ("min(u32(", "),") };
        // What follows the index, in two parts. For an array of no fixed length, `base` goes between them. The way
        // to such an array has no index and no call, so it can be written twice.
        let whole = unit[base].accessed_type();
        let (first, array, second) = match (whole, whole.part_count()) {
            (Type::Array(_, Length::Runtime), _) => {
                let address_of = if matches!(unit[base].ty, Type::Pointer(..)) { "" } else { "&" };
                (format!("{comma}arrayLength({address_of}"), Some(base), ")-1)")
            }
            (_, Some(count)) if info.phase == Phase::Runtime => (format!("{comma}{}", count - 1), None, ")"),
            // An index that is known sooner has been checked against the length.
            _ => return,
        };
        if unit.target.stage().is_some() {
            let array = array.map(Code::from).unwrap_or_default();
            return out.edits.transform(index, before, code![first, array, second]);
        }
        let array = array.map_or(&[][..], |array| &tree.tokens[tree[array].tokens.clone()]);
        let after = first + &array.iter().map(|token| token.text).collect::<String>() + second;
        let hidden = &self.hidden(tree).anywhere;
        if mentions_any(before, hidden) || mentions_any(&after, hidden) {
            out.result.is_needed = true;
            return;
        }
        let bytes = tree.bytes(tree[index].tokens.clone());
        self.insertions.push((bytes.end, Insertion::Text(after)));
        self.insertions.push((bytes.start, Insertion::Text(before.into())));
    }

    /// Sends a call of `textureLoad` or `textureDimensions` through a function that clamps its arguments.
    fn clamp_call(&mut self, unit: &Unit, call: &Call, out: &mut Rewriter) {
        let arguments: Vec<_> = call.arguments.iter().map(|&argument| &unit[argument]).collect();
        let Type::Texture(texture) = &arguments[0].ty else { return };
        if arguments.iter().any(|argument| argument.ty.is_unknown()) {
            return;
        }
        let Some(body) = clamping_body(call.name, texture, &arguments[1..]) else { return };
        let parameters: Vec<_> = arguments
            .iter()
            .zip(PARAMETERS)
            .map(|(argument, name)| format!("{name}:{}", argument.ty))
            .collect();
        let rest = format!("{}({})->{}{{{body}}}", call.name, parameters.join(","), unit[call.id].own_type);
        let is_stage = unit.target.stage().is_some();
        if !is_stage && mentions_any(&rest, &self.hidden(unit.tree).at_module_scope) {
            out.result.is_needed = true;
            return;
        }
        let prefix = *self.functions.entry(rest).or_insert_with_key(|rest| {
            let prefix = out.fresh_name(call.id);
            if is_stage {
                out.declare(code!["fn ", prefix, rest.clone()], None);
            }
            prefix
        });
        if is_stage {
            out.edits.replace(call.name_token, code![prefix, call.name.to_owned()]);
        } else {
            self.insertions.push((unit.tree.tokens[call.name_token].start, Insertion::Prefix(prefix)));
        }
    }

    fn hidden(&mut self, tree: &Tree) -> &HiddenNames {
        self.hidden.get_or_insert_with(|| HiddenNames::find(tree))
    }
}

/// The predeclared names that a clamp may need and that the author declares too. Nothing is renamed in the author's
/// text, so a clamp with such a name cannot be inserted there, and browsers need the rewritten text.
#[derive(Default)]
struct HiddenNames {
    at_module_scope: HashSet<String>,
    anywhere: HashSet<String>,
}

impl HiddenNames {
    fn find(tree: &Tree) -> Self {
        let mut hidden = Self::default();
        for (token, &role) in tree.tokens.iter().zip(&tree.roles) {
            let is_declared = matches!(role, Role::Global | Role::Local(_));
            if is_declared && (is_type_word(token.text) || BUILTINS.contains(&token.text)) {
                hidden.anywhere.insert(token.text.into());
                if role == Role::Global {
                    hidden.at_module_scope.insert(token.text.into());
                }
            }
        }
        hidden
    }
}

fn mentions_any(code: &str, names: &HashSet<String>) -> bool {
    !names.is_empty() && tokenize(code).iter().any(|token| names.contains(token.text))
}

fn is_zero(argument: &ExpressionInfo) -> bool {
    argument.value.is_some() && argument.numbers().iter().all(|number| number.integer() == 0)
}

/// WGSL for the parameter `name`, which is given `argument`, held below `count`.
fn clamped(name: &str, argument: &ExpressionInfo, count: &str) -> String {
    let unsigned = argument.ty.with_scalar(Scalar::U32);
    if is_zero(argument) {
        format!("{unsigned}(0)")
    } else if argument.ty == unsigned {
        format!("min({name},{count}-1)")
    } else {
        format!("min({unsigned}({name}),{count}-1)")
    }
}

/// The body of a function that calls `builtin` on a texture with `indices` in range, if they could be out of it.
fn clamping_body(builtin: &str, texture: &Texture, indices: &[&ExpressionInfo]) -> Option<String> {
    if indices.iter().all(|index| is_zero(index)) {
        return None;
    }
    let last = indices.last()?;
    let last_name = PARAMETERS[indices.len()];
    let level = clamped(last_name, last, "textureNumLevels(a)");
    if builtin == "textureDimensions" {
        return Some(format!("return textureDimensions(a,{level});"));
    }
    let mut prelude = String::new();
    let mut size = "textureDimensions(a)";
    let level_or_sample = match texture.class {
        TextureClass::Storage { .. } => None,
        _ if texture.is_multisampled => Some(clamped(last_name, last, "textureNumSamples(a)")),
        _ if is_zero(last) => Some("0".into()),
        _ => {
            prelude = format!("let l={level};");
            size = "textureDimensions(a,l)";
            Some("l".into())
        }
    };
    let mut arguments = vec![clamped("b", indices[0], size)];
    if texture.is_arrayed {
        arguments.push(clamped("c", indices[1], "textureNumLayers(a)"));
    }
    arguments.extend(level_or_sample);
    Some(format!("{prelude}return textureLoad(a,{});", arguments.join(",")))
}

#[cfg(test)]
mod tests {
    use super::Clamps;
    use crate::simplify::tests::{assert_check, assert_stage, assert_tokens};

    const BUFFERS: &str =
        "var<storage> all: array<u32>; var<uniform> few: array<vec4u, 3>; var<private> own: vec4u;
        @fragment fn main() { var i = 0; _ = all[few[i].x] + all[0] + few[2].x + own[i]; }";
    const CLAMPED_BUFFERS: &str = "var<storage> all: array<u32>; var<uniform> few: array<vec4u, 3>; var<private> own: vec4u;
        @fragment fn main() {
            var i = 0; _ = all[min(few[min(u32(i), 2)].x, arrayLength(&all) - 1)] + all[0] + few[2].x + own[i];
        }";

    const TEXTURE: &str =
        "var t: texture_2d<f32>; @fragment fn main() { _ = textureLoad(t, vec2(1, 2), 0); }";
    const CLAMPED_TEXTURE: &str =
        "var t: texture_2d<f32>; @fragment fn main() { _ = pn0_1textureLoad(t, vec2(1, 2), 0); }
        fn pn0_1textureLoad(a: texture_2d<f32>, b: vec2i, c: i32) -> vec4f {
            return textureLoad(a, min(vec2u(b), textureDimensions(a) - 1), 0);
        }";

    #[test]
    fn a_stage_gets_clamps_in_its_code() {
        assert_stage(Clamps::default(), BUFFERS, CLAMPED_BUFFERS);
        assert_stage(Clamps::default(), TEXTURE, CLAMPED_TEXTURE);
    }

    #[test]
    fn a_checked_module_gets_the_same_clamps_as_insertions() {
        for (code, expected) in [(BUFFERS, CLAMPED_BUFFERS), (TEXTURE, CLAMPED_TEXTURE)] {
            let mut clamped = code.to_owned();
            for (offset, text) in assert_check(Clamps::default(), code, code).clamps.iter().rev() {
                clamped.insert_str(*offset, text);
            }
            assert_tokens(&clamped, expected);
        }
    }

    #[test]
    fn a_hidden_builtin_is_renamed_or_makes_the_rewrite_needed() {
        let code = "var<uniform> v: vec4f; @fragment fn main() { var min = 0; _ = v[min]; }";
        assert_stage(
            Clamps::default(),
            code,
            "var<uniform> v: vec4f; @fragment fn main() { var pn0_min = 0; _ = v[min(u32(pn0_min), 3)]; }",
        );
        let checked = assert_check(Clamps::default(), code, code);
        assert!(checked.is_needed && checked.clamps.is_empty());
    }
}
