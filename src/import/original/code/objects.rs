//! The instructions at the top level, which create objects and give buffers their first contents.

use super::op;
use super::reader::{Instance, Layout, Reader, misplaced};
use crate::import::original::cursor::Cursor;
use crate::import::original::descriptors::{self, existing};
use crate::import::original::json;
use crate::import::original::payload::text;
use crate::import::original::refusal::{Result, malformed, unsupported};
use crate::program::schema::Schema;
use crate::program::{
    Buffer, Data, GroupLayout, GroupSource, Id, Image, Kind, Listed, PipelineLayout, Shader, WasmData,
};

/// Added to the id of a bind group layout, where a pipeline's id may stand too.
const GROUP_LAYOUT: u32 = 0x8000;

impl Reader<'_> {
    pub fn object(&mut self, opcode: u32) -> Result<()> {
        match opcode {
            op::CREATE_BUFFER => self.create(Self::buffer),
            op::CREATE_SHADER => self.create(Self::shader),
            op::CREATE_IMAGE => self.create(Self::image),
            op::CREATE_TEXTURE => self.create(|it| descriptors::texture(it.descriptor()?, &it.forms)),
            op::CREATE_SAMPLER => self.create(|it| descriptors::sampler(it.descriptor()?)),
            op::CREATE_QUERY_SET => self.create(|it| descriptors::query_set(it.descriptor()?)),
            op::CREATE_GROUP_LAYOUT => self.create(Self::json::<GroupLayout>),
            op::CREATE_PIPELINE_LAYOUT => self.create(Self::json::<PipelineLayout>),
            op::CREATE_BUNDLE => {
                self.create(|it| descriptors::bundle(it.descriptor()?, &it.forms, &it.pipelines))
            }
            op::CREATE_VIEW => self.create(|it| {
                let texture = it.id()?;
                descriptors::view(it.descriptor()?, texture)
            }),
            op::CREATE_GROUP => self.create(|it| {
                let layout = it.group_source()?;
                descriptors::group(it.descriptor()?, layout, &it.forms)
            }),
            op::CREATE_RENDER_PIPELINE => {
                self.new_id(self.pipelines.len())?;
                let pipeline = self.json()?;
                self.pipelines.push(GroupSource::Render(self.forms.render_pipelines.add(pipeline)));
                Ok(())
            }
            op::CREATE_COMPUTE_PIPELINE => {
                self.new_id(self.pipelines.len())?;
                let pipeline = descriptors::compute_pipeline(self.descriptor()?, &self.forms)?;
                self.pipelines.push(GroupSource::Compute(self.forms.compute_pipelines.add(pipeline)));
                Ok(())
            }
            _ => Err(misplaced(opcode, "at the top level")),
        }
    }

    /// Reads an id, and adds the form that `read` makes of the other operands.
    fn create<T: Listed>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<()> {
        self.new_id(self.forms.count(T::KIND))?;
        let form = read(self)?;
        self.forms.add(T::KIND, form.to_value());
        Ok(())
    }

    fn json<T: Schema>(&mut self) -> Result<T> {
        json::read(self.descriptor()?, &self.forms)
    }

    fn buffer(&mut self) -> Result<Buffer> {
        let size = self.code.varint()?;
        let usage = if self.layout == Layout::First { self.code.u8()? } else { self.code.u16()? };
        Ok(Buffer { size, usage: descriptors::flags(usage), ..Buffer::blank() })
    }

    fn shader(&mut self) -> Result<Shader> {
        let code = self.payload.data(self.code.varint()?)?;
        self.data_budget.spend(code.len())?;
        Ok(Shader { code: text(code)?.into(), ..Shader::blank() })
    }

    fn image(&mut self) -> Result<Image> {
        let mut bytes = Cursor::new(self.payload.data(self.code.varint()?)?, "an image");
        // Its MIME type may be wrong, and the compiler finds its format and its size from the file itself.
        bytes.counted_bytes()?;
        let file = Some(self.add_blob(bytes.rest())?);
        let data = self.forms.data.add(Data { file, ..Data::blank() });
        Ok(Image { data, width: 1, height: 1, ..Image::blank() })
    }

    fn group_source(&mut self) -> Result<GroupSource> {
        let index = self.code.varint()?;
        match index.checked_sub(GROUP_LAYOUT) {
            Some(layout) => Ok(GroupSource::Layout(existing(&self.forms, layout)?)),
            None => descriptors::pipeline(&self.pipelines, index),
        }
    }

    pub fn instance(&mut self) -> Result<()> {
        self.new_id(self.instances.len())?;
        let module = self.blob()?;
        self.instances.push(Instance { module, is_buffer_file: self.forms.count(Kind::Buffer) > 0 });
        Ok(())
    }

    pub fn fill_with_data(&mut self) -> Result<()> {
        let buffer = self.id()?;
        let offset = self.code.varint()?;
        let data = self.data()?;
        self.fill(buffer, offset, data)
    }

    pub fn fill_with_result(&mut self) -> Result<()> {
        let id = self.code.varint()?;
        let buffer: Id<Buffer> = self.id()?;
        let [offset, returns] = self.code.several(Cursor::varint)?;
        // For a buffer's `:file`, the id is the instance's and not a call's. The compiler reads the rest from the module.
        if let Some(instance) = self.instances.get(id as usize).filter(|instance| instance.is_buffer_file) {
            self.forms[buffer].file = Some(instance.module);
            self.latest_call = None;
            return Ok(());
        }
        let call = self.take_call(id)?;
        if !call.arguments.is_empty() {
            return Err(malformed("a WASM call that fills a buffer has arguments"));
        }
        let wasm = WasmData { file: call.module, func: call.function.into(), returns };
        let add = || self.forms.data.add(Data { wasm: Some(wasm), ..Data::blank() });
        let data = *self.wasm_data.entry((call.instance, call.function, returns)).or_insert_with(add);
        self.fill(buffer, offset, data)
    }

    fn fill(&mut self, buffer: Id<Buffer>, offset: u32, data: Id<Data>) -> Result<()> {
        if offset != 0 || self.forms[buffer].data.replace(data).is_some() {
            return Err(unsupported(format!(
                "buffer {} is given its first contents in parts",
                buffer.index()
            )));
        }
        Ok(())
    }
}
