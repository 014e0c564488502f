//! Reads types.

use std::ops::Range;
use std::rc::Rc;

use super::operand::Phase;
use super::{Parsed, Piece, Symbol, Unexpected, Walk};
use crate::limits::WGSL_ARRAY_ELEMENTS;
use crate::simplify::type_names::Numeric;
use crate::simplify::types::{Dimension, Length, Scalar, Space, Texels, Texture, Type};

/// A type as it is written before the arguments of a constructor, where the arguments may decide a part of
/// it.
pub enum Spelled {
    Whole(Type),
    /// A vector or a matrix of this shape.
    Shape(Type),
    Array,
}

/// Whether `name` is a predeclared type.
pub fn is_type(name: &str) -> bool {
    Numeric::named(name).is_some()
        || matches!(name, "array" | "atomic" | "ptr" | "sampler" | "sampler_comparison")
        || texture(name).is_some()
}

/// The texture type with that name, as if it had no template list.
fn texture(name: &str) -> Option<Texture> {
    let (texels, shape) = match name.strip_prefix("texture_")? {
        shape @ ("1d" | "2d" | "2d_array" | "3d" | "cube" | "cube_array" | "multisampled_2d") => {
            (Texels::Sampled, shape)
        }
        "depth_2d" | "depth_2d_array" | "depth_cube" | "depth_cube_array" | "depth_multisampled_2d" => {
            (Texels::Depth, name)
        }
        "storage_1d" | "storage_2d" | "storage_2d_array" | "storage_3d" => {
            (Texels::Storage { is_readable: false, is_writable: false }, name)
        }
        _ => return None,
    };
    let dimensions = [("1d", Dimension::One), ("2d", Dimension::Two), ("3d", Dimension::Three)];
    Some(Texture {
        spelling: name.into(),
        dimension: dimensions
            .into_iter()
            .find(|(word, _)| shape.contains(word))
            .map_or(Dimension::Cube, |it| it.1),
        is_arrayed: shape.ends_with("array"),
        is_multisampled: shape.contains("multisampled"),
        texels,
        scalar: Scalar::F32,
    })
}

impl Walk<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let at = self.at;
        Ok(match self.spelled()? {
            Spelled::Whole(ty) => ty,
            Spelled::Shape(_) | Spelled::Array => self.needs_template(at),
        })
    }

    fn needs_template(&mut self, at: usize) -> Type {
        let name = self.source.text(at);
        let example = match name {
            "atomic" => "u32",
            "ptr" => "function, f32",
            _ if name.starts_with("texture_storage") => "rgba8unorm, write",
            _ => "f32",
        };
        self.error(at..at + 1, format!("`{name}` needs the type of its elements"))
            .hint(format!("write `{name}<{example}>`, for example"));
        Type::Unknown
    }

    pub(super) fn spelled(&mut self) -> Parsed<Spelled> {
        let at = self.word()?;
        let name = self.source.text(at);
        let ty = match (self.symbol(at), Numeric::named(name)) {
            (Some(Symbol::Type(ty)), _) => {
                self.expand_alias(at, &ty);
                ty
            }
            (Some(Symbol::Unknown), _) => return self.skip_template(),
            (Some(_), _) => {
                self.error(at..at + 1, format!("`{name}` is not a type here"))
                    .hint("a declaration of that name hides it; rename that");
                return self.skip_template();
            }
            (None, Some(Numeric::Whole(ty))) => {
                self.require_extension(at..at + 1, ty.scalar().unwrap_or(Scalar::F32));
                ty
            }
            (None, _) if matches!(name, "sampler" | "sampler_comparison") => {
                Type::Sampler { compares: name != "sampler" }
            }
            (None, _) if !is_type(name) => {
                self.undeclared(at);
                return self.skip_template();
            }
            (None, _) if self.eat_template() => {
                let ty = self.template(at)?;
                self.eat(",");
                self.expect(">")?;
                ty
            }
            (None, Some(Numeric::Open(shape))) => return Ok(Spelled::Shape(shape)),
            (None, None) if name == "array" => return Ok(Spelled::Array),
            (None, None) => match texture(name).filter(|texture| texture.texels == Texels::Depth) {
                Some(texture) => Type::Texture(Rc::new(texture)),
                None => self.needs_template(at),
            },
        };
        Ok(Spelled::Whole(ty))
    }

    /// Writes `ty` in place of the name at the token `at`, if that is an alias. naga takes an alias for a type
    /// of its own, so that `array<uint, 2>` would not be an `array<u32, 2>`.
    fn expand_alias(&mut self, at: usize, ty: &Type) {
        // No array or struct can hold these, and the last has no spelling.
        let is_kept = ty.is_handle()
            || matches!(ty, Type::Unknown | Type::Pointer(..) | Type::Array(_, Length::Override(_)));
        if is_kept || self.source.aliased(at).is_none() {
            return;
        }
        let spelling = ty.to_string();
        if self.can_afford(spelling.len() / 4, at..at + 1) {
            self.replace(at..at + 1, &[Piece::New(spelling)]);
        }
    }

    fn skip_template(&mut self) -> Parsed<Spelled> {
        if self.eat_template() {
            self.at = self.source.skip_brackets(self.at - 1).min(self.end);
        }
        Ok(Spelled::Whole(Type::Unknown))
    }

    /// The predeclared type whose name is at the token `at`, and whose template list has been opened.
    fn template(&mut self, at: usize) -> Parsed<Type> {
        let name = self.source.text(at);
        Ok(match (name, Numeric::named(name)) {
            (_, Some(Numeric::Open(shape))) => {
                let is_vector = matches!(shape, Type::Numbers(..));
                let scalar = self.element_scalar(at, |scalar| is_vector || scalar.is_float())?;
                scalar.map_or(Type::Unknown, |scalar| shape.with_scalar(scalar))
            }
            ("atomic", _) => self.element_scalar(at, Scalar::is_integer)?.map_or(Type::Unknown, Type::Atomic),
            ("array", _) => self.array()?,
            ("ptr", _) => {
                let space = self.word()?;
                self.expect(",")?;
                let target = self.ty()?;
                match self.space(space)?.filter(|_| !target.is_unknown()) {
                    Some(space) => Type::Pointer(space, Rc::new(target)),
                    None => Type::Unknown,
                }
            }
            _ => self.texture_template(at)?,
        })
    }

    fn element_scalar(&mut self, owner: usize, fits: impl Fn(Scalar) -> bool) -> Parsed<Option<Scalar>> {
        let start = self.at;
        match self.ty()? {
            Type::Numbers(1, scalar) if fits(scalar) => return Ok(Some(scalar)),
            Type::Unknown => {}
            other => {
                _ = self.error(start..self.at, format!("`{}` cannot hold `{other}`", self.source.text(owner)))
            }
        }
        Ok(None)
    }

    fn array(&mut self) -> Parsed<Type> {
        let element = self.ty()?;
        let mut length = Some(Length::Runtime);
        if self.eat(",") && self.peek() != ">" {
            let mut count = self.value()?;
            self.require_phase(&mut count, Phase::Override);
            self.make_integer(&mut count);
            self.settle(&count);
            length = match count.numbers().first().map(|number| number.integer()) {
                _ if count.ty.is_unknown() => None,
                Some(count @ 1..) => Some(Length::Fixed(count as u32)),
                None if count.phase == Phase::Override => {
                    // Lengths are the same only if each is the bare name of one override.
                    let at = count.tokens.start;
                    let named = self.source.item_named_by(at).filter(|_| count.tokens.len() == 1);
                    Some(Length::Override(named.map_or(at, |item| self.source.items[item].keyword)))
                }
                _ => {
                    self.error(count.tokens, "the length of an array must be at least 1");
                    None
                }
            };
        }
        let length = length.filter(|_| !element.is_unknown());
        Ok(length.map_or(Type::Unknown, |length| Type::Array(Rc::new(element), length)))
    }

    fn texture_template(&mut self, at: usize) -> Parsed<Type> {
        let mut texture =
            texture(self.source.text(at)).filter(|it| it.texels != Texels::Depth).ok_or(Unexpected)?;
        if texture.texels == Texels::Sampled {
            let is_texel = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
            let Some(scalar) = self.element_scalar(at, is_texel)? else { return Ok(Type::Unknown) };
            (texture.scalar, texture.spelling) = (scalar, format!("{}<{scalar}>", texture.spelling));
        } else {
            // naga reports the words that it does not know.
            let format = self.source.text(self.word()?);
            self.expect(",")?;
            let access = self.source.text(self.word()?);
            texture.texels =
                Texels::Storage { is_readable: access != "write", is_writable: access != "read" };
            texture.spelling = format!("{}<{format}, {access}>", texture.spelling);
            if format.ends_with("int") {
                texture.scalar = if format.ends_with("uint") { Scalar::U32 } else { Scalar::I32 };
            }
        }
        Ok(Type::Texture(Rc::new(texture)))
    }

    /// The address space that the token `at` names, with the access mode that comes next, if any.
    pub(super) fn space(&mut self, at: usize) -> Parsed<Option<Space>> {
        let access = if self.eat(",") && self.peek() != ">" { Some(self.word()?) } else { None };
        let space = match self.source.text(at) {
            "function" => Space::Function,
            "private" => Space::Private,
            "workgroup" => Space::Workgroup,
            "uniform" => Space::Uniform,
            "storage" => {
                Space::Storage { is_writable: access.is_some_and(|at| self.source.text(at) != "read") }
            }
            _ => {
                self.undeclared(at);
                return Ok(None);
            }
        };
        match (space, access) {
            (_, None) => {}
            (Space::Storage { .. }, Some(at)) if matches!(self.source.text(at), "read" | "read_write") => {}
            (Space::Storage { .. }, Some(at)) => {
                _ = self.error(at..at + 1, "a buffer's access is `read` or `read_write`")
            }
            (_, Some(at)) => self.error(at..at + 1, "only `storage` takes an access mode").hint("remove it"),
        }
        Ok(Some(space))
    }

    /// Reports an array that is too long for a value, or for a variable outside storage.
    pub(super) fn limit_arrays(&mut self, tokens: Range<usize>, ty: &Type) {
        if ty.longest_array() > WGSL_ARRAY_ELEMENTS {
            let message =
                format!("browsers take at most {WGSL_ARRAY_ELEMENTS} elements in an array outside storage");
            self.past_limit(tokens, message).hint("keep it in a `var<storage>` buffer");
        }
    }

    /// Reports a use of `f16` in a shader that does not enable it.
    pub(super) fn require_extension(&mut self, tokens: Range<usize>, scalar: Scalar) {
        if scalar == Scalar::F16 && !self.has_f16 {
            self.error(tokens, "this needs the extension `f16`")
                .hint("put `enable f16;` at the top of the shader");
        }
    }
}
