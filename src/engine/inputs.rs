//! What the host tells each draw.

/// Everything that varies between draws, but for the canvas size and the draw's number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Seconds. Keep the clock in `f64`: it is narrowed once, as it is written.
    pub time: f64,
    /// All zeros until the first pointer event.
    pub pointer: Pointer,
}

impl Inputs {
    /// That time, and no pointer.
    pub fn at(time: f64) -> Self {
        Self { time, ..Self::default() }
    }
}

/// What `pointer-inputs` writes. Positions are fractions of the canvas, from its top left.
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
    /// Wheel events since the previous draw, each counting 1; right and down are positive.
    pub scroll: [f32; 2],
}

impl Pointer {
    pub(super) fn to_floats(self) -> [f32; 12] {
        let Self {
            position: [x, y], click: [click_x, click_y], delta: [dx, dy], scroll: [right, down], ..
        } = self;
        [
            x,
            y,
            click_x,
            click_y,
            dx,
            dy,
            self.buttons.into(),
            self.pressure,
            self.modifiers.into(),
            right,
            down,
            0.0,
        ]
    }
}
