// The optional part for the actions that fill a texture from bytes or from its own first level.

import { malformed } from "./errors.js";
import { generateMipmaps } from "./engine/mipmaps.js";
import { texelBytes } from "./engine/textures.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import { Action } from "./format/schema.js" */

/**
 * @param {Drawing} drawing
 * @param {Extract<Action, { kind: "write-texture" | "generate-mipmaps" }>} action
 * @returns {unknown}
 */
export const runAction = (drawing, { kind, value }) => {
  const { forms, blobs, mipmapped } = drawing;
  const [texture] = drawing.textures[value.texture];
  switch (kind) {
    case "write-texture": {
      if (value.once && drawing.hasRun(value)) return;
      const [width, height = 1] = value.size;
      const bytes = blobs[forms.data[value.data].file ?? malformed()].buffer;
      const layout = { offset: value.offset, bytesPerRow: width * texelBytes(texture.format), rowsPerImage: height };
      mipmapped.delete(texture);
      return drawing.queueFor(bytes.byteLength).writeTexture({ ...value, texture }, bytes, layout, value.size);
    }

    case "generate-mipmaps":
      if (value.once && mipmapped.has(texture)) return;
      mipmapped.add(texture);
      return generateMipmaps(drawing, texture);
  }
};
