// The optional part for a program with tracks: their samples for its shaders, and their sound for the visitor.

import { addButton } from "./sound/button.js";
import { addPlayback } from "./sound/playback.js";
import { RATE, Tracks } from "./sound/tracks.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import { Scene } from "./engine/scene.js" */
/** @import * as Schema from "./format/schema.js" */
/** @import { Player } from "./player.js" */

/**
 * @typedef {object} Sound
 * @property {typeof addButton} addButton
 * @property {(player: Player, scene: Scene, drawTime: number) => Promise<void>} prepare Call this before each draw. One
 *   that was asked for waits for the files, so that its picture depends on its time alone. One of a playing clock does
 *   not, and hears silence until they are decoded.
 * @property {(drawing: Drawing, action: Schema.CopySamples) => void} copySamples
 */

/** The samples that `copy-samples` copies. */
const COPIED = 2048;

/**
 * Starts to decode the program's files, and does not wait for that.
 * @param {Schema.Forms} forms
 * @param {Schema.Bytes[]} blobs
 * @returns {Sound}
 */
export const openSound = (forms, blobs) => {
  const tracks = new Tracks(forms, blobs);
  /** @type {ReturnType<typeof addPlayback> | undefined} */
  let playback;

  return {
    addButton,

    async prepare(player, scene, drawTime) {
      playback ??= addPlayback(player, tracks);
      playback.scene = scene;
      if (player.paused && drawTime > 0) await tracks.decoding;
      if (tracks.failure) throw tracks.failure;
    },

    copySamples(drawing, { track, buffer }) {
      const source = tracks.fill(
        drawing,
        drawing.encoder(),
        track,
        Math.round(drawing.inputs.time * RATE) - COPIED,
        COPIED,
      );
      drawing.encoder().copyBufferToBuffer(source, 0, drawing.buffers[buffer][0], 0, COPIED * 8);
    },
  };
};
