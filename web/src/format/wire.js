// Readers for the bytecode, from which schema.js is put together. format-spec/README.md describes the encoding.
//
// A form decodes to an object with every default filled in, an enum to its word, any other choice to
// `{ kind, value }`, and an id to a position in one of the program's lists.

import { budget, damaged, malformed, newer } from "../errors.js";
import { PROGRAM_VALUES } from "./constants.js";

/** @import { Bytes, Choice, Field, Form, Reader, Words } from "./types.js" */

/** A position in some bytes, which only moves forward. */
export class Cursor {
  at = 0;
  spendValues = budget(PROGRAM_VALUES, "values");
  /** @type {Map<string, number>} The highest id read so far into each list. */
  highestIds = new Map();

  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.at === this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++] ?? malformed();
  }

  /** @param {number} length */
  take(length) {
    if (this.at + length > this.bytes.length) malformed();
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/** @type {Reader<number>} A varint. A mask has up to 53 bits, so this avoids the 32-bit operators. */
export const u32 = (input) => {
  let value = 0;
  for (let shift = 0; shift < 70; shift += 7) {
    const byte = input.byte();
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
export const bool = (input) => input.byte() > 0;

/** @type {Reader<number>} */
export const f32 = (input) => new Float32Array(input.take(4).slice().buffer)[0];

/** @type {Reader<number>} */
export const f64 = (input) => new Float64Array(input.take(8).slice().buffer)[0];

/** @type {Reader<Bytes>} */
export const bytes = (input) => input.take(u32(input));

/** @type {Reader<string>} */
export const text = (input) => new TextDecoder().decode(bytes(input));

/** The payload of a member that has none. */
export const nothing = () => undefined;

/** @type {(listName: string) => Reader<number>} Its list may come later, so `decode` checks it at the end. */
export const id = (listName) => (input) => {
  const index = u32(input);
  input.highestIds.set(listName, Math.max(index, input.highestIds.get(listName) ?? 0));
  return index;
};

/** @type {<T>(readItem: Reader<T>, fixedLength?: number) => Reader<T[]>} */
export const list = (readItem, fixedLength) => (input) => {
  const length = fixedLength ?? u32(input);
  input.spendValues(length);
  return Array.from({ length }, () => readItem(input));
};

/** @type {<T>(read: Reader<T>, fallback: NoInfer<T> | Partial<NoInfer<T>>) => Field<T>} */
export const withDefault = (read, fallback) => ({ read, fallback });

/** @type {<T>(read: Reader<T>) => Field<T | undefined>} */
export const optional = (read) => ({ read });

/** @type {<F extends Record<string, Reader<unknown> | Field<unknown>>>(fields: F) => Reader<Form<F>>} */
export const form = (fields) => (input) => {
  let mask = u32(input);
  /** @type {any} */
  const values = {};
  for (const [name, field] of Object.entries(fields)) {
    input.spendValues(1);
    if (typeof field === "function") {
      values[name] = field(input);
    } else {
      values[name] = mask % 2 ? field.read(input) : field.fallback;
      mask = Math.floor(mask / 2);
    }
  }
  return mask ? newer() : values;
};

/** @type {<const S extends string>(spaced: S) => Reader<Words<S>>} One of WebGPU's enums. */
export const words = (spaced) => {
  const members = /** @type {any[]} */ (spaced.split(" "));
  return (input) => members[u32(input)] ?? newer();
};

/** @type {<M extends Record<string, Reader<any>>>(members: M) => Reader<Choice<M>>} */
export const choice = (members) => (input) => {
  const kind = Object.keys(members)[u32(input)] ?? newer();
  const value = members[kind](input);
  // A member with no word holds another choice, which is tagged already.
  return kind ? { kind, value } : value;
};

/**
 * Reads the whole of `payload`. Every id in the result is inside its list.
 * @template {Record<string, any>} T
 * @param {Bytes} payload
 * @param {Reader<T>} read
 */
export const decode = (payload, read) => {
  const input = new Cursor(payload);
  const forms = read(input);
  if (!input.isDone) damaged("bytes follow the end of the bytecode");
  for (const [listName, index] of input.highestIds) {
    if (index >= forms[listName].length) malformed();
  }
  return forms;
};
