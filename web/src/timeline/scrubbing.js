// Makes a slider the scrub bar of a player. The tag has one, and so has the playground.

/** @import { Player } from "../../pngine.js" */

/** @type {Record<string, number | undefined>} The seconds by which each key moves the clock. */
const JUMPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

/** @param {number} seconds Gives text such as `1:05.3`. */
const clockText = (seconds) => {
  const tenths = Math.round(Math.max(seconds, 0) * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
};

/** @param {Player} player It must have a duration. */
export const positionText = ({ currentTime, duration }) => `${clockText(currentTime)} / ${clockText(duration)}`;

/**
 * Keeps `slider` and the player's clock together, until the player is destroyed.
 * @param {HTMLInputElement} slider
 * @param {Player} player It must have a duration.
 */
export const scrubWith = (slider, player) => {
  const lifetime = new AbortController();
  const options = { signal: lifetime.signal };
  player.addEventListener("destroy", () => lifetime.abort(null));

  const show = () => {
    slider.valueAsNumber = player.currentTime;
    slider.ariaValueText = positionText(player);
  };
  Object.assign(slider, { min: 0, max: player.duration, step: "any" });
  show();
  player.addEventListener("timeupdate", show);
  slider.addEventListener("input", () => (player.currentTime = slider.valueAsNumber), options);

  /** @param {KeyboardEvent} event */
  const jump = (event) => {
    const seconds = JUMPS[event.key];
    if (!seconds || event.altKey || event.metaKey) return;
    event.preventDefault();
    player.currentTime += event.shiftKey ? seconds / 10 : seconds;
  };
  slider.addEventListener("keydown", jump, options);

  // The clock stands still while the thumb is held, or it would run away from under it.
  let resumes = false;
  /** @param {PointerEvent} event */
  const hold = ({ button }) => {
    if (button !== 0 || player.paused) return;
    resumes = true;
    player.pause();
  };
  const letGo = () => {
    if (resumes && !player.ended) player.play();
    resumes = false;
  };
  slider.addEventListener("pointerdown", hold, options);
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, letGo, { ...options, capture: true });
};
