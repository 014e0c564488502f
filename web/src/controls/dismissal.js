// Shuts a panel that lies over the page, as a visitor expects of a popover.
//
// The browser's own light dismiss would also shut it at a click on the piece, which the visitor may be using with it.

/**
 * Until `signal` aborts, Escape or a click outside the tag shuts `panel` if it is below the picture.
 * @param {ShadowRoot} root The tag's.
 * @param {HTMLDetailsElement} panel
 * @param {AbortSignal} signal
 */
export const dismissLightly = (root, panel, signal) => {
  const shut = () => {
    if (!panel.popover) return;
    // A control that is hidden would lose the focus.
    if (panel.contains(root.activeElement)) panel.querySelector("summary")?.focus({ preventScroll: true });
    panel.open = false;
  };
  let isPressOutside = false;
  const options = { signal, capture: true };
  // The window hears of each press before the tag does. A finger that scrolls is cancelled, and has no `pointerup`.
  addEventListener("pointerdown", () => (isPressOutside = true), options);
  root.host.addEventListener("pointerdown", () => (isPressOutside = false), options);
  addEventListener("pointerup", () => isPressOutside && shut(), options);
  addEventListener("keydown", ({ key }) => key === "Escape" && shut(), options);
};
