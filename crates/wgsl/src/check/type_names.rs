//! Types as they are written: names, with their template lists.

use std::rc::Rc;

use super::{Category, Checker, ExpressionInfo, Phase, Symbol};
use crate::limits::WGSL_ARRAY_ELEMENTS;
use crate::problem::ProblemKind;
use crate::syntax::{ExpressionId, ExpressionKind, Node};
use crate::types::{AddressSpace, Dimension, Length, NumericName, Scalar, Texture, TextureClass, Type};

/// A type as it is written in a constructor, whose arguments may decide a part of it.
pub enum PartialType {
    Complete(Type),
    /// A vector or a matrix of this shape, such as `vec3`.
    Shape(Type),
    /// `array`.
    Array,
}

pub fn is_predeclared_type(name: &str) -> bool {
    NumericName::parse(name).is_some()
        || matches!(name, "array" | "atomic" | "ptr" | "sampler" | "sampler_comparison")
        || texture_named(name).is_some()
}

/// What the name of a texture type says without its template list.
fn texture_named(name: &str) -> Option<Texture> {
    let class = match name.strip_prefix("texture_")? {
        "1d" | "2d" | "2d_array" | "3d" | "cube" | "cube_array" | "multisampled_2d" => TextureClass::Sampled,
        "depth_2d" | "depth_2d_array" | "depth_cube" | "depth_cube_array" | "depth_multisampled_2d" => {
            TextureClass::Depth
        }
        "storage_1d" | "storage_2d" | "storage_2d_array" | "storage_3d" => {
            TextureClass::Storage { is_readable: false, is_writable: false }
        }
        _ => return None,
    };
    let dimensions = [("1d", Dimension::One), ("2d", Dimension::Two), ("3d", Dimension::Three)];
    let dimension = dimensions.into_iter().find(|(word, _)| name.contains(word));
    Some(Texture {
        spelling: name.into(),
        dimension: dimension.map_or(Dimension::Cube, |(_, dimension)| dimension),
        is_arrayed: name.ends_with("array"),
        is_multisampled: name.contains("multisampled"),
        class,
        scalar: Scalar::F32,
    })
}

impl Checker<'_> {
    /// Checks a type that must be complete.
    pub(super) fn ty(&mut self, id: ExpressionId) -> Type {
        match self.partial_type(id) {
            PartialType::Complete(ty) => ty,
            PartialType::Shape(_) | PartialType::Array => self.needs_template(self.tree[id].tokens.start),
        }
    }

    pub(super) fn partial_type(&mut self, id: ExpressionId) -> PartialType {
        let ExpressionKind::Name { name, ref template } = self.tree[id].kind else {
            self.unexpected(id);
            return PartialType::Complete(Type::Unknown);
        };
        let text = self.tree.text(name);
        let ty = match (self.look_up(name), NumericName::parse(text)) {
            (Some(Symbol::Type(ty)), _) => {
                self.has_no_template(template);
                ty
            }
            (Some(Symbol::Unknown), _) => Type::Unknown,
            (Some(Symbol::Value(_) | Symbol::Function(_)), _) => {
                self.error(name, format!("`{text}` is not a type here"))
                    .hint("a declaration of that name hides it; rename that");
                Type::Unknown
            }
            (None, Some(NumericName::Complete(ty))) => {
                self.require_extension(name, ty.scalar().unwrap_or(Scalar::F32));
                self.has_no_template(template);
                ty
            }
            (None, Some(NumericName::Shape(shape))) if template.is_empty() => {
                return PartialType::Shape(shape);
            }
            (None, Some(NumericName::Shape(shape))) => {
                let is_vector = matches!(shape, Type::Numbers(..));
                let scalar = self.scalar_argument(name, template, |scalar| is_vector || scalar.is_float());
                scalar.map_or(Type::Unknown, |scalar| shape.with_scalar(scalar))
            }
            (None, None) if text == "array" && template.is_empty() => return PartialType::Array,
            (None, None) => self.other_predeclared_type(name, template).unwrap_or(Type::Unknown),
        };
        self[id] = ExpressionInfo {
            category: Category::Type,
            ..ExpressionInfo::new(ty.clone(), Phase::Constant, None)
        };
        PartialType::Complete(ty)
    }

    /// A type that is not a scalar, a vector or a matrix. `None` if it has been reported as wrong.
    fn other_predeclared_type(&mut self, name: usize, template: &[ExpressionId]) -> Option<Type> {
        let text = self.tree.text(name);
        match (text, template, texture_named(text)) {
            ("sampler" | "sampler_comparison", ..) => {
                self.has_no_template(template).then_some(Type::Sampler { is_comparison: text != "sampler" })
            }
            (_, _, Some(texture)) if texture.class == TextureClass::Depth => {
                self.has_no_template(template).then(|| Type::Texture(Rc::new(texture)))
            }
            ("atomic" | "ptr", [], _) | (_, [], Some(_)) => Some(self.needs_template(name)),
            (_, _, Some(texture)) => self.texture_type(name, texture, template),
            ("atomic", ..) => self.scalar_argument(name, template, Scalar::is_integer).map(Type::Atomic),
            ("array", &[element, ref rest @ ..], _) => {
                let element = self.ty(element);
                let length = self.array_length(rest)?;
                (!element.is_unknown()).then(|| Type::Array(Rc::new(element), length))
            }
            ("ptr", &[space, target, ref rest @ ..], _) => {
                let target = self.ty(target);
                let space = self.address_space(space, rest)?;
                (!target.is_unknown()).then(|| Type::Pointer(space, Rc::new(target)))
            }
            ("ptr", &[only], _) => {
                self.unexpected(only);
                None
            }
            _ => {
                self.undeclared(name);
                None
            }
        }
    }

    fn needs_template(&mut self, name: usize) -> Type {
        let text = self.tree.text(name);
        let example = match text {
            "atomic" => "u32",
            "ptr" => "function, f32",
            _ if text.starts_with("texture_storage") => "rgba8unorm, write",
            _ => "f32",
        };
        self.error(name, format!("`{text}` needs the type of its elements"))
            .hint(format!("write `{text}<{example}>`, for example"));
        Type::Unknown
    }

    /// Whether a template list, or what is left of one, is empty. It is reported if not.
    pub(super) fn has_no_template(&mut self, template: &[ExpressionId]) -> bool {
        if let Some(surplus) = template.first() {
            self.unexpected(surplus);
        }
        template.is_empty()
    }

    /// The token of a template argument that must be one word, such as an access mode.
    fn word(&mut self, argument: ExpressionId) -> Option<usize> {
        let word = self.tree.bare_name(argument);
        if word.is_none() {
            self.unexpected(argument);
        }
        word
    }

    /// The only template argument of the type `owner`, which must be a scalar type that `is_allowed`.
    fn scalar_argument(
        &mut self,
        owner: usize,
        template: &[ExpressionId],
        is_allowed: impl Fn(Scalar) -> bool,
    ) -> Option<Scalar> {
        let (&argument, rest) = template.split_first()?;
        self.has_no_template(rest);
        match self.ty(argument) {
            Type::Numbers(1, scalar) if is_allowed(scalar) => Some(scalar),
            Type::Unknown => None,
            other => {
                self.error(argument, format!("`{}` cannot hold `{other}`", self.tree.text(owner)));
                None
            }
        }
    }

    /// The length of an array, from the template arguments after the type of its elements.
    fn array_length(&mut self, template: &[ExpressionId]) -> Option<Length> {
        let Some((&count, rest)) = template.split_first() else { return Some(Length::Runtime) };
        self.has_no_template(rest);
        self.value(count);
        self.require_phase(count, Phase::Override);
        self.make_integer(count);
        self.materialize(count);
        match self[count].integer() {
            _ if self[count].ty.is_unknown() => None,
            Some(count @ 1..) => Some(Length::Fixed(count as u32)),
            // Two such lengths are the same only if each is the bare name of one override.
            None if self[count].phase == Phase::Override => Some(Length::Override(
                self.tree.declaring_token(count).unwrap_or(self.tree[count].tokens.start),
            )),
            _ => {
                self.error(count, "the length of an array must be at least 1");
                None
            }
        }
    }

    /// Completes a sampled or a storage texture from its template list.
    fn texture_type(&mut self, name: usize, mut texture: Texture, template: &[ExpressionId]) -> Option<Type> {
        if texture.class == TextureClass::Sampled {
            let is_allowed = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
            texture.scalar = self.scalar_argument(name, template, is_allowed)?;
            texture.spelling += &format!("<{}>", texture.scalar);
        } else if let [format, access] = *template {
            // The next compiler reports a format or an access mode that it does not know.
            let format = self.tree.text(self.word(format)?);
            let access = self.tree.text(self.word(access)?);
            texture.class =
                TextureClass::Storage { is_readable: access != "write", is_writable: access != "read" };
            texture.spelling += &format!("<{format}, {access}>");
            if format.ends_with("int") {
                texture.scalar = if format.ends_with("uint") { Scalar::U32 } else { Scalar::I32 };
            }
        } else {
            self.unexpected(template.last()?);
            return None;
        }
        Some(Type::Texture(Rc::new(texture)))
    }

    /// The address space that a template argument names. `rest` may hold an access mode.
    pub(super) fn address_space(
        &mut self,
        name: ExpressionId,
        rest: &[ExpressionId],
    ) -> Option<AddressSpace> {
        let name = self.word(name)?;
        let mut access = None;
        if let Some((&mode, surplus)) = rest.split_first() {
            self.has_no_template(surplus);
            access = Some(self.word(mode)?);
        }
        let mode = access.map_or("read", |word| self.tree.text(word));
        let space = match self.tree.text(name) {
            "function" => AddressSpace::Function,
            "private" => AddressSpace::Private,
            "workgroup" => AddressSpace::Workgroup,
            "uniform" => AddressSpace::Uniform,
            "storage" => AddressSpace::Storage { is_writable: mode != "read" },
            _ => {
                self.undeclared(name);
                return None;
            }
        };
        if let Some(access) = access {
            if !matches!(space, AddressSpace::Storage { .. }) {
                self.error(access, "only `storage` takes an access mode").hint("remove it");
            } else if !matches!(mode, "read" | "read_write") {
                self.error(access, "a buffer's access is `read` or `read_write`");
            }
        }
        Some(space)
    }

    /// Reports an array that is too long for a value, or for a variable outside storage.
    pub(super) fn limit_arrays(&mut self, node: impl Node, ty: &Type) {
        if ty.longest_array() > WGSL_ARRAY_ELEMENTS {
            let message =
                format!("browsers take at most {WGSL_ARRAY_ELEMENTS} elements in an array outside storage");
            self.report(node, ProblemKind::Limit, message).hint("keep it in a `var<storage>` buffer");
        }
    }

    /// Reports a use of `f16` in a shader that does not enable it.
    pub(super) fn require_extension(&mut self, node: impl Node, scalar: Scalar) {
        if scalar == Scalar::F16 && !self.has_f16 {
            self.error(node, "this needs the extension `f16`")
                .hint("put `enable f16;` at the top of the shader");
        }
    }
}
