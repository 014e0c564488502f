//! Looks inside a running program: shows any pass or texture, reads a texel, and measures each pass.
//!
//! Give [`Engine::look_inside`] a [`Request`], draw, and read [`Engine::findings`]. Looking only reads what the program
//! has made, so it changes no later draw. An engine with no request makes nothing and encodes nothing for it.

mod lens;
mod numbers;
mod observer;
mod outputs;
mod readable;
mod subjects;

pub use self::numbers::{Number, Range, Texel};
use self::observer::Observer;
use super::error::{reason, scoped};
use super::frame::Drawing;
use super::stopwatch::Stopwatch;
use super::{Engine, EngineError, Inputs};
use crate::program::{Invalid, Size};

/// What to find out in each draw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The pass, texture, input or layer to paint as [`Engine::shown_picture`]. One in a layer is `layer.name`.
    pub shown: Option<String>,
    /// Whether that picture then takes the place of the canvas's own.
    pub covers_canvas: bool,
    /// The texel to read, of what is shown or else of the canvas.
    pub probe: Option<Place>,
    /// Whether to time the passes, if the device has timestamp queries.
    pub times: bool,
    /// Whether to find the range of each pass's values. That takes the GPU some time, so ask for times in other draws.
    pub ranges: bool,
}

/// A place in a picture, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// In texels.
    Texel([u32; 2]),
    /// In shares of the width and the height, from 0 to 1.
    Share([f32; 2]),
}

/// What the last draw has shown, as far as the [`Request`] asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// Each pass of the frame and of its layers, in the order in which they run.
    pub passes: Vec<PassFindings>,
    /// The GPU's time for the whole draw, with its copies and mipmaps, in milliseconds.
    pub milliseconds: Option<f64>,
    /// The texel that was probed.
    pub texel: Option<Texel>,
}

/// What one render or compute pass did in a draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassFindings {
    /// Its name, which is safe to print. One that has none is called what `unpack` would call it.
    pub name: String,
    /// Whether it writes a picture that can be read.
    pub can_be_shown: bool,
    /// The GPU's time for all its runs. It is `None` if the pass did not run, or writes timestamps of its own.
    pub milliseconds: Option<f64>,
    /// The values in its first picture, over all its runs. It is `None` if the pass did not run, or has no picture.
    pub range: Option<Range>,
    /// Whether any of its pictures held a NaN.
    pub has_nan: bool,
    /// Whether it is a render pass that [a compute shader shades](crate::Shading).
    pub is_shaded_by_compute: bool,
}

/// The state of an engine that is being looked into.
pub(super) struct Inside {
    observer: Observer,
    stopwatch: Option<Stopwatch>,
}

impl Inside {
    /// Has a draw that is about to begin report to this.
    pub fn attach<'a>(&'a mut self, drawing: &mut Drawing<'a>) {
        self.observer.begin_draw(&drawing.objects.device);
        self.stopwatch.iter_mut().for_each(Stopwatch::reset);
        drawing.follower = Some(&mut self.observer);
        drawing.pending.stopwatch = self.stopwatch.as_mut();
    }
}

impl Engine {
    /// Has every draw from now on find what `request` asks for, or with `None` nothing.
    ///
    /// Only a texture with the usage `texture-binding` can be read, and [`inspectable`](crate::Program::inspectable)
    /// gives that to all. The same goes for the canvas, so draw to one from [`Self::create_canvas`]. An unknown name is
    /// an error that lists the known ones, and leaves the request as it was.
    pub fn look_inside(&mut self, request: Option<&Request>) -> Result<(), EngineError> {
        let Some(request) = request else {
            self.inside = None;
            return Ok(());
        };
        let forms = self.program.forms();
        let inside = match &mut self.inside {
            Some(inside) => inside,
            none => {
                let observer = Observer::new(forms, self.frame.ok_or_else(Invalid::no_frame)?);
                none.insert(Box::new(Inside { observer, stopwatch: None }))
            }
        };
        inside.observer.ask(forms, request)?;
        let device = &self.objects.device;
        let is_timed = request.times && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        inside.stopwatch =
            is_timed.then(|| inside.stopwatch.take().unwrap_or_else(|| Stopwatch::new(device)));
        Ok(())
    }

    /// Shows and probes what the textures and `canvas` hold now, with no draw. So it does not advance a simulation.
    pub fn look_again(&mut self, canvas: &wgpu::TextureView) -> Result<(), EngineError> {
        let Some(inside) = &mut self.inside else { return Ok(()) };
        let (forms, objects) = (self.program.forms(), &self.objects);
        // A pool's instance is that of the last draw.
        let mut history = self.history.clone();
        history.clock.next_draw = history.clock.next_draw.saturating_sub(1);
        let looked = scoped(&objects.device, || {
            let mut drawing =
                Drawing::new(forms, objects, &mut self.host, &mut history, canvas, Inputs::default());
            inside.observer.look_at_end(&mut drawing);
            drawing.pending.submit();
        });
        looked.map_err(|error| EngineError::Request(reason(&error)))
    }

    /// The picture of what the request shows: opaque, of the canvas's size, and magenta for NaN and infinity.
    pub fn shown_picture(&self) -> Option<&wgpu::TextureView> {
        self.inside.as_ref()?.observer.picture()
    }

    /// What the last draw has found, once the GPU has done it. It is an error if the probe lay outside the picture.
    pub fn findings(&self) -> Result<Findings, EngineError> {
        let Some(inside) = &self.inside else { return Ok(Findings::default()) };
        let times = inside.stopwatch.as_ref().map(|stopwatch| stopwatch.read(self)).transpose()?;
        inside.observer.read(self, &times.unwrap_or_default())
    }
}

impl Place {
    /// The texel there, if a picture of that size has one.
    fn within(self, Size { width, height }: Size) -> Result<[u32; 2], EngineError> {
        let texel = |share: f32, side: u32| ((share * side as f32) as u32).min(side - 1);
        match self {
            Self::Share([x, y]) => Ok([texel(x, width), texel(y, height)]),
            Self::Texel([x, y]) if x < width && y < height => Ok([x, y]),
            Self::Texel([x, y]) => Err(EngineError::Request(format!(
                "there is no texel {x},{y} in a picture of {width}x{height}; the top left one is 0,0"
            ))),
        }
    }
}
