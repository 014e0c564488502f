// The WGSL that a browser compiles.

/** @import { Shader } from "../format/schema.js" */

/**
 * A shader's text with its clamps, which give an index that is out of range the same meaning on every GPU.
 * @param {Shader} shader
 */
export const shaderCode = ({ code, supplied, clamps }) => {
  // The clamps' places are counted in bytes.
  const bytes = new TextEncoder().encode(code + supplied);
  const decoder = new TextDecoder();
  let clamped = "";
  let at = 0;
  for (const { after, text } of clamps) {
    clamped += decoder.decode(bytes.subarray(at, at + after)) + text;
    at += after;
  }
  return clamped + decoder.decode(bytes.subarray(at));
};
