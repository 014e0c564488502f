// Puts the open panel where it hides little of the piece: in a corner of a large picture, and below a small one.

import { contentBox, zoomOf } from "../box.js";

/** @import { View } from "../element/view.js" */

/** @typedef {{ width: number, height: number }} Size In CSS pixels. */

/** @type {Size} The least picture that has room for the panel. */
const HOLDS_PANEL = { width: 480, height: 280 };
/** @type {Size} The least picture over which the panel is open at first. */
const STARTS_OPEN = { width: 600, height: 400 };

/** Between the panel and the picture, or the edge of the window. */
const GAP = 6;
/** The bounds of the width of a panel below the picture. */
const LEAST_WIDTH = 256;
const MOST_WIDTH = 480;

/** @type {(number: number, least: number, most: number) => number} */
const clamp = (number, least, most) => Math.max(Math.min(number, most), least);

/**
 * Places `panel`, which is in the view's frame, until `signal` aborts.
 * @param {View} view
 * @param {HTMLDetailsElement} panel
 * @param {AbortSignal} signal
 */
export const placePanel = ({ poster, canvas }, panel, signal) => {
  /** Holds the canvas and the still. */
  const picture = /** @type {HTMLElement} */ (canvas.parentElement);
  /** How far the panel lies over the bottom of the poster's box. */
  let overlap = 0;

  /** @param {Size} least */
  const isAtLeast = (least) => {
    const { width, height } = contentBox(poster);
    return width >= least.width && height >= least.height;
  };
  /** @type {(property: "left" | "top" | "width", pixels: number) => unknown} */
  const setLength = (property, pixels) => (panel.style[property] = `${pixels / zoomOf(panel)}px`);

  /** Keeps a panel that is below the picture there, whatever has scrolled. */
  const follow = () => {
    if (!panel.popover) return;
    const box = poster.getBoundingClientRect();
    const { width } = panel.getBoundingClientRect();
    const room = document.documentElement.clientWidth;
    setLength("left", scrollX + clamp(box.right - width, GAP, room - width - GAP));
    setLength("top", scrollY + box.bottom + GAP - overlap);
  };

  /** @param {boolean} mayScroll Whether the page may scroll to make room. */
  const putBelow = (mayScroll) => {
    // In the top layer nothing of the page clips or covers it, and nothing moves to make way.
    panel.popover = "manual";
    panel.togglePopover(true);
    const box = () => poster.getBoundingClientRect();
    const room = document.documentElement.clientWidth - 2 * GAP;
    setLength("width", Math.min(clamp(box().width, LEAST_WIDTH, MOST_WIDTH), room));
    const needed = panel.getBoundingClientRect().height + 2 * GAP;
    const lack = () => box().bottom + needed - innerHeight;
    if (mayScroll && lack() > 0) scrollBy({ top: clamp(lack(), 0, box().top), behavior: "instant" });
    // Where there is still no room, the picture shrinks. Its canvas keeps its size, so a simulation loses nothing.
    overlap = box().top < innerHeight ? clamp(lack(), 0, box().height * 0.6) : 0;
    picture.style.setProperty("--pngine-scale", `${1 - overlap / (box().height || 1)}`);
    follow();
  };

  const putInside = () => {
    panel.popover = null;
    panel.removeAttribute("style");
    picture.style.removeProperty("--pngine-scale");
  };

  /** @param {boolean} mayScroll */
  const place = (mayScroll) => {
    if (panel.open && panel.isConnected && !isAtLeast(HOLDS_PANEL)) putBelow(mayScroll);
    else putInside();
  };

  panel.open = isAtLeast(STARTS_OPEN);
  // The `toggle` event would come a frame late, and a popover fires it too.
  const toggles = new MutationObserver(() => place(true));
  toggles.observe(panel, { attributeFilter: ["open"] });
  // The panel's parent has the picture's size, and none while the tag hides its controls.
  const resizes = new ResizeObserver(() => place(false));
  resizes.observe(/** @type {HTMLElement} */ (panel.parentElement));
  addEventListener("scroll", follow, { signal, capture: true, passive: true });
  addEventListener("resize", follow, { signal });
  signal.addEventListener("abort", () => {
    toggles.disconnect();
    resizes.disconnect();
    putInside();
  });
};
