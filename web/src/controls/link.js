// Keeps the panel from acting as a link that is around the tag.

/** @param {Event} event */
const isInLink = (event) => event.composedPath().some((node) => node instanceof Element && node.matches(":any-link"));

/** @param {HTMLElement} panel */
export const shieldFromLinks = (panel) => {
  // Only cancelling a click stops a link, and that stops a checkbox or a heading too. So the click is made again, as one
  // that does not leave the shadow tree.
  /** @param {MouseEvent} event */
  const replace = (event) => {
    if (!isInLink(event)) return;
    const { target } = event;
    event.preventDefault();
    event.stopPropagation();
    setTimeout(() => target?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })));
  };
  panel.addEventListener("click", replace, true);

  // A drag would pick the link up.
  panel.addEventListener("pointerdown", () => {
    const press = new AbortController();
    const options = { signal: press.signal, capture: true };
    addEventListener("dragstart", (event) => event.preventDefault(), options);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => press.abort(), options);
  });
};
