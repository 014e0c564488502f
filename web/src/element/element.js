// `<pngine-player>`: shows a poster, and then plays its program in the same place.

import { NO_WEBGPU } from "../device.js";
import { Player } from "../player.js";
import { toTime } from "../values.js";
import { preventPickUp } from "./dom.js";
import { canHoldStill, hasPicture } from "./poster.js";
import { park, unpark, watchPresence } from "./presence.js";
import { View } from "./view.js";

/** @import { PnginePlayerElement } from "../../pngine.js" */
/** @import { Poster } from "./poster.js" */

/**
 * @typedef {object} Piece A program over a poster. A change to either makes another.
 * @property {string} url The program's, or empty if there is none.
 * @property {Poster} poster
 * @property {AbortController} lifetime Aborts when the element moves on to another piece, or leaves the page.
 * @property {ReturnType<typeof watchPresence>} [presence]
 * @property {boolean} [isRequested]
 * @property {boolean} [hasMoved] Whether it has drawn since loading. Until then the poster is the better still.
 */

const TAG = "pngine-player";

/** A server that renders a page imports this module too, and has no elements. */
const Base = globalThis.HTMLElement ?? Object;

/** @type {Set<string>} What the console has been told. */
const warnings = new Set();

/**
 * Tells the console why a piece does not play, once however many tags have it.
 * @param {string} url
 * @param {string} reason
 */
const warn = (url, reason) => {
  const subject = reason === NO_WEBGPU || url.startsWith("data:") ? "" : ` ${url}`;
  const text = `<${TAG}> cannot play${subject}: ${reason}`;
  if (!warnings.has(text)) console.warn(text);
  warnings.add(text);
};

/** @implements {PnginePlayerElement} */
class PlayerElement extends Base {
  static observedAttributes = ["src", "alt", "program", "loading", "paused", "style", "class"];

  #view = new View(this);
  /** @type {Piece | undefined} */
  #piece;
  /** @type {Player | undefined} */
  #player;
  /** @type {Map<string, Parameters<Player["set"]>[1]>} What has been set while there was no player. */
  #waiting = new Map();
  /** Where the next player is to start. */
  #startTime = 0;

  constructor() {
    super();
    this.#view.button.onclick = (event) => {
      // The tag may be inside a link.
      event.preventDefault();
      this.paused = !this.paused;
    };
    new MutationObserver(() => this.#update()).observe(this, {
      childList: true,
      subtree: true,
      attributeFilter: ["src", "alt", "poster", "loading", "style", "class", "hidden"],
    });
  }

  get player() {
    return this.#player;
  }

  get src() {
    return this.#resolve(this.getAttribute("src")) || this.#view.poster.src;
  }

  set src(src) {
    this.#reflect("src", src);
  }

  get alt() {
    const { poster } = this.#view;
    return this.getAttribute("alt") ?? poster.getAttribute("alt") ?? poster.ariaLabel ?? "";
  }

  set alt(alt) {
    this.#reflect("alt", alt);
  }

  get program() {
    const { poster } = this.#view;
    const isVideo = "poster" in poster;
    const named = this.getAttribute("program") || (isVideo && this.getAttribute("src"));
    // An image with only a `srcset` has no file until it has chosen one.
    const own = isVideo
      ? poster.getAttribute("poster")
      : poster.getAttribute("src") || (poster.srcset && poster.currentSrc);
    return this.#resolve(named || own);
  }

  set program(url) {
    this.#reflect("program", url);
  }

  get loading() {
    const loading = this.getAttribute("loading") ?? this.#view.poster.getAttribute("loading");
    return loading?.toLowerCase() === "lazy" ? "lazy" : "eager";
  }

  set loading(loading) {
    this.#reflect("loading", loading);
  }

  get fps() {
    return this.#positive("fps");
  }

  set fps(fps) {
    this.#reflect("fps", fps);
  }

  get density() {
    return this.#positive("density");
  }

  set density(density) {
    this.#reflect("density", density);
  }

  get paused() {
    return this.hasAttribute("paused");
  }

  set paused(isPaused) {
    this.toggleAttribute("paused", Boolean(isPaused));
  }

  get controls() {
    return this.hasAttribute("controls");
  }

  set controls(areShown) {
    this.toggleAttribute("controls", Boolean(areShown));
  }

  get duration() {
    return this.#player?.duration ?? NaN;
  }

  get ended() {
    return this.#player?.ended ?? false;
  }

  get currentTime() {
    return this.#player?.currentTime ?? this.#startTime;
  }

  set currentTime(time) {
    if (this.#player) this.#player.currentTime = time;
    else this.#startTime = toTime(time);
  }

  async play() {
    this.paused = false;
  }

  pause() {
    this.paused = true;
  }

  /** @type {Player["set"]} */
  set(name, value) {
    if (this.#player) this.#player.set(name, value);
    else this.#waiting.set(name, value);
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    const { focusTarget } = this.#view;
    if (focusTarget.tabIndex === 0) focusTarget.focus(options);
    else super.focus(options);
  }

  connectedCallback() {
    // A property that a script set before the element was defined hides the class's own, so it is set again.
    const early = { ...this };
    for (const name in early) delete this[name];
    Object.assign(this, early);
    if (matchMedia("(prefers-reduced-motion)").matches) this.paused = true;
    this.#update();
  }

  disconnectedCallback() {
    this.#update();
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} value
   */
  attributeChangedCallback(name, before, value) {
    this.#update();
    if (name === "paused" && before !== value) this.dispatchEvent(new Event(this.paused ? "pause" : "play"));
  }

  /**
   * @param {string} name
   * @param {unknown} value A framework sets a property that it no longer renders to `undefined`.
   */
  #reflect(name, value) {
    if (value === undefined || value === null) this.removeAttribute(name);
    else this.setAttribute(name, `${value}`);
  }

  /** @param {string | null} url One that cannot be parsed is kept, for the fetch to refuse. */
  #resolve(url) {
    if (!url) return "";
    // An exported page's PNG is megabytes of URL, and needs no parsing.
    return !url.startsWith("data:") && URL.canParse(url, this.baseURI) ? new URL(url, this.baseURI).href : url;
  }

  /** @param {string} name Of an attribute. As in HTML, a value that makes no sense is as good as none. */
  #positive(name) {
    const number = Number(this.getAttribute(name));
    return number > 0 ? number : undefined;
  }

  /** The tag's `src` and `alt` are its poster's. An `<img>` inside keeps its own where the tag has none. */
  #copyAttributes() {
    const { poster, isBare } = this.#view;
    if (poster.localName !== "img") return;
    const [alt, src] = [this.getAttribute("alt"), this.getAttribute("src")];
    // An image starts to load when it is given its `src`, so that goes last.
    const wanted = isBare
      ? {
          loading: this.getAttribute("loading") ?? "eager",
          alt: alt ?? "",
          src: src ?? this.getAttribute("program") ?? "",
        }
      : { alt, src };
    for (const [name, value] of Object.entries(wanted)) {
      if (value === null || value === poster.getAttribute(name)) continue;
      if (name === "src") poster.removeAttribute("srcset");
      poster.setAttribute(name, value);
    }
  }

  /** Brings the element in line with its attributes, its poster, and where it is. */
  #update() {
    // A framework sets the attributes before it adds the image, which the tag's own poster must not race to load.
    if (this.isConnected) this.#copyAttributes();
    const { poster } = this.#view;
    const url = this.isConnected ? this.program : "";
    if (
      url !== this.#piece?.url ||
      poster !== this.#piece.poster ||
      this.isConnected !== Boolean(this.#piece.presence)
    ) {
      this.#begin(url, poster);
    }
    const piece = /** @type {Piece} */ (this.#piece);
    const isNear = piece.presence?.isNear;
    if (url && !piece.isRequested && (isNear || this.loading !== "lazy")) this.#load(piece);

    const player = this.#player;
    if (player && !isNear) park(player);
    if (player && isNear) {
      unpark(player);
      if (!player.isBuilt) player.build().then(() => this.#render());
    }
    if (this.paused) player?.pause();
    else player?.play();
    player?.wake();
    this.#render();
  }

  /**
   * @param {string} url
   * @param {Poster} poster
   */
  #begin(url, poster) {
    this.#piece?.lifetime.abort(null);
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const update = () => this.#update();
    const presence = this.isConnected ? watchPresence(poster, update, signal) : undefined;
    this.#piece = { url, poster, lifetime, presence };
    this.#view.reset();
    for (const type of ["load", "loadedmetadata"]) poster.addEventListener(type, update, { signal });
  }

  #render() {
    const [view, player, piece] = [this.#view, this.#player, this.#piece];
    const isNear = piece?.presence?.isNear ?? false;
    const isStill = this.paused && hasPicture(view.poster);
    if (!isNear) view.show("poster", false);
    else if (player?.hasDrawn && (piece?.hasMoved || !isStill)) view.show("live", true);
    else if (isStill && canHoldStill(view.poster)) view.show("still", true);
    else view.show("poster", Boolean(player));
    view.button.ariaLabel = `${this.paused ? "Play" : "Pause"} ${this.alt}`.trim();
    view.button.hidden = !player;
  }

  /** @param {Piece} piece */
  async #load(piece) {
    const { url, poster, presence } = piece;
    const { signal } = piece.lifetime;
    const view = this.#view;
    piece.isRequested = true;
    /** @param {Error} error */
    const onerror = (error) => {
      if (signal.aborted) return;
      const { message } = error;
      if (this.dispatchEvent(new ErrorEvent("error", { error, message, cancelable: true }))) warn(url, message);
    };
    const player = await Player.open(view.canvas, url, {
      fit: true,
      onerror,
      signal,
      surface: poster,
      focusTarget: view.focusTarget,
      isVisible: () => presence?.isOnScreen ?? false,
      async isNear() {
        // A tab in the background is told nothing until it is shown.
        if (!document.hidden) await presence?.known;
        return Boolean(presence?.isNear);
      },
      caps: () => ({ fps: this.fps ?? Infinity, density: this.density ?? Infinity }),
      layOut: () => view.layOut(),
    }).catch(onerror);
    if (!player || signal.aborted) return;

    this.#follow(player, piece);
    for (const [name, value] of this.#waiting) {
      try {
        player.set(name, value);
      } catch (error) {
        reportError(error);
      }
    }
    this.#waiting.clear();
    if (this.#startTime) player.currentTime = this.#startTime;
    this.#startTime = 0;
    for (const part of player.program?.parts ?? []) part.addToTag?.(view, player);
    preventPickUp(poster, signal);
    this.#update();
    this.dispatchEvent(new Event("load"));
  }

  /**
   * Keeps the element in step with whatever a script does to its player.
   * @param {Player} player
   * @param {Piece} piece
   */
  #follow(player, piece) {
    const { signal } = piece.lifetime;
    this.#player = player;
    player.addEventListener("play", () => this.play(), { signal });
    player.addEventListener("pause", () => this.pause(), { signal });
    for (const type of ["timeupdate", "seeked", "ended"]) {
      player.addEventListener(type, () => this.dispatchEvent(new Event(type)), { signal });
    }
    const onDraw = () => {
      piece.hasMoved = true;
      if (this.#view.picture !== "live") this.#update();
    };
    player.addEventListener("draw", onDraw, { signal });
    const onDestroy = () => {
      unpark(player);
      this.#player = undefined;
      if (!signal.aborted) this.#render();
    };
    player.addEventListener("destroy", onDestroy, { once: true });
  }
}

/** Does nothing on a server, or if another copy of the module came first. */
export const defineElement = () => {
  if (globalThis.customElements && !customElements.get(TAG)) customElements.define(TAG, PlayerElement);
};
