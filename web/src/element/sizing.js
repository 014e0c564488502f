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
    const states = this.#states;
    this.release();
    // A grid makes blocks of its children, so the child is read with no state set.
    states.clear();
    const child = getComputedStyle(chain[0] ?? poster);
    const isBlock = child.display === "block" && child.float === "none" && !/absolute|fixed/.test(child.position);
    const sizes = this.#readSizes();
    const [maxWidth, ...others] = sizes;
    this.#sizes = sizes.join();
    // Many style sheets give every element `max-width: 100%`, or every child of an article a width to keep to.
    const isLimited = /\d/.test(maxWidth) && maxWidth !== "100%";
    const isBoxed = isBare || /[1-9]/.test(others.join()) || (isLimited && !isBlock);
    if (isBare) states.add("bare");
    if (isBoxed) states.add("boxed");
    else if (isBlock) states.add("block");
    if (isLimited) states.add("limited");

    /** @type {Element} What lays out the tag's children. */
    let container = this.#host;
    while (container.parentElement && getComputedStyle(container).display === "contents")
      container = container.parentElement;
    const { display, gap } = getComputedStyle(container);
    const isOwnGrid = isBoxed && container === this.#host;
    if (display.includes("grid") ? !isOwnGrid : display.includes("flex") && gap !== "normal") states.add("container");
    if (isBoxed && !isBare && poster.parentNode !== this.#host) {
      const { objectFit, objectPosition } = getComputedStyle(this.#host);
      const hasCaption = this.#host.innerText.trim() !== "";
      const fit = getComputedStyle(poster).objectFit === "fill" ? { objectFit, objectPosition } : {};
      const size = { minWidth: "100%", maxWidth: "100%", height: hasCaption ? "auto" : "100%" };
      this.#filling = override(poster, { ...size, ...fit, verticalAlign: "top" });
    }
  }

  #readSizes() {
    const { maxWidth, width, height, maxHeight, aspectRatio, padding } = getComputedStyle(this.#slot);
    return [maxWidth, width, height, maxHeight, aspectRatio, padding];
  }
}
