// What the host tells each draw, as the bytes that a program reads.

import { INPUT_LAYOUTS } from "../format/schema.js";

/** @import * as Schema from "../format/schema.js" */

/**
 * @typedef {object} Given What the host knows at each draw.
 * @property {number} time In seconds.
 * @property {number} delta The seconds that a draw stands for.
 * @property {number} width
 * @property {number} height
 * @property {Schema.PointerInputs} pointer
 * @property {{ x: number, y: number, isNew: boolean, isDown: boolean, startX: number, startY: number }} [drag]
 *   The latest drag with the primary button, in fractions of the canvas.
 * @property {Schema.KeyboardInputs} [keyboard]
 */

/** @typedef {Given & { frame: number, resized: number, timeDelta: number }} Inputs With what the engine adds. */

/** @type {(inputs: Inputs) => Schema.FrameInputs} */
const frameInputs = (inputs) => ({ ...inputs, aspect: inputs.width / inputs.height, iteration: 0 });

/** @type {{ [Word in keyof Schema.Inputs]: (inputs: Inputs) => Schema.Inputs[Word] | undefined }} */
const SOURCES = {
  "pngine-inputs": frameInputs,
  "scene-time-inputs": frameInputs,
  "frame-inputs": frameInputs,
  "pointer-inputs": ({ pointer }) => pointer,
  "keyboard-inputs": ({ keyboard }) => keyboard,
  "date-inputs": () => {
    const now = new Date();
    const seconds = (now.getTime() / 1000 - now.getTimezoneOffset() * 60) % 86400;
    return { year: now.getFullYear(), month: now.getMonth(), day: now.getDate(), seconds };
  },
  "drag-inputs": ({ drag, width, height }) =>
    drag && {
      x: Math.floor(drag.x * width),
      y: Math.floor(height - drag.y * height),
      startX: Math.floor(drag.startX * width) * (drag.isDown ? 1 : -1),
      startY: Math.floor(height - drag.startY * height) * (drag.isNew ? 1 : -1),
    },
};

/**
 * @param {keyof Schema.Inputs} word
 * @param {Inputs} inputs
 */
export const inputBytes = (word, inputs) => {
  /** @type {Record<string, any>} An input that has no value yet is zeros. */
  const values = SOURCES[word](inputs) ?? {};
  const words = Object.entries(INPUT_LAYOUTS[word]).flatMap(([name, type]) => {
    const value = values[name] || 0;
    return type === "f32" ? new Uint32Array(Float32Array.of(value).buffer)[0] : value;
  });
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
