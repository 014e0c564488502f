//! Moves large tables of constants out of the code, and into one buffer.
//!
//! Drivers may take minutes to compile an array with thousands of numbers, and may build it anew for each pixel.
//! Browsers refuse one of over 64 KiB. So a part of a large value that never changes is read from [`TABLES`],
//! which has a word for each number and no padding:
//!
//! ```text
//! points[i]      table_vec2f(2100u + min(u32(max(i, 0)), 1999u) * 2u)
//! ```
//!
//! A table that is changed, or is used whole, stays an array. So does any in a sound, which has no buffers.

use std::collections::HashMap;
use std::rc::Rc;

use super::Writer;
use super::arrays::{MOST_LISTED, at_most};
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
    /// Where each table starts, by its words.
    starts: HashMap<Vec<u32>, usize>,
    /// The same by the address of its value, so that a table is not read again at each mention.
    known: HashMap<*const [Number], usize>,
}

impl Tables {
    /// Where `table` starts, once it has been added.
    fn start(&mut self, table: &Value) -> usize {
        *self.known.entry(Rc::as_ptr(table)).or_insert_with(|| {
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
        value.len() > MOST_LISTED && self.options.entry != Entry::Sound
    }

    /// The value of a variable, if that is large and never changes.
    pub(super) fn table_of(&self, id: VariableId) -> Option<&'a Value> {
        let variable = &self.shader.variables[id];
        let is_fixed =
            variable.writes == Writes::None && matches!(variable.storage, Storage::Global | Storage::Local);
        variable.initial.as_ref().filter(|value| is_fixed && self.belongs_in_buffer(value))
    }

    /// The same, if the variable is a local. That is never declared, so a use of the whole must state its value.
    pub(super) fn local_table(&self, id: VariableId) -> Option<&'a Value> {
        self.table_of(id).filter(|_| matches!(self.shader.variables[id].storage, Storage::Local))
    }

    /// The table that `expression` is, or that it is a member or an element of.
    fn table_around(&self, expression: &Expression) -> Option<Value> {
        match expression.operation {
            Operation::Constant(ref value, _) if self.belongs_in_buffer(value) => Some(value.clone()),
            Operation::Variable(id) => self.table_of(id).cloned(),
            Operation::Member(_) | Operation::Index if expression.operands[0].ty.is_aggregate() => {
                self.table_around(&expression.operands[0])
            }
            _ => None,
        }
    }

    /// The value of `part`, if it is a small part of a table.
    pub(super) fn read_table(&mut self, part: &Expression) -> Option<Code> {
        if part.ty.components() > MOST_LISTED {
            return None;
        }
        let (table, before) = (self.table_around(part)?, self.tables.words.len());
        let start = self.tables.start(&table);
        self.spend((self.tables.words.len() - before) * size_of::<u32>());
        let place = self.place_in_table(part, start);
        let body = |writer: &mut Self| format!("return {};", writer.made_of_words(&part.ty, &mut 0));
        let job = format!("table_{}", self.type_name(&part.ty).split('<').next().unwrap_or_default());
        Some(self.helper(&job, &[&Type::Vector(Scalar::Uint, 1)], &part.ty, &[place], body))
    }

    /// The number of the first word of `part`, whose table starts at the word `start`.
    fn place_in_table(&mut self, part: &Expression, start: usize) -> Code {
        match (&part.operation, &part.operands[..]) {
            (&Operation::Member(position), [whole]) => {
                let offset: usize = whole.ty.parts()[..position].iter().map(Type::components).sum();
                self.place_in_table(whole, start + offset)
            }
            (Operation::Index, [whole, index]) => {
                let mut place = self.place_in_table(whole, start);
                if index.has_effects {
                    place = self.keep(place);
                }
                let length = whole.ty.element().map_or(1, |(_, length)| length);
                let index = at_most(self.index(index), length - 1);
                let offset = index.infix(Operator::Multiply, &Code::unsigned(part.ty.components()));
                place.infix(Operator::Add, &offset)
            }
            _ => Code::unsigned(start),
        }
    }

    /// A `ty`, from the words that start `next` after the word `a`. It moves `next` past them.
    fn made_of_words(&mut self, ty: &Type, next: &mut usize) -> Code {
        let &Type::Vector(scalar, 1) = ty else {
            let parts: Vec<_> = ty.parts().iter().map(|part| self.made_of_words(part, next)).collect();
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
