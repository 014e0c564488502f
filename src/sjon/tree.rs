//! A parsed document.

use crate::diagnostic::Span;

/// A value and where it is written. A string's span includes its quotes, a form's its brackets.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Nil,
    Bool(bool),
    Number(f64),
    /// A number with a unit, such as `4kb` or the enum member `2d-array`.
    Quantity(f64, Box<str>),
    Symbol(Box<str>),
    /// A keyword that has no value after it, without its colon.
    Keyword(Box<str>),
    String(Box<str>),
    /// A date or a time of day, as written.
    Date(Box<str>),
    Vector {
        items: Box<[Node]>,
        /// How many items the printer puts on a line; 0 leaves it to the printer.
        row: u32,
    },
    Form(Box<Form>),
    /// Text that is not a value, whose error has been reported. A form with a syntax error among its own items also
    /// gets an empty error node as its last child, so that later stages do not treat it as valid.
    Error,
    /// An instruction to the printer. Only the builder makes these: the parser drops comments and white space.
    Layout(Layout),
}

/// What a document that is built for a person to read has, beyond its values.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// One line of comment, without its `;`.
    Comment(Box<str>),
    /// The next item starts a line. Between top-level forms, this is a blank line.
    NewLine,
    /// The next child of a form stays on this line, if it fits.
    SameLine,
    /// A wider space, between groups of a vector's items.
    Gap,
    /// A number, in hexadecimal.
    Hex(u32),
}

/// `(head :key value child …)`, its items in written order.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// As written, with its qualifier if it has one.
    pub head: Box<str>,
    pub head_span: Span,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Pair(Pair),
    Child(Node),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// Without its colon.
    pub key: Box<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// What kind of value this is, to follow "found" in a message.
    pub fn describe(&self) -> &'static str {
        match self.kind {
            Kind::Nil => "`nil`",
            Kind::Bool(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::Quantity(..) => "a number with a unit",
            Kind::Symbol(_) => "a symbol",
            Kind::Keyword(_) => "a keyword",
            Kind::String(_) => "a string",
            Kind::Date(_) => "a date or time",
            Kind::Vector { .. } => "a vector",
            Kind::Form(_) => "a form",
            Kind::Error => "a syntax error",
            Kind::Layout(_) => "a comment",
        }
    }

    pub fn symbol(&self) -> Option<&str> {
        match &self.kind {
            Kind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn string(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(string) => Some(string),
            _ => None,
        }
    }

    pub fn vector(&self) -> Option<&[Node]> {
        match &self.kind {
            Kind::Vector { items, .. } => Some(items),
            _ => None,
        }
    }

    pub fn form(&self) -> Option<&Form> {
        match &self.kind {
            Kind::Form(form) => Some(form),
            _ => None,
        }
    }

    pub fn layout(&self) -> Option<&Layout> {
        match &self.kind {
            Kind::Layout(layout) => Some(layout),
            _ => None,
        }
    }

    /// This node and every node inside it, in written order.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.vector().unwrap_or_default().iter().rev());
            stack.extend(node.form().into_iter().flat_map(|form| form.items.iter().rev().map(Item::node)));
            Some(node)
        })
    }
}

impl Item {
    /// The child, or the key's value.
    pub fn node(&self) -> &Node {
        match self {
            Self::Pair(pair) => &pair.value,
            Self::Child(child) => child,
        }
    }
}

/// A node that was never written, and so has an empty span.
impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        Self { span: Span::default(), kind }
    }
}

impl Form {
    /// The head, less `namespace/` if it is qualified with that.
    pub fn head_in(&self, namespace: &str) -> &str {
        let local = self.head.strip_prefix(namespace).and_then(|rest| rest.strip_prefix('/'));
        local.filter(|local| !local.is_empty()).unwrap_or(&self.head)
    }

    pub fn pairs(&self) -> impl Iterator<Item = &Pair> {
        self.items.iter().filter_map(|item| match item {
            Item::Pair(pair) => Some(pair),
            Item::Child(_) => None,
        })
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items.iter().filter_map(|item| match item {
            Item::Child(child) => Some(child),
            Item::Pair(_) => None,
        })
    }

    pub fn pair(&self, key: &str) -> Option<&Pair> {
        self.pairs().find(|pair| &*pair.key == key)
    }

    pub fn value(&self, key: &str) -> Option<&Node> {
        self.pair(key).map(|pair| &pair.value)
    }
}
