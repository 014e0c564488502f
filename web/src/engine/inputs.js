// What the host tells each draw, as the bytes that a program reads.

import { INPUT_LAYOUTS } from "../format/layouts.js";

/** @import * as Schema from "../format/schema.js" */

/** @typedef {{ [Word in keyof Schema.Inputs]?: (inputs: Inputs) => Schema.Inputs[Word] }} Sources */

/**
 * @typedef {object} Given What the host knows at each draw.
 * @property {number} time In seconds.
 * @property {number} delta The seconds that a draw stands for.
 * @property {number} width
 * @property {number} height
 * @property {Sources} sources The inputs that come from the visitor. The rest are made from the numbers here.
 */

/** @typedef {Given & { frame: number, resized: number, timeDelta: number }} Inputs With what the engine adds. */

/**
 * The inputs of the draw that follows `previous`, or of the first.
 * @param {Inputs | undefined} previous
 * @param {Given} given
 * @param {boolean} isResized
 * @returns {Inputs}
 */
export const inputsAfter = (previous, given, isResized) => ({
  ...given,
  frame: previous ? previous.frame + 1 : 0,
  timeDelta: previous ? given.time - previous.time : 0,
  resized: Number(isResized),
});

/** @type {(inputs: Inputs) => Schema.FrameInputs & Schema.PngineInputs & Schema.SceneTimeInputs} */
const frameInputs = (inputs) => ({ ...inputs, aspect: inputs.width / inputs.height, iteration: 0 });

/**
 * @param {keyof Schema.Inputs} word
 * @param {Inputs} inputs
 */
export const inputBytes = (word, inputs) => {
  /** @type {Record<string, any>} */
  const values = (inputs.sources[word] ?? frameInputs)(inputs);
  const words = Object.entries(INPUT_LAYOUTS[word]).flatMap(([name, type]) =>
    type === "f32" ? new Uint32Array(Float32Array.of(values[name]).buffer)[0] : values[name],
  );
  return new Uint32Array(words);
};

/**
 * @param {Schema.Argument} argument Of a `wasm-call`.
 * @param {Inputs} inputs
 */
export const argumentValue = ({ kind, value }, { width, height, time, timeDelta }) =>
  ({ number: value, "canvas-width": width, "canvas-height": height, "time-total": time, "time-delta": timeDelta })[
    kind
  ];
