//! The description of the program's types, as data.
//!
//! [`form!`] and [`choice!`] state a type once. The bytecode, the verifier, the document reader, the
//! decompiler, the editor, the reference and the browser's decoder table all interpret the [`Type`] that
//! they derive, and work on [`Value`]s. So a new key needs no code in any of them.

use std::marker::PhantomData;
use std::sync::Arc;

use super::Kind;
use super::doc::Doc;

#[derive(Clone, Copy, Debug)]
pub enum Type {
    Bool,
    U32,
    I32,
    F32,
    F64,
    Text,
    Bytes,
    /// An index into the program's list of that kind.
    Id(Kind),
    /// A set of the choice's members: member `n` is bit `n`.
    Flags(&'static ChoiceType),
    /// Only ever the type of a field, which is absent for `None`.
    Optional(&'static Type),
    List(&'static Type),
    Array(&'static Type, usize),
    Choice(&'static ChoiceType),
    Form(&'static FormType),
}

#[derive(Debug)]
pub struct FormType {
    pub name: &'static str,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
    pub doc: Doc,
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub struct ChoiceType {
    pub name: &'static str,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
    pub doc: Doc,
    pub members: &'static [Member],
}

#[derive(Debug)]
pub struct Member {
    /// The symbol, head or key that selects it in a document. If empty, the payload is a choice
    /// whose own members select it.
    pub word: &'static str,
    pub payload: Option<Type>,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
    pub doc: Doc,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
pub struct Field {
    /// In snake case; a document's key is the same with hyphens.
    pub name: &'static str,
    pub ty: Type,
    pub doc: Doc,
    /// The head of another form. This key borrows the doc comment of that form's key of the same name.
    pub like: Option<&'static str>,
    pub has_default: bool,
    /// Makes its default, if it has one.
    pub default: fn() -> Value,
    pub placement: Placement,
    pub role: Role,
    pub spelling: Spelling,
    /// The least and greatest of each number in the field.
    pub range: (f64, f64),
    pub multiple_of: u32,
    /// The fewest and most elements of a list.
    pub count: (usize, usize),
    /// It takes only this many of its choice's members, counted from the first.
    pub members: usize,
    /// A document must give it, though the bytecode may leave it out.
    pub is_required: bool,
    /// The later field that supersedes it. It is printed under that key whenever that field is absent.
    pub written_as: Option<&'static str>,
    /// It refers to a blob, or to a `data` form, whose bytes are compressed already.
    pub is_compressed: bool,
}

/// How a field appears in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// `:key value`
    Key,
    /// A key that the compiler fills in when the author leaves it out.
    Inferred,
    /// Exactly one key, out of the members of the field's choice.
    OneKey,
    /// Child forms with this head.
    Child(&'static str),
    /// Child forms whose heads are the members of the field's choice.
    AnyChild,
    /// Never written: the compiler works it out.
    Derived,
}

/// What a key's text stands for. A key whose type is an id needs no role, since its type says that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
pub enum Role {
    Plain,
    /// The name of a form that has one of these heads.
    Names(&'static [&'static str]),
    /// The path of a file that is not a shader.
    Path,
    Wgsl,
    Glsl,
    WgslPath,
    GlslPath,
    /// Paths of shaders, and names of snippets.
    Includes,
}

/// A form that a field takes as a child.
#[cfg(feature = "compiler")]
pub struct Child {
    pub head: &'static str,
    pub ty: Type,
    /// The doc comment of the field or member that declares this child. If it is empty, the type's own applies.
    pub doc: Doc,
}

/// How a key's value is written, where its type does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader reads no documents"))]
pub enum Spelling {
    Plain,
    /// Text in quotes, rather than a symbol.
    Quoted,
    /// A name from WGSL or WASM: a symbol, or a string if no symbol spells it.
    Foreign,
    /// Anything: the reader only checks that the key is there.
    Unread,
    /// A child that warns of keys that it does not know, rather than refusing them.
    Lenient,
    /// A number that may also be written as this word.
    Word(&'static str, u32),
    /// A byte count, written as the WGSL-like type that a WASM function returns.
    TypeName,
    /// Bytes, written as a vector of such numbers.
    Numbers(super::Element),
}

impl Field {
    /// Whether it is the name that a form declares. A document must give that, though the bytecode may leave it out.
    #[cfg(feature = "compiler")]
    pub fn is_form_name(&self) -> bool {
        self.name == "name" && !matches!(self.ty, Type::Optional(_))
    }

    pub const fn new(name: &'static str, ty: Type) -> Self {
        Self {
            name,
            ty,
            doc: Doc::EMPTY,
            like: None,
            has_default: false,
            default: Value::default,
            placement: Placement::Key,
            role: Role::Plain,
            spelling: Spelling::Plain,
            range: (f64::NEG_INFINITY, f64::INFINITY),
            multiple_of: 1,
            count: (0, usize::MAX),
            members: usize::MAX,
            is_required: false,
            written_as: None,
            is_compressed: false,
        }
    }

    pub const fn with_doc(self, doc: Doc) -> Self {
        Self { doc, ..self }
    }

    pub const fn with_default(self, default: fn() -> Value) -> Self {
        Self { default, has_default: true, ..self }
    }

    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub const fn like(self, head: &'static str) -> Self {
        Self { like: Some(head), ..self }
    }

    /// Gives it a role, and the spelling that goes with that.
    pub const fn holds(self, role: Role) -> Self {
        let spelling = match role {
            Role::Plain | Role::Names(_) => Spelling::Plain,
            Role::Path | Role::Wgsl | Role::Glsl | Role::WgslPath | Role::GlslPath => Spelling::Quoted,
            Role::Includes => Spelling::Unread,
        };
        Self { role, spelling, ..self }
    }

    pub const fn inferred(self) -> Self {
        Self { placement: Placement::Inferred, ..self }
    }

    pub const fn one_key(self) -> Self {
        Self { placement: Placement::OneKey, ..self }
    }

    pub const fn child(self, head: &'static str) -> Self {
        Self { placement: Placement::Child(head), ..self }
    }

    pub const fn any_child(self) -> Self {
        Self { placement: Placement::AnyChild, ..self }
    }

    pub const fn derived(self) -> Self {
        Self { placement: Placement::Derived, ..self }
    }

    /// Marks a field that the later, wider field `key` has superseded. A released field cannot change its type,
    /// so the compiler reads the key into the later field, and moves the value here if it fits.
    pub const fn written_as(self, key: &'static str) -> Self {
        Self { written_as: Some(key), ..self.derived() }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn compressed(self) -> Self {
        Self { is_compressed: true, ..self }
    }

    pub const fn spelled(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    pub const fn range(self, least: u32, greatest: u32) -> Self {
        Self { range: (least as f64, greatest as f64), ..self }
    }

    pub const fn within(self, least: f64, greatest: f64) -> Self {
        Self { range: (least, greatest), ..self }
    }

    pub const fn at_least(self, least: u32) -> Self {
        Self { range: (least as f64, f64::INFINITY), ..self }
    }

    pub const fn multiple_of(self, multiple_of: u32) -> Self {
        Self { multiple_of, ..self }
    }

    pub const fn count(self, fewest: usize, most: usize) -> Self {
        Self { count: (fewest, most), ..self }
    }

    pub const fn first_members(self, members: usize) -> Self {
        Self { members, ..self }
    }

    pub const fn not_empty(self) -> Self {
        self.count(1, usize::MAX)
    }

    pub fn key(&self) -> String {
        self.name.replace('_', "-")
    }

    /// The keys that set it in a document.
    #[cfg(feature = "compiler")]
    pub fn keys(&self) -> Vec<String> {
        match self.placement {
            Placement::Key | Placement::Inferred => vec![self.key()],
            Placement::OneKey => self.ty.members().iter().map(|member| member.word.into()).collect(),
            Placement::Child(_) | Placement::AnyChild | Placement::Derived => Vec::new(),
        }
    }

    /// The child forms that it takes.
    #[cfg(feature = "compiler")]
    pub fn children(&self) -> Vec<Child> {
        fn forms(choice: Type) -> Vec<Child> {
            let of_member = |member: &Member| match member.payload {
                Some(inner) if member.word.is_empty() => forms(inner),
                Some(ty) => vec![Child { head: member.word, ty, doc: member.doc }],
                None => Vec::new(),
            };
            choice.members().iter().flat_map(of_member).collect()
        }
        match self.placement {
            Placement::Child(head) => vec![Child { head, ty: self.ty.element(), doc: self.doc }],
            Placement::AnyChild => forms(self.ty.element()).into_iter().take(self.members).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the strings in its value are paths.
    #[cfg(feature = "compiler")]
    pub fn takes_paths(&self) -> bool {
        matches!(self.role, Role::Path | Role::WgslPath | Role::GlslPath | Role::Includes)
            || matches!(self.ty.element(), Type::Id(Kind::Blob))
    }

    /// The range of its numbers, such as "from 1 to 16".
    pub fn range_in_words(&self) -> String {
        let (least, greatest) = self.range;
        if greatest.is_infinite() {
            format!("at least {least}")
        } else {
            format!("from {least} to {greatest}")
        }
    }

    /// Checks `number` against this field's rules. The error completes the sentence "it must be …".
    pub fn check_number(&self, number: f64) -> Result<(), String> {
        let (least, greatest) = self.range;
        if !number.is_finite() {
            Err("a finite number".into())
        } else if number < least || number > greatest {
            Err(self.range_in_words())
        } else if self.multiple_of > 1 && number % f64::from(self.multiple_of) != 0.0 {
            Err(format!("a multiple of {}", self.multiple_of))
        } else {
            Ok(())
        }
    }

    /// Says how many elements this field needs, if `count` is not that.
    pub fn check_count(&self, count: usize) -> Result<(), String> {
        match self.count {
            (fewest, most) if (fewest..=most).contains(&count) => Ok(()),
            (fewest, usize::MAX) => Err(format!("at least {fewest}")),
            (fewest, most) => Err(format!("{fewest} to {most}")),
        }
    }
}

impl Type {
    /// The fields of a form; nothing else has any.
    pub fn fields(self) -> &'static [Field] {
        if let Self::Form(form) = self { form.fields } else { &[] }
    }

    /// The doc comment of a form or a choice.
    #[cfg(feature = "compiler")]
    pub fn doc(self) -> Doc {
        match self {
            Self::Form(form) => form.doc,
            Self::Choice(choice) | Self::Flags(choice) => choice.doc,
            _ => Doc::EMPTY,
        }
    }

    /// The members of a choice or of a set of flags.
    pub fn members(self) -> &'static [Member] {
        if let Self::Choice(choice) | Self::Flags(choice) = self { choice.members } else { &[] }
    }

    /// The kinds of form that a value of this type can refer to, at any depth. A kind may be repeated.
    pub fn kinds(self) -> Vec<Kind> {
        match self.element() {
            Self::Id(kind) => vec![kind],
            Self::Form(form) => form.fields.iter().flat_map(|field| field.ty.kinds()).collect(),
            other => {
                other.members().iter().filter_map(|member| member.payload).flat_map(Self::kinds).collect()
            }
        }
    }

    /// The type of the single values in a field of this type.
    pub fn element(self) -> Self {
        match self {
            Self::Optional(inner) | Self::List(inner) | Self::Array(inner, _) => inner.element(),
            other => other,
        }
    }
}

/// A value of any [`Type`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// A field that has its default, or the payload of a member that has none.
    #[default]
    Absent,
    Bool(bool),
    /// Also a set of flags.
    U32(u32),
    I32(i32),
    F32(f32),
    F64(f64),
    Text(String),
    Bytes(Bytes),
    Id(Kind, u32),
    /// Also an array.
    List(Vec<Value>),
    Choice(u32, Box<Value>),
    /// One value for each field.
    Form(Vec<Value>),
}

pub type Bytes = Arc<[u8]>;

impl Value {
    /// Calls `visit` on each id inside, in the order of the bytecode.
    pub fn each_id(&mut self, visit: &mut impl FnMut(Kind, &mut u32)) {
        match self {
            Self::Id(kind, index) => visit(*kind, index),
            Self::List(values) | Self::Form(values) => values.iter_mut().for_each(|v| v.each_id(visit)),
            Self::Choice(_, payload) => payload.each_id(visit),
            _ => {}
        }
    }

    /// The elements of a list, or the fields of a form.
    pub fn into_parts(self) -> std::vec::IntoIter<Value> {
        match self {
            Self::List(values) | Self::Form(values) => values.into_iter(),
            _ => Vec::new().into_iter(),
        }
    }
}

/// A Rust type with a [`Type`].
pub trait Schema: Sized {
    const TYPE: Type;

    fn to_value(&self) -> Value;

    /// Values are always built by following [`Self::TYPE`], so this cannot fail. A part that is absent and
    /// has no default becomes zero, which lets the compiler carry on past an error.
    fn from_value(value: Value) -> Self;

    /// Every field at its default, or zero.
    fn blank() -> Self {
        Self::from_value(Value::Absent)
    }
}

macro_rules! scalars {
    ($($variant:ident($rust:ty),)*) => {$(
        impl Schema for $rust {
            const TYPE: Type = Type::$variant;

            fn to_value(&self) -> Value {
                Value::$variant(self.to_owned())
            }

            fn from_value(value: Value) -> Self {
                if let Value::$variant(scalar) = value { scalar } else { Self::default() }
            }
        }
    )*};
}

scalars! { Bool(bool), U32(u32), I32(i32), F32(f32), F64(f64), Text(String), Bytes(Bytes), }

impl<T: Schema> Schema for Option<T> {
    const TYPE: Type = Type::Optional(&T::TYPE);

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Absent, T::to_value)
    }

    fn from_value(value: Value) -> Self {
        (!matches!(value, Value::Absent)).then(|| T::from_value(value))
    }
}

impl<T: Schema> Schema for Box<T> {
    const TYPE: Type = T::TYPE;

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn from_value(value: Value) -> Self {
        Self::new(T::from_value(value))
    }
}

impl<T: Schema> Schema for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Self {
        value.into_parts().map(T::from_value).collect()
    }
}

impl<T: Schema, const N: usize> Schema for [T; N] {
    const TYPE: Type = Type::Array(&T::TYPE, N);

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Self {
        let mut parts = value.into_parts();
        std::array::from_fn(|_| T::from_value(parts.next().unwrap_or_default()))
    }
}

/// An enum declared with [`choice!`].
pub trait Choice: Schema {
    const CHOICE: &'static ChoiceType;

    fn index(&self) -> u32;

    /// Each member, with a blank payload.
    #[cfg(feature = "compiler")]
    fn all() -> impl Iterator<Item = Self> {
        (0..Self::CHOICE.members.len() as u32)
            .map(|index| Self::from_value(Value::Choice(index, Box::default())))
    }

    fn word(&self) -> &'static str {
        Self::CHOICE.members[self.index() as usize].word
    }
}

/// A set of `C`'s members. They are declared in the order of WebGPU's bits, so `bits` is WebGPU's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flags<C> {
    pub bits: u32,
    members: PhantomData<C>,
}

impl<C: Choice + Copy> Flags<C> {
    pub fn has(self, member: C) -> bool {
        self.bits & (1 << member.index()) != 0
    }

    #[cfg(feature = "compiler")]
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let members = C::CHOICE.members.iter().enumerate();
        members.filter(move |(bit, _)| self.bits >> bit & 1 != 0).map(|(_, member)| member.word)
    }

    pub fn set(&mut self, member: C, on: bool) {
        self.bits = self.bits & !(1 << member.index()) | u32::from(on) << member.index();
    }
}

impl<C: Choice> Schema for Flags<C> {
    const TYPE: Type = Type::Flags(C::CHOICE);

    fn to_value(&self) -> Value {
        Value::U32(self.bits)
    }

    fn from_value(value: Value) -> Self {
        Self { bits: u32::from_value(value), members: PhantomData }
    }
}
