// The worker that the compiler runs in. Its first message is the compiled module, and the rest are requests.

import { call } from "./worker-wasm.js";

/** @type {Promise<WebAssembly.Instance>} */
let instance;

addEventListener("message", async ({ data }) => {
  if (data instanceof WebAssembly.Module) {
    instance = WebAssembly.instantiate(data);
    return;
  }
  try {
    const answer = call(await instance, data.request, data.buffers);
    postMessage(answer, { transfer: answer.buffers.map((bytes) => bytes.buffer) });
  } catch (error) {
    postMessage({ error: String(error), crashed: true, buffers: [] });
  }
});
