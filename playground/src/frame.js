// Takes the picture that a player has on its canvas.

/** @import { Player } from "../../web/pngine.js" */

/**
 * A premultiplied canvas's own bytes, in rows that may be padded.
 * @typedef {{ width: number, height: number, bgra: Uint8Array }} Pixels
 */

/** WebGPU copies a texture to a buffer in rows that are multiples of this many bytes. */
const ROW_BYTES = 256;

/**
 * Resolves just after the next draw on a canvas has been submitted. A canvas's texture can be read only until the page
 * is painted, and a draw's own promise resolves too late for that.
 * @param {GPUCanvasContext} context
 * @returns {Promise<boolean>}
 */
const nextSubmit = (context) =>
  new Promise((resolve) => {
    // A draw asks for the texture and submits in one go, so whoever awaits this runs next.
    context.getCurrentTexture = () => {
      Reflect.deleteProperty(context, "getCurrentTexture");
      resolve(true);
      return context.getCurrentTexture();
    };
  });

/**
 * Draws, and reads the result. Gives nothing if the draw fails.
 * @param {Player} player
 * @param {GPUCanvasContext} context
 * @param {GPUDevice} device
 * @returns {Promise<Pixels | null>}
 */
const drawAndRead = async (player, context, device) => {
  const isSubmitted = await Promise.race([nextSubmit(context), player.draw()]);
  if (!isSubmitted) return null;
  const texture = context.getCurrentTexture();
  const { width, height } = texture;
  const bytesPerRow = Math.ceil((width * 4) / ROW_BYTES) * ROW_BYTES;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  device.queue.submit([encoder.finish()]);
  try {
    await buffer.mapAsync(GPUMapMode.READ);
    return { width, height, bgra: new Uint8Array(buffer.getMappedRange()).slice() };
  } finally {
    buffer.destroy();
  }
};

/**
 * An opaque canvas gives a PNG. A premultiplied one gives its pixels, since a browser's PNG would turn an orange glow
 * yellow, and lose one whose alpha is 0.
 * @param {Player} player
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} isBehind Whether the canvas has yet to show a move of a control or of the camera.
 * @returns {Promise<Blob | Pixels | null>}
 */
export const takeFrame = async (player, canvas, isBehind) => {
  const context = canvas.getContext("webgpu");
  const configuration = context?.getConfiguration?.();
  if (context && configuration?.alphaMode === "premultiplied") {
    return drawAndRead(player, context, configuration.device);
  }
  if (isBehind) await player.draw();
  return new Promise((resolve) => canvas.toBlob(resolve));
};
