// An optional part: decodes the images that have more than 8 bits a channel, which browsers round or cannot read.
// The compiler has made them plain; format-spec/playing.md says how.

import { budget, damaged, malformed } from "./errors.js";
import { inflate } from "./format/inflate.js";
import { readChunks } from "./format/png.js";

/** @import * as Schema from "./format/schema.js" */
/** @import { Bytes } from "./format/schema.js" */

/** @typedef {(pixel: number, channel: number) => number} Samples Red, green, blue and alpha, in reading order. */

/** For each PNG colour type, the sample that gives each of the four channels. A type with no alpha has three. */
const LAYOUTS = new Map([
  [0, [0, 0, 0]],
  [2, [0, 1, 2]],
  [4, [0, 0, 0, 1]],
  [6, [0, 1, 2, 3]],
]);

const GREATEST_HALF = 65504;

/**
 * What a PNG filter predicts from the bytes to the left, above, and above to the left.
 * @param {number} filter
 * @param {number} left
 * @param {number} up
 * @param {number} corner
 */
const predict = (filter, left, up, corner) => {
  switch (filter) {
    case 0:
      return 0;
    case 1:
      return left;
    case 2:
      return up;
    case 3:
      return (left + up) >> 1;
    case 4: {
      const fromLeft = Math.abs(up - corner);
      const fromUp = Math.abs(left - corner);
      const fromCorner = Math.abs(left + up - 2 * corner);
      if (fromLeft <= fromUp && fromLeft <= fromCorner) return left;
      return fromUp <= fromCorner ? up : corner;
    }
    default:
      return damaged("an image has an unknown filter");
  }
};

/**
 * @param {Bytes} file
 * @param {Schema.Image} image
 * @returns {Promise<Samples>}
 */
const decodePng16 = async (file, { width, height }) => {
  const chunks = readChunks(file);
  const layout = LAYOUTS.get(chunks[0].data[9]) ?? malformed();
  const pixelBytes = 2 * (Math.max(...layout) + 1);
  // Each row starts with the number of its filter.
  const rowBytes = 1 + width * pixelBytes;
  const stream = chunks.filter(({ type }) => type === "IDAT").map(({ data }) => data);
  const rows = await inflate(stream, "deflate", budget(rowBytes * height, "bytes in an image"));
  if (rows.length < rowBytes * height) damaged("an image is cut short");

  for (let start = 0; start < rows.length; start += rowBytes) {
    for (let at = start + 1; at < start + rowBytes; at++) {
      const hasLeft = at - start > pixelBytes;
      const left = hasLeft ? rows[at - pixelBytes] : 0;
      const up = start ? rows[at - rowBytes] : 0;
      const corner = hasLeft && start ? rows[at - rowBytes - pixelBytes] : 0;
      rows[at] += predict(rows[start], left, up, corner);
    }
  }
  return (pixel, channel) => {
    if (channel >= layout.length) return 1;
    const at = Math.floor(pixel / width) + 1 + pixel * pixelBytes + 2 * layout[channel];
    return (rows[at] * 256 + rows[at + 1]) / 65535;
  };
};

/**
 * @param {Bytes} file
 * @param {Schema.Image} image
 * @returns {Samples}
 */
const decodeRgbe = (file, { width, height }) => {
  const start = file.length - 4 * width * height;
  if (start < 0) damaged("an image is cut short");
  const scales = Float64Array.from({ length: 256 }, (_, exponent) => (exponent ? 2 ** (exponent - 136) : 0));
  return (pixel, channel) =>
    channel === 3 ? 1 : file[start + 4 * pixel + channel] * scales[file[start + 4 * pixel + 3]];
};

/**
 * The bits of the nearest 16-bit float to a number that is not negative. Not every browser has `Float16Array`.
 * @param {number} value
 */
const toHalf = (value) => {
  const clamped = Math.min(Math.fround(value), GREATEST_HALF);
  const exponent = Math.max(Math.floor(Math.log2(clamped)), -14);
  const scaled = clamped * 2 ** (10 - exponent);
  const nearest = Math.round(scaled);
  // A tie goes to the even neighbour. The mantissa's leading 1 carries into the exponent.
  return (exponent + 14) * 1024 + (nearest - scaled === 0.5 ? nearest & ~1 : nearest);
};

/**
 * @param {number} value
 * @param {number} most
 */
const toUnorm = (value, most) => Math.round(Math.min(value, 1) * most);

/**
 * @param {Samples} samples
 * @param {number} count The number of pixels.
 * @param {GPUTextureFormat} format
 */
const encodeTexels = (samples, count, format) => {
  if (format === "rgb10a2unorm") {
    return Uint32Array.from({ length: count }, (_, pixel) => {
      const [red, green, blue] = [0, 1, 2].map((channel) => toUnorm(samples(pixel, channel), 1023));
      return red | (green << 10) | (blue << 20) | (toUnorm(samples(pixel, 3), 3) << 30);
    });
  }
  const [, letters, type] = /^([rgba]+)(8unorm|16float|32float)/.exec(format) ?? malformed();
  const channels = [...letters].map((letter) => "rgba".indexOf(letter));
  /** @type {(texels: Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer>, encode: (value: number) => number) => typeof texels} */
  const fill = (texels, encode) => {
    for (let pixel = 0, at = 0; pixel < count; pixel++) {
      for (const channel of channels) texels[at++] = encode(samples(pixel, channel));
    }
    return texels;
  };
  const length = count * channels.length;
  if (type === "8unorm") return fill(new Uint8Array(length), (value) => toUnorm(value, 255));
  return type === "16float" ? fill(new Uint16Array(length), toHalf) : fill(new Float32Array(length), Number);
};

/** A decoded image, which takes the place of an `ImageBitmap`. */
class DeepImage {
  #samples;
  /** @type {Map<Schema.UploadSource, ArrayBufferView<ArrayBuffer>>} An upload may run in every draw. */
  #texels = new Map();

  /**
   * @param {Samples} samples
   * @param {Schema.Image} image
   */
  constructor(samples, { width, height }) {
    this.#samples = samples;
    this.width = width;
    this.height = height;
  }

  /**
   * Does what `copyExternalImageToTexture` would.
   * @param {GPUDevice} device
   * @param {Schema.UploadSource} source
   * @param {GPUCopyExternalImageDestInfo} destination
   * @param {number[]} size
   */
  upload({ queue }, source, destination, [width, height]) {
    const [left, top] = source.origin;
    if (left + width > this.width || top + height > this.height) malformed();
    /** @type {Samples} */
    const samples = (pixel, channel) => {
      const row = Math.floor(pixel / width);
      const at = (top + (source.flipY ? height - 1 - row : row)) * this.width + left + (pixel % width);
      return this.#samples(at, channel) * (destination.premultipliedAlpha && channel < 3 ? this.#samples(at, 3) : 1);
    };
    const texels = this.#texels.get(source) ?? encodeTexels(samples, width * height, destination.texture.format);
    this.#texels.set(source, texels);
    queue.writeTexture(destination, texels, { bytesPerRow: texels.byteLength / height }, [width, height]);
  }
}

/**
 * @param {Bytes} file
 * @param {Schema.Image} image
 */
const decodeDeepImage = async (file, image) =>
  new DeepImage(image.coding === "rgbe" ? decodeRgbe(file, image) : await decodePng16(file, image), image);

/** @type {import("./parts.js").Open} */
export const open = () => ({
  decodeImage: (file, image) => (image.coding === "common" ? undefined : decodeDeepImage(file, image)),
});
