// The optional part for a program with tracks: their samples for its shaders, and their sound for the visitor.

import { addButton } from "./sound/button.js";
import { addPlayback } from "./sound/playback.js";
import { RATE, spanOf, Tracks } from "./sound/tracks.js";

/** @import { Forms } from "./format/schema.js" */
/** @import { Open } from "./parts.js" */

/** The samples that `copy-samples` copies. */
const COPIED = 2048;

/**
 * The time at which all that can be heard has ended, in seconds.
 * @param {Forms} forms
 */
const durationOf = ({ tracks }) => {
  const heard = tracks.filter(({ volume }) => volume > 0);
  const ends = heard.map((track) => {
    const [start, end] = spanOf(track);
    return track.loop ? end : Math.min(start + track.samples, end);
  });
  return ends.length === 0 ? Infinity : Math.max(...ends) / RATE;
};

/** @type {Open} */
export const open = ({ forms, blobs }) => {
  const tracks = new Tracks(forms, blobs);
  /** @type {ReturnType<typeof addPlayback>} */
  let playback;

  return {
    attach(player) {
      playback = addPlayback(player, tracks, durationOf(forms));
    },

    // A draw that a script asked for waits for the files, so that its picture depends on its time alone. A draw
    // during playback does not wait, and reads silence until they are decoded.
    async beforeDraw(player, scene, time) {
      playback.scene = scene;
      const decoding = tracks.decode();
      if (player.paused && time > 0) await decoding;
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
