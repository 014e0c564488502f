// The pipelines of the format's own shaders, which are built once for a device.

/** @type {WeakMap<GPUDevice, Record<string, GPURenderPipeline>>} By entry point and format. */
const pipelines = new WeakMap();

/**
 * @param {GPUDevice} device
 * @param {string} code Has one vertex shader.
 * @param {string} entryPoint The fragment shader. No two of the format's shaders have one of the same name.
 * @param {GPUTextureFormat} format The target's.
 */
export const sharedPipeline = (device, code, entryPoint, format) => {
  const known = pipelines.get(device) ?? {};
  pipelines.set(device, known);
  const create = () => {
    const module = device.createShaderModule({ label: entryPoint, code });
    const fragment = { module, entryPoint, targets: [{ format }] };
    return device.createRenderPipeline({ label: entryPoint, layout: "auto", vertex: { module }, fragment });
  };
  return (known[`${entryPoint} ${format}`] ??= create());
};
