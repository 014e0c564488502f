// From the bytes of a PNG to a program that no GPU has seen yet.

import { IMAGE_PIXELS, PAYLOAD_BYTES, PRIMER, VERSION } from "./constants.js";
import { budget, damaged, fail, newer } from "./refuse.js";
import { Forms } from "./schema.js";
import { decode } from "./wire.js";

/** @import { Program } from "./types.js" */

const PNG = 0x89504e47,
  PNGP = 0x706e4770,
  IEND = 0x49454e44;

/** Deflate grows at most 1032-fold, so a slice of this size cannot overshoot the limit by much. */
const SLICE = 8192;

/** The bytes that open a stored deflate block. */
const BLOCK_HEADER = 5;

/** The data of the program's chunk. */
const findChunk = (/** @type {Uint8Array<ArrayBuffer>} */ file) => {
  const word = (/** @type {number} */ at) =>
    at + 4 <= file.length ? file.subarray(at, at + 4).reduce((all, byte) => all * 256 + byte) : damaged();
  if (word(0) !== PNG) fail("the file is not a PNG; ask for the original");
  let at = 8;
  for (; word(at + 4) !== PNGP; at += word(at) + 12) {
    if (word(at + 4) === IEND) fail("the file has no program; ask for the original");
  }
  const chunk = file.subarray(at + 4, (at += word(at) + 8));
  const crc = chunk.reduce((all, byte) => {
    all ^= byte;
    for (let bit = 8; bit--;) all = (all >>> 1) ^ (-(all & 1) & 0xedb88320);
    return all;
  }, -1);
  return ~crc ^ word(at) ? damaged() : chunk.subarray(4);
};

/** The payload in a chunk. Browsers take no preset dictionary, so it is inflated first, and dropped. */
const inflate = async (/** @type {Uint8Array<ArrayBuffer>} */ chunk) => {
  const primed = PRIMER.length - BLOCK_HEADER;
  const spend = budget(PAYLOAD_BYTES, "bytes", -primed);
  if (chunk[0] !== VERSION) newer();
  const inflated = new ReadableStream({
    start(slices) {
      slices.enqueue(new Uint8Array([...PRIMER].map((byte) => byte.charCodeAt(0))));
      for (let at = 1; at < chunk.length;) slices.enqueue(chunk.subarray(at, (at += SLICE)));
      slices.close();
    },
  })
    .pipeThrough(new DecompressionStream("deflate-raw"))
    .pipeThrough(
      new TransformStream({
        transform(slice, slices) {
          spend(slice.length);
          slices.enqueue(slice);
        },
      }),
    );
  // A response does not pass its stream's error on, so ask the budget whether it was the cause.
  return new Uint8Array(await new Response(inflated).arrayBuffer().catch(() => (spend(0), damaged())), primed);
};

/**
 * @param {Uint8Array<ArrayBuffer>} file
 * @returns {Promise<Program>}
 */
export const openPng = async (file) => {
  const payload = await inflate(findChunk(file));
  const forms = decode(payload, Forms);
  const spendBytes = budget(PAYLOAD_BYTES, "bytes"),
    spendPixels = budget(IMAGE_PIXELS, "pixels");

  // A blob is stored column by column. Its result's `buffer` is padded with zeros to whole words.
  const blobs = forms.blobs.map(({ stride, order, bytes }) => {
    const size = (order?.length ?? bytes.length / stride) * stride;
    spendBytes(size);
    const result = new Uint8Array(new ArrayBuffer((size + 3) & -4), 0, size);
    for (let at = 0, next = 0, i = 0; at < size; i++) {
      const row = order?.[i] ? next - order[i] : next++;
      for (let column = 0; column < stride;)
        result[at++] = bytes[(bytes.length / stride) * column++ + row] ?? damaged();
    }
    return result;
  });

  // The stated size is what is budgeted for, so it is also what the browser is asked for.
  const images = await Promise.all(
    forms.images.map((image) => {
      spendPixels(image.resizeWidth * image.resizeHeight);
      return createImageBitmap(new Blob([blobs[image.data.file]]), { ...image, premultiplyAlpha: "none" });
    }),
  );
  const settings = /** @type {any} */ ({ ...forms.settings });
  return { ...forms, settings, blobs, images, payload };
};
