// The optional part for a program with tracks: their samples for its shaders, and their sound for the visitor.

import { addButton } from "./sound/button.js";
import { canPlay, endOfSound, RATE } from "./sound/clocks.js";
import { addPlayback } from "./sound/playback.js";
import { Tracks } from "./sound/tracks.js";

/** @import { Open } from "./parts.js" */

/** The samples that `copy-samples` copies. */
const COPIED = 2048;

/** @type {Open} */
export const open = ({ forms, blobs }) => {
  const tracks = new Tracks(forms, blobs);
  if (!forms.tracks.some(canPlay)) return {};
  /** @type {ReturnType<typeof addPlayback>} */
  let playback;

  return {
    attach(player) {
      playback = addPlayback(player, tracks, endOfSound(forms));
    },

    // A draw that a script asked for waits for the files, so that its picture depends on its time alone. A draw
    // during playback does not wait, and reads silence until they are decoded.
    async beforeDraw(player, scene) {
      playback.scene = scene;
      const decoding = tracks.decode();
      // This asks for the time played, since a draw at the start of a later lap must not overtake those before it.
      if (player.paused && player.time > 0) await decoding;
    },

    actions: {
      "copy-samples"(drawing, { track, buffer }) {
        const first = Math.round(drawing.inputs.time * RATE) - COPIED;
        const source = tracks.fill(drawing, drawing.encoder(), track, first, COPIED);
        drawing.encoder().copyBufferToBuffer(source, 0, drawing.buffers[buffer][0], 0, COPIED * 8);
      },
    },

    addToTag: (view, player) => addButton(view, player, playback),

    release() {
      playback.scene = undefined;
      tracks.release();
    },
  };
};
