// The focus of a piece that takes keys. While it has that, the arrows do not scroll the page.

import { canScroll } from "./scrolling.js";

/** @import { View } from "./element/view.js" */

/** A piece has been scrolled away once less than this share of it is on screen. */
const LEAST_IN_VIEW = 0.25;

/**
 * Lets `surface` take the focus until `signal` aborts. Escape gives the keys back to a page that can scroll, and so
 * does scrolling away.
 * @param {HTMLElement} surface
 * @param {AbortSignal} signal
 */
export const makeFocusable = (surface, signal) => {
  if (!surface.hasAttribute("tabindex")) {
    surface.tabIndex = 0;
    signal.addEventListener("abort", () => surface.removeAttribute("tabindex"));
  }
  /** @param {KeyboardEvent} event The program hears the key first, as losing the focus releases its keys. */
  const escape = (event) => event.key === "Escape" && canScroll(event) && setTimeout(() => surface.blur());
  surface.addEventListener("keydown", escape, { signal });

  let inView = 0;
  /** @param {IntersectionObserverEntry[]} entries */
  const follow = (entries) => {
    for (const { intersectionRatio } of entries) {
      // A piece that has just been given the focus may still be scrolling into view.
      if (intersectionRatio < Math.min(inView, LEAST_IN_VIEW)) surface.blur();
      inView = intersectionRatio;
    }
  };
  const observer = new IntersectionObserver(follow, { threshold: [0, LEAST_IN_VIEW] });
  observer.observe(surface);
  signal.addEventListener("abort", () => observer.disconnect());
};

/**
 * Gives the focus to a tag's piece.
 * @param {View} view
 */
export const focusPiece = ({ poster }) => poster.focus({ preventScroll: true });

/**
 * Obeys the tag's `autofocus`. As in HTML, that takes the focus from nothing else, such as the page around a frame.
 * @param {View} view
 */
export const autofocus = (view) => {
  const isFree = document.activeElement === document.body && (window === top || document.hasFocus());
  if (isFree && view.root.host.hasAttribute("autofocus")) focusPiece(view);
};
