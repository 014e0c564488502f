//! The player's keys. Space is not among them: it belongs to the program.

use winit::keyboard::{Key, ModifiersState, NamedKey};

/// The keys, as help lists them.
pub const KEYS: &str = "\
Keys:
  P             pause, or play on
  . and ,       pause, and step one frame forwards or back
  Right, Left   seek 1 second; 10 with Shift
  R, Home       restart, with fresh buffers and textures
  F, F11        full screen
  S, F12        save a screenshot in the current folder
  Q, Escape     quit
Space and the pointer belong to the program. Drop a document or a PNG on the window to play it.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Control(Control),
    Fullscreen,
    Quit,
}

/// An action that the player carries out, rather than the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Pause,
    /// By frames.
    Step(i64),
    /// By seconds.
    Seek(f64),
    Restart,
    Screenshot,
}

/// What pressing `key` does. Only steps and seeks repeat while it is held.
pub fn action(key: Key<&str>, modifiers: ModifiersState, is_repeat: bool) -> Option<Action> {
    // Such chords are meant for the desktop, or for an editor that has just lost the focus.
    if !(modifiers - ModifiersState::SHIFT).is_empty() {
        return None;
    }
    let seconds = if modifiers.shift_key() { 10.0 } else { 1.0 };
    Some(Action::Control(match key {
        Key::Character(".") => Control::Step(1),
        Key::Character(",") => Control::Step(-1),
        Key::Named(NamedKey::ArrowRight) => Control::Seek(seconds),
        Key::Named(NamedKey::ArrowLeft) => Control::Seek(-seconds),
        _ if is_repeat => return None,
        Key::Character("p" | "P") => Control::Pause,
        Key::Character("r" | "R") | Key::Named(NamedKey::Home) => Control::Restart,
        Key::Character("s" | "S") | Key::Named(NamedKey::F12) => Control::Screenshot,
        Key::Character("f" | "F") | Key::Named(NamedKey::F11) => return Some(Action::Fullscreen),
        Key::Character("q" | "Q") | Key::Named(NamedKey::Escape) => return Some(Action::Quit),
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn space_chords_and_held_toggles_do_nothing() {
        let none = ModifiersState::empty();
        assert_eq!(action(Key::Named(NamedKey::Space), none, false), None);
        assert_eq!(action(Key::Character("s"), ModifiersState::CONTROL, false), None);
        assert_eq!(action(Key::Character("p"), none, true), None);
        assert_eq!(action(Key::Character("."), none, true), Some(Action::Control(Control::Step(1))));
    }
}
