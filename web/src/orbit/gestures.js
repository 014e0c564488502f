// Turns drags, pinches, the wheel and keys into moves of an orbit camera, and leaves the page its scrolling.

import { canScroll, isSideways, notchesOf, SLOP } from "../scrolling.js";
import { NOTCHES_TO_DOUBLE } from "./cameras.js";

/** @import { Move } from "./cameras.js" */
/** @import { Orbit } from "./orbit.js" */

/** The most milliseconds from the end of one tap to the end of the next, in a double tap. */
const DOUBLE_TAP = 400;

/** A plain wheel zooms no further in and out than these, in powers of two. Then it scrolls the page. */
const WHEEL_NEAREST = -2;
const WHEEL_FURTHEST = 1;

/** A sum of zooms that is this near to a limit has reached it. */
const ROUNDING = 1e-6;

/** The most that one event of a trackpad's pinch may zoom, in powers of two. */
const MOST_PINCH = 0.25;

/** @type {Record<string, Move | undefined>} A turn is a sixteenth of the way round. */
const KEYS = {
  ArrowLeft: [-1 / 8, 0, 0],
  ArrowRight: [1 / 8, 0, 0],
  ArrowUp: [0, -1 / 8, 0],
  ArrowDown: [0, 1 / 8, 0],
  PageUp: [0, 0, -0.2],
  PageDown: [0, 0, 0.2],
  "+": [0, 0, -0.2],
  "=": [0, 0, -0.2],
  "-": [0, 0, 0.2],
};

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** @typedef {(element: HTMLElement, orbit: Orbit, signal: AbortSignal) => void} Follow Listens until `signal` aborts. */

/** @type {Follow} One pointer turns the camera, two fingers zoom, and a double click or tap goes back. */
export const followPointers = (surface, orbit, signal) => {
  /** @type {Map<number, PointerEvent>} Each pointer that is down, as of when it last moved the camera. */
  const pointers = new Map();
  /** Whether the present or the last gesture is more than a tap. */
  let isDrag = false;
  /** @type {PointerEvent | undefined} */
  let lastTap;

  /** @param {PointerEvent} event */
  const press = (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, event);
    isDrag = pointers.size > 1;
  };

  /** @type {(from: PointerEvent, to: PointerEvent) => boolean} */
  const startsDrag = (from, to) => {
    if (to.pointerType === "mouse") return gap(from, to) > SLOP / 4;
    // A finger that scrolls the page makes a move or two before it is cancelled.
    return getComputedStyle(surface).touchAction === "none" ? gap(from, to) > SLOP : isSideways(from, to);
  };

  /** @param {PointerEvent} event */
  const move = (event) => {
    // A context menu swallows the release of the click that opened it, as Ctrl and a click do on a Mac.
    if (event.pointerType === "mouse" && event.buttons === 0) pointers.delete(event.pointerId);
    const before = pointers.get(event.pointerId);
    if (!before) return;
    isDrag ||= startsDrag(before, event);
    if (!isDrag) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((each) => each !== event);
    if (other) {
      orbit.move([0, 0, Math.log2(Math.max(gap(before, other), 1) / Math.max(gap(event, other), 1))]);
    } else {
      const height = surface.getBoundingClientRect().height || 1;
      orbit.move([(event.clientX - before.clientX) / height, (event.clientY - before.clientY) / height, 0]);
    }
  };

  /** @param {PointerEvent} event */
  const release = (event) => {
    const isTap = pointers.delete(event.pointerId) && !isDrag && event.type === "pointerup";
    if (isTap && lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP && gap(lastTap, event) < SLOP * 4) {
      orbit.reset();
    }
    lastTap = isTap ? event : undefined;
  };

  const options = { signal, passive: false };
  surface.addEventListener("pointerdown", press, options);
  surface.addEventListener("pointermove", move, options);
  surface.addEventListener("pointerup", release, options);
  surface.addEventListener("pointercancel", release, options);
  // `touch-action` lets a pinch that drifts upwards scroll the page.
  surface.addEventListener("touchmove", (event) => isDrag && event.cancelable && event.preventDefault(), options);
  // A drag ends with a click, and the piece may be inside a link.
  surface.addEventListener("click", (event) => isDrag && event.detail > 0 && event.preventDefault(), options);
};

/** @type {Follow} The wheel zooms with Ctrl or Command, after a click, or where there is nothing to scroll. */
export const followWheel = (surface, orbit, signal) => {
  /** Whether the piece has been clicked, and the visitor has not moved on since. */
  let isClicked = false;
  let isControlDown = false;

  /** @param {WheelEvent} event */
  const turn = (event) => {
    const [across, down] = notchesOf(event);
    const isPlain = !event.ctrlKey && !event.metaKey;
    // A sideways wheel is the page's, which may have a carousel.
    if (isPlain && Math.abs(across) >= Math.abs(down)) return;
    let out = down / NOTCHES_TO_DOUBLE;
    if (event.ctrlKey && !isControlDown) {
      // A trackpad's pinch comes as a wheel with Ctrl, which turns by the natural logarithm of the scale.
      out = Math.min(Math.max(down / Math.LN2, -MOST_PINCH), MOST_PINCH);
    } else if (isPlain && canScroll(event)) {
      if (!isClicked) return;
      const room = out > 0 ? WHEEL_FURTHEST - orbit.distance : orbit.distance - WHEEL_NEAREST;
      isClicked = room > ROUNDING;
      if (!isClicked) return;
      out = Math.sign(out) * Math.min(Math.abs(out), room);
    }
    event.preventDefault();
    orbit.move([0, 0, out]);
  };

  /** @param {KeyboardEvent} event */
  const noteKey = ({ key, ctrlKey }) => {
    isControlDown = ctrlKey;
    if (key === "Escape") isClicked = false;
  };

  const options = { signal, capture: true };
  surface.addEventListener("wheel", turn, { signal, passive: false });
  surface.addEventListener("pointerdown", () => (isClicked = true), options);
  surface.addEventListener("pointerleave", () => (isClicked = false), options);
  addEventListener("keydown", noteKey, options);
  addEventListener("keyup", noteKey, options);
  addEventListener("blur", () => (isControlDown = false), { signal });
};

/** @type {Follow} */
export const followKeys = (focusTarget, orbit, signal) => {
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const move = KEYS[event.key];
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (move) orbit.move(move);
    else if (event.key === "Home" || event.key === "0") orbit.reset();
    else return;
    event.preventDefault();
  };
  focusTarget.addEventListener("keydown", press, { signal });
};
