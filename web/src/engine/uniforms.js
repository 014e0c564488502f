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
 * `numbers` with a zero for each word of padding between their runs. If there are more of them than the uniform
 * takes, they have the padding already.
 * @param {Uniform} uniform
 * @param {number[]} numbers
 */
const padded = ({ run, width, length }, numbers) => {
  if (run === 0) return numbers;
  const paddedRun = Math.ceil(run / 4) * 4;
  if (numbers.length > Math.floor(width / paddedRun) * run * (length || 1)) return numbers;
  const padding = Array(paddedRun - run).fill(0);
  return numbers.flatMap((number, index) => (index > 0 && index % run === 0 ? [...padding, number] : number));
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
  return found.map((uniform) => ({
    buffer: uniform.buffer,
    offset: uniform.offset,
    words: encode(uniform, padded(uniform, value)),
  }));
};

/**
 * What a shader receives for a whole number that is the word at `index` of an element.
 * @param {Uniform} uniform
 * @param {number} index
 * @param {number} number
 */
const received = ({ layout, integers }, index, number) => {
  if (layout === "i32") return number | 0;
  if (layout === "u32") return number >>> 0;
  // The program does not say which of a struct's integers are signed.
  if (integers.some(([start, end]) => start <= index && index < end)) return number < 0 ? number | 0 : number >>> 0;
  // A number such as 1e30 is no count or seed, and a float keeps any six digits.
  const isMagnitude = Math.abs(number) >= 2 ** 32 && Number(number.toPrecision(6)) === number;
  return isMagnitude ? number : Math.fround(number);
};

/** A page may set a uniform in every frame, so each name is reported once. */
const reported = new Set();

/**
 * Warns in the console if a whole number, such as a seed, does not reach the shader as it is.
 * @param {Uniform[]} uniforms
 * @param {Assignment} assignment
 */
export const warnIfInexact = (uniforms, { name, value }) => {
  for (const uniform of findUniforms(uniforms, name)) {
    for (const [index, number] of padded(uniform, value).entries()) {
      const result = received(uniform, index % uniform.width, number);
      if (result === number || !Number.isInteger(number) || reported.has(name)) continue;
      reported.add(name);
      console.warn(`pngine: the type of \`${name}\` in the shader cannot hold ${number}, so it becomes ${result}`);
    }
  }
};
