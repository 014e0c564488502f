// The optional part for the inputs that most programs do without: the keyboard, the date and Shadertoy's drag.

import { addNote } from "./element/note.js";
import { autofocus, focusPiece } from "./focus.js";
import { trackKeyboard } from "./keyboard.js";

/** @import { DateInputs, DragInputs, PointerInputs } from "./format/schema.js" */
/** @import { View } from "./element/view.js" */
/** @import { Size } from "./engine/scene.js" */
/** @import { Open } from "./parts.js" */
/** @import { Player } from "./player.js" */

/** @typedef {{ pointer: PointerInputs, isDown: boolean, isNew: boolean }} Drag `pointer` is from its latest draw. */

const PRIMARY = 1;

/** @returns {DateInputs} */
const localDate = () => {
  const now = new Date();
  const seconds = (now.getTime() / 1000 - now.getTimezoneOffset() * 60) % 86_400;
  return { year: now.getFullYear(), month: now.getMonth(), day: now.getDate(), seconds };
};

/**
 * @param {Drag | undefined} drag
 * @param {Size} canvas
 * @returns {DragInputs}
 */
const dragInputs = (drag, { width, height }) => {
  if (!drag) return { x: 0, y: 0, startX: 0, startY: 0 };
  const { pointer, isDown, isNew } = drag;
  /** @type {(number: number, isPositive: boolean) => number} Subtracting, unlike negating, gives no negative zero. */
  const signed = (number, isPositive) => (isPositive ? number : 0 - number);
  return {
    x: Math.floor(pointer.x * width),
    y: Math.floor(height - pointer.y * height),
    startX: signed(Math.floor(pointer.clickX * width), isDown),
    startY: signed(Math.floor(height - pointer.clickY * height), isNew),
  };
};

/**
 * Gives a tag's piece the keys wherever the visitor would expect it to have them, and otherwise says how.
 * @param {View} view
 * @param {Player} player
 * @param {AbortSignal} signal
 */
const guideFocus = (view, player, signal) => {
  const { frame, focusTarget, button } = view;
  const hint = addNote(view, player, "hint");
  /** @param {boolean} hasFocus */
  const show = (hasFocus) => (hint.textContent = hasFocus ? "" : "Click to use the keyboard");
  focusTarget.addEventListener("focus", () => show(true), { signal });
  focusTarget.addEventListener("blur", () => show(false), { signal });
  autofocus(view);
  show(view.root.activeElement === focusTarget);

  /** @param {MouseEvent} event A key that presses a button leaves the focus on it, unless it starts the piece. */
  const handBack = ({ target, detail }) => {
    const isStart = target === button && !player.paused;
    const isButton = target instanceof Element && target.matches("button, summary, [type=button]");
    if (isStart || (isButton && detail > 0)) focusPiece(view);
  };
  frame.addEventListener("click", handBack, { signal });
};

/** @type {Open} */
export const open = ({ uses }) => {
  /** @type {ReturnType<typeof trackKeyboard> | undefined} */
  let keyboard;
  /** @type {AbortSignal} */
  let lifetime;
  /** @type {Drag | undefined} */
  let latest;

  return {
    attach(player, targets, signal) {
      // Only a program that reads keys takes the focus.
      if (!uses.has("keyboard-inputs")) return;
      keyboard = trackKeyboard(targets, signal);
      lifetime = signal;
      player.addEventListener("play", keyboard.forget);
    },

    takeInputs(pointer) {
      const isDown = (pointer.buttons & PRIMARY) > 0;
      const drag = isDown ? { pointer, isDown, isNew: !latest?.isDown } : latest && { ...latest, isDown, isNew: false };
      latest = drag;
      const keys = keyboard?.take();
      return {
        "keyboard-inputs": keys && (() => keys),
        "date-inputs": localDate,
        "drag-inputs": (size) => dragInputs(drag, size),
      };
    },

    addToTag(view, player) {
      if (keyboard) guideFocus(view, player, lifetime);
    },
  };
};
