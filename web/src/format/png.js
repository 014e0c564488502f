// A PNG as a list of chunks, and the program's chunks among them.

import { damaged, fail } from "../errors.js";
import { LEAST_FPS, MOST_FPS } from "./constants.js";

/** @import { Bytes } from "./schema.js" */

/** @typedef {{ type: string, data: Bytes, checked: Bytes, crc: number }} Chunk `checked` is its type and data. */

const SIGNATURE = "\x89PNG\r\n\x1a\n";

/** @param {Bytes} bytes */
const latin1 = (bytes) => String.fromCharCode(...bytes);

/** The CRC-32 lookup table. */
const CRC_STEPS = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (-(crc & 1) & 0xedb88320);
  return crc;
});

/** @param {Bytes} bytes */
const crc32 = (bytes) => {
  let crc = -1;
  // An iterator would take several times as long, and a program may hold a hundred megabytes of assets.
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_STEPS[(crc ^ bytes[at]) & 255];
  return ~crc >>> 0;
};

/**
 * The chunks of a PNG, up to its `IEND`.
 * @param {Bytes} file
 */
export const readChunks = (file) => {
  if (!SIGNATURE.startsWith(latin1(file.subarray(0, SIGNATURE.length)))) {
    fail("this is not a PNG: it was probably converted on the way; ask for the original file");
  }
  const view = new DataView(file.buffer, file.byteOffset);
  /** @param {number} at */
  const word = (at) => (at + 4 <= file.length ? view.getUint32(at) : damaged("it is cut short"));
  /** @type {Chunk[]} */
  const chunks = [];
  for (let at = SIGNATURE.length; chunks.at(-1)?.type !== "IEND"; at += word(at) + 12) {
    const end = at + 8 + word(at);
    const checked = file.subarray(at + 4, end);
    chunks.push({ type: latin1(checked.subarray(0, 4)), data: checked.subarray(4), checked, crc: word(end) });
  }
  return chunks;
};

/** @param {Chunk} chunk */
const intactData = ({ checked, crc, data }) => (crc32(checked) === crc ? data : damaged("a checksum is wrong"));

/**
 * The draws a second that its `pnGr` chunk gives, if it has one.
 * @param {Bytes} file
 */
export const rateOf = (file) => {
  const chunk = readChunks(file).find(({ type }) => type === "pnGr");
  if (!chunk) return undefined;
  const data = intactData(chunk);
  const fps = data.length === 8 ? new DataView(data.buffer, data.byteOffset).getFloat64(0, true) : NaN;
  return fps >= LEAST_FPS && fps <= MOST_FPS ? fps : damaged("its rate cannot be read");
};

/**
 * The data of the one `pnGp` chunk.
 * @param {Bytes} file
 */
export const programChunk = (file) => {
  const chunks = readChunks(file);
  const [program, second] = chunks.filter(({ type }) => type === "pnGp");
  if (second) damaged("it holds two programs");
  if (program) return intactData(program);
  return fail(
    chunks.some(({ type }) => /pNG[bf]/.test(type))
      ? "this PNG was made by the original pngine; convert it with `pngine pack old.png -o new.png`"
      : "there is no program inside this PNG: it was probably re-encoded; ask for the original file",
  );
};
