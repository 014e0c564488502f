// Readers for the bytecode, from which schema.js is put together. format-spec/ describes the encoding.
//
// A form refers only to lists before its own. So each list is turned into GPU objects as soon as it is
// read, an id decodes to the object itself, and most forms come out as finished WebGPU descriptors.

import { PROGRAM_VALUES } from "./constants.js";
import { budget, damaged, newer } from "./refuse.js";

/** @import { Built, Decoded, Field, OneOf, Reader } from "./types.js" */

// Decoding is synchronous, so its state can be the module's.

/** @type {Uint8Array<ArrayBuffer>} */
let input;
/** @type {number} */
let at;
/** @type {(values: number) => unknown} */
let spend;
/** @type {Record<string, any>} The lists so far. */
let lists;
/** @type {Record<string, any>} What to do with the forms of each list. */
let makers;
/** @type {string} The field that is being read. */
let key;

const take = (/** @type {number} */ length) =>
  (at += length) <= input.length ? input.subarray(at - length, at) : damaged();

/** @type {Reader<number>} */
export const uint = (byte = take(1)[0], scale = 1, value = byte & 127) => {
  while (byte > 127) value += ((byte = take(1)[0]) & 127) * (scale *= 128);
  return value;
};

export const int = (zigzag = uint()) => (zigzag >>> 1) ^ -(zigzag & 1);
/** WebGPU takes 0 and 1 for booleans. */
export const bool = /** @type {Reader<any>} */ (uint);
export const f32 = () => new Float32Array(take(4).slice().buffer)[0];
export const f64 = () => new Float64Array(take(8).slice().buffer)[0];
export const bytes = () => take(uint());
export const text = () => new TextDecoder().decode(bytes());

/**
 * @template T
 * @param {Reader<T>} read
 * @param {number} [fixed] The length of an array. A list states its own.
 * @returns {Reader<T[]>}
 */
export const list =
  (read, fixed) =>
  (length = fixed ?? uint()) => (spend(length), [...Array(length)].map(() => read()));

/**
 * A list that is empty if it is absent.
 * @template T
 * @param {Reader<T>} read
 * @returns {[Reader<T[]>, T[]]}
 */
export const many = (read) => [list(read), []];

/**
 * A field is `[reader]` if it is always there, `[reader, default]`, or a reader if its default is WebGPU's.
 * @template {Record<string, Field> | Field[]} const F
 * @param {F} fields
 * @param {Reader<number>} readMask Gives a bit for each field that may be absent.
 * @returns {Reader<Decoded<F>>}
 */
export const form =
  (fields, readMask = uint) =>
  (mask = readMask()) => {
    /** @type {any} */
    const values = {};
    for (const name in fields) {
      /** @type {any} */
      const field = fields[(key = name)];
      // A mask may have more than 32 bits, so it is shifted by halving.
      const isStated = field.length === 1 || (mask /= 2) % 1 >= 0.5;
      spend(1);
      values[name] = isStated ? (field[0] ?? field)() : field[1];
    }
    return mask < 1 ? values : newer();
  };

/**
 * A choice, as an object in which only the chosen member is defined.
 * @template {Record<string, Reader<unknown>>} const F
 * @param {F} members
 */
export const tagged = (members) => form(members, () => 2 ** uint());

/**
 * A choice, as the chosen member's word or payload. Its user tells which by the fields that it has.
 * @template {string | Reader<unknown>} const M
 * @param {M[]} members
 * @returns {Reader<OneOf<M extends Reader<infer T> ? T : string>>}
 */
export const choice =
  (members) =>
  (/** @type {any} */ member = members[uint()] ?? newer()) =>
    member.call ? member() : member;

/** @type {(words: string) => Reader<any>} One of WebGPU's enums. */
export const words = (spaced) => choice(spaced.split(" "));

/**
 * The arguments of an encoder's method, as a function that calls it.
 * @param {string} method
 * @param {Field[]} fields
 * @returns {Reader<(encoder: any) => void>}
 */
export const call =
  (method, fields) =>
  (values = Object.values(form(fields)())) =>
  (encoder) =>
    encoder[method](...values);

/**
 * A stage's constants, keyed as WebGPU wants them.
 * @param {Reader<{ name: string, value: number, id?: number }>} read
 * @returns {Reader<Record<string, number>>}
 */
export const overrides =
  (read) =>
  (/** @type {Record<string, number>} */ values = {}) => {
    list(read)().map((constant) => (values[constant.id ?? constant.name] = constant.value));
    return values;
  };

/**
 * @template {keyof Built} K
 * @param {K} kind
 * @returns {Reader<Built[K]>}
 */
export const id = (kind) => () => lists[kind]?.[uint()] ?? damaged();

/**
 * The list of one kind of form. The type is that of the forms before they are made into anything.
 * @template {Record<string, Field>} const F
 * @param {F} fields All but the name, which comes first in every kind.
 * @returns {[Reader<(Decoded<F> & { label?: string })[]>, []]}
 */
export const table = (fields) => [
  (kind = key, forms = list(form({ label: text, ...fields }))()) =>
    (lists[kind] = makers[kind] ? forms.map(makers[kind]) : (lists[kind] ?? forms)),
  [],
];

/**
 * Runs `read` on `source`. A list with no maker is kept from `made`, or else left as plain forms.
 * @template T
 * @param {Uint8Array<ArrayBuffer>} source
 * @param {Reader<T>} read
 * @param {object} made Receives each list.
 * @param {object} make
 */
export const decode = (source, read, made = {}, make = {}) => {
  input = source;
  lists = made;
  makers = make;
  at = 0;
  spend = budget(PROGRAM_VALUES, "values");
  const result = read();
  if (at < input.length) damaged();
  // Let go of the program.
  input = lists = makers = /** @type {any} */ (0);
  return result;
};
