// Makes CSS on the tag do what it would on an image, by the custom states that style.css lays the tag out by.

import { override } from "./dom.js";

export class Sizing {
  #host;
  #slot;
  #states;
  /** The sizes that the page gave the tag when it was last classified. */
  #sizes = "";
  /** @type {Animation | undefined} Makes a poster fill the tag where `::slotted` cannot reach it. */
  #filling;

  /**
   * @param {HTMLElement} host
   * @param {HTMLSlotElement} slot It inherits the tag's sizes as the page wrote them, before layout resolves them.
   * @param {CustomStateSet} states
   */
  constructor(host, slot, states) {
    this.#host = host;
    this.#slot = slot;
    this.#states = states;
  }

  /** Whether the page has since given the tag other sizes. */
  get isStale() {
    return this.#sizes !== this.#readSizes().join();
  }

  /** Leaves the page's elements as they were. */
  release() {
    this.#filling?.cancel();
  }

  /**
   * @param {Element[]} chain From the tag's child down to the poster.
   * @param {Element} poster
   * @param {boolean} isBare Whether the poster is the tag's own.
   */
  classify(chain, poster, isBare) {
    const sizes = this.#readSizes();
    const [maxWidth, ...others] = sizes;
    this.#sizes = sizes.join();
    const isSized = isBare || /[1-9]/.test(others.join());
    // The tag's own rules would hide what the page has made of the poster and of the child.
    this.release();
    this.#setState("boxed", isSized);
    this.#setState("limited", false);
    // A style sheet that gives every element `max-width: 100%` has limited the poster already, and not meant the tag.
    const isEveryElement = maxWidth === "100%" && getComputedStyle(poster).maxWidth !== "none";
    const isLimited = /\d/.test(maxWidth) && !isEveryElement;
    const child = getComputedStyle(chain[0]);
    const isBlock = child.display === "block" && child.float === "none" && !/absolute|fixed/.test(child.position);
    const isBoxed = isSized || (isLimited && !isBlock);
    this.#setState("bare", isBare);
    this.#setState("boxed", isBoxed);
    this.#setState("block", isBlock && !isBoxed);
    this.#setState("limited", isLimited);

    /** @type {Element} What lays out the tag's children. */
    let container = this.#host;
    while (container.parentElement && getComputedStyle(container).display === "contents")
      container = container.parentElement;
    const { display, gap } = getComputedStyle(container);
    const isOwnGrid = isBoxed && container === this.#host;
    this.#setState("container", display.includes("grid") ? !isOwnGrid : display.includes("flex") && gap !== "normal");

    if (isBoxed && !isBare && poster.parentNode !== this.#host) this.#fill(poster);
  }

  /** @param {Element} poster */
  #fill(poster) {
    // A caption needs some of the tag's height.
    const height = this.#host.innerText.trim() ? "auto" : "100%";
    const { objectFit, objectPosition } = getComputedStyle(this.#host);
    const fit = getComputedStyle(poster).objectFit === "fill" ? { objectFit, objectPosition } : {};
    this.#filling = override(poster, { minWidth: "100%", maxWidth: "100%", height, verticalAlign: "top", ...fit });
  }

  /**
   * @param {string} state
   * @param {boolean} isOn
   */
  #setState(state, isOn) {
    if (isOn) this.#states.add(state);
    else this.#states.delete(state);
  }

  #readSizes() {
    const { maxWidth, width, height, maxHeight, aspectRatio, padding } = getComputedStyle(this.#slot);
    return [maxWidth, width, height, maxHeight, aspectRatio, padding];
  }
}
