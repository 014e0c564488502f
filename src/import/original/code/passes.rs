//! The definition of a pass: some options, one beginning, state that is set once, and then its draws or dispatches.

use super::op;
use super::reader::{Layout, Reader, misplaced};
use crate::import::original::cursor::Cursor;
use crate::import::original::descriptors::{self, existing, member, trimmed};
use crate::import::original::pools::{Fixed, Pool};
use crate::import::original::refusal::{Result, malformed, unsupported};
use crate::program::schema::Schema;
use crate::program::*;

/// What the instructions before a pass's beginning say of it.
struct Options {
    timestamps: Option<TimestampWrites>,
    occlusion_query_set: Option<Id<QuerySet>>,
    depth: (LoadOp, StoreOp),
    stencil: (LoadOp, StoreOp),
    depth_clear_value: f32,
    stencil_clear_value: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timestamps: None,
            occlusion_query_set: None,
            depth: (LoadOp::Clear, StoreOp::Store),
            stencil: (LoadOp::Clear, StoreOp::Store),
            depth_clear_value: 1.0,
            stencil_clear_value: 0,
        }
    }
}

impl Reader<'_> {
    pub fn pass(&mut self) -> Result<()> {
        self.new_id(self.passes.len())?;
        // The beginning tells its kind too, and its descriptor is always empty.
        self.code.u8()?;
        self.descriptor()?;
        let mut options = Options::default();
        let step = loop {
            match self.opcode()? {
                op::TIMESTAMPS => {
                    options.timestamps = Some(TimestampWrites {
                        query_set: self.id()?,
                        beginning_of_pass_write_index: self.code.varint()?,
                        end_of_pass_write_index: self.code.varint()?,
                    });
                }
                op::OCCLUSION_QUERY_SET => options.occlusion_query_set = Some(self.id()?),
                op::DEPTH_OPERATIONS => {
                    options.depth = self.operations()?;
                    options.stencil = self.operations()?;
                }
                op::DEPTH_CLEAR_VALUES => {
                    options.depth_clear_value = self.code.f32()?;
                    options.stencil_clear_value = self.code.u32()?;
                }
                op::BEGIN_COMPUTE => break self.compute_pass(options)?,
                opcode => break self.render_pass(opcode, options)?,
            }
        };
        self.passes.push(step);
        match self.opcode()? {
            op::END_DEFINITION => Ok(()),
            opcode => Err(misplaced(opcode, "after the end of a pass")),
        }
    }

    fn compute_pass(&mut self, options: Options) -> Result<Step> {
        let mut pass = ComputePass { timestamp_writes: options.timestamps, ..ComputePass::blank() };
        let mut pipeline = None;
        loop {
            match self.opcode()? {
                op::SET_PIPELINE if pass.commands.is_empty() => pipeline = Some(self.pipeline()?),
                opcode @ (op::SET_GROUP | op::SET_POOLED_GROUP) if pass.commands.is_empty() => {
                    let step = Step::Compute(Id::new(self.forms.compute_passes.len()));
                    let fixed = |slot, _| Fixed::Group { pass: step, slot };
                    self.bind(opcode, &mut pass.bind_groups, &mut pass.bind_groups_pool_offsets, fixed)?;
                }
                op::DISPATCH => {
                    let counts: [u32; 3] = self.code.several(Cursor::varint)?;
                    let workgroups = Workgroups::Count(trimmed(&counts, 1, 1));
                    pass.commands
                        .push(ComputeCommand::Dispatch(Dispatch { workgroups, ..Dispatch::blank() }));
                }
                op::DISPATCH_INDIRECT => pass.commands.push(ComputeCommand::Indirect(self.indirect()?)),
                op::END_PASS => break,
                opcode => return Err(misplaced(opcode, "out of place in a compute pass")),
            }
        }
        let Some(GroupSource::Compute(pipeline)) = pipeline else {
            return Err(malformed("a compute pass has no compute pipeline"));
        };
        Ok(Step::Compute(self.forms.compute_passes.add(ComputePass { pipeline, ..pass })))
    }

    /// `beginning` is the opcode that has just been read.
    fn render_pass(&mut self, beginning: u32, options: Options) -> Result<Step> {
        let (color_attachments, depth) = self.attachments(beginning)?;
        let mut pass = RenderPass {
            color_attachments,
            depth_stencil_attachment: match depth {
                None => None,
                Some(Surface::Texture(texture)) => Some(self.depth_attachment(texture, &options)),
                Some(_) => return Err(malformed("a pass has the canvas as its depth texture")),
            },
            timestamp_writes: options.timestamps,
            occlusion_query_set: options.occlusion_query_set,
            ..RenderPass::blank()
        };
        let mut opcode = self.opcode()?;
        while self.set_state(opcode, &mut pass)? {
            opcode = self.opcode()?;
        }
        while !matches!(opcode, op::EXECUTE_BUNDLES | op::END_PASS) {
            pass.commands.push(match opcode {
                op::BEGIN_QUERY => RenderCommand::Occlusion(self.occlusion_query()?),
                _ => RenderCommand::Draw(self.draw(opcode)?),
            });
            opcode = self.opcode()?;
        }
        while opcode == op::EXECUTE_BUNDLES {
            for _ in 0..self.code.varint()? {
                pass.execute_bundles.push(self.id()?);
            }
            opcode = self.opcode()?;
        }
        if opcode != op::END_PASS {
            return Err(misplaced(opcode, "after a pass's bundles"));
        }
        Ok(Step::Render(self.forms.render_passes.add(pass)))
    }

    /// The colour attachments and the depth texture.
    fn attachments(&mut self, beginning: u32) -> Result<(Vec<ColorAttachment>, Option<Surface>)> {
        let mut colors = Vec::new();
        let depth;
        match beginning {
            op::BEGIN_RENDER => {
                let view = self.surface()?;
                let operations = self.operations()?;
                depth = self.surface()?;
                let clear_value = self.clear_value()?;
                let resolve_target = if self.layout == Layout::First { None } else { self.surface()? };
                colors.extend(
                    view.map(|view| ColorAttachment {
                        resolve_target,
                        ..color(view, operations, clear_value)
                    }),
                );
            }
            op::BEGIN_RENDER_SEVERAL => {
                for _ in 0..self.code.u8()? {
                    let view =
                        self.surface()?.ok_or_else(|| unsupported("a pass skips a colour attachment"))?;
                    colors.push(color(view, self.operations()?, self.clear_value()?));
                }
                depth = self.surface()?;
            }
            op::BEGIN_RENDER_POOLED => {
                let (first, 0) = self.pool()? else {
                    return Err(unsupported("a pass draws to a pool of textures with an offset"));
                };
                let operations = self.operations()?;
                let depth = self.surface()?;
                return Ok((vec![color(Surface::Texture(first), operations, self.clear_value()?)], depth));
            }
            _ => return Err(misplaced(beginning, "before the beginning of a pass")),
        }
        let pass = Id::new(self.forms.render_passes.len());
        self.uses.fixed.extend((0..colors.len()).map(|slot| Fixed::Color { pass, slot }));
        Ok((colors, depth))
    }

    fn operations(&mut self) -> Result<(LoadOp, StoreOp)> {
        let load = match self.code.u8()? {
            0 => LoadOp::Load,
            1 => LoadOp::Clear,
            other => return Err(malformed(format!("{other} is no way to load an attachment"))),
        };
        Ok((load, member(self.code.u8()?)?))
    }

    fn clear_value(&mut self) -> Result<[f32; 4]> {
        match self.layout {
            Layout::First => Ok([0.0, 0.0, 0.0, 1.0]),
            Layout::Second => Ok(self.code.several(Cursor::u8)?.map(|channel| channel as f32 / 255.0)),
            Layout::Latest => self.code.several(Cursor::f32),
        }
    }

    /// The code has operations for both aspects, and both clear values. A document states only those that apply.
    fn depth_attachment(&self, texture: Id<Texture>, options: &Options) -> DepthAttachment {
        let format = self.forms[texture].format;
        let mut attachment =
            DepthAttachment { texture, view: Some(DepthView::Texture(texture)), ..Schema::blank() };
        if format != TextureFormat::Stencil8 {
            let (load, store) = options.depth;
            attachment.depth_load_op = Some(load);
            attachment.depth_store_op = Some(store);
            attachment.depth_clear_value = (load == LoadOp::Clear).then_some(options.depth_clear_value);
        }
        if matches!(
            format,
            TextureFormat::Stencil8
                | TextureFormat::Depth24PlusStencil8
                | TextureFormat::Depth32FloatStencil8
        ) {
            let (load, store) = options.stencil;
            attachment.stencil_load_op = Some(load);
            attachment.stencil_store_op = Some(store);
            attachment.stencil_clear_value =
                if load == LoadOp::Clear { options.stencil_clear_value } else { 0 };
        }
        attachment
    }

    /// Obeys `opcode` if it sets a render pass's state, and says whether it did.
    fn set_state(&mut self, opcode: u32, pass: &mut RenderPass) -> Result<bool> {
        match opcode {
            op::SET_PIPELINE => match self.pipeline()? {
                GroupSource::Render(pipeline) => pass.pipeline = Some(pipeline),
                _ => return Err(malformed("a render pass has a compute pipeline")),
            },
            op::SET_GROUP | op::SET_POOLED_GROUP => {
                let step = Step::Render(Id::new(self.forms.render_passes.len()));
                let fixed = |slot, _| Fixed::Group { pass: step, slot };
                self.bind(opcode, &mut pass.bind_groups, &mut pass.bind_groups_pool_offsets, fixed)?;
            }
            op::SET_VERTEX_BUFFER | op::SET_POOLED_VERTEX_BUFFER => {
                let fixed = |_, buffer| Fixed::VertexBuffer(buffer);
                self.bind(opcode, &mut pass.vertex_buffers, &mut pass.vertex_buffers_pool_offsets, fixed)?;
            }
            op::SET_INDEX_BUFFER => pass.index_buffer = Some(self.index_buffer()?),
            op::SET_STENCIL_REFERENCE => pass.stencil_reference = self.code.varint()?,
            op::SET_BLEND_CONSTANT => pass.blend_constant = self.code.several(Cursor::f32)?,
            op::SET_SCISSOR => pass.scissor_rect = Some(self.code.several(Cursor::varint)?),
            op::SET_VIEWPORT => {
                let rectangle: [u32; 4] = self.code.several(Cursor::varint)?;
                let depths: [f32; 2] = self.code.several(Cursor::f32)?;
                let viewport = pass.viewport.insert(rectangle.map(|pixels| pixels as f32).into());
                if depths != [0.0, 1.0] {
                    viewport.extend(depths);
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn pipeline(&mut self) -> Result<GroupSource> {
        descriptors::pipeline(&self.pipelines, self.code.varint()?)
    }

    /// Puts a bind group or a vertex buffer in the next of the `slots`, and its pool offset among the `offsets`.
    /// If it does not rotate, `fixed` makes the record of that from its slot and its id.
    fn bind<T: Listed>(
        &mut self,
        opcode: u32,
        slots: &mut Vec<Id<T>>,
        offsets: &mut Vec<u32>,
        fixed: impl FnOnce(usize, Id<T>) -> Fixed,
    ) -> Result<()> {
        if self.code.u8()? as usize != slots.len() {
            return Err(unsupported("a pass does not fill its slots in order from 0"));
        }
        let (id, offset) = if matches!(opcode, op::SET_POOLED_GROUP | op::SET_POOLED_VERTEX_BUFFER) {
            self.pool()?
        } else {
            let id: Id<T> = self.id()?;
            self.uses.fixed.push(fixed(slots.len(), id));
            (id, 0)
        };
        slots.push(id);
        if offset != 0 || !offsets.is_empty() {
            offsets.resize(slots.len() - 1, 0);
            offsets.push(offset);
        }
        Ok(())
    }

    /// Records a pool, and returns its first member and the offset of this use.
    fn pool<T: Listed>(&mut self) -> Result<(Id<T>, u32)> {
        let first = self.code.varint()?;
        let [size, offset] = self.code.several(Cursor::u8)?;
        let offset = offset.checked_rem(size).ok_or_else(|| malformed("a pool is empty"))?;
        existing::<T>(&self.forms, first + size - 1)?;
        self.uses.pools.insert(Pool { kind: T::KIND, first, size });
        Ok((existing(&self.forms, first)?, offset))
    }

    /// In a document the format belongs to the buffer, and not to the pass.
    fn index_buffer(&mut self) -> Result<Id<Buffer>> {
        let buffer = self.id()?;
        let format = member(self.code.u8()?)?;
        if *self.index_formats.entry(buffer).or_insert(format) != format {
            return Err(unsupported(format!("buffer {} is read as indices of two sizes", buffer.index())));
        }
        self.forms[buffer].index_format = format;
        Ok(buffer)
    }

    fn occlusion_query(&mut self) -> Result<OcclusionQuery> {
        let mut query = OcclusionQuery { query_index: self.code.varint()?, draws: Vec::new() };
        loop {
            match self.opcode()? {
                op::END_QUERY => return Ok(query),
                opcode => query.draws.push(self.draw(opcode)?),
            }
        }
    }

    fn draw(&mut self, opcode: u32) -> Result<AnyDraw> {
        Ok(match opcode {
            op::DRAW => descriptors::draw(self.code.several(Cursor::varint)?),
            op::DRAW_INDEXED => descriptors::indexed_draw(self.code.several(Cursor::varint)?),
            op::DRAW_INDIRECT => AnyDraw::Indirect(self.indirect()?),
            op::DRAW_INDEXED_INDIRECT => AnyDraw::IndexedIndirect(self.indirect()?),
            _ => return Err(misplaced(opcode, "among a pass's draws")),
        })
    }

    fn indirect(&mut self) -> Result<Indirect> {
        Ok(Indirect { buffer: self.id()?, offset: self.code.varint()? })
    }
}

/// A document may not state a clear value beside a load.
fn color(view: Surface, (load_op, store_op): (LoadOp, StoreOp), clear_value: [f32; 4]) -> ColorAttachment {
    let clear_value = if load_op == LoadOp::Clear { clear_value } else { [0.0; 4] };
    ColorAttachment { view, load_op, store_op, clear_value, ..ColorAttachment::blank() }
}
