// The picture. Each version of a piece loads behind the one before, and takes its place only if it draws.

import { programChunk } from "../../web/src/format/png.js";
import { element, find, withCode } from "./dom.js";
import { forgive, isMarked, markStart, moveMark, setMark, watchDevice } from "./hangs.js";

/** @import { PnginePlayerElement } from "../../web/pngine.js" */

/** @typedef {Uint8Array<ArrayBuffer>} Png A packed one. */

const NO_WEBGPU =
  "There is no picture, because this browser offers no WebGPU. It takes a recent Chrome, Edge, Firefox or Safari, " +
  "and a site on HTTPS or localhost. You can still edit, check and download your piece.";
const HUNG = "This piece hung the GPU when it last ran, so it has not been started. Look for a loop that never ends.";

/** @type {(a: Png, b: Png) => boolean} Whatever else the two files hold, such as comments in their sources. */
const isSameProgram = (a, b) => {
  const [first, second] = [a, b].map(programChunk);
  return first.length === second.length && first.every((byte, at) => byte === second[at]);
};

/** @param {PnginePlayerElement} tag */
const canvasOf = (tag) => /** @type {HTMLCanvasElement} */ (tag.shadowRoot?.querySelector("canvas"));

/** @param {PnginePlayerElement | undefined} tag */
const discard = (tag) => {
  if (tag) URL.revokeObjectURL(tag.src);
  tag?.remove();
};

/**
 * The new version goes on from the old one's time, with the controls that the visitor has moved and its sound on.
 * @param {PnginePlayerElement["player"]} old
 * @param {NonNullable<PnginePlayerElement["player"]>} player
 * @param {boolean} keepsTime
 */
const carryOver = (old, player, keepsTime) => {
  for (const { name, initial, value } of old?.controls ?? []) {
    // If the author has changed its starting value, that is what they want to see.
    const twin = player.controls.find((control) => control.name === name);
    if (`${twin?.initial}` === `${initial}`) player.set(name, value);
  }
  // `muted` is defined only for a piece with sound.
  if (old?.muted === false && player.muted) player.muted = false;
  return player.draw(keepsTime ? old?.time : 0);
};

/** It fires `change` when it has been given another program, or is paused or resumed. */
export class Stage extends EventTarget {
  /** @type {Png | undefined} The latest version, whether or not it could be played. */
  png;

  #box = find("#stage");
  /** Names the piece for the record of hangs. */
  #id = "";
  /** @type {PnginePlayerElement | undefined} */
  #shown;
  /** @type {PnginePlayerElement | undefined} */
  #loading;
  /** Whether the picture is of an earlier piece, and not an earlier version of this one. */
  #isOfAnother = false;
  #isHeld = false;
  #isPaused = matchMedia("(prefers-reduced-motion)").matches;
  /** @type {WeakSet<GPUDevice>} */
  #devices = new WeakSet();

  constructor() {
    super();
    addEventListener("pagehide", () => forgive(this.#id));
    find("#veil button").onclick = () => {
      this.#isHeld = false;
      this.restart();
    };
  }

  get time() {
    return this.#shown?.player?.time;
  }

  get paused() {
    return this.#isPaused;
  }

  set paused(isPaused) {
    this.#isPaused = isPaused;
    if (this.#shown) this.#shown.paused = isPaused;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Moves on to another piece.
   * @param {string} id
   */
  begin(id) {
    if (id === this.#id) return;
    forgive(this.#id);
    this.#id = id;
    this.#isHeld = isMarked(id);
    this.#isOfAnother = true;
    this.png = undefined;
    discard(this.#loading);
    this.#loading = undefined;
    this.#say(this.#isHeld ? HUNG : "");
    if (this.#isHeld) this.#clear();
    this.dispatchEvent(new Event("change"));
  }

  /**
   * The same piece has another id, as an example does once it is edited.
   * @param {string} id
   */
  rename(id) {
    moveMark(this.#id, id);
    this.#id = id;
  }

  /** The piece has errors. Its last good picture stays, but another piece's must not stand for it. */
  showNothing() {
    if (!this.#isOfAnother || this.#loading || this.#isHeld) return;
    this.#clear();
    this.#say("The picture will appear once the errors are mended.");
  }

  /**
   * Plays a version of the piece, unless it is the one that is playing.
   * @param {Png} png
   */
  async show(png) {
    const isPlaying = this.png && isSameProgram(this.png, png);
    this.png = png;
    this.dispatchEvent(new Event("change"));
    if (!isPlaying) await this.#load(png, true);
  }

  restart() {
    if (this.png) this.#load(this.png, false);
  }

  /** @returns {Promise<Blob | null>} The present frame as a PNG, if there is one. */
  async frame() {
    const tag = this.#shown;
    return tag?.player && !this.#isOfAnother ? new Promise((resolve) => canvasOf(tag).toBlob(resolve)) : null;
  }

  /**
   * @param {Png} png
   * @param {boolean} keepsTime
   */
  async #load(png, keepsTime) {
    if (this.#isHeld) return;
    discard(this.#loading);
    const tag = element("pngine-player", { className: "loading", inert: true });
    this.#loading = tag;
    tag.setAttribute("alt", "the piece");
    tag.toggleAttribute("controls", true);
    tag.toggleAttribute("paused", true);
    tag.setAttribute("src", URL.createObjectURL(new Blob([png], { type: "image/png" })));
    markStart(this.#id);
    await new Promise((settle) => {
      tag.addEventListener("load", settle);
      tag.addEventListener("error", ({ message }) => settle(this.#fail(tag, message)));
      this.#box.prepend(tag);
    });
    if (tag !== this.#loading || !tag.player) return;
    const device = canvasOf(tag).getContext("webgpu")?.getConfiguration?.()?.device;
    if (device) this.#stopWhenLost(device);
    await carryOver(this.#isOfAnother ? undefined : this.#shown?.player, tag.player, keepsTime);
    if (tag !== this.#loading) return;

    this.#reveal(tag);
    const isRunning = () => this.#shown === tag && !this.#loading;
    if (device) watchDevice(device, (isSuspect) => setMark(this.#id, isSuspect), isRunning);
    else setMark(this.#id, false);
  }

  /** @param {PnginePlayerElement} tag */
  #reveal(tag) {
    // A panel of controls stays as the visitor left it. At first it is shut, as it would hide much of the picture.
    const wasOpen = this.#shown?.shadowRoot?.querySelector("details")?.open ?? false;
    tag.shadowRoot?.querySelector("details")?.toggleAttribute("open", wasOpen);
    this.#clear();
    this.#shown = Object.assign(tag, { className: "", inert: false, paused: this.#isPaused });
    this.#loading = undefined;
    this.#isOfAnother = false;
    // In full screen, the tag's own button is the one to press.
    tag.onplay = tag.onpause = () => (this.paused = tag.paused);
    this.#say("");
  }

  /**
   * @param {PnginePlayerElement} tag
   * @param {string} message
   */
  #fail(tag, message) {
    if (tag === this.#loading) this.#loading = undefined;
    if (tag === this.#shown || this.#isOfAnother) this.#clear();
    discard(tag);
    setMark(this.#id, false);
    this.#say(message === "no WebGPU" ? NO_WEBGPU : `This browser cannot play the piece: ${message}`);
  }

  /**
   * A browser ends a shader that runs too long by taking the device away. A player would start again on a new one.
   * @param {GPUDevice} device
   */
  async #stopWhenLost(device) {
    if (this.#devices.has(device)) return;
    this.#devices.add(device);
    await device.lost;
    if (!this.#shown && !this.#loading) return;
    discard(this.#loading);
    this.#loading = undefined;
    this.#clear();
    this.#isHeld = true;
    setMark(this.#id, true);
    this.#say(HUNG);
  }

  #clear() {
    discard(this.#shown);
    this.#shown = undefined;
  }

  /** @param {string} text Shown over the picture, unless it is empty. */
  #say(text) {
    find("#veil").hidden = !text;
    find("#veil p").replaceChildren(...withCode(text));
    find("#veil button").hidden = !this.#isHeld;
  }
}
