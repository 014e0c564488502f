// The optional part for a program with tracks: their samples for its shaders, and their sound for the visitor.

import { addButton } from "./sound/button.js";
import { addPlayback } from "./sound/playback.js";
import { RATE, Tracks } from "./sound/tracks.js";

/** @import { Open } from "./parts.js" */

/** The samples that `copy-samples` copies. */
const COPIED = 2048;

/**
 * Starts to decode the program's files, and does not wait for that.
 * @type {Open}
 */
export const open = ({ forms, blobs }) => {
  const tracks = new Tracks(forms, blobs);
  /** @type {ReturnType<typeof addPlayback>} */
  let playback;

  return {
    attach(player) {
      playback = addPlayback(player, tracks);
    },

    // A draw that was asked for waits for the files, so that its picture depends on its time alone. One of a playing
    // clock does not, and hears silence until they are decoded.
    async beforeDraw(player, scene, time) {
      playback.scene = scene;
      if (player.paused && time > 0) await tracks.decoding;
    },

    actions: {
      "copy-samples"(drawing, { track, buffer }) {
        const first = Math.round(drawing.inputs.time * RATE) - COPIED;
        const source = tracks.fill(drawing, drawing.encoder(), track, first, COPIED);
        drawing.encoder().copyBufferToBuffer(source, 0, drawing.buffers[buffer][0], 0, COPIED * 8);
      },
    },

    addToTag: addButton,
  };
};
