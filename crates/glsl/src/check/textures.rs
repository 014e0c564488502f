//! The functions that read textures.

use super::Rules;
use crate::channel::Dimension;
use crate::diagnostic::Diagnostic;
use crate::token::Origin;
use crate::tree::{Expression, Lookup, LookupKind, Operation};
use crate::types::{Scalar, Type};

/// The functions of GLSL ES 3.00, then those of 1.00 and its extensions. [`lookup`] decodes the parts of a
/// name.
const NAMES: &str = "texture textureProj textureLod textureOffset textureProjOffset textureLodOffset \
    textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset \
    textureSize texelFetch texelFetchOffset \
    texture2D texture2DProj texture2DLod texture2DProjLod texture3D texture3DProj texture3DLod textureCube \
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
        let overloads = overloads(lookup, dimension);
        let Some((position, _)) = self.best_overload(overloads.iter().map(Vec::as_slice), &arguments) else {
            let error = Self::no_overload(name, overloads.iter().map(Vec::as_slice), &arguments, at);
            let gives_vec3 = dimension == Dimension::D2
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
        Ok(Expression::new(
            Operation::Texture(lookup),
            Self::convert_arguments(arguments, &overloads[position]),
            ty,
            at,
        ))
    }
}

fn overloads(lookup: Lookup, dimension: Dimension) -> Vec<Vec<Type>> {
    let size = if dimension == Dimension::D2 { 2 } else { 3 };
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
        |coordinate: &Type, tail: &[Type]| [&[Type::Sampler(dimension), coordinate.clone()], tail].concat();
    coordinates
        .iter()
        .flat_map(|coordinate| tails.iter().map(move |tail| signature(coordinate, tail)))
        .collect()
}
