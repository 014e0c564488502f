//! What a shader leaves for the compiler to declare or bind, told from its tokens alone.

use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::RESERVED_SET;
use pngine_wgsl::syntax::{Item, Role, Tree};
use pngine_wgsl::tokens::Kind;

use super::Stage;
use crate::diagnostic::Span;
use crate::wgsl::source::Queries;

/// The loose ends of a shader that is not yet complete enough to compile. Lists are in source order.
#[derive(Debug, Default)]
pub struct Needs {
    /// Each undeclared name that stands where a variable or a constant could, once.
    pub values: Vec<String>,
    /// For each of `values`, the byte after each of its mentions.
    pub ends: HashMap<String, Vec<usize>>,
    /// Each undeclared name that is called.
    pub functions: HashSet<String>,
    /// Each variable that must be bound, but has no `@group` or `@binding`.
    pub unbound: Vec<Unbound>,
    /// The first `@group` or `@binding`.
    pub numbered: Option<Span>,
    /// The names that it declares at module scope, with their places.
    pub declared: Vec<(String, Span)>,
    /// The stages that its attributes name. A syntax error does not hide them.
    pub stages: HashSet<Stage>,
    /// The names that its buffer variables offer to be set.
    pub settable: HashSet<String>,
    pub discards: bool,
    /// For each undeclared name that `textureStore` writes to, a place where it does.
    pub stored: HashMap<String, Span>,
    /// The same for `textureLoad`.
    pub loaded: HashMap<String, Span>,
    /// Each undeclared name that a member is selected from, with that member.
    selections: HashSet<(String, String)>,
    /// The undeclared names that are also used whole.
    used_whole: HashSet<String>,
    /// Each member that is selected from anything, and the first place where it is.
    pub members: HashMap<String, Span>,
}

/// A variable with no `@group` or `@binding`.
#[derive(Debug)]
pub struct Unbound {
    pub name: String,
    /// Of the name.
    pub span: Span,
    /// The byte at which its declaration starts.
    pub start: usize,
    pub space: Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Uniform,
    Storage,
    /// A texture or a sampler.
    Handle,
}

impl Needs {
    pub fn of(code: &str) -> Self {
        let source = Tree::parse(code);
        let mut needs = Self::default();
        needs.read_tokens(&source);
        source.items.iter().for_each(|item| needs.read_item(&source, item));
        needs
    }

    /// Whether it uses `name` as a value, or declares it with no binding.
    pub fn mentions(&self, name: &str) -> bool {
        self.ends.contains_key(name) || self.unbound.iter().any(|it| it.name == name)
    }

    /// Whether it may read `member` of the undeclared struct `variable`.
    pub fn reads(&self, variable: &str, member: &str) -> bool {
        self.selections.contains(&(variable.into(), member.into()))
            || self.used_whole.contains(variable) && self.members.contains_key(member)
    }

    /// The members that it selects straight from the undeclared struct `variable`.
    pub fn selected(&self, variable: &str) -> impl Iterator<Item = &str> {
        self.selections.iter().filter(move |(from, _)| from == variable).map(|(_, member)| member.as_str())
    }

    fn read_tokens(&mut self, source: &Tree) {
        let mut templates = 0_usize;
        for (at, token) in source.tokens.iter().enumerate() {
            match (source.before(at), token.text, token.kind) {
                (_, "<", Kind::Open) => templates += 1,
                (_, ">", Kind::Close) => templates = templates.saturating_sub(1),
                (_, "discard", _) => self.discards = true,
                ("@", "vertex", _) => drop(self.stages.insert(Stage::Vertex)),
                ("@", "fragment", _) => drop(self.stages.insert(Stage::Fragment)),
                ("@", "compute", _) => drop(self.stages.insert(Stage::Compute)),
                ("@", "group" | "binding", _) => drop(self.numbered.get_or_insert(source.span(at))),
                (".", member, Kind::Word) => _ = self.members.entry(member.into()).or_insert(source.span(at)),
                // A type or an address space may have the name of a resource, as `sampler` often does.
                (":" | "->", ..) => {}
                ("=", ..) if source.before(at.saturating_sub(2)) == "alias" => {}
                _ if source.roles[at] != Role::Free || templates > 0 => {}
                (_, name, _) if source.text(at + 1) == "(" => drop(self.functions.insert(name.into())),
                (_, name, _) if is_identifier(name) => self.read_value(source, at),
                _ => {}
            }
        }
    }

    fn read_value(&mut self, source: &Tree, at: usize) {
        let name = source.text(at);
        let ends = self.ends.entry(name.into()).or_default();
        if ends.is_empty() {
            self.values.push(name.into());
        }
        ends.push(source.tokens[at].range().end);
        let is_call_of = |function| {
            source.before(at) == "("
                && source.before(at - 1) == function
                && source.roles[at - 2] == Role::Free
        };
        for (function, places) in [("textureStore", &mut self.stored), ("textureLoad", &mut self.loaded)] {
            if is_call_of(function) {
                places.insert(name.into(), source.span(at));
            }
        }
        if source.text(at + 1) == "." {
            self.selections.insert((name.into(), source.text(at + 2).into()));
        } else {
            self.used_whole.insert(name.into());
        }
    }

    fn read_item(&mut self, source: &Tree, item: &Item) {
        let Some(at) = item.name else { return };
        let (name, span) = (source.text(at), source.span(at));
        self.declared.push((name.into(), span));
        let ty = source.text(source.unaliased(at + 2));
        let space = match [0, 1, 2].map(|offset| source.text(item.keyword + offset)) {
            ["var", "<", "uniform"] => Space::Uniform,
            ["var", "<", "storage"] => Space::Storage,
            ["var", _, ":"] if ty.starts_with("texture_") || ty.starts_with("sampler") => Space::Handle,
            _ => return,
        };
        if !item.attributes.iter().any(|attribute| matches!(source.text(attribute.name), "group" | "binding"))
        {
            let start = source.span(item.tokens.start).start as usize;
            self.unbound.push(Unbound { name: name.into(), span, start, space });
        }
        match source.item(ty).filter(|ty| source.text(ty.keyword) == "struct") {
            Some(ty) => {
                let members = ty.tokens.clone().filter(|&at| source.roles[at] == Role::Member);
                self.settable.extend(members.map(|at| source.text(at).into()));
            }
            None => drop(self.settable.insert(name.into())),
        }
    }
}

/// Whether WGSL lets a declaration or a member have this name.
pub fn is_identifier(name: &str) -> bool {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let starts_well = name.starts_with(|c: char| !c.is_numeric()) && name != "_" && !name.starts_with("__");
    is_word && starts_well && !RESERVED_SET.contains(name)
}
