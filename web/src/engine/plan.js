// Lists what one draw does, in the order that format-spec/playing.md gives.

/** @import { Spend } from "../errors.js" */
/** @import { Program } from "../format/program.js" */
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
const isWrite = ({ kind }) => /^write-|^copy-external/.test(kind);

/**
 * @param {Program} program
 * @param {Schema.Frame} frame
 * @param {Inputs} inputs
 * @param {Spend} spend
 */
export const planDraw = ({ forms, stepsPart }, frame, inputs, spend) => {
  /** @type {(step: Schema.Step) => Command[]} */
  const expand = (step) => {
    if (step.kind === "sequence")
      return stepsPart?.planSequence(forms.sequences[step.value], inputs, expand, spend) ?? [];
    const commands = step.kind === "queue" ? forms.queues[step.value].actions : [step];
    spend(commands.length || 1);
    return commands;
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
