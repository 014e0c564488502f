//! The document's own resources, which a pass may use by name.
//!
//! Forms are read only after sugar has been expanded, so this looks at their keys as they are written. A key
//! with an error counts as absent here, and is reported when its form is read.

use std::collections::HashMap;

use crate::compile::expr::Constants;
use crate::compile::messages::formats::{scalar, texture_class};
use crate::compile::messages::place::Place;
use crate::program::schema::Choice;
use crate::program::{TextureFormat, ViewDimension};
use crate::sjon::Kind;
use crate::wgsl::Class;

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// As the document spells it.
    pub name: String,
    pub kind: Resource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    Texture(Shape),
    View(Shape),
    Sampler { compares: bool },
    Image { mipmaps: bool },
    Buffer { is_uniform: bool },
}

/// How a shader sees a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// `None` for depth.
    pub class: Option<Class>,
    pub dimension: ViewDimension,
    pub is_multisampled: bool,
    pub has_levels: bool,
}

impl Shape {
    /// A plain picture.
    pub const FLAT: Self = Self {
        class: Some(Class::Float),
        dimension: ViewDimension::D2,
        is_multisampled: false,
        has_levels: false,
    };

    /// Its type in WGSL.
    pub fn wgsl(self) -> String {
        let multisampled = if self.is_multisampled { "multisampled_" } else { "" };
        let kind = format!("{multisampled}{}", self.dimension.word().replace('-', "_"));
        match self.class {
            Some(class) => format!("texture_{kind}<{}>", scalar(class)),
            None => format!("texture_depth_{kind}"),
        }
    }
}

/// The resources among `forms`, by name. `picture` gives the shape of a pass, which a view may show.
pub fn resources<'a>(
    forms: impl Iterator<Item = Place<'a>> + Clone,
    picture: impl Fn(&str) -> Option<Shape>,
    constants: &Constants,
) -> HashMap<String, Named> {
    let name = |at: Place<'a>| at.value("name").0.symbol();
    let textures = forms.clone().filter(|at| at.head() == "texture");
    let textures: HashMap<_, _> =
        textures.filter_map(|at| Some((name(at)?, texture(at, constants)))).collect();
    let read = |at: Place<'a>| {
        let kind = match at.head() {
            "texture" => Resource::Texture(*textures.get(name(at)?)?),
            "texture-view" => {
                let whole = at
                    .value("texture")
                    .0
                    .symbol()
                    .and_then(|name| textures.get(name).copied().or_else(|| picture(name)));
                Resource::View(view(at, whole.unwrap_or(Shape::FLAT)))
            }
            "sampler" => Resource::Sampler { compares: at.has("compare") },
            "image-bitmap" => Resource::Image { mipmaps: at.value("mipmaps").0.kind == Kind::Bool(true) },
            "buffer" => {
                Resource::Buffer { is_uniform: at.value("usage").word("uniform").0.symbol().is_some() }
            }
            _ => return None,
        };
        Some((name(at)?.into(), Named { name: name(at)?.into(), kind }))
    };
    forms.filter_map(read).collect()
}

fn texture(at: Place<'_>, constants: &Constants) -> Shape {
    let is_several = |at: Place<'_>| constants.number(at.0).is_ok_and(|number| number > 1.0);
    let has_several = |key| at.has(key) && is_several(at.value(key));
    let layers = at.value("size").0.vector().and_then(|size| size.get(2));
    let dimension = match member(at, "dimension") {
        None | Some(ViewDimension::D2) if layers.map(Place).is_some_and(is_several) => ViewDimension::D2Array,
        stated => stated.unwrap_or(ViewDimension::D2),
    };
    Shape {
        class: class(member(at, "format").unwrap_or(TextureFormat::Rgba8Unorm)),
        dimension,
        is_multisampled: has_several("sample-count"),
        has_levels: has_several("mip-level-count") || at.value("mipmaps").0.kind == Kind::Bool(true),
    }
}

fn view(at: Place<'_>, whole: Shape) -> Shape {
    let is_stencil = at.value("aspect").0.symbol() == Some("stencil-only");
    Shape {
        class: if is_stencil { Some(Class::Uint) } else { whole.class },
        dimension: member(at, "dimension").unwrap_or(whole.dimension),
        ..whole
    }
}

fn class(format: TextureFormat) -> Option<Class> {
    if format == TextureFormat::Stencil8 { Some(Class::Uint) } else { texture_class(format) }
}

/// The member of an enum that a key names.
fn member<C: Choice>(at: Place<'_>, key: &str) -> Option<C> {
    let word = match &at.value(key).0.kind {
        Kind::Symbol(word) => word.to_string(),
        Kind::Quantity(number, unit) => format!("{number}{unit}"),
        _ => return None,
    };
    C::all().find(|member| member.word() == word)
}
