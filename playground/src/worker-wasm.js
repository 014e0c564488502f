// Passes requests to the compiler's WebAssembly module. `compiler/src/lib.rs` is the other half.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} reserve
 * @property {() => void} run
 * @property {() => number} answer_count
 * @property {(index: number) => number} answer_address
 * @property {(index: number) => number} answer_length
 */

/**
 * @typedef {object} Answer
 * @property {any} [result]
 * @property {string} [error]
 * @property {boolean} [crashed] The instance cannot be used again.
 * @property {Uint8Array<ArrayBuffer>[]} buffers
 */

/**
 * @param {WebAssembly.Instance} instance
 * @param {object} request
 * @param {(string | Uint8Array)[]} buffers
 * @returns {Answer}
 */
export function call(instance, request, buffers) {
  const exports = /** @type {Exports} */ (instance.exports);
  try {
    for (const buffer of [JSON.stringify(request), ...buffers]) {
      const bytes = typeof buffer === "string" ? new TextEncoder().encode(buffer) : buffer;
      // Reserving may grow the memory, which replaces its buffer.
      const address = exports.reserve(bytes.length) >>> 0;
      new Uint8Array(exports.memory.buffer, address, bytes.length).set(bytes);
    }
    exports.run();
    return readAnswer(exports);
  } catch (trap) {
    return { error: panicMessage(exports) ?? String(trap), crashed: true, buffers: [] };
  }
}

/**
 * @param {Exports} exports
 * @returns {Answer}
 */
function readAnswer({ memory, answer_count, answer_address, answer_length }) {
  const [json, ...buffers] = Array.from({ length: answer_count() }, (_, index) =>
    new Uint8Array(memory.buffer, answer_address(index) >>> 0, answer_length(index)).slice(),
  );
  return { ...JSON.parse(new TextDecoder().decode(json)), buffers };
}

/**
 * A panic leaves a message. Running out of stack or memory does not.
 * @param {Exports} exports
 */
function panicMessage(exports) {
  try {
    return readAnswer(exports).error;
  } catch {
    return undefined;
  }
}
