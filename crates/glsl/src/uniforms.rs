//! The layout and the contents of the buffer that holds a shader's own uniforms.
//!
//! WGSL wants the structs, the arrays and the array elements of a uniform buffer at multiples of 16 bytes.
//! `write/uniforms.rs` declares types that have the layout which is worked out here.

use std::fmt;

use crate::number::Number;
use crate::tree::Variable;
use crate::types::{Scalar, Type};

/// The words of 32 bits in 16 bytes.
const AGGREGATE_ALIGNMENT: usize = 4;

/// The values of the uniforms that a shader declares, other than the built-in inputs and the samplers.
///
/// Each starts at the value in its declaration, or else at zero.
#[derive(Clone, Debug, Default)]
pub struct Uniforms {
    fields: Vec<UniformField>,
    bytes: Vec<u8>,
}

/// A scalar, a vector or a matrix that is a uniform or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UniformField {
    /// Its name as GLSL writes it, such as `speed` or `lights[1].color`.
    pub name: String,
    /// The name of its GLSL type, such as `vec3`.
    pub type_name: String,
    /// The byte offset of each of its components, which have 32 bits. A matrix goes column by column.
    pub offsets: Vec<usize>,
    scalar: Scalar,
}

/// Why [`Uniforms::set`] changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetUniformError {
    /// The shader declares no uniform with this name.
    Unknown(String),
    /// The number of values is not the number of the uniform's components.
    WrongLength {
        /// The name of the uniform.
        name: String,
        /// The number of its components.
        expected: usize,
        /// The number of values.
        given: usize,
    },
}

impl Uniforms {
    pub(crate) fn new(variables: &[&Variable]) -> Self {
        let mut layout = Layout::default();
        layout.add_members(variables.iter().map(|variable| &variable.ty));
        let size = layout.size.next_multiple_of(AGGREGATE_ALIGNMENT) * size_of::<u32>();
        let mut uniforms = Self { fields: Vec::new(), bytes: vec![0; size] };

        let byte_offsets: Vec<_> = layout.offsets.iter().map(|word| word * size_of::<u32>()).collect();
        let mut offsets = &byte_offsets[..];
        for variable in variables {
            if let Some(initial) = &variable.initial {
                for (offset, number) in offsets.iter().zip(initial.iter()) {
                    store(&mut uniforms.bytes, *offset, *number);
                }
            }
            uniforms.add_fields(variable.name.to_string(), &variable.ty, &mut offsets);
        }
        uniforms
    }

    /// Adds the fields of a `ty`, which take their offsets from the front of `offsets`.
    fn add_fields(&mut self, name: String, ty: &Type, offsets: &mut &[usize]) {
        match ty {
            Type::Struct(declared) => {
                for (member, ty) in &declared.members {
                    self.add_fields(format!("{name}.{member}"), ty, offsets);
                }
            }
            Type::Array(element, length) => {
                for index in 0..*length {
                    self.add_fields(format!("{name}[{index}]"), element, offsets);
                }
            }
            _ => self.fields.push(UniformField {
                name,
                type_name: ty.to_string(),
                offsets: offsets.split_off(..ty.components()).unwrap_or_default().to_vec(),
                scalar: ty.scalar().unwrap_or(Scalar::Float),
            }),
        }
    }

    /// Every field, in the order of the declarations.
    pub fn fields(&self) -> &[UniformField] {
        &self.fields
    }

    /// Sets a field, or a whole struct or array, from one value for each of its components.
    ///
    /// A matrix goes column by column. An integer is rounded toward zero, and a `bool` is true unless it is
    /// 0.
    ///
    /// # Errors
    ///
    /// If the name is unknown, or there are too many or too few values.
    pub fn set(&mut self, name: &str, values: &[f64]) -> Result<(), SetUniformError> {
        let mut components = Vec::new();
        for field in &self.fields {
            if field
                .name
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            {
                components.extend(field.offsets.iter().map(|offset| (*offset, field.scalar)));
            }
        }
        if components.is_empty() {
            return Err(SetUniformError::Unknown(name.into()));
        }
        if components.len() != values.len() {
            let (expected, given) = (components.len(), values.len());
            return Err(SetUniformError::WrongLength { name: name.into(), expected, given });
        }
        for ((offset, scalar), &value) in components.into_iter().zip(values) {
            let number = match scalar {
                Scalar::Bool => Number::Bool(value != 0.0),
                Scalar::Int => Number::Int(value as i32),
                Scalar::Uint => Number::Uint(value as u32),
                Scalar::Float => Number::Float(value as f32),
            };
            store(&mut self.bytes, offset, number);
        }
        Ok(())
    }

    /// The contents of the buffer. It is empty if the shader has no uniforms of its own.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

fn store(bytes: &mut [u8], offset: usize, number: Number) {
    bytes[offset..][..size_of::<u32>()].copy_from_slice(&number.bits().to_le_bytes());
}

impl fmt::Display for SetUniformError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(name) => write!(f, "there is no uniform `{name}`"),
            Self::WrongLength { name, expected, given } => {
                write!(f, "the number of values for the uniform `{name}` must be {expected}, not {given}")
            }
        }
    }
}

impl std::error::Error for SetUniformError {}

/// Where the scalars of some values lie in the buffer. Offsets and sizes are in words of 32 bits.
#[derive(Default)]
pub(crate) struct Layout {
    /// The offset of each scalar, in the order of a constant's components.
    pub offsets: Vec<usize>,
    /// The size so far, without the padding at the end of a struct or an array.
    pub size: usize,
}

impl Layout {
    pub fn add(&mut self, ty: &Type) {
        match ty {
            Type::Vector(_, size) => {
                self.align(size.next_power_of_two());
                self.offsets.extend(self.size..self.size + size);
                self.size += size;
            }
            Type::Matrix { columns, rows } => {
                for _ in 0..*columns {
                    self.add(&Type::floats(*rows));
                }
                self.align(rows.next_power_of_two());
            }
            Type::Array(element, length) => {
                for _ in 0..*length {
                    self.align(AGGREGATE_ALIGNMENT);
                    self.add(element);
                }
            }
            Type::Struct(declared) => self.add_members(declared.members.iter().map(|(_, ty)| ty)),
            Type::Void | Type::Sampler(_) | Type::Sampler1D => {}
        }
    }

    fn add_members<'a>(&mut self, types: impl Iterator<Item = &'a Type>) {
        for (ty, is_aligned) in aligned_members(types) {
            if is_aligned {
                self.align(AGGREGATE_ALIGNMENT);
            }
            self.add(ty);
        }
    }

    fn align(&mut self, words: usize) {
        self.size = self.size.next_multiple_of(words);
    }
}

/// Each member type of a struct, and whether it starts at a multiple of 16 bytes. The first member does, and
/// so does a struct or an array, and the member after one.
pub(crate) fn aligned_members<'a>(
    types: impl Iterator<Item = &'a Type>,
) -> impl Iterator<Item = (&'a Type, bool)> {
    let mut follows_aggregate = true;
    types.map(move |ty| {
        let is_aligned = follows_aggregate || ty.is_aggregate();
        follows_aggregate = ty.is_aggregate();
        (ty, is_aligned)
    })
}
