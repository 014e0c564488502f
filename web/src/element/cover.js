// Makes the poster see-through, so that the picture which is painted below it shows.
//
// A covered poster keeps its border, its shadow and its name, and takes the pointer: "Save image" still saves it.

import { override } from "./dom.js";

/** @param {Element} element */
const isInline = (element) => /^(inline|contents)$/.test(getComputedStyle(element).display);

/** @param {CSSStyleDeclaration} style */
const hasBackground = ({ backgroundColor, backgroundImage }) =>
  backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";

export class Cover {
  /** The poster's own `object-position`, which cannot be read while it is covered. */
  objectPosition = "50% 50%";
  /** @type {Map<Element, string>} Likewise the `background-clip` of each element whose background is hidden. */
  backgroundClips = new Map();

  /** @type {Animation[]} */
  #overrides = [];

  /** Shows the poster again. */
  lift() {
    for (const animation of this.#overrides.splice(0)) animation.cancel();
    this.backgroundClips.clear();
  }

  /**
   * Hides the poster's pixels, and the backgrounds that a mirror paints in their place. The style sheet defines the two
   * custom properties for the screen alone, so a printed page has the poster.
   * @param {Element[]} chain From the tag's child down to the poster.
   * @param {Element} poster
   */
  lay(chain, poster) {
    this.lift();
    this.objectPosition = getComputedStyle(poster).objectPosition || "50% 50%";
    for (const element of chain.filter((each) => each === poster || !isInline(each))) {
      const { backgroundClip } = getComputedStyle(element);
      this.backgroundClips.set(element, backgroundClip);
      this.#overrides.push(override(element, { backgroundClip: `var(--pngine-clip, ${backgroundClip})` }));
    }
    this.#overrides.push(override(poster, { objectPosition: `var(--pngine-position, ${this.objectPosition})` }));
  }

  /**
   * Whether the page still paints over the picture: by a rule that is `!important`, or with the background of an
   * inline element, such as a link.
   * @param {HTMLElement} host
   * @param {Element[]} chain
   * @param {Element} poster
   */
  isObscured(host, chain, poster) {
    if (this.#overrides.length === 0) return false;
    const painters = [...chain];
    for (let /** @type {Element | null} */ at = host; at && isInline(at); at = at.parentElement) painters.push(at);
    const styles = painters.map((element) => getComputedStyle(element));
    return (
      !getComputedStyle(poster).objectPosition.startsWith("-100000px") ||
      styles.some((style) => hasBackground(style) && !style.backgroundClip.startsWith("text"))
    );
  }
}
