//! Turns mouse, touch and key events into `pointer-inputs`.

use winit::event::{MouseButton, MouseScrollDelta, TouchPhase};
use winit::keyboard::ModifiersState;

use crate::engine::Pointer;

const PRIMARY: u8 = 1;
const SPACE: u8 = 16;
/// The pressure of a press on a device that does not measure it.
const UNKNOWN_PRESSURE: f32 = 0.5;
/// The logical pixels of scrolling that count as one notch of a wheel.
const NOTCH_PIXELS: f64 = 100.0;

/// Positions are fractions of the window, and may lie outside it during a drag.
#[derive(Default)]
pub struct Tracker {
    state: Pointer,
    /// Where the mouse is. A finger moves the pointer, but not this.
    mouse: Option<[f32; 2]>,
    /// Whether the program has seen every move of the mouse. If not, the next one adds nothing to `delta`.
    is_tracked: bool,
    /// The buttons, and the Space among the modifiers, that have gone down since the last draw.
    new_buttons: u8,
    new_modifiers: u8,
    /// What the mouse's latest move added to the next draw's `delta`.
    latest_move: [f32; 2],
    /// The finger that is the pointer: the first one down.
    finger: Option<u64>,
    /// The keys that are down now. The program sees them at the next press, move or turn of the wheel.
    held: ModifiersState,
}

impl Tracker {
    /// The state for one draw. Moves and scrolling then count from zero. A tap that has come and gone since the
    /// last draw is still down in this one.
    pub fn take(&mut self) -> Pointer {
        let mut state = self.state;
        if state.buttons == 0 && self.new_buttons != 0 {
            state.click = state.click.map(f32::abs);
            state.pressure = UNKNOWN_PRESSURE;
        }
        state.buttons |= std::mem::take(&mut self.new_buttons);
        state.modifiers |= std::mem::take(&mut self.new_modifiers);
        self.state.delta = [0.0; 2];
        self.state.scroll = [0.0; 2];
        self.latest_move = [0.0; 2];
        state
    }

    pub fn is_down(&self) -> bool {
        self.state.buttons != 0
    }

    /// The mouse has entered or left the window. Only a drag is followed outside.
    pub fn mouse_crossed(&mut self) {
        if !self.is_down() {
            self.is_tracked = false;
        }
    }

    /// The mouse has moved to a place that the panel covers.
    pub fn mouse_covered(&mut self, at: [f32; 2]) {
        self.mouse = Some(at);
        self.is_tracked = false;
    }

    pub fn mouse_moved(&mut self, to: [f32; 2]) {
        // Outside the window, only a drag counts. winit also reports the position when the window gets the focus.
        if to != clamped(to) && self.state.buttons == 0 {
            return;
        }
        self.mouse = Some(to);
        if !self.is_tracked {
            self.is_tracked = true;
            self.state.position = clamped(to);
        }
        self.latest_move = self.move_to(to, None);
    }

    pub fn mouse_button(&mut self, button: MouseButton, is_down: bool) {
        let bit = match button {
            MouseButton::Left => PRIMARY,
            MouseButton::Right => 2,
            MouseButton::Middle => 4,
            MouseButton::Back => 8,
            MouseButton::Forward => 16,
            MouseButton::Other(_) => return,
        };
        if is_down { self.press(bit, self.mouse.unwrap_or_default(), None) } else { self.release(bit) }
    }

    pub fn touch(&mut self, finger: u64, phase: TouchPhase, at: [f32; 2], force: Option<f32>) {
        match phase {
            TouchPhase::Started if self.finger.is_none() => {
                self.finger = Some(finger);
                // On X11 the mouse jumps to the finger first, but a press is not a move.
                if self.mouse == Some(at) {
                    self.state.delta = difference(self.state.delta, std::mem::take(&mut self.latest_move));
                }
                self.press(PRIMARY, at, force);
            }
            _ if self.finger != Some(finger) => {}
            TouchPhase::Started | TouchPhase::Moved => _ = self.move_to(at, force),
            TouchPhase::Ended | TouchPhase::Cancelled => {
                self.finger = None;
                self.release(PRIMARY);
            }
        }
    }

    /// Adds the distance that a wheel or a trackpad has scrolled, on a screen with that scale factor.
    pub fn wheel(&mut self, delta: MouseScrollDelta, scale_factor: f64) {
        let notches = match delta {
            // winit calls a notch a line. A trackpad gives fractions of one on X11 and Windows.
            MouseScrollDelta::LineDelta(x, y) => [x, y],
            MouseScrollDelta::PixelDelta(by) => {
                [by.x, by.y].map(|pixels| (pixels / scale_factor / NOTCH_PIXELS) as f32)
            }
        };
        // winit gives the way that the content moves, which is against the scroll.
        self.state.scroll = difference(self.state.scroll, notches);
        self.sample_modifiers();
    }

    pub fn modifiers(&mut self, held: ModifiersState) {
        self.held = held;
    }

    pub fn space(&mut self, is_down: bool) {
        if is_down {
            self.new_modifiers |= SPACE;
            self.state.modifiers |= SPACE;
        } else {
            self.state.modifiers &= !SPACE;
        }
    }

    /// Lets go of everything, for when the releases will go to another window.
    pub fn cancel(&mut self) {
        self.finger = None;
        self.release(u8::MAX);
        self.space(false);
        self.new_buttons = 0;
        self.new_modifiers = 0;
    }

    fn press(&mut self, button: u8, at: [f32; 2], force: Option<f32>) {
        self.state.position = clamped(at);
        self.state.click = clamped(at);
        self.state.buttons |= button;
        self.new_buttons |= button;
        self.set_pressure(force);
        self.sample_modifiers();
    }

    /// Returns how far it moved.
    fn move_to(&mut self, to: [f32; 2], force: Option<f32>) -> [f32; 2] {
        let step = difference(clamped(to), self.state.position);
        self.state.delta = [0, 1].map(|axis| self.state.delta[axis] + step[axis]);
        self.state.position = clamped(to);
        self.set_pressure(force);
        self.sample_modifiers();
        step
    }

    fn release(&mut self, buttons: u8) {
        let was_down = self.state.buttons != 0;
        self.state.buttons &= !buttons;
        if was_down && self.state.buttons == 0 {
            self.state.click = self.state.click.map(|value| -value.abs());
            self.state.pressure = 0.0;
        }
    }

    fn set_pressure(&mut self, force: Option<f32>) {
        let unknown = if self.state.buttons == 0 { 0.0 } else { UNKNOWN_PRESSURE };
        self.state.pressure = force.filter(|force| *force > 0.0).map_or(unknown, |force| force.min(1.0));
    }

    fn sample_modifiers(&mut self) {
        let held = self.held;
        self.state.modifiers = self.state.modifiers & SPACE
            | u8::from(held.shift_key())
            | u8::from(held.control_key()) << 1
            | u8::from(held.alt_key()) << 2
            | u8::from(held.super_key()) << 3;
    }
}

fn clamped(position: [f32; 2]) -> [f32; 2] {
    position.map(|value| value.clamp(0.0, 1.0))
}

fn difference(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_are_clamped_and_summed_until_the_next_draw() {
        let mut tracker = Tracker::default();
        assert_eq!(tracker.take(), Pointer::default());
        [[0.5, 0.5], [0.75, 0.25], [2.0, 2.0]].into_iter().for_each(|to| tracker.mouse_moved(to));
        tracker.mouse_button(MouseButton::Middle, true);
        tracker.mouse_moved([1.5, -1.0]);
        let (position, click) = ([1.0, 0.0], [0.75, 0.25]);
        let resting = Pointer { position, click, buttons: 4, pressure: 0.5, ..Pointer::default() };
        assert_eq!(tracker.take(), Pointer { delta: [0.5, -0.5], ..resting });
        assert_eq!(tracker.take(), resting);
    }

    #[test]
    fn the_click_is_negated_when_the_last_button_goes_up() {
        let mut tracker = Tracker::default();
        tracker.mouse_moved([0.25, 0.5]);
        let mut after = |button, is_down| {
            tracker.mouse_button(button, is_down);
            let Pointer { buttons, click, pressure, .. } = tracker.take();
            (buttons, click, pressure)
        };
        assert_eq!(after(MouseButton::Left, true), (1, [0.25, 0.5], 0.5));
        assert_eq!(after(MouseButton::Forward, true), (17, [0.25, 0.5], 0.5));
        assert_eq!(after(MouseButton::Left, false), (16, [0.25, 0.5], 0.5));
        assert_eq!(after(MouseButton::Forward, false), (0, [-0.25, -0.5], 0.0));
    }

    #[test]
    fn a_tap_between_two_draws_is_down_in_one() {
        let mut tracker = Tracker::default();
        tracker.mouse_moved([0.25, 0.5]);
        for is_down in [true, false] {
            tracker.mouse_button(MouseButton::Left, is_down);
            tracker.space(is_down);
        }
        let (position, up) = ([0.25, 0.5], Pointer::default());
        let down = Pointer { position, click: position, buttons: 1, pressure: 0.5, modifiers: 16, ..up };
        assert_eq!(tracker.take(), down);
        assert_eq!(tracker.take(), Pointer { position, click: [-0.25, -0.5], ..up });
    }

    #[test]
    fn entering_the_window_is_no_move() {
        let mut tracker = Tracker::default();
        tracker.mouse_moved([0.0, 0.5]);
        tracker.mouse_crossed();
        [[1.0, 0.0], [0.75, 0.25]].into_iter().for_each(|to| tracker.mouse_moved(to));
        assert_eq!(tracker.take().delta, [-0.25, 0.25]);
    }

    #[test]
    fn scrolling_counts_in_proportion_to_its_distance() {
        let mut tracker = Tracker::default();
        tracker.wheel(MouseScrollDelta::LineDelta(1.0, -2.0), 2.0);
        assert_eq!(tracker.take().scroll, [-1.0, 2.0]);
        (0..8).for_each(|_| tracker.wheel(MouseScrollDelta::LineDelta(0.0, -0.0625), 1.0));
        assert_eq!(tracker.take().scroll, [0.0, 0.5]);
        (0..4).for_each(|_| tracker.wheel(MouseScrollDelta::PixelDelta((-12.5, 25.0).into()), 2.0));
        assert_eq!(tracker.take().scroll, [0.25, -0.5]);
        assert_eq!(tracker.take().scroll, [0.0, 0.0]);
    }

    #[test]
    fn space_is_seen_at_once_and_other_keys_with_the_pointer() {
        let mut tracker = Tracker::default();
        tracker.modifiers(ModifiersState::SHIFT | ModifiersState::ALT);
        tracker.space(true);
        assert_eq!(tracker.take().modifiers, 16);
        tracker.mouse_moved([0.0, 0.0]);
        assert_eq!(tracker.take().modifiers, 21);
        tracker.space(false);
        assert_eq!(tracker.take().modifiers, 5);
    }

    #[test]
    fn the_first_finger_is_the_pointer() {
        let mut tracker = Tracker::default();
        [[0.0, 0.25], [0.5, 0.5]].into_iter().for_each(|to| tracker.mouse_moved(to));
        tracker.touch(7, TouchPhase::Started, [0.5, 0.5], Some(0.0));
        tracker.touch(8, TouchPhase::Started, [0.1, 0.1], None);
        tracker.touch(8, TouchPhase::Ended, [0.1, 0.1], None);
        let down =
            Pointer { position: [0.5; 2], click: [0.5; 2], buttons: 1, pressure: 0.5, ..Pointer::default() };
        assert_eq!(tracker.take(), down);
        tracker.touch(7, TouchPhase::Moved, [0.75, 0.5], Some(0.9));
        let position = [0.75, 0.5];
        assert_eq!(tracker.take(), Pointer { position, delta: [0.25, 0.0], pressure: 0.9, ..down });
        tracker.touch(7, TouchPhase::Cancelled, position, None);
        assert_eq!(tracker.take(), Pointer { position, click: [-0.5; 2], ..Pointer::default() });
    }

    #[test]
    fn losing_the_focus_lets_go() {
        let mut tracker = Tracker::default();
        tracker.mouse_button(MouseButton::Right, true);
        tracker.space(true);
        tracker.cancel();
        assert_eq!(tracker.take(), Pointer::default());
    }
}
