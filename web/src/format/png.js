// A PNG as a list of chunks, and the program's chunk among them.

import { damaged, fail } from "../errors.js";

/** @import { Bytes } from "./schema.js" */

/** @typedef {{ type: string, data: Bytes, checked: Bytes, crc: number }} Chunk `checked` is its type and data. */

const SIGNATURE = "\x89PNG\r\n\x1a\n";

/** The formats that sites convert uploads to, by how their files begin. */
const FOREIGN = { JPEG: /^\xff\xd8\xff/, WebP: /^RIFF.{4}WEBP/s, GIF: /^GIF8/, "HEIF, AVIF or MP4 file": /^.{4}ftyp/s };

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Bytes} bytes */
const latin1 = (bytes) => String.fromCharCode(...bytes);

/** @param {Chunk} chunk */
const checkCrc = ({ checked, crc }) => {
  const found = ~checked.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 255] ^ (sum >>> 8), -1);
  if (found >>> 0 !== crc) damaged("a checksum is wrong");
};

/** @param {Bytes} file */
const checkSignature = (file) => {
  const start = latin1(file.subarray(0, 12));
  if (SIGNATURE.startsWith(start.slice(0, 8))) return;
  if (start.slice(1, 4) === "PNG") damaged("it was sent as text, which changed its bytes");
  for (const [format, pattern] of Object.entries(FOREIGN)) {
    if (pattern.test(start)) {
      fail(`this is a ${format}, not a PNG: it was probably converted on the way; ask for the original file`);
    }
  }
  fail("this is not a PNG");
};

/**
 * The chunks of a PNG, up to its `IEND`.
 * @param {Bytes} file
 */
export const readChunks = (file) => {
  checkSignature(file);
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

/**
 * The data of the one `pnGp` chunk.
 * @param {Bytes} file
 */
export const programChunk = (file) => {
  const chunks = readChunks(file);
  const [program, second] = chunks.filter(({ type }) => type === "pnGp");
  if (second) damaged("it holds two programs");
  if (program) {
    checkCrc(program);
    return program.data;
  }
  // The damage may be to the very name of the program's chunk.
  chunks.forEach(checkCrc);
  return fail(
    chunks.some(({ type }) => type === "pNGb")
      ? "this PNG was made by the original pngine, whose bytecode differs; pack its `.sjon` document instead"
      : "there is no program inside this PNG: it was probably re-encoded; ask for the original file",
  );
};
