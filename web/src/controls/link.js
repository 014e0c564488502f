// Keeps the panel from acting as a link that is around the tag.

import { preventPickUp } from "../element/dom.js";

/** @param {Event} event */
const isInLink = (event) => event.composedPath().some((node) => node instanceof Element && node.matches(":any-link"));

/**
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 */
export const shieldFromLinks = (panel, signal) => {
  // Only cancelling a click stops a link, and that stops a checkbox or a heading too. So the click is made again, as one
  // that does not leave the shadow tree.
  /** @param {MouseEvent} event */
  const replace = (event) => {
    if (!isInLink(event)) return;
    const clicked = /** @type {Element} */ (event.target);
    // Firefox's labels pass on only a click that is where the mouse went down.
    const target = clicked.closest("label")?.control ?? clicked;
    event.preventDefault();
    event.stopPropagation();
    setTimeout(() => target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })));
  };
  panel.addEventListener("click", replace, true);
  preventPickUp(panel, signal);
};
