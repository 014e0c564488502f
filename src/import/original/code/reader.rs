//! The state of one reading of the code, and the operands that several instructions share.

use std::collections::HashMap;

use super::op;
use crate::import::original::cursor::Cursor;
use crate::import::original::descriptors::{NONE, existing};
use crate::import::original::payload::{Budget, Payload};
use crate::import::original::pools::Uses;
use crate::import::original::refusal::{Refusal, Result, malformed};
use crate::limits::ORIGINAL_OBJECTS;
use crate::program::schema::Schema;
use crate::program::*;
use crate::sjon::widen;

/// Stands for the canvas, where a texture is attached or copied.
const CANVAS: u32 = 0xFFFE;

/// How a release wrote its instructions. The earlier layouts are read only to be recognised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A buffer's usage is one byte, and a render pass has no clear value and no resolve target.
    First,
    /// Up to 2.2.0: a clear value is four bytes.
    Second,
    Latest,
}

pub struct Reader<'a> {
    pub code: Cursor<'a>,
    pub layout: Layout,
    pub payload: &'a Payload<'a>,
    pub forms: Forms,
    pub uses: Uses,
    /// Both kinds of pipeline are numbered in one series, and so are both kinds of pass.
    pub pipelines: Vec<GroupSource>,
    pub passes: Vec<Step>,
    pub instances: Vec<Instance>,
    /// The call whose result is yet to be written.
    pub latest_call: Option<Call<'a>>,
    pub index_formats: HashMap<Id<Buffer>, IndexFormat>,
    /// The forms that have been made of each piece of data. The members of a pool must come out equal.
    blobs: HashMap<u32, Id<Blob>>,
    data: HashMap<Id<Blob>, Id<Data>>,
    pub wasm_data: HashMap<(u32, &'a str, u32), Id<Data>>,
    code_budget: Budget,
    pub data_budget: Budget,
}

/// An instance of a WASM module.
#[derive(Clone, Copy)]
pub struct Instance {
    pub module: Id<Blob>,
    /// Whether it is the `:file` of a buffer. Such an instance is created after its buffer, and any other before all
    /// buffers.
    pub is_buffer_file: bool,
}

pub struct Call<'a> {
    /// What the instruction that writes the result calls it.
    pub id: u32,
    pub instance: u32,
    pub module: Id<Blob>,
    pub function: &'a str,
    pub arguments: Vec<Argument>,
}

/// The error for an opcode that is unknown, or is not allowed in its `place`.
pub fn misplaced(opcode: u32, place: &str) -> Refusal {
    malformed(format!("it has the instruction {opcode:#04x} {place}"))
}

impl<'a> Reader<'a> {
    pub fn new(payload: &'a Payload<'a>, layout: Layout) -> Result<Self> {
        let mut code_budget = Budget::for_code();
        code_budget.spend(payload.code.len())?;
        Ok(Self {
            code: Cursor::new(payload.code, "its code"),
            layout,
            payload,
            forms: Forms::blank(),
            uses: Uses::default(),
            pipelines: Vec::new(),
            passes: Vec::new(),
            instances: Vec::new(),
            latest_call: None,
            index_formats: HashMap::new(),
            blobs: HashMap::new(),
            data: HashMap::new(),
            wasm_data: HashMap::new(),
            code_budget,
            data_budget: Budget::for_data(),
        })
    }

    /// The next opcode that does something, in a pass or a frame.
    pub fn opcode(&mut self) -> Result<u32> {
        loop {
            let opcode = self.code.u8()?;
            // An earlier layout would otherwise fit code that clears to zeros, by reading those as instructions.
            if opcode != op::NOTHING || self.layout != Layout::Latest {
                return Ok(opcode);
            }
        }
    }

    /// Reads the id of something new, of whose kind there are `count` so far.
    pub fn new_id(&mut self, count: usize) -> Result<()> {
        if self.code.varint()? as usize != count {
            return Err(malformed("its ids are out of order"));
        }
        if count >= ORIGINAL_OBJECTS {
            return Err(Refusal::TooLarge(format!("{ORIGINAL_OBJECTS} objects of one kind")));
        }
        Ok(())
    }

    pub fn id<T: Listed>(&mut self) -> Result<Id<T>> {
        existing(&self.forms, self.code.varint()?)
    }

    /// A texture, the canvas or neither.
    pub fn surface(&mut self) -> Result<Option<Surface>> {
        Ok(match self.code.varint()? {
            NONE => None,
            CANVAS => Some(Surface::Canvas),
            index => Some(Surface::Texture(existing(&self.forms, index)?)),
        })
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let string = self.payload.string(self.code.varint()?)?;
        self.code_budget.spend(string.len())?;
        Ok(string)
    }

    pub fn descriptor(&mut self) -> Result<&'a [u8]> {
        let bytes = self.payload.data(self.code.varint()?)?;
        self.code_budget.spend(bytes.len())?;
        Ok(bytes)
    }

    pub fn add_blob(&mut self, bytes: &[u8]) -> Result<Id<Blob>> {
        self.data_budget.spend(bytes.len())?;
        Ok(self.forms.blobs.add(Blob::plain(bytes.into())))
    }

    pub fn blob(&mut self) -> Result<Id<Blob>> {
        let index = self.code.varint()?;
        if !self.blobs.contains_key(&index) {
            let blob = self.add_blob(self.payload.data(index)?)?;
            self.blobs.insert(index, blob);
        }
        Ok(self.blobs[&index])
    }

    /// Bytes for a buffer.
    pub fn data(&mut self) -> Result<Id<Data>> {
        let blob = self.blob()?;
        let add = || self.forms.data.add(Data { file: Some(blob), ..Data::blank() });
        Ok(*self.data.entry(blob).or_insert_with(add))
    }

    pub fn call(&mut self) -> Result<Call<'a>> {
        let [id, instance] = self.code.several(Cursor::varint)?;
        let Some(&Instance { module, .. }) = self.instances.get(instance as usize) else {
            return Err(malformed(format!("WASM instance {instance} is used before it is created")));
        };
        Ok(Call { id, instance, module, function: self.string()?, arguments: self.code.list(argument)? })
    }

    /// The call whose result an instruction writes.
    pub fn take_call(&mut self, id: u32) -> Result<Call<'a>> {
        let call = self.latest_call.take().filter(|call| call.id == id);
        call.ok_or_else(|| malformed("it writes the result of a WASM call that it has not just made"))
    }
}

fn argument(code: &mut Cursor<'_>) -> Result<Argument> {
    Ok(match code.u8()? {
        0 => Argument::Number(widen(code.f32()?)),
        1 => Argument::CanvasWidth,
        2 => Argument::CanvasHeight,
        3 => Argument::TimeTotal,
        4 => Argument::Number(code.u32()?.cast_signed().into()),
        5 => Argument::Number(code.u32()?.into()),
        6 => Argument::TimeDelta,
        kind => return Err(malformed(format!("a WASM call has an argument of the unknown kind {kind}"))),
    })
}
