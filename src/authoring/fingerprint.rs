//! Tells whether an edit needs the piece to start again.

use std::hash::{DefaultHasher, Hash, Hasher};

use pngine_wgsl::tokens::tokenize;

use crate::container::payload;
use crate::program::Program;

/// A hash of all of `program` except its controls' values and its shaders' comments and spacing.
///
/// A player can go on running when an edit leaves this as it was, once it has set the controls. The value of a keyed
/// control counts, since setting that would override its keys, and so does a button's, which only the first draw sees.
/// The number may differ from one build of pngine to another,
/// so do not store it.
pub fn fingerprint(program: &Program) -> u64 {
    let mut forms = program.forms().clone();
    let mut hasher = DefaultHasher::new();
    let of_layers = forms.layers.iter_mut().flat_map(|layer| &mut layer.settings);
    let settings = forms.settings.iter_mut().chain(of_layers);
    for control in
        settings.filter(|setting| setting.is_control() && !setting.is_keyed() && !setting.is_button())
    {
        control.value.fill(0.0);
    }
    for (id, shader) in program.forms().shaders.entries() {
        let tokens: Vec<_> = tokenize(&shader.code).iter().map(|token| token.text).collect();
        tokens.hash(&mut hasher);
        forms[id].code.clear();
        // These follow from the tokens, but are placed by byte.
        forms[id].clamps.clear();
    }
    payload(&forms).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn of(control: &str, body: &str) -> u64 {
        let text = format!(
            r#"(uniform :name a {control}) (pass-graph (pass :name main :code """
            @fragment fn fs() -> @location(0) vec4f {{ {body} }}"""))"#
        );
        let compiled = crate::compile("a.sjon", text.as_bytes(), &HashMap::new(), &Default::default());
        fingerprint(&compiled.unwrap().program)
    }

    #[test]
    fn only_comments_spacing_and_the_values_of_controls_leave_it_alone() {
        let control = ":value [0] :range [0 1]";
        let body = "var v = array(0., 1.); return vec4f(v[u32(params.a)]);";
        let first = of(control, body);
        assert_eq!(of(":value [0.5] :range [0 1]", &body.replace("; ", "; // Grey.\n  /* all */ ")), first);
        assert_ne!(of(":value [0] :range [0 2]", body), first);
        assert_ne!(of(control, &body.replace("1.", "2.")), first);
        assert_ne!(of(&format!("{control}) (timeline :fps 25"), body), first);
        assert_ne!(of(":value [0]", body), of(":value [1]", body), "no player sets a plain uniform");
        let keyed = |start| of(&format!(":value [{start}] :range [0 1] (key :time 1 :value [1])"), body);
        assert_ne!(keyed(0.0), keyed(0.5), "the keys start from that value");
    }
}
