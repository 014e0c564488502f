// Readers for the bytecode, from which schema.js is put together. format-spec/README.md describes the encoding.
//
// A form decodes to an object with every default filled in, an enum to its word, any other choice to
// `{ kind, value }`, and an id to a position in one of the program's lists. schema.d.ts has the resulting types.

import { budget, damaged, malformed, newer } from "../errors.js";
import { PROGRAM_VALUES } from "./constants.js";

/** @import { Bytes } from "./schema.js" */

/** @typedef {ReturnType<typeof openInput>} Input */
/**
 * @template [T=unknown]
 * @typedef {(input: Input) => T} Reader
 */

/** @param {Bytes} bytes */
const openInput = (bytes) => ({
  bytes,
  at: 0,
  spend: budget(PROGRAM_VALUES, "values"),
  /** @type {Map<string, number>} For each of the program's lists, the highest id in it that has been read. */
  highestIds: new Map(),
});

/** @type {(input: Input, length: number) => Bytes} */
const take = (input, length) =>
  input.at + length > input.bytes.length ? malformed() : input.bytes.subarray(input.at, (input.at += length));

/** @type {Reader<number>} A varint. A mask has up to 53 bits, so this avoids the 32-bit operators. */
export const u32 = (input) => {
  let value = 0;
  for (let shift = 0; shift < 56; shift += 7) {
    const [byte] = take(input, 1);
    value += (byte & 127) * 2 ** shift;
    if (byte < 128) return value;
  }
  return malformed();
};

/** @type {Reader<number>} */
export const i32 = (input) => {
  const zigzag = u32(input);
  return (zigzag >>> 1) ^ -(zigzag & 1);
};

/** @type {Reader<boolean>} */
export const bool = (input) => u32(input) > 0;

/** @type {Reader<number>} */
export const f32 = (input) => new Float32Array(take(input, 4).slice().buffer)[0];

/** @type {Reader<number>} */
export const f64 = (input) => new Float64Array(take(input, 8).slice().buffer)[0];

/** @type {Reader<Bytes>} */
export const bytes = (input) => take(input, u32(input));

/** @type {Reader<string>} */
export const text = (input) => new TextDecoder().decode(bytes(input));

/** @type {(listName: string) => Reader<number>} Its list may come later, so `decode` checks it at the end. */
export const id = (listName) => (input) => {
  const index = u32(input);
  input.highestIds.set(listName, Math.max(index, input.highestIds.get(listName) ?? 0));
  return index;
};

/** @type {<T>(readItem: Reader<T>, fixedLength?: number) => Reader<T[]>} */
export const list = (readItem, fixedLength) => (input) => {
  const length = fixedLength ?? u32(input);
  input.spend(length);
  return Array.from({ length }, () => readItem(input));
};

/** @typedef {{ read: Reader, fallback?: unknown }} Field It has a bit in its form's mask. */

/** @type {(read: Reader) => Field} A field that is `undefined` unless it is stated. */
export const optional = (read) => ({ read });

/** @type {(read: Reader, ...encoded: number[]) => Field} The default is given as bytecode, less its trailing zeros. */
export const withDefault = (read, ...encoded) => {
  const padded = new Uint8Array(64);
  padded.set(encoded);
  return { read, fallback: read(openInput(padded)) };
};

/** @type {(names: string, ...fields: (Reader | Field)[]) => Reader<object>} `names` has a space between each two. */
export const form = (names, ...fields) => {
  const keys = names.split(" ");
  return (input) => {
    input.spend(fields.length);
    let mask = u32(input);
    const entries = fields.map((field, index) => {
      if (typeof field === "function") return [keys[index], field(input)];
      const isStated = mask % 2;
      mask = Math.floor(mask / 2);
      return [keys[index], isStated ? field.read(input) : field.fallback];
    });
    return mask ? newer() : Object.fromEntries(entries);
  };
};

/** @type {(names: string, ...payloads: (Reader | undefined)[]) => Reader} With no payloads at all, it is an enum. */
export const choice = (names, ...payloads) => {
  const kinds = names.split(" ");
  return (input) => {
    const index = u32(input);
    const kind = kinds[index] ?? newer();
    if (payloads.length === 0) return kind;
    const value = payloads[index]?.(input);
    // A member with no word holds another choice, which is tagged already.
    return kind ? { kind, value } : value;
  };
};

/**
 * Reads the whole of `payload`. Every id in the result is a position in its list.
 * @template {Record<string, any>} T
 * @param {Bytes} payload
 * @param {Reader<T>} read
 */
export const decode = (payload, read) => {
  const input = openInput(payload);
  const forms = read(input);
  if (input.at < payload.length) malformed();
  for (const [listName, highest] of input.highestIds) {
    if (highest >= forms[listName].length) damaged("a form refers to one that does not exist");
  }
  return forms;
};
