// The optional part for a program with a duration, keys, spans or `timeline-inputs`.

import { uniformWrites } from "./engine/uniforms.js";
import { addBar } from "./timeline/bar.js";
import { lastTimeOf, timeAfter } from "./timeline/clock.js";
import { Keys } from "./timeline/keys.js";
import { followSpan } from "./timeline/spans.js";

/** @import { Sources } from "./engine/inputs.js" */
/** @import { Open } from "./parts.js" */
/** @import { Player } from "./player.js" */

/** @type {Sources} */
const SOURCES = {
  "timeline-inputs": ({ time, timeline: { duration, bpm } }) => ({
    progress: duration ? Math.min(Math.max(time / duration, 0), 1) : 0,
    beat: (time * bpm) / 60,
  }),
};

/**
 * As a video does, it pauses at its end, and starts again when it is played from there.
 * @param {Player} player
 */
const stopAtEnd = (player) => {
  player.addEventListener("draw", () => {
    if (player.paused || !player.ended) return;
    player.pause();
    player.dispatchEvent(new Event("ended"));
  });
  player.addEventListener("play", () => {
    if (player.ended) player.time = 0;
  });
};

/** @type {Open} */
export const open = ({ forms }) => {
  const { timeline } = forms;
  const keys = new Keys(forms);
  /** @type {AbortSignal} */
  let lifetime;

  return {
    clock: { last: lastTimeOf(timeline), timeAfter: (played) => timeAfter(timeline, played) },

    attach(player, _targets, signal) {
      lifetime = signal;
      stopAtEnd(player);
      keys.player = player;
      /** @param {string} name */
      const followKeys = (name) => {
        // This throws for an unknown name, as `set` does.
        uniformWrites(forms.uniforms, { name, value: [] });
        keys.setOverridden(name, false);
        keys.moveTo(timeAfter(timeline, player.time));
        player.refresh();
        player.dispatchEvent(new Event("change"));
      };
      Object.assign(player, { followKeys });
    },

    takeInputs: () => SOURCES,
    adaptSequence: followSpan,
    addCommands: (plan, steps) =>
      plan.frame === forms.frames[0] && steps === 0 ? [...keys.moveTo(plan.inputs.time), ...keys.press(plan)] : [],

    addToTag(view, player) {
      if (timeline.duration) addBar(view, player, lifetime);
    },

    afterSet: (_player, { name }) => keys.setOverridden(name, true),
  };
};
