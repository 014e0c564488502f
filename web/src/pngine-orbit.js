// The optional part for a program with an orbit camera. Without it, the camera follows the plain pointer.

import { override } from "./element/dom.js";
import { autofocus, makeFocusable } from "./focus.js";
import { addButton, addHint } from "./orbit/button.js";
import { takeCameras } from "./orbit/cameras.js";
import { followKeys, followPointers, followWheel } from "./orbit/gestures.js";
import { Orbit } from "./orbit/orbit.js";

/** @import { Open } from "./parts.js" */

/** @type {Open} */
export const open = ({ forms, uses }) => {
  const cameras = takeCameras(forms);
  if (cameras.length === 0) return {};
  // A program that reads keys has them all to itself.
  const takesKeys = !uses.has("keyboard-inputs");
  /** @type {Orbit} */
  let orbit;

  return {
    attach(player, targets, signal) {
      const { surface, focusTarget } = targets;
      orbit = new Orbit(player, cameras);
      Object.assign(player, { resetView: () => orbit.reset() });
      followPointers(surface, orbit, signal);
      followWheel(surface, orbit, signal);
      if (takesKeys) {
        makeFocusable(targets, signal);
        followKeys(focusTarget, orbit, signal);
      }
      if (getComputedStyle(surface).cursor === "auto") {
        const cursor = override(surface, { cursor: "grab" });
        signal.addEventListener("abort", () => cursor.cancel());
      }
    },

    async beforeDraw(_player, scene) {
      orbit.follow(scene);
    },

    addToTag(view, player) {
      addButton(view, player, orbit);
      if (!takesKeys) return;
      addHint(view, player, orbit);
      autofocus(view);
    },
  };
};
