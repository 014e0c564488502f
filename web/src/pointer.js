// Turns pointer, wheel and key events into what `pointer-inputs` writes.

import { contentBox, zoomOf } from "./box.js";
import { canScroll, notchesOf } from "./scrolling.js";

/** @import { PointerInputs } from "./format/schema.js" */

const SPACE = 16;

/** How many presses and releases may wait for their draws, so that a slow program does not replay them at length. */
const MOST_WAITING = 4;

/**
 * Where a point of the viewport lies on the canvas, as fractions that are clamped to it.
 * @param {HTMLCanvasElement} canvas
 * @param {PointerEvent} event
 */
const locate = (canvas, { clientX, clientY }) => {
  // Only an event's offsets undo every CSS transform, and they are measured from its target. Chromium keeps
  // fractions of a pixel only for the types of real pointer events, and this is the one that nobody listens to.
  const probe = new PointerEvent("pointerrawupdate", { clientX, clientY, view: window });
  // An event in a shadow tree forgets its target once it has been dispatched, so the offsets are read meanwhile.
  let [offsetX, offsetY] = [0, 0];
  canvas.addEventListener(probe.type, () => ({ offsetX, offsetY } = probe), { once: true });
  canvas.dispatchEvent(probe);
  const { left, top, width, height } = contentBox(canvas);
  /** @type {(offset: number, padding: number, side: number) => number} */
  const fraction = (offset, padding, side) => Math.min(Math.max((offset / zoomOf(canvas) - padding) / side, 0), 1) || 0;
  return { x: fraction(offsetX, left, width), y: fraction(offsetY, top, height) };
};

/**
 * Listens until `signal` aborts. `take` gives the state for one draw, and `forget` drops all that has happened since
 * the last, apart from where the pointer is and what it still holds down.
 * @param {HTMLElement} surface What the visitor points at: the canvas, or something that lies over it.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 * @param {() => void} [layOut] Puts the canvas under the surface. One that was far from the screen is not there yet.
 * @returns {{ take: () => PointerInputs, forget: () => void }}
 */
export const trackPointer = (surface, canvas, signal, layOut) => {
  const motion = { x: 0, y: 0, dx: 0, dy: 0, scrollX: 0, scrollY: 0 };
  let press = { buttons: 0, pressure: 0, clickX: 0, clickY: 0 };
  /** @type {(typeof press)[]} Each change of the buttons gets a draw of its own, so a quick click is never lost. */
  const waiting = [];
  /** What the last draw was given. */
  let taken = press;
  /** Whether the pointer has been pressed since it came over the surface. */
  let isClicked = false;
  let modifiers = 0;
  let space = 0;
  /** @type {PointerEvent | undefined} The latest event, while the pointer is over the surface or drags from it. */
  let latest;

  /** @param {MouseEvent} event */
  const noteModifiers = ({ shiftKey, ctrlKey, altKey, metaKey }) => {
    modifiers = Number(shiftKey) + Number(ctrlKey) * 2 + Number(altKey) * 4 + Number(metaKey) * 8;
  };

  /** @param {PointerEvent} event */
  const moveTo = (event) => {
    layOut?.();
    const { x, y } = locate(canvas, event);
    // Arriving is not a move.
    if (latest?.pointerId === event.pointerId) {
      motion.dx += x - motion.x;
      motion.dy += y - motion.y;
    }
    Object.assign(motion, { x, y });
    latest = event;
  };

  /** @type {(buttons: number, pressure?: number) => void} */
  const setButtons = (buttons, pressure) => {
    const before = press;
    press = { ...before, buttons, pressure: buttons && (pressure || 0.5) };
    if (buttons === before.buttons) return;
    if (buttons & ~before.buttons) Object.assign(press, { clickX: motion.x, clickY: motion.y });
    if (!buttons) Object.assign(press, { clickX: -before.clickX, clickY: -before.clickY });
    if (waiting.push(press) > MOST_WAITING) waiting.splice(0, 2);
  };

  /** @param {PointerEvent} event */
  const follow = (event) => {
    // The first finger down is the pointer, until it lifts.
    if (press.buttons ? event.pointerId !== latest?.pointerId : !event.isPrimary) return;
    const isPress = event.type === "pointerdown";
    isClicked ||= isPress;
    moveTo(event);
    noteModifiers(event);
    // A drag that began elsewhere is no press here.
    if (press.buttons || isPress) setButtons(event.buttons, event.pressure);
    if (isPress && event.isTrusted) surface.setPointerCapture(event.pointerId);
  };

  /** @param {PointerEvent} event A cancellation also ends with this. */
  const leave = (event) => {
    if (event.pointerId !== latest?.pointerId) return;
    setButtons(0);
    latest = undefined;
    isClicked = false;
  };

  /** @param {WheelEvent} event */
  const turnWheel = (event) => {
    const [across, down] = notchesOf(event);
    const count = () => {
      motion.scrollX += across;
      motion.scrollY += down;
      noteModifiers(event);
    };
    // A visitor who scrolls past is not using the piece. Another listener may yet keep the page from scrolling.
    if (isClicked || !event.isTrusted || !canScroll(event)) count();
    else setTimeout(() => event.defaultPrevented && count());
  };

  const options = { signal, passive: true, capture: true };
  surface.addEventListener("pointerenter", follow, options);
  surface.addEventListener("pointerdown", follow, options);
  surface.addEventListener("pointermove", follow, options);
  surface.addEventListener("pointerup", follow, options);
  surface.addEventListener("pointerleave", leave, options);
  surface.addEventListener("wheel", turnWheel, options);
  // A page that scrolls moves the canvas under a pointer that stands still.
  addEventListener("scroll", () => latest && moveTo(latest), options);
  addEventListener("keydown", ({ key }) => key === " " && (space = SPACE), options);
  addEventListener("keyup", ({ key }) => key === " " && (space = 0), options);
  addEventListener("blur", () => (space = 0), options);

  const settle = () => (motion.dx = motion.dy = motion.scrollX = motion.scrollY = 0);

  return {
    take() {
      taken = waiting.shift() ?? press;
      const pointer = { ...motion, ...taken, modifiers: modifiers + space, _pad: 0 };
      settle();
      return pointer;
    },
    forget() {
      settle();
      waiting.length = 0;
      if (press.buttons) return;
      press = taken;
      setButtons(0);
    },
  };
};
