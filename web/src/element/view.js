// What `<pngine-player>` shows: a poster, a canvas that is laid over it, and a button.

import { contentBox } from "../box.js";
import { arrange } from "./poster.js";
import css from "./style.css";

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className?: string) => HTMLElementTagNameMap[K]} */
const create = (tag, className = "") => Object.assign(document.createElement(tag), { className });

export class View {
  /** @type {"poster" | "still" | "live"} What is shown. A still is the poster, kept from moving. */
  picture = "poster";
  /** Covers the poster's content box, and holds all that lies over it. */
  frame = create("div", "frame");
  /** The program's. */
  canvas = create("canvas");
  button = create("button");

  #host;
  #states;
  /** The poster of a tag that has no `<img>` inside. */
  #ownPoster = create("img", "poster");
  #slot = create("slot");
  #resizes = new ResizeObserver(() => this.layOut());
  /** Where the frame has been put. */
  #left = 0;
  #top = 0;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.#host = host;
    this.#states = host.attachInternals().states;
    this.root = host.attachShadow({ mode: "open" });
    this.root.adoptedStyleSheets = [sheet];
    this.button.part = "button";
    this.frame.append(this.canvas, this.button);
    this.root.append(this.#ownPoster, this.#slot, this.frame);
  }

  /** @returns {HTMLImageElement} The `<img>` inside the tag, or else one in the shadow tree. */
  get poster() {
    return this.#host.querySelector(":scope > img") ?? this.#ownPoster;
  }

  get isBare() {
    return this.poster === this.#ownPoster;
  }

  /** Whether the poster is a picture. A program that was packed without one has a single pixel. */
  get hasPicture() {
    return this.poster.naturalWidth * this.poster.naturalHeight > 1;
  }

  /** Starts again with a new canvas, so that a load which is still under way cannot draw on it. */
  reset() {
    this.canvas.remove();
    this.canvas = create("canvas");
    this.frame.prepend(this.canvas);
    this.#resizes.disconnect();
    if (!this.#host.isConnected) return;
    this.#resizes.observe(this.poster);
    // A centred poster moves when the page does, without changing size.
    this.#resizes.observe(document.documentElement);
  }

  /** @param {View["picture"]} picture */
  show(picture) {
    this.picture = picture;
    this.setState("bare", this.isBare);
    this.setState("covered", picture === "live");
    // The canvas must have its box even while it is unseen, as the first draw is at that size.
    this.canvas.style.visibility = picture === "live" ? "" : "hidden";
    this.layOut();
  }

  /** Puts the frame over the poster. */
  layOut() {
    const { poster, frame } = this;
    const { borderRadius, display, float } = getComputedStyle(poster);
    this.setState("boxed", this.isBare || this.#isSizedByPage());
    this.setState("block", display === "block" && float === "none");
    const { left, top, width, height } = contentBox(poster);
    if (!width) return;
    // An inline tag is no reliable origin, so the frame is moved by how far it is from the poster.
    this.#left += poster.offsetLeft + poster.clientLeft + left - frame.offsetLeft;
    this.#top += poster.offsetTop + poster.clientTop + top - frame.offsetTop;
    // Firefox measures a floating poster from where it measures the tag itself.
    if (poster.offsetParent !== this.#host) {
      this.#left -= this.#host.offsetLeft;
      this.#top -= this.#host.offsetTop;
    }
    Object.assign(frame.style, {
      left: `${this.#left}px`,
      top: `${this.#top}px`,
      width: `${width}px`,
      height: `${height}px`,
      borderRadius,
    });
    arrange(this);
  }

  /**
   * @param {string} state For the style sheet's `:state()`.
   * @param {boolean} isOn
   */
  setState(state, isOn) {
    if (isOn) this.#states.add(state);
    else this.#states.delete(state);
  }

  #isSizedByPage() {
    const { width, height, maxWidth, maxHeight, aspectRatio, padding } = getComputedStyle(this.#slot);
    return /[1-9]/.test(width + height + maxWidth + maxHeight + aspectRatio + padding);
  }
}
