// The sizes of textures, and the parts of them that forms refer to.

import { gpuFormat, ifPresent, instanceAt } from "./scene.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */
/** @import { Placed, Scene, Size } from "./scene.js" */

/**
 * The width and height of the canvas that a form follows, when the program's own has that size.
 * @param {Schema.Forms} forms
 * @param {(Schema.Buffer | Schema.Texture) & Placed} form
 * @param {Size} size
 * @returns {number[]}
 */
export const canvasOf = (forms, { canvas }, size) =>
  canvas ? extentOf(forms, canvas, size).slice(0, 2) : [size.width, size.height];

/**
 * A texture's width, height and depth or layers, when the program's canvas has that size.
 * @param {Schema.Forms} forms
 * @param {Schema.Texture} form
 * @param {Size} canvas
 */
export const extentOf = (forms, form, canvas) => {
  const { size, scale, mipLevelCount } = form;
  const { kind, value } = size;
  if (kind === "extent") return [value[0], value[1] ?? 1, value[2] ?? 1];
  if (kind === "image") return [forms.images[value].width, forms.images[value].height, 1];
  const extent = canvasOf(forms, form, canvas).map((side) => Math.max(Math.ceil(side * scale - 1e-6), 1));
  const longer = extent[1] > extent[0] ? 1 : 0;
  extent[longer] = Math.max(extent[longer], 2 ** (mipLevelCount - 1));
  return [...extent, 1];
};

/**
 * The bytes in a texel, from the name of its format. Packed and depth formats count as 4.
 * @param {GPUTextureFormat} format
 */
export const texelBytes = (format) => {
  const [, channels, bits] = /^([rgba]+)(8|16|32)/.exec(format) ?? [];
  return channels ? (channels.length * Number(bits)) / 8 : 4;
};

/** @param {number} longest The levels in a full chain, for a texture with that longest side. */
export const fullChain = (longest) => 32 - Math.clz32(longest);

/** @type {(side: number, level: number) => number} */
export const atLevel = (side, level) => Math.max(side >> level, 1);

/** @typedef {{ texture: GPUTexture, mipLevel: number, origin?: number[] }} TextureEnd */

/**
 * The width and height that both ends of a copy have, from their origins on.
 * @param {...TextureEnd} ends
 */
export const overlap = (...ends) =>
  [0, 1].map((axis) =>
    Math.min(
      ...ends.map(
        ({ texture, mipLevel, origin }) =>
          atLevel(axis ? texture.height : texture.width, mipLevel) - (origin?.[axis] ?? 0),
      ),
    ),
  );

/** @typedef {Exclude<Schema.Surface, { kind: "context-current-texture" }>} TextureOrView */
/** @typedef {{ texture: GPUTexture, view?: GPUTextureViewDescriptor }} Part With no `view`, it is the whole. */

/**
 * @param {Schema.Forms} forms
 * @param {TextureOrView} reference
 */
export const textureIdOf = (forms, { kind, value }) => (kind === "texture" ? value : forms.views[value].texture);

/**
 * The instance of a texture that a reference stands for, and how to view it.
 * @param {Scene} scene
 * @param {TextureOrView} reference
 * @param {number} turn Of a pool. A view is always of instance 0.
 * @param {boolean} [previous] Whether it is the previous picture of a texture with feedback.
 * @returns {Part}
 */
export const partOf = ({ forms, textures, replacements }, reference, turn, previous) => {
  const view = reference.kind === "texture" ? undefined : forms.views[reference.value];
  const id = textureIdOf(forms, reference);
  const instance = previous ? 1 : view || forms.textures[id].feedback ? 0 : turn;
  return {
    texture: replacements.get(id) ?? instanceAt(textures[id], instance),
    view: view && { ...view, label: view.name, format: ifPresent(view.format, gpuFormat) },
  };
};

/**
 * The size of the first level that a part shows, with as many layers as it shows.
 * @param {Part} part
 */
export const partExtent = ({ texture, view = {} }) => {
  const { baseMipLevel = 0, baseArrayLayer = 0, dimension } = view;
  const allLayers = dimension === "2d" ? 1 : dimension === "cube" ? 6 : texture.depthOrArrayLayers - baseArrayLayer;
  const layers = view.arrayLayerCount ?? allLayers;
  return [
    atLevel(texture.width, baseMipLevel),
    atLevel(texture.height, baseMipLevel),
    atLevel(layers, texture.dimension === "3d" ? baseMipLevel : 0),
  ];
};

/**
 * @param {Drawing} drawing
 * @param {Schema.Surface} surface
 * @returns {Part}
 */
export const surfacePart = (drawing, surface, turn = 0) =>
  surface.kind === "context-current-texture" ? { texture: drawing.canvas } : partOf(drawing, surface, turn);

/** @type {(drawing: Drawing, end: Schema.CopyEnd) => TextureEnd} */
export const textureEnd = (drawing, end) => ({ ...end, texture: surfacePart(drawing, end.texture).texture });
