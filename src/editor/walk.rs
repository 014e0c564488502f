//! Walks a document's tree together with the schema, and says what each word stands for.

use crate::compile::surface::{Head, Production};
use crate::diagnostic::Span;
use crate::program::schema::{Field, Placement, Spelling, Type};
use crate::sjon::{Form, Item, Kind, Node};

/// A form that the language knows.
#[derive(Clone, Copy)]
pub struct Owner<'a, 'w> {
    pub node: &'a Node,
    pub form: &'a Form,
    pub production: &'w Production,
    /// The nearest form around it that is not a `repeat`.
    pub parent: Option<&'w Owner<'a, 'w>>,
}

/// A key of a form, as the schema describes it.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    /// Without its colon.
    pub word: &'a str,
    pub field: &'static Field,
    pub ty: Type,
}

/// A name that `let`, `map` or the like binds in an expression, and where it does so.
pub type Binder<'a> = (&'a str, Span);

/// What a word stands for.
#[derive(Clone, Copy)]
pub enum Site<'a, 'w> {
    /// The head of a form that the language knows.
    Head(Owner<'a, 'w>),
    /// The head of any other form, outside expressions.
    UnknownHead { form: &'a Form, parent: Option<Owner<'a, 'w>> },
    /// A key, which the form may or may not take.
    Key { owner: Owner<'a, 'w>, word: &'a str },
    /// A key's value, or an element of it; `vector` is then what holds it.
    Value { owner: Owner<'a, 'w>, key: Key<'a>, node: &'a Node, vector: &'a [Node] },
    /// A value where a key or a form should be.
    Stray(Option<Owner<'a, 'w>>),
    /// The head of an expression.
    Function(&'a str),
    /// A symbol inside an expression, with the binders in scope, the innermost last.
    Operand { word: &'a str, binders: &'w [Binder<'a>] },
}

impl<'a, 'w> Owner<'a, 'w> {
    /// The form that its children belong to. Those of a `repeat` belong to the form around that, or to none.
    pub fn holder(&'w self) -> Option<&'w Self> {
        if self.production.head == Head::Repeat.word() { self.parent } else { Some(self) }
    }
}

impl Key<'_> {
    /// The types that one value may have: its own, and for a choice those that its members carry.
    pub fn alternatives(self) -> Vec<Type> {
        let single = self.ty.element();
        let payloads = single.members().iter().take(self.field.members).filter_map(|member| member.payload);
        std::iter::once(single).chain(payloads).collect()
    }

    /// The symbols that are values here rather than names: the members of an enum, or booleans.
    pub fn words(self) -> Vec<&'static str> {
        let members = self.ty.element().members().iter().take(self.field.members);
        let plain = members.filter(|member| member.payload.is_none()).map(|member| member.word);
        let special = match (self.ty.element(), self.field.spelling) {
            (Type::Bool, _) => vec!["true", "false"],
            (_, Spelling::Word(word, _)) => vec![word],
            _ => Vec::new(),
        };
        plain.chain(special).collect()
    }

    /// Whether `word` is the name of something here, rather than a member of an enum.
    pub fn may_name(self, word: &str) -> bool {
        !matches!(self.ty.element(), Type::Flags(_)) && !self.words().contains(&word)
    }

    /// Whether a constant or an expression may stand here, as the value or as an element of it.
    pub fn takes_numbers(self) -> bool {
        let is_number =
            |ty: &Type| matches!(ty.element(), Type::U32 | Type::I32 | Type::F32 | Type::F64 | Type::Bytes);
        self.field.spelling != Spelling::TypeName && self.alternatives().iter().any(is_number)
    }

    /// Whether its value must be a vector.
    pub fn takes_vector(self) -> bool {
        let ty = if let Type::Optional(inner) = self.ty { *inner } else { self.ty };
        matches!(ty, Type::List(_) | Type::Array(..) | Type::Flags(_) | Type::Bytes)
    }
}

/// The forms that may stand in `parent`, or at top level.
pub fn forms_in(parent: Option<&Production>) -> Vec<Production> {
    parent.map_or_else(Production::top_level, Production::children)
}

/// The key of `production` that is spelled `word`.
pub fn key<'a>(production: &Production, word: &'a str) -> Option<Key<'a>> {
    production.fields().find_map(|field| {
        let position = field.keys().iter().position(|key| key == word)?;
        let ty = if field.placement == Placement::OneKey {
            field.ty.members()[position].payload?
        } else {
            field.ty
        };
        Some(Key { word, field, ty })
    })
}

/// Calls `visit` on each head, key and single value of `nodes`, in written order. Numbers are left out.
pub fn walk<'a>(nodes: &'a [Node], visit: &mut dyn FnMut(Span, Site<'a, '_>)) {
    let mut walker = Walker { visit, top_level: &forms_in(None), binders: Vec::new() };
    nodes.iter().for_each(|node| walker.child(None, node));
}

/// What `describe` makes of the word that `cursor` is in or just after.
pub fn at<'a, T>(
    nodes: &'a [Node],
    cursor: u32,
    mut describe: impl FnMut(Span, Site<'a, '_>) -> Option<T>,
) -> Option<T> {
    let mut found = None;
    let holder = nodes.iter().rfind(|node| node.span.touches(cursor))?;
    walk(std::slice::from_ref(holder), &mut |span, site| {
        if span.touches(cursor) && found.is_none() {
            found = describe(span, site);
        }
    });
    found
}

struct Walker<'a, 'v> {
    visit: &'v mut dyn FnMut(Span, Site<'a, '_>),
    top_level: &'v [Production],
    binders: Vec<Binder<'a>>,
}

impl<'a> Walker<'a, '_> {
    fn child(&mut self, parent: Option<&Owner<'a, '_>>, node: &'a Node) {
        let Some(form) = node.form() else {
            return match (&node.kind, parent) {
                (Kind::Error, _) => {}
                (Kind::Keyword(word), Some(&owner)) => (self.visit)(node.span, Site::Key { owner, word }),
                _ => (self.visit)(node.span, Site::Stray(parent.copied())),
            };
        };
        self.form(parent.and_then(Owner::holder), node, form, |walker, owner, child| {
            walker.child(Some(owner), child)
        });
    }

    /// Walks a form's head and keys, and gives each of its children to `child`.
    fn form(
        &mut self,
        parent: Option<&Owner<'a, '_>>,
        node: &'a Node,
        form: &'a Form,
        child: impl Fn(&mut Self, &Owner<'a, '_>, &'a Node),
    ) {
        // A top-level form is known even inside another, where a missing bracket may have left it.
        let children = parent.map(|parent| forms_in(Some(parent.production))).unwrap_or_default();
        let mut known = children.iter().chain(self.top_level);
        let Some(production) = known.find(|known| known.head == form.head_in("pngine")) else {
            return (self.visit)(form.head_span, Site::UnknownHead { form, parent: parent.copied() });
        };
        let owner = Owner { node, form, production, parent };
        (self.visit)(form.head_span, Site::Head(owner));
        for item in &form.items {
            match item {
                Item::Child(node) => child(self, &owner, node),
                Item::Pair(pair) => {
                    (self.visit)(pair.key_span, Site::Key { owner, word: &pair.key });
                    if let Some(key) = key(production, &pair.key) {
                        self.value(owner, key, &pair.value, &[]);
                    }
                }
            }
        }
    }

    fn value(&mut self, owner: Owner<'a, '_>, key: Key<'a>, node: &'a Node, vector: &'a [Node]) {
        match &node.kind {
            Kind::Number(_) => {}
            Kind::Vector { items, .. } => items.iter().for_each(|item| self.value(owner, key, item, items)),
            Kind::Form(form) if form.head_in("pngine") == Head::Repeat.word() => {
                self.form(Some(&owner), node, form, |walker, _, child| {
                    walker.value(owner, key, child, vector)
                });
            }
            Kind::Form(_) => self.expression(node),
            _ => (self.visit)(node.span, Site::Value { owner, key, node, vector }),
        }
    }

    fn expression(&mut self, node: &'a Node) {
        match &node.kind {
            Kind::Symbol(word) => (self.visit)(node.span, Site::Operand { word, binders: &self.binders }),
            Kind::Vector { items, .. } => items.iter().for_each(|item| self.expression(item)),
            Kind::Form(form) => {
                let outer = self.binders.len();
                self.call(form);
                self.binders.truncate(outer);
            }
            _ => {}
        }
    }

    fn call(&mut self, form: &'a Form) {
        let function = form.head_in("core");
        (self.visit)(form.head_span, Site::Function(function));
        let arguments: Vec<_> = form.items.iter().map(Item::node).collect();
        let names = arguments.first().and_then(|first| first.vector());
        let rest = match (function, names, &arguments[..]) {
            ("let", Some(bindings), [_, body @ ..]) => {
                for binding in bindings.chunks(2) {
                    binding[1..].iter().for_each(|value| self.expression(value));
                    self.bind(&binding[0]);
                }
                body
            }
            ("map" | "filter" | "any" | "all" | "fold", Some(names), [_, inputs @ .., _]) => {
                inputs.iter().for_each(|input| self.expression(input));
                names.iter().for_each(|name| self.bind(name));
                &arguments[arguments.len() - 1..]
            }
            (.., all) => all,
        };
        rest.iter().for_each(|argument| self.expression(argument));
    }

    fn bind(&mut self, name: &'a Node) {
        self.binders.extend(name.symbol().map(|word| (word, name.span)));
        self.expression(name);
    }
}
