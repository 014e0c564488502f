//! What a shader leaves for the compiler to declare or bind, told from its syntax alone.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::RESERVED_SET;
use pngine_wgsl::syntax::{
    DeclarationKind, ExpressionId, ExpressionKind, Item, ItemKind, Role, StatementKind, Tree,
};

use super::Stage;
use crate::diagnostic::Span;
use crate::wgsl::spans::Spans;

/// The undeclared names and unbound variables of a shader that the compiler has yet to complete. Lists are in source
/// order.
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
    /// The names that can be set as uniforms: each bound variable's, or its members' if it is a struct.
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
        let tree = Tree::parse(code);
        let mut needs = Self::default();
        needs.read_expressions(&tree);
        tree.items.iter().for_each(|item| needs.read_item(&tree, item));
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

    fn read_expressions(&mut self, tree: &Tree) {
        let positions = positions(tree);
        for id in tree.expressions() {
            match tree[id].kind {
                ExpressionKind::Member { name, .. } => {
                    self.members.entry(tree.text(name).into()).or_insert(tree.span(name));
                }
                ExpressionKind::Name { name, .. } if tree.roles[name] == Role::Free => {
                    self.read_undeclared(tree, name, positions[id.index()]);
                }
                _ => {}
            }
        }
    }

    fn read_undeclared(&mut self, tree: &Tree, at: usize, position: Position) {
        let name = tree.text(at);
        if position == Position::Callee {
            self.functions.insert(name.into());
        }
        if matches!(position, Position::Callee | Position::Type) || !is_identifier(name) {
            return;
        }
        let ends = self.ends.entry(name.into()).or_default();
        if ends.is_empty() {
            self.values.push(name.into());
        }
        ends.push(tree.tokens[at].range().end);
        match position {
            Position::FirstArgumentOf("textureStore") => _ = self.stored.insert(name.into(), tree.span(at)),
            Position::FirstArgumentOf("textureLoad") => _ = self.loaded.insert(name.into(), tree.span(at)),
            _ => {}
        }
        match position {
            Position::BeforeMember(member) => self.selections.insert((name.into(), member.into())),
            _ => self.used_whole.insert(name.into()),
        };
    }

    fn read_item(&mut self, tree: &Tree, item: &Item) {
        let attributes = || item.attributes.iter().map(|attribute| attribute.name);
        let number = attributes().find(|&at| matches!(tree.text(at), "group" | "binding"));
        self.numbered = self.numbered.or(number.map(|at| tree.span(at)));
        self.stages.extend(attributes().filter_map(|at| Stage::named(tree.text(at))));
        self.discards |= item.statements().any(|statement| matches!(statement.kind, StatementKind::Discard));

        let Some(at) = item.name else { return };
        let (name, span) = (tree.text(at), tree.span(at));
        self.declared.push((name.into(), span));
        let Some((space, ty)) = bound_variable(tree, item) else { return };
        if number.is_none() {
            let start = tree.bytes(item.tokens.clone()).start;
            self.unbound.push(Unbound { name: name.into(), span, start, space });
        }
        match tree.item(ty).map(|ty| &ty.kind) {
            Some(ItemKind::Struct(members)) => {
                self.settable.extend(members.iter().map(|member| tree.text(member.name).into()));
            }
            _ => _ = self.settable.insert(name.into()),
        }
    }
}

/// The address space and the name of the type of a variable that needs a binding.
fn bound_variable<'a>(tree: &Tree<'a>, item: &Item) -> Option<(Space, &'a str)> {
    let ItemKind::Declaration(variable) = &item.kind else { return None };
    if variable.kind != DeclarationKind::Var {
        return None;
    }
    let ty = variable.ty.and_then(|ty| tree.name_of(tree.without_aliases(ty))).unwrap_or_default();
    let space = match variable.template.first().map(|&space| tree.name_of(space)) {
        Some(Some("uniform")) => Space::Uniform,
        Some(Some("storage")) => Space::Storage,
        None if ty.starts_with("texture_") || ty.starts_with("sampler") => Space::Handle,
        _ => return None,
    };
    Some((space, ty))
}

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position<'a> {
    /// In a type or a template list. A word there may have the name of a resource, as `sampler` often does.
    Type,
    Callee,
    /// The first argument of this built-in function.
    FirstArgumentOf(&'a str),
    /// Before the dot of this member.
    BeforeMember(&'a str),
    Other,
}

/// The position of each expression.
fn positions<'a>(tree: &Tree<'a>) -> Vec<Position<'a>> {
    let mut positions = vec![Position::Other; tree.expressions().len()];
    for declared in tree.items.iter().flat_map(Item::declared) {
        let template = declared.declaration().map_or(&[][..], |declaration| &declaration.template);
        for ty in template.iter().copied().chain(declared.ty()) {
            positions[ty.index()] = Position::Type;
        }
    }
    // In reverse, each expression comes before those that are inside it.
    for id in tree.expressions().rev() {
        let is_in_type = positions[id.index()] == Position::Type;
        let mut set = |child: ExpressionId, position| positions[child.index()] = position;
        match &tree[id].kind {
            kind if is_in_type || matches!(kind, ExpressionKind::Name { .. }) => {
                kind.children().for_each(|child| set(child, Position::Type));
            }
            ExpressionKind::Member { base, name } => set(*base, Position::BeforeMember(tree.text(*name))),
            ExpressionKind::Call { callee, arguments } => {
                set(*callee, Position::Callee);
                let name = tree[*callee].tokens.start;
                if let (Some(&first), Role::Free) = (arguments.first(), tree.roles[name]) {
                    set(first, Position::FirstArgumentOf(tree.text(name)));
                }
            }
            _ => {}
        }
    }
    positions
}

/// Whether WGSL lets a declaration or a member have this name.
pub fn is_identifier(name: &str) -> bool {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let starts_well = name.starts_with(|c: char| !c.is_numeric()) && name != "_" && !name.starts_with("__");
    is_word && starts_well && !RESERVED_SET.contains(name)
}

/// The member that holds the uniform called `name`. WGSL cannot have one called `type`, so that is `type_`.
pub fn member_for(name: &str) -> Cow<'_, str> {
    if RESERVED_SET.contains(name) { format!("{name}_").into() } else { name.into() }
}
