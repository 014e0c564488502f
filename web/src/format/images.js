// Decodes a program's images.

import { budget, fail, malformed } from "../errors.js";
import { IMAGE_PIXELS } from "./constants.js";

/** @import { Program } from "./program.js" */
/** @import * as Schema from "./schema.js" */

/**
 * @typedef {object} Uploader An image that an optional part has decoded.
 * @property {number} width
 * @property {number} height
 * @property {(device: GPUDevice, source: Schema.UploadSource, destination: GPUCopyExternalImageDestInfo, size: number[]) => void} upload
 *   Does what `copyExternalImageToTexture` does for a bitmap.
 */

/**
 * The stated size is what was budgeted for, so it is also what the browser is asked for.
 * @param {Blob} file
 * @param {Schema.Image} image
 */
export const decodeBitmap = (file, { name, width, height }) =>
  createImageBitmap(file, { resizeWidth: width, resizeHeight: height, premultiplyAlpha: "none" }).catch(() =>
    fail(`the image \`${name}\` could not be decoded`),
  );

/** @param {(ImageBitmap | Uploader)[]} images */
export const closeImages = (images) => {
  for (const image of images) if ("close" in image) image.close();
};

/**
 * @param {Program} program
 * @returns {Promise<(ImageBitmap | Uploader)[]>}
 */
export const decodeImages = async ({ forms, blobs, parts }) => {
  const spend = budget(IMAGE_PIXELS, "pixels");
  for (const { width, height } of forms.images) spend(width * height);
  return Promise.all(
    forms.images.map(async (image) => {
      const file = blobs[forms.data[image.data].file ?? malformed()];
      for (const part of parts) {
        const decoding = part.decodeImage?.(file, image);
        if (decoding) return decoding;
      }
      return decodeBitmap(new Blob([file]), image);
    }),
  );
};
