// Copies a program's images to its textures.

/** @import { UploadSource } from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */

/**
 * @param {Drawing} drawing
 * @param {UploadSource} part
 * @param {GPUCopyExternalImageDestInfo} destination
 * @param {number[]} [size] By default, the rest of the image from the part's origin.
 */
export const uploadImage = (drawing, part, destination, size) => {
  const source = drawing.images[part.image];
  const queue = drawing.queueFor(source.width * source.height * 4);
  const [x, y] = part.origin;
  size ??= [source.width - x, source.height - y];
  if ("upload" in source) source.upload(drawing.device, part, destination, size);
  else queue.copyExternalImageToTexture({ ...part, source }, destination, size);
};
