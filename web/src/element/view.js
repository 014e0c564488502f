// What `<pngine-player>` shows: a poster, a canvas that is laid over it, and a button.

import { contentBox } from "../box.js";
import css from "./style.css";

/** @type {CSSStyleSheet | undefined} */
let sheet;

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className?: string) => HTMLElementTagNameMap[K]} */
const create = (tag, className = "") => Object.assign(document.createElement(tag), { className });

/**
 * One side of an `object-position`, as a length.
 * @param {string} position Such as `50%` or `calc(100% - 8px)`.
 * @param {number} room The part of the box that the picture leaves empty.
 */
const offsetWithin = (position, room) =>
  position.replace(/[\d.]+%/, (share) => `${(parseFloat(share) * room) / 100}px`);

export class View {
  root;
  /** Covers the poster's content box, and holds all that lies over it. */
  frame = create("div", "frame");
  /** The program's. */
  canvas = create("canvas");
  button = create("button");

  #host;
  #states;
  /** The poster of a tag that has no `<img>` inside. */
  #ownPoster = create("img", "poster");
  /** The poster's first frame, as only a canvas can hold an animated one still. */
  #still = create("canvas");
  #slot = create("slot");
  #probe = create("div", "probe");
  #resizes = new ResizeObserver(() => this.layOut());
  /** The poster's `object-position`, which cannot be read while it is covered. */
  #position = "50% 50%";

  /** @param {HTMLElement} host */
  constructor(host) {
    this.#host = host;
    this.#states = host.attachInternals().states;
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
    }
    this.root = host.attachShadow({ mode: "open" });
    this.root.adoptedStyleSheets = [sheet];
    this.frame.style.left = this.frame.style.top = "0";
    this.button.part.add("button");
    this.frame.append(this.canvas, this.#still, this.button);
    this.root.append(this.#ownPoster, this.#slot, this.frame, this.#probe);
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
    const canvas = create("canvas");
    this.canvas.replaceWith(canvas);
    this.canvas = canvas;
    this.#resizes.disconnect();
    if (!this.#host.isConnected) return;
    this.#resizes.observe(this.poster);
    // A centred poster moves when the page does, without changing size.
    this.#resizes.observe(document.documentElement);
  }

  /** @param {"poster" | "still" | "live"} picture */
  show(picture) {
    const { poster, isBare } = this;
    this.#ownPoster.hidden = !isBare;
    this.#slot.hidden = isBare;
    this.#setState("bare", isBare);
    this.#setState("covered", false);
    this.#position = getComputedStyle(poster).objectPosition || this.#position;
    this.#setState("covered", picture !== "poster");
    // The canvas must have its box even while it is unseen, as the first draw is at that size.
    this.canvas.style.visibility = picture === "live" ? "" : "hidden";
    this.#still.hidden = picture !== "still";
    this.#still.width = picture === "still" ? poster.naturalWidth : 0;
    if (picture === "still") {
      this.#still.height = poster.naturalHeight;
      this.#still.getContext("2d")?.drawImage(poster, 0, 0);
    }
    this.layOut();
  }

  /** Puts the frame over the poster, and the canvas where the poster's `object-fit` puts its picture. */
  layOut() {
    const { poster, frame } = this;
    this.#setState("boxed", this.isBare || this.#isSizedByPage());
    const { borderRadius, objectFit, display, float } = getComputedStyle(poster);
    this.#setState("block", display === "block" && float === "none");
    const { left, top, width, height } = contentBox(poster);
    if (!width) return;
    // An inline tag is no reliable origin, so the frame is moved by how far it is from the poster.
    // Firefox measures a floating poster from where it measures the tag itself.
    const origin = poster.offsetParent === this.#host ? { offsetLeft: 0, offsetTop: 0 } : this.#host;
    Object.assign(frame.style, {
      left: `${parseFloat(frame.style.left) + poster.offsetLeft + poster.clientLeft + left - frame.offsetLeft - origin.offsetLeft}px`,
      top: `${parseFloat(frame.style.top) + poster.offsetTop + poster.clientTop + top - frame.offsetTop - origin.offsetTop}px`,
      width: `${width}px`,
      height: `${height}px`,
      borderRadius,
    });
    Object.assign(this.#still.style, { objectFit, objectPosition: this.#position });

    // Where a picture would be stretched or cropped, a program is given the whole box instead.
    const contained = Math.min(width / poster.naturalWidth, height / poster.naturalHeight);
    const scale = this.hasPicture && { contain: contained, none: 1, "scale-down": Math.min(contained, 1) }[objectFit];
    const [across, down] = scale ? [poster.naturalWidth * scale, poster.naturalHeight * scale] : [width, height];
    // Only the space between the two sides is outside all brackets.
    const [x, y = "50%"] = scale ? this.#position.split(/ (?![^(]*\))/) : ["0", "0"];
    Object.assign(this.canvas.style, {
      left: offsetWithin(x, width - across),
      top: offsetWithin(y, height - down),
      width: `${across}px`,
      height: `${down}px`,
    });
  }

  #isSizedByPage() {
    const { width, height, maxWidth, maxHeight, aspectRatio, padding } = getComputedStyle(this.#probe);
    return /[1-9]/.test([width, height, maxWidth, maxHeight, aspectRatio, padding].join());
  }

  /**
   * @param {string} state For the style sheet's `:state()`.
   * @param {boolean} isOn
   */
  #setState(state, isOn) {
    if (isOn) this.#states.add(state);
    else this.#states.delete(state);
  }
}
