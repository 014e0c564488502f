//! What a pass writes to.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Simplified;
use super::code::{Code, Piece, code};
use super::cost::Costs;
use super::edits::Edits;
use super::names::{FreshName, Names};
use super::print::Printer;
use super::text::Text;
use super::unit::{CopyId, Unit};
use crate::check::Checked;
use crate::problem::Reporter;
use crate::syntax::{Declaration, ExpressionId, Node, Tree};
use crate::types::Type;
use crate::value::Value;

/// Collects what the passes record, and prints the new module.
pub struct Rewriter<'a> {
    pub edits: Edits<'a>,
    pub names: Names,
    pub reporter: Reporter<'a>,
    pub costs: Costs,
    /// The result so far. Its text and its problems are filled in at the end.
    pub result: Simplified,
    tree: &'a Tree<'a>,
    /// New module-scope declarations, each with the bytes that it stands for.
    declarations: Vec<(Code, Range<usize>)>,
    /// The index of each function's unit, by the token that declares its name.
    unit_indices: HashMap<usize, usize>,
    copy_count: usize,
    /// The copies that have been asked for and not yet made, each with the token that declares its function.
    pending_copies: Vec<(CopyId, usize)>,
    /// The edits of the module's own items, which are set aside while `edits` are those of a copy.
    module_edits: Option<Edits<'a>>,
    copies: Text,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(checked: &Checked<'a>, units: &[Unit], names: Names) -> Self {
        let tree = checked.tree;
        let mut edits = Edits::new(tree);
        // A stage has only the items that its entry point needs.
        if checked.items.len() < tree.items.len() {
            let needed: HashSet<_> = checked.items.iter().map(|checked| checked.item.keyword).collect();
            for item in tree.items.iter().filter(|item| !needed.contains(&item.keyword)) {
                edits.remove(&item.tokens);
            }
        }
        Self {
            edits,
            names,
            reporter: checked.reporter.clone(),
            costs: Costs::default(),
            result: Simplified::default(),
            tree,
            declarations: Vec::new(),
            unit_indices: units
                .iter()
                .zip(0..)
                .filter_map(|(unit, index)| Some((unit.function()?.1.name, index)))
                .collect(),
            copy_count: 0,
            pending_copies: Vec::new(),
            module_edits: None,
            copies: Text::default(),
        }
    }

    /// A name that nothing else has, for code that is made for `node`.
    pub fn fresh_name(&mut self, node: impl Node) -> FreshName {
        self.names.fresh(node.tokens(self.tree))
    }

    /// Adds a declaration at module scope. `origin` is the token that an error in it should point to.
    pub fn declare(&mut self, code: Code, origin: Option<usize>) {
        self.declarations.push((code, origin.map_or(0..0, |at| self.tree.tokens[at].range())));
    }

    /// Removes a `const` or a `let` that the new code no longer uses. `tokens` run from its keyword to its end.
    pub fn remove_declaration(&mut self, unit: &Unit, tokens: Range<usize>, declaration: &Declaration) {
        match declaration.value {
            // The name stays for checks, as naga knows which names are reserved or taken.
            Some(value) if unit.target.is_check() => {
                let name = declaration.name.tokens(self.tree);
                self.edits.replace(name.start..self.tree[value].tokens.end, code![name, "=0"]);
            }
            _ => self.edits.remove(tokens),
        }
    }

    /// The value of the expression `id`, as WGSL. It is empty if it would pass the limit on work.
    pub fn spell_value(&mut self, id: ExpressionId, ty: &Type, value: &Value) -> String {
        let numbers = if matches!(value, Value::Parts(_)) { ty.bytes() / 4 } else { 0 };
        let mut spelling = String::new();
        if self.reporter.spend(numbers.try_into().unwrap_or(usize::MAX), id) {
            value.write(ty, &|name| self.names.struct_name(name), &mut spelling);
        }
        spelling
    }

    /// Asks for a copy of the function that the token `function` declares. Every pass later gets the copy as a
    /// unit, and the pass that asked for it must then give it a new name.
    pub fn copy_function(&mut self, function: usize) -> CopyId {
        let id = self.copy_count;
        self.copy_count += 1;
        self.pending_copies.push((id, function));
        id
    }

    /// Starts on the next copy that has been asked for, unless the limit on work has been passed.
    pub(super) fn next_copy<'u>(&mut self, units: &[Unit<'u>]) -> Option<Unit<'u>> {
        let (id, function) = self.pending_copies.pop()?;
        let original = &units[*self.unit_indices.get(&function)?];
        if !self.reporter.spend(original.item.tokens.len(), function) {
            return None;
        }
        self.module_edits = Some(std::mem::replace(&mut self.edits, Edits::new(self.tree)));
        Some(original.to_copy(id))
    }

    /// Call this once every pass has run on a unit.
    pub(super) fn end_unit(&mut self, unit: &Unit) {
        self.names.number_fresh_names();
        if let Some(module_edits) = self.module_edits.take() {
            let edits = std::mem::replace(&mut self.edits, module_edits);
            let tokens = unit.item.tokens.clone();
            Printer::new(self.tree, &self.names, edits, tokens.clone()).tokens(tokens, &mut self.copies);
        } else {
            self.costs.check(unit, &mut self.reporter);
        }
    }

    /// Prints the author's items, then the new declarations in the order of their names, then the copies.
    pub(super) fn finish(mut self) -> Simplified {
        self.result.filtered.sort_by_key(|bytes| bytes.start);
        let Self { tree, names, edits, mut declarations, .. } = self;
        let all = 0..tree.tokens.len();
        let printer = Printer::new(tree, &names, edits, all.clone());
        let mut text = Text::default();
        printer.tokens(all.clone(), &mut text);
        text.write("\n", 0..0);
        declarations.sort_by_key(|(code, _)| {
            let first_name = code.pieces().iter().find_map(|piece| match piece {
                Piece::Fresh(name) => Some(names.number(*name)),
                _ => None,
            });
            first_name.unwrap_or(usize::MAX)
        });
        for (code, origin) in declarations {
            printer.code(&code, origin, &mut text);
            text.write("\n", 0..0);
        }
        text.append(&self.copies);
        // What follows the last token may be a comment that is never closed, for naga to report.
        text.copy(tree, tree.bytes(all).end..tree.code.len());
        Simplified { text, problems: self.reporter.problems(), ..self.result }
    }
}
