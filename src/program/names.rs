//! What a person calls a form, even one that minifying has left with no name.

use super::{FormId, Forms};

impl FormId {
    /// The name of a form that has none, as in `texture-2`.
    pub fn made_up_name(self) -> String {
        format!("{}-{}", self.kind.head(), self.index)
    }
}

impl Forms {
    /// The name of a form, after those of the layers that it lies in, as in `look.blur`. It is safe to print.
    pub fn full_name(&self, form: impl Into<FormId>) -> String {
        let form = form.into();
        let layer = self.layer_of(form);
        let own = match self.name(form) {
            // `unpack` takes a layer out as a piece of its own, whose forms are numbered from 0.
            "" => {
                let first = layer.map_or(0, |layer| self[layer].range(form.kind).start);
                FormId { index: form.index - first, ..form }.made_up_name()
            }
            name => name.escape_debug().to_string(),
        };
        match layer {
            Some(layer) => format!("{}.{own}", self.full_name(layer)),
            None => own,
        }
    }
}
