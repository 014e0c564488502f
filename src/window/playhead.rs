//! Where play has got to in a piece's timeline, and where the scrub bar wants it.

use crate::program::Program;

/// What the panel shows of the player's clock.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    /// The time on screen, as the shaders saw it.
    pub time: f64,
    pub duration: Option<f64>,
    /// Whether play is paused, or has reached the end.
    pub is_stopped: bool,
}

/// The player writes the position and the panel writes the rest.
#[derive(Default)]
pub struct Playhead {
    pub position: Position,
    /// The time that the bar was last moved to, until the player takes it. A slow piece skips the moves before that.
    pub wanted: Option<f64>,
    /// Whether the button that plays and pauses has been pressed, until the player takes that.
    pub is_toggled: bool,
    /// Whether the bar is being dragged. The clock stands still meanwhile.
    pub is_held: bool,
    /// Whether the panel shows something that moves with the clock, and waits to be told of the next position.
    pub is_watched: bool,
}

impl Playhead {
    /// Returns whether the panel must be told. It is told once for each layout, so never while it is hidden.
    pub fn move_to(&mut self, position: Position) -> bool {
        std::mem::replace(&mut self.position, position) != position && std::mem::take(&mut self.is_watched)
    }
}

/// The time at which play stops, if it does.
pub fn end_of(program: &Program) -> Option<f64> {
    program.duration().filter(|_| !program.loops())
}

/// The seconds to take off the clock, so that an edit to the length of a loop keeps the time that is on screen.
pub fn laps_to_drop(old: &Program, new: &Program, played: f64) -> f64 {
    let is_same_loop = new.loops() && new.duration() == old.duration();
    if is_same_loop { 0.0 } else { played - old.time_after(played) }
}
