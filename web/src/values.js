// Reads what a page passes to the API: files, and numbers that may come as the text of a form field.

import { fail } from "./errors.js";

/** @import { Source, Value } from "../pngine.js" */

/** @param {string | URL} url */
const download = async (url) => {
  const response = await fetch(url).catch(() => {
    // A browser does not say why a request failed.
    const { protocol, origin } = new URL(url, document.baseURI);
    if (protocol === "file:") fail("a page that is opened from disk cannot read files; export one with `pngine html`");
    const remedy = "; a file on another origin needs the CORS header `Access-Control-Allow-Origin`";
    return fail(`the file could not be fetched${origin === location.origin ? "" : remedy}`);
  });
  return response.ok ? response.arrayBuffer() : fail(`the file could not be fetched: HTTP ${response.status}`);
};

/** @param {Source} source */
export const readSource = async (source) => {
  if (typeof source === "string" || source instanceof URL) return new Uint8Array(await download(source));
  return new Uint8Array(source instanceof Blob ? await source.arrayBuffer() : source);
};

/** @param {unknown} value */
export const toNumber = (value) => {
  const number = value === "" ? NaN : Number(value);
  return Number.isNaN(number) && typeof value !== "number" ? fail(`\`${value}\` is not a number`) : number;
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
