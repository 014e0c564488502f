// Turns a value for a named uniform into a write.

import { I32, MAT3X3F as MAT3, MAT4X4F as MAT4, U32 } from "./constants.js";
import { fail } from "./refuse.js";

/** @import { Setting, Uniform } from "./types.js" */

/**
 * @param {Uniform[]} uniforms
 * @param {Setting} setting The name `weights.2` is one element of the array `weights`.
 * @param {(buffer: number, offset: number, words: ArrayBufferView<ArrayBuffer>) => void} write
 */
export const writeUniform = (uniforms, { name, value }, write) => {
  const [base, index] = /** @type {[string, any]} */ (name.split(/\.(\d+)$/));
  const { buffer, offset, layout, width, length, stride } =
    uniforms.find((uniform) => uniform.name === base && !(index >= uniform.length)) ?? fail("no uniform " + name);
  const count = index ? 0 : length;
  const span = count && ((count - 1) * stride) / 4;
  // Arrays and matrices are written whole. A short value leaves the rest of a vector alone.
  const last = layout === MAT3 ? 12 : count || layout === MAT4 ? width : Math.min(width, value.length);
  const words = new (layout === I32 || layout === U32 ? Int32Array : Float32Array)(span + last);
  value.slice(0, (count || 1) * width).map((number, i) => {
    const part = i % width,
      start = (((i - part) / width) * stride) / 4;
    // A mat3x3 comes by rows, and all or nothing.
    if (layout !== MAT3) words[start + part] = number;
    else if (i - part + 8 < value.length) words[start + (part % 3) * 4 + ((part / 3) | 0)] = number;
  });
  write(buffer, offset + (index ?? 0) * stride, words);
};
