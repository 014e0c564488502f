//! The macros that state a form or a choice once, as a Rust type and as a [`Type`](super::schema::Type).
//!
//! The order of fields and of members is the file format. Add to the end, give a new field a default,
//! and never change a default.
//!
//! The first paragraph of each doc comment is also the manual's text for that form, key or member.

/// Declares structs. A field reads `name: Type [rules] = default`, where the rules are methods of
/// [`Field`](super::schema::Field) and a field with no default is required.
macro_rules! form {
    ($(
        $(#[$($meta:tt)*])*
        $name:ident {$(
            $(#[$($field_meta:tt)*])*
            $field:ident: $ty:ty $([$($rule:ident $(($($argument:expr),*))?),*])? $(= $default:expr)?,
        )*}
    )*) => {$(
        $(#[$($meta)*])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$($field_meta)*])* pub $field: $ty,)*
        }

        const _: () = {
            use $crate::program::doc::doc_of;
            use $crate::program::schema::{Field, FormType, Schema, Type, Value};

            impl Schema for $name {
                const TYPE: Type = Type::Form(&FormType {
                    name: stringify!($name),
                    doc: doc_of!($([$($meta)*])*),
                    fields: &[$(
                        Field::new(stringify!($field), <$ty>::TYPE)
                            .with_doc(doc_of!($([$($field_meta)*])*))
                            $(.with_default(|| <$ty>::to_value(&$default)))?
                            $($(.$rule($($($argument),*)?))*)?,
                    )*],
                });

                fn to_value(&self) -> Value {
                    Value::Form(vec![$(match &self.$field {
                        $(value if <$ty as PartialEq>::eq(value, &$default) => Value::Absent,)?
                        value => value.to_value(),
                    },)*])
                }

                fn from_value(value: Value) -> Self {
                    let mut parts = value.into_parts();
                    Self {$($field: match parts.next().unwrap_or_default() {
                        $(Value::Absent => $default,)?
                        value => <$ty>::from_value(value),
                    },)*}
                }
            }
        };
    )*};
}

/// Declares enums. A member reads `Name = "word"` or `Name(Payload) = "word"`.
macro_rules! choice {
    () => {};
    (
        $(#[$($meta:tt)*])*
        $name:ident {$(
            $(#[$($member_meta:tt)*])*
            $member:ident $(($payload:ty))? = $word:literal,
        )*}
        $($rest:tt)*
    ) => {
        $(#[$($meta)*])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name {
            $($(#[$($member_meta)*])* $member $(($payload))?,)*
        }

        const _: () = {
            use $crate::program::declare::first;
            use $crate::program::doc::doc_of;
            use $crate::program::schema::{Choice, ChoiceType, Member, Schema, Type, Value};

            #[allow(clippy::enum_variant_names)]
            enum Index { $($member,)* }

            impl Choice for $name {
                const CHOICE: &'static ChoiceType = &ChoiceType {
                    name: stringify!($name),
                    doc: doc_of!($([$($meta)*])*),
                    members: &[$(Member {
                        word: $word,
                        payload: first!($(Some(<$payload>::TYPE),)? None),
                        doc: doc_of!($([$($member_meta)*])*),
                    },)*],
                };

                fn index(&self) -> u32 {
                    match self { $(Self::$member { .. } => Index::$member as u32,)* }
                }
            }

            impl Schema for $name {
                const TYPE: Type = Type::Choice(Self::CHOICE);

                fn to_value(&self) -> Value {
                    let payload = match self {$(
                        Self::$member $((first!(payload, $payload)))? => {
                            first!($(<$payload>::to_value(payload),)? Value::Absent)
                        }
                    )*};
                    Value::Choice(self.index(), Box::new(payload))
                }

                fn from_value(value: Value) -> Self {
                    let chosen = match value {
                        Value::Choice(index, payload) => (index, *payload),
                        _ => (0, Value::Absent),
                    };
                    $(if chosen.0 == Index::$member as u32 {
                        return Self::$member $((<$payload>::from_value(chosen.1)))?;
                    })*
                    Self::blank()
                }
            }
        };

        choice! { $($rest)* }
    };
}

/// Its first argument: lets an optional part of a declaration choose between two expansions.
macro_rules! first {
    ($first:ident $(, $($rest:tt)*)?) => {
        $first
    };
    ($first:expr $(, $($rest:tt)*)?) => {
        $first
    };
}

pub(crate) use {choice, first, form};
