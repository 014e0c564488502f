// Brings bytes back from the GPU.

/** @type {(device: GPUDevice, size: number) => GPUBuffer} */
export const createReadback = (device, size) =>
  device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });

/**
 * Gives a buffer's bytes, and destroys it. The commands that fill it must have been submitted.
 * @param {GPUBuffer} buffer
 */
export const readOnce = async (buffer) => {
  try {
    await buffer.mapAsync(GPUMapMode.READ);
    return buffer.getMappedRange().slice(0);
  } finally {
    buffer.destroy();
  }
};
