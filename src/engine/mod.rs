//! Runs a program on a wgpu device.
//!
//! An [`Engine`] owns the program's GPU objects, and runs its frame once for each call of [`Engine::draw`]. The host
//! keeps the clock and the window: it gives each draw its [`Inputs`], and plays the [`Soundtrack`] if there is one.
//! [`Gpu`] opens a device for a host that has none.
//!
//! # Panics
//!
//! wgpu, naga and the sound decoders panic on some programs, and wgpu does when a device is lost. The engine catches
//! those panics and returns an [`EngineError`]. That needs unwinding: with `panic = "abort"` they end the process.

mod actions;
mod bands;
mod bindings;
mod builder;
mod buttons;
mod cache;
#[cfg(feature = "capture")]
mod checkpoint;
mod cover;
mod descriptors;
mod draws;
mod dry_run;
mod error;
mod frame;
mod gpu;
mod groups;
mod hints;
mod history;
mod host;
mod inputs;
pub mod inside;
mod keys;
mod layers;
mod mipmaps;
mod objects;
mod options;
mod painter;
mod passes;
mod pictures;
mod pipelines;
mod plan;
mod present;
mod readback;
mod reload;
mod resources;
mod rounding;
mod shaders;
mod shading;
mod soundtrack;
mod stopwatch;
mod tracks;
mod wasm;

use self::bands::Bands;
use self::bindings::Bindings;
use self::builder::Builder;
use self::buttons::Buttons;
pub(crate) use self::cache::BuildCache;
use self::cache::Reusable;
#[cfg(feature = "capture")]
pub(crate) use self::checkpoint::Checkpoint;
pub use self::error::EngineError;
#[cfg(feature = "window")]
pub(crate) use self::error::reason;
pub(crate) use self::error::scoped;
use self::frame::{Drawing, Pending};
pub use self::gpu::Gpu;
use self::history::History;
use self::host::Host;
pub use self::inputs::{Date, Inputs, Keyboard, Pointer};
use self::inside::Inside;
use self::keys::Keys;
use self::objects::Objects;
pub use self::options::EngineOptions;
use self::pictures::Pictures;
use self::pipelines::Pipelines;
use self::present::Presenter;
#[cfg(feature = "window")]
pub(crate) use self::present::begin_cleared;
use self::resources::Resources;
use self::rounding::Rounder;
#[cfg(feature = "capture")]
pub(crate) use self::rounding::Rounding;
pub use self::shading::Shading;
pub use self::soundtrack::Soundtrack;
use crate::program::{Action, CopySamples, Forms, Frame, Id, Invalid, Listed, Program, Size, Surface, Table};
use crate::workers;

/// The format of every program's canvas.
pub const CANVAS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

/// A running program: its GPU objects, and the state that one draw leaves for the next.
pub struct Engine {
    program: Program,
    objects: Objects,
    host: Host,
    size: Size,
    options: EngineOptions,
    frame: Option<Id<Frame>>,
    history: History,
    pictures: Pictures,
    keys: Keys,
    buttons: Buttons,
    /// What a target must allow to serve as the canvas.
    canvas_usage: wgpu::TextureUsages,
    /// [`CANVAS_FORMAT`], unless the program has been rewritten to draw with more bits.
    pub(crate) canvas_format: wgpu::TextureFormat,
    rounder: Rounder,
    presenter: Option<Presenter>,
    inside: Option<Box<Inside>>,
}

impl Engine {
    /// Builds `program` for a canvas of that size. The device needs [`Program::required_limits`] and
    /// [`Program::required_features`].
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        program: &Program,
        size: Size,
    ) -> Result<Self, EngineError> {
        Self::with_options(device, queue, program, size, EngineOptions::default())
    }

    /// As [`Self::new`], allowing `memory_budget` bytes of buffers and textures, now and after a resize.
    pub fn with_budget(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        program: &Program,
        size: Size,
        memory_budget: u64,
    ) -> Result<Self, EngineError> {
        Self::with_options(
            device,
            queue,
            program,
            size,
            EngineOptions { memory_budget, ..Default::default() },
        )
    }

    /// As [`Self::new`], with the host's choices in place of the defaults.
    pub fn with_options(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        program: &Program,
        size: Size,
        options: EngineOptions,
    ) -> Result<Self, EngineError> {
        Self::build(device, queue, program, size, options, None)
    }

    /// As [`Self::with_options`], but reuses the unchanged parts of `cache`.
    pub(crate) fn build(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        program: &Program,
        size: Size,
        options: EngineOptions,
        cache: Option<&BuildCache>,
    ) -> Result<Self, EngineError> {
        let forms = program.forms();
        gpu::check_support(program, device.features(), &device.limits())?;
        program.check_size(size, options.memory_budget)?;
        let builder = Builder { device, queue, forms };
        let (objects, host) = workers::deep(|| {
            let reusable = Reusable::new(cache, device, forms);
            let mut host = Host::new(builder, |image| reusable.texels(image))?;
            let resources = Resources::build(builder, &mut host.wasm, size)?;
            let pipelines = Pipelines::build(builder, options.shading, reusable.pipelines())?;
            host.voices = pipelines.voices(builder, CopySamples::COUNT)?;
            let bindings = Bindings::build(builder, &pipelines, &resources)?;
            let bands = Bands::new(builder, &pipelines, size, options.memory_budget)?;
            let device = device.clone();
            let queue = queue.clone();
            Ok::<_, EngineError>((Objects { device, queue, pipelines, resources, bindings, bands }, host))
        })?;
        let engine = Self {
            program: program.clone(),
            objects,
            host,
            size,
            options,
            frame: forms.frames.ids().next(),
            history: History::new(forms),
            pictures: Pictures::new(forms),
            keys: Keys::new(forms),
            buttons: Buttons::new(forms),
            canvas_usage: canvas_usage(forms),
            canvas_format: CANVAS_FORMAT,
            rounder: Rounder::default(),
            presenter: None,
            inside: None,
        };
        for setting in &forms.settings {
            forms
                .places_of(&setting.name)
                .for_each(|place| engine.objects.write_uniform(&place, &setting.value));
        }
        Ok(engine)
    }

    /// Runs the frame once, onto `target`, and returns what [`wgpu::Queue::submit`] did.
    ///
    /// `target` is the default view of a 2D texture that can be rendered to; if its size has changed, the
    /// canvas is resized. A texture of [`CANVAS_FORMAT`] and [`Self::canvas_usage`] is the canvas itself,
    /// so it keeps whatever alpha an opaque program wrote. Any other gets a converted copy, whose stored
    /// values are the canvas's even if its format is sRGB.
    pub fn draw(
        &mut self,
        target: &wgpu::TextureView,
        inputs: &Inputs,
    ) -> Result<Option<wgpu::SubmissionIndex>, EngineError> {
        self.draw_then(target, inputs, |_| ())
    }

    /// As [`Self::draw`], with whatever `then` encodes in the same submit.
    pub(crate) fn draw_then(
        &mut self,
        target: &wgpu::TextureView,
        inputs: &Inputs,
        then: impl FnOnce(&mut Pending<'_>),
    ) -> Result<Option<wgpu::SubmissionIndex>, EngineError> {
        let frame = self.frame.ok_or_else(Invalid::no_frame)?;
        let texture = target.texture();
        self.resize(Size::new(texture.width(), texture.height()))?;
        let forms = self.program.forms();
        let inputs = &Inputs { time: forms.timeline.wrap(inputs.time), ..*inputs };
        let objects = &self.objects;
        let previous = self.presenter.take();
        let is_canvas = texture.format() == self.canvas_format && texture.usage().contains(self.canvas_usage);
        self.host.wasm.refuel();
        self.history.drag.follow(&inputs.pointer);
        let number = self.history.clock.next_draw;
        let drawn = scoped(&objects.device, || {
            let opaque = !self.program.is_premultiplied();
            self.presenter =
                (!is_canvas).then(|| Presenter::for_target(&objects.device, previous, texture, opaque));
            let canvas = self.presenter.as_ref().map_or(target, |presenter| &presenter.canvas);
            let mut drawing =
                Drawing::new(forms, objects, &mut self.host, &mut self.history, canvas, *inputs);
            drawing.rounder = Some(&self.rounder);
            if let Some(inside) = &mut self.inside {
                inside.attach(&mut drawing);
            }
            self.keys.write(forms, objects, inputs.time);
            self.buttons.write(forms, objects, number, inputs);
            self.pictures.prepare(&mut drawing);
            drawing.frame(frame)?;
            drawing.tell(|follower, drawing| follower.after_frame(drawing));
            if let Some(presenter) = &self.presenter {
                presenter.present(drawing.pending.encoder(), target);
            }
            then(&mut drawing.pending);
            Ok::<_, Invalid>(drawing.pending.submit())
        });
        self.history.end_draw(forms, frame, inputs);
        match drawn {
            Ok(submission) => Ok(submission?),
            Err(wgpu::Error::OutOfMemory { .. }) => Err(EngineError::OutOfMemory),
            Err(error) => Err(self.find_failed_step(frame, &error)),
        }
    }

    /// Gives the canvas another size. The textures that follow it keep the texels that still fit, and the
    /// buffers that follow it are zeroed. On failure the engine stays as it was.
    pub fn resize(&mut self, size: Size) -> Result<(), EngineError> {
        let forms = self.program.forms();
        if size == self.size {
            return Ok(());
        }
        self.program.check_size(size, self.options.memory_budget)?;
        let Objects { device, queue, pipelines, resources, bindings, bands } = &mut self.objects;
        let builder = Builder { device, queue, forms };
        let new_bands = Bands::new(builder, pipelines, size, self.options.memory_budget)?;
        if forms.follows_canvas() {
            let resized = resources.resized(builder, size)?;
            let rebuilt = Bindings::build(builder, pipelines, &resized)?;
            scoped(device, || resized.keep_texels(builder, resources))
                .map_err(|_| EngineError::OutOfMemory)?;
            *resources = resized;
            *bindings = rebuilt;
        }
        *bands = new_bands;
        self.history.resize(forms);
        self.size = size;
        Ok(())
    }

    /// Sets a uniform until something overwrites it, and overrides its keys until [`Self::follow_keys`]. `weights.2`
    /// is one element of the array `weights`. For a [button](crate::uniforms::Widget::Button), any number but 0 is a
    /// press, which the next draw alone sees.
    ///
    /// A value with more numbers than the uniform [takes](crate::uniforms::Settable::numbers) is refused with
    /// [`EngineError::TooManyNumbers`], and nothing is written. Zeros that fill the uniform's padding do not count.
    pub fn set_uniform(&self, name: &str, value: &[f64]) -> Result<(), EngineError> {
        check_uniform(self.program.forms(), name, value)?;
        self.set_uniform_truncating(name, value)
    }

    /// As [`Self::set_uniform`], but drops the numbers that do not fit, as is done with a program's own values.
    pub(crate) fn set_uniform_truncating(&self, name: &str, value: &[f64]) -> Result<(), EngineError> {
        let forms = self.program.forms();
        forms.uniform(name)?;
        if self.buttons.set(forms, name, value) {
            return Ok(());
        }
        forms.places_of(name).for_each(|place| self.objects.write_uniform(&place, value));
        self.keys.set_overridden(forms, name, true);
        Ok(())
    }

    /// Runs the frame of that name from now on, in place of the first. It ends any [look inside](Self::look_inside).
    pub fn select_frame(&mut self, name: &str) -> Result<(), EngineError> {
        self.frame = Some(self.find(&self.program.forms().frames, name)?);
        self.inside = None;
        Ok(())
    }

    /// The number of the next draw, from 0. It selects the instance of each pool.
    pub fn next_draw(&self) -> u64 {
        self.history.clock.next_draw
    }

    /// Counts the draws before `draw` as done, if that provably changes no later picture. Otherwise it
    /// does nothing, and they must be drawn. Call it again after each draw, since a step that runs once
    /// prevents skipping only until it has run.
    pub fn skip_to(&mut self, draw: u64) {
        if let Some(frame) = self.frame {
            self.history.skip_to(self.program.forms(), frame, draw);
        }
    }

    /// Whether a draw may depend on those before it, so that [`Self::skip_to`] skips none.
    pub fn is_stateful(&self) -> bool {
        self.frame.is_some_and(|frame| self.program.forms()[frame].stateful)
    }

    /// The usage that a target needs to be drawn to with no copy.
    pub fn canvas_usage(&self) -> wgpu::TextureUsages {
        self.canvas_usage
    }

    /// A target of the present size that needs no copy, and that can be sampled and copied from.
    pub fn create_canvas(&self) -> Result<wgpu::TextureView, EngineError> {
        let device = &self.objects.device;
        scoped(device, || present::create_canvas(device, self.size, self.canvas_format))
            .map_err(|_| EngineError::OutOfMemory)
    }

    fn find<T: Listed>(&self, table: &Table<T>, name: &str) -> Result<Id<T>, EngineError> {
        let forms = self.program.forms();
        let found = table.ids().find(|id| forms.name((*id).into()) == name && forms.layer_of(*id).is_none());
        let missing = || format!("the program has no {} called `{}`", T::KIND.head(), name.escape_debug());
        found.ok_or_else(|| EngineError::Request(missing()))
    }
}

/// Checks that a uniform has that name, and room for all of `value`.
pub(crate) fn check_uniform(forms: &Forms, name: &str, value: &[f64]) -> Result<(), EngineError> {
    forms.uniform(name)?;
    let places = || forms.places_of(name);
    // Shaders may give one name different types. The value must fit at least one of them.
    if !places().any(|place| place.has_room_for(value))
        && let Some(takes) = places().map(|place| place.capacity()).max()
    {
        return Err(EngineError::TooManyNumbers { name: name.into(), given: value.len(), takes });
    }
    Ok(())
}

fn canvas_usage(forms: &Forms) -> wgpu::TextureUsages {
    let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    for (source, destination) in forms.actions().map(Action::texture_ends) {
        if source.is_some_and(|end| end.texture == Surface::Canvas) {
            usage |= wgpu::TextureUsages::COPY_SRC;
        }
        if destination.is_some_and(|end| end.texture == Surface::Canvas) {
            usage |= wgpu::TextureUsages::COPY_DST;
        }
    }
    usage
}
