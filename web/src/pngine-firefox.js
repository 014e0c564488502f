// The optional part that makes up for the ways in which Firefox decodes and uploads images.

import { decodeBitmap } from "./format/images.js";

/** @import { Uploader } from "./format/images.js" */
/** @import { Image as ImageForm } from "./format/schema.js" */

/** Draws a texture as it is, with its top left at that of the viewport. */
const COPY = `
@group(0) @binding(0) var picture: texture_2d<f32>;
struct Cover { @builtin(position) at: vec4f, @location(0) share: vec2f }
@vertex fn cover(@builtin(vertex_index) i: u32) -> Cover {
  let share = vec2f(vec2(i & 1, i >> 1)) * 2;
  return Cover(vec4f(share.x * 2 - 1, 1 - share.y * 2, 0, 1), share);
}
@fragment fn copy(pixel: Cover) -> @location(0) vec4f {
  return textureLoad(picture, vec2u(pixel.share * vec2f(textureDimensions(picture))), 0);
}`;

/**
 * Uploads an image to a texture of a format that Firefox refuses, by drawing it there from one that Firefox takes.
 * @param {GPUDevice} device
 * @param {GPUCopyExternalImageSourceInfo} source
 * @param {GPUCopyExternalImageDestInfo} destination
 * @param {number[]} size
 */
const uploadByDrawing = (device, source, { texture, mipLevel, origin = [], premultipliedAlpha }, size) => {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
  const between = device.createTexture({ size, format: "rgba8unorm", usage });
  device.queue.copyExternalImageToTexture(source, { texture: between, premultipliedAlpha }, size);

  const module = device.createShaderModule({ code: COPY });
  const fragment = { module, targets: [{ format: texture.format }] };
  const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment });
  const entries = [{ binding: 0, resource: between.createView() }];
  const [x = 0, y = 0, baseArrayLayer = 0] = /** @type {number[]} */ (origin);
  const view = texture.createView({ dimension: "2d", baseMipLevel: mipLevel, mipLevelCount: 1, baseArrayLayer });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "load", storeOp: "store" }] });
  pass.setViewport(x, y, size[0], size[1], 0, 1);
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  between.destroy();
};

/**
 * Firefox's bitmaps always hold premultiplied colours, which loses those under low alpha. An `<img>` keeps them.
 * @param {Blob} file
 * @param {ImageForm} form
 * @returns {Promise<Uploader>}
 */
const exactImage = async (file, form) => {
  const { width, height } = form;
  // The bitmap stands in if the page's policy forbids `blob:` images.
  const bitmap = await decodeBitmap(file, form);
  const element = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  await element.decode().catch(() => {});
  URL.revokeObjectURL(element.src);
  const image = element.naturalWidth === width && element.naturalHeight === height ? element : bitmap;
  return {
    width,
    height,
    upload(device, part, destination, size) {
      const source = { ...part, source: image };
      if (destination.texture.format === "rgb10a2unorm") uploadByDrawing(device, source, destination, size);
      else device.queue.copyExternalImageToTexture(source, destination, size);
    },
  };
};

/** @type {import("./parts.js").Open} */
export const open = () => ({
  decodeImage: (file, image) => (image.coding === "common" ? exactImage(new Blob([file]), image) : undefined),
});
