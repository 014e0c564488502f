// The optional part that makes up for Firefox's differences from the specification and from other browsers.

/** @import { Uploader } from "./format/program.js" */
/** @import { Forms } from "./format/schema.js" */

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
 * The first error in a program's shaders, if there is one. Firefox's error scopes say only "Parsing error".
 * @param {GPUDevice} device
 * @param {Forms} forms
 */
export const shaderError = async (device, forms) => {
  for (const { name, code, supplied } of forms.shaders) {
    // The scope keeps this second attempt's error out of the console.
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ label: name, code: code + supplied });
    device.popErrorScope();
    const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
    if (error) return error.message.trim();
  }
  return undefined;
};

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
 * @param {ImageBitmap} bitmap The same picture, which stands in if the page's policy forbids `blob:` images.
 * @returns {Promise<Uploader>}
 */
export const exactImage = async (file, bitmap) => {
  const { width, height } = bitmap;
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
