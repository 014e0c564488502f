// The optional part for layers. Each runs its own frame, onto its own canvas and by its own clock, and then its
// picture is drawn from that canvas. The crate's src/engine/layers.rs does the same.

import { inputsAfter } from "./engine/inputs.js";
import { generateMipmaps } from "./engine/mipmaps.js";
import { erase, paint } from "./engine/painter.js";
import { extentOf } from "./engine/textures.js";
import { addCanvases } from "./layers/canvases.js";
import { checkNesting, frameOf } from "./layers/nesting.js";
import { ownTime, TOLERANCE } from "./timeline/clock.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import { Inputs } from "./engine/inputs.js" */
/** @import { Command, Plan } from "./engine/plan.js" */
/** @import * as Schema from "./format/schema.js" */
/** @import { Open } from "./parts.js" */

/**
 * @typedef {object} History What is kept of one layer from draw to draw.
 * @property {Inputs} [previous] Those of its last draw.
 * @property {number} [resizes] How many resizes the program had had by then.
 * @property {boolean} [isShowing] Whether its picture may hold anything but zeros.
 */

/**
 * The number of a layer's draw. Unless it has state, that is the same whichever draws were made before.
 * @param {Schema.Layer} layer
 * @param {Schema.Frame} frame The layer's.
 * @param {Inputs} next Its inputs, counted on from its last draw.
 * @param {Inputs} around Those of the piece around it.
 */
const drawNumber = ({ during }, { stateful }, next, around) => {
  if (!during) return around.frame;
  return stateful ? next.frame : Math.floor((next.time + TOLERANCE) / next.delta);
};

/** @type {(value: (drawing: Drawing) => void) => Command} */
const call = (value) => ({ kind: "call", value });

/**
 * Draws a layer's picture from its canvas, or with no canvas erases it.
 * @param {Schema.Layer} layer
 * @param {number} [canvas]
 */
const drawPicture = (layer, canvas) =>
  call((drawing) => {
    const [picture] = drawing.textures[layer.picture];
    const entryPoint = layer.canvas.alphaMode === "premultiplied" ? "straighten" : "opaque";
    if (canvas === undefined) erase(drawing, picture);
    else paint(drawing, entryPoint, picture, drawing.textures[canvas][0]);
    if (picture.mipLevelCount > 1) generateMipmaps(drawing, picture);
  });

/** @type {Open} */
export const open = ({ forms }) => {
  checkNesting(forms);
  const frames = forms.layers.map((_, id) => frameOf(forms, id));
  const canvases = addCanvases(forms);
  /** @type {Plan["scene"] | undefined} The one that the rest is about. A new one starts every layer again. */
  let scene;
  /** @type {History[]} */
  let histories = [];
  let resizes = 0;

  /** @type {(plan: Plan, id: number) => Command[]} */
  const planLayer = (plan, id) => {
    const [layer, frame, canvas, history] = [forms.layers[id], frames[id], canvases[id], (histories[id] ??= {})];
    if (frame === undefined || plan.scene.replacements.has(layer.picture)) return [];
    // A preview is undone, but what runs only in a first draw could not run again.
    if (plan.isPreview && !history.previous) return [];
    const time = ownTime(layer, plan.inputs.time);
    if (time === undefined) {
      const wasShowing = history.isShowing;
      history.isShowing = false;
      return wasShowing ? [drawPicture(layer)] : [];
    }

    const [width, height] = extentOf(forms, forms.textures[canvas], plan.size);
    const given = { ...plan.inputs, time, timeline: layer.timeline, width, height };
    const next = inputsAfter(history.previous, given, history.resizes !== resizes);
    const number = drawNumber(layer, forms.frames[frame], next, plan.inputs);
    const inputs = { ...next, frame: number, resized: number > next.frame ? 0 : next.resized };
    if (!plan.isPreview) histories[id] = { previous: inputs, resizes, isShowing: true };
    const own = [call((drawing) => erase(drawing, drawing.canvas)), ...plan.nest(forms.frames[frame], inputs)];
    const place = { inputs, canvas };
    // The commands of the layers inside it keep their own.
    return [...own.map((command) => Object.assign({ layer: place }, command)), drawPicture(layer, canvas)];
  };

  return {
    addCommands(plan, steps) {
      if (plan.scene !== scene) [scene, histories] = [plan.scene, []];
      if (plan.frame === forms.frames[0] && steps === 0) resizes += plan.inputs.resized;
      return plan.frame.layers.flatMap(({ layer, after }) => (after === steps ? planLayer(plan, layer) : []));
    },

    release: () => (scene = undefined),
  };
};
