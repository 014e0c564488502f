// Runs the actions of a queue.

import { malformed } from "../errors.js";
import { argumentValue, inputBytes } from "./inputs.js";
import { copyOverlap } from "./resources.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./drawing.js" */

/**
 * Whether an action goes through the queue itself, rather than a command encoder.
 * @param {Schema.Action} action
 */
export const isWrite = ({ kind }) => kind === "write-buffer" || kind === "copy-external-image-to-texture";

/**
 * The bytes that a `write-buffer` of `source` writes now.
 * @param {Drawing} drawing
 * @param {Schema.Source} source
 */
const sourceBytes = ({ scene: { forms, blobs, wasm }, inputs }, { kind, value }) => {
  switch (kind) {
    case "data":
      return blobs[forms.data[value].file ?? malformed()].buffer;
    case "wasm-call": {
      const call = forms.wasmCalls[value];
      const args = call.args.map((argument) => argumentValue(argument, inputs));
      return wasm.call(call, args);
    }
    default:
      return inputBytes(kind, inputs);
  }
};

/**
 * @param {Drawing} drawing
 * @param {Schema.Upload} upload
 */
const uploadImage = (drawing, { source, destination, once }) => {
  // Only one frame ever runs, so a queue's first run is in the first draw.
  if (once && drawing.inputs.frame > 0) return;
  const image = drawing.scene.images[source.image];
  const texture = drawing.scene.resources.textures[destination.texture][0];
  drawing
    .queueFor(image.width * image.height * 4)
    .copyExternalImageToTexture({ source: image }, { ...destination, texture }, [image.width, image.height]);
};

/**
 * @param {Drawing} drawing
 * @param {Schema.Action} action
 */
export const runAction = (drawing, { kind, value }) => {
  const { buffers, querySets } = drawing.scene.resources;
  switch (kind) {
    case "write-buffer": {
      const bytes = sourceBytes(drawing, value.data);
      return drawing.queueFor(bytes.byteLength).writeBuffer(buffers[value.buffer][0], value.offset, bytes);
    }
    case "copy-external-image-to-texture":
      return uploadImage(drawing, value);
    case "copy-buffer-to-buffer": {
      const { source, sourceOffset, destination, destinationOffset, size } = value;
      const [from, to] = [buffers[source][0], buffers[destination][0]];
      return drawing.encoder().copyBufferToBuffer(from, sourceOffset, to, destinationOffset, size);
    }
    case "copy-texture-to-texture": {
      const [from, to] = [drawing.texture(value.source.texture), drawing.texture(value.destination.texture)];
      return copyOverlap(drawing.encoder(), from, to);
    }
    case "resolve-query-set": {
      const { querySet, firstQuery, queryCount, destination, destinationOffset } = value;
      const [from, to] = [querySets[querySet], buffers[destination][0]];
      return drawing.encoder().resolveQuerySet(from, firstQuery, queryCount, to, destinationOffset);
    }
  }
};
