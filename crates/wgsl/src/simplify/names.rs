//! Keeps the names in new code apart from the author's.
//!
//! A new name starts with a prefix that no word of the shader starts with. New code also names types, built-in
//! functions and textures, so a declaration of the author's that would hide one of those gets the prefix too.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::Target;
use super::unit::Unit;
use crate::syntax::{Declaration, DeclarationKind, Item, ItemKind, Role, Tree};
use crate::tokens::Kind;
use crate::types::{NumericName, Type};

/// A name that nothing else has. It is spelled only once every pass has run on the unit that asked for it.
#[derive(Clone, Copy)]
pub struct FreshName(usize);

pub struct Names {
    prefix: String,
    /// The declarations that get the prefix.
    prefixed: HashSet<usize>,
    /// The names of the structs among those.
    prefixed_structs: HashSet<String>,
    /// The number of each fresh name of the earlier units.
    numbers: Vec<usize>,
    /// For each fresh name of the present unit, the tokens that it was made for.
    unnumbered: Vec<Range<usize>>,
}

/// Whether `name` is a predeclared word that a type in new code may have.
pub fn is_type_word(name: &str) -> bool {
    NumericName::parse(name).is_some() || matches!(name, "array" | "atomic" | "ptr" | "function" | "private")
}

impl Names {
    /// `predeclared` lists the names that new code may use, besides those of [`is_type_word`].
    pub fn new(tree: &Tree, units: &[Unit], target: Target, predeclared: &[&str]) -> Self {
        let hides_predeclared = |name: &str| is_type_word(name) || predeclared.contains(&name);
        // The rest of a program knows a module's entry points, overrides and bound variables by their names.
        let is_public = |item: &Item| {
            let is_override = matches!(
                item.kind,
                ItemKind::Declaration(Declaration { kind: DeclarationKind::Override, .. })
            );
            target.stage().is_none() && (is_override || !item.attributes.is_empty())
        };
        let mut prefixed = HashSet::new();
        let mut prefixed_structs = HashSet::new();
        let mut structs = HashSet::new();
        for item in &tree.items {
            let Some(name) = item.name else { continue };
            let is_struct = matches!(item.kind, ItemKind::Struct(_));
            if is_struct {
                structs.insert(tree.text(name));
            }
            if hides_predeclared(tree.text(name)) && !is_public(item) {
                prefixed.insert(name);
                prefixed_structs.extend(is_struct.then(|| tree.text(name).to_owned()));
            }
        }
        let handles = held_handles(units);
        let handle_names: HashSet<_> = handles.iter().map(|&handle| tree.text(handle)).collect();
        for at in units.iter().flat_map(|unit| unit.item.tokens.clone()) {
            if let Role::Local(_) = tree.roles[at] {
                let name = tree.text(at);
                let hides_handle = handle_names.contains(name) && !handles.contains(&at);
                if hides_predeclared(name) || structs.contains(name) || hides_handle {
                    prefixed.insert(at);
                }
            }
        }
        Self {
            prefix: unused_prefix(tree),
            prefixed,
            prefixed_structs,
            numbers: Vec::new(),
            unnumbered: Vec::new(),
        }
    }

    /// A new name, for the node that has these tokens.
    pub(super) fn fresh(&mut self, tokens: Range<usize>) -> FreshName {
        self.unnumbered.push(tokens);
        FreshName(self.numbers.len() + self.unnumbered.len() - 1)
    }

    /// Numbers the fresh names of a unit by where their nodes end, inner nodes first. So a name does not depend
    /// on which pass asked first.
    pub(super) fn number_fresh_names(&mut self) {
        let earlier = self.numbers.len();
        let mut order: Vec<_> = self.unnumbered.drain(..).enumerate().collect();
        order.sort_by_key(|(_, tokens)| (tokens.end, Reverse(tokens.start)));
        self.numbers.resize(earlier + order.len(), 0);
        for (rank, (index, _)) in order.into_iter().enumerate() {
            self.numbers[earlier + index] = earlier + rank + 1;
        }
    }

    /// The number of a fresh name, counted from 1, once its unit has ended.
    pub fn number(&self, name: FreshName) -> usize {
        self.numbers[name.0]
    }

    /// The text of a fresh name, once its unit has ended.
    pub fn spell(&self, name: FreshName) -> String {
        format!("{}{}", self.prefix, self.number(name))
    }

    pub fn prefixed(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }

    pub fn has_prefixed_declarations(&self) -> bool {
        !self.prefixed.is_empty()
    }

    pub fn is_prefixed(&self, declaration: usize) -> bool {
        self.prefixed.contains(&declaration)
    }

    /// What new code calls the struct `name`.
    pub fn struct_name(&self, name: &str) -> String {
        if self.prefixed_structs.contains(name) { self.prefixed(name) } else { name.into() }
    }

    /// A type, as new code must write it.
    pub fn type_name(&self, ty: &Type) -> String {
        let mut spelling = String::new();
        _ = ty.write(&|name| self.struct_name(name), &mut spelling);
        spelling
    }
}

/// The first of `pn0_`, `pn1_` and so on that no word of the shader starts with.
fn unused_prefix(tree: &Tree) -> String {
    let words = tree.tokens.iter().filter(|token| token.kind == Kind::Word && token.text.starts_with("pn"));
    let stems: HashSet<_> = words.filter_map(|token| token.text.split('_').next()).collect();
    let stem = (0..).map(|number| format!("pn{number}")).find(|stem| !stems.contains(stem.as_str()));
    stem.unwrap_or_default() + "_"
}

/// The declaration of each texture and sampler that a `let` holds. After `let a = b;` new code says `b` for `a`,
/// so nothing may hide `b`.
fn held_handles(units: &[Unit]) -> HashSet<usize> {
    let mut handles = HashSet::new();
    for unit in units {
        for (_, declaration) in unit.declarations() {
            if let Some(named) = unit.checked.named_value(declaration.name)
                && named.ty.is_handle()
            {
                handles.extend(named.place.map(|place| place.root));
            }
        }
    }
    handles
}
