// Turns a value for a named uniform into writes to buffers.

import { fail } from "../errors.js";

/** @import { Uniform } from "../format/schema.js" */

/** @typedef {{ name: string, value: number[] }} Assignment The name `weights.2` is one element of an array. */

/**
 * The words of one element. A short value leaves the rest of a vector alone, but a matrix is written whole.
 * @param {Uniform} uniform
 * @param {number[]} numbers At most `uniform.width` of them.
 */
const elementWords = ({ layout }, numbers) => {
  switch (layout) {
    case "mat4x4f":
      return Array.from({ length: 16 }, (_, i) => numbers[i] ?? 0);
    case "mat3x3f": {
      // It is given by rows, all or nothing, and stored as three columns that are each padded to four floats.
      const rows = numbers.length < 9 ? Array(9).fill(0) : numbers;
      return [0, 1, 2].flatMap((column) => [rows[column], rows[3 + column], rows[6 + column], 0]);
    }
    default:
      return numbers;
  }
};

/**
 * An array is written whole, with zeros where numbers are missing.
 * @param {Uniform} uniform
 * @param {number[]} numbers
 */
const encode = (uniform, numbers) => {
  const { layout, width, length, stride } = uniform;
  /** @param {number} index */
  const element = (index) => elementWords(uniform, numbers.slice(index * width, (index + 1) * width));
  const first = element(0);
  const words = new Float32Array(length ? ((length - 1) * stride) / 4 + Math.max(width, first.length) : first.length);
  const integers = new Int32Array(words.buffer);
  // The array through which each word of an element is written. A struct has integers among its floats.
  let range = 0;
  const views = first.map((_, word) => {
    while (uniform.integers[range]?.[1] <= word) range++;
    return layout === "i32" || layout === "u32" || uniform.integers[range]?.[0] <= word ? integers : words;
  });
  for (let index = 0; index === 0 || (index < length && index * width < numbers.length); index++) {
    element(index).forEach((number, word) => (views[word][(index * stride) / 4 + word] = number));
  }
  return integers;
};

/**
 * Every place that `name` stands for: several shaders may declare it.
 * @param {Uniform[]} uniforms
 * @param {string} name
 */
const findUniforms = (uniforms, name) => {
  const exact = uniforms.filter((uniform) => uniform.name === name);
  if (exact.length > 0) return exact;
  const [, array, digits] = /^(.*)\.(\d+)$/.exec(name) ?? [];
  const index = Number(digits);
  return uniforms
    .filter((uniform) => uniform.name === array && index < uniform.length)
    .map((uniform) => ({ ...uniform, offset: uniform.offset + index * uniform.stride, length: 0 }));
};

/**
 * @param {Uniform[]} uniforms
 * @param {Assignment} assignment
 */
export const uniformWrites = (uniforms, { name, value }) => {
  const found = findUniforms(uniforms, name);
  if (found.length === 0) fail(`no uniform is called \`${name}\``);
  return found.map((uniform) => ({ buffer: uniform.buffer, offset: uniform.offset, words: encode(uniform, value) }));
};
