// Short messages at the foot of the page.
//
// A notice that stays has a topic, and goes when it no longer holds. That of "action" is about the last thing that the
// visitor asked for, so it goes when they ask for another.

import { element, find, withCode } from "./dom.js";

/** @typedef {"action" | "saving" | "compiler" | "controls" | "drafts" | "footage"} Topic */

const LEAST_SECONDS = 6;
const CHARACTERS_READ_A_SECOND = 12;
const MOST_SHOWN = 4;

/** Puts the notices last in the top layer, where a small picture's panel of controls also is. */
export const raiseNotices = () => {
  const notices = find("#notices");
  notices.togglePopover(false);
  notices.togglePopover(true);
};

/**
 * @param {string} text
 * @param {string} className
 * @param {...HTMLElement} buttons
 */
const show = (text, className, ...buttons) => {
  const close = element("button", { className: "icon", ariaLabel: "Dismiss" }, "×");
  const notice = element("div", { className }, element("p", {}, ...withCode(text)), ...buttons, close);
  for (const button of [...buttons, close]) button.addEventListener("click", () => notice.remove());
  const notices = find("#notices");
  const others = [...notices.children].filter((other) => other.textContent !== notice.textContent);
  notices.replaceChildren(...others.slice(1 - MOST_SHOWN), notice);
  raiseNotices();
  return notice;
};

/** @param {string} text It goes away by itself. */
export const tell = (text) => {
  const notice = show(text, "");
  setTimeout(() => notice.remove(), Math.max(LEAST_SECONDS, text.length / CHARACTERS_READ_A_SECOND) * 1000);
};

/**
 * Shows something to act on, which stays.
 * @param {string} text
 * @param {{ topic?: Topic, undo?: () => void }} options
 */
export const advise = (text, { topic = "action", undo } = {}) => {
  show(text, topic, ...(undo ? [element("button", { onclick: undo }, "Undo")] : []));
};

/** @type {(text: string, topic?: Topic) => void} Shows a failure, which stays. */
export const warn = (text, topic = "action") => void show(text, `failure ${topic}`);

/** @type {(what: string, error: unknown, topic?: Topic) => void} */
export const warnOf = (what, error, topic) => warn(`${what}: ${error instanceof Error ? error.message : error}`, topic);

/** @param {Topic | "action.failure"} topic */
export const dismiss = (topic) => {
  for (const notice of find("#notices").querySelectorAll(`.${topic}`)) notice.remove();
};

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
    dismiss("action");
    try {
      await action(...args);
    } catch (error) {
      warnOf(what, error);
    }
  };
