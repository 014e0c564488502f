// A tag's poster: holds an animated one still, and follows an `object-fit` that leaves bars.

import { contentBox } from "../box.js";

/** @import { View } from "./view.js" */

/** @type {WeakMap<View, HTMLCanvasElement>} The poster's first frame, as only a canvas can hold an animation still. */
const stills = new WeakMap();

/**
 * The poster's `object-position`, which the style sheet overrides while it is covered.
 * @param {View} view
 */
const positionOf = (view) => {
  view.setState("covered", false);
  const { objectPosition } = getComputedStyle(view.poster);
  view.setState("covered", view.picture !== "poster");
  return objectPosition;
};

/**
 * One side of an `object-position`, as a length.
 * @param {string} position Such as `50%` or `calc(100% - 8px)`.
 * @param {number} room The part of the box that the picture leaves empty.
 */
const offsetWithin = (position, room) =>
  position.replace(/[\d.]+%/, (share) => `${(parseFloat(share) * room) / 100}px`);

/**
 * Puts the canvas where the poster's picture is. Where that would be stretched or cropped, it has the whole box.
 * @param {View} view
 * @param {{ objectFit: string, objectPosition: string }} style
 */
const placeCanvas = ({ poster, canvas, hasPicture }, { objectFit, objectPosition }) => {
  const box = contentBox(poster);
  const contained = Math.min(box.width / poster.naturalWidth, box.height / poster.naturalHeight);
  const scale = hasPicture && { contain: contained, none: 1, "scale-down": Math.min(contained, 1) }[objectFit];
  if (!scale) {
    Object.assign(canvas.style, { left: "", top: "", width: "", height: "" });
    return;
  }
  const [width, height] = [poster.naturalWidth * scale, poster.naturalHeight * scale];
  // Only the space between the two sides is outside all brackets.
  const [x, y = "50%"] = objectPosition.split(/ (?![^(]*\))/);
  Object.assign(canvas.style, {
    left: offsetWithin(x, box.width - width),
    top: offsetWithin(y, box.height - height),
    width: `${width}px`,
    height: `${height}px`,
  });
};

/**
 * @param {View} view
 * @param {{ objectFit: string, objectPosition: string }} style
 */
const placeStill = (view, style) => {
  stills.get(view)?.remove();
  stills.delete(view);
  if (view.picture !== "still") return;
  const { poster } = view;
  const still = Object.assign(document.createElement("canvas"), {
    width: poster.naturalWidth,
    height: poster.naturalHeight,
  });
  still.getContext("2d")?.drawImage(poster, 0, 0);
  Object.assign(still.style, style);
  view.canvas.after(still);
  stills.set(view, still);
};

/**
 * Call this after each layout of the view.
 * @param {View} view
 */
export const arrange = (view) => {
  const style = { objectFit: getComputedStyle(view.poster).objectFit, objectPosition: positionOf(view) };
  placeCanvas(view, style);
  placeStill(view, style);
};
