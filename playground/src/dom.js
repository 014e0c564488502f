// Small helpers for the page. A piece may be a stranger's, so text only ever enters the page as text.

/**
 * The element that index.html gives that selector.
 * @template {HTMLElement} [T=HTMLButtonElement]
 * @param {string} selector
 */
export const find = (selector) => /** @type {T} */ (document.querySelector(selector));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const element = (tag, properties = {}, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
};

/**
 * A sentence in which backticks mark code, as the compiler's messages and the manual have them.
 * @param {string} text
 */
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
