// Gives each layer a canvas of its own, which its buffers and textures then follow.

import { CANVAS_FORMAT, CANVAS_USAGE } from "../engine/scene.js";
import { ownersIn } from "./nesting.js";

/** @import { Forms, Texture } from "../format/schema.js" */

/**
 * Adds a texture to `forms` for each layer's canvas, so that the core builds, counts, resizes and frees it with the
 * rest. Returns their ids.
 * @param {Forms} forms
 */
export const addCanvases = (forms) => {
  const [ofBuffers, ofTextures, ofLayers] = [
    ownersIn(forms, "buffers"),
    ownersIn(forms, "textures"),
    ownersIn(forms, "layers"),
  ];
  const ids = forms.layers.map(({ picture }) => {
    const usage = CANVAS_USAGE | GPUTextureUsage.TEXTURE_BINDING;
    return (
      forms.textures.push({ ...forms.textures[picture], format: CANVAS_FORMAT, usage, mipmaps: false, input: false }) -
      1
    );
  });
  // A layer's canvas follows that of the piece around it.
  ofTextures.push(...ofLayers);

  /** @type {(layer: number | undefined) => Texture | undefined} */
  const canvasOf = (layer) => (layer === undefined ? undefined : forms.textures[ids[layer]]);
  forms.buffers.forEach((form, id) => Object.assign(form, { canvas: canvasOf(ofBuffers[id]) }));
  forms.textures.forEach((form, id) => Object.assign(form, { canvas: canvasOf(ofTextures[id]) }));
  return ids;
};
