//! Reads the value of one key.

use std::borrow::Cow;

use super::names::Meaning;
use super::{Reader, habits};
use crate::compile::messages::words::{a, one_of};
use crate::diagnostic::{Diagnostic, ErrorCode, closest};
use crate::limits;
use crate::program::schema::{Field, Spelling, Type, Value};
use crate::program::{self, Element, FormId, Invalid, TYPE_NAMES};
use crate::sjon::{self, Kind, Node};

/// `None` if the cause has been reported elsewhere.
type Failure = Option<Diagnostic>;

/// A key, and the node that is being read for it.
#[derive(Clone, Copy)]
struct Site<'a> {
    field: &'a Field,
    key: &'a str,
    node: &'a Node,
}

impl Site<'_> {
    fn error(self, problem: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.node.span, format!("`:{}` {problem}", self.key))
    }

    fn mismatch(self, ty: Type) -> Diagnostic {
        let error =
            self.error(format!("takes {}, but this is {}", expected(self.field, ty), self.node.describe()));
        let error = error.code(ErrorCode::WrongType);
        let wants_string = matches!(self.field.spelling, Spelling::Quoted | Spelling::TypeName)
            || matches!(ty, Type::Id(program::Kind::Blob));
        match (&self.node.kind, ty) {
            (Kind::Vector { items, .. }, _)
                if items.len() > 1 && kinds(ty).contains(&program::Kind::Data) =>
            {
                error.hint("put the numbers in a `(data :name … :float32 […])`, and write its name here")
            }
            (Kind::Vector { .. }, _) => error.hint("write one value, without brackets"),
            (Kind::Symbol(word), Type::List(_) | Type::Flags(_)) => error.rewrite(format!("[{word}]")),
            (Kind::Number(number), Type::List(Type::U32 | Type::F32 | Type::F64) | Type::Bytes)
                if self.field.count.0 <= 1 =>
            {
                error.rewrite(format!("[{number}]"))
            }
            (Kind::String(path), Type::List(_)) if self.key == "file" && !path.ends_with(".wasm") => {
                error.hint("a pass takes the path of its shader as `:code-file`, or as `:glsl-file`")
            }
            (_, Type::List(_) | Type::Array(..) | Type::Flags(_)) => {
                error.hint("a vector is written `[a b c]`")
            }
            (Kind::Symbol(word), _) if wants_string => error.rewrite(format!("\"{word}\"")),
            (Kind::String(path), _)
                if path.contains('.') && (self.key == "images" || !kinds(ty).is_empty()) =>
            {
                error.hint(habits::FILE_FOR_NAME)
            }
            (Kind::String(word), _) if word.len() < 60 => {
                let error = error.hint(format!("write `{word}` without quotes"));
                let is_one_value =
                    sjon::is_symbol(word) || word.parse::<f64>().is_ok() || words(ty).any(|it| it == &**word);
                if is_one_value { error.replace(self.node.span, &**word) } else { error }
            }
            (Kind::Number(number), Type::Choice(_)) => {
                let error = if takes(ty, |ty| matches!(ty, Type::List(_))) {
                    error.rewrite(format!("[{number}]"))
                } else {
                    error
                };
                match closest(&format!("{number}d"), words(ty).filter(|word| word.len() == 2)) {
                    Some(dimension) => error.meant(&number.to_string(), dimension),
                    None => error,
                }
            }
            _ => error,
        }
    }

    /// Applies the field's range and alignment.
    fn check(self, number: f64) -> Result<(), Diagnostic> {
        self.field
            .check_number(number)
            .map_err(|rule| self.error(format!("must be {rule}, but it is {number}")))
    }
}

impl Reader<'_> {
    /// Reads `node` as a `ty` for the field's key. After an error the value is absent.
    pub(super) fn value(&mut self, field: &Field, key: &str, ty: Type, node: &Node) -> Value {
        let read = if self.log.is_full() { Err(None) } else { self.read(Site { field, key, node }, ty) };
        read.unwrap_or_else(|failure| {
            match failure {
                Some(diagnostic) => self.log.push(diagnostic.or_code(ErrorCode::InvalidValue)),
                None => self.log.fail_silently(),
            }
            Value::Absent
        })
    }

    fn read(&mut self, site: Site<'_>, ty: Type) -> Result<Value, Failure> {
        let Site { field, key, node } = site;
        Ok(match (ty, field.spelling, &node.kind) {
            (_, Spelling::Unread, _) => Value::Absent,
            (Type::Optional(inner), ..) => self.read(site, *inner)?,
            (Type::Bool, _, Kind::Bool(flag)) => Value::Bool(*flag),
            (Type::U32, Spelling::TypeName, Kind::String(name)) => Value::U32(type_size(site, name)?),
            (Type::U32, Spelling::TypeName, _) => Err(site.mismatch(ty))?,
            (Type::U32, Spelling::Word(word, number), Kind::Symbol(symbol)) if **symbol == *word => {
                Value::U32(number)
            }
            (Type::U32, Spelling::Word(..), Kind::Symbol(_)) => Err(site.mismatch(ty))?,
            (Type::U32, ..) => Value::U32(self.integer(site, 0, u32::MAX.into())? as u32),
            (Type::I32, ..) => Value::I32(self.integer(site, i32::MIN.into(), i32::MAX.into())? as i32),
            (Type::F32, ..) => Value::F32(self.float(site)?),
            (Type::F64, ..) => Value::F64(self.real(site)?),
            (Type::Text, Spelling::Quoted, Kind::String(text))
            | (Type::Text, Spelling::Plain | Spelling::Foreign, Kind::Symbol(text)) => {
                Value::Text(text.to_string())
            }
            (Type::Text, Spelling::Foreign, Kind::String(text)) if !sjon::is_symbol(text) => {
                Value::Text(text.to_string())
            }
            (Type::Bytes, Spelling::Numbers(element), Kind::Vector { items, .. }) => {
                self.numbers(site, element, items)?
            }
            (Type::Id(kind @ program::Kind::Blob), _, Kind::String(path)) => {
                Value::Id(kind, self.assets.blob(path, node.span)?.index() as u32)
            }
            (Type::Id(kind), _, Kind::Symbol(name)) if kind != program::Kind::Blob => {
                Value::Id(kind, self.reference(site, ty, name)?.index)
            }
            (Type::Flags(choice), _, Kind::Vector { items, .. }) => {
                let Value::List(members) = self.list(site, Type::Choice(choice), items)? else {
                    return Err(None);
                };
                let bit = |member: &Value| if let Value::Choice(index, _) = member { 1 << index } else { 0 };
                Value::U32(members.iter().map(bit).fold(0, |bits, bit| bits | bit))
            }
            (Type::List(item), _, Kind::Vector { items, .. }) => self.list(site, *item, items)?,
            (Type::Array(item, length), _, Kind::Vector { items, .. }) => {
                if items.len() != length {
                    Err(site.error(format!("takes {length} numbers, but this has {}", items.len())))?;
                }
                Value::List(items.iter().map(|node| self.value(field, key, *item, node)).collect())
            }
            (Type::Choice(_), ..) => self.choice(site, ty)?,
            _ => Err(site.mismatch(ty))?,
        })
    }

    fn list(&mut self, site: Site<'_>, item: Type, items: &[Node]) -> Result<Value, Failure> {
        if items.len() > limits::PROGRAM_VALUES {
            Err(Diagnostic::error(site.node.span, Invalid::too_many_values().message).code(ErrorCode::Limit))?;
        }
        let wrong_length =
            |rule| site.error(format!("takes {rule} in its vector, but this has {}", items.len()));
        site.field.check_count(items.len()).map_err(wrong_length)?;
        Ok(Value::List(items.iter().map(|node| self.value(site.field, site.key, item, node)).collect()))
    }

    /// A member is chosen by its word, by the kind of form that a name refers to, or by the kind of value.
    fn choice(&mut self, site: Site<'_>, ty: Type) -> Result<Value, Failure> {
        let members = || (0..).zip(ty.members());
        let by_payload = |wanted: &dyn Fn(Type) -> bool| {
            members().find_map(|(index, member)| Some((index, member.payload.filter(|ty| wanted(*ty))?)))
        };
        let word = match &site.node.kind {
            Kind::Symbol(word) => Cow::Borrowed(&**word),
            Kind::Quantity(number, unit) => Cow::Owned(format!("{number}{unit}")),
            other => {
                let found = match other {
                    Kind::Vector { .. } => by_payload(&|ty| matches!(ty, Type::List(_))),
                    _ => by_payload(&|ty| matches!(ty, Type::F64)),
                };
                let (index, payload) = found.ok_or_else(|| site.mismatch(ty))?;
                return Ok(Value::Choice(index, Box::new(self.read(site, payload)?)));
            }
        };
        // If a form has the same name as a built-in word, the name means the form. Reserved words cannot be names.
        let is_declared =
            matches!(self.names.get(&word), Some((Meaning::Form(form), _)) if kinds(ty).contains(&form.kind));
        let built_in = members().find(|(_, member)| member.payload.is_none() && member.word == word);
        if !is_declared && let Some((index, _)) = built_in {
            return Ok(Value::Choice(index, Box::default()));
        }
        if kinds(ty).is_empty() {
            let error =
                Diagnostic::error(site.node.span, format!("`{word}` is not a value of `:{}`", site.key));
            let is_constant = self.names.get(&word).is_some_and(|(meaning, _)| meaning == Meaning::Constant);
            return Err(Some(match is_constant && takes(ty, |_| true) {
                true if takes(ty, |ty| matches!(ty, Type::F64)) => error
                    .hint(format!("for the constant, write `(+ {word})`"))
                    .respell(&word, format!("(+ {word})")),
                true => error.rewrite(format!("[{word}]")),
                false if word == "|" => {
                    error.hint("separate the members of a vector with spaces only").respell("|", "")
                }
                false => {
                    // JavaScript has `GPUBufferUsage.VERTEX`.
                    let member = word.rsplit('.').next().unwrap_or_default();
                    match closest(member, words(ty)) {
                        Some(likely) => error.meant(&word, likely),
                        None => error.hint(format!("it takes {}", expected(site.field, ty))),
                    }
                }
            }));
        }
        let form = self.reference(site, ty, &word)?;
        let (index, _) = by_payload(&|ty| matches!(ty, Type::Id(kind) if kind == form.kind)).ok_or(None)?;
        Ok(Value::Choice(index, Box::new(Value::Id(form.kind, form.index))))
    }

    fn reference(&mut self, site: Site<'_>, ty: Type, name: &str) -> Result<FormId, Failure> {
        let kinds = kinds(ty);
        let wrong = |what: String| {
            let problem = format!("takes {}, but `{name}` is {what}", expected(site.field, ty));
            site.error(problem).code(ErrorCode::WrongType)
        };
        let error = match self.names.get(name) {
            Some((Meaning::Form(form), _)) if kinds.contains(&form.kind) => {
                self.references.push(form);
                return Ok(form);
            }
            Some((Meaning::Poisoned, _)) => return Err(None),
            Some((Meaning::Form(form), span)) => {
                let error = wrong(a(form.kind.head())).label(span, "declared here");
                match habits::missing_step(site.key, name, form.kind, &kinds) {
                    Some(step) => return Err(Some(error.hint(step))),
                    None => error,
                }
            }
            Some((Meaning::Constant, span)) => wrong("a constant".into()).label(span, "declared here"),
            None => {
                let heads = one_of(kinds.iter().map(|kind| kind.head()));
                Diagnostic::error(site.node.span, format!("there is no {heads} called `{name}`"))
                    .code(ErrorCode::UnknownName)
            }
        };
        let mut known: Vec<&str> = words(ty).collect();
        known.extend(self.names.of_kinds(&kinds));
        if let Some(likely) = closest(name, &known) {
            return Err(Some(error.meant(name, likely)));
        }
        // The names that sugar generates are not for authors to write.
        known.retain(|name| !name.contains("__"));
        Err(Some(error.hint(match kinds.first() {
            Some(kind) if known.len() == words(ty).count() => {
                let instead =
                    words(ty).next().map_or(String::new(), |_| format!(", or write {}", one_of(&known)));
                format!("declare one with `({} :name …)`{instead}", kind.head())
            }
            _ => format!("here you can write {}", one_of(&known)),
        })))
    }

    fn require_numeric(&self, site: Site<'_>) -> Result<(), Failure> {
        match &site.node.kind {
            Kind::Symbol(name) if matches!(self.names.get(name), Some((Meaning::Poisoned, _))) => Err(None),
            Kind::Number(_) | Kind::Quantity(..) | Kind::Symbol(_) | Kind::Form(_) => Ok(()),
            _ => Err(Some(site.mismatch(Type::F64))),
        }
    }

    fn integer(&self, site: Site<'_>, least: i64, greatest: i64) -> Result<i64, Failure> {
        self.require_numeric(site)?;
        let integer = self.constants.integer(site.node)?;
        site.check(integer as f64)?;
        if !(least..=greatest).contains(&integer) {
            Err(site.error(format!("must be from {least} to {greatest}, but it is {integer}")))?;
        }
        Ok(integer)
    }

    fn real(&self, site: Site<'_>) -> Result<f64, Failure> {
        self.require_numeric(site)?;
        let number = self.constants.number(site.node)?;
        site.check(number)?;
        Ok(number)
    }

    fn float(&self, site: Site<'_>) -> Result<f32, Failure> {
        let number = self.real(site)?;
        let float = number as f32;
        if !float.is_finite() {
            return Err(Some(
                site.error(format!("takes a 32-bit float, and {number:e} is too large for one")),
            ));
        }
        Ok(float)
    }

    /// A vector of numbers as little-endian bytes. It may be very long, so no [`Value`] is made for each.
    fn numbers(&mut self, site: Site<'_>, element: Element, items: &[Node]) -> Result<Value, Failure> {
        let size = element.size() as usize;
        self.assets.spend(items.len() * size, site.node.span)?;
        let mut bytes = Vec::with_capacity(items.len() * size);
        for node in items {
            let site = Site { node, ..site };
            let word = match element {
                Element::Float32 => self.float(site)?.to_bits(),
                Element::Int32 => self.integer(site, i32::MIN.into(), i32::MAX.into())? as u32,
                _ => self.integer(site, 0, (1 << (8 * size)) - 1)? as u32,
            };
            bytes.extend_from_slice(&word.to_le_bytes()[..size]);
        }
        Ok(Value::Bytes(bytes.into()))
    }
}

/// The bytes in a `:returns` type.
fn type_size(site: Site<'_>, name: &str) -> Result<u32, Diagnostic> {
    let single = |name: &str| TYPE_NAMES.iter().find(|(known, _)| *known == name).map(|(_, size)| *size);
    let takes_arrays = site.field.range.1.is_infinite();
    let array = || {
        let (element, count) = name.strip_prefix("array<")?.strip_suffix('>')?.split_once(',')?;
        single(element.trim())?
            .checked_mul(count.trim().parse().ok()?)
            .filter(|size| *size > 0 && takes_arrays)
    };
    single(name).or_else(array).ok_or_else(|| {
        let known = TYPE_NAMES.iter().map(|(name, _)| *name).chain(takes_arrays.then_some("array<T, N>"));
        site.error(format!("takes {}", one_of(known))).suggest(name, TYPE_NAMES.map(|(name, _)| name))
    })
}

/// The members of a choice that are plain symbols.
fn words<'a>(ty: Type) -> impl Iterator<Item = &'a str> {
    ty.members().iter().filter(|member| member.payload.is_none()).map(|member| member.word)
}

fn takes(choice: Type, payload: impl Fn(Type) -> bool) -> bool {
    choice.members().iter().filter_map(|member| member.payload).any(payload)
}

/// The kinds of form that a value of `ty` can name.
fn kinds(ty: Type) -> Vec<program::Kind> {
    match ty {
        Type::Id(kind) => vec![kind],
        _ => ty.members().iter().filter_map(|member| member.payload).flat_map(kinds).collect(),
    }
}

/// What a key takes, in words.
pub fn expected(field: &Field, ty: Type) -> String {
    match (ty, field.spelling) {
        (Type::Optional(inner), _) => expected(field, *inner),
        (Type::Bool, _) => "`true` or `false`".into(),
        (_, Spelling::TypeName) => "a type in quotes, such as `\"vec4\"`".into(),
        (_, Spelling::Word(word, _)) => format!("a number or `{word}`"),
        (Type::U32 | Type::I32, _) => "a whole number".into(),
        (Type::F32 | Type::F64, _) => "a number".into(),
        (Type::Text, Spelling::Quoted) => "a string".into(),
        (Type::Text, _) => "a name".into(),
        (Type::Bytes | Type::List(Type::U32 | Type::F32 | Type::F64), _) => "a vector of numbers".into(),
        (Type::Id(program::Kind::Blob), _) => "a path in quotes".into(),
        (Type::Id(kind), _) => format!("the name of {}", a(kind.head())),
        (Type::Flags(_), _) => format!("a vector of {}", one_of(words(ty))),
        (Type::List(item), _) => format!("a vector in which each item is {}", expected(field, *item)),
        (Type::Array(_, length), _) => format!("a vector of {length} numbers"),
        (Type::Choice(choice), _) if choice.name.ends_with("Format") && choice.members.len() > 2 => {
            format!("one of WebGPU's formats, such as {}", one_of(words(ty).take(2)))
        }
        (Type::Choice(_) | Type::Form(_), _) => {
            let heads: Vec<_> = kinds(ty).iter().map(|kind| kind.head()).collect();
            let payloads = ty.members().iter().filter_map(|member| member.payload);
            let others = payloads.filter(|ty| !matches!(ty, Type::Id(_))).map(|ty| expected(field, ty));
            let named = (!heads.is_empty()).then(|| format!("the name of some {}", one_of(heads)));
            let parts: Vec<_> = [one_of(words(ty))]
                .into_iter()
                .chain(others)
                .chain(named)
                .filter(|part| !part.is_empty())
                .collect();
            parts.join(", or ")
        }
    }
}
