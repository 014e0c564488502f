// Reads the title and the credit that a PNG states in its text chunks.

import { readChunks } from "../../web/src/format/png.js";

/**
 * Each keyword, such as `Title` or `Author`, with its text.
 * @param {Uint8Array<ArrayBuffer>} png One that the compiler wrote, which compresses no text.
 * @returns {Record<string, string>}
 */
export const creditIn = (png) => {
  const chunks = readChunks(png).filter(({ type }) => type === "tEXt" || type === "iTXt");
  const entries = chunks.map(({ type, data }) => {
    // In both kinds of chunk, zeros part the keyword from whatever follows, and the text comes last.
    const fields = new TextDecoder(type === "tEXt" ? "latin1" : "utf-8").decode(data).split("\0");
    return [fields[0], fields.at(-1)];
  });
  return Object.fromEntries(entries);
};
