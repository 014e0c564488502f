// Copies a page's picture to a texture: top row first, with straight alpha and sRGB values, as WebGPU does by default.

/** @import { Picture } from "../../pngine.js" */

/**
 * @typedef {object} Still What a source shows at one moment.
 * @property {Exclude<Picture, MediaStream>} source
 * @property {number} width
 * @property {number} height
 */

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
const context2d = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d"));

/**
 * Throws a `SecurityError` if the page may not read the picture. This needs no device.
 * @param {CanvasImageSource} source
 */
export const checkOrigin = (source) => {
  const context = context2d(1, 1);
  context.drawImage(source, 0, 0, 1, 1);
  context.getImageData(0, 0, 1, 1);
};

/** @type {WeakMap<GPUTexture, OffscreenCanvasRenderingContext2D>} A video may need one for every frame. */
const detours = new WeakMap();

/**
 * Copies by way of a 2D canvas, which rounds the colours under low alpha.
 * @type {typeof copyStill}
 */
const copyByDrawing = (queue, { source, width, height }, texture) => {
  const context = detours.get(texture) ?? context2d(width, height);
  detours.set(texture, context);
  context.globalCompositeOperation = "copy";
  context.drawImage(source, 0, 0, width, height);
  queue.copyExternalImageToTexture({ source: context.canvas }, { texture }, [width, height]);
};

/** @param {Still["source"]} source Whether it may be an image whose natural size is not its size in pixels. */
const hasDensity = (source) =>
  "srcset" in source && Boolean(source.srcset || source.parentElement?.localName === "picture");

/**
 * Throws a `SecurityError` if the page may not read the picture.
 * @param {GPUQueue} queue
 * @param {Still} still
 * @param {GPUTexture} texture Of the picture's size.
 * @returns {void}
 */
export const copyStill = (queue, still, texture) => {
  const { source, width, height } = still;
  // Browsers would crop it.
  if (hasDensity(source)) return copyByDrawing(queue, still, texture);
  try {
    queue.copyExternalImageToTexture({ source }, { texture }, [width, height]);
  } catch {
    // Firefox takes no video, and Chromium no canvas that has yet to be given a context.
    copyByDrawing(queue, still, texture);
  }
};
