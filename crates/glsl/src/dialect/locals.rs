//! The local names that are in scope, as a [`Survey`](super::Survey) reads a shader's tokens.

use std::collections::HashMap;

/// A depth is the number of brackets and braces that are open. So a parameter, or the counter of a `for`, is as deep as
/// the block that follows it, and goes out of scope with that.
#[derive(Default)]
pub struct Locals<'a> {
    /// Each name and its depth, in order.
    stack: Vec<(&'a str, usize)>,
    /// How often each name is in `stack`.
    counts: HashMap<&'a str, usize>,
    /// The name whose initialiser is being read. In `float s = s * 2.`, the second `s` is an outer one.
    pending: Option<(&'a str, usize)>,
}

impl<'a> Locals<'a> {
    pub fn contains(&self, name: &str) -> bool {
        self.counts.get(name).is_some_and(|count| *count > 0)
    }

    pub fn declare(&mut self, name: &'a str, depth: usize) {
        self.finish_declaration();
        self.pending = Some((name, depth));
    }

    /// Takes note of the token `word`, after which the depth is `depth`.
    pub fn follow(&mut self, word: &str, depth: usize) {
        let ends = |(_, own): (_, usize)| depth < own || word == ";" || depth == own && word == ",";
        if self.pending.is_some_and(ends) {
            self.finish_declaration();
        }
    }

    /// Forgets what was declared inside a statement at `depth`.
    pub fn end_statement(&mut self, depth: usize) {
        while let Some((name, _)) = self.stack.pop_if(|(_, own)| *own > depth) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }

    fn finish_declaration(&mut self) {
        if let Some((name, depth)) = self.pending.take() {
            *self.counts.entry(name).or_default() += 1;
            self.stack.push((name, depth));
        }
    }
}
