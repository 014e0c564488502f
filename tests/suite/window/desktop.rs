//! A display of a test's own with the player on it, to look at and to send input to.

use std::fmt::Debug;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::*;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(45);

/// A process that ends with its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Running {
    fn stop(&mut self) {
        // Asked rather than killed, so that Xvfb removes its socket.
        if let Ok(None) = self.0.try_wait() {
            _ = Command::new("sh").args(["-c", "kill $0", &self.0.id().to_string()]).status();
            _ = self.0.wait();
        }
    }
}

/// With no window manager, the window lies at the screen's top left.
pub struct Desktop {
    player: Running,
    server: Running,
    display: String,
    /// Holds the screen's pixels and the player's messages.
    scratch: Sandbox,
}

impl Desktop {
    /// Starts `pngine play` in `sandbox`, with these arguments.
    pub fn play(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::start(&mut sandbox.command(&format!("play {arguments}")))
    }

    pub fn start(command: &mut Command) -> Self {
        let scratch = Sandbox::new();
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -screen 0 320x240x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '))
            .arg(scratch.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Running)
            .expect("the window's tests need Xvfb");
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb should start").unwrap());
        on_display(command, &display).stderr(File::create(scratch.path("messages")).unwrap());
        Self { player: Running(command.spawn().unwrap()), server, display, scratch }
    }

    pub fn stop_server(&mut self) {
        self.server.stop();
    }

    /// Gives the keyboard the layout that XKB has this name for.
    pub fn set_layout(&self, layout: &str) {
        finish(on_display(Command::new("setxkbmap").arg(layout), &self.display), 0);
    }

    /// Runs xdotool's commands, in which `%1` is the window, and returns what they print.
    fn try_xdotool(&self, commands: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        on_display(&mut command, &self.display).args(["search", "--name", "pngine$"]);
        let output = command.args(commands.split(' ')).output().expect("the window's tests need xdotool");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    #[track_caller]
    pub fn send(&self, commands: &str) {
        self.try_xdotool(commands).unwrap_or_else(|| panic!("xdotool {commands}\n{}", self.messages()));
    }

    /// Presses keys as a keyboard would. `--window 0` keeps xdotool from faking the events instead.
    #[track_caller]
    pub fn press(&self, keys: &str) {
        self.send(&format!("windowfocus --sync %1 key --window 0 {keys}"));
    }

    pub fn title(&self) -> String {
        self.try_xdotool("getwindowname %1").unwrap_or_default()
    }

    pub fn messages(&self) -> String {
        String::from_utf8_lossy(&self.scratch.read("messages")).into()
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        // An XWD file: a header of big-endian words, a colour table, then rows of BGRX.
        let file = self.scratch.read("Xvfb_screen0");
        let word = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let at = word(0) + word(19) * 12 + y * word(12) + x * 4;
        [file[at + 2], file[at + 1], file[at]]
    }

    /// Looks again and again, and returns the first thing seen that `is_wanted`.
    #[track_caller]
    pub fn until<T: Debug>(&self, what: &str, look: impl FnMut() -> T, is_wanted: impl Fn(&T) -> bool) -> T {
        match poll(look, is_wanted) {
            Ok(seen) => seen,
            Err(seen) => panic!("waited for {what}, and saw {seen:?}\n{}", self.messages()),
        }
    }

    /// Waits for a pixel to have this colour, within 1.
    #[track_caller]
    pub fn shows(&self, x: usize, y: usize, colour: [u8; 3]) {
        let is_near =
            |seen: &[u8; 3]| seen.iter().zip(colour).all(|(seen, wanted)| seen.abs_diff(wanted) <= 1);
        self.until(&format!("{colour:?} at {x},{y}"), || self.pixel(x, y), is_near);
    }

    #[track_caller]
    pub fn is_titled(&self, part: &str) -> String {
        self.until(part, || self.title(), |title| title.contains(part))
    }

    #[track_caller]
    pub fn says(&self, part: &str) {
        self.until(part, || self.messages(), |messages| messages.contains(part));
    }

    /// Waits for the player to exit with `code`, and returns its messages.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> String {
        let status = poll(|| self.player.0.try_wait().unwrap(), Option::is_some).ok().flatten();
        let messages = self.messages();
        assert_eq!(status.and_then(|status| status.code()), Some(code), "{status:?}\n{messages}");
        assert!(!messages.contains("panicked"), "{messages}");
        messages
    }
}

/// Keeps a command off the desktop that the tests were started from.
pub fn on_display<'a>(command: &'a mut Command, display: &str) -> &'a mut Command {
    command.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET")
}

pub fn poll<T>(mut look: impl FnMut() -> T, is_wanted: impl Fn(&T) -> bool) -> Result<T, T> {
    let began = Instant::now();
    loop {
        match look() {
            seen if is_wanted(&seen) => return Ok(seen),
            seen if began.elapsed() > PATIENCE => return Err(seen),
            _ => std::thread::sleep(Duration::from_millis(15)),
        }
    }
}
