// Reads what a page passes to the API: files, and numbers that may come as the text of a form field.

import { fail } from "./errors.js";

/** @import { Source, Value } from "../pngine.js" */

/** A browser does not say why a request failed, so this names the usual cause. */
const unreachable = () =>
  fail("the file could not be fetched; one on another origin needs CORS, and a page on disk cannot read any");

/** @param {Source} source */
export const readSource = async (source) => {
  if (typeof source === "object" && "byteLength" in source) return new Uint8Array(source);
  const response = await fetch(source).catch(unreachable);
  if (!response.ok) fail(`the file could not be fetched: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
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
