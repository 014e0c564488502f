// Turns key events into what `keyboard-inputs` writes.

import { makeFocusable } from "./focus.js";

/** @import { KeyboardInputs } from "./format/schema.js" */
/** @import { Targets } from "./parts.js" */

/** JavaScript's key code for each place on a US keyboard, by the place's name, apart from the numbered ones. */
const KEY_CODES = /** @type {Record<string, number>} */ ({
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  NumpadEnter: 13,
  ShiftLeft: 16,
  ShiftRight: 16,
  ControlLeft: 17,
  ControlRight: 17,
  AltLeft: 18,
  AltRight: 18,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  PrintScreen: 44,
  Insert: 45,
  Delete: 46,
  MetaLeft: 91,
  MetaRight: 92,
  ContextMenu: 93,
  NumpadMultiply: 106,
  NumpadAdd: 107,
  NumpadSubtract: 109,
  NumpadDecimal: 110,
  NumpadDivide: 111,
  NumLock: 144,
  ScrollLock: 145,
  Semicolon: 186,
  Equal: 187,
  Comma: 188,
  Minus: 189,
  Period: 190,
  Slash: 191,
  Backquote: 192,
  BracketLeft: 219,
  Backslash: 220,
  BracketRight: 221,
  Quote: 222,
  IntlBackslash: 226,
});

/** The key code that comes before number 1 of each numbered family. */
const FAMILIES = /** @type {Record<string, number>} */ ({ Digit: 48, Numpad: 96, F: 111 });

/**
 * @param {string} place A `KeyboardEvent`'s `code`, which no layout changes.
 * @returns {number | undefined}
 */
const keyCodeOf = (place) => {
  if (/^Key[A-Z]$/.test(place)) return place.charCodeAt(3);
  const [, family, number] = /^(Digit|Numpad|F)(\d+)$/.exec(place) ?? [];
  return family ? FAMILIES[family] + Number(number) : KEY_CODES[place];
};

/** @param {Iterable<number>} keys */
const bitsOf = (keys) => {
  const words = Array(8).fill(0);
  for (const key of keys) words[key >> 5] |= 1 << (key & 31);
  return words;
};

/**
 * The browser keeps its shortcuts, and the keys that a visitor needs to leave.
 * @param {KeyboardEvent} event
 */
const isBrowsers = ({ code, ctrlKey, altKey, metaKey }) =>
  ctrlKey || altKey || metaKey || /^(Tab|Escape|F\d+)$/.test(code);

/**
 * Makes the piece take the focus, and listens while it has it. `take` gives the state for one draw, and `forget`
 * drops the presses since the last.
 * @param {Targets} targets
 * @param {AbortSignal} signal Ends the listening.
 * @returns {{ take: () => KeyboardInputs, forget: () => void }}
 */
export const trackKeyboard = (targets, signal) => {
  const { focusTarget } = targets;
  /** @type {Map<string, number>} The key code of each place that is held. Two places may have the same code. */
  const held = new Map();
  /** @type {Set<number>} */
  const pressed = new Set();
  /** @type {Set<number>} */
  let toggled = new Set();
  /** What that was at the last draw. */
  let lastToggled = new Set(toggled);

  makeFocusable(targets, signal);

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const key = keyCodeOf(event.code);
    if (key === undefined) return;
    // The arrows and Space would otherwise scroll the page.
    if (!isBrowsers(event)) event.preventDefault();
    if (event.repeat) return;
    held.set(event.code, key);
    pressed.add(key);
    if (!toggled.delete(key)) toggled.add(key);
  };

  focusTarget.addEventListener("keydown", press, { signal });
  focusTarget.addEventListener("keyup", ({ code }) => held.delete(code), { signal });
  // The releases will go elsewhere.
  focusTarget.addEventListener("blur", () => held.clear(), { signal });

  return {
    take() {
      const down = bitsOf([...held.values(), ...pressed]);
      const state = { down, pressed: bitsOf(pressed), toggled: bitsOf(toggled) };
      pressed.clear();
      lastToggled = new Set(toggled);
      return state;
    },
    forget() {
      pressed.clear();
      toggled = new Set(lastToggled);
    },
  };
};
