// What the host tells each draw, as the numbers that a program reads.

/** @import * as Schema from "../format/schema.js" */
/** @import { Pointer } from "../pointer.js" */

/**
 * @typedef {object} Inputs
 * @property {number} time In seconds.
 * @property {number} timeDelta The seconds since the previous draw's time, and 0 at first.
 * @property {number} frame The number of this draw, from 0.
 * @property {number} width
 * @property {number} height
 * @property {Pointer} pointer
 */

/**
 * @param {Exclude<Schema.Source["kind"], "data" | "wasm-call">} source
 * @param {Inputs} inputs
 */
export const inputBytes = (source, { time, width, height, pointer }) => {
  switch (source) {
    case "pngine-inputs":
      return Float32Array.of(time, width, height, width / height);
    case "scene-time-inputs":
      return Float32Array.of(time, width, height);
    case "pointer-inputs": {
      const { position, click, delta, buttons, pressure, modifiers, scroll } = pointer;
      return Float32Array.of(...position, ...click, ...delta, buttons, pressure, modifiers, ...scroll, 0);
    }
  }
};

/**
 * @param {Schema.Argument} argument Of a `wasm-call`.
 * @param {Inputs} inputs
 */
export const argumentValue = ({ kind, value }, inputs) => {
  switch (kind) {
    case "number":
      return value;
    case "canvas-width":
      return inputs.width;
    case "canvas-height":
      return inputs.height;
    case "time-total":
      return inputs.time;
    case "time-delta":
      return inputs.timeDelta;
  }
};
