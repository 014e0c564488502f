// The tag's button that turns the sound on and off.

import { keepUntilDestroyed } from "../element/addition.js";
import { create } from "../element/dom.js";
import { addNote } from "../element/note.js";
import css from "./style.css";

/** @import { Player } from "../../pngine.js" */
/** @import { View } from "../element/view.js" */
/** @import { Playback } from "./playback.js" */

/**
 * The button shows whether sound can be heard. If it cannot, a press starts it. It stays until the player is
 * destroyed.
 * @param {View} view
 * @param {Player} player
 * @param {Playback} playback
 */
export const addButton = (view, player, playback) => {
  const button = Object.assign(create("button", "sound"), { ariaLabel: "Sound" });
  button.part.add("sound");
  const note = addNote(view, player, "status");
  const hasEnded = () => player.time >= playback.duration;
  const isHeard = () => !player.muted && !player.paused && !playback.isBlocked && !hasEnded();

  const refresh = () => {
    const pressed = `${isHeard()}`;
    const problem = playback.isTooSlow ? "This device is too slow for the sound" : "";
    if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
    if (note.textContent !== problem) note.textContent = problem;
  };
  button.onclick = (event) => {
    // The tag may be inside a link.
    event.preventDefault();
    player.muted = isHeard();
    if (player.muted) return;
    playback.resume();
    if (hasEnded()) player.time = 0;
    player.play();
    refresh();
  };
  for (const type of ["volumechange", "play", "pause", "draw"]) player.addEventListener(type, refresh);
  refresh();

  keepUntilDestroyed(view, player, button, css);
  view.button.after(button);
};
