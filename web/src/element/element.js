// `<pngine-player>`: a poster that comes alive.

import { Player } from "../player.js";
import { View } from "./view.js";

/** @import { PnginePlayerElement } from "../../pngine.js" */

const TAG = "pngine-player";

/** @implements {PnginePlayerElement} */
class PlayerElement extends HTMLElement {
  static observedAttributes = ["src", "alt", "paused", "style", "class"];

  #view = new View(this);
  /** @type {{ src: string, poster: HTMLImageElement, lifetime: AbortController } | undefined} What is being played. */
  #piece;
  /** @type {Player | undefined} */
  #player;
  /** Whether it has drawn since loading. Until then the poster is a better still than the frame at time 0. */
  #hasMoved = false;
  #isOnScreen = false;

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
      attributeFilter: ["src", "alt"],
    });
    new IntersectionObserver((entries) => {
      for (const entry of entries) this.#isOnScreen = entry.isIntersecting;
      this.#player?.wake();
    }).observe(this.#view.frame);
  }

  get player() {
    return this.#player;
  }

  get src() {
    return this.#view.poster.src;
  }

  set src(src) {
    this.setAttribute("src", src);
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

  async play() {
    this.paused = false;
  }

  pause() {
    this.paused = true;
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

  /** The tag's `src` and `alt` are its poster's. An `<img>` inside keeps its own where the tag has none. */
  #copyAttributes() {
    const { poster, isBare } = this.#view;
    for (const name of ["src", "alt"]) {
      const value = this.getAttribute(name) ?? (isBare ? "" : null);
      if (value === null || value === poster.getAttribute(name)) continue;
      if (name === "src") poster.removeAttribute("srcset");
      poster.setAttribute(name, value);
    }
  }

  /** Brings the element in line with its attributes, its `<img>`, and whether it is in a page. */
  #update() {
    this.#copyAttributes();
    const { poster } = this.#view;
    const src = this.isConnected && poster.getAttribute("src") ? poster.src : "";
    if (src !== this.#piece?.src || poster !== this.#piece.poster) {
      this.#piece?.lifetime.abort();
      this.#piece = { src, poster, lifetime: new AbortController() };
      this.#hasMoved = false;
      this.#view.reset();
      if (src) this.#load(src, poster, this.#piece.lifetime.signal);
    }
    if (this.paused) this.#player?.pause();
    else this.#player?.play();
    this.#render();
  }

  #render() {
    const view = this.#view;
    if (this.#player && (this.#hasMoved || !this.paused || !view.hasPicture)) view.show("live");
    else view.show(this.paused && view.hasPicture ? "still" : "poster");
    view.button.ariaLabel = `${this.paused ? "Play" : "Pause"} ${view.poster.alt}`.trim();
    view.button.hidden = !this.#player;
  }

  /**
   * @param {string} src
   * @param {HTMLImageElement} poster
   * @param {AbortSignal} signal Aborts when the element moves on to another piece, or leaves the page.
   */
  async #load(src, poster, signal) {
    const view = this.#view;
    poster.addEventListener("load", () => this.#render(), { signal });
    /** @param {Error} error */
    const onerror = (error) => {
      if (!signal.aborted) this.dispatchEvent(new ErrorEvent("error", { error, message: error.message }));
    };
    const player = await Player.open(view.canvas, src, {
      fit: true,
      onerror,
      surface: poster,
      isVisible: () => this.#isOnScreen,
      beforeDraw: () => view.layOut(),
    }).catch(onerror);
    if (!player) return;
    if (signal.aborted) return player.destroy();

    signal.addEventListener("abort", () => player.destroy());
    this.#follow(player, signal);
    for (const part of player.program?.parts ?? []) part.addToTag?.(view, player);
    // A drag is the program's, and must not pick the poster up.
    poster.addEventListener("dragstart", (event) => event.preventDefault(), { signal });
    this.#update();
    this.dispatchEvent(new Event("load"));
  }

  /**
   * Keeps the element in step with whatever a script does to its player.
   * @param {Player} player
   * @param {AbortSignal} signal
   */
  #follow(player, signal) {
    this.#player = player;
    player.addEventListener("play", () => this.play(), { signal });
    player.addEventListener("pause", () => this.pause(), { signal });
    const onFirstMove = () => {
      this.#hasMoved = true;
      this.#render();
    };
    player.addEventListener("draw", onFirstMove, { signal, once: true });
    const onDestroy = () => {
      this.#player = undefined;
      this.#render();
    };
    player.addEventListener("destroy", onDestroy, { once: true });
  }
}

/** Does nothing if another copy of the module came first. */
export const defineElement = () => {
  if (!customElements.get(TAG)) customElements.define(TAG, PlayerElement);
};
