// Lists what one draw does, in the order that format-spec/playing.md gives.

/** @import { Spend } from "../errors.js" */
/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */
/** @import { Inputs } from "./inputs.js" */
/** @import { Scene, Size } from "./scene.js" */

/**
 * @typedef {(Schema.Action
 *   | { kind: "render-pass", value: number }
 *   | { kind: "compute-pass", value: number }
 *   | { kind: "count", value: { buffer: number, offset: number, run: number } }
 *   | { kind: "call", value: (drawing: Drawing) => void }
 * ) & { layer?: { inputs: Inputs, canvas: number } }} Command A pass, one action of a queue, the write of a sequence's
 *   counter, or work of an optional part's. That of a layer has the layer's inputs, and the id of its canvas's texture.
 */

/**
 * @typedef {object} Planning What holds for the whole of one draw.
 * @property {Scene} scene
 * @property {Size} size The program's canvas's.
 * @property {boolean} isPreview Whether the draw will be undone, so that it must move no clock.
 * @property {Spend} spend
 */

/**
 * @typedef {Planning & {
 *   frame: Schema.Frame,
 *   inputs: Inputs,
 *   nest: (frame: Schema.Frame, inputs: Inputs) => Command[],
 * }} Plan One frame that is being planned. `nest` plans another within the same draw.
 */

/** @type {(command: Command) => boolean} Whether it goes through the queue itself, rather than a command encoder. */
const isWrite = ({ kind }) =>
  kind === "write-buffer" || kind === "write-texture" || kind === "copy-external-image-to-texture";

/**
 * @param {Planning} draw
 * @param {Schema.Frame} frame
 * @param {Inputs} inputs
 * @returns {Command[]}
 */
export const planDraw = (draw, frame, inputs) => {
  const { scene, spend } = draw;
  const { forms, parts } = scene;
  /** @type {(step: Schema.Step) => Command[]} */
  const expand = (step) => {
    if (step.kind === "sequence") return expandSequence(forms.sequences[step.value]);
    const commands = step.kind === "queue" ? forms.queues[step.value].actions : [step];
    spend(commands.length || 1);
    return commands;
  };

  /** @param {Schema.Sequence} sequence */
  const expandSequence = ({ perform, when, repeat, counter, counterOffset }) => {
    const isDue = { always: true, once: inputs.isFirst, resized: inputs.isResized }[when];
    /** @type {Command[][]} */
    const runs = [];
    for (let run = 0; isDue && run < repeat; run++) {
      spend(1);
      if (counter !== undefined) runs.push([{ kind: "count", value: { buffer: counter, offset: counterOffset, run } }]);
      runs.push(perform.flatMap(expand));
    }
    return runs.flat();
  };

  /** @type {(kind: "queue" | "compute-pass", ids: number[]) => Schema.Step[]} */
  const stepsOf = (kind, ids) => ids.map((value) => ({ kind, value }));
  const steps = [...stepsOf("queue", frame.before), ...frame.perform];
  const init = [...stepsOf("compute-pass", frame.initPasses), ...frame.init];

  /** @type {Plan} */
  const plan = { ...draw, frame, inputs, nest: (inner, own) => planDraw(draw, inner, own) };
  /** @param {number} count How many of the steps have run. */
  const added = (count) => parts.flatMap((part) => part.addCommands?.(plan, count) ?? []);
  const opening = [added(0)];
  /** @param {Schema.Sequence} sequence */
  const adapt = (sequence) => parts.reduce((own, part) => part.adaptSequence?.(plan, own) ?? own, sequence);
  const bodies = steps.map((step) =>
    step.kind === "sequence" ? expandSequence(adapt(forms.sequences[step.value])) : expand(step),
  );
  if (inputs.isFirst && init.length > 0) {
    // The init steps see the writes of the queues that lead the frame, and those queues' copies see them.
    for (let at = 0; steps[at]?.kind === "queue"; at++) {
      opening.push(bodies[at].filter(isWrite));
      bodies[at] = bodies[at].filter((command) => !isWrite(command));
    }
    const distinctInit = new Map(init.map((step) => [step.kind + step.value, step])).values();
    opening.push([...distinctInit].flatMap(expand));
  }
  return [...opening.flat(), ...added(1), ...bodies.flatMap((body, at) => body.concat(added(at + 2)))];
};
