//! What the host tells each draw, and the built-in inputs that are made of it.

use crate::program::Size;
use crate::program::inputs::{DateInputs, DragInputs, KeyBits, KeyboardInputs, PointerInputs};

/// Everything that varies between draws, but for the canvas size and the draw's number.
///
/// Start from [`Inputs::at`], and set the fields that you have values for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inputs {
    /// The seconds played. Keep the clock in `f64`: it is narrowed once, as it is written. If the program loops, let
    /// the clock run on.
    pub time: f64,
    /// Seconds a draw: 1 / fps. At first 1 / 60.
    pub delta: f64,
    /// All zeros until the first pointer event.
    pub pointer: Pointer,
    /// At first, no key has been pressed.
    pub keyboard: Keyboard,
    /// At first [`Date::DEFAULT`].
    pub date: Date,
}

impl Inputs {
    /// That time, with every other field at its default.
    pub fn at(time: f64) -> Self {
        Self {
            time,
            delta: 1.0 / 60.0,
            pointer: Pointer::default(),
            keyboard: Keyboard::default(),
            date: Date::DEFAULT,
        }
    }
}

impl Default for Inputs {
    fn default() -> Self {
        Self::at(0.0)
    }
}

/// What `pointer-inputs` writes. Positions are fractions of the canvas, from its top left.
///
/// A press that is over before the next draw should still show in that draw's `buttons`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    /// Where it last pressed or moved.
    pub position: [f32; 2],
    /// Where it last pressed; negated once it is released.
    pub click: [f32; 2],
    /// How far it has moved since the previous draw.
    pub delta: [f32; 2],
    /// The sum of 1 primary, 2 secondary, 4 middle, 8 back and 16 forward.
    pub buttons: u8,
    /// From 0 to 1; 0.5 while a button is down on a device that cannot tell.
    pub pressure: f32,
    /// The sum of 1 Shift, 2 Ctrl, 4 Alt, 8 Meta and 16 Space.
    pub modifiers: u8,
    /// The distance scrolled since the previous draw, in notches of a wheel; right and down are positive.
    pub scroll: [f32; 2],
}

impl Pointer {
    pub(super) fn input(self) -> PointerInputs {
        let Self { position, click, delta, buttons, pressure, modifiers, scroll } = self;
        PointerInputs {
            x: position[0],
            y: position[1],
            click_x: click[0],
            click_y: click[1],
            dx: delta[0],
            dy: delta[1],
            buttons: buttons.into(),
            pressure,
            modifiers: modifiers.into(),
            scroll_x: scroll[0],
            scroll_y: scroll[1],
            padding: 0.0,
        }
    }
}

/// The state of the keys, for `keyboard-inputs`. Keep one, tell it of each event, and hand a copy to each draw.
///
/// A key's code is JavaScript's `keyCode` for that place on a US keyboard: 65 for A, 37 for the left arrow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keyboard {
    down: KeyBits,
    pressed: KeyBits,
    toggled: KeyBits,
}

impl Keyboard {
    /// A key has gone down. The repeats of a key that is held change nothing.
    pub fn press(&mut self, code: u8) {
        let (word, bit) = Self::place(code);
        if self.down[word] & bit == 0 {
            self.down[word] |= bit;
            self.pressed[word] |= bit;
            self.toggled[word] ^= bit;
        }
    }

    /// A key has come up.
    pub fn release(&mut self, code: u8) {
        let (word, bit) = Self::place(code);
        self.down[word] &= !bit;
    }

    /// Every key has come up, as is assumed when the window loses the focus.
    pub fn release_all(&mut self) {
        self.down = KeyBits::default();
    }

    /// Call this after each draw, so that a press shows in exactly one.
    pub fn end_draw(&mut self) {
        self.pressed = KeyBits::default();
    }

    fn place(code: u8) -> (usize, u32) {
        (usize::from(code / 32), 1 << (code % 32))
    }

    pub(super) fn input(self) -> KeyboardInputs {
        let Self { down, pressed, toggled } = self;
        // A tap that is shorter than a draw counts as down for that draw.
        KeyboardInputs { down: std::array::from_fn(|word| down[word] | pressed[word]), pressed, toggled }
    }
}

/// A day and a time of day, for `date-inputs`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    year: i16,
    month: u8,
    day: u8,
    seconds: f64,
}

impl Date {
    /// The midnight that begins the year 2000.
    pub const DEFAULT: Self = Self::new(2000, 1, 1, 0.0);

    /// The month and the day count from 1, and the seconds from midnight.
    pub const fn new(year: i16, month: u8, day: u8, seconds: f64) -> Self {
        Self { year, month, day, seconds }
    }

    /// This date, that many seconds later. One that no calendar has stays as it is.
    #[cfg(feature = "capture")]
    pub(crate) fn after(self, seconds: f64) -> Self {
        let later = || {
            let day = jiff::civil::Date::new(self.year, self.month.cast_signed(), self.day.cast_signed())?;
            day.at(0, 0, 0, 0).checked_add(jiff::SignedDuration::try_from_secs_f64(self.seconds + seconds)?)
        };
        later().map_or(self, Self::from_civil)
    }

    #[cfg(any(feature = "capture", feature = "window"))]
    pub(crate) fn from_civil(moment: jiff::civil::DateTime) -> Self {
        let seconds = moment.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        Self::new(moment.year(), moment.month().cast_unsigned(), moment.day().cast_unsigned(), seconds)
    }

    pub(super) fn input(self) -> DateInputs {
        let Self { year, month, day, seconds } = self;
        DateInputs {
            year: year.into(),
            month: f32::from(month) - 1.0,
            day: day.into(),
            seconds: seconds as f32,
        }
    }
}

/// The latest drag with the primary button, for `drag-inputs`. It follows the pointer from draw to draw.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drag {
    /// Where it started and how far it has come, as fractions of the canvas. `None` until the first press.
    ends: Option<[[f32; 2]; 2]>,
    is_down: bool,
    /// Whether it started with this draw.
    is_new: bool,
    /// Whether draws have been skipped, the first of which would have seen it start.
    has_skipped: bool,
}

impl Drag {
    /// Call this once before each draw.
    pub fn follow(&mut self, pointer: &Pointer) {
        let is_down = pointer.buttons & 1 != 0;
        let start = pointer.click.map(f32::abs);
        let continues = self.is_down && self.ends.is_some_and(|[known, _]| known == start);
        let ends = if is_down { Some([start, pointer.position]) } else { self.ends };
        *self =
            Self { ends, is_down, is_new: is_down && !continues && !self.has_skipped, has_skipped: false };
    }

    pub fn skip(&mut self) {
        self.has_skipped = true;
    }

    pub fn input(self, canvas: Size) -> DragInputs {
        let width = canvas.width as f32;
        let height = canvas.height as f32;
        let pixels = |[x, y]: [f32; 2]| [(x * width).floor(), (height - y * height).floor()];
        let [[start_x, start_y], [x, y]] = self.ends.map(|ends| ends.map(pixels)).unwrap_or_default();
        // Subtracting, unlike negating, gives no negative zero.
        let signed = |number: f32, is_positive| if is_positive { number } else { 0.0 - number };
        DragInputs { x, y, start_x: signed(start_x, self.is_down), start_y: signed(start_y, self.is_new) }
    }
}
