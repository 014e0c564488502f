// The picture. Each version of a piece loads behind the one before, and takes its place only if it draws.

import { programChunk, rateOf } from "../../web/src/format/png.js";
import { lastTimeOf } from "../../web/src/timeline/clock.js";
import { Controls } from "./controls.js";
import { element, find, withCode } from "./dom.js";
import { takeFrame } from "./frame.js";
import { sleep, Watchdog } from "./hangs.js";
import { raiseNotices } from "./notices.js";

/** @import { Player, PnginePlayerElement } from "../../web/pngine.js" */
/** @import { Version } from "./compiler.js" */
/** @import { Footage } from "./footage.js" */

const NO_WEBGPU =
  "There is no picture, because this browser offers no WebGPU. It takes a recent Chrome, Edge, Firefox or Safari, " +
  "and a site on HTTPS or localhost. You can still edit, check and download your piece.";
const HUNG = "This piece hung the GPU when it last ran, so it has not been started. Look for a loop that never ends.";

/** On a narrower stage the panel of controls starts shut, as it would hide much of the picture. */
const PANEL_PIXELS = 560;
/** A download waits this long for its picture, which a stuck GPU would never give. */
const FRAME_MILLISECONDS = 30_000;

/** @type {(a: Version, b: Version) => boolean} Whether a player of one can go on as a player of the other. */
const playsAlike = (a, b) => {
  if (a.fingerprint && b.fingerprint) return a.fingerprint === b.fingerprint;
  if (rateOf(a.png) !== rateOf(b.png)) return false;
  const [first, second] = [a.png, b.png].map(programChunk);
  return first.length === second.length && first.every((byte, at) => byte === second[at]);
};

const startsPaused = () => matchMedia("(prefers-reduced-motion)").matches;

/** @param {PnginePlayerElement} tag */
const canvasOf = (tag) => /** @type {HTMLCanvasElement} */ (tag.shadowRoot?.querySelector("canvas"));

/** @param {PnginePlayerElement} tag Gives nothing until it has drawn. */
const deviceOf = (tag) => canvasOf(tag).getContext("webgpu")?.getConfiguration?.()?.device;

/** @param {PnginePlayerElement | undefined} tag */
const panelOf = (tag) => tag?.shadowRoot?.querySelector("details");

/** @param {PnginePlayerElement | undefined} tag */
const discard = (tag) => {
  if (!tag) return;
  URL.revokeObjectURL(tag.src);
  tag.remove();
  tag.dispatchEvent(new Event("discard"));
};

/** It fires `change` when it has been given another program or shows another player, or is paused or resumed. */
export class Stage extends EventTarget {
  /** Names the piece. */
  id = "";
  /** @type {Version | undefined} The latest, whether or not it could be played. */
  version;
  controls = new Controls();

  #box = find("#stage");
  #watchdog = new Watchdog("");
  /** @type {PnginePlayerElement | undefined} */
  #shown;
  /** @type {PnginePlayerElement | undefined} */
  #loading;
  /** @type {Promise<unknown>} Settles when the latest version plays, or is known not to. */
  #loaded = Promise.resolve();
  /** Whether the picture is of an earlier piece, and not an earlier version of this one. */
  #isOfAnother = false;
  #isUpToDate = false;
  /** Whether a control has been set, or the camera taken back, since the last draw. */
  #isPictureBehind = false;
  /** Whether the piece waits for the visitor's word, having hung the GPU. */
  #isHeld = Promise.resolve(false);
  #isPaused = startsPaused();
  #isPanelOpen = this.#box.clientWidth >= PANEL_PIXELS;
  /** @type {WeakSet<GPUDevice>} */
  #devices = new WeakSet();
  /** @type {Footage | undefined} */
  #footage;
  /** How many frames are being taken. The footage is withheld meanwhile, as it must not travel in a poster. */
  #captures = 0;

  constructor() {
    super();
    addEventListener("pagehide", () => this.#watchdog.stop());
    find("#veil button").onclick = () => {
      this.#isHeld = Promise.resolve(false);
      this.restart();
    };
  }

  /** The one that is on screen. */
  get player() {
    return this.#shown?.player;
  }

  /** That player's. */
  get canvas() {
    return this.#shown && canvasOf(this.#shown);
  }

  get paused() {
    return this.#isPaused;
  }

  set paused(isPaused) {
    this.#isPaused = isPaused;
    if (this.#shown) this.#shown.paused = isPaused;
    this.#footage?.setPaused(isPaused);
    this.dispatchEvent(new Event("change"));
  }

  /** Whether the latest version is on screen, or on its way there. */
  get hasPicture() {
    return Boolean(this.#loading || (this.#shown && this.#isUpToDate));
  }

  /** The video that plays in the piece's first input. It outlasts the piece's versions. */
  get footage() {
    return this.#footage;
  }

  set footage(footage) {
    for (const player of this.#players) this.#footage?.takeFrom(player);
    this.#footage?.close();
    this.#footage = footage;
    footage?.setPaused(this.#isPaused);
    for (const player of this.#players) this.#giveFootage(player);
  }

  get #players() {
    return [this.#isOfAnother ? undefined : this.#shown, this.#loading].flatMap((tag) => tag?.player ?? []);
  }

  /**
   * Moves on to another piece.
   * @param {string} id
   */
  begin(id) {
    if (id === this.id) return;
    this.id = id;
    // The end of one piece does not pause the next.
    if (this.player?.ended) this.#isPaused = startsPaused();
    this.#stopLoading();
    this.#watchdog.stop();
    const watchdog = (this.#watchdog = new Watchdog(id));
    this.#isHeld = watchdog.hasHung();
    this.#isHeld.then((isHeld) => isHeld && watchdog === this.#watchdog && this.#hold());
    this.controls.follow(undefined);
    this.controls = new Controls();
    this.#isOfAnother = true;
    this.#isUpToDate = false;
    this.version = undefined;
    this.#say("");
    this.dispatchEvent(new Event("change"));
  }

  /**
   * The same piece has another id, as an example does once it is edited.
   * @param {string} id
   */
  rename(id) {
    this.id = id;
    this.#watchdog.rename(id);
  }

  /** The piece has errors. Its last good picture stays, but another piece's must not stand for it. */
  async showNothing() {
    const watchdog = this.#watchdog;
    if (!this.#isOfAnother || this.version) return;
    this.#clear();
    const [isHeld, adapter] = await Promise.all([this.#isHeld, navigator.gpu?.requestAdapter()]);
    if (isHeld || this.version || watchdog !== this.#watchdog) return;
    this.#say(adapter ? "The picture will appear once the errors are mended." : NO_WEBGPU);
  }

  /**
   * Plays a version of the piece. The player goes on if only comments or the values of controls have changed.
   * @param {Version} version
   */
  show(version) {
    const goesOn = this.version && playsAlike(this.version, version);
    this.version = version;
    this.controls.take(version.controls ?? []);
    this.dispatchEvent(new Event("change"));
    if (!goesOn) this.#loaded = this.#load(true);
    else if (this.#shown?.player && this.#isUpToDate) this.controls.giveTo(this.#shown.player);
    return this.#loaded;
  }

  restart() {
    this.#footage?.rewind();
    // It was the end that paused it, and not the visitor.
    if (this.player?.ended) this.paused = false;
    this.#loaded = this.#load(false);
  }

  /** Takes an orbit camera back to where the document starts it. Returns whether it had been moved. */
  resetView() {
    const hadMoved = this.#shown?.player?.resetView?.() ?? false;
    if (hadMoved) this.#isPictureBehind = true;
    return hadMoved;
  }

  /** The latest version's present frame, if it has one, from the view and with the keys and inputs with which its file will open. */
  async frame() {
    this.#captures++;
    // A simulation may hold traces of the footage, so the piece starts again without it.
    if (this.#footage) this.#loaded = this.#load(true);
    const capture = async () => {
      await this.#loaded;
      const tag = this.#shown;
      if (!tag?.player || !this.#isUpToDate) return null;
      this.resetView();
      this.controls.followKeys();
      return takeFrame(tag.player, canvasOf(tag), this.#isPictureBehind);
    };
    try {
      return await Promise.race([capture(), sleep(FRAME_MILLISECONDS).then(() => null)]);
    } finally {
      this.#captures--;
      for (const player of this.#players) this.#giveFootage(player);
    }
  }

  /**
   * Returns whether the player has taken any.
   * @param {Player} player
   */
  #giveFootage(player) {
    return this.#captures === 0 && Boolean(this.#footage?.giveTo(player));
  }

  /** @param {boolean} keepsTime */
  async #load(keepsTime) {
    if (!this.version) return;
    this.#stopLoading();
    this.#isUpToDate = false;
    const tag = element("pngine-player", { className: "loading", inert: true });
    this.#loading = tag;
    if (await this.#isHeld) this.#stopLoading(tag);
    if (tag !== this.#loading) return;

    tag.setAttribute("alt", "the piece");
    tag.toggleAttribute("controls", true);
    tag.toggleAttribute("paused", true);
    tag.setAttribute("src", URL.createObjectURL(new Blob([this.version.png], { type: "image/png" })));
    this.#watchdog.start();
    await new Promise((settle) => {
      tag.addEventListener("load", settle);
      tag.addEventListener("discard", settle);
      tag.addEventListener("error", ({ message }) => this.#fail(tag, message));
      this.#box.prepend(tag);
    });
    const { player } = tag;
    if (tag !== this.#loading || !player) return;
    this.#watchDeviceOf(tag);

    // The new version goes on from the old one's time, with its sound on. `muted` is defined only if there is sound.
    const old = this.#isOfAnother ? undefined : this.#shown?.player;
    const hasSetControls = this.controls.giveTo(player);
    const hasFootage = this.#giveFootage(player);
    // Loading has drawn time 0, and drawing that again would step a simulation. A background tab has not drawn yet.
    const time = keepsTime && old ? Math.min(old.currentTime, lastTimeOf(player)) : 0;
    if (time || hasSetControls || hasFootage || !deviceOf(tag)) await player.draw(time);
    if (tag !== this.#loading) return;

    if (old?.muted === false && player.muted) player.muted = false;
    this.#reveal(tag);
    const watchdog = this.#watchdog;
    // A tag that loads in a background tab has no device until that draw.
    const device = this.#watchDeviceOf(tag);
    if (device) watchdog.watch(device, () => this.#shown === tag && !this.#loading && watchdog === this.#watchdog);
    else watchdog.stop();
  }

  /** @param {PnginePlayerElement} tag */
  #reveal(tag) {
    this.#clear();
    panelOf(tag)?.toggleAttribute("open", this.#isPanelOpen);
    requestAnimationFrame(raiseNotices);
    this.#shown = Object.assign(tag, { className: "", inert: false, paused: this.#isPaused });
    this.#loading = undefined;
    this.#isOfAnother = false;
    this.#isUpToDate = true;
    this.#isPictureBehind = false;
    tag.player?.addEventListener("change", () => (this.#isPictureBehind = true));
    tag.player?.addEventListener("draw", () => (this.#isPictureBehind = false));
    this.controls.follow(tag.player);
    // In full screen, the tag's own button is the one to press.
    tag.onplay = tag.onpause = () => (this.paused = tag.paused);
    this.#say("");
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {PnginePlayerElement} tag
   * @param {string} message
   */
  #fail(tag, message) {
    if (tag === this.#shown || this.#isOfAnother) this.#clear();
    this.#stopLoading(tag);
    this.#watchdog.stop();
    this.#say(message === "no WebGPU" ? NO_WEBGPU : `This browser cannot play the piece: ${message}`);
  }

  /**
   * Returns the device that a tag draws on, if it has drawn.
   * @param {PnginePlayerElement} tag
   */
  #watchDeviceOf(tag) {
    const device = deviceOf(tag);
    if (device) this.#recoverWhenLost(device);
    return device;
  }

  /** @param {GPUDevice} device */
  async #recoverWhenLost(device) {
    if (this.#devices.has(device)) return;
    this.#devices.add(device);
    await device.lost;
    if (!this.#shown && !this.#loading) return;
    if (this.#watchdog.noteLoss()) this.#hold();
    // The player would start again by itself, but on a device that nothing watches.
    else this.#loaded = this.#load(true);
  }

  #hold() {
    this.#isHeld = Promise.resolve(true);
    this.#stopLoading();
    this.#clear();
    this.#say(HUNG);
  }

  #stopLoading(tag = this.#loading) {
    if (tag !== this.#loading) return;
    this.#loading = undefined;
    discard(tag);
  }

  #clear() {
    // The panel of controls stays as the visitor left it.
    this.#isPanelOpen = panelOf(this.#shown)?.open ?? this.#isPanelOpen;
    discard(this.#shown);
    this.#shown = undefined;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} text Shown over the picture, unless it is empty. */
  #say(text) {
    find("#veil").hidden = !text;
    find("#veil p").replaceChildren(...withCode(text));
    find("#veil button").hidden = text !== HUNG;
  }
}
