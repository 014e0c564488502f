// The browser's side of the shader comparison in `tests/suite/parity/`. Reads one job a line, as JSON, and
// answers each on a line: the words of its output buffer, or the error as a string.

import { createInterface } from "node:readline";

import { startBrowser } from "./harness.js";

/** Runs in the page. */
const attempt = async ({ code, run }) => {
  if (!window.device) {
    const adapter = await navigator.gpu.requestAdapter();
    window.device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
    window.device.lost.then(() => delete window.device);
  }
  const { device, GPUBufferUsage: usages, GPUMapMode } = window;
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const refusal = await device.popErrorScope();
  if (refusal) {
    // Firefox gives the cause only here.
    const { messages } = await module.getCompilationInfo();
    return [refusal, ...messages].map(({ message }) => message).join("\n");
  }
  if (!run) return [];

  const compute = { module, constants: Object.fromEntries(run.constants) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const size = run.inputs.length * 4;
  const out = device.createBuffer({ size, usage: usages.STORAGE | usages.COPY_SRC });
  const inputs = device.createBuffer({ size, usage: usages.UNIFORM | usages.STORAGE | usages.COPY_DST });
  const result = device.createBuffer({ size, usage: usages.MAP_READ | usages.COPY_DST });
  device.queue.writeBuffer(inputs, 0, Float32Array.from(run.inputs));
  device.pushErrorScope("validation");
  const entries = [out, inputs, inputs].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(out, 0, result, 0, size);
  device.queue.submit([encoder.finish()]);
  const failure = await device.popErrorScope();
  await result.mapAsync(GPUMapMode.READ);
  const words = [...new Uint32Array(result.getMappedRange())];
  for (const buffer of [out, inputs, result]) buffer.destroy();
  return failure?.message ?? words;
};

const session = await startBrowser();
const page = await session.open();
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await page.evaluate(attempt, JSON.parse(line)).catch((error) => error.message)));
}
await session.close();
