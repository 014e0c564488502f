//! The thread that draws: it keeps the pace, obeys the keys, and swaps programs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::app::Link;
use super::clock::Clock;
use super::keys::Control;
use super::reload::{Reloader, Request};
use super::screen::{Missed, Screen};
use super::stage::{Builder, Stage, is_fatal};
use super::title::{Meter, Title};
use super::{DisplayError, Error, Host, Options, Origin, Piece};
use crate::engine::{EngineError, Gpu, Inputs};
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
    Control(Control),
    Open(PathBuf),
    /// A file was read. With no stage, it is broken.
    Loaded {
        name: String,
        stage: Option<Box<Stage>>,
        rewinds: bool,
    },
    Restarted(Box<Stage>),
    Quit,
}

/// What the player is given before there is a window.
pub struct Plan {
    pub origin: Origin,
    pub piece: Piece,
    pub options: Options,
    pub host: Arc<dyn Host>,
}

pub struct Player {
    instance: wgpu::Instance,
    link: Link,
    host: Arc<dyn Host>,
    options: Options,
    reloader: (Sender<Request>, JoinHandle<()>),
    stage: Stage,
    /// A stage that takes over if its first draw works, and whether time then starts anew.
    successor: Option<(Box<Stage>, bool)>,
    screen: Option<Screen>,
    view: Option<Size>,
    clock: Clock,
    draws: u64,
    is_paused: bool,
    /// Whether the window lacks the canvas's picture.
    is_stale: bool,
    /// After a picture could not be shown, when to try again. Nothing is drawn until it has been.
    retry: Option<Instant>,
    failures: u32,
    name: String,
    is_broken: bool,
    meter: Meter,
}

impl Player {
    /// Opens a device and builds the first program. `commands` leads to [`Self::run`].
    pub fn new(plan: Plan, link: Link, commands: Sender<Command>) -> Result<Self, Error> {
        let Plan { origin, piece, options, host } = plan;
        let instance = Gpu::instance();
        let surface = link.surface(&instance)?;
        let mut builder = Builder::new(Gpu::adapter(&instance, Some(&surface))?, &piece.program, options)?;
        let stage = builder.build(piece)?;
        let screen = Some(Screen::new(surface, &stage.gpu)?);
        let (name, (requests, inbox)) = (origin.name.clone(), mpsc::channel());
        let reloader = Reloader::new(Arc::clone(&host), builder, commands, requests.clone());
        Ok(Self {
            instance,
            link,
            host,
            options,
            reloader: (requests, thread::spawn(move || reloader.run(&origin, &inbox))),
            stage,
            successor: None,
            screen,
            view: None,
            clock: Clock::new(options.start, options.fps),
            draws: 0,
            is_paused: false,
            is_stale: false,
            retry: None,
            failures: 0,
            name,
            is_broken: false,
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
        // A driver may crash if the process ends while it is building a pipeline.
        _ = self.reloader.0.send(Request::Quit);
        _ = self.reloader.1.join();
        Ok(())
    }

    fn play(&mut self, commands: &Receiver<Command>) -> Result<(), Error> {
        while !self.is_done() {
            let wake = self.view.and(self.retry).or(self.clock.due());
            for command in receive(commands, wake, Command::Quit).into_iter().chain(commands.try_iter()) {
                match command {
                    Command::View(view) => (self.view, self.is_stale) = (view, true),
                    Command::Expose => self.is_stale = true,
                    Command::Control(control) => {
                        self.control(control)?;
                        self.show()?;
                    }
                    Command::Open(path) => drop(self.reloader.0.send(Request::Open(path))),
                    Command::Loaded { name, stage, rewinds } => {
                        (self.name, self.is_broken) = (name, stage.is_none());
                        stage.into_iter().for_each(|stage| self.appoint(stage, rewinds));
                    }
                    Command::Restarted(stage) => self.appoint(stage, true),
                    Command::Quit => return Ok(()),
                }
            }
            self.hand_over()?;
            self.draw_due()?;
            self.show()?;
            self.keep_pace();
            self.link.set_title(&Title {
                name: &self.name,
                paused_at: self.is_paused.then(|| self.clock.time()),
                rate: self.meter.rate,
                is_broken: self.is_broken,
            });
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.draws >= frames)
    }

    fn control(&mut self, control: Control) -> Result<(), EngineError> {
        match control {
            Control::Pause => self.is_paused = !self.is_paused,
            Control::Step(frames) => {
                self.is_paused = true;
                self.step(frames)?;
            }
            Control::Seek(seconds) => self.step(self.clock.frames_in(seconds))?,
            Control::Restart => drop(self.reloader.0.send(Request::Restart(self.stage.piece.clone()))),
            Control::Screenshot => {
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

    fn appoint(&mut self, stage: Box<Stage>, rewinds: bool) {
        let was_to_rewind = self.successor.take().is_some_and(|(_, rewinds)| rewinds);
        self.successor = Some((stage, rewinds || was_to_rewind));
    }

    /// Lets a successor draw the present moment, paused or not, and keeps the old stage if it cannot.
    fn hand_over(&mut self) -> Result<(), EngineError> {
        let Some(window) = self.view.filter(|_| !self.is_done()) else { return Ok(()) };
        let Some((mut stage, rewinds)) = self.successor.take() else { return Ok(()) };
        let mut clock = if rewinds { Clock::new(self.options.start, self.options.fps) } else { self.clock };
        let time = if self.is_paused && !rewinds { clock.time() } else { clock.tick(Instant::now()) };
        let inputs = Inputs { pointer: self.link.take_pointer(), ..Inputs::at(time) };
        match stage.draw(window, &inputs, &*self.host, &self.link.watchdog) {
            Ok(()) => {
                (self.stage, self.clock) = (*stage, clock);
                self.count_draw();
                Ok(())
            }
            Err(error) => self.survive(error),
        }
    }

    /// Runs the clock only while its frames can be seen.
    fn keep_pace(&mut self) {
        let is_running = (!self.is_paused || self.draws == 0) && self.view.is_some() && self.retry.is_none();
        self.clock.set_running(is_running, Instant::now());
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
        let inputs =
            Inputs { pointer: self.link.take_pointer(), ..Inputs::at(self.clock.tick(Instant::now())) };
        match self.stage.draw(window, &inputs, &*self.host, &self.link.watchdog) {
            Ok(()) => self.count_draw(),
            // There is no picture to keep, or a script is waiting for the end.
            Err(error) if self.draws == 0 || self.options.frames.is_some() => return Err(error),
            Err(error) => {
                self.is_paused = true;
                self.survive(error)?;
            }
        }
        Ok(())
    }

    fn count_draw(&mut self) {
        // Drivers finish compiling in the first draw, which should not make the next ones late. A draw out
        // of turn, after a seek or a restart, sets the pace too.
        if self.draws == 0 || self.clock.due().is_none() {
            self.clock.run_from_last(Instant::now());
        }
        self.draws += 1;
        self.is_stale = true;
        self.meter.count(Instant::now());
    }

    /// Reports an error that the next save may mend, and returns any other.
    fn survive(&mut self, error: EngineError) -> Result<(), EngineError> {
        if is_fatal(&error) {
            return Err(error);
        }
        self.is_broken = true;
        self.host.error(error);
        Ok(())
    }

    fn show(&mut self) -> Result<(), Error> {
        let is_time = self.is_stale && self.retry.is_none_or(|retry| retry <= Instant::now());
        let Some(window) = self.view.filter(|_| is_time) else { return Ok(()) };
        let gpu = &self.stage.gpu;
        // A window takes one surface at a time, so the old one goes first.
        let screen = match self.screen.take().filter(|screen| screen.gpu.device == gpu.device) {
            Some(screen) => screen,
            None => Screen::new(self.link.surface(&self.instance)?, gpu)?,
        };
        let shown = self.screen.insert(screen).show(&self.stage.canvas, window);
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

/// The next message, or `None` once `deadline` has come. With no sender left, the message is `last`.
pub fn receive<T>(inbox: &Receiver<T>, deadline: Option<Instant>, last: T) -> Option<T> {
    let wait = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    match inbox.recv_timeout(wait) {
        Ok(message) => Some(message),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(last),
    }
}
