// Reads what a page passes to the API: files, and numbers that may come as the text of a form field.

import { fail } from "./errors.js";

/** @import { Source, Value } from "../pngine.js" */

/** A browser does not say why a request failed, so this names the usual cause. */
const unreachable = () =>
  fail("the file could not be fetched; one on another origin needs CORS, and a page on disk cannot read any");

/**
 * @param {Source | PromiseLike<Source>} given
 * @param {AbortSignal} [signal] Ends the download.
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export const readSource = async (given, signal) => {
  const source = await given;
  if (typeof source === "string" || source instanceof URL) {
    return readSource(await fetch(source, { signal }).catch(unreachable));
  }
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice();
  // These go by members, as a file that comes from another frame is of that frame's classes.
  if (source && typeof source === "object") {
    if ("ok" in source && !source.ok) fail(`the file could not be fetched: HTTP ${source.status}`);
    if ("arrayBuffer" in source) return new Uint8Array(await source.arrayBuffer().catch(unreachable));
    if ("byteLength" in source) return new Uint8Array(source);
  }
  throw new TypeError("the source must be a URL, a Blob, a Response or bytes");
};

/** @param {unknown} value */
const toNumber = (value) => {
  const number = value === "" ? NaN : Number(value);
  return Number.isNaN(number) && typeof value !== "number" ? fail(`\`${value}\` is not a number`) : number;
};

/** @param {unknown} value A time, in seconds. */
export const toTime = (value) => {
  const time = toNumber(value);
  if (!Number.isFinite(time)) throw new TypeError(`the time must be finite, and \`${value}\` is not`);
  return time;
};

/**
 * @param {string} name The option's.
 * @param {unknown} value
 */
export const toPositive = (name, value) => {
  const number = toNumber(value);
  if (!(number > 0)) throw new RangeError(`\`${name}\` must be more than 0`);
  return number;
};

/**
 * A value for a uniform, as a flat list. Text may hold several numbers, with commas between as for `--set`.
 * @param {Value} value
 * @returns {number[]}
 */
export const toNumbers = (value) => {
  if (typeof value === "string") return value.split(",").map((part) => toNumber(part.trim()));
  return typeof value === "object" ? Array.from(value).flatMap(toNumbers) : [toNumber(value)];
};
