//! The document's one namespace.

use std::collections::HashMap;

use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::a;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::program::{FormId, Kind, RESERVED};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Constant,
    Form(FormId),
    /// Its declaration has an error, so its uses report no further errors.
    Poisoned,
}

#[derive(Default)]
pub struct Names(HashMap<Box<str>, (Meaning, Span)>);

impl Names {
    /// Declares the `:name` of `form`, and returns whether that worked. Declare written forms first.
    pub fn declare(&mut self, form: Place<'_>, meaning: Meaning, log: &mut Log) -> bool {
        let at = form.value("name");
        let Some(name) = at.0.symbol() else {
            // The reader reports what is there instead. The author will still refer to it by that text.
            if let Some(text) = at.0.string() {
                self.poison(text, at.span());
            }
            return false;
        };
        let error = if let Some(&(_, first)) = self.0.get(name) {
            if form.is_generated() {
                Diagnostic::error(first, format!("`{name}` is also the name of a generated form"))
                    .label(at.span(), format!("this generates {}", a(form.head())))
            } else {
                at.error(format!("`{name}` is declared twice")).label(first, "first declared here")
            }
            .hint("forms of every kind share one set of names; rename one of them")
        } else if RESERVED.contains(&name) {
            at.error(format!("`{name}` is reserved, and cannot be a name")).hint(format!("try `my-{name}`"))
        } else {
            self.0.insert(name.into(), (meaning, at.span()));
            return true;
        };
        log.push(error.code(ErrorCode::NameTaken));
        self.poison(name, at.span());
        false
    }

    /// Marks the declaration of `name` as faulty, so that its uses report no further errors.
    pub fn poison(&mut self, name: &str, span: Span) {
        self.0.entry(name.into()).or_insert((Meaning::Poisoned, span)).0 = Meaning::Poisoned;
    }

    pub fn get(&self, name: &str) -> Option<(Meaning, Span)> {
        self.0.get(name).copied()
    }

    /// The names of the forms of those kinds, in written order.
    pub fn of_kinds(&self, kinds: &[Kind]) -> Vec<&str> {
        let fits = |meaning| matches!(meaning, Meaning::Form(form) if kinds.contains(&form.kind));
        let mut found: Vec<_> = self.0.iter().filter(|(_, (meaning, _))| fits(*meaning)).collect();
        found.sort_unstable_by_key(|(name, (_, span))| (*span, *name));
        found.into_iter().map(|(name, _)| &**name).collect()
    }
}
