// Lays something from the shadow tree exactly where the poster is, without a change to the page's own elements.
//
// For the poster, and for each element between it and the tag, there is a box with that element's size, place and
// effects. The boxes nest as the elements do, so a wrapper's transform or clip reaches what they hold.
//
// They hang from a float of no size, which moves nothing on the page. An absolutely positioned overlay would be
// simpler, but it would be painted over a fixed header that has no `z-index`, and escape a scrolling container. A float
// is painted, scrolled and clipped with the rest of the flow, though below the poster; cover.js makes that see-through.

import { create, setStyle } from "./dom.js";

/** What decides where an element's content is, and whether it is seen. */
export const GEOMETRY = `width height box-sizing padding border-width zoom visibility opacity transform transform-origin
  translate rotate scale perspective perspective-origin transform-style backface-visibility`.split(/\s+/);

/** What else decides how it looks. */
export const PAINT = `border-radius filter mix-blend-mode isolation clip-path mask image-rendering background-color
  background-image background-position background-size background-repeat background-origin`.split(/\s+/);

/** Those that apply to an inline element, such as `<a>` or `<picture>`. */
const INLINE = ["opacity", "filter", "mix-blend-mode"];

/** A box this near to its element, in the viewport's pixels, is in place. Browsers lay out in 60ths or 64ths. */
const TOLERANCE = 0.02;

/** How far a box is moved to learn how its margins map to the viewport. Up and left, no scrollbar appears. */
const PROBE = -32;

class Box {
  node = create("div", "box");
  #left = 0;
  #top = 0;
  /** What was left over when it was last moved, which moving it again would not mend. */
  #residue = [0, 0];

  /**
   * Moves it onto an element of the same size and transform. Returns whether it had to.
   * @param {Element} element
   */
  align(element) {
    const offset = () => {
      const [to, from] = [element.getBoundingClientRect(), this.node.getBoundingClientRect()];
      return [to.x - from.x, to.y - from.y];
    };
    /** @type {(left: number, top: number) => number[]} */
    const moveTo = (left, top) => {
      setStyle(this.node, { margin: `${top}px 0 0 ${left}px` });
      return offset();
    };
    let [x, y] = offset();
    if (Math.hypot(x - this.#residue[0], y - this.#residue[1]) < TOLERANCE) return false;
    // An ancestor may be scaled, turned or zoomed. A second round allows for perspective, and for a scrollbar that the
    // misplaced box had caused.
    for (let round = 0; round < 3 && Math.hypot(x, y) >= TOLERANCE; round++) {
      /** @param {number[]} moved */
      const slope = (moved) => [(x - moved[0]) / PROBE, (y - moved[1]) / PROBE];
      const [a, b] = slope(moveTo(this.#left + PROBE, this.#top));
      const [c, d] = slope(moveTo(this.#left, this.#top + PROBE));
      const determinant = a * d - b * c;
      if (Math.abs(determinant) > 1e-6) {
        this.#left += (d * x - c * y) / determinant;
        this.#top += (a * y - b * x) / determinant;
      }
      [x, y] = moveTo(this.#left, this.#top);
    }
    this.#residue = [x, y];
    return true;
  }
}

export class Mirror {
  /** The float. */
  anchor;
  /** The poster's box, whose children share its content box. */
  inner;

  /** @type {Box[]} The outermost first. */
  #boxes = [new Box()];
  #properties;

  /**
   * @param {string} className
   * @param {string[]} properties Those that each box takes from its element.
   */
  constructor(className, properties) {
    this.#properties = properties;
    this.anchor = create("div", `anchor ${className}`);
    this.inner = this.#boxes[0].node;
    this.inner.classList.add("inner");
    this.anchor.append(this.inner);
  }

  /**
   * Brings the boxes in line with the elements. Returns whether anything had changed.
   * @param {Element[]} chain From the tag's child down to the poster.
   * @param {(element: Element) => Record<string, string>} [more] More properties for an element's box.
   */
  follow(chain, more) {
    this.#setDepth(chain.length);
    let hasChanged = false;
    for (const [index, element] of chain.entries()) {
      const [box, style] = [this.#boxes[index], getComputedStyle(element)];
      const isWrapper = box.node !== this.inner;
      const isInline = isWrapper && style.display === "inline";
      const copies = this.#properties.map((name) => [
        name,
        isInline && !INLINE.includes(name) ? "" : style.getPropertyValue(name),
      ]);
      const wanted = {
        ...Object.fromEntries(copies),
        position: style.position === "sticky" ? "relative" : style.position,
        // The box is a grid's item, which takes a `z-index` even if it is not positioned.
        "z-index": style.position === "static" ? "" : style.zIndex,
        overflow: isWrapper && !isInline && style.overflow !== "visible" ? "clip" : "",
        ...more?.(element),
      };
      if (setStyle(box.node, wanted)) hasChanged = true;
      if (!isInline && box.align(element)) hasChanged = true;
    }
    return hasChanged;
  }

  /** @param {number} depth */
  #setDepth(depth) {
    if (depth === this.#boxes.length) return;
    const wrappers = Array.from({ length: depth - 1 }, () => new Box());
    this.#boxes = [...wrappers, ...this.#boxes.slice(-1)];
    let parent = this.anchor;
    for (const { node } of this.#boxes) {
      parent.replaceChildren(node);
      parent = node;
    }
  }
}
