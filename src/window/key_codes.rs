//! The codes by which a program knows the keys.

use winit::keyboard::{KeyCode as K, PhysicalKey};

/// Runs of keys whose codes follow one another, each with the code of its first.
const RUNS: &[(u8, &[K])] = &[
    (8, &[K::Backspace, K::Tab]),
    (13, &[K::Enter]),
    (13, &[K::NumpadEnter]),
    (16, &[K::ShiftLeft, K::ControlLeft, K::AltLeft, K::Pause, K::CapsLock]),
    (16, &[K::ShiftRight, K::ControlRight, K::AltRight]),
    (27, &[K::Escape]),
    (32, &[K::Space, K::PageUp, K::PageDown, K::End, K::Home]),
    (37, &[K::ArrowLeft, K::ArrowUp, K::ArrowRight, K::ArrowDown]),
    (44, &[K::PrintScreen, K::Insert, K::Delete]),
    (48, &[K::Digit0, K::Digit1, K::Digit2, K::Digit3, K::Digit4]),
    (53, &[K::Digit5, K::Digit6, K::Digit7, K::Digit8, K::Digit9]),
    (65, &[K::KeyA, K::KeyB, K::KeyC, K::KeyD, K::KeyE, K::KeyF, K::KeyG, K::KeyH, K::KeyI]),
    (74, &[K::KeyJ, K::KeyK, K::KeyL, K::KeyM, K::KeyN, K::KeyO, K::KeyP, K::KeyQ, K::KeyR]),
    (83, &[K::KeyS, K::KeyT, K::KeyU, K::KeyV, K::KeyW, K::KeyX, K::KeyY, K::KeyZ]),
    (91, &[K::SuperLeft, K::SuperRight, K::ContextMenu]),
    (96, &[K::Numpad0, K::Numpad1, K::Numpad2, K::Numpad3, K::Numpad4]),
    (101, &[K::Numpad5, K::Numpad6, K::Numpad7, K::Numpad8, K::Numpad9]),
    (106, &[K::NumpadMultiply, K::NumpadAdd, K::NumpadComma]),
    (109, &[K::NumpadSubtract, K::NumpadDecimal, K::NumpadDivide]),
    (112, &[K::F1, K::F2, K::F3, K::F4, K::F5, K::F6, K::F7, K::F8, K::F9, K::F10, K::F11, K::F12]),
    (144, &[K::NumLock, K::ScrollLock]),
    (186, &[K::Semicolon, K::Equal, K::Comma, K::Minus, K::Period, K::Slash, K::Backquote]),
    (219, &[K::BracketLeft, K::Backslash, K::BracketRight, K::Quote]),
    (226, &[K::IntlBackslash]),
];

/// JavaScript's `keyCode` for that place on a US keyboard.
pub fn key_code(place: PhysicalKey) -> Option<u8> {
    let find = |(first, keys): &(u8, &[K])| Some(first + keys.iter().position(|key| place == *key)? as u8);
    RUNS.iter().find_map(find)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_ends_on_the_right_code() {
        let ends = [
            (K::AltRight, 18),
            (K::CapsLock, 20),
            (K::Home, 36),
            (K::ArrowDown, 40),
            (K::Delete, 46),
            (K::Digit9, b'9'),
            (K::KeyI, b'I'),
            (K::KeyR, b'R'),
            (K::KeyZ, b'Z'),
            (K::Numpad9, 105),
            (K::NumpadDivide, 111),
            (K::F12, 123),
            (K::Backquote, 192),
            (K::Quote, 222),
        ];
        for (key, code) in ends {
            assert_eq!(key_code(key.into()), Some(code), "{key:?}");
        }
        assert_eq!(key_code(K::AudioVolumeUp.into()), None);
    }
}
