//! Writes into a restored document the values that `--set` gave its uniforms when it was packed.

use crate::decompile::Excerpts;
use crate::program::{Forms, Setting};
use crate::sjon::{self, Node};

/// `document`, whose `uniform` forms give `stated`, changed so that they give the settings of `forms`.
pub fn restate(document: &str, stated: &[Setting], forms: &Forms) -> Option<String> {
    let nodes = sjon::parse(document).nodes;
    let is_uniform = |node: &&Node| node.form().is_some_and(|form| form.head_in("pngine") == "uniform");
    let mut excerpts = Excerpts::new(forms, "");
    let mut wanted = forms.settings.iter().peekable();
    let (mut text, mut done) = (String::new(), 0);
    for (node, stated) in nodes.iter().filter(is_uniform).zip(stated) {
        // Setting a control changes it where it is. Any other uniform is removed, and stated anew at the end.
        let (range, replacement) = match wanted.next_if(|wanted| wanted.name == stated.name) {
            Some(wanted) if wanted == stated => continue,
            Some(wanted) => (node.form()?.value("value")?.span.range(), excerpts.setting(wanted).1),
            None => (node.span.range(), String::new()),
        };
        text.extend([&document[done..range.start], &replacement]);
        done = range.end;
    }
    text += &document[done..];
    for setting in wanted {
        text.extend(["\n", &excerpts.setting(setting).0, "\n"]);
    }
    Some(text)
}
