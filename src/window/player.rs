//! The thread that draws: it keeps the pace, obeys the keys, and swaps programs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::error::{DisplayError, Error};
use super::host::{Host, Options, Origin, Piece, Problem};
use super::keys::Playback;
use super::link::{Link, Notice};
use super::overlay::Layer;
use super::reload::{Made, Reloader};
use super::screen::{Missed, Screen};
use super::speaker::Speaker;
use super::stage::{Builder, Stage, is_fatal};
use super::title::{Meter, Title};
use super::tuning::Tuning;
use super::watchdog::Watchdog;
use crate::engine::{Date, EngineError, Gpu, Inputs, Keyboard};
use crate::program::Size;

/// How long draws may go on catching up before one of them is shown.
const CATCHING_UP: Duration = Duration::from_millis(16);
/// The wait before trying again to show a picture.
const RETRY: Duration = Duration::from_millis(100);
/// Failures in a row after which a surface is given up.
const MOST_FAILURES: u32 = 50;

pub enum Command {
    /// The window's size, or `None` while it cannot be seen.
    View(Option<Size>),
    /// The window needs its picture again.
    Expose,
    /// What to paint over the picture from now on. A control may have moved.
    Overlay(Option<Layer>),
    Playback(Playback),
    Open(PathBuf),
    Made(Made),
    Quit,
}

/// What the player is given before there is a window.
pub struct Plan {
    pub origin: Origin,
    pub piece: Piece,
    pub options: Options,
    pub host: Arc<dyn Host>,
}

/// How much a stage keeps of the one that it replaces. Each keeps less than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Succession {
    /// After a save: the time, the buffers and textures, and the moved controls.
    Reload,
    /// The moved controls.
    Restart,
    /// Another file was opened.
    Anew,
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
    successor: Option<(Box<Stage>, Succession)>,
    screen: Option<Screen>,
    overlay: Option<Layer>,
    /// Opened for the first program that has sound.
    speaker: Option<Speaker>,
    view: Option<Size>,
    clock: Clock,
    draws: u64,
    is_paused: bool,
    /// Whether the window lacks the canvas's picture.
    is_stale: bool,
    /// After a picture could not be shown, when to try again. If that fails too, nothing is drawn until it works.
    retry: Option<Instant>,
    failures: u32,
    name: String,
    /// Why the file, as it was last saved, does not play.
    problem: Option<Problem>,
    /// Why the latest draw failed.
    fault: Option<Problem>,
    meter: Meter,
}

impl Player {
    /// Opens a device and builds the first program. `commands` leads to [`Self::run`].
    pub fn new(plan: Plan, link: Link, watchdog: Watchdog, commands: Sender<Command>) -> Result<Self, Error> {
        let Plan { origin, piece, options, host } = plan;
        link.shared.lock().tuning = Tuning::default().carried_to(&piece);
        link.shared.lock().wants_keys = piece.program.reads_keyboard();
        link.send(Notice::Swapped);
        let instance = Gpu::instance();
        let surface = link.surface(&instance)?;
        let mut builder = Builder::new(Gpu::adapter(&instance, Some(&surface.0))?, &piece.program, options)?;
        let stage = builder.build(piece)?;
        let screen = Some(Screen::new(surface, &stage.gpu)?);
        let deliver = move |made| _ = commands.send(Command::Made(made));
        Ok(Self {
            instance,
            link,
            watchdog,
            name: origin.name.clone(),
            reloader: Reloader::start(Arc::clone(&host), builder, origin, deliver),
            host,
            clock: Clock::new(options.start, options.fps_of(&stage.piece)),
            options,
            stage,
            successor: None,
            screen,
            overlay: None,
            speaker: None,
            view: None,
            draws: 0,
            is_paused: false,
            is_stale: false,
            retry: None,
            failures: 0,
            problem: None,
            fault: None,
            meter: Meter::default(),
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
                    Command::View(view) => (self.view, self.is_stale) = (view, true),
                    Command::Expose => {
                        let is_answer = self.screen.as_mut().is_some_and(|it| it.callbacks.stop_waiting());
                        self.is_stale |= !is_answer;
                    }
                    Command::Overlay(layer) => (self.overlay, self.is_stale) = (layer, true),
                    Command::Playback(playback) => {
                        self.obey(playback)?;
                        self.show()?;
                    }
                    Command::Open(path) => self.reloader.open(path),
                    Command::Made(made) => self.accept(made),
                    Command::Quit => return Ok(()),
                }
            }
            self.hand_over()?;
            // Another draw would take a simulation a step on, so that shows a moved control only when it next runs.
            if self.is_paused && !self.stage.is_stateful() && self.link.shared.lock().tuning.has_pending() {
                self.step(0)?;
            }
            self.draw_due()?;
            self.show()?;
            self.keep_pace();
            self.keep_sound_in_step();
            self.report();
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.draws >= frames)
    }

    fn report(&mut self) {
        let problem = self.problem.as_ref().or(self.fault.as_ref());
        self.link.set_problem(problem);
        self.link.set_title(&Title {
            name: self.stage.piece.title.as_ref().unwrap_or(&self.name),
            paused_at: self.is_paused.then(|| self.clock.time()),
            rate: self.meter.rate,
            is_broken: problem.is_some(),
        });
    }

    fn obey(&mut self, playback: Playback) -> Result<(), EngineError> {
        match playback {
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

    fn accept(&mut self, made: Made) {
        match made {
            Made::Loaded { name, stage, is_new } => {
                (self.name, self.problem) = (name, stage.as_ref().err().cloned());
                if let Ok(stage) = stage {
                    self.appoint(stage, if is_new { Succession::Anew } else { Succession::Reload });
                }
            }
            Made::Restarted(stage) => self.appoint(stage, Succession::Restart),
        }
    }

    fn appoint(&mut self, stage: Box<Stage>, succession: Succession) {
        let earlier = self.successor.take().map_or(succession, |(_, earlier)| earlier);
        self.successor = Some((stage, succession.max(earlier)));
    }

    /// Lets a successor draw the present moment, paused or not, and keeps the old stage if it cannot.
    fn hand_over(&mut self) -> Result<(), EngineError> {
        let Some(window) = self.view.filter(|_| !self.is_done()) else { return Ok(()) };
        let Some((mut stage, succession)) = self.successor.take() else { return Ok(()) };
        let rewinds = succession != Succession::Reload;
        let fps = self.options.fps_of(&stage.piece);
        let mut clock = if rewinds { Clock::new(self.options.start, fps) } else { self.clock.at_rate(fps) };
        let time = if self.is_paused && !rewinds { clock.time() } else { clock.tick(Instant::now()) };
        let carry = |tuning: &Tuning, piece: &Piece| match succession {
            Succession::Reload | Succession::Restart => tuning.carried_to(piece),
            Succession::Anew => Tuning::default().carried_to(piece),
        };
        let moved = carry(&self.link.shared.lock().tuning, &stage.piece).take_pending();
        if rewinds {
            self.link.shared.lock().keyboard = Keyboard::default();
        }
        let inputs = self.inputs(&stage, time);
        let inherited = if rewinds { Ok(()) } else { stage.inherit(&mut self.stage) };
        let tuned = inherited.and_then(|()| stage.tune(&moved));
        if let Err(error) = tuned.and_then(|()| stage.draw(window, &inputs, &*self.host, &self.watchdog)) {
            self.problem = Some(self.survive(error)?);
            return Ok(());
        }
        let sounds_the_same = stage.piece.program.sounds_like(&self.stage.piece.program);
        (self.stage, self.clock) = (*stage, clock);
        if !sounds_the_same {
            self.load_sound()?;
        }
        self.count_draw();
        // Controls may have moved during the draw, so they are carried over only now.
        let mut gathered = self.link.shared.lock();
        gathered.wants_keys = self.stage.piece.program.reads_keyboard();
        let tuning = &mut gathered.tuning;
        let had_pending = tuning.has_pending();
        *tuning = carry(tuning, &self.stage.piece);
        if !had_pending {
            tuning.take_pending();
        }
        self.link.send(Notice::Swapped);
        Ok(())
    }

    /// Takes what has been gathered for a draw of `stage` at `time`.
    fn inputs(&self, stage: &Stage, time: f64) -> Inputs {
        // Finding the time zone reads files, so only a program that asks for the date pays for it.
        let date = if stage.reads_date { today() } else { Date::DEFAULT };
        let mut gathered = self.link.shared.lock();
        let (pointer, keyboard) = (gathered.pointer.take(), gathered.keyboard);
        gathered.keyboard.end_draw();
        Inputs { time, delta: self.options.fps_of(&stage.piece).recip(), pointer, keyboard, date }
    }

    /// Gives the speaker the sound of the present stage.
    fn load_sound(&mut self) -> Result<(), EngineError> {
        let soundtrack = if self.options.is_muted { None } else { self.stage.soundtrack()? };
        if soundtrack.is_some() || self.speaker.is_some() {
            let speaker = self.speaker.get_or_insert_with(|| Speaker::open(&self.host));
            speaker.follow(self.clock.timeline());
            speaker.load(soundtrack);
        }
        Ok(())
    }

    fn keep_sound_in_step(&mut self) {
        // Until the first draw has ended, it is not known when the clock starts.
        if let Some(speaker) = self.speaker.as_ref().filter(|_| self.draws > 0) {
            self.clock.catch_up(speaker.lead(self.clock.timeline()));
            speaker.follow(self.clock.timeline());
        }
    }

    /// The first moment at which both the picture and the sound can start.
    fn soonest(&self) -> Instant {
        Instant::now() + self.speaker.as_ref().map_or(Duration::ZERO, Speaker::delay)
    }

    /// Runs the clock only while its frames can be seen.
    fn keep_pace(&mut self) {
        let is_hidden = self.screen.as_ref().is_some_and(|screen| screen.callbacks.is_hidden());
        let is_seen = self.view.is_some() && (self.retry.is_none() || self.failures == 1) && !is_hidden;
        let is_running = is_seen && (!self.is_paused || self.draws == 0);
        self.clock.set_running(is_running, if self.draws == 0 { Instant::now() } else { self.soonest() });
        if !is_running {
            self.meter = Meter::default();
        }
    }

    /// Draws the frames that are due. There are several when the monitor is slower than the program.
    fn draw_due(&mut self) -> Result<(), EngineError> {
        self.keep_pace();
        let began = Instant::now();
        let mut now = began;
        while self.clock.due().is_some_and(|due| due <= now) && !self.is_done() {
            self.draw()?;
            self.keep_pace();
            let cost = now.elapsed();
            now += cost;
            if now + cost > began + CATCHING_UP {
                break;
            }
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<(), EngineError> {
        let Some(window) = self.view.filter(|_| !self.is_done()) else { return Ok(()) };
        let moved = self.link.shared.lock().tuning.take_pending();
        self.stage.tune(&moved)?;
        let time = self.clock.tick(Instant::now());
        let inputs = self.inputs(&self.stage, time);
        match self.stage.draw(window, &inputs, &*self.host, &self.watchdog) {
            Ok(()) => self.count_draw(),
            // There is no picture to keep, or a script is waiting for the end.
            Err(error) if self.draws == 0 || self.options.frames.is_some() => return Err(error),
            Err(error) => {
                self.is_paused = true;
                self.fault = Some(self.survive(error)?);
            }
        }
        Ok(())
    }

    fn count_draw(&mut self) {
        // Drivers finish compiling in the first draw, which should not make the next ones late. A draw out
        // of turn, after a seek or a restart, sets the pace too.
        if self.draws == 0 || self.clock.due().is_none() {
            self.clock.run_from_last(self.soonest());
        }
        self.draws += 1;
        self.fault = None;
        self.is_stale = true;
        self.meter.count(Instant::now());
    }

    /// Reports an error that the next save may mend, and fails with any other.
    fn survive(&self, error: EngineError) -> Result<Problem, EngineError> {
        if is_fatal(&error) { Err(error) } else { Ok(self.host.error(error)) }
    }

    fn show(&mut self) -> Result<(), Error> {
        let is_time = self.is_stale && self.retry.is_none_or(|retry| retry <= Instant::now());
        let is_waiting = self.screen.as_ref().is_some_and(|screen| screen.callbacks.is_waiting());
        let Some(window) = self.view.filter(|_| is_time && !is_waiting) else { return Ok(()) };
        let gpu = &self.stage.gpu;
        // A window takes one surface at a time, so the old one goes first.
        let screen = match self.screen.take().filter(|screen| screen.gpu.device == gpu.device) {
            Some(screen) => screen,
            None => Screen::new(self.link.surface(&self.instance)?, gpu)?,
        };
        let shown = self.screen.insert(screen).show(&self.stage.canvas, self.overlay.as_ref(), window);
        gpu.check()?;
        self.is_stale = shown.is_err();
        let (failures, cause) = match shown {
            Ok(()) | Err(Missed::Hidden) => (0, String::new()),
            Err(Missed::Outdated(cause)) => (self.failures + 1, cause),
            Err(Missed::Lost) => {
                self.screen = None;
                (self.failures + 1, "its surface keeps being lost".into())
            }
        };
        if failures > MOST_FAILURES {
            return Err(DisplayError::Window(cause).into());
        }
        // One failure is usual while the window is being resized.
        let wait = if failures == 1 { Duration::ZERO } else { RETRY };
        (self.failures, self.retry) = (failures, self.is_stale.then(|| Instant::now() + wait));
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
