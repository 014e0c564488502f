//! Reads the instructions into forms: one for each object, pass and frame. Each member of a pool is still a form of
//! its own, and only frames have names.
//!
//! Every id is checked as it is read, so later steps just index.

mod frames;
mod objects;
mod op;
mod passes;
mod reader;

pub use self::reader::Layout;
use self::reader::{Reader, misplaced};
use super::payload::Payload;
use super::pools::Uses;
use super::refusal::Result;
use crate::program::Forms;

/// The forms, and how the passes use those that may be in pools.
pub fn read(payload: &Payload<'_>, layout: Layout) -> Result<(Forms, Uses)> {
    let mut reader = Reader::new(payload, layout)?;
    while !reader.code.rest().is_empty() {
        match reader.code.u8()? {
            op::NOTHING => {}
            op::DEFINE_PASS => reader.pass()?,
            op::DEFINE_FRAME => reader.frame()?,
            op::WRITE_DATA => reader.fill_with_data()?,
            op::CALL => reader.latest_call = Some(reader.call()?),
            op::WRITE_RESULT => reader.fill_with_result()?,
            op::CREATE_INSTANCE => reader.instance()?,
            opcode
            @ (op::CREATE_BUFFER..=op::CREATE_SHADER | op::CREATE_GROUP_LAYOUT..=op::CREATE_BUNDLE) => {
                reader.object(opcode)?
            }
            opcode => return Err(misplaced(opcode, "at the top level")),
        }
    }
    Ok((reader.forms, reader.uses))
}
