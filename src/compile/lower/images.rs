//! Gives each `image-bitmap` the bytes that will be packed, and the precision that its textures can hold.

use std::collections::HashMap;

use crate::compile::assets::memo::Identity;
use crate::compile::assets::{Assets, Prepared, pieces};
use crate::compile::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::images::{self, Colors};
use crate::limits;
use crate::program::{
    Action, Blob, Coding, Element, FormId, Forms, Id, Image, Texture, TextureFormat, TextureSize,
};

/// Warns if the file of an image is a packed PNG, of which only the poster would be used.
pub fn packed_warning(
    forms: &Forms,
    id: Id<Image>,
    at: Place<'_>,
    assets: &Assets<'_>,
) -> Option<Diagnostic> {
    let file = forms[forms[id].data].file?;
    pieces::is_packed(&assets.blobs[file].bytes).then(|| {
        let warning =
            at.value("data").warning("this PNG holds a program, but only its still poster is used here");
        warning.code(ErrorCode::Suspicious).hint("to play it as a layer, write `(piece :name … :file …)`")
    })
}

/// Replaces the file that the image `id` names by its prepared form, and notes its size.
pub fn lower(
    forms: &mut Forms,
    id: Id<Image>,
    at: Place<'_>,
    assets: &mut Assets<'_>,
) -> Result<(), Diagnostic> {
    let at = at.value("data");
    let data = forms[id].data;
    let (Some(file), Element::Byte) = (forms[data].file, forms[data].element) else {
        let error = at.error(format!("`{}` is not an image file", forms[data].name));
        return Err(error.hint("an image's data is written `(data :name … :file \"picture.png\")`"));
    };
    let prepared = match assets.images.get(&file) {
        Some(prepared) => *prepared,
        None => prepare(file, Colors::Convert, at, assets)?,
    };
    assets.images.extend([(file, prepared), (prepared.blob, prepared)]);
    forms[data].file = Some(prepared.blob);
    let image = &mut forms[id];
    image.width = prepared.size.width;
    image.height = prepared.size.height;
    image.coding = prepared.coding;
    Ok(())
}

/// Strips from an image file all that would make a decoder convert its colours. The players then need not know that
/// the image holds data.
pub fn unconverted(file: Id<Blob>, at: Place<'_>, assets: &mut Assets<'_>) -> Result<Id<Blob>, Diagnostic> {
    let prepared = prepare(file, Colors::Unconverted, at, assets)?;
    assets.images.insert(prepared.blob, prepared);
    Ok(prepared.blob)
}

fn prepare(
    file: Id<Blob>,
    colors: Colors,
    at: Place<'_>,
    assets: &mut Assets<'_>,
) -> Result<Prepared, Diagnostic> {
    let refuse = |problem: String| at.error(problem).code(ErrorCode::File);
    let file = assets.blobs[file].bytes.clone();
    if let Some(bytes) = images::growth(&file).map_err(refuse)? {
        assets.spend(bytes, at.span())?;
    }
    let prepare = || {
        let (bytes, coding) = images::prepare(&file, colors)?;
        images::image_size(&bytes).map(|size| (bytes.into(), coding, size))
    };
    let (bytes, coding, size) =
        assets.cache.images.get_or_make((Identity::of(&file), colors), prepare).map_err(refuse)?;
    Ok(Prepared { blob: assets.intern(bytes), coding, size })
}

/// Keeps the full precision of each 16-bit or HDR image whose texture can hold it. A texture that sugar made for such
/// an image becomes `rgba16float`. `place` says where a form is written.
pub fn keep_precision<'a>(
    forms: &mut Forms,
    assets: &mut Assets<'_>,
    place: impl Fn(FormId) -> Option<Place<'a>>,
) -> Result<(), Diagnostic> {
    let pixels = forms.images.iter().map(|image| u64::from(image.width) * u64::from(image.height));
    if pixels.sum::<u64>() > limits::IMAGE_PIXELS {
        // The budgets refuse this program, and nothing should be decoded first.
        return Ok(());
    }
    let mut plain = HashMap::new();
    for (id, texture) in uploads(forms) {
        let data = forms[id].data;
        let is_radiance = forms[id].coding == Coding::Rgbe;
        let Some((blob, at)) = forms[data].file.zip(place(id.into())) else { continue };
        let file = assets.blobs[blob].bytes.clone();
        if !is_radiance && !images::is_png16(&file) {
            continue;
        }
        let format = &mut forms[texture].format;
        if *format == TextureFormat::Rgba8Unorm && place(texture.into()).is_some_and(Place::is_generated) {
            *format = TextureFormat::Rgba16Float;
        }
        if !is_radiance && images::is_deep(*format) {
            if !plain.contains_key(&blob) {
                let make = || images::plain_png16(&file).map(Into::into);
                let bytes = assets.cache.deep_images.get_or_make(Identity::of(&file), make);
                let made = assets.intern(bytes.map_err(|problem| at.value("data").error(problem))?);
                plain.extend([(blob, made), (made, made)]);
            }
            forms[data].file = Some(plain[&blob]);
            forms[id].coding = Coding::Png16;
        }
    }
    Ok(())
}

/// Raises the program's limit on the side of a texture to fit its images, whose size the document does not choose.
pub fn raise_texture_limit(forms: &mut Forms) {
    let uploaded = uploads(forms).into_iter().map(|(image, _)| image);
    let measured = forms.textures.iter().filter_map(|texture| match texture.size {
        TextureSize::Image(image) => Some(image),
        _ => None,
    });
    let longest = uploaded.chain(measured).map(|id| forms[id].width.max(forms[id].height)).max();
    if longest > Some(forms.limits.required().max_texture_dimension_2d) {
        forms.limits.max_texture_dimension_2d = longest;
    }
}

/// Each image that a queue uploads or an input starts with, and the texture that it goes to.
fn uploads(forms: &Forms) -> Vec<(Id<Image>, Id<Texture>)> {
    let uploads = forms.actions().filter_map(|action| match action {
        Action::Upload(upload) => Some((upload.source.image, upload.destination.texture)),
        _ => None,
    });
    let defaults = forms.textures.entries().filter_map(|(id, texture)| Some((texture.default_image()?, id)));
    uploads.chain(defaults).collect()
}
