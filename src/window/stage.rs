//! A built program, and the canvas that holds its last picture.
//!
//! The engine draws to this canvas and never to the window. So the picture is still there for a pause or
//! a screenshot, and draws can outpace the monitor. Also, waiting for a draw can time out, whereas presenting
//! one that never ends would block for ever.

use super::controls::Change;
use super::host::{Host, Options, Piece};
use super::watchdog::Watchdog;
use crate::engine::inside::{Findings, Request};
use crate::engine::{BuildCache, Engine, EngineError, Gpu, Inputs, Soundtrack};
use crate::footage::Feeds;
use crate::program::{Program, Size};

/// Builds stages. It opens a new device only for a program that the current one does not support.
pub struct Builder {
    gpu: Gpu,
    options: Options,
    /// The cache of the stage that was built last.
    cache: Option<BuildCache>,
}

impl Builder {
    pub fn new(adapter: wgpu::Adapter, program: &Program, options: Options) -> Result<Self, EngineError> {
        let mut gpu = Gpu::open(adapter, program)?;
        gpu.timeout = options.timeout.unwrap_or(gpu.timeout);
        gpu.shading = options.shading;
        Ok(Self { gpu, options, cache: None })
    }

    pub fn build(&mut self, piece: Piece) -> Result<Stage, EngineError> {
        if !self.gpu.supports(&piece.program) {
            *self = Self::new(self.gpu.adapter.clone(), &piece.program, self.options)?;
        }
        let stage = Stage::new(self.gpu.clone(), piece, self.options.memory_budget, self.cache.as_ref())?;
        self.cache = Some(stage.engine.build_cache());
        Ok(stage)
    }
}

pub struct Stage {
    pub gpu: Gpu,
    pub piece: Piece,
    pub canvas: wgpu::TextureView,
    pub reads_date: bool,
    /// What the engine has been asked to find out in each draw.
    pub request: Option<Request>,
    engine: Engine,
    memory_budget: u64,
    /// The size of the window when the canvas last tried to follow it.
    window: Option<Size>,
    /// Dragging a window's corner would otherwise warn at every step.
    has_warned: bool,
}

impl Stage {
    fn new(
        gpu: Gpu,
        piece: Piece,
        memory_budget: u64,
        cache: Option<&BuildCache>,
    ) -> Result<Self, EngineError> {
        let (program, size, cache) = (piece.program.clone(), piece.size, cache.cloned());
        let mut engine = gpu.build_in_time(move |gpu| {
            Engine::build(
                &gpu.device,
                &gpu.queue,
                &program,
                size,
                gpu.engine_options(memory_budget),
                cache.as_ref(),
            )
        })?;
        // This comes before the first draw too, so that the soundtrack leaves out the sound that is replaced.
        feed_audio(&mut engine, &piece);
        let canvas = engine.create_canvas()?;
        let reads_date = piece.program.reads_date();
        Ok(Self {
            gpu,
            piece,
            canvas,
            reads_date,
            request: None,
            engine,
            memory_budget,
            window: None,
            has_warned: false,
        })
    }

    /// Takes over the buffers and textures of `old`, unless the edit has made them incompatible.
    pub fn inherit(&mut self, old: &mut Self) -> Result<(), EngineError> {
        if self.engine.inherit(&mut old.engine)? {
            self.canvas = self.engine.create_canvas()?;
            self.has_warned = old.has_warned;
        }
        Ok(())
    }

    pub fn soundtrack(&self) -> Result<Option<Soundtrack>, EngineError> {
        let mut soundtrack = self.engine.soundtrack()?;
        soundtrack.iter_mut().for_each(|soundtrack| soundtrack.timeout = self.gpu.timeout);
        Ok(soundtrack)
    }

    pub fn is_stateful(&self) -> bool {
        self.engine.is_stateful()
    }

    /// Gives each control, by name, its value, or gives it back to its keys.
    pub fn set_controls(&self, changes: &[(String, Change)]) -> Result<(), EngineError> {
        changes.iter().try_for_each(|(name, change)| match change {
            Change::Set(value) => self.engine.set_uniform_truncating(name, value),
            Change::FollowKeys => self.engine.follow_keys(name),
            Change::Press => self.engine.set_uniform_truncating(name, &[1.0]),
        })
    }

    pub fn look_inside(&mut self, request: Option<Request>) -> Result<(), EngineError> {
        self.engine.look_inside(request.as_ref())?;
        self.request = request;
        Ok(())
    }

    /// Answers the request from what the last draw has left.
    pub fn look_again(&mut self) -> Result<(), EngineError> {
        self.engine.look_again(&self.canvas)
    }

    pub fn findings(&self) -> Result<Findings, EngineError> {
        self.engine.findings()
    }

    /// What the window shows: the pass that was asked for, or else the canvas.
    pub fn picture(&self) -> &wgpu::TextureView {
        self.engine.shown_picture().unwrap_or(&self.canvas)
    }

    /// Draws once and waits for it.
    pub fn draw(
        &mut self,
        window: Size,
        inputs: &Inputs,
        feeds: &mut Feeds,
        host: &dyn Host,
        watchdog: &Watchdog,
    ) -> Result<(), EngineError> {
        watchdog.watch(self.engine.next_draw(), self.gpu.timeout, || {
            self.resize_and_draw(window, inputs, feeds, host)
        })
    }

    /// Draws on a canvas that follows the window's size as far as the program can.
    fn resize_and_draw(
        &mut self,
        window: Size,
        inputs: &Inputs,
        feeds: &mut Feeds,
        host: &dyn Host,
    ) -> Result<(), EngineError> {
        if self.window == Some(window) {
            return self.draw_to(self.canvas.clone(), inputs, feeds);
        }
        self.window = Some(window);
        let check = |size| self.piece.program.check_size(size, self.memory_budget);
        let size = shrink_until(window, |size| check(size).is_ok()).unwrap_or(self.size());
        if let Err(invalid) = check(window) {
            self.warn(host, size, &invalid.into());
        }
        if size == self.size() {
            return self.draw_to(self.canvas.clone(), inputs, feeds);
        }
        let is_first = self.engine.next_draw() == 0;
        let canvas = self.engine.resize(size).and_then(|()| self.engine.create_canvas());
        match canvas.and_then(|canvas| self.draw_to(canvas, inputs, feeds)) {
            Err(error) if !is_fatal(&error) => {
                if is_first {
                    // The failed draw has used up the `:init` passes.
                    let cache = Some(&self.engine.build_cache());
                    self.engine =
                        Self::new(self.gpu.clone(), self.piece.clone(), self.memory_budget, cache)?.engine;
                    self.request = None;
                }
                self.draw_to(self.canvas.clone(), inputs, feeds)?;
                self.warn(host, self.size(), &error);
                Ok(())
            }
            result => result,
        }
    }

    fn draw_to(
        &mut self,
        canvas: wgpu::TextureView,
        inputs: &Inputs,
        feeds: &mut Feeds,
    ) -> Result<(), EngineError> {
        feeds.bind(&mut self.engine)?;
        feed_audio(&mut self.engine, &self.piece);
        let draw = self.engine.next_draw();
        let drawn = self.engine.draw(&canvas, inputs);
        // A draw that fails may have submitted some work, or have failed because the device is lost.
        self.gpu.wait(drawn.clone().unwrap_or(None), draw)?;
        drawn?;
        self.canvas = canvas;
        Ok(())
    }

    fn size(&self) -> Size {
        Size::new(self.canvas.texture().width(), self.canvas.texture().height())
    }

    fn warn(&mut self, host: &dyn Host, size: Size, cause: &EngineError) {
        if !self.has_warned {
            self.has_warned = true;
            host.warning(&format!("drawing at {size}, stretched to fill the window: {cause}"));
        }
    }
}

fn feed_audio(engine: &mut Engine, piece: &Piece) {
    if let Some(microphone) = &piece.microphone {
        engine.feed_audio(&microphone.latest());
    }
}

/// Whether the device is of no more use.
pub fn is_fatal(error: &EngineError) -> bool {
    matches!(error, EngineError::DeviceLost(_) | EngineError::Timeout { .. })
}

/// The first size that `fits`, among `size` and ever smaller ones of its shape.
fn shrink_until(size: Size, fits: impl Fn(Size) -> bool) -> Option<Size> {
    let smaller = |side: u32| (side - side.div_ceil(8)).max(1);
    let next = |size: &Size| {
        let next = Size::new(smaller(size.width), smaller(size.height));
        (next != *size).then_some(next)
    };
    std::iter::successors(Some(size), next).find(|size| fits(*size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canvas_that_is_too_large_keeps_its_shape() {
        let size = Size::new(9600, 4800);
        assert_eq!(shrink_until(size, |_| true), Some(size));
        assert_eq!(shrink_until(size, |size| size.width <= 8192), Some(Size::new(7350, 3675)));
        assert_eq!(shrink_until(size, |_| false), None);
    }
}
