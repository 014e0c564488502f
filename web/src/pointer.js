// Turns pointer, wheel and key events into what `pointer-inputs` writes.

import { contentBox, zoomOf } from "./box.js";

/** @typedef {[x: number, y: number]} Pair */

/**
 * @typedef {object} Pointer Positions are fractions of the canvas, from its top left.
 * @property {Pair} position
 * @property {Pair} click Where it last pressed; negated once it is released.
 * @property {Pair} delta How far it has moved since the previous draw.
 * @property {number} buttons As in a `PointerEvent`.
 * @property {number} pressure
 * @property {number} modifiers The sum of 1 Shift, 2 Ctrl, 4 Alt, 8 Meta and 16 Space.
 * @property {Pair} scroll Wheel events since the previous draw, each counting 1.
 */

/** @typedef {Pick<Pointer, "buttons" | "click" | "pressure">} Press */

const SPACE = 16;

/** How many presses and releases may wait for their draws, so that clicks during a pause are not replayed at length. */
const MOST_WAITING = 4;

/** @returns {Pair} */
const zero = () => [0, 0];

/**
 * Where a point of the viewport lies on the canvas, clamped to it.
 * @param {HTMLCanvasElement} canvas
 * @param {MouseEvent} event
 * @returns {Pair}
 */
const locate = (canvas, { clientX, clientY }) => {
  // Only an event's offsets undo every CSS transform, and they are measured from its target. Chromium keeps
  // fractions of a pixel only for the types of real pointer events, and this is the one that nobody listens to.
  const probe = new PointerEvent("pointerrawupdate", { clientX, clientY });
  canvas.dispatchEvent(probe);
  const { left, top, width, height } = contentBox(canvas);
  /** @type {(offset: number, padding: number, side: number) => number} */
  const fraction = (offset, padding, side) => Math.min(Math.max((offset / zoomOf(canvas) - padding) / side, 0), 1) || 0;
  return [fraction(probe.offsetX, left, width), fraction(probe.offsetY, top, height)];
};

/**
 * Listens until `signal` aborts. Returns a function that gives the state for one draw.
 * @param {HTMLElement} surface What the visitor points at: the canvas, or something that lies over it.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 * @returns {() => Pointer}
 */
export const trackPointer = (surface, canvas, signal) => {
  let position = zero();
  let delta = zero();
  let scroll = zero();
  let modifiers = 0;
  let isSpaceDown = false;
  /** @type {Press} */
  let press = { buttons: 0, click: zero(), pressure: 0 };
  /** @type {Press[]} Each change of the buttons gets a draw of its own, so that a quick click is never lost. */
  const waiting = [];
  /** @type {PointerEvent | undefined} The latest event, while the pointer is over the surface or drags from it. */
  let latest;

  /** @param {MouseEvent} event */
  const noteModifiers = ({ shiftKey, ctrlKey, altKey, metaKey }) => {
    modifiers = (shiftKey ? 1 : 0) + (ctrlKey ? 2 : 0) + (altKey ? 4 : 0) + (metaKey ? 8 : 0);
  };

  /** @param {PointerEvent} event */
  const moveTo = (event) => {
    const [x, y] = locate(canvas, event);
    // Arriving is not a move.
    if (latest?.pointerId === event.pointerId) delta = [delta[0] + x - position[0], delta[1] + y - position[1]];
    position = [x, y];
    latest = event;
  };

  /** @param {{ buttons: number, pressure: number }} state */
  const setButtons = ({ buttons, pressure }) => {
    const before = press;
    let { click } = before;
    if (buttons & ~before.buttons) click = position;
    else if (before.buttons && !buttons) click = [-click[0], -click[1]];
    press = { buttons, click, pressure: buttons ? pressure || 0.5 : 0 };
    if (buttons !== before.buttons && waiting.push(press) > MOST_WAITING) waiting.splice(0, 2);
  };

  /** @param {PointerEvent} event The first finger down is the pointer, until it lifts. */
  const isFollowed = (event) => (press.buttons ? event.pointerId === latest?.pointerId : event.isPrimary);

  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (!isFollowed(event)) return;
    moveTo(event);
    noteModifiers(event);
    // A drag that began elsewhere is no press here.
    if (press.buttons || event.type === "pointerdown") setButtons(event);
    if (event.type === "pointerdown" && event.isTrusted) surface.setPointerCapture(event.pointerId);
  };

  /** @param {PointerEvent} event */
  const leave = (event) => {
    if (event.pointerId !== latest?.pointerId) return;
    setButtons({ buttons: 0, pressure: 0 });
    latest = undefined;
  };

  /** @param {WheelEvent} event */
  const turnWheel = (event) => {
    scroll = [scroll[0] + Math.sign(event.deltaX), scroll[1] + Math.sign(event.deltaY)];
    noteModifiers(event);
  };

  /** @param {KeyboardEvent} event */
  const noteSpace = ({ key, type }) => {
    if (key === " ") isSpaceDown = type === "keydown";
  };

  const options = { signal, passive: true };
  for (const type of /** @type {const} */ (["pointerenter", "pointerdown", "pointermove", "pointerup"])) {
    surface.addEventListener(type, follow, options);
  }
  // This also follows a cancellation.
  surface.addEventListener("pointerleave", leave, options);
  surface.addEventListener("wheel", turnWheel, options);
  // A page that scrolls moves the canvas under a pointer that stands still.
  addEventListener("scroll", () => latest && moveTo(latest), { ...options, capture: true });
  addEventListener("keydown", noteSpace, options);
  addEventListener("keyup", noteSpace, options);
  addEventListener("blur", () => (isSpaceDown = false), options);

  return () => {
    const state = { position, delta, scroll, modifiers: modifiers + (isSpaceDown ? SPACE : 0) };
    delta = zero();
    scroll = zero();
    return { ...state, ...(waiting.shift() ?? press) };
  };
};
