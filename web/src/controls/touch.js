// Keeps a finger that scrolls the panel from moving the control that it started on.

import { isSideways } from "../scrolling.js";

/**
 * Returns a function that passes a value on to `set`, unless a finger on `node` may still turn out to be scrolling.
 * A finger that goes sideways, or that lifts, is not scrolling.
 * @template Value
 * @param {HTMLElement} node
 * @param {(value: Value) => void} set
 * @returns {(value: Value) => void}
 */
export const unlessScrolling = (node, set) => {
  /** @type {{ start: PointerEvent, value?: Value } | undefined} The finger that is in doubt, and what it would set. */
  let doubt;
  const accept = () => {
    const value = doubt?.value;
    doubt = undefined;
    if (value !== undefined) set(value);
  };
  node.addEventListener("pointerdown", (start) => (doubt = start.pointerType === "touch" ? { start } : undefined));
  node.addEventListener("pointermove", (event) => doubt && isSideways(doubt.start, event) && accept());
  // A scroll cancels the pointer, so that has no `pointerup`. Its touch goes on, and a slider still follows it.
  node.addEventListener("pointerup", accept);
  for (const type of ["touchend", "touchcancel"]) node.addEventListener(type, () => (doubt = undefined));

  return (value) => {
    if (doubt) doubt.value = value;
    else set(value);
  };
};
