//! The player's keys. Space is not among them: it belongs to the program.

use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

/// The keys, as help lists them.
pub const KEYS: &str = "\
Keys:
  P             pause, or play on
  . and ,       pause, and step one frame forwards or back
  Right, Left   seek 1 second; 10 with Shift
  R, Home       restart, with fresh buffers and textures
  Tab           show or hide the controls
  F, F11        full screen
  S, F12        save a screenshot in the current folder
  Q, Escape     quit
If the program reads the keyboard, these need Ctrl, except Tab, Escape, F11 and F12.
Space and the pointer belong to the program. Drop a document or a PNG on the window to play it.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Playback(Playback),
    Panel,
    Fullscreen,
    Quit,
}

/// An action that the player carries out, rather than the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Playback {
    Pause,
    /// By frames.
    Step(i64),
    /// By seconds.
    Seek(f64),
    Restart,
    Screenshot,
}

/// The key to match shortcuts against. It is usually the character that was typed. On a non-Latin layout, such as
/// Russian or Greek, it is the character that a US keyboard has in that place, which the key's cap shows too.
pub fn as_latin(typed: Key<&str>, place: PhysicalKey) -> Key<&str> {
    let (Key::Character(text), PhysicalKey::Code(place)) = (&typed, place) else { return typed };
    // Greek and Hebrew have no letter on Q, but these marks.
    if text.is_ascii() && !(place == KeyCode::KeyQ && matches!(*text, ";" | "/")) {
        return typed;
    }
    Key::Character(match place {
        KeyCode::KeyF => "f",
        KeyCode::KeyP => "p",
        KeyCode::KeyQ => "q",
        KeyCode::KeyR => "r",
        KeyCode::KeyS => "s",
        KeyCode::Comma => ",",
        KeyCode::Period => ".",
        _ => return typed,
    })
}

/// What pressing `key` does. Only steps and seeks repeat while it is held. If the program `wants_keys`, most
/// need Ctrl.
pub fn action(
    key: Key<&str>,
    modifiers: ModifiersState,
    is_repeat: bool,
    wants_keys: bool,
) -> Option<Action> {
    let chord = modifiers - ModifiersState::SHIFT;
    let is_reserved =
        matches!(key, Key::Named(NamedKey::Tab | NamedKey::Escape | NamedKey::F11 | NamedKey::F12));
    // Any other chord is meant for the desktop, or for an editor that has just lost the focus.
    let is_for_player = if chord.is_empty() {
        is_reserved || !wants_keys
    } else {
        wants_keys && chord == ModifiersState::CONTROL
    };
    if !is_for_player {
        return None;
    }
    let seconds = if modifiers.shift_key() { 10.0 } else { 1.0 };
    Some(Action::Playback(match key {
        Key::Character(".") => Playback::Step(1),
        Key::Character(",") => Playback::Step(-1),
        Key::Named(NamedKey::ArrowRight) => Playback::Seek(seconds),
        Key::Named(NamedKey::ArrowLeft) => Playback::Seek(-seconds),
        _ if is_repeat => return None,
        Key::Character("p" | "P") => Playback::Pause,
        Key::Character("r" | "R") | Key::Named(NamedKey::Home) => Playback::Restart,
        Key::Character("s" | "S") | Key::Named(NamedKey::F12) => Playback::Screenshot,
        Key::Named(NamedKey::Tab) => return Some(Action::Panel),
        Key::Character("f" | "F") | Key::Named(NamedKey::F11) => return Some(Action::Fullscreen),
        Key::Character("q" | "Q") | Key::Named(NamedKey::Escape) => return Some(Action::Quit),
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_layout_without_latin_letters_goes_by_place() {
        let cases = [
            ("Russian", "з", KeyCode::KeyP, "p"),
            ("Russian", "ю", KeyCode::Period, "."),
            ("Greek", ";", KeyCode::KeyQ, "q"),
            ("French", "a", KeyCode::KeyQ, "a"),
            ("French", "q", KeyCode::KeyA, "q"),
            ("Dvorak", "'", KeyCode::KeyQ, "'"),
        ];
        for (layout, typed, place, wanted) in cases {
            assert_eq!(as_latin(Key::Character(typed), place.into()), Key::Character(wanted), "{layout}");
        }
    }

    #[test]
    fn space_chords_and_held_toggles_do_nothing() {
        let none = ModifiersState::empty();
        assert_eq!(action(Key::Named(NamedKey::Space), none, false, false), None);
        assert_eq!(action(Key::Character("s"), ModifiersState::CONTROL, false, false), None);
        assert_eq!(action(Key::Character("p"), none, true, false), None);
        assert_eq!(action(Key::Character("."), none, true, false), Some(Action::Playback(Playback::Step(1))));
    }
}
