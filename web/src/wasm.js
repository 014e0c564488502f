// Runs a program's WASM modules.

import { WASM_MEMORY } from "./constants.js";
import { budget, damaged, fail } from "./refuse.js";

/** @import { WasmCall } from "./types.js" */

/**
 * Returns a function that runs a module, and reads the result from its memory.
 * @param {Uint8Array<ArrayBuffer>[]} blobs
 */
export const createWasm = (blobs) => {
  const spend = budget(WASM_MEMORY, "bytes of WASM memory");
  /** @type {Record<string, WasmCall>} For each file and instance number, the first call that ran. */
  const firsts = {};

  // The form is a `wasm-call`, a `wasm-data`, or a buffer with `:file`, which has no `func`.
  return (/** @type {WasmCall} */ form, /** @type {number[]} */ ...args) => {
    const owner = form.args ? (firsts[form.file + " " + form.instance] ??= form) : form;
    if (!owner.running) {
      const env = { memory: new WebAssembly.Memory({ initial: 1 }), abort: () => fail("WASM abort") };
      const module = new WebAssembly.Module(blobs[form.file]);
      owner.running = { ...env, ...new WebAssembly.Instance(module, { env }).exports };
    }
    const address = owner.running[form.func ?? "gen"]?.(...args);
    const { buffer } = owner.running[form.func ? "memory" : "m"];
    // A browser cannot be told to refuse growth, so it is paid for afterwards.
    spend(-(owner.paid ?? 0) + (owner.paid = buffer.byteLength));
    return new Uint8Array(buffer, form.start ?? address ?? damaged(), form.returns ?? form.size);
  };
};
