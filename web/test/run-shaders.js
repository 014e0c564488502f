// The browser's side of the shader comparison in `tests/suite/parity/`. Reads one job a line, as JSON, and
// answers each on a line: the words of its output buffer, or the error as a string.

import { createInterface } from "node:readline";

import { startBrowser } from "./harness.js";

/** Runs in the page. Compiles a shader with no player, and makes a pipeline of it if it has `constants`. */
const compile = async ({ code, constants }) => {
  if (!window.device) {
    const adapter = await navigator.gpu.requestAdapter();
    window.device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
    window.device.lost.then(() => delete window.device);
  }
  const { device } = window;
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const refusal = await device.popErrorScope();
  if (refusal) {
    // Firefox gives the cause only here.
    const { messages } = await module.getCompilationInfo();
    return [refusal, ...messages].map(({ message }) => message).join("\n");
  }
  if (constants) {
    const compute = { module, constants: Object.fromEntries(constants) };
    await device.createComputePipelineAsync({ layout: "auto", compute });
  }
  return [];
};

/** Runs in the page. Notes what the player makes, and gives its shader the text `spy.code` if there is one. */
const watchDevices = () => {
  const { prototype } = window.GPUDevice;
  const { createBuffer, createShaderModule } = prototype;
  prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    if (descriptor.label === "result") window.spy.result = buffer;
    return buffer;
  };
  prototype.createShaderModule = function (descriptor) {
    if (!window.spy) return createShaderModule.call(this, descriptor);
    window.spy.hasShader = true;
    return createShaderModule.call(this, { ...descriptor, code: window.spy.code ?? descriptor.code });
  };
};

/** Runs in the page. Has the player draw a packed file once, and reads the buffer `result` if it has one. */
const play = async ({ file, code }) => {
  const spy = (window.spy = { code });
  try {
    const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
    const player = await window.pngine.load(canvas, Uint8Array.from(file));
    // Destroying it later keeps the device open for the next.
    window.previous?.destroy();
    window.previous = player;
  } finally {
    delete window.spy;
  }
  if (!spy.hasShader) return "the player compiled no shader";
  if (!spy.result) return [];
  await spy.result.mapAsync(window.GPUMapMode.READ);
  return [...new Uint32Array(spy.result.getMappedRange())];
};

const session = await startBrowser();
const page = await session.open();
await page.evaluate(watchDevices);
for await (const line of createInterface({ input: process.stdin })) {
  const job = JSON.parse(line);
  console.log(JSON.stringify(await page.evaluate(job.file ? play : compile, job).catch((error) => error.message)));
}
await session.close();
