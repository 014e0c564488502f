//! Expands an `init`: a compute pass, with its pipeline and its bind group.

use super::expansion::Expansion;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::surface::Init;
use crate::program::schema::Spelling;
use crate::sjon::build::form;

pub fn expand(at: Place<'_>, reader: &mut Reader<'_>, out: &mut Expansion) {
    let Some(Init { name, .. }) = reader.typed(at, Spelling::Plain) else {
        at.value("name").0.symbol().inspect(|name| reader.names.poison(name, at.span()));
        return;
    };
    let pipeline = format!("{name}-init-pipe");
    let group = format!("{name}-init-bg");
    let forms = [
        form("compute-pipeline")
            .key("name", &pipeline)
            .key("layout", "auto")
            .child(form("compute").key("module", at.value("module"))),
        form("bind-group")
            .key("name", &group)
            .key("layout", &pipeline)
            .child(form("entry").key("binding", 0).key("buffer", at.value("buffer"))),
        form("compute-pass")
            .key("name", at.value("name"))
            .key("pipeline", &pipeline)
            .key("bind-groups", [&group])
            .child(form("dispatch").key("workgroups", at.value("workgroups"))),
    ];
    forms.into_iter().for_each(|form| out.add(at.span(), form));
}
