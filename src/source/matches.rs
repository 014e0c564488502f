//! Finds the runs of a text that also occur in the program's shaders, so that they are not stored twice.

use std::collections::HashMap;
use std::ops::Range;

use super::template::{Hole, Segment};

/// A shorter run costs less as text.
const SHORTEST: usize = 24;
/// The most places in the shaders that are indexed. In longer shaders, only longer runs are found.
const MOST_PLACES: usize = 1 << 18;

pub struct Finder<'a> {
    shaders: &'a str,
    /// Where each run of [`SHORTEST`] bytes first appears.
    places: HashMap<&'a [u8], usize>,
}

impl<'a> Finder<'a> {
    pub fn new(shaders: &'a str) -> Self {
        let step = shaders.len().div_ceil(MOST_PLACES).max(1);
        let windows = shaders.as_bytes().windows(SHORTEST).enumerate().step_by(step);
        Self { shaders, places: windows.rev().map(|(at, window)| (window, at)).collect() }
    }

    /// `text` as segments, with a hole for each of the first `most` runs.
    pub fn split(&self, text: &str, most: usize) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut done = 0;
        for (run, from) in self.runs(text).into_iter().take(most) {
            segments.push(Segment::Text(text[done..run.start].into()));
            segments.push(Segment::Hole(Hole::Shader(from..from + run.len())));
            done = run.end;
        }
        segments.push(Segment::Text(text[done..].into()));
        segments
    }

    /// Each run in `text`, in order, and where it starts in the shaders.
    fn runs(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let ours = text.as_bytes();
        let theirs = self.shaders.as_bytes();
        let mut runs = Vec::<(Range<usize>, usize)>::new();
        let mut at = 0;
        while let Some(window) = ours.get(at..at + SHORTEST) {
            let Some(&place) = self.places.get(window) else {
                at += 1;
                continue;
            };
            let before =
                ours[..at].iter().rev().zip(theirs[..place].iter().rev()).take_while(|(a, b)| a == b).count();
            let after = ours[at..].iter().zip(&theirs[place..]).take_while(|(a, b)| a == b).count();
            // Shaders often begin alike, so an earlier, shorter match in another shader may lie inside this one.
            while runs.pop_if(|(earlier, _)| earlier.start >= at - before).is_some() {}
            let start =
                text.ceil_char_boundary((at - before).max(runs.last().map_or(0, |(last, _)| last.end)));
            runs.push((start..text.floor_char_boundary(at + after), place + start - at));
            at += after;
        }
        runs
    }
}
