//! The functions that read textures.

use super::Rules;
use super::access::swizzle;
use crate::channel::Dimension;
use crate::diagnostic::Diagnostic;
use crate::number::Number;
use crate::token::Origin;
use crate::tree::{Expression, Lookup, LookupKind, Operation};
use crate::types::{Scalar, Type};

/// The functions of GLSL ES 3.00, then those of 1.00 and its extensions. [`lookup`] decodes the parts of a
/// name.
const NAMES: &str = "texture textureProj textureLod textureOffset textureProjOffset textureLodOffset \
    textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset \
    textureSize texelFetch texelFetchOffset \
    texture1D texture1DLod texture2D texture2DProj texture2DLod texture2DProjLod texture3D texture3DProj texture3DLod textureCube \
    textureCubeLod texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT \
    texture2DProjGradEXT textureCubeGradEXT";

pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split(' ')
}

pub fn lookup(name: &str) -> Option<Lookup> {
    if !name.starts_with("tex") || names().all(|known| known != name) {
        return None;
    }
    let kinds = [
        ("Size", LookupKind::Size),
        ("Fetch", LookupKind::Fetch),
        ("Lod", LookupKind::Level),
        ("Grad", LookupKind::Gradient),
    ];
    let kind =
        kinds.into_iter().find(|(part, _)| name.contains(part)).map_or(LookupKind::Sample, |(_, kind)| kind);
    Some(Lookup { kind, is_projective: name.contains("Proj"), has_offset: name.contains("Offset") })
}

impl Rules {
    pub(super) fn texture(
        self,
        name: &str,
        lookup: Lookup,
        arguments: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        let dimension = match arguments.first().map(|sampler| &sampler.ty) {
            Some(&Type::Sampler(dimension)) => dimension,
            _ => Dimension::D2,
        };
        if dimension == Dimension::Cube
            && (lookup.is_projective || lookup.has_offset || lookup.kind == LookupKind::Fetch)
        {
            return Err(at.error(format!("`{name}` cannot read a cube map")).hint("use `textureLod`"));
        }
        let is_row = arguments.first().is_some_and(|sampler| sampler.ty == Type::Sampler1D);
        if is_row && lookup.is_projective {
            return Err(at
                .error(format!("`{name}` cannot read a `sampler1D`"))
                .hint("divide, and use `texture`"));
        }
        let overloads = overloads(lookup, if is_row { Type::Sampler1D } else { Type::Sampler(dimension) });
        let Some((position, _)) = self.best_overload(overloads.iter().map(Vec::as_slice), &arguments) else {
            let error = Self::no_overload(name, overloads.iter().map(Vec::as_slice), &arguments, at);
            let gives_vec3 = dimension == Dimension::D2
                && !is_row
                && arguments.get(1).is_some_and(|given| given.ty == Type::floats(3));
            if gives_vec3 {
                return Err(error.hint(
                    "a `sampler2D` takes a `vec2`; for a `vec3`, give the channel a cube map or a volume",
                ));
            }
            return Err(error);
        };
        let ty = match lookup.kind {
            LookupKind::Size => Type::Vector(Scalar::Int, if dimension == Dimension::D3 { 3 } else { 2 }),
            _ => Type::floats(4),
        };
        let mut arguments = Self::convert_arguments(arguments, &overloads[position]);
        if is_row {
            arguments = self.in_two_dimensions(lookup, arguments)?;
        }
        let call = Expression::new(Operation::Texture(lookup), arguments, ty, at);
        Ok(if is_row && lookup.kind == LookupKind::Size { swizzle(call, vec![0], at) } else { call })
    }

    /// The arguments of a lookup in a `sampler1D`, as those of one in the first row of a 2D texture.
    fn in_two_dimensions(
        self,
        lookup: Lookup,
        arguments: Vec<Expression>,
    ) -> Result<Vec<Expression>, Diagnostic> {
        /// The middle of the first of two rows, which in the texture of a sound is the spectrum.
        const ROW: f32 = 0.25;
        let flat = overloads(lookup, Type::Sampler(Dimension::D2));
        let types = flat.into_iter().find(|types| types.len() == arguments.len()).unwrap_or_default();
        let widen = |(position, (x, ty)): (usize, (Expression, Type))| {
            if ty.components() != 2 {
                return Ok(x);
            }
            // The row of a texel is an integer, so there this becomes 0.
            let (y, at) = (if position == 1 { ROW } else { 0.0 }, x.at);
            self.construct(ty, vec![x, Expression::number(Number::Float(y), at)], at)
        };
        arguments.into_iter().zip(types).enumerate().map(widen).collect()
    }
}

fn overloads(lookup: Lookup, sampler: Type) -> Vec<Vec<Type>> {
    let size = match sampler {
        Type::Sampler1D => 1,
        Type::Sampler(Dimension::D2) => 2,
        _ => 3,
    };
    let (coordinate, texel) = (Type::floats(size), Type::Vector(Scalar::Int, size));
    let coordinates = match lookup.kind {
        LookupKind::Size => vec![Type::INT],
        LookupKind::Fetch => vec![texel.clone()],
        _ if lookup.is_projective => (size + 1..=4).map(Type::floats).collect(),
        _ => vec![coordinate.clone()],
    };
    let mut rest = match lookup.kind {
        LookupKind::Sample | LookupKind::Size => vec![],
        LookupKind::Level => vec![Type::FLOAT],
        LookupKind::Gradient => vec![coordinate.clone(), coordinate],
        LookupKind::Fetch => vec![Type::INT],
    };
    rest.extend(lookup.has_offset.then_some(texel));
    let mut tails = vec![rest.clone()];
    if lookup.kind == LookupKind::Sample {
        tails.push([rest, vec![Type::FLOAT]].concat());
    }
    let signature =
        |coordinate: &Type, tail: &[Type]| [&[sampler.clone(), coordinate.clone()], tail].concat();
    coordinates
        .iter()
        .flat_map(|coordinate| tails.iter().map(move |tail| signature(coordinate, tail)))
        .collect()
}
