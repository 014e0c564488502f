//! Directives, declarations and attributes.

use super::Parser;
use crate::syntax::{
    Attribute, Declaration, DeclarationKind, Function, Item, ItemKind, SyntaxErrorKind, TypedName,
};

impl Parser<'_> {
    /// Reads one item, and at least one token.
    pub(super) fn item(&mut self) -> Item {
        let start = self.at;
        let earlier_errors = self.parsed.errors.len();
        let attributes = self.attributes();
        let keyword = self.at;
        let (name, kind) = self.named_item().unwrap_or((None, ItemKind::Error));
        if !matches!(kind, ItemKind::Function(_) | ItemKind::Struct(_)) {
            self.expect(";");
        }
        if self.is_stopped {
            self.skip_item(start);
        }
        let is_broken = self.parsed.errors.len() > earlier_errors;
        Item { tokens: start..self.at, attributes, keyword, name, kind, is_broken, mentions: Vec::new() }
    }

    /// An item without its attributes and its semicolon, and the name that it declares.
    fn named_item(&mut self) -> Option<(Option<usize>, ItemKind)> {
        let keyword = self.peek();
        Some(match keyword {
            ";" => (None, ItemKind::Empty),
            "const" | "override" | "var" => {
                let declaration = self.declaration()?;
                (Some(declaration.name), ItemKind::Declaration(declaration))
            }
            _ if self.eat("fn") => (Some(self.name()?), ItemKind::Function(self.function())),
            _ if self.eat("struct") => (Some(self.name()?), ItemKind::Struct(self.members())),
            _ if self.eat("alias") => {
                let name = self.name()?;
                self.expect("=");
                (Some(name), ItemKind::Alias(self.ty()))
            }
            _ if self.eat("const_assert") => (None, ItemKind::Assertion(self.expression())),
            _ if self.eat("enable") => (None, ItemKind::Enable(self.directive_names())),
            _ if self.eat("requires") => (None, ItemKind::Requires(self.directive_names())),
            _ if self.eat("diagnostic") => (None, ItemKind::Diagnostic(self.arguments())),
            _ => {
                self.fail(SyntaxErrorKind::ExpectedItem);
                return None;
            }
        })
    }

    /// Skips the rest of the broken item that starts at the token `start`, and resumes.
    fn skip_item(&mut self, start: usize) {
        let mut open_braces = 0_usize;
        while self.at == start || !self.is_at_item() {
            let text = self.text(self.at);
            let starts_item = matches!(text, "const" | "override" | "var" | "alias" | "const_assert");
            if starts_item && open_braces == 0 && self.at > start {
                break;
            }
            self.advance();
            match text {
                "{" => open_braces += 1,
                "}" | ";" if open_braces == 0 => break,
                "}" if open_braces == 1 => break,
                "}" => open_braces -= 1,
                _ => {}
            }
        }
        self.is_stopped = false;
    }

    fn directive_names(&mut self) -> Vec<usize> {
        let mut names = Vec::from_iter(self.name());
        while self.eat(",") && self.peek() != ";" {
            names.extend(self.name());
        }
        names
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.peek() == "@" {
            let start = self.advance();
            let Some(name) = self.name() else { break };
            let arguments = if self.peek() == "(" { self.arguments() } else { Vec::new() };
            attributes.push(Attribute { tokens: start..self.at, name, arguments });
        }
        attributes
    }

    /// A `const`, `override`, `let` or `var`, whose keyword is next, without its semicolon.
    pub(super) fn declaration(&mut self) -> Option<Declaration> {
        let kind = match self.peek() {
            "const" => DeclarationKind::Const,
            "override" => DeclarationKind::Override,
            "let" => DeclarationKind::Let,
            _ => DeclarationKind::Var,
        };
        self.advance();
        let template = if kind == DeclarationKind::Var { self.template() } else { Vec::new() };
        let name = self.name()?;
        let ty = self.eat(":").then(|| self.ty());
        let value = self.eat("=").then(|| self.expression());
        match kind {
            _ if value.is_some() => {}
            DeclarationKind::Const | DeclarationKind::Let => self.expect("="),
            _ if ty.is_none() => self.expect(":"),
            _ => {}
        }
        Some(Declaration { kind, template, name, ty, value })
    }

    fn typed_name(&mut self) -> Option<TypedName> {
        let start = self.at;
        let attributes = self.attributes();
        let name = self.name()?;
        self.expect(":");
        let ty = self.ty();
        Some(TypedName { tokens: start..self.at, attributes, name, ty })
    }

    fn members(&mut self) -> Vec<TypedName> {
        let member = |parser: &mut Self| {
            let member = parser.typed_name();
            if parser.peek() != "}" && !parser.is_at_item() {
                parser.expect(",");
            }
            member
        };
        self.braces(member, |parser| {
            parser.resume_at(|text| matches!(text, "," | ";" | "}"));
            _ = parser.eat(",") || parser.eat(";");
        })
    }

    fn function(&mut self) -> Function {
        self.expect("(");
        let parameters = self.list(")", Self::typed_name);
        let mut result_attributes = Vec::new();
        let mut result = None;
        if self.eat("->") {
            result_attributes = self.attributes();
            result = Some(self.ty());
        }
        Function { parameters, result_attributes, result, body: self.body() }
    }
}
