// From the bytes of a packed PNG to a program that no GPU has seen yet.

import { firefoxPart } from "../device.js";
import { budget, malformed, newer } from "../errors.js";
import { IMAGE_PIXELS, PAYLOAD_BYTES, PRIMER, VERSION } from "./constants.js";
import { inflate } from "./inflate.js";
import { programChunk } from "./png.js";
import { readForms } from "./schema.js";
import { decode } from "./wire.js";

/** @import { Spend } from "../errors.js" */
/** @import * as Schema from "./schema.js" */
/** @import { Bytes } from "./schema.js" */

/** @typedef {Pick<import("../pngine-deep-images.js").DeepImage, "width" | "height" | "upload">} Uploader */

/**
 * @typedef {object} Program A file's contents, which outlive a device.
 * @property {Schema.Forms} forms
 * @property {Bytes[]} blobs The contents of each blob. Its `buffer` is the same, padded with zeros to whole words.
 * @property {(ImageBitmap | Uploader)[]} images
 * @property {string} uses The kinds of action in its queues, and the inputs that they write, with commas between.
 * @property {typeof import("../pngine-inputs.js")} [inputsPart] The optional parts that it needs.
 * @property {typeof import("../pngine-controls.js")} [controlsPart]
 * @property {typeof import("../pngine-steps.js")} [stepsPart]
 * @property {import("../pngine-sound.js").Sound} [sound]
 */

/** The bytes that open a stored deflate block. */
const BLOCK_HEADER = 5;

/**
 * The bytecode in a `pnGp` chunk. Browsers take no preset dictionary, so it is inflated first, and then dropped.
 * @param {Bytes} chunk
 */
const inflatePayload = async (chunk) => {
  if (chunk[0] !== VERSION) newer();
  const primer = Uint8Array.from(PRIMER, (character) => character.charCodeAt(0));
  const dictionaryLength = primer.length - BLOCK_HEADER;
  const spend = budget(PAYLOAD_BYTES, "bytes");
  spend(-dictionaryLength);
  return (await inflate([primer, chunk.subarray(1)], "deflate-raw", spend)).subarray(dictionaryLength);
};

/**
 * A blob is a table that is stored column by column, and `order` may repeat its rows.
 * @param {Schema.Blob} blob
 * @param {Spend} spend
 */
const unpackBlob = ({ stride, order, bytes }, spend) => {
  const rows = bytes.length / stride;
  if (rows % 1 !== 0) malformed();
  const size = (order.length || rows) * stride;
  spend(size);
  const contents = new Uint8Array(new ArrayBuffer(Math.ceil(size / 4) * 4), 0, size);
  if (stride === 1 && order.length === 0) {
    contents.set(bytes);
    return contents;
  }
  for (let at = 0, next = 0, i = 0; at < size; i++) {
    const row = order[i] ? next - order[i] : next++;
    if (row < 0 || row >= rows) malformed();
    for (let column = 0; column < stride; column++) contents[at++] = bytes[column * rows + row];
  }
  return contents;
};

/**
 * @param {Bytes} file
 * @returns {Promise<Program>}
 */
export const openProgram = async (file) => {
  const forms = decode(await inflatePayload(programChunk(file)), readForms);

  const spendBytes = budget(PAYLOAD_BYTES, "bytes");
  const blobs = forms.blobs.map((blob) => unpackBlob(blob, spendBytes));

  const spendPixels = budget(IMAGE_PIXELS, "pixels");
  const images = forms.images.map(async (form) => {
    const { width, height } = form;
    const image = blobs[forms.data[form.data].file ?? malformed()];
    spendPixels(width * height);
    if (form.coding !== "common") return (await import("../pngine-deep-images.js")).decodeDeepImage(image, form);
    const blob = new Blob([image]);
    // The stated size is what was budgeted for, so it is also what the browser is asked for.
    const bitmap = await createImageBitmap(blob, {
      resizeWidth: width,
      resizeHeight: height,
      premultiplyAlpha: "none",
    });
    return (await firefoxPart())?.exactImage(blob, bitmap) ?? bitmap;
  });

  const actions = forms.queues.flatMap((queue) => queue.actions);
  const uses = actions.map(({ kind, value }) => (kind === "write-buffer" ? value.data.kind : kind)).join();
  const hasControls = forms.settings.some(({ range, widget }) => range || widget !== "slider");
  const [controlsPart, inputsPart, stepsPart, sound, ...decoded] = await Promise.all([
    // A piece plays without this part, so a page that lacks the file loses only the controls.
    hasControls ? import("../pngine-controls.js").catch(() => undefined) : undefined,
    /keyboard|date|drag/.test(uses) ? import("../pngine-inputs.js") : undefined,
    /write-texture|mipmaps|buffer-to-texture|texture-to-buffer|clear/.test(uses) || forms.sequences.length > 0
      ? import("../pngine-steps.js")
      : undefined,
    forms.tracks.length > 0 ? import("../pngine-sound.js").then((part) => part.openSound(forms, blobs)) : undefined,
    ...images,
  ]);
  return { forms, blobs, images: decoded, uses, controlsPart, inputsPart, stepsPart, sound };
};
