//! The thread that draws: it runs the clock, handles the playback keys, and swaps programs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::controls::{Change, ControlValues};
use super::error::{DisplayError, Error};
use super::host::{Host, Options, Origin, Piece, Problem};
use super::inside::Reporter;
use super::keys::Playback;
use super::link::{Link, WindowMessage};
use super::overlay::Layer;
use super::playhead::{Position, end_of, laps_to_drop};
use super::reload::{Built, Reloader, SwapKind};
use super::screen::{PresentError, Screen};
use super::speaker::Speaker;
use super::stage::{Builder, Stage, is_fatal};
use super::title::{RateMeter, Title};
use super::watchdog::Watchdog;
use crate::engine::{Date, EngineError, Gpu, Inputs, Keyboard};
use crate::footage::{Ending, Feeds, FootageError, Mix};
use crate::program::Size;

/// How long draws may go on catching up before one of them is shown.
const MAX_CATCH_UP: Duration = Duration::from_millis(16);
/// The wait before trying again to show a picture.
const RETRY_DELAY: Duration = Duration::from_millis(100);
/// How long a draw waits for a frame of its footage while the clock runs. After that it takes an older one.
const FOOTAGE_WAIT: Duration = Duration::from_millis(10);
/// The same for the first draw and for one after a seek, whose frame ffmpeg has yet to find.
const FOOTAGE_SEEK_WAIT: Duration = Duration::from_secs(5);
/// Failures in a row after which a surface is given up.
const MAX_FAILURES: u32 = 50;

pub enum Command {
    /// The window's size, or `None` while it cannot be seen.
    View(Option<Size>),
    /// The window needs its picture again.
    Expose,
    /// What to paint over the picture from now on. A control may have moved.
    Overlay(Option<Layer>),
    /// Another program has sent a value, which a paused player has to wake up for.
    Cued,
    Playback(Playback),
    Open(PathBuf),
    Built(Built),
    Quit,
}

/// What the player is given before there is a window.
pub struct Startup {
    pub origin: Origin,
    pub piece: Piece,
    pub options: Options,
    pub host: Arc<dyn Host>,
}

pub struct Player {
    instance: wgpu::Instance,
    link: Link,
    watchdog: Watchdog,
    host: Arc<dyn Host>,
    options: Options,
    reloader: Reloader,
    stage: Stage,
    /// A stage that takes over if its first draw works.
    next_stage: Option<(Box<Stage>, SwapKind)>,
    /// These outlive a stage, so that a save does not interrupt a video or a camera.
    feeds: Feeds,
    /// What was last said of footage that failed, which would otherwise be said in every loop.
    footage_warning: String,
    screen: Option<Screen>,
    overlay: Option<Layer>,
    /// Opened for the first program that has sound.
    speaker: Option<Speaker>,
    view: Option<Size>,
    clock: Clock,
    draws: u64,
    is_paused: bool,
    /// Whether the canvas or the overlay has changed since the window last showed them.
    is_stale: bool,
    /// After a picture could not be shown, when to try again. If that fails too, nothing is drawn until it works.
    retry: Option<Instant>,
    failures: u32,
    name: String,
    /// Why the file, as it was last saved, does not play.
    load_problem: Option<Problem>,
    /// Why the latest draw failed.
    draw_problem: Option<Problem>,
    meter: RateMeter,
    reporter: Reporter,
}

impl Player {
    /// Opens a device and builds the first program. `commands` must send to the receiver of [`Self::run`].
    pub fn new(
        startup: Startup,
        link: Link,
        watchdog: Watchdog,
        commands: Sender<Command>,
    ) -> Result<Self, Error> {
        let Startup { origin, piece, options, host } = startup;
        link.shared.lock().wants_keys = piece.program.reads_keyboard();
        link.send(WindowMessage::Swapped);
        let instance = Gpu::instance();
        let surface = link.surface(&instance)?;
        let mut builder = Builder::new(Gpu::adapter(&instance, Some(&surface.0))?, &piece.program, options)?;
        let stage = builder.build(piece)?;
        let screen = Some(Screen::new(surface, &stage.gpu)?);
        let mut feeds = Feeds::new(Ending::Loop);
        feeds.set(&stage.gpu, &stage.piece.footage);
        let deliver = move |built| _ = commands.send(Command::Built(built));
        Ok(Self {
            instance,
            link,
            watchdog,
            name: origin.name.clone(),
            reloader: Reloader::start(Arc::clone(&host), builder, origin, deliver),
            host,
            clock: Clock::new(options.start, options.fps_of(&stage.piece))
                .until(end_of(&stage.piece.program)),
            options,
            stage,
            next_stage: None,
            feeds,
            footage_warning: String::new(),
            screen,
            overlay: None,
            speaker: None,
            view: None,
            draws: 0,
            is_paused: false,
            is_stale: false,
            retry: None,
            failures: 0,
            load_problem: None,
            draw_problem: None,
            meter: RateMeter::default(),
            reporter: Reporter::default(),
        })
    }

    /// Plays until it is told to quit, or has drawn all the frames that were asked for.
    pub fn run(mut self, commands: &Receiver<Command>) -> Result<(), Error> {
        if let Err(error) = self.play(commands) {
            // Dropping a surface waits for the GPU, which may never finish.
            std::mem::forget(self);
            return Err(error);
        }
        self.reloader.stop();
        Ok(())
    }

    fn play(&mut self, commands: &Receiver<Command>) -> Result<(), Error> {
        self.load_sound()?;
        while !self.is_done() {
            let wake = self.view.and(self.retry).or(self.clock.due());
            for command in receive(commands, wake).into_iter().chain(commands.try_iter()) {
                match command {
                    Command::View(view) => {
                        self.view = view;
                        self.is_stale = true;
                    }
                    Command::Expose => {
                        let is_frame_callback =
                            self.screen.as_mut().is_some_and(|it| it.callbacks.stop_waiting());
                        self.is_stale |= !is_frame_callback;
                    }
                    Command::Overlay(layer) => {
                        self.overlay = layer;
                        self.is_stale = true;
                    }
                    Command::Cued => {}
                    Command::Playback(playback) => {
                        self.handle_playback(playback)?;
                        self.show()?;
                    }
                    Command::Open(path) => self.reloader.open(path),
                    Command::Built(built) => self.accept(built),
                    Command::Quit => return Ok(()),
                }
            }
            self.swap_stage()?;
            self.follow_scrub_bar()?;
            // Redraw a paused picture if a control has moved. A simulation is not redrawn, as that would advance it.
            if self.is_stopped()
                && !self.stage.is_stateful()
                && self.link.shared.lock().controls.has_pending()
            {
                self.step(0)?;
            }
            self.look_inside()?;
            self.draw_due()?;
            self.reporter.report(&self.stage, &self.link, self.draws, self.is_still())?;
            self.show()?;
            self.update_clock();
            self.keep_sound_in_step();
            self.update_window();
        }
        Ok(())
    }

    /// Follows the panel's list of passes. A still picture is redrawn for it, unless that would advance a simulation
    /// or the canvas already has the answer.
    fn look_inside(&mut self) -> Result<(), EngineError> {
        let reads_canvas = |stage: &Stage| stage.request.as_ref().is_some_and(|it| it.shown.is_none());
        let did_read_canvas = reads_canvas(&self.stage);
        if !self.reporter.pass_on_request(&mut self.stage, &self.link)? {
            return Ok(());
        }
        self.is_stale = true;
        let has_answer = self.stage.request.is_none() || did_read_canvas && reads_canvas(&self.stage);
        match (self.is_still(), has_answer || self.stage.is_stateful()) {
            (false, _) => Ok(()),
            (true, false) => self.step(0),
            (true, true) => self.stage.look_again(),
        }
    }

    fn is_done(&self) -> bool {
        self.options
            .frames
            .is_some_and(|frames| self.draws >= frames || self.draws > 0 && self.clock.has_ended())
    }

    fn is_stopped(&self) -> bool {
        self.is_paused || self.clock.has_ended()
    }

    /// Whether play has stopped, or waits for the scrub bar to be let go.
    fn is_still(&self) -> bool {
        self.is_stopped() || self.link.shared.lock().playhead.is_held
    }

    /// Does what has been asked with the scrub bar and its button.
    fn follow_scrub_bar(&mut self) -> Result<(), EngineError> {
        let mut input = self.link.shared.lock();
        let (wanted, is_toggled) =
            (input.playhead.wanted.take(), std::mem::take(&mut input.playhead.is_toggled));
        drop(input);
        if is_toggled {
            self.handle_playback(Playback::Pause)?;
        }
        match wanted
            .zip(self.stage.piece.program.duration())
            .map(|(time, end)| self.clock.frames_to(time, end))
        {
            None | Some(0) => Ok(()),
            Some(frames) => self.step(frames),
        }
    }

    /// Brings the scrub bar and the keyed controls to the time on screen, and returns that.
    fn update_panel(&self) -> f64 {
        let (program, played) = (&self.stage.piece.program, self.clock.time());
        let time = program.time_after(played);
        let mut input = self.link.shared.lock();
        input.controls.follow_keys(program, played);
        if input.playhead.move_to(Position {
            time,
            duration: program.duration(),
            is_stopped: self.is_stopped(),
        }) {
            self.link.send(WindowMessage::Advanced);
        }
        time
    }

    fn update_window(&mut self) {
        let time = self.update_panel();
        let problem = self.load_problem.as_ref().or(self.draw_problem.as_ref());
        self.link.set_problem(problem);
        self.link.set_title(&Title {
            name: self.stage.piece.title.as_ref().unwrap_or(&self.name),
            paused_at: self.is_still().then_some(time),
            rate: self.meter.rate,
            is_broken: problem.is_some(),
        });
    }

    fn handle_playback(&mut self, playback: Playback) -> Result<(), EngineError> {
        match playback {
            Playback::Pause if self.clock.has_ended() => {
                self.is_paused = false;
                self.reloader.restart(self.stage.piece.clone());
            }
            Playback::Pause => self.is_paused = !self.is_paused,
            Playback::Step(frames) => {
                self.is_paused = true;
                self.step(frames)?;
            }
            Playback::Seek(seconds) => self.step(self.clock.frames_in(seconds))?,
            Playback::Restart => self.reloader.restart(self.stage.piece.clone()),
            Playback::Screenshot => {
                let Stage { gpu, canvas, .. } = &self.stage;
                self.host.screenshot(&self.name, gpu, canvas.texture(), self.draws.saturating_sub(1))?;
            }
        }
        Ok(())
    }

    fn step(&mut self, frames: i64) -> Result<(), EngineError> {
        self.clock.step(frames);
        self.draw()
    }

    fn accept(&mut self, built: Built) {
        match built {
            Built::Loaded { name, stage, kind } => {
                self.name = name;
                self.load_problem = stage.as_ref().err().cloned();
                if let Ok(stage) = stage {
                    self.queue_swap(stage, kind);
                }
            }
            Built::Restarted(stage) => self.queue_swap(stage, SwapKind::Restart),
        }
    }

    /// If a swap is already queued, `stage` replaces it, and keeps only what both swaps would have kept.
    fn queue_swap(&mut self, stage: Box<Stage>, kind: SwapKind) {
        let earlier = self.next_stage.take().map_or(kind, |(_, earlier)| earlier);
        self.next_stage = Some((stage, kind.max(earlier)));
    }

    /// The size to draw at, or `None` if the window is hidden or all the frames have been drawn.
    fn size_to_draw(&self) -> Option<Size> {
        if self.is_done() { None } else { self.view }
    }

    /// Has the next stage draw the current time, paused or not. It replaces the old stage only if that works.
    fn swap_stage(&mut self) -> Result<(), EngineError> {
        let Some(window) = self.size_to_draw() else { return Ok(()) };
        let Some((mut stage, kind)) = self.next_stage.take() else { return Ok(()) };
        let rewinds = kind != SwapKind::Reload;
        let mut clock = self.clock_for(&stage.piece, rewinds);
        let time = if self.is_paused && !rewinds { clock.time() } else { clock.tick(Instant::now()) };
        let carry = |controls: &ControlValues, piece: &Piece| match kind {
            SwapKind::Reload | SwapKind::Restart => controls.carried_over_to(piece),
            SwapKind::Open => ControlValues::default().carried_over_to(piece),
        };
        let mut moved = carry(&self.link.shared.lock().controls, &stage.piece).take_pending();
        // What is pending stays so, and is sent again for the next draw. Only that one may see a press.
        moved.retain(|(_, change)| !matches!(change, Change::Press));
        if rewinds {
            self.link.shared.lock().keyboard = Keyboard::default();
        }
        let inputs = self.inputs(&stage, time);
        let inherited = if rewinds { Ok(()) } else { stage.inherit(&mut self.stage) };
        let prepared = inherited.and_then(|()| stage.set_controls(&moved));
        self.feeds.set(&stage.gpu, &stage.piece.footage);
        let prepared = prepared.and_then(|()| self.advance_footage(time, FOOTAGE_SEEK_WAIT));
        if let Err(error) =
            prepared.and_then(|()| stage.draw(window, &inputs, &mut self.feeds, &*self.host, &self.watchdog))
        {
            self.feeds.set(&self.stage.gpu, &self.stage.piece.footage);
            self.load_problem = Some(self.report_or_fail(error)?);
            return Ok(());
        }
        let sounds_the_same = stage.piece.program.sounds_like(&self.stage.piece.program)
            && stage.piece.footage == self.stage.piece.footage;
        self.stage = *stage;
        self.clock = clock;
        if !sounds_the_same {
            self.load_sound()?;
        }
        self.count_draw();
        // Controls may have moved during the draw, so they are carried over only now.
        let mut input = self.link.shared.lock();
        input.wants_keys = self.stage.piece.program.reads_keyboard();
        let controls = &mut input.controls;
        let had_pending = controls.has_pending();
        *controls = carry(controls, &self.stage.piece);
        if !had_pending {
            controls.take_pending();
        }
        controls.follow_keys(&self.stage.piece.program, time);
        self.link.send(WindowMessage::Swapped);
        Ok(())
    }

    /// The clock with which `piece` takes over. If `--time` is past its end, it rewinds to 0.
    fn clock_for(&self, piece: &Piece, rewinds: bool) -> Clock {
        let (fps, end) = (self.options.fps_of(piece), end_of(&piece.program));
        if rewinds {
            let start = self.options.start;
            return Clock::new(if end.is_some_and(|end| start >= end) { 0.0 } else { start }, fps).until(end);
        }
        let laps = laps_to_drop(&self.stage.piece.program, &piece.program, self.clock.time());
        self.clock.at_rate(fps).earlier_by(laps).until(end)
    }

    /// Takes the input that has been collected, for a draw of `stage` at `time`.
    fn inputs(&self, stage: &Stage, time: f64) -> Inputs {
        // Finding the time zone reads files, so only a program that asks for the date pays for it.
        let date = if stage.reads_date { today() } else { Date::DEFAULT };
        let mut input = self.link.shared.lock();
        let (pointer, keyboard) = (input.pointer.take(), input.keyboard);
        input.keyboard.end_draw();
        Inputs { time, delta: self.options.fps_of(&stage.piece).recip(), pointer, keyboard, date }
    }

    /// Brings the footage to `time`. If it fails, the player says so and goes on with the last good frame.
    fn advance_footage(&mut self, time: f64, patience: Duration) -> Result<(), EngineError> {
        match self.feeds.advance(time, patience) {
            Err(FootageError::Engine(error)) => return Err(error),
            Err(error) if error.to_string() != self.footage_warning => {
                self.footage_warning = error.to_string();
                self.host.warning(&self.footage_warning);
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives the speaker the sound of the present stage.
    fn load_sound(&mut self) -> Result<(), EngineError> {
        if self.options.is_muted {
            return Ok(());
        }
        let mix = Mix::new(self.stage.soundtrack()?, &self.stage.piece.footage, Ending::Loop);
        if mix.is_some() || self.speaker.is_some() {
            let speaker = self.speaker.get_or_insert_with(|| Speaker::open(&self.host));
            speaker.follow(self.clock.timeline());
            speaker.load(mix);
        }
        Ok(())
    }

    fn keep_sound_in_step(&mut self) {
        // Until the first draw has ended, it is not known when the clock starts.
        if let Some(speaker) = &self.speaker
            && self.draws > 0
        {
            self.clock.catch_up(speaker.lead(self.clock.timeline()));
            speaker.follow(self.clock.timeline());
        }
    }

    /// The first moment at which both the picture and the sound can start.
    fn earliest_start(&self) -> Instant {
        Instant::now() + self.speaker.as_ref().map_or(Duration::ZERO, Speaker::delay)
    }

    /// Runs the clock only while its frames can be seen.
    fn update_clock(&mut self) {
        let is_hidden = self.screen.as_ref().is_some_and(|screen| screen.callbacks.is_hidden());
        let is_seen = self.view.is_some() && (self.retry.is_none() || self.failures == 1) && !is_hidden;
        let is_running = is_seen && (!self.is_still() || self.draws == 0);
        self.clock
            .set_running(is_running, if self.draws == 0 { Instant::now() } else { self.earliest_start() });
        if !is_running {
            self.meter = RateMeter::default();
        }
    }

    /// Draws the frames that are due. There are several when the monitor is slower than the program.
    fn draw_due(&mut self) -> Result<(), EngineError> {
        self.update_clock();
        let began = Instant::now();
        let mut now = began;
        while self.clock.due().is_some_and(|due| due <= now) && !self.is_done() {
            self.draw()?;
            self.update_clock();
            let cost = now.elapsed();
            now += cost;
            if now + cost > began + MAX_CATCH_UP {
                break;
            }
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<(), EngineError> {
        let Some(window) = self.size_to_draw() else { return Ok(()) };
        let moved = self.link.shared.lock().controls.take_pending();
        self.stage.set_controls(&moved)?;
        let time = self.clock.tick(Instant::now());
        let inputs = self.inputs(&self.stage, time);
        let is_on_schedule = self.draws > 0 && self.clock.due().is_some();
        let advanced =
            self.advance_footage(time, if is_on_schedule { FOOTAGE_WAIT } else { FOOTAGE_SEEK_WAIT });
        match advanced
            .and_then(|()| self.stage.draw(window, &inputs, &mut self.feeds, &*self.host, &self.watchdog))
        {
            Ok(()) => self.count_draw(),
            // There is no picture to keep, or a script is waiting for the end.
            Err(error) if self.draws == 0 || self.options.frames.is_some() => return Err(error),
            Err(error) => {
                self.is_paused = true;
                self.draw_problem = Some(self.report_or_fail(error)?);
            }
        }
        Ok(())
    }

    fn count_draw(&mut self) {
        // Drivers finish compiling in the first draw, so the next ones are timed from its end. The same goes for
        // a draw after a seek or a restart, which the clock did not schedule.
        if self.draws == 0 || self.clock.due().is_none() {
            self.clock.run_from_last(self.earliest_start());
        }
        self.draws += 1;
        self.draw_problem = None;
        self.is_stale = true;
        self.meter.count(Instant::now());
    }

    /// Reports an error that the next save may mend, and returns any other as an error.
    fn report_or_fail(&self, error: EngineError) -> Result<Problem, EngineError> {
        if is_fatal(&error) { Err(error) } else { Ok(self.host.error(error)) }
    }

    fn show(&mut self) -> Result<(), Error> {
        let is_time = self.is_stale && self.retry.is_none_or(|retry| retry <= Instant::now());
        let is_waiting = self.screen.as_ref().is_some_and(|screen| screen.callbacks.is_waiting());
        let Some(window) = self.view else { return Ok(()) };
        if !is_time || is_waiting {
            return Ok(());
        }
        let gpu = &self.stage.gpu;
        // A window takes one surface at a time, so the old one goes first.
        let screen = match self.screen.take().filter(|screen| screen.gpu.device == gpu.device) {
            Some(screen) => screen,
            None => Screen::new(self.link.surface(&self.instance)?, gpu)?,
        };
        let shown = self.screen.insert(screen).show(self.stage.picture(), self.overlay.as_ref(), window);
        gpu.check()?;
        self.is_stale = shown.is_err();
        let (failures, cause) = match shown {
            Ok(()) | Err(PresentError::Hidden) => (0, String::new()),
            Err(PresentError::Outdated(cause)) => (self.failures + 1, cause),
            Err(PresentError::Lost) => {
                self.screen = None;
                (self.failures + 1, "its surface keeps being lost".into())
            }
        };
        if failures > MAX_FAILURES {
            return Err(DisplayError::Window(cause).into());
        }
        // One failure is usual while the window is being resized.
        let wait = if failures == 1 { Duration::ZERO } else { RETRY_DELAY };
        self.failures = failures;
        self.retry = self.is_stale.then(|| Instant::now() + wait);
        Ok(())
    }
}

/// The local date and time.
fn today() -> Date {
    Date::from_civil(jiff::ZonedDateTime::now().datetime())
}

/// The next command, or `None` once `deadline` has come.
fn receive(inbox: &Receiver<Command>, deadline: Option<Instant>) -> Option<Command> {
    let wait = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    match inbox.recv_timeout(wait) {
        Ok(command) => Some(command),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Command::Quit),
    }
}
