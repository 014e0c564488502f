//! Expands `repeat`: copies its children once for each value of an index.
//!
//! It works on the tree, before anything is read, so it can stand wherever forms or a vector's items can. Each
//! copy is given spans of its own, beyond those of any file. So a diagnostic tells which copy it is about, and
//! [`Copies::restore`] moves it back to the author's text.

pub mod unroll;

use std::borrow::Cow;
use std::collections::HashMap;

use super::messages::place::Place;
use super::read::Reader;
use super::surface::{Head, Repeat, takes_paths};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits::REPEATED_BYTES;
use crate::program::schema::Spelling;
use crate::sjon::{Form, Item, Kind, Node, Pair};

/// Where the spans of copies start. The files of one compilation are far shorter.
const FIRST_SPAN: u32 = 1 << 31;

/// Every copy that has been made, in the order of their spans.
#[derive(Default)]
pub struct Copies(Vec<Iteration>);

struct Iteration {
    /// Its spans.
    span: Span,
    /// How far those are from the author's.
    shift: u32,
    index: String,
    value: f64,
    /// The copy that its `repeat` stands in, as a position in [`Copies`].
    outer: Option<usize>,
}

/// `nodes` with each `repeat` replaced by its copies; `None` if one of them has an error.
pub fn expand<'n>(nodes: &'n [Node], reader: &mut Reader<'_>) -> (Option<Cow<'n, [Node]>>, Copies) {
    if !nodes.iter().flat_map(Node::descendants).any(is_repeat) {
        return (Some(nodes.into()), Copies::default());
    }
    let mut expander = Expander {
        reader,
        copies: Copies::default(),
        values: HashMap::new(),
        current: None,
        is_in_path: false,
    };
    (expander.nodes(nodes).map(Cow::Owned), expander.copies)
}

fn is_repeat(node: &Node) -> bool {
    Place(node).head() == Head::Repeat.word()
}

struct Expander<'r, 'a> {
    reader: &'r mut Reader<'a>,
    copies: Copies,
    /// The values of each variable, with the innermost last.
    values: HashMap<String, Vec<f64>>,
    /// The copy that is being made.
    current: Option<usize>,
    /// Whether the strings that are being copied are paths.
    is_in_path: bool,
}

impl Expander<'_, '_> {
    fn nodes<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Option<Vec<Node>> {
        let mut copied = Vec::new();
        for node in nodes {
            match node.form() {
                Some(form) if is_repeat(node) => self.repeat(node, form, &mut copied)?,
                _ => copied.push(self.node(node)?),
            }
        }
        Some(copied)
    }

    fn node(&mut self, node: &Node) -> Option<Node> {
        let kind = match &node.kind {
            Kind::String(path) if self.is_in_path => {
                return Some(Node { span: node.span, kind: Kind::String(self.fill(path).into()) });
            }
            // A string keeps the author's span, through which errors in WGSL find their way back.
            Kind::String(_) => return Some(node.clone()),
            Kind::Symbol(symbol) => match symbol.strip_prefix('$').and_then(|name| self.value(name)) {
                Some(value) => Kind::Number(value),
                None => Kind::Symbol(self.fill(symbol).into()),
            },
            Kind::Vector { items, row } => Kind::Vector { items: self.nodes(items)?.into(), row: *row },
            Kind::Form(form) => Kind::Form(Box::new(self.form(form, form.items.iter())?)),
            other => other.clone(),
        };
        Some(Node { span: self.span(node.span), kind })
    }

    /// A copy of `form` that has only those items.
    fn form<'n>(&mut self, form: &Form, items: impl Iterator<Item = &'n Item>) -> Option<Form> {
        let mut copied = Vec::new();
        for item in items {
            match item {
                Item::Child(child) => copied.extend(self.nodes([child])?.into_iter().map(Item::Child)),
                Item::Pair(Pair { key, key_span, value }) => {
                    let outer = std::mem::replace(&mut self.is_in_path, takes_paths(key));
                    let value = self.node(value)?;
                    self.is_in_path = outer;
                    copied.push(Item::Pair(Pair { key: key.clone(), key_span: self.span(*key_span), value }));
                }
            }
        }
        Some(Form { head: form.head.clone(), head_span: self.span(form.head_span), items: copied })
    }

    fn repeat(&mut self, node: &Node, form: &Form, copied: &mut Vec<Node>) -> Option<()> {
        // The parser has reported the error, and each copy would only repeat it.
        if node.descendants().any(|node| node.kind == Kind::Error) {
            return None;
        }
        let keys = self.form(form, form.items.iter().filter(|item| matches!(item, Item::Pair(_))))?;
        let keys = Node { span: self.span(node.span), kind: Kind::Form(Box::new(keys)) };
        let Repeat { index, count, from, .. } = self.reader.typed(Place(&keys), Spelling::Plain)?;
        let checked = check(form, &index, Place(&keys)).and_then(|lets| {
            self.check_budget(node.span, count, Place(&keys))?;
            Ok(lets)
        });
        let lets = checked.map_err(|error| self.reader.log.push(error.or_code(ErrorCode::Expansion))).ok()?;

        let outer = self.current;
        for value in (0..count).map(|step| f64::from(from) + f64::from(step)) {
            let start = self.copies.end();
            let span = Span { start, end: start + length(node.span) };
            let shift = start - node.span.start;
            self.current = Some(self.copies.0.len());
            self.copies.0.push(Iteration { span, shift, index: index.clone(), value, outer });
            self.bind(&index, value);
            for (name, expression) in &lets {
                let expression = self.node(expression)?;
                let value = self.reader.constants.number(&expression);
                let value = value.map_err(|error| self.reader.log.extend(error)).ok()?;
                self.bind(name, value);
            }
            copied.extend(self.nodes(form.children())?);
            for name in lets.iter().map(|(name, _)| *name).chain([index.as_str()]) {
                self.values.get_mut(name)?.pop();
            }
        }
        self.current = outer;
        Some(())
    }

    /// Refuses `count` more copies of the text at `span`, if they would pass the limit.
    fn check_budget(&self, span: Span, count: u32, at: Place<'_>) -> Result<(), Diagnostic> {
        let bytes = u64::from(self.copies.end() - FIRST_SPAN) + u64::from(length(span)) * u64::from(count);
        if bytes <= REPEATED_BYTES as u64 {
            return Ok(());
        }
        let message = format!("these copies pass the limit of {} MiB of repeated text", REPEATED_BYTES >> 20);
        let hint = "for many objects, draw instances; to run the same steps again, use a `sequence`";
        Err(at.value("count").error(message).code(ErrorCode::Limit).hint(hint))
    }

    fn bind(&mut self, name: &str, value: f64) {
        // Adding 0 turns a negative zero, which would be written with its sign, into a plain one.
        self.values.entry(name.into()).or_default().push(value + 0.0);
    }

    fn value(&self, name: &str) -> Option<f64> {
        self.values.get(name)?.last().copied()
    }

    /// `text` with the digits of each variable in place of its `$name`.
    fn fill(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = part.split_at(part.find(|c| !is_name_char(c)).unwrap_or(part.len()));
            filled += &self.value(name).map_or_else(|| format!("${name}"), |value| value.to_string());
            filled += rest;
        }
        filled
    }

    /// Where a span of the author's lies in the copy that is being made.
    fn span(&self, span: Span) -> Span {
        let shift = self.current.map_or(0, |copy| self.copies.0[copy].shift);
        Span { start: span.start + shift, end: span.end + shift }
    }
}

/// The spans that one copy takes, with one to spare so that its end is not the start of the next.
fn length(span: Span) -> u32 {
    span.end - span.start + 1
}

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Checks what the reader cannot, and returns the names and expressions of `:let`. `at` is a copy of its keys.
fn check<'f>(form: &'f Form, index: &str, at: Place<'_>) -> Result<Vec<(&'f str, &'f Node)>, Diagnostic> {
    let variable = |name: &str, at: Place<'_>| {
        if name.chars().all(is_name_char) {
            return Ok(());
        }
        let error = at.error("the name of a variable has only letters, digits and `_`");
        Err(error.hint("declare it as `i`, and use it as `$i`"))
    };
    variable(index, at.value("index"))?;
    if let Some(define) = form.children().map(Place).find(|child| child.head() == Head::Define.word()) {
        let error = define.error("a `repeat` cannot hold a `define`");
        return Err(error.hint("give the `repeat` a `:let [name expression]`, and use that as `$name`"));
    }
    let Some(lets) = form.value("let") else { return Ok(Vec::new()) };
    let malformed = || {
        let error = at.value("let").error("`:let` takes a vector of names, each followed by its value");
        error.hint(format!("for example, `:let [next (+ ${index} 1)]`"))
    };
    let (pairs, []) = lets.vector().ok_or_else(malformed)?.as_chunks() else { return Err(malformed()) };
    let pair = |[name, value]: &'f [Node; 2]| {
        let name = name.symbol().ok_or_else(malformed)?;
        variable(name, at.value("let")).map(|()| (name, value))
    };
    pairs.iter().map(pair).collect()
}

impl Copies {
    fn end(&self) -> u32 {
        self.0.last().map_or(FIRST_SPAN, |last| last.span.end)
    }

    fn holding(&self, span: Span) -> Option<&Iteration> {
        self.0[..self.0.partition_point(|copy| copy.span.start <= span.start)].last()
    }

    /// Where a span of a copy is in the author's text.
    pub fn original(&self, span: Span) -> Span {
        let shift = self.holding(span).map_or(0, |copy| copy.shift);
        Span { start: span.start - shift, end: span.end.saturating_sub(shift) }
    }

    /// Moves diagnostics about copies back to the author's text, and has each name its copy. Where several
    /// copies have a mistake in the same place, only the first is kept.
    pub fn restore(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut first_copies = HashMap::new();
        diagnostics.retain_mut(|diagnostic| {
            diagnostic.labels.iter_mut().for_each(|(span, _)| *span = self.original(*span));
            let Some(copy) = self.holding(diagnostic.span) else { return true };
            diagnostic.span = self.original(diagnostic.span);
            let nest = std::iter::successors(Some(copy), |copy| Some(&self.0[copy.outer?]));
            let mut values: Vec<_> =
                nest.map(|copy| format!("`${}` is {}", copy.index, copy.value)).collect();
            values.reverse();
            diagnostic.message = format!("{} (where {})", diagnostic.message, values.join(" and "));
            // A fix for one copy would change them all.
            diagnostic.remedy = None;
            let first = first_copies.entry((diagnostic.span, diagnostic.is_error())).or_insert(copy.shift);
            *first == copy.shift
        });
        diagnostics
    }
}
