//! Reads qualifiers, types and structs.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Parser, Symbol};
use crate::diagnostic::Diagnostic;
use crate::limits::{GLSL_MEMBERS, GLSL_TYPE_COMPONENTS, GLSL_TYPE_DEPTH};
use crate::token::{Origin, Token, TokenKind};
use crate::types::{Scalar, Struct, Type};

/// The storage qualifiers.
const STORAGE: [&str; 6] = ["uniform", "in", "out", "inout", "varying", "attribute"];
/// The qualifiers of precision and interpolation. Only `flat` has an effect, on a varying of a vertex shader.
const IGNORED: [&str; 9] =
    ["highp", "mediump", "lowp", "invariant", "precise", "flat", "smooth", "noperspective", "centroid"];

/// The qualifiers of images. They are names like any other in the versions that have no images.
const MEMORY: [&str; 5] = ["coherent", "volatile", "restrict", "readonly", "writeonly"];

const TYPE_NAMES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 \
                          bvec3 bvec4 mat2 mat3 mat4 sampler2D sampler3D samplerCube";

#[derive(Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_flat: bool,
    /// One of [`STORAGE`].
    pub storage: Option<Token>,
}

/// A type as it is written. An unsized array takes its length from its initializer.
#[derive(Clone)]
pub struct TypeSpecifier {
    pub ty: Type,
    /// Whether `[]` follows, so that `ty` is the type of the elements.
    pub is_unsized_array: bool,
}

impl TypeSpecifier {
    /// The type, in a place where an array must state its length.
    pub fn sized(self, at: Origin) -> Result<Type, Diagnostic> {
        if self.is_unsized_array { Err(at.error("this array needs a length")) } else { Ok(self.ty) }
    }
}

impl Parser<'_> {
    fn is_qualifier(&self, token: &Token) -> bool {
        let is_known =
            |word| matches!(word, "const" | "layout") || STORAGE.contains(&word) || IGNORED.contains(&word);
        is_known(&token.text) && self.lookup(&token.text).is_none()
    }

    fn is_memory_qualifier(&self) -> bool {
        MEMORY.contains(&&*self.peek().text) && self.lookup(&self.peek().text).is_none()
    }

    /// The type that `token` names.
    pub(super) fn named_type(&self, token: &Token) -> Option<Type> {
        match self.lookup(&token.text) {
            Some(Symbol::Struct(ty, _)) => Some(ty.clone()),
            Some(_) => None,
            None => Type::named(&token.text),
        }
    }

    /// Whether a declaration starts here, rather than an expression.
    pub(super) fn is_declaration(&self) -> bool {
        let first = self.peek();
        if first.kind != TokenKind::Word {
            return false;
        }
        if self.named_type(first).is_none() {
            // Two words in a row are a declaration whose type is misspelt.
            let is_unknown = self.lookup(&first.text).is_none() && self.peek_at(1).kind == TokenKind::Word;
            return first.is("struct") || first.is("precision") || self.is_qualifier(first) || is_unknown;
        }
        // `float[2] a` declares, and `float[2](…)` constructs.
        let (mut ahead, mut depth) = (1, 0);
        while self.peek_at(ahead).kind != TokenKind::End && (depth > 0 || self.peek_at(ahead).is("[")) {
            depth += i32::from(self.peek_at(ahead).is("[")) - i32::from(self.peek_at(ahead).is("]"));
            ahead += 1;
        }
        !self.peek_at(ahead).is("(")
    }

    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers, Diagnostic> {
        let mut qualifiers = Qualifiers::default();
        while self.is_qualifier(self.peek()) || self.is_memory_qualifier() {
            let token = self.advance();
            qualifiers.is_const |= token.is("const");
            qualifiers.is_flat |= token.is("flat");
            if token.is("layout") {
                self.expect("(")?;
                while !matches!(&*self.peek().text, ")" | ";" | "") {
                    self.advance();
                }
                self.expect(")")?;
            } else if STORAGE.contains(&&*token.text) {
                let is_in_out =
                    token.is("out") && qualifiers.storage.as_ref().is_some_and(|first| first.is("in"));
                qualifiers.storage =
                    Some(if is_in_out { token.replaced(TokenKind::Word, "inout") } else { token });
            }
        }
        Ok(qualifiers)
    }

    /// Reads the name of a type or the declaration of a struct, and any `[…]` after it.
    pub(super) fn type_specifier(&mut self) -> Result<TypeSpecifier, Diagnostic> {
        let ty = if self.peek().is("struct") {
            self.nested(Self::structure)?
        } else {
            let ty = self.named_type(self.peek()).ok_or_else(|| self.unknown_type())?;
            self.advance();
            ty
        };
        self.array_suffix(TypeSpecifier { ty, is_unsized_array: false })
    }

    fn unknown_type(&self) -> Diagnostic {
        let token = self.peek();
        if token.kind != TokenKind::Word {
            return self.unexpected("a type");
        }
        let error = token.at.error(format!("there is no type `{}`", token.text));
        if token.text.contains("sampler") {
            return error.hint("a channel is a `sampler2D`, a `samplerCube` or a `sampler3D`");
        }
        self.suggest(error, token, |symbol| matches!(symbol, Symbol::Struct(..)), TYPE_NAMES.split(' '))
    }

    /// Makes `specifier` an array if `[` follows.
    pub(super) fn array_suffix(&mut self, specifier: TypeSpecifier) -> Result<TypeSpecifier, Diagnostic> {
        let open = self.peek().at;
        if !self.eat("[") {
            return Ok(specifier);
        }
        let length = if self.peek().is("]") { None } else { Some(self.array_length()?) };
        let at = open.to(self.expect("]")?);
        // In `a[2][3]`, the first length is the outer one.
        let element = self.nested(|parser| parser.array_suffix(specifier))?.sized(at)?;
        Ok(match length {
            Some(length) => TypeSpecifier { ty: array(element, length, at)?, is_unsized_array: false },
            None => TypeSpecifier { ty: element, is_unsized_array: true },
        })
    }

    fn array_length(&mut self) -> Result<usize, Diagnostic> {
        let length = self.assignment()?;
        match (length.value(), &length.ty) {
            (Some(value), Type::Vector(Scalar::Int | Scalar::Uint, 1)) => Ok(value[0].to_f64() as usize),
            _ => Err(length.at.error("the length of an array must be a constant `int`")),
        }
    }

    fn structure(&mut self) -> Result<Type, Diagnostic> {
        let keyword = self.advance();
        let name = if self.peek().is("{") { None } else { Some(self.name()?) };
        let ty = self.members(name.as_ref(), name.as_ref().unwrap_or(&keyword).at)?;
        if let Some(name) = name {
            self.declare(&name, Symbol::Struct(ty.clone(), name.at))?;
        }
        Ok(ty)
    }

    /// Reads members in braces, and makes a struct of them.
    pub(super) fn members(&mut self, name: Option<&Token>, at: Origin) -> Result<Type, Diagnostic> {
        self.expect("{")?;
        let mut members = Vec::new();
        let mut names = HashSet::new();
        // An empty struct is an error, which reading a member reports.
        while !self.peek().is("}") || members.is_empty() {
            self.qualifiers()?;
            let specifier = self.type_specifier()?;
            loop {
                let name = self.name()?;
                let ty = self.array_suffix(specifier.clone())?.sized(name.at)?;
                if !ty.is_storable() {
                    return Err(name.at.error(format!("a struct cannot hold {}", ty.with_article())));
                }
                if !names.insert(name.text.clone()) {
                    return Err(name.at.error(format!("this struct has two members called `{}`", name.text)));
                }
                if members.len() == GLSL_MEMBERS {
                    return Err(name
                        .at
                        .error(format!("this struct passes the limit of {GLSL_MEMBERS} members")));
                }
                members.push((name.text, ty));
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        self.advance();
        let declared = Rc::new(Struct {
            index: self.shader.structs.len(),
            name: name.map_or("Unnamed".into(), |name| name.text.clone()),
            components: members.iter().map(|(_, ty)| ty.components()).sum(),
            depth: 1 + members.iter().map(|(_, ty)| ty.depth()).max().unwrap_or(0),
            members,
        });
        self.shader.structs.push(declared.clone());
        within_limits(Type::Struct(declared), at)
    }
}

pub fn array(element: Type, length: usize, at: Origin) -> Result<Type, Diagnostic> {
    if !element.is_storable() {
        return Err(at.error(format!("an array cannot hold {}", element.with_article())));
    }
    if length == 0 {
        return Err(at.error("an array must have at least one element"));
    }
    within_limits(Type::Array(Rc::new(element), length), at)
}

fn within_limits(ty: Type, at: Origin) -> Result<Type, Diagnostic> {
    if ty.components() > GLSL_TYPE_COMPONENTS {
        return Err(at.error(format!("this type passes the limit of {GLSL_TYPE_COMPONENTS} numbers")));
    }
    if ty.depth() > GLSL_TYPE_DEPTH {
        return Err(
            at.error(format!("this type passes the limit of {GLSL_TYPE_DEPTH} levels of structs and arrays"))
        );
    }
    Ok(ty)
}
