// Runs each sequence that has a `during` only inside that span, and its `otherwise` on leaving it.

import { isDuring } from "./clock.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import { Sequence } from "../format/schema.js" */
/** @import { Part } from "../parts.js" */

/** @type {WeakMap<Scene, Map<Sequence, boolean>>} Whether the last draw was inside each one's span. */
const histories = new WeakMap();

/** @type {NonNullable<Part["adaptSequence"]>} */
export const followSpan = ({ scene, inputs, isPreview }, sequence) => {
  if (!sequence.during) return sequence;
  const history = histories.get(scene) ?? new Map();
  histories.set(scene, history);
  // A first draw that is outside runs `otherwise` too.
  const wasInside = history.get(sequence) ?? true;
  const isInside = isDuring(sequence.during, inputs.time);
  if (!isPreview) history.set(sequence, isInside);

  // What runs only once, or only after a resize, runs again each time that its span comes round.
  if (isInside) return wasInside ? sequence : { ...sequence, when: "always" };
  return { ...sequence, when: "always", perform: sequence.otherwise, repeat: Number(wasInside), counter: undefined };
};
