//! Keeps the names in new text apart from the author's.

use std::collections::HashSet;

use super::bounds::CLAMPING_FUNCTIONS;
use super::{Piece, Walk};
use crate::simplify::type_names::Numeric;
use crate::syntax::{Item, Role, Tree};
use crate::tokens::{Kind, tokenize};

pub struct Naming {
    /// No word of the shader starts with it.
    prefix: String,
    count: usize,
    /// The declarations that hide a type, a function or a texture which new text may name. They get the prefix.
    renamed: HashSet<usize>,
    /// The names of such types and functions that the shader declares at module scope, and in functions.
    hidden_globally: HashSet<String>,
    hidden_locally: HashSet<String>,
}

fn is_predeclared_type(name: &str) -> bool {
    Numeric::named(name).is_some() || matches!(name, "array" | "atomic" | "ptr" | "function" | "private")
}

fn mentions_any(code: &str, names: &HashSet<String>) -> bool {
    !names.is_empty() && tokenize(code).iter().any(|token| names.contains(token.text))
}

impl Naming {
    pub fn new(source: &Tree, is_stage: bool, is_for_checks: bool) -> Self {
        let words =
            source.tokens.iter().filter(|token| token.kind == Kind::Word && token.text.starts_with("pn"));
        let stems: HashSet<_> = words.filter_map(|token| token.text.split('_').next()).collect();
        let stem = (0..).map(|number| format!("pn{number}")).find(|stem| !stems.contains(stem.as_str()));
        let is_wanted =
            |at: usize| is_predeclared_type(source.text(at)) || CLAMPING_FUNCTIONS.contains(&source.text(at));
        // The text for checks has no clamps, and naga's messages about it should have the author's names.
        let is_predeclared =
            |at: usize| if is_for_checks { is_predeclared_type(source.text(at)) } else { is_wanted(at) };
        let is_struct = |at: usize| {
            source
                .globals
                .get(source.text(at))
                .is_some_and(|&it| source.text(source.items[it].keyword) == "struct")
        };
        let locals = (0..source.tokens.len()).filter(|&at| matches!(source.roles[at], Role::Local(_)));
        let hidden = |at: usize| is_wanted(at).then(|| source.text(at).to_owned());
        let hidden_globally = source.items.iter().filter_map(|item| hidden(item.name?)).collect();
        let hidden_locally = locals.clone().filter_map(hidden).collect();
        // The rest of the program knows a module's entry points, overrides and bound variables by their names.
        let is_private = |item: &&Item| {
            is_stage || item.tokens.start == item.keyword && source.text(item.keyword) != "override"
        };
        let globals = source.items.iter().filter(is_private).filter_map(|item| item.name);
        // After `let a = b;`, where `b` is a texture, new text says `b` for `a`. Nothing may then hide `b`.
        let copies =
            (0..source.tokens.len()).filter(|&at| source.before(at) == "=" && source.text(at + 1) == ";");
        let is_handle = |at: usize| {
            let ty = source.text(source.unaliased(at + 2));
            ty.starts_with("texture") || ty.starts_with("sampler")
        };
        let is_copied_handle =
            |&at: &usize| matches!(source.roles[at], Role::Refers(name) if is_handle(name));
        let handles: HashSet<_> = copies.filter(is_copied_handle).map(|at| source.text(at)).collect();
        let hides_handle = |at: usize| handles.contains(source.text(at)) && !is_handle(at);
        let renamed = locals.filter(|&at| is_predeclared(at) || is_struct(at) || hides_handle(at));
        Self {
            prefix: stem.unwrap_or_default() + "_",
            count: 0,
            renamed: renamed.chain(globals.filter(|&at| is_predeclared(at))).collect(),
            hidden_globally,
            hidden_locally,
        }
    }

    /// Whether `code` could mean something else at module scope of the author's text, where nothing is renamed.
    pub fn hides_in_module(&self, code: &str) -> bool {
        mentions_any(code, &self.hidden_globally)
    }

    /// The same, inside one of the author's functions.
    pub fn hides_in_functions(&self, code: &str) -> bool {
        self.hides_in_module(code) || mentions_any(code, &self.hidden_locally)
    }

    /// A name that nothing else has.
    pub fn fresh(&mut self) -> String {
        self.count += 1;
        format!("{}{}", self.prefix, self.count)
    }

    /// The name of the function through which an entry point uses its resources.
    pub fn uses(&self) -> String {
        format!("{}0", self.prefix)
    }
}

impl Walk<'_> {
    /// What new text calls the name at the token `at`.
    pub(super) fn name(&self, at: usize) -> String {
        let prefix = if self.is_renamed(at) { self.naming.prefix.as_str() } else { "" };
        [prefix, self.source.text(at)].concat()
    }

    fn is_renamed(&self, at: usize) -> bool {
        let declaration =
            if let Role::Refers(declaration) = self.source.roles[at] { declaration } else { at };
        self.naming.renamed.contains(&declaration)
    }

    pub(super) fn rename(&mut self, item: &Item) {
        if self.naming.renamed.is_empty() {
            return;
        }
        for at in item.tokens.clone() {
            if self.is_renamed(at) {
                self.replace(at..at + 1, &[Piece::New(self.name(at))]);
            }
        }
    }
}
