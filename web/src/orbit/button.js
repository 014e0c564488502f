// The tag's button that takes an orbit camera back to its first view, and its hint of how to zoom.

import { keepUntilDestroyed } from "../element/addition.js";
import { create } from "../element/dom.js";
import { addNote } from "../element/note.js";
import { focusPiece } from "../focus.js";
import css from "./style.css";

/** @import { View } from "../element/view.js" */
/** @import { Orbit } from "./orbit.js" */

/**
 * It shows once the camera has moved, and stays until the player is destroyed.
 * @param {View} view
 * @param {EventTarget} player
 * @param {Orbit} orbit
 */
export const addButton = (view, player, orbit) => {
  const button = Object.assign(create("button", "reset"), { ariaLabel: "Reset view", title: "Reset view" });
  button.part.add("reset");
  button.onclick = (event) => {
    // The tag may be inside a link.
    event.preventDefault();
    // The button is about to go, and the focus would go with it.
    focusPiece(view);
    orbit.reset();
  };
  const refresh = () => (button.hidden = !orbit.hasMoved);
  orbit.addEventListener("change", refresh);
  refresh();

  keepUntilDestroyed(view, player, button, css);
  view.button.after(button);
};

/**
 * It shows until the camera first moves.
 * @param {View} view
 * @param {EventTarget} player
 * @param {Orbit} orbit
 */
export const addHint = (view, player, orbit) => {
  const hint = addNote(view, player, "hint");
  hint.textContent = `Drag to turn, ${navigator.userAgent.includes("Mac") ? "pinch" : "Ctrl + scroll"} to zoom`;
  orbit.addEventListener("change", () => orbit.hasMoved && hint.remove());
};
