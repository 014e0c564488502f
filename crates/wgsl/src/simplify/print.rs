//! Prints the author's text with edits applied. What no edit covers is copied, comments and all.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::code::{Code, Piece};
use super::edits::{Edit, Edits, Layer};
use super::names::{FreshName, Names};
use super::text::Text;
use crate::syntax::{Role, Tree};

pub struct Printer<'a> {
    tree: &'a Tree<'a>,
    names: &'a Names,
    renamed: HashMap<usize, FreshName>,
    /// In source order, with each edit before those that are inside it.
    edits: Vec<Edit>,
}

/// A key that sorts nodes by where they start, and outer ones first.
fn preorder(tokens: &Range<usize>) -> (usize, Reverse<usize>) {
    (tokens.start, Reverse(tokens.end))
}

/// The tokens of the first of some sorted edits that cannot be combined with an earlier one. It either replaces
/// the same node, or overlaps that edit without being inside it. The printer would lose one of the two.
fn find_conflict(edits: &[Edit]) -> Option<Range<usize>> {
    let mut enclosing: Vec<&Edit> = Vec::new();
    for edit in edits {
        while enclosing.pop_if(|outer| outer.tokens.end <= edit.tokens.start).is_some() {}
        if let Some(outer) = enclosing.last() {
            let both_replace = outer.layer == Layer::Replace && edit.layer == Layer::Replace;
            if outer.tokens.end < edit.tokens.end || (both_replace && outer.tokens == edit.tokens) {
                return Some(edit.tokens.clone());
            }
        }
        enclosing.push(edit);
    }
    None
}

impl<'a> Printer<'a> {
    /// A printer for any part of `tokens`.
    pub fn new(tree: &'a Tree<'a>, names: &'a Names, edits: Edits, tokens: Range<usize>) -> Self {
        let Edits { list: mut edits, renamed, .. } = edits;
        if names.has_prefixed_declarations() || !renamed.is_empty() {
            for at in tokens {
                let declaration =
                    if let Role::Refers(declaration) = tree.roles[at] { declaration } else { at };
                if names.is_prefixed(declaration) || renamed.contains_key(&declaration) {
                    edits.push(Edit {
                        tokens: at..at + 1,
                        layer: Layer::Rename,
                        code: Code::name(declaration),
                    });
                }
            }
        }
        edits.sort_by_key(|edit| (preorder(&edit.tokens), edit.layer));
        debug_assert_eq!(find_conflict(&edits), None, "two edits conflict at these tokens");
        Self { tree, names, renamed, edits }
    }

    /// Appends some of the author's tokens, as edited.
    pub fn tokens(&self, tokens: Range<usize>, out: &mut Text) {
        let first = self.edits.partition_point(|edit| preorder(&edit.tokens) < preorder(&tokens));
        self.tokens_from(first, tokens, out);
    }

    /// Appends new code that stands for the bytes `origin`.
    pub fn code(&self, code: &Code, origin: Range<usize>, out: &mut Text) {
        self.pieces(code, origin, out, |tokens, out| self.tokens(tokens, out));
    }

    /// As [`tokens`](Self::tokens), with only the edits from the index `next` on.
    fn tokens_from(&self, mut next: usize, tokens: Range<usize>, out: &mut Text) {
        let mut rest = self.tree.bytes(tokens.clone());
        while let Some(edit) = self.edits.get(next)
            && edit.tokens.start < tokens.end
        {
            next += 1;
            if edit.tokens.end > tokens.end {
                continue;
            }
            let replaced = self.tree.bytes(edit.tokens.clone());
            out.copy(self.tree, rest.start..replaced.start);
            rest.start = replaced.end;
            self.pieces(&edit.code, replaced, out, |included, out| {
                if included == edit.tokens {
                    // An edit that includes its own node gets the layers inside itself.
                    self.tokens_from(next, included, out);
                } else {
                    self.tokens(included, out);
                }
            });
            next += self.edits[next..].partition_point(|inner| inner.tokens.start < edit.tokens.end);
        }
        out.copy(self.tree, rest);
    }

    /// Appends the pieces of `code`. `include` appends those that are the author's tokens.
    fn pieces(
        &self,
        code: &Code,
        origin: Range<usize>,
        out: &mut Text,
        include: impl Fn(Range<usize>, &mut Text),
    ) {
        let mut new = String::new();
        let flush = |new: &mut String, out: &mut Text| {
            if !new.is_empty() {
                out.write(new, origin.clone());
                new.clear();
            }
        };
        for piece in code.pieces() {
            match piece {
                Piece::Text(text) => new += text,
                Piece::Fresh(name) => new += &self.names.spell(*name),
                Piece::Declared(declaration) => new += &self.declared_name(*declaration),
                Piece::Expression(id) => {
                    flush(&mut new, out);
                    include(self.tree[*id].tokens.clone(), out);
                }
                Piece::Tokens(tokens) => {
                    flush(&mut new, out);
                    include(tokens.clone(), out);
                }
            }
        }
        flush(&mut new, out);
    }

    fn declared_name(&self, declaration: usize) -> String {
        let own = self.tree.text(declaration);
        match self.renamed.get(&declaration) {
            Some(&name) => self.names.spell(name),
            None if self.names.is_prefixed(declaration) => self.names.prefixed(own),
            None => own.into(),
        }
    }
}
