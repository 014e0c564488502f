// The bar under the picture: pause, restart, the clock, the scrub bar, the credit, looking inside and full screen.

import { positionText, scrubWith } from "../../web/src/timeline/scrubbing.js";
import { creditIn } from "./credit.js";
import { element, find } from "./dom.js";
import { warnOf } from "./notices.js";

/** @import { Player } from "../../web/pngine.js" */
/** @import { Stage } from "./stage.js" */

const CLOCK_MILLISECONDS = 100;

/** @param {Record<string, string>} credit A stranger may have written it. */
const creditLine = ({ Title, Author, Copyright, Source = "" }) => {
  const isWebAddress = /^https?:\/\//i.test(Source);
  const parts = [
    Title && element("strong", {}, Title),
    Author && element("span", { className: "author" }, `by ${Author}`),
    Copyright && element("span", { className: "license" }, `· ${Copyright}`),
    isWebAddress && element("a", { href: Source, target: "_blank", rel: "noopener noreferrer" }, "source"),
  ];
  return parts.flatMap((part) => (part ? [part, " "] : []));
};

/** @param {Record<string, string>} credit A layer's, as plain text. */
const layerCredit = ({ Title, Author, Copyright }) => {
  const work = [Title, Author && `by ${Author}`].filter(Boolean).join(" ");
  return work && Copyright ? `${work} (${Copyright})` : work || Copyright;
};

/** @type {(credits: Record<string, string>[], isFirst: boolean) => HTMLElement[]} */
const layersLine = (credits, isFirst) => {
  const text = credits.map(layerCredit).filter(Boolean).join(", ");
  return text ? [element("span", {}, `${isFirst ? "" : "· "}with ${text}`)] : [];
};

/** @param {Player | undefined} player */
const hasDuration = (player) => Number.isFinite(player?.duration);

/** @param {Player} player */
const clockText = (player) => (hasDuration(player) ? positionText(player) : `${player.time.toFixed(1)} s`);

/** @param {Stage} stage */
const addScrubBar = (stage) => {
  const slider = /** @type {HTMLInputElement} */ (find("#scrub"));
  /** @type {Player | undefined} */
  let followed;
  stage.addEventListener("change", () => {
    const { player } = stage;
    if (player === followed) return;
    followed = player;
    slider.hidden = !hasDuration(player);
    if (player && hasDuration(player)) scrubWith(slider, player);
  });
};

/** @param {Stage} stage */
const addLookButton = (stage) => {
  /** @type {AbortController | undefined} */
  let looking;
  const toggle = () => {
    looking?.abort();
    looking = looking ? undefined : new AbortController();
    find("#look").ariaExpanded = `${Boolean(looking)}`;
    find("#inside").hidden = !looking;
    return looking?.signal;
  };
  find("#look").onclick = async () => {
    const signal = toggle();
    if (!signal) return;
    try {
      const { lookInside } = await import("./inside/inside.js");
      if (!signal.aborted) lookInside(stage, signal);
    } catch (error) {
      if (!signal.aborted) toggle();
      warnOf("The passes could not be listed", error);
    }
  };
};

/** @param {Stage} stage */
export const addTransport = (stage) => {
  const togglePause = () => (stage.paused = !stage.paused);
  find("#pause").onclick = togglePause;
  find("#restart").onclick = () => stage.restart();
  find("#full").hidden = !document.fullscreenEnabled;
  find("#full").onclick = () => find("#stage").requestFullscreen();

  addEventListener("keydown", (event) => {
    // On some layouts AltGr, which counts as Ctrl and Alt, types letters with these keys.
    if (!event.altKey || event.ctrlKey || event.metaKey || !["KeyP", "KeyR"].includes(event.code)) return;
    event.preventDefault();
    if (event.code === "KeyP") togglePause();
    else stage.restart();
  });

  const refresh = () => {
    find("#pause").ariaLabel = stage.paused ? "Play" : "Pause";
    const credit = stage.version ? creditIn(stage.version.png) : {};
    const layers = stage.version?.layers ?? [];
    const own = creditLine(credit);
    find("#credit").replaceChildren(...own, ...layersLine(layers, own.length === 0));
    const sources = layers.map(({ Source }) => Source);
    find("#credit").title = [find("#credit").textContent, credit.Description, ...sources].filter(Boolean).join("\n");
  };
  stage.addEventListener("change", refresh);
  refresh();
  addScrubBar(stage);
  addLookButton(stage);
  setInterval(() => (find("#clock").textContent = stage.player ? clockText(stage.player) : ""), CLOCK_MILLISECONDS);
};
