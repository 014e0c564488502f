//! Finds what each identifier refers to under WGSL's scoping rules.
//!
//! The tree says where names are declared and where scopes open and close. Every other word is looked up as the
//! tokens are passed in order, so the names in a broken statement are resolved too.

use std::collections::HashMap;
use std::ops::Range;

use super::{Attribute, Block, Item, ItemKind, Statement, StatementKind};
use crate::tokens::{Kind, Token};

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

/// The role of each token. `globals` gives the index in `items` of each module-scope name.
pub fn resolve(tokens: &[Token], items: &[Item], globals: &HashMap<&str, usize>) -> Vec<Role> {
    let mut resolver = Resolver {
        tokens,
        items,
        globals,
        locals: HashMap::new(),
        declared: Vec::new(),
        roles: Vec::with_capacity(tokens.len()),
    };
    items.iter().for_each(|item| resolver.item(item));
    resolver.roles
}

struct Resolver<'a> {
    tokens: &'a [Token<'a>],
    items: &'a [Item],
    globals: &'a HashMap<&'a str, usize>,
    /// The token that declares each local name in scope.
    locals: HashMap<&'a str, usize>,
    /// Each local name in order of declaration, with the declaration that it shadows.
    declared: Vec<(&'a str, Option<usize>)>,
    /// The roles of the tokens so far.
    roles: Vec<Role>,
}

impl Resolver<'_> {
    fn item(&mut self, item: &Item) {
        self.attributes(&item.attributes);
        if let Some(name) = item.name {
            self.assign(name..name + 1, Role::Global);
        }
        match &item.kind {
            ItemKind::Enable(_) | ItemKind::Requires(_) | ItemKind::Diagnostic(_) => {
                self.assign(item.keyword..item.tokens.end, Role::None);
            }
            ItemKind::Struct(members) => {
                for member in members {
                    self.attributes(&member.attributes);
                    self.assign(member.name..member.name + 1, Role::Member);
                }
            }
            ItemKind::Function(function) => {
                for (index, parameter) in function.parameters.iter().enumerate() {
                    self.attributes(&parameter.attributes);
                    self.assign(parameter.name..parameter.name + 1, Role::Local(index));
                }
                self.attributes(&function.result_attributes);
                self.look_up_until(function.body.tokens.start);
                function.parameters.iter().for_each(|parameter| self.declare(parameter.name));
                self.block(&function.body);
                self.close_scope(0);
            }
            _ => {}
        }
        self.look_up_until(item.tokens.end);
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            if matches!(self.tokens[attribute.name].text, "builtin" | "interpolate" | "diagnostic") {
                self.assign(attribute.tokens.clone(), Role::None);
            }
        }
    }

    fn block(&mut self, block: &Block) {
        let outer = self.declared.len();
        self.attributes(&block.attributes);
        block.statements.iter().for_each(|statement| self.statement(statement));
        self.look_up_until(block.tokens.end);
        self.close_scope(outer);
    }

    fn statement(&mut self, statement: &Statement) {
        let outer = self.declared.len();
        self.attributes(&statement.attributes);
        match &statement.kind {
            StatementKind::Declaration(declaration) => {
                self.assign(declaration.name..declaration.name + 1, Role::Local(outer));
                // A name is not in scope in its own declaration.
                self.look_up_until(statement.tokens.end);
                self.declare(declaration.name);
                return;
            }
            StatementKind::For { init: Some(init), .. } => self.statement(init),
            StatementKind::Switch { attributes, .. } => self.attributes(attributes),
            _ => {}
        }
        statement.blocks().into_iter().for_each(|block| self.block(block));
        self.close_scope(outer);
    }

    /// Gives `role` to `tokens`, once the tokens before them have been looked up.
    fn assign(&mut self, tokens: Range<usize>, role: Role) {
        self.look_up_until(tokens.start);
        self.roles.resize(tokens.end, role);
    }

    /// Looks up, in the present scope, each token before `end` that has no role yet.
    fn look_up_until(&mut self, end: usize) {
        for at in self.roles.len()..end {
            let role = self.look_up(at);
            self.roles.push(role);
        }
    }

    fn look_up(&self, at: usize) -> Role {
        let token = &self.tokens[at];
        match self.tokens[..at].last().map(|before| before.text) {
            _ if token.kind != Kind::Word => Role::None,
            Some("@") => Role::None,
            Some(".") => Role::Member,
            _ => {
                let global = || self.items[*self.globals.get(token.text)?].name;
                self.locals.get(token.text).copied().or_else(global).map_or(Role::Free, Role::Refers)
            }
        }
    }

    fn declare(&mut self, name: usize) {
        let text = self.tokens[name].text;
        self.declared.push((text, self.locals.insert(text, name)));
    }

    /// Takes out of scope all but the first `outer` local names.
    fn close_scope(&mut self, outer: usize) {
        for (name, shadowed) in self.declared.drain(outer..).rev() {
            match shadowed {
                Some(at) => self.locals.insert(name, at),
                None => self.locals.remove(name),
            };
        }
    }
}
