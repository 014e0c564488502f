//! Moves large tables of constants out of the code, and into one buffer.
//!
//! Drivers may take minutes to compile an array with thousands of numbers, and may build it anew for each
//! pixel. Browsers refuse one of over 64 KiB. So a part of a large value that never changes is read from
//! [`TABLES`], which has a word for each number and no padding:
//!
//! ```text
//! points[i]      table_vec2f(2100u + min(u32(max(i, 0)), 1999u) * 2u)
//! ```
//!
//! A table that is changed, or is used whole, stays an array. So does any in a sound, which has no buffers.

use std::collections::HashMap;
use std::rc::Rc;

use super::Writer;
use super::arrays::{MAX_CONSTRUCTOR_ELEMENTS, clamp_index};
use super::code::Code;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::{Expression, Operation, Storage, Value, VariableId, Writes};
use crate::types::{Scalar, Type};

/// The WGSL name of the buffer that holds a shader's large tables of constants.
pub const TABLES: &str = "glsl_tables";

#[derive(Default)]
pub struct Tables {
    pub words: Vec<u32>,
    /// The offset of each table, by its contents, so that equal tables are stored once.
    starts: HashMap<Vec<u32>, usize>,
    /// The same offsets by address, so that a table is not hashed again at each use.
    starts_by_address: HashMap<*const [Number], usize>,
}

impl Tables {
    /// The offset of `table`, which is added if it is new.
    fn start(&mut self, table: &Value) -> usize {
        *self.starts_by_address.entry(Rc::as_ptr(table)).or_insert_with(|| {
            let words = table.iter().map(|number| number.bits()).collect();
            *self.starts.entry(words).or_insert_with_key(|words| {
                self.words.extend(words);
                self.words.len() - words.len()
            })
        })
    }
}

impl<'a> Writer<'a> {
    fn belongs_in_buffer(&self, value: &Value) -> bool {
        value.len() > MAX_CONSTRUCTOR_ELEMENTS && self.options.entry != Entry::Sound
    }

    /// The value of a variable, if that is large and never changes.
    pub(super) fn table_of(&self, id: VariableId) -> Option<&'a Value> {
        let variable = &self.shader.variables[id];
        let is_fixed =
            variable.writes == Writes::None && matches!(variable.storage, Storage::Global | Storage::Local);
        variable.initial.as_ref().filter(|value| is_fixed && self.belongs_in_buffer(value))
    }

    /// The same, if the variable is a local. A local table is never declared, so code that uses all of it
    /// gets a literal.
    pub(super) fn local_table(&self, id: VariableId) -> Option<&'a Value> {
        let is_local = matches!(self.shader.variables[id].storage, Storage::Local);
        if is_local { self.table_of(id) } else { None }
    }

    /// The table that `expression` is, or that it is a member or an element of.
    fn containing_table(&self, expression: &Expression) -> Option<Value> {
        match expression.operation {
            Operation::Constant(ref value, _) if self.belongs_in_buffer(value) => Some(value.clone()),
            Operation::Variable(id) => self.table_of(id).cloned(),
            Operation::Member(_) | Operation::Index if expression.operands[0].ty.is_aggregate() => {
                self.containing_table(&expression.operands[0])
            }
            _ => None,
        }
    }

    /// The value of `part`, if it is a small part of a table.
    pub(super) fn read_table(&mut self, part: &Expression) -> Option<Code> {
        if part.ty.components() > MAX_CONSTRUCTOR_ELEMENTS {
            return None;
        }
        let table = self.containing_table(part)?;
        let before = self.tables.words.len();
        let start = self.tables.start(&table);
        self.spend((self.tables.words.len() - before) * size_of::<u32>());
        let place = self.offset_in_table(part, start);
        let body = |writer: &mut Self| format!("return {};", writer.load_from_table(&part.ty, &mut 0));
        let purpose = format!("table_{}", self.type_name(&part.ty).split('<').next().unwrap_or_default());
        Some(self.helper(&purpose, &[&Type::Vector(Scalar::Uint, 1)], &part.ty, &[place], body))
    }

    /// The offset in words of `part`, whose table is at the offset `start`.
    fn offset_in_table(&mut self, part: &Expression, start: usize) -> Code {
        match (&part.operation, &part.operands[..]) {
            (&Operation::Member(position), [whole]) => {
                let offset: usize = whole.ty.parts()[..position].iter().map(Type::components).sum();
                self.offset_in_table(whole, start + offset)
            }
            (Operation::Index, [whole, index]) => {
                let mut place = self.offset_in_table(whole, start);
                if index.has_effects {
                    place = self.snapshot(place);
                }
                let length = whole.ty.element().map_or(1, |(_, length)| length);
                let index = clamp_index(self.index(index), length - 1);
                let offset = index.infix(Operator::Multiply, &Code::unsigned(part.ty.components()));
                place.infix(Operator::Add, &offset)
            }
            _ => Code::unsigned(start),
        }
    }

    /// Loads a `ty` from the offset `a + next`, where `a` is the helper's parameter, and advances `next` past
    /// it.
    fn load_from_table(&mut self, ty: &Type, next: &mut usize) -> Code {
        let &Type::Vector(scalar, 1) = ty else {
            let parts: Vec<_> = ty.parts().iter().map(|part| self.load_from_table(part, next)).collect();
            return self.compose(ty, &parts);
        };
        let word = Code::stable(format!("{TABLES}[a + {next}]"));
        *next += 1;
        match scalar {
            Scalar::Uint => word,
            Scalar::Float => Code::call("bitcast<f32>", &[word]),
            Scalar::Int | Scalar::Bool => Code::call(&self.type_name(ty), &[word]),
        }
    }
}
