// Makes and styles elements.

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className?: string) => HTMLElementTagNameMap[K]} */
export const create = (tag, className = "") => Object.assign(document.createElement(tag), { className });

/** @type {WeakMap<HTMLElement, Record<string, string>>} */
const written = new WeakMap();

/**
 * Sets properties on one of the shadow tree's elements. Returns whether any differs from what it was last given.
 * @param {HTMLElement} element
 * @param {Record<string, string>} properties
 */
export const setStyle = (element, properties) => {
  const before = written.get(element) ?? {};
  const changes = Object.entries(properties).filter(([name, value]) => before[name] !== value);
  for (const [name, value] of changes) element.style.setProperty(name, value);
  written.set(element, Object.assign(before, properties));
  return changes.length > 0;
};

/**
 * Overrides properties of one of the page's elements, until the result is cancelled. An animation does that at any
 * depth, starts no transition, and changes no attribute that a framework may own.
 * @param {Element} element
 * @param {Keyframe} properties
 */
export const override = (element, properties) => {
  const animation = element.animate([properties, properties], { fill: "forwards" });
  animation.persist();
  return animation;
};

/**
 * Keeps a drag that starts on `element` from picking anything up. In Firefox that may be a link around it, whose event
 * does not pass through `element`.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
export const preventPickUp = (element, signal) => {
  let isPressed = false;
  const options = { signal, capture: true };
  // The window hears of each press before the element does.
  addEventListener("pointerdown", () => (isPressed = false), options);
  element.addEventListener("pointerdown", () => (isPressed = true), options);
  addEventListener("dragstart", (event) => isPressed && event.preventDefault(), options);
};
