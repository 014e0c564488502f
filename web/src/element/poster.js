// What the tag needs to know of its poster: where its picture is in its box, and how to hold that still.

import { contentBox } from "../box.js";
import { CANVAS_SIDE } from "../format/constants.js";
import { setStyle } from "./dom.js";

/** @typedef {HTMLImageElement | HTMLVideoElement} Poster */

/** @param {Poster} poster */
const naturalSize = (poster) =>
  "videoWidth" in poster ? [poster.videoWidth, poster.videoHeight] : [poster.naturalWidth, poster.naturalHeight];

/**
 * Whether it is a picture. A program that was packed without one has a single pixel.
 * @param {Poster} poster
 */
export const hasPicture = (poster) => "videoWidth" in poster || poster.naturalWidth * poster.naturalHeight > 1;

/**
 * Whether it is an image that a canvas can draw. One that has only begun to arrive has a size, but draws nothing.
 * @param {Poster} poster
 */
export const canHoldStill = (poster) => "complete" in poster && poster.complete;

/**
 * One side of an `object-position`, as a length.
 * @param {string} position Such as `50%` or `calc(100% - 8px)`.
 * @param {number} room The part of the box that the picture leaves empty.
 */
const offsetWithin = (position, room) =>
  position.replace(/[\d.]+%/, (share) => `${(parseFloat(share) * room) / 100}px`);

/**
 * Puts a canvas where the poster's picture is, within its content box.
 * @param {HTMLCanvasElement} canvas
 * @param {Poster} poster
 * @param {string} objectFit
 * @param {string} objectPosition
 */
export const placeCanvas = (canvas, poster, objectFit, objectPosition) => {
  const [box, natural] = [contentBox(poster), naturalSize(poster)];
  const scales = [box.width / natural[0], box.height / natural[1]];
  const contain = Math.min(...scales);
  const scale = { contain, cover: Math.max(...scales), none: 1, "scale-down": Math.min(contain, 1) }[objectFit];
  if (!scale || natural[0] * natural[1] <= 1) {
    setStyle(canvas, { margin: "", width: "", height: "" });
    return;
  }
  const [width, height] = natural.map((side) => side * scale);
  // Only the space between the two sides is outside all brackets.
  const [x, y = "50%"] = objectPosition.split(/ (?![^(]*\))/);
  setStyle(canvas, {
    margin: `${offsetWithin(y, box.height - height)} 0 0 ${offsetWithin(x, box.width - width)}`,
    width: `${width}px`,
    height: `${height}px`,
  });
};

/** @type {WeakMap<HTMLCanvasElement, string>} What each still shows, and at what size. */
const drawn = new WeakMap();

/**
 * Draws an image's first frame at the size of the canvas's box. Only a canvas can hold an animated image still.
 * @param {HTMLCanvasElement} still
 * @param {Poster} poster
 */
export const drawStill = (still, poster) => {
  const box = contentBox(still);
  const [width, height] = [box.width, box.height].map((side) =>
    Math.min(Math.round(side * devicePixelRatio), CANVAS_SIDE),
  );
  const key = `${width} ${height} ${poster.currentSrc}`;
  const context = still.getContext("2d");
  if (!context || !canHoldStill(poster) || drawn.get(still) === key) return;
  drawn.set(still, key);
  Object.assign(still, { width, height });
  context.imageSmoothingEnabled = getComputedStyle(still).imageRendering === "auto";
  context.imageSmoothingQuality = "high";
  context.drawImage(poster, 0, 0, width, height);
};
