// Gives a canvas one pixel for each device pixel of its box.

import { contentBox, zoomOf } from "./box.js";
import { CANVAS_SIDE } from "./format/constants.js";

/**
 * Where CSS gives a canvas no size, its box follows its pixels, and on a dense screen each would then enlarge the
 * other without end. This makes its present size the natural one for good. The page's own rules still win.
 * @param {HTMLCanvasElement} canvas
 */
export const pinNaturalSize = ({ style, width, height }) => {
  if (style.containIntrinsicSize) return;
  style.contain = "size";
  style.containIntrinsicSize = `${width}px ${height}px`;
};

/**
 * A canvas with no box keeps its size, so that hiding a simulation does not crop it.
 * @param {HTMLCanvasElement} canvas
 */
export const fitToBox = (canvas) => {
  const box = contentBox(canvas);
  if (box.width <= 0 || box.height <= 0) return;
  const scale = devicePixelRatio * zoomOf(canvas);
  const [width, height] = [box.width, box.height].map((side) => Math.min(Math.round(side * scale) || 1, CANVAS_SIDE));
  if (canvas.width === width && canvas.height === height) return;
  // Its shape must not follow the rounded or capped pixels either.
  if (getComputedStyle(canvas).aspectRatio.startsWith("auto")) {
    canvas.style.aspectRatio = `${canvas.width} / ${canvas.height}`;
  }
  Object.assign(canvas, { width, height });
};
