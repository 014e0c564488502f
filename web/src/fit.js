// Gives a canvas one pixel for each device pixel of its box, up to a density.

import { contentBox, zoomOf } from "./box.js";
import { CANVAS_SIDE } from "./format/constants.js";

/**
 * The size that a canvas should have. One with no box keeps its size, so that hiding a simulation does not crop it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} density The most pixels for each CSS pixel, along a side.
 * @returns {{ width: number, height: number }}
 */
export const fittedSize = (canvas, density) => {
  const { width, height } = contentBox(canvas);
  if (!width || !height) return canvas;
  // Where CSS gives a canvas no size, its box follows its pixels, and on a dense screen each would enlarge the other
  // without end. So its first size becomes its natural one for good. Any size that the page gives it still wins.
  const { style } = canvas;
  if (!style.contain) {
    style.contain = "size";
    style.containIntrinsicSize = `${canvas.width}px ${canvas.height}px`;
    if (getComputedStyle(canvas).aspectRatio.startsWith("auto")) style.aspectRatio = `${canvas.width / canvas.height}`;
  }
  /** @param {number} side */
  const pixels = (side) =>
    Math.min(Math.round(side * Math.min(devicePixelRatio, density) * zoomOf(canvas)) || 1, CANVAS_SIDE);
  return { width: pixels(width), height: pixels(height) };
};
