//! Calls of the built-in functions on textures.

use super::calls::Call;
use super::operand::{Operand, Phase};
use super::{Kind, Walk};
use crate::simplify::types::{Dimension, Scalar, Texels, Texture, Type};

pub const TEXTURE_FUNCTIONS: [&str; 15] = [
    "textureDimensions",
    "textureGather",
    "textureGatherCompare",
    "textureLoad",
    "textureNumLayers",
    "textureNumLevels",
    "textureNumSamples",
    "textureSample",
    "textureSampleBaseClampToEdge",
    "textureSampleBias",
    "textureSampleCompare",
    "textureSampleCompareLevel",
    "textureSampleGrad",
    "textureSampleLevel",
    "textureStore",
];

#[derive(Clone)]
enum Parameter {
    Texture,
    Exactly(Type),
    /// This many signed or unsigned integers.
    Integers(usize),
    /// A constant from 0 to 3.
    Component,
    /// This many constants from -8 to 7.
    Offset(usize),
}

/// What a function takes, given its texture.
struct Overload {
    required: Vec<Parameter>,
    optional: Option<Parameter>,
    result: Option<Type>,
}

/// `None` if the function does not take that texture.
fn overload(name: &str, texture: &Texture) -> Option<Overload> {
    use Parameter::{Exactly, Integers};

    let Texture { dimension, is_arrayed, is_multisampled, texels, scalar, .. } = *texture;
    let size = texture.coordinates();
    let has_levels = !is_multisampled && !matches!(texels, Texels::Storage { .. });
    let texel = Type::Numbers(if texels == Texels::Depth { 1 } else { 4 }, scalar);
    let query = |holds: bool, size, optional| {
        let result = Some(Type::Numbers(size, Scalar::U32));
        holds.then_some(Overload { required: vec![Parameter::Texture], optional, result })
    };
    let at_texel = |last: Option<Parameter>, result| {
        let required =
            [Some(Parameter::Texture), Some(Integers(size)), is_arrayed.then_some(Integers(1)), last];
        Overload { required: required.into_iter().flatten().collect(), optional: None, result }
    };
    match (name, texels) {
        ("textureDimensions", _) => query(
            true,
            if dimension == Dimension::Cube { 2 } else { size },
            has_levels.then_some(Integers(1)),
        ),
        ("textureNumLayers", _) => query(is_arrayed, 1, None),
        ("textureNumLevels", _) => query(has_levels, 1, None),
        ("textureNumSamples", _) => query(is_multisampled, 1, None),
        ("textureLoad", Texels::Storage { is_readable, .. }) => {
            is_readable.then(|| at_texel(None, Some(texel)))
        }
        ("textureLoad", _) => {
            (dimension != Dimension::Cube).then(|| at_texel(Some(Integers(1)), Some(texel)))
        }
        ("textureStore", Texels::Storage { is_writable: true, .. }) => {
            Some(at_texel(Some(Exactly(texel)), None))
        }
        _ if has_levels => sampling(name, texture, texel),
        _ => None,
    }
}

fn sampling(name: &str, texture: &Texture, texel: Type) -> Option<Overload> {
    use Parameter::{Exactly, Integers};

    let (size, is_depth) = (texture.coordinates(), texture.texels == Texels::Depth);
    let floats = |size| Exactly(Type::Numbers(size, Scalar::F32));
    let is_colour = !is_depth && texture.scalar == Scalar::F32;
    let is_flat = matches!(texture.dimension, Dimension::Two | Dimension::Cube);
    let (fits, extra) = match name {
        "textureSample" => (is_colour || is_depth, vec![]),
        "textureSampleLevel" => (is_colour || is_depth, vec![if is_depth { Integers(1) } else { floats(1) }]),
        "textureSampleBias" => (is_colour && size > 1, vec![floats(1)]),
        "textureSampleGrad" => (is_colour && size > 1, vec![floats(size), floats(size)]),
        "textureSampleCompare" | "textureSampleCompareLevel" | "textureGatherCompare" => {
            (is_depth, vec![floats(1)])
        }
        "textureGather" => (is_flat, vec![]),
        "textureSampleBaseClampToEdge" => (is_colour && size == 2 && !texture.is_arrayed, vec![]),
        _ => return None,
    };
    let gathers = name.starts_with("textureGather");
    let leading = [
        (gathers && !is_depth).then_some(Parameter::Component),
        Some(Parameter::Texture),
        Some(Exactly(Type::Sampler { compares: name.contains("Compare") })),
        Some(floats(size)),
        texture.is_arrayed.then_some(Integers(1)),
    ];
    let takes_offset =
        matches!(texture.dimension, Dimension::Two | Dimension::Three) && !name.ends_with("Edge");
    fits.then(|| Overload {
        required: leading.into_iter().flatten().chain(extra).collect(),
        optional: takes_offset.then_some(Parameter::Offset(size)),
        result: Some(if gathers { Type::Numbers(4, texture.scalar) } else { texel }),
    })
}

/// What to do instead of calling `name` on a texture that it does not take.
fn advice(name: &str, texture: &Texture) -> &'static str {
    match (name, texture.texels) {
        ("textureLoad", Texels::Storage { .. }) => {
            "it is declared `write`: read from a second texture, \
             or declare it `read_write` if its format is `r32float`, `r32uint` or `r32sint`"
        }
        ("textureLoad", _) => "a cube texture can only be sampled: use `textureSampleLevel`",
        ("textureStore", _) => "it takes a storage texture that is declared `write` or `read_write`",
        _ if name.starts_with("textureNum") => "this kind of texture has only one",
        _ if name.contains("Compare") => {
            "the `Compare` functions take a depth texture and a `sampler_comparison`"
        }
        _ if overload("textureSampleLevel", texture).is_some() => "use `textureSampleLevel`",
        _ => "integer, multisampled and storage textures are read with `textureLoad`",
    }
}

impl Walk<'_> {
    pub(super) fn call_on_texture(&mut self, mut call: Call) -> Option<Operand> {
        let name = call.name;
        let failed = call.unknown().filter(|_| name != "textureStore");
        if !self.has_arguments(&call, 1..usize::MAX) {
            return failed;
        }
        let has_component = name == "textureGather" && matches!(call.arguments[0].ty, Type::Numbers(..));
        let position = usize::from(has_component && call.arguments.len() > 1);
        let given = &call.arguments[position];
        let Type::Texture(texture) = given.ty.clone() else {
            self.error(given.tokens.clone(), format!("expected a texture, found `{}`", given.ty));
            return failed;
        };
        let Some(Overload { required, optional, result }) = overload(name, &texture) else {
            self.error(given.tokens.clone(), format!("`{name}` does not take `{}`", given.ty))
                .hint(advice(name, &texture));
            return failed;
        };
        let is_sampled = required.iter().any(|it| matches!(it, Parameter::Exactly(Type::Sampler { .. })));
        if let (Some(extra), None, true) = (call.arguments.get(required.len()), &optional, is_sampled) {
            self.error(extra.tokens.clone(), format!("`{name}` takes no offset for `{}`", given.ty))
                .hint("add the offset to the coordinates instead");
            return failed;
        } else if !self
            .has_arguments(&call, required.len()..required.len() + 1 + usize::from(optional.is_some()))
        {
            return failed;
        }
        for (argument, parameter) in call.arguments.iter_mut().zip(required.into_iter().chain(optional)) {
            self.pass(argument, parameter);
        }
        if let [texture, sampler, ..] = &call.arguments[position..]
            && matches!(sampler.ty, Type::Sampler { .. })
        {
            self.note_sampling(texture, sampler);
        }
        let result = result?;
        self.clamp_call(&call, &texture, &result);
        Some(Operand::runtime(call.tokens, result))
    }

    fn pass(&mut self, argument: &mut Operand, parameter: Parameter) {
        let is_unsigned = argument.ty.scalar() == Some(Scalar::U32);
        let integers = |size| Type::Numbers(size, if is_unsigned { Scalar::U32 } else { Scalar::I32 });
        let (wanted, bounds) = match parameter {
            Parameter::Texture if matches!(argument.ty, Type::Texture(_)) => return,
            Parameter::Texture => {
                self.error(argument.tokens.clone(), format!("expected a texture, found `{}`", argument.ty));
                return;
            }
            Parameter::Exactly(ty) => (ty, None),
            Parameter::Integers(size) => (integers(size), None),
            Parameter::Component => (integers(1), Some(("a component", 0, 3))),
            Parameter::Offset(size) => (Type::Numbers(size, Scalar::I32), Some(("an offset", -8, 7))),
        };
        self.require_phase(argument, if bounds.is_some() { Phase::Constant } else { Phase::Runtime });
        self.settle_as(argument, &wanted);
        let Some((what, low, high)) = bounds else { return };
        if let Some(found) =
            argument.numbers().iter().map(|it| it.integer()).find(|it| !(low..=high).contains(it))
        {
            let message = format!("{what} must be from {low} to {high}, and this one is {found}");
            let problem = self.report(argument.tokens.clone(), Kind::Tolerable, message);
            problem.hint = (low < 0).then(|| "add the offset to the coordinates instead".into());
        }
    }
}
