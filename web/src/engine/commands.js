// Runs the commands of a draw: passes, and the actions of queues.

import { malformed } from "../errors.js";
import { inputBytes } from "./inputs.js";
import { encodeComputePass, encodeRenderPass } from "./passes.js";
import { overlap, textureEnd } from "./textures.js";
import { uniformWrites } from "./uniforms.js";
import { uploadImage } from "./uploads.js";

/** @import { Uniform } from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */
/** @import { Command } from "./plan.js" */
/** @import { Assignment } from "./uniforms.js" */

/**
 * @param {Drawing} drawing
 * @param {{ buffer: number, offset: number }} place
 * @param {GPUAllowSharedBufferSource} bytes
 */
const writeBuffer = (drawing, { buffer, offset }, bytes) =>
  drawing.queueFor(bytes.byteLength).writeBuffer(drawing.buffers[buffer][0], offset, bytes);

/**
 * @param {Drawing} drawing
 * @param {Uniform[]} uniforms Among which to look for its name.
 * @param {Assignment} assignment
 */
export const writeUniform = (drawing, uniforms, assignment) => {
  for (const write of uniformWrites(uniforms, assignment)) writeBuffer(drawing, write, write.words);
};

/**
 * @param {Drawing} drawing
 * @param {Command} command
 * @returns {unknown}
 */
export const runCommand = (drawing, command) => {
  const { forms, buffers, textures } = drawing;
  const { kind, value } = command;
  switch (kind) {
    case "render-pass":
      return encodeRenderPass(drawing, forms.renderPasses[value]);

    case "compute-pass":
      return encodeComputePass(drawing, forms.computePasses[value]);

    case "write-buffer": {
      const { data } = value;
      if (data.kind === "data")
        return writeBuffer(drawing, value, drawing.blobs[forms.data[data.value].file ?? malformed()].buffer);
      if (data.kind === "wasm-call") return writeBuffer(drawing, value, drawing.results.next().value ?? malformed());
      return writeBuffer(drawing, value, inputBytes(data.kind, drawing.inputsOf(value, drawing.inputs)));
    }

    case "copy-external-image-to-texture": {
      if (value.once && drawing.hasRun(value)) return;
      const destination = { ...value.destination, texture: textures[value.destination.texture][0] };
      return uploadImage(drawing, value.source, destination, value.size);
    }

    case "copy-buffer-to-buffer": {
      const [from, to] = [buffers[value.source][0], buffers[value.destination][0]];
      return drawing.encoder().copyBufferToBuffer(from, value.sourceOffset, to, value.destinationOffset, value.size);
    }

    case "copy-texture-to-texture": {
      const [from, to] = [textureEnd(drawing, value.source), textureEnd(drawing, value.destination)];
      return drawing.encoder().copyTextureToTexture(from, to, value.size.length ? value.size : overlap(from, to));
    }

    case "resolve-query-set": {
      const [from, to] = [drawing.querySets[value.querySet][0], buffers[value.destination][0]];
      return drawing.encoder().resolveQuerySet(from, value.firstQuery, value.queryCount, to, value.destinationOffset);
    }

    case "swap-texture":
      drawing.swaps[value.texture] = !drawing.swaps[value.texture];
      return textures[value.texture].reverse();

    case "count":
      return writeBuffer(drawing, value, Uint32Array.of(value.run));

    case "call":
      return value(drawing);

    default: {
      const run = drawing.parts.map((part) => part.actions?.[kind]).find((found) => found) ?? malformed();
      // TypeScript cannot see that `kind` and `value` are of one action.
      return run(drawing, /** @type {never} */ (value));
    }
  }
};
