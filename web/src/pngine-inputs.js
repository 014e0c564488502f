// The optional part for the inputs that most programs do without: the keyboard, the date and Shadertoy's drag.

import { trackKeyboard } from "./keyboard.js";

/** @import { DateInputs, DragInputs, PointerInputs } from "./format/schema.js" */
/** @import { Size } from "./engine/scene.js" */
/** @import { Open } from "./parts.js" */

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

/** @type {Open} */
export const open = ({ uses }) => {
  /** @type {ReturnType<typeof trackKeyboard> | undefined} */
  let takeKeyboard;
  /** @type {Drag | undefined} */
  let latest;

  return {
    attach(_player, surface, signal) {
      // Only a program that reads keys takes the focus.
      if (uses.has("keyboard-inputs")) takeKeyboard = trackKeyboard(surface, signal);
    },

    takeInputs(pointer) {
      const isDown = (pointer.buttons & PRIMARY) > 0;
      const drag = isDown ? { pointer, isDown, isNew: !latest?.isDown } : latest && { ...latest, isDown, isNew: false };
      latest = drag;
      const keys = takeKeyboard?.();
      return {
        "keyboard-inputs": keys && (() => keys),
        "date-inputs": localDate,
        "drag-inputs": (size) => dragInputs(drag, size),
      };
    },
  };
};
