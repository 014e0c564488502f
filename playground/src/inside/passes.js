// Lists a program's passes, and finds the picture that each leaves behind.

import { partOf, surfacePart } from "../../../web/src/engine/textures.js";
import { frameOf, ownersIn, rangeOf } from "../../../web/src/layers/nesting.js";
import { isIdle } from "../../../web/src/timeline/clock.js";

/** @import { Drawing } from "../../../web/src/engine/engine.js" */
/** @import { Part } from "../../../web/src/engine/textures.js" */
/** @import * as Schema from "../../../web/src/format/schema.js" */

/**
 * @typedef {object} Pass
 * @property {"renderPasses" | "computePasses"} list
 * @property {number} id Its position in that list.
 * @property {string} name As `render --show` takes it. It is the author's text.
 * @property {boolean} isOnCanvas Whether its picture is a canvas, which later passes and layers replace.
 * @property {(drawing: Drawing) => Part} [picture] Its first picture, at this point of a draw.
 */

/** A variable in WGSL that is a storage texture which may be written. The group has its attributes. */
const STORED = /((?:@\w+\s*\(\s*\w+\s*\)\s*){2})var\s+[^\s:]+\s*:\s*texture_storage_\w+\s*<\s*\w+\s*,\s*\w*write/g;

/**
 * The steps of a frame and of its layers, in the order in which they first run.
 * @param {Schema.Forms} forms
 * @param {number | undefined} id
 * @returns {Schema.Step[]}
 */
const stepsOf = (forms, id) => {
  if (id === undefined) return [];
  const { initPasses, init, before, perform, layers } = forms.frames[id];
  /** @type {Schema.Step[]} */
  const first = [...initPasses.map((value) => /** @type {const} */ ({ kind: "compute-pass", value })), ...init];
  // A layer's place counts the init steps as one, and the queues of `before` too.
  const stages = [[], first, ...before.map(() => []), ...perform.map((step) => [step])];
  return stages.flatMap((steps, count) => [
    ...steps.flatMap((step) => (step.kind === "sequence" ? forms.sequences[step.value].perform : step)),
    ...layers
      .filter(({ layer, after }) => after === count && !isIdle(forms.layers[layer]))
      .flatMap(({ layer }) => stepsOf(forms, frameOf(forms, layer))),
  ]);
};

/**
 * A form's name, after those of the layers that it lies in. Minifying leaves it only its number.
 * @param {Schema.Forms} forms
 * @param {Pass["list"] | "layers"} list
 * @param {number} id
 * @returns {string}
 */
const fullName = (forms, list, id) => {
  const layer = ownersIn(forms, list)[id];
  const head = { renderPasses: "render-pass", computePasses: "compute-pass", layers: "piece" }[list];
  const number = layer === undefined ? id : id - rangeOf(forms, layer, list)[0];
  const own = forms[list][id].name.replace(/__draw$/, "") || `${head}-${number}`;
  return layer === undefined ? own : `${fullName(forms, "layers", layer)}.${own}`;
};

/**
 * The first attachment that a pass keeps: a colour, resolved if it has several samples, or else its depth.
 * @param {Schema.RenderPass} form
 * @returns {Pick<Pass, "isOnCanvas" | "picture">}
 */
const attachmentOf = ({ colorAttachments, depthStencilAttachment: depth }) => {
  const color = colorAttachments.find(({ resolveTarget, storeOp }) => resolveTarget || storeOp === "store");
  const isDepthKept = depth && (depth.depthStoreOp ?? depth.stencilStoreOp) === "store";
  /** @type {Schema.Surface | undefined} */
  const kept = isDepthKept ? (depth.view ?? { kind: "texture", value: depth.texture }) : undefined;
  const surface = color?.resolveTarget ?? color?.view ?? kept;
  return {
    isOnCanvas: surface?.kind === "context-current-texture",
    picture:
      surface && ((drawing) => surfacePart(drawing, surface, surface === color?.view ? drawing.inputs.frame : 0)),
  };
};

/**
 * The first storage texture that a pass may write. Only the WGSL says which that is.
 * @param {Schema.Forms} forms
 * @param {Schema.ComputePass} form
 * @returns {Pass["picture"]}
 */
const storageOf = (forms, { pipeline, bindGroups, bindGroupsPoolOffsets }) => {
  const { code } = forms.shaders[forms.computePipelines[pipeline].compute.module];
  for (const [, attributes] of code.matchAll(STORED)) {
    const [slot, binding] = [/@group\D*(\d+)/, /@binding\D*(\d+)/].map((it) => Number(it.exec(attributes)?.[1]));
    const group = forms.groups[bindGroups[slot]];
    const { resource, pingPong } = group?.entries.find((entry) => entry.binding === binding) ?? {};
    if (resource?.kind !== "texture" && resource?.kind !== "texture-view") continue;
    return (drawing) => {
      const instance = (drawing.inputs.frame + (bindGroupsPoolOffsets[slot] ?? 0)) % group.pool;
      return partOf(drawing, resource, pingPong === undefined ? 0 : instance + pingPong);
    };
  }
  return undefined;
};

/**
 * The render and compute passes that a program runs, each once.
 * @param {Schema.Forms} forms
 * @returns {Pass[]}
 */
export const listPasses = (forms) => {
  const distinct = new Map(stepsOf(forms, 0).map((step) => [step.kind + step.value, step]));
  return [...distinct.values()].flatMap(({ kind, value: id }) => {
    if (kind !== "render-pass" && kind !== "compute-pass") return [];
    const list = kind === "render-pass" ? "renderPasses" : "computePasses";
    const output =
      kind === "render-pass"
        ? attachmentOf(forms.renderPasses[id])
        : { isOnCanvas: false, picture: storageOf(forms, forms.computePasses[id]) };
    return { list, id, name: fullName(forms, list, id), ...output };
  });
};
