// The tag's scrub bar.

import { keepUntilDestroyed } from "../element/addition.js";
import { create, preventPickUp } from "../element/dom.js";
import { positionText, scrubWith } from "./scrubbing.js";
import css from "./style.css";

/** @import { Player } from "../../pngine.js" */
/** @import { View } from "../element/view.js" */

/**
 * It shows while the tag has `controls`, and stays until the player is destroyed.
 * @param {View} view
 * @param {Player} player
 * @param {AbortSignal} signal Aborts then.
 */
export const addBar = (view, player, signal) => {
  const slider = Object.assign(create("input"), { type: "range", ariaLabel: "Time" });
  // A screen reader has the slider's own value.
  const readout = Object.assign(create("span"), { ariaHidden: "true" });
  const bar = create("div", "scrub");
  bar.part.add("scrub");
  bar.append(slider, readout);

  scrubWith(slider, player);
  const refresh = () => (readout.textContent = positionText(player));
  player.addEventListener("timeupdate", refresh);
  refresh();

  // The tag may be inside a link.
  bar.onclick = (event) => event.preventDefault();
  preventPickUp(bar, signal);
  keepUntilDestroyed(view, player, bar, css);
  view.frame.append(bar);
};
