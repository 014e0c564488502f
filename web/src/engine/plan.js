// Lists what one draw does, in the order that format-spec/playing.md gives.

/** @import { Spend } from "../errors.js" */
/** @import * as Schema from "../format/schema.js" */
/** @import { Inputs } from "./inputs.js" */

/**
 * @typedef {Schema.Action
 *   | { kind: "render-pass", value: number }
 *   | { kind: "compute-pass", value: number }
 *   | { kind: "count", value: { buffer: number, offset: number, run: number } }
 * } Command A pass, one action of a queue, or the write of a sequence's counter.
 */

/** @type {(command: Command) => boolean} Whether it goes through the queue itself, rather than a command encoder. */
const isWrite = ({ kind }) =>
  kind === "write-buffer" || kind === "write-texture" || kind === "copy-external-image-to-texture";

/**
 * @param {Schema.Forms} forms
 * @param {Schema.Frame} frame
 * @param {Inputs} inputs
 * @param {Spend} spend
 */
export const planDraw = (forms, frame, inputs, spend) => {
  /** @type {(step: Schema.Step) => Command[]} */
  const expand = (step) => {
    if (step.kind === "sequence") return expandSequence(forms.sequences[step.value]);
    const commands = step.kind === "queue" ? forms.queues[step.value].actions : [step];
    spend(commands.length || 1);
    return commands;
  };

  /** @param {Schema.Sequence} sequence */
  const expandSequence = ({ perform, when, repeat, counter, counterOffset }) => {
    const isDue = { always: true, once: inputs.frame === 0, resized: inputs.resized > 0 }[when];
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
  if (inputs.frame > 0 || init.length === 0) return steps.flatMap(expand);

  // The init steps see the writes of the queues that lead the frame, and those queues' copies see them.
  const firstPass = steps.findIndex(({ kind }) => kind !== "queue");
  const leading = steps.splice(0, firstPass < 0 ? steps.length : firstPass).flatMap(expand);
  const distinctInit = new Map(init.map((step) => [step.kind + step.value, step])).values();
  return [
    ...leading.filter(isWrite),
    ...[...distinctInit].flatMap(expand),
    ...leading.filter((command) => !isWrite(command)),
    ...steps.flatMap(expand),
  ];
};
