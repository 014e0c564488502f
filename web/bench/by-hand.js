// Fixtures written directly against WebGPU, as a careful author would. Each function's source becomes a
// page's module, so it may use nothing from outside but its arguments.

/** @typedef {(device: GPUDevice, module: GPUShaderModule, canvas: GPUTexture) => void} Scene Draws one frame. */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} code
 * @param {Scene} scene
 */
export const main = async (canvas, code, scene) => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = canvas.getContext("webgpu");
  context.configure({ device, format: "bgra8unorm" });
  scene(device, device.createShaderModule({ code }), context.getCurrentTexture());
};

/** @type {Scene} */
export const triangle = (device, module, canvas) => {
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: canvas.format }] },
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [
      { view: canvas.createView(), loadOp: "clear", clearValue: [0.05, 0.05, 0.09, 1], storeOp: "store" },
    ],
  });
  pass.setPipeline(pipeline);
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
};

/** @type {Scene} */
export const litCube = (device, module, canvas) => {
  const mesh = [];
  for (let face = 0; face < 6; face++) {
    const axis = face >> 1,
      side = face & 1 ? -1 : 1;
    const turn = (vector) => [0, 1, 2].map((i) => vector[(i + 3 - axis) % 3]);
    const normal = turn([side, 0, 0]),
      color = normal.map((value) => value / 2 + 0.5);
    for (const [u, v] of [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, -1],
      [1, 1],
      [-1, 1],
    ]) {
      mesh.push(...turn([side, u * side, v]), ...normal, ...color);
    }
  }
  const filled = (numbers, usage) => {
    const buffer = device.createBuffer({ size: numbers.length * 4, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, new Float32Array(numbers));
    return buffer;
  };
  const { width, height } = canvas;
  const attachment = (format) =>
    device
      .createTexture({ size: [width, height], format, sampleCount: 4, usage: GPUTextureUsage.RENDER_ATTACHMENT })
      .createView();
  const attributes = [0, 1, 2].map((i) => ({ shaderLocation: i, offset: i * 12, format: "float32x3" }));
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: 36, attributes }] },
    fragment: { module, targets: [{ format: canvas.format }] },
    primitive: { cullMode: "back" },
    depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" },
    multisample: { count: 4 },
  });
  const vertices = filled(mesh, GPUBufferUsage.VERTEX);
  const inputs = filled([0, width, height, width / height], GPUBufferUsage.UNIFORM);
  const entries = [{ binding: 0, resource: { buffer: inputs } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [
      {
        view: attachment(canvas.format),
        resolveTarget: canvas.createView(),
        loadOp: "clear",
        clearValue: [0.05, 0.055, 0.09, 1],
        storeOp: "discard",
      },
    ],
    depthStencilAttachment: {
      view: attachment("depth24plus"),
      depthLoadOp: "clear",
      depthClearValue: 1,
      depthStoreOp: "discard",
    },
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.setVertexBuffer(0, vertices);
  pass.draw(36);
  pass.end();
  device.queue.submit([encoder.finish()]);
};
