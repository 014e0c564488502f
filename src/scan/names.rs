//! Finds the declarations in WGSL tokens, and what each identifier refers to under the language's
//! scoping rules. Invalid code gets a best guess.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::tokens::{Kind, Token, tokenize};
use crate::limits::WGSL_DEPTH;

/// What a token does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing: punctuation, a number, or a word with a fixed meaning, such as an attribute's name.
    None,
    /// It declares a name at module scope.
    Global,
    /// It declares a parameter or a local name, where this many others are in scope.
    Local(usize),
    /// It declares or selects a struct member, or is a swizzle.
    Member,
    /// It refers to the name that the token at this index declares.
    Refers(usize),
    /// It is a keyword, a predeclared name or an unknown one.
    Free,
}

/// A module-scope declaration or directive. All positions are token indices.
#[derive(Clone, Debug)]
pub struct Item {
    /// All of it, attributes included.
    pub tokens: Range<usize>,
    /// Its first word after the attributes: `fn`, `var`, `enable` and so on.
    pub keyword: usize,
    pub name: Option<usize>,
    /// The items that it refers to, each once.
    pub mentions: Vec<usize>,
}

/// A module's tokens with their names resolved.
pub struct Source<'a> {
    pub code: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// One for each token.
    pub roles: Vec<Role>,
    pub items: Vec<Item>,
    /// The index in `items` of each module-scope name.
    pub globals: HashMap<&'a str, usize>,
}

impl<'a> Source<'a> {
    pub fn new(code: &'a str) -> Self {
        let tokens = tokenize(code);
        let roles = vec![Role::None; tokens.len()];
        let mut source = Self { code, tokens, roles, items: Vec::new(), globals: HashMap::new() };
        let mut at = 0;
        while at < source.tokens.len() {
            let item = source.item_from(at);
            at = item.tokens.end;
            if let Some(name) = item.name {
                source.globals.entry(source.text(name)).or_insert(source.items.len());
            }
            source.items.push(item);
        }
        for item in 0..source.items.len() {
            source.resolve(source.items[item].clone());
            let mut mentions: Vec<_> =
                source.items[item].tokens.clone().filter_map(|at| source.item_named_by(at)).collect();
            mentions.sort_unstable();
            mentions.dedup();
            source.items[item].mentions = mentions;
        }
        source
    }

    /// The text of a token; empty past either end.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text of the token before `at`.
    pub fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    /// The bytes from the first of `tokens` to the last; those of the last token if they are past the end.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let token = |at: usize| self.tokens.get(at).or(self.tokens.last()).map_or(0..0, Token::range);
        token(tokens.start).start..token(tokens.end.max(tokens.start + 1) - 1).end
    }

    /// Some bytes of the code for use in a message, or an ellipsis if they are too long for one.
    pub fn quote_bytes(&self, bytes: Range<usize>) -> &'a str {
        let fits = |text: &&str| (1..=40).contains(&text.len()) && !text.contains(char::is_control);
        self.code.get(bytes).filter(fits).unwrap_or("…")
    }

    pub fn quote_tokens(&self, tokens: Range<usize>) -> &'a str {
        self.quote_bytes(self.bytes(tokens))
    }

    /// The index after the bracket that closes the one at `open`, or `open` if none opens there.
    pub fn skip_brackets(&self, open: usize) -> usize {
        let mut depth = 0_usize;
        for (at, token) in self.tokens.iter().enumerate().skip(open) {
            match token.kind {
                Kind::Open => depth += 1,
                _ if depth == 0 => return at,
                Kind::Close if depth == 1 => return at + 1,
                Kind::Close => depth -= 1,
                _ => {}
            }
        }
        self.tokens.len()
    }

    /// The item that the token at `at` refers to, if it names one.
    pub fn item_named_by(&self, at: usize) -> Option<usize> {
        let Role::Refers(name) = self.roles[at] else { return None };
        self.globals.get(self.text(at)).copied().filter(|&item| self.items[item].name == Some(name))
    }

    /// The first token of the type that the name at `at` stands for, if it is an alias.
    pub fn aliased(&self, at: usize) -> Option<usize> {
        let Role::Refers(name) = *self.roles.get(at)? else { return None };
        (self.before(name) == "alias").then_some(name + 2)
    }

    /// The first token of the type that is written at `at`, once aliases are followed.
    pub fn unaliased(&self, at: usize) -> usize {
        // Aliases may form a cycle.
        std::iter::successors(Some(at), |&at| self.aliased(at)).take(WGSL_DEPTH).last().unwrap_or(at)
    }

    /// The item that holds the token at `at`.
    pub fn item_around(&self, at: usize) -> Option<&Item> {
        self.items.get(self.items.partition_point(|item| item.tokens.end <= at))
    }

    /// The tokens that name an item's attributes.
    pub fn attributes(&self, item: &Item) -> impl Iterator<Item = usize> {
        (item.tokens.start..item.keyword).filter(|&at| self.before(at) == "@")
    }

    /// `vertex`, `fragment` or `compute`, if the item is an entry point.
    pub fn stage_word(&self, item: &Item) -> Option<&'a str> {
        let mut words = self.attributes(item).map(|at| self.text(at));
        let stage = words.find(|word| matches!(*word, "vertex" | "fragment" | "compute"));
        stage.filter(|_| self.text(item.keyword) == "fn")
    }

    /// The tokens that name extensions in `enable` directives.
    pub fn extensions(&self) -> impl Iterator<Item = usize> {
        let directives = self.items.iter().filter(|item| self.text(item.keyword) == "enable");
        directives
            .flat_map(|item| item.keyword + 1..item.tokens.end)
            .filter(|&at| self.tokens[at].kind == Kind::Word)
    }

    /// The items that `roots` mention, directly or not, and the roots themselves, in source order.
    pub fn reach(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut reached = BTreeSet::new();
        let mut queue = Vec::from_iter(roots);
        while let Some(item) = queue.pop() {
            if reached.insert(item) {
                queue.extend(&self.items[item].mentions);
            }
        }
        reached.into_iter().collect()
    }

    /// Every item, each after those that it mentions unless they form a cycle.
    pub fn dependency_order(&self) -> Vec<&Item> {
        let mut order = Vec::with_capacity(self.items.len());
        let mut seen = vec![false; self.items.len()];
        let mut stack: Vec<_> = (0..self.items.len()).rev().map(|item| (item, false)).collect();
        while let Some((item, is_ready)) = stack.pop() {
            if is_ready {
                order.push(&self.items[item]);
            } else if !std::mem::replace(&mut seen[item], true) {
                stack.push((item, true));
                stack.extend(self.items[item].mentions.iter().map(|&other| (other, false)));
            }
        }
        order
    }

    fn item_from(&self, start: usize) -> Item {
        let mut keyword = start;
        while self.text(keyword) == "@" {
            keyword = self.skip_brackets(keyword + 2);
        }
        let ends_in_brace = matches!(self.text(keyword), "fn" | "struct");
        let mut depth = 0_usize;
        let last = (keyword..self.tokens.len()).find(|&at| {
            let text = self.text(at);
            depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
            // Functions do not nest, so one that is left open does not hide the next.
            self.text(at + 1) == "fn" || depth == 0 && (text == ";" || ends_in_brace && text == "}")
        });
        let end = last.map_or(self.tokens.len(), |last| last + 1);
        let name = match self.text(keyword) {
            "fn" | "struct" | "alias" | "const" | "override" | "var" => self.name_after(keyword),
            _ => None,
        };
        Item { tokens: start..end, keyword, name: name.filter(|&name| name < end), mentions: Vec::new() }
    }

    /// The name that a keyword declares, past the template list of a `var`.
    fn name_after(&self, keyword: usize) -> Option<usize> {
        // The list has at most an address space, an access mode and two commas.
        let name = match self.text(keyword + 1) {
            "<" => (keyword + 2..keyword + 7).find(|&at| self.text(at) == ">")? + 1,
            _ => keyword + 1,
        };
        (self.tokens.get(name)?.kind == Kind::Word).then_some(name)
    }

    fn resolve(&mut self, item: Item) {
        let keyword = self.text(item.keyword);
        if matches!(keyword, "enable" | "requires" | "diagnostic") {
            return;
        }
        let mut scopes = Scopes::default();
        // Names that come into scope when their statement, or the function's header, ends.
        let mut pending = Vec::new();
        let mut declaring = item.name;
        // Whether this is an attribute's list of words that are not expressions.
        let mut is_fixed = false;
        for at in item.tokens {
            let Token { text, kind, .. } = self.tokens[at];
            match text {
                "for" => scopes.open(true),
                "{" | ";" => {
                    if text == "{" {
                        scopes.open(false);
                    }
                    pending.drain(..).for_each(|name| scopes.declare(self.text(name), name));
                }
                "}" => scopes.close(),
                ")" => is_fixed = false,
                "let" | "var" | "const" if at > item.keyword => declaring = self.name_after(at),
                _ => {}
            }
            if kind != Kind::Word || is_fixed {
                continue;
            }
            let typed = self.text(at + 1) == ":";
            self.roles[at] = if self.before(at) == "@" {
                is_fixed = matches!(text, "builtin" | "interpolate" | "diagnostic");
                Role::None
            } else if self.before(at) == "." || typed && keyword == "struct" {
                Role::Member
            } else if Some(at) == item.name {
                Role::Global
            } else if Some(at) == declaring || typed && keyword == "fn" && scopes.open.is_empty() {
                pending.push(at);
                Role::Local(scopes.declared.len() + pending.len() - 1)
            } else {
                let global = || self.items[*self.globals.get(text)?].name;
                scopes.visible.get(text).copied().or_else(global).map_or(Role::Free, Role::Refers)
            };
        }
    }
}

/// The local names that are in scope at one point of a function.
#[derive(Default)]
struct Scopes<'a> {
    visible: HashMap<&'a str, usize>,
    /// Each name in order of declaration, with the declaration that it hides.
    declared: Vec<(&'a str, Option<usize>)>,
    /// For each open scope, its start in `declared` and whether it is the header of a `for`.
    open: Vec<(usize, bool)>,
}

impl<'a> Scopes<'a> {
    fn open(&mut self, is_header: bool) {
        self.open.push((self.declared.len(), is_header));
    }

    fn declare(&mut self, name: &'a str, at: usize) {
        self.declared.push((name, self.visible.insert(name, at)));
    }

    /// Closes a block, and the `for` whose body it is.
    fn close(&mut self) {
        let Some(block) = self.open.pop() else { return };
        let (start, _) = self.open.pop_if(|(_, is_header)| *is_header).unwrap_or(block);
        for (name, hidden) in self.declared.drain(start..).rev() {
            match hidden {
                Some(at) => self.visible.insert(name, at),
                None => self.visible.remove(name),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unshadowed_names_mention_an_item() {
        let mentions = |function: &str| {
            let code = format!("{function} var<private> u: f32;");
            let source = Source::new(&code);
            source.items[0].tokens.clone().filter_map(|at| source.item_named_by(at)).count()
        };
        assert_eq!(mentions("fn f() { let u = u; _ = u; }"), 1);
        assert_eq!(mentions("fn f(u: f32) { _ = u; }"), 0);
        assert_eq!(mentions("fn f() { for (var u = 0; u < 2; u++) { _ = u; } _ = u; }"), 1);
        assert_eq!(mentions("fn f() { { var<function> u = 1; } _ = u + s.u; }"), 1);
        assert_eq!(mentions("fn f(@builtin(u) a: u32) { switch a { case u: {} } }"), 1);
        assert_eq!(mentions("struct S { u: f32 }"), 0);
    }
}
