// From the bytes of a packed PNG to a program that no GPU has seen yet.

import { budget, malformed, newer } from "../errors.js";
import { openParts } from "../parts.js";
import { PAYLOAD_BYTES, PRIMER, VERSION } from "./constants.js";
import { inflate } from "./inflate.js";
import { programChunk, rateOf } from "./png.js";
import { readForms } from "./schema.js";
import { decode } from "./wire.js";

/** @import { Spend } from "../errors.js" */
/** @import { Part } from "../parts.js" */
/** @import { Uploader } from "./images.js" */
/** @import * as Schema from "./schema.js" */
/** @import { Bytes } from "./schema.js" */

/**
 * @typedef {object} Program A file's contents, which outlive a device.
 * @property {Schema.Forms} forms
 * @property {number} fps Its draws a second.
 * @property {Bytes[]} blobs The contents of each blob. Its `buffer` is the same, padded with zeros to whole words.
 * @property {(ImageBitmap | Uploader)[]} images Decoded, they are far larger than their files, so this is empty except
 *   while an engine runs the program.
 * @property {Part[]} parts The optional parts that it needs.
 */

/** The bytes that open a stored deflate block. */
const BLOCK_HEADER = 5;

/**
 * The bytecode in a `pnGp` chunk. Browsers take no preset dictionary, so it is inflated first, and then dropped.
 * @param {Bytes} chunk
 */
const inflatePayload = async (chunk) => {
  if (chunk[0] > VERSION) newer();
  if (chunk[0] !== VERSION) malformed();
  const primer = Uint8Array.from(PRIMER, (character) => character.charCodeAt(0));
  const dictionaryLength = primer.length - BLOCK_HEADER;
  const spend = budget(PAYLOAD_BYTES, "bytes of bytecode");
  spend(-dictionaryLength);
  return (await inflate([primer, chunk.subarray(1)], "deflate-raw", spend)).subarray(dictionaryLength);
};

/**
 * A blob is a table that is stored column by column, and `order` may repeat its rows.
 * @param {Schema.Blob} blob
 * @param {Spend} spend
 */
const unpackBlob = ({ stride, order, bytes }, spend) => {
  const rows = bytes.length / stride;
  if (!Number.isInteger(rows)) malformed();
  const size = (order.length || rows) * stride;
  spend(size);
  const contents = new Uint8Array(new ArrayBuffer(Math.ceil(size / 4) * 4), 0, size);
  if (stride === 1 && order.length === 0) {
    contents.set(bytes);
    return contents;
  }
  for (let at = 0, next = 0, i = 0; at < size; i++) {
    const row = order[i] ? next - order[i] : next++;
    if (row < 0 || row >= rows) malformed();
    for (let column = 0; column < stride; column++) contents[at++] = bytes[column * rows + row];
  }
  return contents;
};

/**
 * @param {Bytes} file
 * @returns {Promise<Program>}
 */
export const openProgram = async (file) => {
  const forms = decode(await inflatePayload(programChunk(file)), readForms);
  const fps = rateOf(file) ?? forms.timeline.fps;

  const spendBytes = budget(PAYLOAD_BYTES, "bytes of data");
  const blobs = forms.blobs.map((blob) => unpackBlob(blob, spendBytes));

  const parts = await openParts(forms, blobs);
  return { forms, fps, blobs, parts, images: [] };
};
