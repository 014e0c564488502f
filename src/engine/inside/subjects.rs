//! Finds the picture that a name stands for.

use std::collections::HashSet;

use super::outputs::{Output, Pass};
use crate::engine::EngineError;
use crate::program::{Forms, Id, Task, Texture};

/// A graph names each form that it makes after a pass, with this and then a word for the form.
const GENERATED: &str = "__";
/// The endings of the forms that stand for such a pass itself.
const OWN_FORMS: [&str; 2] = ["__draw", "__tex"];

/// What is shown or probed.
#[derive(Clone, Copy)]
pub struct Subject {
    pub output: Output,
    /// The pass straight after which it is looked at. In a draw that does not run one, it is looked at last.
    pub after: Option<Task>,
}

impl Subject {
    pub const CANVAS: Self = Self { output: Output::CANVAS, after: None };

    /// The pass of that name, or else the texture. An input and a layer each have a texture with their name.
    pub fn find(forms: &Forms, passes: &[Pass], name: &str) -> Result<Self, EngineError> {
        let of_passes = passes.iter().filter_map(|pass| {
            Some((pass.name.clone(), Self { output: *pass.outputs.first()?, after: Some(pass.task) }))
        });
        let of_textures = forms.textures.ids().filter(|id| !forms.is_idle(*id)).map(|id| {
            (forms.full_name(id), Self { output: Output::texture(forms, fed(forms, id)), after: None })
        });
        let all: Vec<_> =
            of_passes.chain(of_textures).filter(|(_, it)| it.output.is_readable(forms)).collect();
        let exact = all.iter().find(|(own, _)| own == name);
        if let Some((_, subject)) = exact.or_else(|| all.iter().find(|(own, _)| written_name(own) == name)) {
            return Ok(*subject);
        }

        let problem = if passes.iter().any(|pass| pass.name == name) {
            format!("the pass `{}` leaves no picture to show", name.escape_debug())
        } else {
            format!("no pass, texture, input or layer with a picture is called `{}`", name.escape_debug())
        };
        let mut seen = HashSet::new();
        let written = all.iter().map(|(name, _)| written_name(name));
        let known = written.filter(|name| !name.contains(GENERATED) && seen.insert(*name));
        let known: Vec<_> = known.map(|name| format!("`{name}`")).collect();
        Err(EngineError::Request(if known.is_empty() {
            problem
        } else {
            format!("{problem}; this piece has {}", known.join(", "))
        }))
    }
}

/// The name that the author wrote, if a graph made the form for a pass.
fn written_name(name: &str) -> &str {
    OWN_FORMS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The texture that shaders read in place of `id`. It is another only for a layer's input that is fed.
fn fed(forms: &Forms, id: Id<Texture>) -> Id<Texture> {
    // What feeds an input may be an input of the layer around it.
    forms.layers_around(id.into()).fold(id, |id, layer| {
        let is_input = forms[id].input && forms.layer_of(id) == Some(layer);
        let feed = forms[layer].feeds.iter().find(|feed| is_input && feed.input == forms[id].name);
        feed.map_or(id, |feed| feed.from)
    })
}
