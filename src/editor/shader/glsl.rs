//! The declarations of GLSL, from its tokens alone.
//!
//! The compiler's parser needs valid code, and sees it after macros have been expanded. This reads the text
//! as it is written: a name that follows a type is a declaration, and both sides of an `#if` count.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pngine_wgsl::syntax::Role;
use pngine_wgsl::tokens::tokenize;

use super::code::{Code, Declaration, Typed};
use crate::editor::Kind;
use crate::limits::{GLSL_DEPTH, GLSL_STEPS};

/// Keywords that may come before a name, and are not its type.
const NOT_TYPES: [&str; 11] =
    ["return", "else", "case", "do", "lowp", "mediump", "highp", "in", "out", "inout", "const"];

pub fn resolve(text: &str) -> Code<'_> {
    let tokens = tokenize(text);
    let code = Code { text, roles: vec![Role::None; tokens.len()], tokens, ..Code::default() };
    let mut resolver = Resolver { code, ..Resolver::default() };
    let mut at = 0;
    while at < resolver.code.tokens.len() {
        at = if resolver.code.word(at) == "#" { resolver.directive(at) } else { resolver.token(at) };
    }
    resolver.end_block_owner(at);

    let Resolver { mut code, globals, used_outside_locals, .. } = resolver;
    // If a word in a macro names a local at every use of the macro, it does not refer to a global of that
    // name.
    for &(word, local) in &code.further_references {
        if code.roles[word] == Role::Free && !used_outside_locals.contains(&word) {
            code.roles[word] = Role::Refers(local);
        }
    }
    // A macro or a prototype may name a global that comes later.
    for (role, token) in code.roles.iter_mut().zip(&code.tokens).filter(|(role, _)| **role == Role::Free) {
        *role = globals.get(token.text).map_or(Role::Free, |name| Role::Refers(*name));
    }
    code
}

/// The names of a block, or of the header of a function or a `for`.
struct Scope<'a> {
    is_header: bool,
    names: HashMap<&'a str, usize>,
}

#[derive(Default)]
struct Resolver<'a> {
    code: Code<'a>,
    globals: HashMap<&'a str, usize>,
    /// The open scopes, with the innermost last.
    scopes: Vec<Scope<'a>>,
    /// How many braces are open, and how many other brackets inside the innermost.
    braces: usize,
    brackets: usize,
    /// Where this statement, or this parameter, starts.
    start: usize,
    /// The type of the declaration in this statement, and how many brackets were open around it.
    declaring: Option<(usize, usize)>,
    /// The name of the function or global struct that is being read.
    block_owner: Option<usize>,
    /// The words in the bodies of each macro, except its parameters and struct members. A macro may have
    /// several definitions.
    macros: HashMap<&'a str, Vec<usize>>,
    /// The words in `macros` that do not name a local at some use of their macro.
    used_outside_locals: HashSet<usize>,
    /// The work done so far to resolve the words of macros, which is limited.
    steps: usize,
}

impl Resolver<'_> {
    /// Reads the token at `at`, and returns the index of the next.
    fn token(&mut self, at: usize) -> usize {
        match self.code.word(at) {
            "for" => self.open_scope(true),
            "(" | "[" => self.brackets += 1,
            ")" | "]" => self.brackets = self.brackets.saturating_sub(1),
            "{" => {
                self.open_scope(false);
                self.braces += 1;
                self.brackets = 0;
            }
            "}" => {
                while self.scopes.pop().is_some_and(|scope| scope.is_header) {}
                self.braces = self.braces.saturating_sub(1);
                self.brackets = 0;
            }
            _ => {}
        }
        let starts_parameter =
            self.braces == 0 && self.brackets == 1 && matches!(self.code.word(at), "(" | ",");
        if starts_parameter || matches!(self.code.word(at), ";" | "{" | "}") {
            self.start = at + 1;
            self.declaring = None;
        }
        if self.brackets == 0 && matches!(self.code.word(at), ";" | "}") {
            // A header ends with the statement or the block that follows it.
            while self.scopes.pop_if(|scope| scope.is_header).is_some() {}
            if self.braces == 0 {
                self.end_block_owner(at + 1);
            }
        }
        if self.code.is_word(at) {
            match self.type_of(at) {
                Some(ty) => self.declare_typed(at, ty),
                None => self.refer(at),
            }
            self.use_macro(at);
        }
        at + 1
    }

    /// The index of the type, if the word at `at` is being declared.
    fn type_of(&self, at: usize) -> Option<usize> {
        let code = &self.code;
        if at == self.start || !matches!(code.word(at + 1), "(" | "=" | ";" | "," | ")" | "[" | "{") {
            return None;
        }
        match code.word(at - 1) {
            // `float a, b`
            "," => self.declaring.filter(|(_, brackets)| *brackets == self.brackets).map(|(ty, _)| ty),
            // `float[3] a`, if the length has only a few tokens.
            "]" => (at.saturating_sub(8)..at).rfind(|at| code.word(*at) == "[")?.checked_sub(1),
            before if code.is_word(at - 1) && !NOT_TYPES.contains(&before) => Some(at - 1),
            _ => None,
        }
    }

    fn declare_typed(&mut self, at: usize, ty: usize) {
        let owner = self.block_owner.map(|owner| self.code.declarations[&owner].kind);
        let (kind, typed) = match (self.code.word(ty), self.code.word(at + 1)) {
            ("struct", _) => (Kind::Type, Typed::Itself),
            (_, "(") if self.braces == 0 => (Kind::Function, Typed::Spelled(ty..ty + 1)),
            (_, "(" | "{") => return self.refer(at),
            _ if owner == Some(Kind::Type) => (Kind::Field, Typed::Spelled(ty..ty + 1)),
            _ if self.code.word(self.start) == "const" => (Kind::Constant, Typed::Spelled(ty..ty + 1)),
            _ => (Kind::Variable, Typed::Spelled(ty..ty + 1)),
        };
        let has_block = matches!(kind, Kind::Type | Kind::Function) && self.braces == 0;
        if has_block {
            self.end_block_owner(self.start);
        }
        let end = if kind == Kind::Function { self.header_end(at) } else { at + 1 };
        self.declare(at, Declaration { kind, whole: self.start..end, header: self.start..end, ty: typed });
        self.declaring = Some((ty, self.brackets));
        if has_block {
            self.block_owner = Some(at);
        }
        if kind == Kind::Function {
            self.open_scope(true);
        }
    }

    /// The position after the parameters of the function whose name is at `at`.
    fn header_end(&self, at: usize) -> usize {
        let last = (at + 2..).find(|at| matches!(self.code.word(*at), "(" | ")" | "{" | ";" | ""));
        last.map_or(at + 1, |last| last + usize::from(self.code.word(last) == ")"))
    }

    fn declare(&mut self, at: usize, declaration: Declaration) {
        let name = self.code.word(at);
        self.code.roles[at] = if declaration.kind == Kind::Field {
            Role::Member
        } else if self.braces == 0 && self.block_owner.is_none() {
            self.globals.entry(name).or_insert(at);
            Role::Global
        } else {
            let earlier = self.scopes.last_mut().and_then(|scope| scope.names.insert(name, at));
            self.code.further_references.extend(earlier.map(|earlier| (at, earlier)));
            Role::Local(0)
        };
        self.code.declarations.insert(at, declaration);
    }

    fn open_scope(&mut self, is_header: bool) {
        self.scopes.push(Scope { is_header, names: HashMap::new() });
    }

    /// The declaration of the local called `name` in the open scopes.
    fn local(&self, name: &str) -> Option<usize> {
        self.scopes.iter().rev().take(GLSL_DEPTH).find_map(|scope| scope.names.get(name)).copied()
    }

    /// If the word at `at` is a macro, resolves the words of its body in the scopes that are open here.
    fn use_macro(&mut self, at: usize) {
        let mut pending = vec![self.code.word(at)];
        let mut seen = HashSet::new();
        while let Some(name) = pending.pop() {
            let Some(body) = self.macros.get(name) else { continue };
            if self.steps > GLSL_STEPS || !seen.insert(name) {
                continue;
            }
            self.steps += body.len() * (1 + self.scopes.len());
            for &word in body {
                match self.local(self.code.word(word)) {
                    Some(local) => self.code.further_references.insert((word, local)),
                    None => self.used_outside_locals.insert(word),
                };
                pending.push(self.code.word(word));
            }
        }
    }

    fn refer(&mut self, at: usize) {
        let local = self.local(self.code.word(at));
        self.code.roles[at] =
            if self.code.is_selected(at) { Role::Member } else { local.map_or(Role::Free, Role::Refers) };
    }

    fn end_block_owner(&mut self, end: usize) {
        if let Some(owner) = self.block_owner.take().and_then(|owner| self.code.declarations.get_mut(&owner))
        {
            owner.whole.end = end.max(owner.whole.end);
            if owner.kind == Kind::Type {
                owner.header = owner.whole.clone();
            }
        }
    }

    /// Reads the line of the `#` at `hash`, and returns the index of the next token.
    fn directive(&mut self, hash: usize) -> usize {
        let Code { text, tokens, .. } = &self.code;
        let starts_line = |at: &usize| {
            tokens[at - 1].text != "\\" && text[tokens[at - 1].range().end..tokens[*at].start].contains('\n')
        };
        let end = (hash + 1..tokens.len()).find(starts_line).unwrap_or(tokens.len());
        let declaration = |kind, whole: Range<usize>| Declaration {
            kind,
            header: whole.clone(),
            whole,
            ty: Typed::Spelled(0..0),
        };
        let name = hash + 2;
        let mut body = name;
        let mut parameters = HashMap::new();
        match self.code.word(hash + 1) {
            "define" if name < end && self.code.is_word(name) => {
                let has_parameters = text[tokens[name].range().end..].starts_with('(');
                let kind = if has_parameters { Kind::Function } else { Kind::Constant };
                self.declare(name, declaration(kind, hash..end));
                body = name + 1;
                while has_parameters && body < end && self.code.word(body) != ")" {
                    if self.code.is_word(body) {
                        parameters.insert(self.code.word(body), body);
                        self.code.roles[body] = Role::Local(0);
                        self.code.declarations.insert(body, declaration(Kind::Variable, body..body + 1));
                    }
                    body += 1;
                }
            }
            "if" | "elif" | "ifdef" | "ifndef" | "undef" => {}
            _ => body = end,
        }
        for at in body..end {
            match parameters.get(self.code.word(at)) {
                Some(parameter) => self.code.roles[at] = Role::Refers(*parameter),
                None if self.code.is_word(at) => self.refer(at),
                None => {}
            }
        }
        if self.code.word(hash + 1) == "define" {
            let is_free = |at: &usize| {
                self.code.is_word(*at)
                    && !self.code.is_selected(*at)
                    && !parameters.contains_key(self.code.word(*at))
            };
            self.macros.entry(self.code.word(name)).or_default().extend((body..end).filter(is_free));
        }
        self.start = end;
        end
    }
}
