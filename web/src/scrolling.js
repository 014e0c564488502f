// Shares the wheel and the touch screen between a piece and the page around it.

import { override } from "./element/dom.js";

/** One notch of a wheel in each `deltaMode`: pixels, lines and pages. The native window counts pixels alike. */
const NOTCH = [100, 3, 1];

/** How far a finger may stray, in pixels, and still be making a tap. */
export const SLOP = 8;

/**
 * How far a wheel has turned, to the right and downwards.
 * @param {WheelEvent} event Firefox reports pixels, as other browsers do, only if a distance is read before the mode.
 */
export const notchesOf = ({ deltaX, deltaY, deltaMode }) => [deltaX / NOTCH[deltaMode], deltaY / NOTCH[deltaMode]];

/**
 * Whether anything around an event's target can scroll up or down. The page around a frame is assumed to.
 * @param {Event} event
 */
export const canScroll = (event) =>
  window !== top ||
  event
    .composedPath()
    .some(
      (node) =>
        node instanceof Element &&
        node.scrollHeight > node.clientHeight + 1 &&
        (node === document.scrollingElement || /auto|scroll/.test(getComputedStyle(node).overflowY)),
    );

/**
 * Whether a finger has gone sideways, which is a drag. One that goes up or down may be about to scroll the page.
 * @param {PointerEvent} from
 * @param {PointerEvent} to
 */
export const isSideways = (from, to) =>
  Math.abs(to.clientX - from.clientX) > Math.max(Math.abs(to.clientY - from.clientY), SLOP);

/**
 * Gives `surface` a `touch-action` until `signal` aborts, unless the page has. The tag's own comes before `fallback`;
 * it has to be copied, since it has no effect on an inline element.
 * @param {HTMLElement} surface
 * @param {string} fallback
 * @param {AbortSignal} signal
 */
export const setTouchAction = (surface, fallback, signal) => {
  const tag = surface.closest("pngine-player") ?? /** @type {ShadowRoot} */ (surface.getRootNode()).host ?? surface;
  const [own, stated] = [surface, tag].map((element) => getComputedStyle(element).touchAction);
  const wanted = stated === "auto" ? fallback : stated;
  if (own !== "auto" || wanted === "auto") return;
  const animation = override(surface, { touchAction: wanted });
  signal.addEventListener("abort", () => animation.cancel());
  // Chromium and Firefox animate this property, but no specification says that a browser must.
  if (getComputedStyle(surface).touchAction !== "auto") return;
  surface.style.touchAction = wanted;
  signal.addEventListener("abort", () => (surface.style.touchAction = ""));
};
