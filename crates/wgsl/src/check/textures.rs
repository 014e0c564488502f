//! Calls of the built-in functions on textures.

use std::ops::RangeInclusive;

use super::arguments::Call;
use super::{Callee, Checker, Phase};
use crate::problem::ProblemKind;
use crate::syntax::ExpressionId;
use crate::types::{Dimension, Scalar, Texture, TextureClass, Type};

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
    /// It is unknown for `textureStore`, which returns nothing.
    result: Type,
}

/// `None` if the function does not take that texture.
fn overload(name: &str, texture: &Texture) -> Option<Overload> {
    use Parameter::{Exactly, Integers};

    let Texture { dimension, is_arrayed, is_multisampled, class, scalar, .. } = *texture;
    let size = texture.coordinates();
    let has_levels = !is_multisampled && !matches!(class, TextureClass::Storage { .. });
    let texel = Type::Numbers(if class == TextureClass::Depth { 1 } else { 4 }, scalar);
    let query = |applies: bool, size, optional| {
        let result = Type::Numbers(size, Scalar::U32);
        applies.then_some(Overload { required: vec![Parameter::Texture], optional, result })
    };
    let at_texel = |last: Option<Parameter>, result| {
        let required =
            [Some(Parameter::Texture), Some(Integers(size)), is_arrayed.then_some(Integers(1)), last];
        Overload { required: required.into_iter().flatten().collect(), optional: None, result }
    };
    match (name, class) {
        ("textureDimensions", _) => query(
            true,
            if dimension == Dimension::Cube { 2 } else { size },
            has_levels.then_some(Integers(1)),
        ),
        ("textureNumLayers", _) => query(is_arrayed, 1, None),
        ("textureNumLevels", _) => query(has_levels, 1, None),
        ("textureNumSamples", _) => query(is_multisampled, 1, None),
        ("textureLoad", TextureClass::Storage { is_readable, .. }) => {
            is_readable.then(|| at_texel(None, texel))
        }
        ("textureLoad", _) => (dimension != Dimension::Cube).then(|| at_texel(Some(Integers(1)), texel)),
        ("textureStore", TextureClass::Storage { is_writable: true, .. }) => {
            Some(at_texel(Some(Exactly(texel)), Type::Unknown))
        }
        _ if has_levels => sampling(name, texture, texel),
        _ => None,
    }
}

/// The overload of a function that takes a sampler.
fn sampling(name: &str, texture: &Texture, texel: Type) -> Option<Overload> {
    use Parameter::{Exactly, Integers};

    let size = texture.coordinates();
    let is_depth = texture.class == TextureClass::Depth;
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
        Some(Exactly(Type::Sampler { is_comparison: name.contains("Compare") })),
        Some(floats(size)),
        texture.is_arrayed.then_some(Integers(1)),
    ];
    let takes_offset =
        matches!(texture.dimension, Dimension::Two | Dimension::Three) && !name.ends_with("Edge");
    fits.then(|| Overload {
        required: leading.into_iter().flatten().chain(extra).collect(),
        optional: takes_offset.then_some(Parameter::Offset(size)),
        result: if gathers { Type::Numbers(4, texture.scalar) } else { texel },
    })
}

/// What to do instead of calling `name` on a texture that it does not take.
fn advice(name: &str, texture: &Texture) -> &'static str {
    match (name, texture.class) {
        ("textureLoad", TextureClass::Storage { .. }) => {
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

impl Checker<'_> {
    /// Returns the type of the result, unless the call is wrong.
    pub(super) fn call_on_texture(&mut self, call: &Call) -> Option<Type> {
        let Call { name, arguments, .. } = *call;
        if !self.has_arguments(call, 1..=usize::MAX) {
            return None;
        }
        let has_component = name == "textureGather" && matches!(self[arguments[0]].ty, Type::Numbers(..));
        let position = usize::from(has_component && arguments.len() > 1);
        let given = arguments[position];
        let ty = self[given].ty.clone();
        let Type::Texture(texture) = &ty else {
            self.texture_argument(given, Parameter::Texture);
            return None;
        };
        let Some(Overload { required, optional, result }) = overload(name, texture) else {
            self.error(given, format!("`{name}` does not take `{ty}`")).hint(advice(name, texture));
            return None;
        };
        let takes_sampler =
            required.iter().any(|parameter| matches!(parameter, Parameter::Exactly(Type::Sampler { .. })));
        if takes_sampler
            && optional.is_none()
            && let Some(offset) = arguments.get(required.len())
        {
            self.error(offset, format!("`{name}` takes no offset for `{ty}`"))
                .hint("add the offset to the coordinates instead");
            return None;
        }
        if !self.has_arguments(call, required.len()..=required.len() + usize::from(optional.is_some())) {
            return None;
        }
        for (&argument, parameter) in arguments.iter().zip(required.into_iter().chain(optional)) {
            self.texture_argument(argument, parameter);
        }
        if let [texture, sampler, ..] = arguments[position..]
            && matches!(self[sampler].ty, Type::Sampler { .. })
            && let (Some(texture), Some(sampler)) = (self[texture].target(), self[sampler].target())
        {
            self.note_sampling(texture.root, sampler.root);
        }
        self[call.id].callee = Some(Callee::Builtin);
        Some(result)
    }

    fn texture_argument(&mut self, argument: ExpressionId, parameter: Parameter) {
        let ty = &self[argument].ty;
        let integer = if ty.scalar() == Some(Scalar::U32) { Scalar::U32 } else { Scalar::I32 };
        match parameter {
            Parameter::Texture if matches!(ty, Type::Texture(_)) => {}
            Parameter::Texture => {
                let message = format!("expected a texture, found `{ty}`");
                self.error(argument, message);
            }
            Parameter::Exactly(wanted) => self.use_as(argument, &wanted),
            Parameter::Integers(size) => self.use_as(argument, &Type::Numbers(size, integer)),
            Parameter::Component => {
                if let Some(found) = self.constant_outside(argument, &Type::Numbers(1, integer), 0..=3) {
                    let message = format!("a component must be from 0 to 3, and this one is {found}");
                    self.report(argument, ProblemKind::Tolerable, message);
                }
            }
            Parameter::Offset(size) => {
                if let Some(found) =
                    self.constant_outside(argument, &Type::Numbers(size, Scalar::I32), -8..=7)
                {
                    let message = format!("an offset must be from -8 to 7, and this one is {found}");
                    self.report(argument, ProblemKind::Tolerable, message)
                        .hint("add the offset to the coordinates instead");
                }
            }
        }
    }

    /// Checks an argument that must be a constant of type `ty`, and returns its first number outside `range`.
    fn constant_outside(
        &mut self,
        argument: ExpressionId,
        ty: &Type,
        range: RangeInclusive<i64>,
    ) -> Option<i64> {
        self.require_phase(argument, Phase::Constant);
        self.use_as(argument, ty);
        self[argument].numbers().iter().map(|number| number.integer()).find(|number| !range.contains(number))
    }
}
