// Inflates untrusted bytes within a budget.

import { damaged } from "../errors.js";

/** @import { Spend } from "../errors.js" */
/** @import { Bytes } from "./schema.js" */

/** Deflate grows at most 1032-fold, so feeding it slices of this size cannot overshoot a budget by much. */
const SLICE = 32768;

/**
 * @param {Bytes[]} pieces One stream, in parts.
 * @param {CompressionFormat} format
 * @param {Spend} spend
 */
export const inflate = async (pieces, format, spend) => {
  const source = new ReadableStream({
    start(slices) {
      for (const piece of pieces) {
        for (let at = 0; at < piece.length; at += SLICE) slices.enqueue(piece.subarray(at, at + SLICE));
      }
      slices.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream(format)).getReader();
  /** @type {[Bytes, number][]} Each part of the output, and where it starts. */
  const parts = [];
  let length = 0;
  for (;;) {
    const { value } = await reader.read().catch(() => damaged("it cannot be inflated"));
    if (!value) break;
    spend(value.length);
    parts.push([value, length]);
    length += value.length;
  }
  // A `Blob` would join them too, but by way of another process.
  const output = new Uint8Array(length);
  for (const part of parts) output.set(...part);
  return output;
};
