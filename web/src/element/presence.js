// Lets a page of many tags cost only what is on screen.

/** @import { Player } from "../player.js" */

/** How far from the screen a piece is built, and a lazy one fetched, so that it is ready when it scrolls into view. */
const NEAR = "200px";

/** How many players on a page keep their GPU memory while they are far from the screen. */
const MOST_PARKED = 4;

/**
 * Follows where an element is until `signal` aborts. `known` resolves once the browser has first said.
 * @param {Element} element
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export const watchPresence = (element, onChange, signal) => {
  const flags = { isOnScreen: false, isNear: false };
  /** @type {(flag: keyof typeof flags, margin: string) => Promise<void>} */
  const watch = (flag, margin) =>
    new Promise((resolve) => {
      // `scrollMargin` reaches into scrolling containers. Chromium adds it to the viewport's margin as well.
      const options = { rootMargin: margin, scrollMargin: margin };
      const observer = new IntersectionObserver((entries) => {
        for (const { isIntersecting } of entries) flags[flag] = isIntersecting;
        resolve();
        if (!signal.aborted) onChange();
      }, options);
      observer.observe(element);
      signal.addEventListener("abort", () => observer.disconnect());
    });
  watch("isOnScreen", "0px");
  return Object.assign(flags, { known: watch("isNear", NEAR) });
};

/** @type {Set<Player>} The players that are far from the screen and still built, the longest away first. */
const parked = new Set();

/**
 * Notes that a player is far from the screen, and releases one if there are too many. A simulation would lose its
 * state, so those go last.
 * @param {Player} player
 */
export const park = (player) => {
  if (player.isBuilt) parked.add(player);
  if (parked.size <= MOST_PARKED) return;
  const players = [...parked];
  const released = players.find(({ program }) => !program?.forms.frames[0].stateful) ?? players[0];
  parked.delete(released);
  released.release();
};

/** @param {Player} player It is near the screen again, or has been destroyed. */
export const unpark = (player) => parked.delete(player);
