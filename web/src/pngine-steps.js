// The optional part for the rarer steps of a frame: sequences, mipmaps, texels from bytes or to them, and `clear-buffer`.

import { malformed } from "./errors.js";
import { generateMipmaps } from "./engine/mipmaps.js";
import { texelBytes, textureEnd } from "./engine/textures.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import { Inputs } from "./engine/inputs.js" */
/** @import { Command } from "./engine/plan.js" */
/** @import { Spend } from "./errors.js" */
/** @import * as Schema from "./format/schema.js" */

/**
 * The commands of a sequence in this draw.
 * @param {Schema.Sequence} sequence
 * @param {Inputs} inputs
 * @param {(step: Schema.Step) => Command[]} expand
 * @param {Spend} spend
 */
export const planSequence = ({ perform, when, repeat, counter, counterOffset }, inputs, expand, spend) => {
  const isDue = { always: true, once: inputs.frame === 0, resized: inputs.resized > 0 }[when];
  /** @type {Command[][]} */
  const runs = [];
  for (let run = 0; isDue && run < repeat; run++) {
    spend(1);
    if (counter !== undefined) runs.push([{ kind: "count", value: { buffer: counter, offset: counterOffset, run } }]);
    runs.push(perform.flatMap(expand));
  }
  return runs.flat();
};

/**
 * Whether an upload or a write may have reached a texture in this draw. Those with `once` have all run by the end of
 * the first draw at a size.
 * @param {Drawing} drawing
 * @param {number} texture
 */
const mayHaveChanged = ({ forms, inputs }, texture) =>
  inputs.resized > 0 ||
  forms.queues.some(({ actions }) =>
    actions.some(
      ({ kind, value }) =>
        (kind === "write-texture" && !value.once && value.texture === texture) ||
        (kind === "copy-external-image-to-texture" && !value.once && value.destination.texture === texture),
    ),
  );

/** @type {(drawing: Drawing, end: Schema.BufferEnd) => GPUTexelCopyBufferInfo} */
const bufferEnd = ({ buffers }, end) => ({ ...end, buffer: buffers[end.buffer][0] });

/**
 * @param {Drawing} drawing
 * @param {Command} command
 * @returns {unknown}
 */
export const runAction = (drawing, { kind, value }) => {
  const { forms, blobs, textures } = drawing;
  switch (kind) {
    case "write-texture": {
      if (value.once && drawing.hasRun(value)) return;
      const [texture] = textures[value.texture];
      const [width, height = 1] = value.size;
      const bytes = blobs[forms.data[value.data].file ?? malformed()].buffer;
      const layout = { offset: value.offset, bytesPerRow: width * texelBytes(texture.format), rowsPerImage: height };
      return drawing.queueFor(bytes.byteLength).writeTexture({ ...value, texture }, bytes, layout, value.size);
    }

    case "generate-mipmaps":
      if (value.once && !mayHaveChanged(drawing, value.texture)) return;
      return generateMipmaps(drawing, textures[value.texture][0]);

    case "count":
      return drawing.queueFor(4).writeBuffer(drawing.buffers[value.buffer][0], value.offset, Uint32Array.of(value.run));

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
