// A dropped video, which plays in a piece's first input for this visit only. It is no file of the piece, so it is never
// saved, linked or downloaded.

import { element } from "./dom.js";

/** @import { Player } from "../../web/pngine.js" */

/** @param {File} file */
export const isVideo = ({ type }) => type.startsWith("video/");

export class Footage {
  #video;

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    this.#video = video;
  }

  /**
   * Gives nothing for a file that has only sound.
   * @param {File} file The browser reads it as it plays, so it may be of any size.
   */
  static async open(file) {
    const video = element("video", { muted: true, loop: true, playsInline: true, preload: "auto" });
    const footage = new Footage(video);
    video.src = URL.createObjectURL(file);
    await new Promise((settle) => (video.onloadeddata = video.onerror = settle));
    const { error, videoWidth } = video;
    if (!error && videoWidth > 0) return footage;
    footage.close();
    if (error) throw new Error(`this browser cannot play \`${file.name}\``);
    return undefined;
  }

  /**
   * Returns whether the player has an input to take it.
   * @param {Player} player
   */
  giveTo(player) {
    const [input] = player.inputs;
    if (input) player.set(input.name, this.#video);
    return Boolean(input);
  }

  /** @param {Player} player */
  takeFrom(player) {
    const [input] = player.inputs;
    if (input) player.set(input.name, null);
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    if (isPaused) this.#video.pause();
    // A pause that comes before the video has started rejects this.
    else this.#video.play().catch(() => {});
  }

  rewind() {
    this.#video.currentTime = 0;
  }

  close() {
    URL.revokeObjectURL(this.#video.src);
    this.#video.removeAttribute("src");
    this.#video.load();
  }
}
