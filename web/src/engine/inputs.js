// What the host tells each draw, as the bytes that a program reads.

import { INPUT_LAYOUTS } from "../format/layouts.js";

/** @import * as Schema from "../format/schema.js" */

/** @typedef {{ [Word in keyof Schema.Inputs]?: (inputs: Inputs) => Schema.Inputs[Word] }} Sources */

/**
 * @typedef {object} Given What the host knows at each draw.
 * @property {number} time In seconds. It starts again when the timeline loops.
 * @property {Schema.Timeline} timeline
 * @property {number} delta The seconds that a draw stands for.
 * @property {number} width
 * @property {number} height
 * @property {Sources} sources The inputs that come from the visitor. The rest are made from the numbers here.
 */

/**
 * @typedef {object} Counts What the engine adds. A layer may skip draws, so its first need not be number 0.
 * @property {number} frame
 * @property {number} timeDelta
 * @property {boolean} isFirst
 * @property {boolean} isResized Whether this is the first draw to be made at its size.
 * @property {number} resized As shaders see that. To them, a draw that was skipped counts as made.
 */

/** @typedef {Given & Counts} Inputs */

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
  isFirst: !previous,
  isResized,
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
