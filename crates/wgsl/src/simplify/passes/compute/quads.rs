//! Derivatives and implicit mip levels, from the differences between the four invocations of a quad.

use std::collections::{HashMap, HashSet};

use super::named;
use crate::check::Checked;
use crate::evaluate::signatures::is_derivative;
use crate::simplify::code::{Code, code};
use crate::simplify::names::FreshName;
use crate::simplify::unit::Call;
use crate::simplify::{Rewriter, Unit};
use crate::syntax::{ExpressionId, ExpressionKind};
use crate::types::{Dimension, Scalar, TextureClass, Type};

/// The difference of a value of type `#` over one pixel. `axis` is 1 for x and 2 for y, which is the bit in which
/// the two invocations' numbers differ. A coarse derivative is that of the top row or the left column.
const DIFFERENCE: &str = "
fn $difference_#(value: #, axis: u32, is_fine: bool) -> # {
    let top_left = quadBroadcast(value, 0u);
    let top_right = quadBroadcast(value, 1u);
    let bottom_left = quadBroadcast(value, 2u);
    let bottom_right = quadBroadcast(value, 3u);
    let first = select(bottom_left, top_right, axis == 1u) - top_left;
    let second = bottom_right - select(top_right, bottom_left, axis == 1u);
    return select(first, second, is_fine & (($lane & (3u - axis)) != 0u));
}";

/// Whether the built-in function of that name depends on the neighbouring pixels.
pub fn needs_quad(name: &str) -> bool {
    is_derivative(name) || matches!(name, "textureSample" | "textureSampleBias" | "textureSampleCompare")
}

/// Whether a call of such a function can be rewritten. WGSL takes no gradients for depth textures and 1D ones.
pub fn can_rewrite(checked: &Checked, call: ExpressionId) -> bool {
    let ExpressionKind::Call { arguments, .. } = &checked.tree[call].kind else { return false };
    match arguments.first().map(|&first| &checked[first].ty) {
        Some(Type::Texture(it)) => it.class == TextureClass::Sampled && it.dimension != Dimension::One,
        Some(Type::Numbers(_, Scalar::F32)) => true,
        _ => false,
    }
}

/// The new functions that have been declared.
#[derive(Default)]
pub struct Helpers {
    /// The types that have a [`DIFFERENCE`].
    differences: HashSet<String>,
    /// The name of each function that replaces a built-in one, by the text after its name.
    replacements: HashMap<String, FreshName>,
}

impl Helpers {
    /// Sends a call that [can be rewritten](can_rewrite) to a new function.
    pub fn rewrite(&mut self, unit: &Unit, call: &Call, out: &mut Rewriter) {
        let types: Vec<_> = call.arguments.iter().map(|&argument| &unit[argument].ty).collect();
        let (taken, varied, body) = match types[0] {
            Type::Texture(texture) => {
                let is_biased = call.name == "textureSampleBias";
                let taken = 3 + usize::from(texture.is_arrayed) + usize::from(is_biased);
                // An offset must be a constant, so it goes into the new function.
                let offset = call
                    .arguments
                    .get(taken)
                    .and_then(|&id| Some(out.spell_value(id, &unit[id].ty, unit[id].value.as_ref()?)));
                (taken, types[2], sampling(types[2], texture.is_arrayed, is_biased, offset))
            }
            ty => (1, ty, derivative(call.name, ty)),
        };
        if self.differences.insert(varied.to_string()) {
            out.declare(named(out, &DIFFERENCE.replace('#', &varied.to_string())), None);
        }
        let parameters: Vec<_> =
            types[..taken].iter().enumerate().map(|(index, ty)| format!("p{index}:{ty}")).collect();
        let rest = format!("({})->{}{{return {body};}}", parameters.join(","), unit[call.id].own_type);
        let name = *self.replacements.entry(rest).or_insert_with_key(|rest| {
            let name = out.fresh_name(call.id);
            out.declare(code!["fn ", name, named(out, rest)], None);
            name
        });
        let mut arguments = Code::default();
        call.arguments[..taken].iter().for_each(|&argument| arguments.push(code![argument, ","]));
        out.edits.replace(call.id, code![name, "(", arguments, ")"]);
    }
}

/// What the derivative `name` gives for the parameter `p0`. One that may be coarse or fine is fine.
fn derivative(name: &str, ty: &Type) -> String {
    let is_fine = !name.ends_with("Coarse");
    let [x, y] = [1, 2].map(|axis| format!("$difference_{ty}(p0,{axis}u,{is_fine})"));
    match name {
        _ if name.starts_with("dpdx") => x,
        _ if name.starts_with("dpdy") => y,
        _ => format!("abs({x})+abs({y})"),
    }
}

/// What `textureSample` or `textureSampleBias` gives for the parameters from `p0` on.
fn sampling(coordinates: &Type, is_arrayed: bool, is_biased: bool, offset: Option<String>) -> String {
    let (layer, bias) = if is_arrayed { ("p3,", "p4") } else { ("", "p3") };
    // Doubling the gradients adds 1 to the level. The bounds are WGSL's.
    let scale = if is_biased { format!("*exp2(clamp({bias},-16f,15.99f))") } else { String::new() };
    let [x, y] = [1, 2].map(|axis| format!("$difference_{coordinates}(p2,{axis}u,false){scale}"));
    format!("textureSampleGrad(p0,p1,p2,{layer}{x},{y},{})", offset.unwrap_or_default())
}
