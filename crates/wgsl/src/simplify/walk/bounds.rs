//! Clamps the indices that may be out of range.
//!
//! WGSL lets such an access give zero or any element, and which it gives depends on the browser and the GPU. Here it
//! means what Chromium's own checks make it mean: the index is taken as unsigned, and held to the last element.
//!
//! ```wgsl
//! cells[i]                     cells[min(u32(i),arrayLength(&cells)-1)]
//! textureLoad(field, at, 0)    pn0_1textureLoad(field, at, 0), a new function that clamps its arguments
//! ```
//!
//! Only buffers and textures need it, since naga and Chromium always clamp the other indices in this way. Each clamp
//! only adds text. A stage gets it in its code, and a whole module as a list that a browser applies.

use std::collections::HashMap;
use std::ops::Range;

use super::calls::Call;
use super::operand::{Operand, Phase};
use super::{Piece, Walk};
use crate::simplify::types::{Length, Scalar, Space, Texels, Texture, Type};

/// The built-in functions that clamps call.
pub const CLAMPING_FUNCTIONS: [&str; 6] =
    ["min", "arrayLength", "textureDimensions", "textureNumLayers", "textureNumLevels", "textureNumSamples"];

/// The names of a new function's parameters, of which the first is the texture.
const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Default)]
pub struct Clamps {
    /// Text to insert in the source at byte offsets, with inner expressions before those around them.
    insertions: Vec<(usize, String)>,
    /// The prefix of each new function's name, by its declaration without that.
    prefixes: HashMap<String, String>,
    declarations: String,
}

fn is_zero(operand: &Operand) -> bool {
    operand.value.is_some() && operand.numbers().iter().all(|number| number.integer() == 0)
}

/// WGSL for the parameter `name`, which is given `argument`, held below `count`.
fn clamped(name: &str, argument: &Operand, count: &str) -> String {
    let unsigned = argument.ty.with_scalar(Scalar::U32);
    if is_zero(argument) {
        format!("{unsigned}(0)")
    } else if argument.ty == unsigned {
        format!("min({name},{count}-1)")
    } else {
        format!("min({unsigned}({name}),{count}-1)")
    }
}

/// The body of a function that makes `call` with its arguments in range, if they could be out of it.
fn clamping_body(call: &Call, texture: &Texture) -> Option<String> {
    let indices = &call.arguments[1..];
    if indices.iter().all(is_zero) {
        return None;
    }
    let (last, last_name) = (indices.last()?, PARAMETERS[indices.len()]);
    let level = clamped(last_name, last, "textureNumLevels(a)");
    if call.name == "textureDimensions" {
        return Some(format!("return textureDimensions(a,{level});"));
    }
    let (start, size, end) = match texture.texels {
        Texels::Storage { .. } => (String::new(), "textureDimensions(a)", None),
        _ if texture.is_multisampled => {
            (String::new(), "textureDimensions(a)", Some(clamped(last_name, last, "textureNumSamples(a)")))
        }
        _ if is_zero(last) => (String::new(), "textureDimensions(a)", Some("0".into())),
        _ => (format!("let l={level};"), "textureDimensions(a,l)", Some("l".into())),
    };
    let mut arguments = vec![clamped("b", &indices[0], size)];
    if texture.is_arrayed {
        arguments.push(clamped("c", &indices[1], "textureNumLayers(a)"));
    }
    arguments.extend(end);
    Some(format!("{start}return textureLoad(a,{});", arguments.join(",")))
}

impl Walk<'_> {
    /// A shader that is only rewritten has no clamps. They are found when the new text is checked or run.
    fn makes_clamps(&self) -> bool {
        self.stage.is_some() || self.is_for_checks
    }

    /// Clamps `index` if `base` is in a buffer. `is_pointer` says that the tokens of `base` are a pointer to it.
    pub(super) fn clamp_index(&mut self, base: &Operand, index: &Operand, is_pointer: bool) {
        let is_in_buffer = matches!(base.reference, Some(Space::Uniform | Space::Storage { .. }));
        // WebGPU binds no array that lacks a first element.
        if !self.makes_clamps() || !is_in_buffer || index.ty.is_unknown() || is_zero(index) {
            return;
        }
        let (opening, closing) =
            if index.ty.scalar() == Some(Scalar::U32) { ("min(", ",") } else { ("min(u32(", "),") };
        let last = match (&base.ty, base.ty.part_count()) {
            (Type::Array(_, Length::Runtime), _) => {
                // The way to such an array has no index and no call, so it can be written twice.
                let start = if is_pointer { "arrayLength(" } else { "arrayLength(&" };
                vec![start.into(), Piece::Kept(base.tokens.clone()), ")-1".into()]
            }
            // An index that is known sooner has been checked against the length.
            (_, Some(count)) if index.phase == Phase::Runtime => vec![Piece::New((count - 1).to_string())],
            _ => return,
        };
        let after = [&[closing.into()], &last[..], &[")".into()]].concat();
        if self.stage.is_some() {
            let before = [opening.into(), Piece::Kept(index.tokens.clone())];
            return self.replace(index.tokens.clone(), &[&before[..], &after].concat());
        }
        let after: String = after.iter().map(|piece| self.as_written(piece)).collect();
        if self.naming.hides_in_functions(opening) || self.naming.hides_in_functions(&after) {
            self.out.is_needed = true;
            return;
        }
        let Range { start, end } = self.source.bytes(index.tokens.clone());
        self.clamps.insertions.extend([(end, after), (start, opening.into())]);
    }

    fn as_written(&self, piece: &Piece) -> String {
        match piece {
            Piece::New(code) => code.clone(),
            Piece::Kept(tokens) => tokens.clone().map(|at| self.source.text(at)).collect(),
        }
    }

    /// Sends a call of `textureLoad` or `textureDimensions` through a function that clamps its arguments.
    pub(super) fn clamp_call(&mut self, call: &Call, texture: &Texture, result: &Type) {
        let is_indexed = matches!(call.name, "textureLoad" | "textureDimensions");
        if !self.makes_clamps() || !is_indexed || call.arguments.iter().any(|it| it.ty.is_unknown()) {
            return;
        }
        let Some(body) = clamping_body(call, texture) else { return };
        let parameters: Vec<_> =
            call.arguments.iter().zip(PARAMETERS).map(|(it, name)| format!("{name}:{}", it.ty)).collect();
        let declaration = format!("{}({})->{result}{{{body}}}", call.name, parameters.join(","));
        if self.stage.is_none() && self.naming.hides_in_module(&declaration) {
            self.out.is_needed = true;
            return;
        }
        let prefix = self.clamps.prefixes.entry(declaration).or_insert_with_key(|declaration| {
            let prefix = self.naming.fresh();
            self.clamps.declarations += &format!("\nfn {prefix}{declaration}");
            prefix
        });
        let prefix = prefix.clone();
        if self.stage.is_some() {
            self.replace(call.callee(), &[Piece::New(prefix + call.name)]);
        } else {
            self.clamps.insertions.push((self.source.bytes(call.callee()).start, prefix));
        }
    }

    /// Lists a module's clamps. Call it before any function is read again for a copy.
    pub(super) fn list_clamps(&mut self) {
        let mut insertions = std::mem::take(&mut self.clamps.insertions);
        // At the same offset, the text that opens the outer expression goes first.
        insertions.reverse();
        insertions.sort_by_key(|(offset, _)| *offset);
        if !self.clamps.declarations.is_empty() {
            insertions.push((self.source.code.len(), self.clamps.declarations.clone()));
        }
        self.out.clamps = insertions;
    }

    /// Writes the functions that a stage's clamps call.
    pub(super) fn write_clamps(&mut self) {
        self.added.write(&self.clamps.declarations, 0..0);
    }
}
