// Runs the steps of a frame, in the order that format-spec/playing.md gives.

import { isWrite, runAction } from "./actions.js";
import { encodeComputePass, encodeRenderPass } from "./passes.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./drawing.js" */

/**
 * @param {Drawing} drawing
 * @param {Schema.Step} step
 * @param {(action: Schema.Action) => boolean} isChosen Which of a queue's actions to run.
 */
const runStep = (drawing, { kind, value: id }, isChosen = () => true) => {
  const { forms } = drawing.scene;
  switch (kind) {
    case "render-pass":
      return encodeRenderPass(drawing, forms.renderPasses[id]);
    case "compute-pass":
      return encodeComputePass(drawing, forms.computePasses[id]);
    case "queue":
      return drawing.each(forms.queues[id].actions, (action) => isChosen(action) && runAction(drawing, action));
  }
};

/**
 * @param {Drawing} drawing
 * @param {Schema.Frame} frame
 */
export const runFrame = (drawing, { init, before, perform }) => {
  /** @type {Schema.Step[]} */
  const steps = [...before.map((value) => ({ kind: /** @type {const} */ ("queue"), value })), ...perform];
  if (drawing.inputs.frame === 0 && init.length > 0) {
    // The `:init` passes see the writes of the queues that lead the frame, and those queues' copies see them.
    const firstPass = steps.findIndex(({ kind }) => kind !== "queue");
    const leading = steps.splice(0, firstPass < 0 ? steps.length : firstPass);
    drawing.each(leading, (queue) => runStep(drawing, queue, isWrite));
    drawing.each([...new Set(init)], (value) => runStep(drawing, { kind: "compute-pass", value }));
    drawing.each(leading, (queue) => runStep(drawing, queue, (action) => !isWrite(action)));
  }
  drawing.each(steps, (step) => runStep(drawing, step));
  drawing.submit();
};
