// The optional part for the rarer actions of a queue: texels from bytes or to them, mipmaps, and `clear-buffer`.

import { malformed } from "./errors.js";
import { generateMipmaps } from "./engine/mipmaps.js";
import { texelBytes, textureEnd } from "./engine/textures.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import * as Schema from "./format/schema.js" */

/** @type {(drawing: Drawing, end: Schema.BufferEnd) => GPUTexelCopyBufferInfo} */
const bufferEnd = ({ buffers }, end) => ({ ...end, buffer: buffers[end.buffer][0] });

/**
 * @param {Drawing} drawing
 * @param {Schema.Action} action
 * @returns {unknown}
 */
export const runAction = (drawing, { kind, value }) => {
  const { forms, blobs, mipmapped, textures } = drawing;
  switch (kind) {
    case "write-texture": {
      if (value.once && drawing.hasRun(value)) return;
      const [texture] = textures[value.texture];
      const [width, height = 1] = value.size;
      const bytes = blobs[forms.data[value.data].file ?? malformed()].buffer;
      const layout = { offset: value.offset, bytesPerRow: width * texelBytes(texture.format), rowsPerImage: height };
      mipmapped.delete(texture);
      return drawing.queueFor(bytes.byteLength).writeTexture({ ...value, texture }, bytes, layout, value.size);
    }

    case "generate-mipmaps": {
      const [texture] = textures[value.texture];
      if (value.once && mipmapped.has(texture)) return;
      mipmapped.add(texture);
      return generateMipmaps(drawing, texture);
    }

    case "copy-buffer-to-texture": {
      const [from, to] = [bufferEnd(drawing, value.source), textureEnd(drawing, value.destination)];
      return drawing.encoder().copyBufferToTexture(from, to, value.size);
    }

    case "copy-texture-to-buffer": {
      const [from, to] = [textureEnd(drawing, value.source), bufferEnd(drawing, value.destination)];
      return drawing.encoder().copyTextureToBuffer(from, to, value.size);
    }

    case "clear-buffer":
      return drawing.encoder().clearBuffer(drawing.buffers[value.buffer][0], value.offset, value.size);

    default:
      return malformed();
  }
};
