// Which layer each of a program's forms belongs to, as format-spec/playing.md says under "Layers".

import { budget, damaged } from "../errors.js";
import { LAYER_DEPTH, LAYERS } from "../format/constants.js";

/** @import { Forms } from "../format/schema.js" */

/** @typedef {{ [Name in keyof Forms]: Forms[Name] extends unknown[] ? Name : never }[keyof Forms]} ListName */

/**
 * The start and the end of a layer's forms in one of the program's lists.
 * @param {Forms} forms
 * @param {number} layer
 * @param {ListName} list
 */
export const rangeOf = (forms, layer, list) => {
  const lists = Object.entries(forms).flatMap(([name, value]) => (Array.isArray(value) ? name : []));
  return forms.layers[layer].ranges[lists.indexOf(list) - lists.indexOf("shaders")] ?? [0, 0];
};

/**
 * The layer of each form in one list. A form of the program's own has none.
 * @param {Forms} forms
 * @param {ListName} list
 */
export const ownersIn = (forms, list) => {
  budget(LAYERS, "layers")(forms.layers.length);
  /** @type {(number | undefined)[]} */
  const owners = forms[list].map(() => undefined);
  // A layer comes after the one that holds it, so the innermost is written last.
  for (const layer of forms.layers.keys()) {
    const [start, end] = rangeOf(forms, layer, list);
    owners.fill(layer, start, end);
  }
  return owners;
};

/**
 * The id of the frame that a layer runs, if it has one.
 * @param {Forms} forms
 * @param {number} layer
 */
export const frameOf = (forms, layer) => {
  const [start, end] = rangeOf(forms, layer, "frames");
  return start < end ? start : undefined;
};

const misnested = () => damaged("the program's layers do not nest");

/**
 * Throws unless the layers nest within the limits, and no draw runs one twice.
 * @param {Forms} forms
 */
export const checkNesting = (forms) => {
  const [ofLayers, ofFrames] = [ownersIn(forms, "layers"), ownersIn(forms, "frames")];
  /** @type {number[]} */
  const depths = [];
  ofLayers.forEach((outer, layer) => {
    const frame = frameOf(forms, layer);
    if (outer !== undefined && outer >= layer) misnested();
    if (frame !== undefined && (frame === 0 || ofFrames[frame] !== layer)) misnested();
    depths[layer] = outer === undefined ? 1 : depths[outer] + 1;
    budget(LAYER_DEPTH, "levels of layers")(depths[layer]);
  });
  forms.frames.forEach((frame, id) => {
    const layers = frame.layers.map(({ layer }) => layer);
    if (new Set(layers).size < layers.length || layers.some((layer) => ofLayers[layer] !== ofFrames[id])) misnested();
  });
};
