//! Finds the textures of 32-bit floats that are filtered, since that needs an optional feature.

use crate::compile::document::Document;
use crate::program::{BindingLayout, Entry, Group, GroupSource, Id, SampleType, Texture, TextureLayout};

/// Sets [`Texture::filtered`] wherever a bind group's layout says that the texture may be filtered.
pub fn mark(document: &mut Document<'_>) {
    let forms = &document.forms;
    let mut filtered = Vec::<Id<Texture>>::new();
    for (id, source) in forms.group_uses() {
        let group = &forms[id];
        for entry in &group.entries {
            if let Some(texture) = forms.bound_texture(entry.resource)
                && forms[texture].format.is_float32()
                && is_filterable(document, source, group, entry)
            {
                filtered.push(texture);
            }
        }
    }
    filtered.into_iter().for_each(|texture| document.forms[texture].filtered = true);
}

/// Whether the layout of `group` under `source` has a filterable texture at the binding of `entry`.
pub fn is_filterable(document: &Document<'_>, source: GroupSource, group: &Group, entry: &Entry) -> bool {
    let forms = &document.forms;
    match forms.explicit_layout(group, source) {
        Some(layout) => forms[layout].entries.iter().any(|stated| {
            let is_float = matches!(
                stated.layout,
                BindingLayout::Texture(TextureLayout { sample_type: SampleType::Float, .. })
            );
            stated.binding == entry.binding && is_float
        }),
        // An `auto` layout makes a texture filterable if a shader reads it through a sampler.
        None => forms.stages(source).into_iter().any(|(kind, stage)| {
            let entry_point = document.entry_point(kind, stage);
            entry_point.is_some_and(|entry_point| entry_point.sampled.contains(&(group.group, entry.binding)))
        }),
    }
}
