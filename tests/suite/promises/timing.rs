//! The timeline, the keys and the spans of a generated piece. Their moments lie among its first few draws, so that a
//! poster falls before them, on them and after them.

use crate::dice::Dice;

const DEFAULT_BPM: f64 = 120.0;

/// It has dice of its own, so that a seed gives the same piece with any timing.
pub struct Timing {
    dice: Dice,
    fps: f64,
    bpm: f64,
}

impl Timing {
    pub fn new(seed: u64) -> Self {
        Self { dice: Dice(!seed), fps: 60.0, bpm: DEFAULT_BPM }
    }

    /// Takes the piece's rate. Returns what its `timeline` states beside that, if it `has_form`.
    pub fn timeline(&mut self, fps: f64, has_form: bool) -> String {
        self.fps = fps;
        if !has_form {
            return String::new();
        }
        self.bpm = self.dice.pick(&[90.0, 1000.0]);
        let length = match self.dice.below(4) {
            0 => String::new(),
            1 => format!(" :duration {}", 4.0 / fps),
            _ => format!(" :duration {} :loop true", self.dice.pick(&[2.5, 3.0]) / fps),
        };
        format!(" :bpm {}{length}", self.bpm)
    }

    /// Most often a key for each of two `contents`, and otherwise none.
    pub fn keys(&mut self, contents: [&str; 2]) -> String {
        self.keys_at(self.bpm, contents)
    }

    /// As [`Self::keys`], for the document of a layer, which has no timeline.
    pub fn keys_in_layer(&mut self, contents: [&str; 2]) -> String {
        self.keys_at(DEFAULT_BPM, contents)
    }

    fn keys_at(&mut self, bpm: f64, contents: [&str; 2]) -> String {
        if self.dice.one_in(5) {
            return String::new();
        }
        let draws = [self.dice.pick(&[0.0, 1.0, 1.5]), self.dice.pick(&[2.0, 3.0, 6.5])];
        let key = |(draw, contents): (f64, &str)| {
            let time = draw / self.fps;
            let moment = match self.dice.one_in(2) {
                true => format!(":time {time}"),
                false => format!(":beat {}", time * bpm / 60.0),
            };
            format!("\n  (key {moment} {contents}{})", self.dice.pick(&["", " :ease smooth", " :ease hold"]))
        };
        draws.into_iter().zip(contents).map(key).collect()
    }

    /// Most often a `:during` for a pass, and otherwise nothing.
    pub fn span(&mut self) -> String {
        let [start, end] = self.dice.pick(&[[0, 2], [1, 4], [2, 9]]);
        let span = format!(" :during [(/ {start} {0}) (/ {end} {0})]", self.fps);
        if self.dice.one_in(3) { String::new() } else { span }
    }
}
