// The tag's button that turns the sound on and off.

import { keepUntilDestroyed } from "../element/addition.js";
import css from "./style.css";

/** @import { Player } from "../../pngine.js" */
/** @import { View } from "../element/view.js" */

/**
 * It stays until the player is destroyed.
 * @param {View} view
 * @param {Player} player
 */
export const addButton = (view, player) => {
  const button = Object.assign(document.createElement("button"), { className: "sound", ariaLabel: "Sound" });
  button.part.add("sound");
  button.onclick = (event) => {
    // The tag may be inside a link.
    event.preventDefault();
    player.muted = !player.muted;
  };
  const refresh = () => (button.ariaPressed = `${!player.muted}`);
  player.addEventListener("volumechange", refresh);
  refresh();

  keepUntilDestroyed(view, player, button, css);
  view.button.after(button);
};
