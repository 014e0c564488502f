// Measures an element's CSS box.

/**
 * An element's content box, in its own CSS pixels, which neither zoom nor transforms change. `left` and `top` are
 * its padding. The size is 0 if the element is not laid out.
 * @param {HTMLElement} element
 */
export const contentBox = (element) => {
  const style = getComputedStyle(element);
  /** @param {string} property */
  const length = (property) => parseFloat(style.getPropertyValue(property)) || 0;
  /** @param {string} side */
  const edge = (side) =>
    style.boxSizing === "border-box" ? length(`padding-${side}`) + length(`border-${side}-width`) : 0;
  const isLaidOut = element.getClientRects().length > 0;
  return {
    left: length("padding-left"),
    top: length("padding-top"),
    width: isLaidOut ? length("width") - edge("left") - edge("right") : 0,
    height: isLaidOut ? length("height") - edge("top") - edge("bottom") : 0,
  };
};

/**
 * How much CSS `zoom` enlarges an element.
 * @param {HTMLElement} element
 */
export const zoomOf = (element) => element.currentCSSZoom ?? 1;
