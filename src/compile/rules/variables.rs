//! Rules for one entry and the WGSL variable that it supplies.

use super::Rules;
use crate::compile::document::reflect::Supplied;
use crate::compile::messages::formats::{scalar, shown, texture_class};
use crate::compile::messages::place::Place;
use crate::program::schema::Choice;
use crate::program::{
    Buffer, BufferUsage, Entry, Id, Resource, Size, Surface, Texture, TextureAspect, TextureDimension,
    TextureFormat, TextureUsage, ViewDimension,
};
use crate::wgsl::{self, Class};

/// A message and a hint.
type Problem = (String, String);

/// The texture behind an entry, as the shader would see it.
struct BoundTexture {
    texture: Id<Texture>,
    format: TextureFormat,
    aspect: TextureAspect,
    dimension: wgpu::TextureViewDimension,
}

impl Rules<'_, '_> {
    pub fn variable(&mut self, supplied: Supplied<'_>, group: Place<'_>) {
        let at = group.nth("entry", supplied.position);
        let variable = supplied.used.variable;
        if let Err((message, hint)) = self.conflict(supplied.entry, variable, at) {
            let declared = self.document.locate(supplied.used.shader, variable.span);
            self.report(at.error(message).label(declared, "the variable").hint(hint));
        }
    }

    fn conflict(&mut self, entry: &Entry, variable: &wgsl::Variable, at: Place<'_>) -> Result<(), Problem> {
        let name = &variable.name;
        let ty = &variable.type_name;
        let purpose = format!("to be bound to `{name}`");
        match (&variable.resource, entry.resource, self.seen(entry.resource)) {
            (&wgsl::Resource::Buffer { storage, min_size, .. }, Resource::Buffer(id), _) => {
                self.buffer_needs(
                    id,
                    if storage { BufferUsage::Storage } else { BufferUsage::Uniform },
                    at,
                    &purpose,
                );
                self.buffer_binding(entry, id, storage, min_size, variable)
            }
            (&wgsl::Resource::Sampler { comparison }, Resource::Sampler(id), _) => {
                let sampler = self.forms.describe(id);
                match (comparison, self.forms[id].compare) {
                    (true, None) => Err((
                        format!("`{name}` is a `{ty}`, but {sampler} does not compare"),
                        "give the sampler a `:compare`, such as `less`".into(),
                    )),
                    (false, Some(_)) => Err((
                        format!("`{name}` is a plain `sampler`, but {sampler} compares"),
                        "remove its `:compare`, or declare a `sampler_comparison`".into(),
                    )),
                    _ => Ok(()),
                }
            }
            (&wgsl::Resource::Texture { class, dimension, multisampled }, _, Some(seen)) => {
                self.surface_needs(
                    Surface::Texture(seen.texture),
                    TextureUsage::TextureBinding,
                    at,
                    &purpose,
                );
                self.sampled(&seen, class, dimension, multisampled).map_err(|(found, hint)| {
                    (format!("`{name}` is a `{ty}`, but {} {found}", self.forms.describe(seen.texture)), hint)
                })
            }
            (&wgsl::Resource::StorageTexture { format, .. }, _, Some(seen)) => {
                self.surface_needs(
                    Surface::Texture(seen.texture),
                    TextureUsage::StorageBinding,
                    at,
                    &purpose,
                );
                let message = format!(
                    "`{name}` is a `{ty}`, but {} is {}",
                    self.forms.describe(seen.texture),
                    shown(seen.format)
                );
                if seen.format.wgpu() == format {
                    Ok(())
                } else {
                    Err((message, "give both the same format".into()))
                }
            }
            (_, given, _) => {
                let wanted = entry_key(variable);
                let given = given.word();
                Err((
                    format!("`{name}` needs a {wanted}, but this entry binds a {given}"),
                    "check that each `:binding` is the `@binding(…)` of its variable".into(),
                ))
            }
        }
    }

    fn buffer_binding(
        &self,
        entry: &Entry,
        id: Id<Buffer>,
        storage: bool,
        needed: u32,
        variable: &wgsl::Variable,
    ) -> Result<(), Problem> {
        let limits = self.forms.limits.required();
        let alignment = if storage {
            limits.min_storage_buffer_offset_alignment
        } else {
            limits.min_uniform_buffer_offset_alignment
        };
        let rest = self.forms[id].length(Size::DEFAULT).saturating_sub(entry.offset.into());
        let size = if entry.size == 0 { rest } else { entry.size.into() };
        if size < needed.into() {
            let name = &variable.name;
            let ty = &variable.type_name;
            let buffer = self.forms.describe(id);
            let hint = format!(
                "give it at least {needed} bytes; WGSL aligns each \
                 `vec3` and `vec4` to 16, and pads the struct to match"
            );
            Err((
                format!("`{name}` is a `{ty}` of {needed} bytes, but this binds {size} bytes of {buffer}"),
                hint,
            ))
        } else if !entry.offset.is_multiple_of(alignment.max(1)) {
            Err((
                format!(
                    "a slice must start at a multiple of {alignment} bytes, and this starts at {}",
                    entry.offset
                ),
                format!("space the slices {alignment} bytes apart"),
            ))
        } else {
            Ok(())
        }
    }

    fn seen(&self, resource: Resource) -> Option<BoundTexture> {
        let (id, view) = match resource {
            Resource::Texture(texture) => (texture, None),
            Resource::View(view) => (self.forms[view].texture, Some(&self.forms[view])),
            Resource::Buffer(_) | Resource::Sampler(_) => return None,
        };
        let texture = &self.forms[id];
        let inferred = match (texture.dimension, self.forms.extent(texture, Size::DEFAULT).depth) {
            (TextureDimension::D1, _) => ViewDimension::D1,
            (TextureDimension::D2, 1) => ViewDimension::D2,
            (TextureDimension::D2, _) => ViewDimension::D2Array,
            (TextureDimension::D3, _) => ViewDimension::D3,
        };
        Some(BoundTexture {
            texture: id,
            format: view.and_then(|view| view.format).unwrap_or(texture.format),
            aspect: view.map_or(TextureAspect::All, |view| view.aspect),
            dimension: view.and_then(|view| view.dimension).unwrap_or(inferred).into(),
        })
    }

    /// Says what the texture is, if it cannot be sampled as the variable asks.
    fn sampled(
        &self,
        seen: &BoundTexture,
        class: Option<Class>,
        dimension: wgpu::TextureViewDimension,
        multisampled: bool,
    ) -> Result<(), Problem> {
        let is_stencil = seen.aspect == TextureAspect::StencilOnly || seen.format == TextureFormat::Stencil8;
        let held = if is_stencil { Some(Class::Uint) } else { texture_class(seen.format) };
        // Depth can also be read as plain floats.
        if held != class && (held, class) != (None, Some(Class::Float)) {
            let holds = held.map_or("depth".into(), |class| format!("`{}`", scalar(class)));
            Err((
                format!("is {}, which holds {holds}", shown(seen.format)),
                "change the format, or the variable's type".into(),
            ))
        } else if seen.dimension != dimension {
            let name = |dimension| {
                ViewDimension::all().find(|ours| dimension == (*ours).into()).map_or("", |ours| ours.word())
            };
            let hint = format!(
                "bind a `(texture-view … :dimension {})` of it with `:texture-view`",
                name(dimension)
            );
            Err((format!("is seen as `{}`", name(seen.dimension)), hint))
        } else if multisampled != (self.forms[seen.texture].sample_count > 1) {
            let found = if multisampled { "is not multisampled" } else { "is multisampled" };
            Err((
                found.into(),
                "a multisampled texture is read as `texture_multisampled_2d`, \
                 or through its `:resolve-target`"
                    .into(),
            ))
        } else {
            Ok(())
        }
    }
}

/// The key with which an entry supplies `variable`.
pub fn entry_key(variable: &wgsl::Variable) -> &'static str {
    match variable.resource {
        wgsl::Resource::Buffer { .. } => "buffer",
        wgsl::Resource::Sampler { .. } => "sampler",
        wgsl::Resource::Texture { .. } | wgsl::Resource::StorageTexture { .. } => "texture",
    }
}
