//! Runs a program to learn numbers rather than to take pictures: one texel, or the time and the values of each pass.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::clip::Schedule;
use super::doubles::{self, with_doubles};
use super::draws::POLL_INTERVAL;
use super::{Capture, CaptureError, Progress};
use crate::engine::inside::{Findings, Place, Range, Request, Texel};
use crate::engine::{Engine, EngineError};
use crate::footage::{Ending, Feeds, Pace};
use crate::program::Program;

/// How many draws are timed, unless they would take longer than [`TIMING_ALLOWANCE`].
const TIMED_DRAWS: std::ops::RangeInclusive<usize> = 3..=31;
const TIMING_ALLOWANCE: Duration = Duration::from_secs(1);

/// What each pass of a program did, from its first draw up to a given one.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// The number of that last draw, from 0.
    pub draw: u64,
    /// The GPU's time for a whole draw, with its copies and mipmaps. It is `None` with no timestamp queries.
    pub milliseconds: Option<f64>,
    /// In the order in which they run.
    pub passes: Vec<SurveyedPass>,
}

/// One row of a [`Survey`].
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SurveyedPass {
    /// A name that [`Capture::showing`] takes, if the pass has a picture.
    pub name: String,
    /// The GPU's time for all its runs in a draw. It is `None` for a pass that does not run at that time.
    pub milliseconds: Option<f64>,
    /// The values in its picture, in the last draw that ran it.
    pub range: Option<Range>,
    /// The first draw in which it gave a picture a NaN.
    pub first_nan: Option<u64>,
    /// Whether that picture has 8 bits a channel, and so holds another number in place of the NaN.
    pub loses_nan: bool,
    /// Whether it is a render pass that [a compute shader shades](crate::Shading).
    pub is_shaded_by_compute: bool,
}

impl Survey {
    /// The pass that held a NaN before any other did.
    pub fn source_of_nan(&self) -> Option<&SurveyedPass> {
        self.passes.iter().filter(|pass| pass.first_nan.is_some()).min_by_key(|pass| pass.first_nan)
    }

    fn add_values(&mut self, draw: u64, findings: Findings) {
        for (position, found) in findings.passes.into_iter().enumerate() {
            if position == self.passes.len() {
                self.passes.push(SurveyedPass {
                    name: found.name,
                    milliseconds: None,
                    range: None,
                    first_nan: None,
                    loses_nan: false,
                    is_shaded_by_compute: found.is_shaded_by_compute,
                });
            }
            let pass = &mut self.passes[position];
            pass.range = found.range.or(pass.range.take());
            pass.first_nan = pass.first_nan.or(found.has_nan.then_some(draw));
        }
    }

    /// Gives each pass the NaNs of its double in `other`.
    fn add_lost_nans(&mut self, other: &Self) {
        let found = other
            .passes
            .iter()
            .filter_map(|it| Some((it.name.strip_suffix(doubles::ENDING)?, it.first_nan?)));
        let found: HashMap<_, _> = found.collect();
        for pass in &mut self.passes {
            let lost = found.get(pass.name.as_str()).copied();
            pass.first_nan = pass.first_nan.or(lost);
            pass.loses_nan = lost.is_some();
        }
    }

    /// Takes all the times from the median draw, so that they add up as they did in that one.
    fn add_times(&mut self, mut draws: Vec<Findings>) {
        draws.sort_by(|a, b| a.milliseconds.unwrap_or(0.0).total_cmp(&b.milliseconds.unwrap_or(0.0)));
        let Some(median) = draws.get(draws.len() / 2) else { return };
        self.milliseconds = median.milliseconds;
        for (pass, found) in self.passes.iter_mut().zip(&median.passes) {
            pass.milliseconds = found.milliseconds;
        }
    }
}

impl Capture<'_> {
    /// One texel of the draw that [`Self::still`] would take: of what [`Self::showing`] names, or else of the canvas.
    /// Its numbers are those that a shader would read, with no smoothing.
    pub fn probe(&self, time: f64, fps: impl Into<Pace>, at: [u32; 2]) -> Result<Texel, CaptureError> {
        let program = self.program.showable().map_err(EngineError::from)?;
        let mut run = Run::start(self, program, Schedule::still(time, fps.into())?)?;
        let request = Request {
            shown: self.shown.map(Into::into),
            probe: Some(Place::Texel(at)),
            ..Request::default()
        };
        run.engine.look_inside(Some(&request))?;
        let last = run.last();
        while run.engine.next_draw() <= last {
            run.engine.skip_to(last);
            run = run.draw()?;
        }
        run.engine
            .findings()?
            .texel
            .ok_or_else(|| CaptureError::Request("that picture cannot be read".into()))
    }

    /// Measures each pass's values in every draw up to the one that [`Self::still`] would take. Then it times some more
    /// draws at that moment, in which nothing else is measured. A second run looks for the NaNs that 8-bit pictures lose.
    pub fn survey(&self, time: f64, fps: impl Into<Pace>) -> Result<Survey, CaptureError> {
        let schedule = Schedule::still(time, fps.into())?;
        let program = self.program.inspectable().map_err(EngineError::from)?;
        let (run, mut survey) = Run::start(self, program, schedule.clone())?.measure_values()?;
        survey.add_times(run.time_draws()?);

        let doubled = with_doubles(self.program).map_err(|invalid| EngineError::from(invalid).into());
        match doubled.and_then(|program| Run::start(self, program, schedule)?.measure_values()) {
            Ok((_, other)) => survey.add_lost_nans(&other),
            // The doubles pass a limit that the program keeps to. All else that was found still holds.
            Err(CaptureError::Engine(EngineError::Invalid(_))) => {}
            Err(error) => return Err(error),
        }
        Ok(survey)
    }
}

/// A program that is drawn one draw at a time, up to a still's moment.
struct Run<'a> {
    capture: &'a Capture<'a>,
    schedule: Schedule,
    engine: Engine,
    canvas: wgpu::TextureView,
    feeds: Feeds,
}

impl<'a> Run<'a> {
    fn start(capture: &'a Capture<'a>, program: Program, schedule: Schedule) -> Result<Self, CaptureError> {
        let Capture { gpu, size, memory_budget, footage, date, .. } = *capture;
        let program = capture.enlarged(program, size)?;
        let engine = gpu.build_in_time(move |gpu| {
            Engine::with_options(&gpu.device, &gpu.queue, &program, size, gpu.engine_options(memory_budget))
        })?;
        let mut feeds = Feeds::new(Ending::Hold);
        feeds.set(gpu, footage);
        Ok(Self {
            capture,
            schedule: Schedule { date, ..schedule },
            canvas: engine.create_canvas()?,
            engine,
            feeds,
        })
    }

    /// The number of the still's draw. Any draw after it has the same time.
    fn last(&self) -> u64 {
        self.schedule.frames.start
    }

    /// Makes all the draws up to the still's, and measures the values of each.
    fn measure_values(mut self) -> Result<(Self, Survey), CaptureError> {
        let mut survey = Survey { draw: self.last(), milliseconds: None, passes: Vec::new() };
        self.engine.look_inside(Some(&Request { ranges: true, ..Request::default() }))?;
        for draw in 0..=survey.draw {
            self = self.draw()?;
            survey.add_values(draw, self.engine.findings()?);
        }
        Ok((self, survey))
    }

    /// Makes some more draws, and returns the times of each.
    fn time_draws(mut self) -> Result<Vec<Findings>, CaptureError> {
        self.engine.look_inside(Some(&Request { times: true, ..Request::default() }))?;
        let (began, mut timed) = (Instant::now(), Vec::new());
        let wanted =
            || if began.elapsed() < TIMING_ALLOWANCE { *TIMED_DRAWS.end() } else { *TIMED_DRAWS.start() };
        while timed.len() < wanted() {
            self = self.draw()?;
            timed.push(self.engine.findings()?);
        }
        Ok(timed)
    }

    /// Makes the next draw and waits for it.
    fn draw(mut self) -> Result<Self, CaptureError> {
        let draw = self.engine.next_draw().min(self.last());
        (self.capture.on_progress)(Progress { done: draw, total: self.last() + 1 });
        let inputs = self.schedule.inputs(draw, 0.0);
        while !self.feeds.advance(inputs.time, POLL_INTERVAL)? {}
        self.feeds.bind(&mut self.engine)?;
        // Behind an endless shader a submit may never return, so another thread makes the draw, and can be abandoned.
        let (mut engine, canvas) = (self.engine, self.canvas.clone());
        let drawn = self.capture.gpu.build_in_time(move |gpu| {
            let submitted = engine.draw(&canvas, &inputs);
            gpu.wait(submitted.clone().unwrap_or(None), draw)?;
            submitted.map(|_| engine)
        });
        self.engine = drawn.map_err(|error| match error {
            EngineError::BuildTimeout(limit) => EngineError::Timeout { draw, limit },
            other => other,
        })?;
        Ok(self)
    }
}
