// A line of text over the picture, for the optional parts.

import { keepUntilDestroyed } from "./addition.js";
import { create } from "./dom.js";
import css from "./note.css";

/** @import { View } from "./view.js" */

/**
 * Adds an empty note, which is unseen until it has text. It stays until the player is destroyed.
 * @param {View} view
 * @param {EventTarget} player
 * @param {"hint" | "status"} kind A hint shows only under the mouse. A status always does, and is read aloud.
 */
export const addNote = (view, player, kind) => {
  const note = create("div", `note ${kind}`);
  note.part.add("note");
  if (kind === "status") note.role = "status";
  keepUntilDestroyed(view, player, note, css);
  view.frame.append(note);
  return note;
};
