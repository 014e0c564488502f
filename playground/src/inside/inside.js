// The list of a piece's passes, with their times, and the numbers under the pointer. It is fetched when first opened.

import { element, find } from "../dom.js";
import { Observer } from "./observer.js";

/** @import { Player } from "../../../web/src/player.js" */
/** @import { Stage } from "../stage.js" */
/** @import { Findings } from "./observer.js" */
/** @import { Pass } from "./passes.js" */

/** A browser rounds its timestamps, so each time that is shown moves only this share of the way to the latest. */
const SMOOTHING = 0.1;

const HINT = "Point at the picture for its numbers, or choose a pass. NaN and infinity are magenta.";
const NO_TIMES = "This browser cannot time passes.";
const UNREADABLE = "To be shown, this pass's texture needs the usage texture-binding.";

/** @param {number} number */
const numberText = (number) => {
  if (Number.isFinite(number)) return `${Number.isInteger(number) ? number : Number(number.toPrecision(5))}`;
  return `${number}`.replace("Infinity", "inf");
};

/** @param {Findings} findings */
const readoutText = ({ times, texel, isUnreadable }) => {
  if (isUnreadable) return UNREADABLE;
  if (texel) return `${texel.position.join(", ")}: ${texel.numbers.map(numberText).join("  ")}`;
  return times ? HINT : `${HINT} ${NO_TIMES}`;
};

/**
 * A pass's button, and a function that shows its latest time.
 * @param {Pass} pass
 */
const rowFor = (pass) => {
  const time = element("span", { className: "time" });
  const button = element("button", { disabled: !pass.picture }, element("span", {}, pass.name), time);
  if (!pass.picture) button.title = "It leaves no picture to show";
  /** @type {number | undefined} */
  let mean;
  /** @param {number | undefined} latest */
  const showTime = (latest) => {
    mean = latest === undefined || mean === undefined ? latest : mean + (latest - mean) * SMOOTHING;
    time.textContent = mean === undefined ? "" : `${mean.toFixed(2)} ms`;
  };
  return { pass, button, showTime };
};

/**
 * Where the pointer is on a canvas's picture, in shares of its width and height.
 * @param {PointerEvent} event
 * @param {HTMLCanvasElement} canvas A paused one that has been resized is scaled to cover its box.
 */
const placeOn = ({ clientX, clientY }, canvas) => {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const scale = Math.max(width / canvas.width, height / canvas.height);
  const shares = [
    0.5 + (clientX - left - width / 2) / scale / canvas.width,
    0.5 + (clientY - top - height / 2) / scale / canvas.height,
  ];
  return shares.every((share) => share >= 0 && share < 1) ? shares : undefined;
};

/**
 * Fills the list for one player, until `signal` aborts.
 * @param {Player} player
 * @param {HTMLCanvasElement} canvas The player's.
 * @param {{ name?: string }} choice The chosen pass's, which outlasts the player.
 * @param {AbortSignal} signal
 */
const observe = (player, canvas, choice, signal) => {
  if (!player.program) return;
  const cover = element("canvas");
  canvas.after(cover);
  const observer = new Observer(player.program, cover);
  const rows = observer.passes.map(rowFor);

  /** @param {Pass | undefined} chosen */
  const choose = (chosen) => {
    observer.chosen = chosen;
    cover.hidden = !chosen;
    for (const { pass, button } of rows) button.ariaPressed = `${pass === chosen}`;
    player.refresh();
  };
  for (const { pass, button } of rows) {
    button.onclick = () => {
      choose(pass === observer.chosen ? undefined : pass);
      choice.name = observer.chosen?.name;
    };
  }
  choose(observer.passes.find(({ name, picture }) => picture && name === choice.name));
  find("#passes").replaceChildren(...rows.map(({ button }) => button));

  observer.onfindings = (findings) => {
    for (const { pass, showTime } of rows) showTime(findings.times?.get(pass));
    find("#readout").textContent = readoutText(findings);
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    // A finger leaves as it lifts, and its numbers must stay to be read.
    if (event.type === "pointerleave" && event.pointerType === "touch") return;
    observer.pointer = event.type === "pointerleave" ? undefined : placeOn(event, canvas);
    player.refresh();
  };
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerleave"])) {
    find("#stage").addEventListener(type, point, { signal });
  }

  signal.addEventListener("abort", () => {
    observer.destroy();
    cover.remove();
    find("#passes").replaceChildren();
    find("#readout").textContent = "";
  });
};

/**
 * Looks inside whichever player is on the stage, until `signal` aborts.
 * @param {Stage} stage
 * @param {AbortSignal} signal
 */
export const lookInside = (stage, signal) => {
  const choice = {};
  /** @type {Stage["player"]} */
  let followed;
  let lifetime = new AbortController();
  const follow = () => {
    const { player, canvas } = stage;
    if (player === followed) return;
    followed = player;
    lifetime.abort();
    lifetime = new AbortController();
    if (player && canvas) observe(/** @type {Player} */ (player), canvas, choice, lifetime.signal);
  };
  stage.addEventListener("change", follow, { signal });
  signal.addEventListener("abort", () => lifetime.abort());
  follow();
};
