// Lets `Compiler` run in Node, which has no web workers: a stand-in runs the module on this thread. PNGINE_WASM says
// where the module is.

import { readFileSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { call } from "../src/worker-wasm.js";

const built = new URL("../../target/wasm32-unknown-unknown/playground/pngine_playground.wasm", import.meta.url);

/** While it is stuck, the worker gives no answer. */
export const standIn = { isStuck: false };

globalThis.fetch = async () => new Response(readFileSync(process.env.PNGINE_WASM ?? built));
globalThis.Worker = class {
  postMessage(data) {
    if (data instanceof WebAssembly.Module) this.instance = new WebAssembly.Instance(data);
    else if (!standIn.isStuck) this.onmessage({ data: call(this.instance, data.request, data.buffers) });
  }
  terminate() {}
};

/** A document, with every file in its folder and below. */
export function pieceAt(folder, main) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return { main, files: Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path)])) };
}
