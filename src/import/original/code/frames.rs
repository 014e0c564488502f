//! The definition of a frame: the passes that it runs, and the writes and copies between them.

use std::collections::HashSet;

use super::op;
use super::reader::{Reader, misplaced};
use crate::import::original::cursor::Cursor;
use crate::import::original::descriptors::trimmed;
use crate::import::original::refusal::{Result, malformed, unsupported};
use crate::program::schema::Schema;
use crate::program::*;

impl Reader<'_> {
    pub fn frame(&mut self) -> Result<()> {
        let _id = self.code.varint()?;
        let mut frame = Frame { name: self.string()?.into(), ..Frame::blank() };
        // The original makes every write before every pass, wherever it stands. Here steps happen in their order.
        let mut writes = Vec::new();
        let mut run_once = HashSet::new();
        loop {
            match self.opcode()? {
                op::RUN_PASS => frame.perform.push(self.defined_pass()?),
                op::RUN_PASS_ONCE => {
                    let pass = self.defined_pass()?;
                    if run_once.insert(pass) {
                        frame.init.push(pass);
                    }
                }
                op::COPY_BUFFER => self.copy(Self::copy_buffer, &mut frame)?,
                op::COPY_TEXTURE => self.copy(Self::copy_texture, &mut frame)?,
                op::RESOLVE_QUERIES => self.copy(Self::resolve_queries, &mut frame)?,
                op::UPLOAD_IMAGE => writes.push(self.upload()?),
                op::CALL => writes.push(self.write_result()?),
                opcode @ (op::WRITE_DATA | op::WRITE_TIME | op::WRITE_POINTER) => {
                    writes.push(self.write(opcode)?)
                }
                op::SUBMIT => break,
                opcode => return Err(misplaced(opcode, "in a frame")),
            }
        }
        match self.opcode()? {
            op::END_FRAME => {}
            opcode => return Err(misplaced(opcode, "after a frame is submitted")),
        }
        if !writes.is_empty() {
            frame.before.push(self.forms.queues.add(Queue { actions: writes, ..Queue::blank() }));
        }
        self.forms.frames.add(frame);
        Ok(())
    }

    fn defined_pass(&mut self) -> Result<Step> {
        let index = self.code.varint()?;
        let found = self.passes.get(index as usize).copied();
        found.ok_or_else(|| malformed(format!("pass {index} is run before it is defined")))
    }

    /// Ends `frame` with the action that `read` gives. Those between two passes share a queue.
    fn copy(&mut self, read: fn(&mut Self) -> Result<Action>, frame: &mut Frame) -> Result<()> {
        let action = read(self)?;
        match frame.perform.last() {
            Some(&Step::Queue(queue)) => self.forms[queue].actions.push(action),
            _ => {
                let queue = self.forms.queues.add(Queue { actions: vec![action], ..Queue::blank() });
                frame.perform.push(Step::Queue(queue));
            }
        }
        Ok(())
    }

    fn copy_buffer(&mut self) -> Result<Action> {
        Ok(Action::CopyBuffer(CopyBuffer {
            source: self.id()?,
            source_offset: self.code.varint()?,
            destination: self.id()?,
            destination_offset: self.code.varint()?,
            size: self.code.varint()?,
        }))
    }

    fn copy_texture(&mut self) -> Result<Action> {
        let mut end = || -> Result<_> {
            let texture = self.surface()?.ok_or_else(|| malformed("a copy lacks a texture"))?;
            Ok(CopyEnd { texture, ..CopyEnd::blank() })
        };
        Ok(Action::CopyTexture(CopyTexture { source: end()?, destination: end()?, ..CopyTexture::blank() }))
    }

    fn resolve_queries(&mut self) -> Result<Action> {
        Ok(Action::Resolve(ResolveQueries {
            query_set: self.id()?,
            first_query: self.code.varint()?,
            query_count: self.code.varint()?,
            destination: self.id()?,
            destination_offset: self.code.varint()?,
        }))
    }

    fn upload(&mut self) -> Result<Action> {
        let mut upload = Upload::blank();
        upload.source.image = self.id()?;
        upload.destination.texture = self.id()?;
        upload.destination.mip_level = self.code.u8()?;
        let origin: [u32; 3] = self.code.several(Cursor::varint)?;
        if origin != [0; 3] {
            upload.destination.origin = trimmed(&origin, 0, 2);
        }
        Ok(Action::Upload(upload))
    }

    fn write(&mut self, opcode: u32) -> Result<Action> {
        let buffer = self.id()?;
        let offset = self.code.varint()?;
        let data = match opcode {
            op::WRITE_DATA => Source::Data(self.data()?),
            _ => match (opcode, self.code.varint()?) {
                (op::WRITE_TIME, 16) => Source::Inputs,
                (op::WRITE_TIME, 12) => Source::SceneTime,
                (op::WRITE_POINTER, 48) => Source::Pointer,
                (_, size) => return Err(unsupported(format!("it writes {size} bytes of a built-in input"))),
            },
        };
        Ok(Action::Write(WriteBuffer { buffer, offset, data, ..WriteBuffer::blank() }))
    }

    /// Reads a call, and the instruction after it that writes its result.
    fn write_result(&mut self) -> Result<Action> {
        let call = self.call()?;
        if self.opcode()? != op::WRITE_RESULT || self.code.varint()? != call.id {
            return Err(unsupported("a frame calls WASM and does not write the result next"));
        }
        let buffer = self.id()?;
        let [offset, returns] = self.code.several(Cursor::varint)?;
        if !TYPE_NAMES.iter().any(|(_, size)| *size == returns) {
            return Err(unsupported(format!("a WASM call returns {returns} bytes")));
        }
        let call = self.forms.wasm_calls.add(WasmCall {
            file: call.module,
            instance: call.instance,
            func: call.function.into(),
            args: call.arguments,
            returns,
            ..WasmCall::blank()
        });
        Ok(Action::Write(WriteBuffer { buffer, offset, data: Source::Call(call), ..WriteBuffer::blank() }))
    }
}
