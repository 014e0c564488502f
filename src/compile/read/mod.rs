//! Reads any form into a [`Value`], as its [`Type`] directs: which keys and children it takes, and how many.

pub mod analysis;
pub mod defines;
pub mod glsl;
mod habits;
mod includes;
pub mod names;
pub mod snippets;
pub mod time;
pub mod top;
mod value;

use self::names::Names;
use self::snippets::Snippets;
use self::top::parents_of;
pub use self::value::expected;
use super::assets::Assets;
use super::expr::Constants;
use super::messages::log::Log;
use super::messages::place::Place;
use super::messages::words::{a, one_of};
use crate::diagnostic::{Diagnostic, ErrorCode, Span, closest};
use crate::program::schema::{Field, Placement, Schema, Spelling, Type, Value};
use crate::program::{self, FormId};
use crate::sjon::{Item, Kind, Node, Pair};

pub struct Reader<'a> {
    pub names: Names,
    pub constants: Constants,
    pub assets: Assets<'a>,
    pub snippets: Snippets,
    pub log: Log,
    /// The forms that have been referred to since this was last emptied.
    pub references: Vec<FormId>,
}

/// A field, and what has been read for it.
struct Slot {
    field: &'static Field,
    value: Value,
    /// Where it was given, even if that has an error.
    given: Option<Span>,
}

impl Reader<'_> {
    /// Reads `at` as a `T`, if it has no error.
    pub fn typed<T: Schema>(&mut self, at: Place<'_>, spelling: Spelling) -> Option<T> {
        let before = self.log.failures();
        let value = self.form(at, &[T::TYPE], spelling).pop()?;
        if self.log.failures() == before { Some(T::from_value(value)) } else { None }
    }

    /// Reads a form whose keys and children are the fields of all of `types`, into a value for each.
    /// After an error, the part in question is absent.
    pub fn form(&mut self, at: Place<'_>, types: &[Type], spelling: Spelling) -> Vec<Value> {
        let fields = types.iter().flat_map(|ty| ty.fields());
        let mut slots: Vec<_> =
            fields.map(|field| Slot { field, value: Value::Absent, given: None }).collect();
        let mut items = at.0.form().map_or(&[][..], |form| &form.items).iter().peekable();
        while !self.log.is_full()
            && let Some(item) = items.next()
        {
            match item {
                Item::Pair(pair) => self.pair(at, pair, &mut slots, spelling),
                Item::Child(child) if child.form().is_some() => self.child(at, Place(child), &mut slots),
                Item::Child(stray) => {
                    // One mistake often leaves several atoms in a row.
                    let is_atom = |item: &&Item| matches!(item, Item::Child(node) if node.form().is_none());
                    let next = items.peek().copied();
                    while items.next_if(is_atom).is_some() {}
                    self.stray(at, stray, next, &mut slots);
                }
            }
        }
        if self.log.is_full() {
            // Some items may not have been read.
            self.log.fail_silently();
        }
        slots.iter().for_each(|slot| self.require(at, slot));
        let mut values = slots.into_iter().map(|slot| slot.value);
        types.iter().map(|ty| Value::Form(values.by_ref().take(ty.fields().len()).collect())).collect()
    }

    fn pair(&mut self, at: Place<'_>, pair: &Pair, slots: &mut [Slot], spelling: Spelling) {
        let key = &*pair.key;
        let Some(slot) = slots.iter_mut().find(|slot| takes_key(slot.field, key)) else {
            return self.unknown_key(at, pair, slots, spelling);
        };
        let field = slot.field;
        if field.placement != Placement::OneKey {
            slot.value = self.value(field, key, field.ty, &pair.value);
        } else if let (Some(first), Value::Choice(..)) = (slot.given, &slot.value) {
            let message = format!("{} takes only one of {}", a(at.head()), one_of(colons(field.keys())));
            let error = Diagnostic::error(pair.key_span, message).code(ErrorCode::Repeated);
            self.log.push(error.label(first, "it already has this"));
        } else if let Some((index, ty)) = member(field.ty, |word| word == key) {
            slot.value = Value::Choice(index, Box::new(self.value(field, key, ty, &pair.value)));
        }
        slot.given = Some(pair.key_span);
    }

    fn unknown_key(&mut self, at: Place<'_>, pair: &Pair, slots: &mut [Slot], spelling: Spelling) {
        let head = at.head();
        let key = &*pair.key;
        let lenient = spelling == Spelling::Lenient;
        if lenient && !self.log.wants_warnings() {
            return;
        }
        let keys: Vec<_> = slots.iter().flat_map(|slot| slot.field.keys()).collect();
        let children: Vec<_> = slots.iter().flat_map(|slot| slot.field.children()).collect();
        let has_key = |ty: &Type| ty.fields().iter().any(|field| takes_key(field, key));
        let likely = habits::renamed(key, &keys).or_else(|| closest(key, &keys));
        let child = children.iter().map(|child| child.head).find(|head| closest(key, [head]).is_some());
        let holder = children.iter().find(|child| has_key(&child.ty)).map(|child| child.head);
        let hint = match (likely, child, holder) {
            (Some(likely), ..) => format!("did you mean `:{likely}`?"),
            (_, Some(child), _) => {
                format!("that is a child form: write `({child} …)`, with no key before it")
            }
            (.., Some(child)) => format!("it belongs inside the child form `({child} …)`"),
            _ if key == "file" && head == program::Kind::Image.head() => habits::IMAGE_FROM_FILE.into(),
            _ if keys.is_empty() => "it takes no keys".into(),
            _ => format!("it takes {}", one_of(colons(keys.clone()))),
        };
        let message = format!("{} has no key `:{key}`", a(head));
        let diagnostic = if lenient {
            Diagnostic::warning(pair.key_span, message + ", so it has no effect")
        } else {
            Diagnostic::error(pair.key_span, message)
        };
        let diagnostic = diagnostic.code(ErrorCode::UnknownKey).hint(hint);
        self.log.push(match likely {
            Some(likely) if !at.has(likely) => diagnostic.respell(key, likely),
            _ => diagnostic,
        });
        if lenient {
            return;
        }
        // Do not also say that the key or child which was meant is missing.
        if likely.is_some_and(|likely| likely == "name") && !at.has("name") {
            pair.value
                .symbol()
                .or(pair.value.string())
                .inspect(|name| self.names.poison(name, pair.value.span));
        }
        let meant = |field: &Field| match (likely, child.or(holder)) {
            (Some(likely), _) => takes_key(field, likely),
            (_, Some(child)) => takes_child(field, child),
            (None, None) => field.placement == Placement::OneKey,
        };
        mark_as_given(slots, pair.key_span, meant);
    }

    fn child(&mut self, parent: Place<'_>, child: Place<'_>, slots: &mut [Slot]) {
        let head = child.head();
        let Some(slot) = slots.iter_mut().find(|slot| takes_child(slot.field, head)) else {
            return self.unknown_child(parent, child, slots);
        };
        let field = slot.field;
        let value = match field.placement {
            Placement::AnyChild => self.chosen(field, field.ty.element(), child),
            _ => self.form(child, &[field.ty.element()], field.spelling).remove(0),
        };
        match (field.ty, &mut slot.value, slot.given) {
            (Type::List(_), Value::List(items), _) if items.len() == field.count.1 => {
                let most = items.len();
                let error = child.error(format!("{} takes at most {most} of `{head}`", a(parent.head())));
                self.log.push(error.code(ErrorCode::Repeated));
                items.push(value);
            }
            (Type::List(_), Value::List(items), _) => items.push(value),
            (Type::List(_), empty, _) => *empty = Value::List(vec![value]),
            (_, Value::Absent, _) | (_, _, None) => slot.value = value,
            (_, _, Some(first)) => {
                let heads = one_of(field.children().iter().map(|child| child.head));
                let error = child.error(format!("{} takes only one {heads}", a(parent.head())));
                self.log.push(error.code(ErrorCode::Repeated).label(first, "it already has this"));
            }
        }
        slot.given.get_or_insert(child.span());
    }

    /// Reads a child whose head selects a member of `choice`.
    fn chosen(&mut self, field: &Field, choice: Type, child: Place<'_>) -> Value {
        let (index, payload) = match member(choice, |word| word == child.head()) {
            Some((index, ty)) => (index, self.form(child, &[ty], field.spelling).remove(0)),
            None => match member(choice, str::is_empty) {
                Some((index, inner)) => (index, self.chosen(field, inner, child)),
                None => return Value::Absent,
            },
        };
        Value::Choice(index, Box::new(payload))
    }

    fn unknown_child(&mut self, parent: Place<'_>, child: Place<'_>, slots: &mut [Slot]) {
        let head = child.head();
        let heads: Vec<_> =
            slots.iter().flat_map(|slot| slot.field.children()).map(|child| child.head).collect();
        let parents = parents_of(head);
        let is_top = super::surface::Head::all().any(|top| top.word() == head);
        let likely = if parents.is_empty() && !is_top { closest(head, heads.iter().copied()) } else { None };
        let hint = match likely {
            Some(likely) => format!("did you mean `{likely}`?"),
            None if slots.iter().any(|slot| takes_key(slot.field, head)) => {
                format!("that is a key: write `:{head} …`")
            }
            None if is_top && child.has("name") => {
                child.value("name").0.symbol().inspect(|name| self.names.poison(name, child.span()));
                "it is a top-level form; a `)` may be missing before it".into()
            }
            None if !parents.is_empty() => format!("it belongs inside {}", one_of(&parents)),
            None if heads.is_empty() => "it takes no child forms; a value needs its `:key` before it".into(),
            None => format!("it takes {}", one_of(&heads)),
        };
        let code = if parents.is_empty() && !is_top { ErrorCode::UnknownForm } else { ErrorCode::Misplaced };
        let error =
            child.error(format!("{} cannot hold {}", a(parent.head()), a(head))).code(code).hint(hint);
        self.log.push(if let Some(likely) = likely { error.respell(head, likely) } else { error });
        mark_as_given(slots, child.span(), |field| {
            takes_key(field, head)
                || field.placement == Placement::AnyChild
                || likely.is_some_and(|likely| takes_child(field, likely))
        });
    }

    /// Reports an atom where a key or a child form should be.
    fn stray(&mut self, parent: Place<'_>, atom: &Node, next: Option<&Item>, slots: &mut [Slot]) {
        let is_key = |word: &str| slots.iter().any(|slot| takes_key(slot.field, word));
        let keys: Vec<_> = slots.iter().flat_map(|slot| slot.field.keys()).collect();
        let misplaced =
            || Place(atom).error(format!("expected a `:key` or a child form, found {}", atom.describe()));
        let error = match (&atom.kind, next) {
            (Kind::Keyword(key), next) => {
                let error = Place(atom).error(format!("`:{key}` has no value")).code(ErrorCode::Missing);
                match next {
                    Some(Item::Child(Node { kind: Kind::Keyword(word), span })) if !is_key(word) => error
                        .hint(format!("a value has no colon: write `:{key} {word}`"))
                        .replace(*span, &**word),
                    _ => error,
                }
            }
            (Kind::Symbol(word), _) if is_key(word) => misplaced()
                .hint(format!("a key starts with a colon: `:{word}`"))
                .respell(word, format!(":{word}")),
            (Kind::Symbol(word), _) if is_key("name") && !parent.has("name") => {
                self.names.poison(word, atom.span);
                let rest = if is_key("value") && !parent.has("value") { " :value …" } else { "" };
                let error = misplaced().hint(format!("write `:name {word}{rest}`"));
                if rest.is_empty() { error.respell(word, format!(":name {word}")) } else { error }
            }
            _ if slots.iter().all(|slot| slot.given.is_none()) && !keys.is_empty() => {
                misplaced().hint(format!("a value needs its key before it: {}", one_of(colons(keys))))
            }
            _ => misplaced().hint("each key takes one value; several go in a vector, as in `[1 2 3]`"),
        };
        self.log.push(error.or_code(ErrorCode::Misplaced));
        mark_as_given(slots, atom.span, |field| !field.keys().is_empty());
    }

    /// Reports a required key or child that is missing.
    fn require(&mut self, at: Place<'_>, slot: &Slot) {
        let field = slot.field;
        let is_optional = field.has_default && !field.is_required && !field.is_form_name();
        if slot.given.is_some() || is_optional || self.log.is_full() {
            return;
        }
        let head = at.head();
        let error = match (field.placement, field.ty) {
            (Placement::Inferred | Placement::Derived, _) => return,
            (Placement::Child(_) | Placement::AnyChild, Type::List(_)) if field.count.0 == 0 => return,
            (Placement::Key, _) => {
                let key = field.key();
                at.error(format!("this `{head}` needs `:{key}`"))
                    .hint(format!("add `:{key}`, which takes {}", value::expected(field, field.ty)))
            }
            (Placement::OneKey, _) => {
                at.error(format!("this `{head}` needs one of {}", one_of(colons(field.keys()))))
            }
            (Placement::Child(_) | Placement::AnyChild, _) => {
                let heads = one_of(field.children().iter().map(|child| format!("({} …)", child.head)));
                at.error(format!("this `{head}` needs a child form {heads}"))
            }
        };
        self.log.push(error.code(ErrorCode::Missing));
    }
}

/// Counts the fields that a faulty item was meant for as given, so that one mistake gives one error.
fn mark_as_given(slots: &mut [Slot], span: Span, meant: impl Fn(&'static Field) -> bool) {
    for slot in slots.iter_mut().filter(|slot| meant(slot.field)) {
        slot.given.get_or_insert(span);
    }
}

fn colons(keys: Vec<String>) -> impl Iterator<Item = String> {
    keys.into_iter().map(|key| format!(":{key}"))
}

fn takes_key(field: &Field, key: &str) -> bool {
    match field.placement {
        Placement::Key | Placement::Inferred => {
            let spelled = field.name.bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
            field.name.len() == key.len() && spelled.eq(key.bytes())
        }
        Placement::OneKey => member(field.ty, |word| word == key).is_some(),
        _ => false,
    }
}

fn takes_child(field: &Field, head: &str) -> bool {
    field.children().iter().any(|child| child.head == head)
}

/// The index and payload of the first member of `choice` that has a payload and such a word.
fn member(choice: Type, wanted: impl Fn(&str) -> bool) -> Option<(u32, Type)> {
    (0..)
        .zip(choice.members())
        .filter(|(_, member)| wanted(member.word))
        .find_map(|(index, member)| Some((index, member.payload?)))
}
