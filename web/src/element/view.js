// What `<pngine-player>` shows: a poster, a canvas that takes its place, and a frame for the buttons over both.

import { Cover } from "./cover.js";
import { create } from "./dom.js";
import { GEOMETRY, Mirror, PAINT } from "./mirror.js";
import { drawStill, hasPicture, placeCanvas } from "./poster.js";
import { Sizing } from "./sizing.js";
import css from "./style.css";

/** @import { Poster } from "./poster.js" */

/** @typedef {"poster" | "still" | "live"} Picture A still is the poster, kept from moving. */

/** The milliseconds between polls of a poster that is at rest. No event says that a style sheet has restyled it. */
const REST = 250;

/** @type {CSSStyleSheet | undefined} Made for the first tag, as a server has no such class. */
let sheet;

export class View {
  /** @type {Picture} What is shown. */
  picture = "poster";
  /** Covers the poster's content box, and holds the buttons and the panel. */
  frame = create("div", "frame");
  /** The program's canvas. */
  canvas = create("canvas");
  button = create("button");
  /** Takes the focus for a piece that has a use for keys, so that the poster needs no `tabindex`. */
  focusTarget = create("div", "focus-target");

  #host;
  #sizing;
  /** The poster of a tag that has none inside. */
  #ownPoster = create("img", "poster");
  #cover = new Cover();
  #pictureMirror = new Mirror("picture", [...GEOMETRY, ...PAINT]);
  #frameMirror = new Mirror("interface", GEOMETRY);
  /** @type {HTMLCanvasElement | undefined} */
  #still;
  #resizes = new ResizeObserver(() => this.#refresh());
  /** Whether the picture and the frame are kept over the poster. */
  #isFollowing = false;
  #timer = 0;
  #request = 0;
  #windowListeners = {
    // A sticky poster moves as the page scrolls.
    scroll: () => this.#lookSoon(),
    // Firefox prints a copy of the page, in which an override keeps the value that it has on the screen.
    beforeprint: () => this.#cover.lift(),
    afterprint: () => this.#refresh(),
  };

  /** @param {HTMLElement} host */
  constructor(host) {
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
    }
    const slot = create("slot");
    this.#host = host;
    this.#sizing = new Sizing(host, slot, host.attachInternals().states);
    this.root = host.attachShadow({ mode: "open" });
    this.root.adoptedStyleSheets = [sheet];
    this.button.part.add("button");
    this.frame.append(this.focusTarget, this.button);
    this.#pictureMirror.inner.append(this.canvas);
    this.#frameMirror.inner.append(this.frame);
    this.root.append(this.#pictureMirror.anchor, this.#ownPoster, slot, this.#frameMirror.anchor);
    for (const type of ["transitionrun", "animationstart"]) host.addEventListener(type, this.#lookSoon);
  }

  /** @returns {Poster} The first image or video inside the tag, at any depth, or else an image in the shadow tree. */
  get poster() {
    return /** @type {Poster | null} */ (this.#host.querySelector("img, video")) ?? this.#ownPoster;
  }

  get isBare() {
    return this.poster === this.#ownPoster;
  }

  /** The poster and the elements around it inside the tag, the outermost first. */
  get #chain() {
    /** @type {Element[]} */
    const chain = [this.poster];
    for (let at = chain[0].parentElement; at && at !== this.#host; at = at.parentElement) {
      if (getComputedStyle(at).display !== "contents") chain.unshift(at);
    }
    return chain;
  }

  /** Starts again with a new canvas, so that a load which is still under way cannot draw on it. */
  reset() {
    this.canvas.remove();
    this.canvas = create("canvas");
    this.#pictureMirror.inner.prepend(this.canvas);
    this.#resizes.disconnect();
    if (!this.#host.isConnected) return;
    this.#resizes.observe(this.poster);
    // A centred poster moves when the page does, without changing size.
    this.#resizes.observe(document.documentElement);
  }

  /**
   * @param {Picture} picture
   * @param {boolean} isFollowing Whether there is anything to keep over the poster, near enough to be seen.
   */
  show(picture, isFollowing) {
    this.picture = picture;
    this.#isFollowing = isFollowing;
    // The canvas must have its box even while it is unseen, as the first draw is at that size.
    this.canvas.style.visibility = picture === "live" ? "" : "hidden";
    if (picture === "still") {
      this.#still ??= this.#pictureMirror.inner.appendChild(create("canvas"));
    } else {
      this.#still?.remove();
      this.#still = undefined;
    }
    for (const [type, listener] of Object.entries(this.#windowListeners)) {
      if (isFollowing) addEventListener(type, listener, true);
      else removeEventListener(type, listener, true);
    }
    this.#refresh();
  }

  /** Puts the picture and the frame over the poster. Returns whether the poster had changed. */
  layOut() {
    if (this.#sizing.isStale) this.#restyle();
    const [{ poster }, chain, cover] = [this, this.#chain, this.#cover];
    const [picture, frame] = [this.#pictureMirror, this.#frameMirror];
    const isRendered = poster.getClientRects().length > 0;
    picture.anchor.hidden = frame.anchor.hidden = !isRendered;
    if (!isRendered) return false;

    // Where the page would paint over the picture, it is positioned and goes last, though it may then cover a header.
    const isRaised = cover.isObscured(this.#host, chain, poster);
    if (isRaised !== picture.anchor.classList.contains("raised")) {
      picture.anchor.classList.toggle("raised");
      (isRaised ? frame.anchor : this.#ownPoster).before(picture.anchor);
    }
    const changes = [
      picture.follow(chain, (element) => ({ "background-clip": cover.backgroundClips.get(element) ?? "" })),
      frame.follow(chain),
    ];
    // Where an image would be cropped, the program is given the whole box instead.
    const { objectFit } = getComputedStyle(poster);
    placeCanvas(this.canvas, poster, objectFit === "cover" ? "fill" : objectFit, cover.objectPosition);
    if (this.#still) {
      placeCanvas(this.#still, poster, objectFit, cover.objectPosition);
      drawStill(this.#still, poster);
    }
    return changes.includes(true);
  }

  /** Reads again the styles that the tag's own overrides hide. */
  #restyle() {
    const [{ poster }, chain] = [this, this.#chain];
    this.#cover.lift();
    if (!this.#host.isConnected) return this.#sizing.release();
    this.#sizing.classify(chain, poster, this.isBare);
    if (this.picture !== "poster") this.#cover.lay(chain, poster);
    this.#pictureMirror.anchor.classList.toggle("unseen", this.picture === "poster");
    this.#pictureMirror.anchor.classList.toggle("printed", !hasPicture(poster));
    this.#frameMirror.anchor.classList.toggle("unseen", !this.#isFollowing);
  }

  #refresh() {
    this.#restyle();
    this.#look();
  }

  /** Lays out, and does so again in each frame while the poster is changing, or else after a rest. */
  #look = () => {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    if (!this.#isFollowing) return;
    const isAnimated = this.#chain.some((element) => element.getAnimations().some((it) => it.playState === "running"));
    if (this.layOut() || isAnimated) this.#lookSoon();
    else this.#timer = setTimeout(this.#look, REST);
  };

  #lookSoon = () => {
    this.#request ||= requestAnimationFrame(this.#look);
  };
}
