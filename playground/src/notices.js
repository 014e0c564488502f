// Short messages at the foot of the page.

import { element, find, withCode } from "./dom.js";

const SECONDS_SHOWN = 6;
const MOST_SHOWN = 4;

/**
 * @param {string} text
 * @param {string} className
 */
const show = (text, className) => {
  const close = element("button", { className: "icon", ariaLabel: "Dismiss" }, "×");
  const notice = element("div", { className }, element("p", {}, ...withCode(text)), close);
  close.onclick = () => notice.remove();
  const notices = find("#notices");
  const others = [...notices.children].filter((other) => other.textContent !== notice.textContent);
  notices.replaceChildren(...others.slice(1 - MOST_SHOWN), notice);
  return notice;
};

/** @param {string} text It goes away by itself. */
export const tell = (text) => {
  const notice = show(text, "");
  setTimeout(() => notice.remove(), SECONDS_SHOWN * 1000);
};

/** @param {string} text It stays until it is dismissed. */
export const warn = (text) => void show(text, "failure");

/**
 * Wraps an action so that its failure is shown to the person who asked for it.
 * @template {unknown[]} Arguments
 * @param {string} what Such as "The file could not be opened".
 * @param {(...args: Arguments) => unknown} action
 * @returns {(...args: Arguments) => Promise<void>}
 */
export const reporting =
  (what, action) =>
  async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      warn(`${what}: ${error instanceof Error ? error.message : error}`);
    }
  };
