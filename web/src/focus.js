// The focus of a piece that takes keys. While it has that, the arrows do not scroll the page.

import { canScroll } from "./scrolling.js";

/** @import { View } from "./element/view.js" */
/** @import { Targets } from "./parts.js" */

/** A piece has been scrolled away once less than this share of it is on screen. */
const LEAST_IN_VIEW = 0.25;

/** It starts the browser's own scrolling. */
const MIDDLE_BUTTON = 1;

/**
 * Focuses an element with no ring, which a browser would draw whenever a script gives the focus.
 * @param {HTMLElement} element
 */
const focusWithoutRing = (element) => {
  element.style.outline = "none";
  element.focus({ preventScroll: true });
};

/**
 * Makes a tag's focus target act for its poster: it has the poster's name, and a click on that focuses it.
 * @param {Targets} targets
 * @param {AbortSignal} signal
 */
const actForPoster = ({ surface, focusTarget }, signal) => {
  // With this role, a screen reader passes the keys on.
  Object.assign(focusTarget, { role: "application", ariaLabelledByElements: [surface] });
  signal.addEventListener("abort", () => Object.assign(focusTarget, { role: null, ariaLabelledByElements: null }));

  /** @param {MouseEvent} event */
  const press = (event) => {
    if (event.button === MIDDLE_BUTTON) return;
    // The browser would take the focus away, which releases the keys that are held.
    event.preventDefault();
    focusWithoutRing(focusTarget);
  };
  surface.addEventListener("mousedown", press, { signal });
  // When it is the window that loses the focus, the element gets it back later, still with no ring.
  const allowRing = () => document.hasFocus() && focusTarget.style.removeProperty("outline");
  focusTarget.addEventListener("blur", allowRing, { signal });
  signal.addEventListener("abort", () => focusTarget.style.removeProperty("outline"));
};

/**
 * Lets a piece take the focus until `signal` aborts. Escape gives the keys back to a page that can scroll, and so
 * does scrolling away.
 * @param {Targets} targets
 * @param {AbortSignal} signal
 */
export const makeFocusable = (targets, signal) => {
  const { surface, focusTarget } = targets;
  if (!focusTarget.hasAttribute("tabindex")) {
    focusTarget.tabIndex = 0;
    signal.addEventListener("abort", () => focusTarget.removeAttribute("tabindex"));
  }
  if (focusTarget !== surface) actForPoster(targets, signal);
  /** @param {KeyboardEvent} event The program hears the key first, as losing the focus releases its keys. */
  const escape = (event) => event.key === "Escape" && canScroll(event) && setTimeout(() => focusTarget.blur());
  focusTarget.addEventListener("keydown", escape, { signal });

  let inView = 0;
  /** @param {IntersectionObserverEntry[]} entries */
  const follow = (entries) => {
    for (const { intersectionRatio } of entries) {
      // A piece that has just been given the focus may still be scrolling into view.
      if (intersectionRatio < Math.min(inView, LEAST_IN_VIEW)) focusTarget.blur();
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
export const focusPiece = ({ focusTarget }) => focusTarget.focus({ preventScroll: true });

/**
 * Obeys the tag's `autofocus`. As in HTML, that takes the focus from nothing else, such as the page around a frame.
 * @param {View} view
 */
export const autofocus = (view) => {
  const isFree = document.activeElement === document.body && (window === top || document.hasFocus());
  if (isFree && view.root.host.hasAttribute("autofocus")) focusWithoutRing(view.focusTarget);
};
