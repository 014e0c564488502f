// The optional part for the rarer actions of queues: mipmaps, texels from bytes or to them, and `clear-buffer`.

import { malformed } from "./errors.js";
import { generateMipmaps } from "./engine/mipmaps.js";
import { texelBytes, textureEnd } from "./engine/textures.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import * as Schema from "./format/schema.js" */
/** @import { Actions, Open } from "./parts.js" */

/**
 * Whether an upload or a write may have reached a texture in this draw. Those with `once` have all run by the end of
 * the first draw at a size.
 * @param {Drawing} drawing
 * @param {number} texture
 */
const mayHaveChanged = ({ forms, inputs }, texture) =>
  inputs.isResized ||
  forms.queues.some(({ actions }) =>
    actions.some(
      ({ kind, value }) =>
        (kind === "write-texture" && !value.once && value.texture === texture) ||
        (kind === "copy-external-image-to-texture" && !value.once && value.destination.texture === texture),
    ),
  );

/** @type {(drawing: Drawing, end: Schema.BufferEnd) => GPUTexelCopyBufferInfo} */
const bufferEnd = ({ buffers }, end) => ({ ...end, buffer: buffers[end.buffer][0] });

/** @type {Actions} */
const actions = {
  "write-texture"(drawing, write) {
    if (write.once && drawing.hasRun(write)) return;
    const [texture] = drawing.textures[write.texture];
    const [width, height = 1] = write.size;
    const bytes = drawing.blobs[drawing.forms.data[write.data].file ?? malformed()].buffer;
    const layout = { offset: write.offset, bytesPerRow: width * texelBytes(texture.format), rowsPerImage: height };
    drawing.queueFor(bytes.byteLength).writeTexture({ ...write, texture }, bytes, layout, write.size);
  },

  "generate-mipmaps"(drawing, { texture, once }) {
    if (!once || mayHaveChanged(drawing, texture)) generateMipmaps(drawing, drawing.textures[texture][0]);
  },

  "copy-buffer-to-texture"(drawing, { source, destination, size }) {
    drawing.encoder().copyBufferToTexture(bufferEnd(drawing, source), textureEnd(drawing, destination), size);
  },

  "copy-texture-to-buffer"(drawing, { source, destination, size }) {
    drawing.encoder().copyTextureToBuffer(textureEnd(drawing, source), bufferEnd(drawing, destination), size);
  },

  "clear-buffer"(drawing, { buffer, offset, size }) {
    drawing.encoder().clearBuffer(drawing.buffers[buffer][0], offset, size);
  },
};

/** @type {Open} */
export const open = () => ({ actions });
