// The optional parts: the one interface through which the core calls them, and how it chooses them.
//
// Each `pngine-NAME.js` beside this file is built on its own, and exports a function `open` that gives a `Part`.
// part-table.js says which programs need it.

import { fail } from "./errors.js";
import { orbitGroups } from "./format/orbits.js";
import { isControl, isKeyed } from "./format/settings.js";
import { PARTS } from "./part-table.js";

/** @import { View } from "./element/view.js" */
/** @import { Drawing } from "./engine/engine.js" */
/** @import { Sources } from "./engine/inputs.js" */
/** @import { Command, Plan } from "./engine/plan.js" */
/** @import { Scene } from "./engine/scene.js" */
/** @import { Assignment } from "./engine/uniforms.js" */
/** @import { Uploader } from "./format/images.js" */
/** @import * as Schema from "./format/schema.js" */
/** @import { Player } from "./player.js" */
/** @import { Wasm } from "./pngine-wasm.js" */

/**
 * @typedef {object} Clock
 * @property {number} last The latest time on the timeline. Play stops there, unless it loops.
 * @property {(played: number) => number} timeAfter The time that shaders see, once that many seconds have been played.
 */

/**
 * @typedef {object} Targets The elements that take the visitor's input. Outside a tag, both are the canvas.
 * @property {HTMLElement} surface Takes the pointer and the wheel.
 * @property {HTMLElement} focusTarget Takes the focus and the keys.
 */

/**
 * @typedef {object} Part What an optional part adds to one program. The hooks are in the order of their first calls.
 * @property {(file: Schema.Bytes, image: Schema.Image) => Promise<Uploader> | undefined} [decodeImage] Gives nothing
 *   for an image that it leaves to the core.
 * @property {Clock} [clock] Takes the place of the one that runs on for ever.
 * @property {(player: Player, targets: Targets, signal: AbortSignal) => void} [attach] Called once, before the
 *   first draw. `signal` aborts when the player is destroyed.
 * @property {() => Wasm} [createWasm] Called each time that the program is built.
 * @property {(pointer: Schema.PointerInputs) => Sources} [takeInputs] Gives its inputs for one draw.
 * @property {(player: Player, scene: Scene) => Promise<void>} [beforeDraw] The draw waits for it.
 * @property {(plan: Plan, steps: number) => Command[]} [addCommands] Gives what is to run once that many of a frame's
 *   steps have. Its init steps together count as the first.
 * @property {(plan: Plan, sequence: Schema.Sequence) => Schema.Sequence} [adaptSequence] Gives what is to run in place
 *   of a sequence that a frame performs.
 * @property {Actions} [actions] Runs the actions of queues that the core does not.
 * @property {(view: View, player: Player) => void} [addToTag] Called after the first draw, if the player is a tag's.
 * @property {(name: string, given: unknown) => boolean} [set] Returns whether it has dealt with a call of the player's
 *   `set`, which is then for no uniform.
 * @property {(player: Player, assignment: Assignment) => void} [afterSet] Called when the host has set a uniform.
 * @property {() => void} [release] Frees what the next `beforeDraw` can make again. Called when the player has been far
 *   from the screen for long, and when it is destroyed.
 */

/** @typedef {{ [Action in Schema.Action as Action["kind"]]?: (drawing: Drawing, action: Action["value"]) => void }} Actions */

/**
 * @typedef {object} Contents What a part is told of its program.
 * @property {Schema.Forms} forms
 * @property {Schema.Bytes[]} blobs
 * @property {Set<string>} uses
 */

/** @typedef {(contents: Contents) => Part} Open */

/**
 * @typedef {object} Row A row of the table. The crate's src/page/parts.rs describes the columns.
 * @property {() => Promise<{ open: Open }>} load
 * @property {string[]} serves
 * @property {boolean} isEssential
 * @property {string} [browser]
 */

/**
 * The words for what a program has, as `uses` in the crate's src/page/parts.rs gives them.
 * @param {Schema.Forms} forms
 */
export const usesOf = (forms) => {
  const { buffers, data, images, layers, queues, sequences, settings, textures, timeline, tracks, wasmCalls } = forms;
  /** @type {Set<string>} */
  const words = new Set(images.map((image) => image.coding));
  for (const { kind, value } of queues.flatMap((queue) => queue.actions)) {
    words.add(kind);
    if (kind === "write-buffer") words.add(value.data.kind);
  }
  if (settings.some(isControl)) words.add("control");
  if (orbitGroups(forms).length > 0) words.add("orbit");
  if (tracks.length > 0) words.add("track");
  if (textures.some(({ input }) => input)) words.add("input");
  if (layers.length > 0) words.add("piece");
  if (timeline.duration || settings.some(isKeyed) || sequences.some(({ during }) => during)) words.add("timeline");
  if (wasmCalls.length > 0 || data.some(({ wasm }) => wasm) || buffers.some(({ file }) => file !== undefined)) {
    words.add("wasm");
  }
  return words;
};

/**
 * Fetches and opens the parts that a program needs in this browser.
 * @param {Schema.Forms} forms
 * @param {Schema.Bytes[]} blobs
 * @returns {Promise<Part[]>}
 */
export const openParts = async (forms, blobs) => {
  const uses = usesOf(forms);
  const needed = PARTS.filter(
    ({ serves, browser = "" }) => serves.some((word) => uses.has(word)) && navigator.userAgent.includes(browser),
  );
  const modules = await Promise.all(
    needed.map(({ load, isEssential }) =>
      load().catch(({ message }) => {
        if (isEssential) fail(`a part of the player is missing; serve its files beside pngine.js (${message})`);
      }),
    ),
  );
  return modules.flatMap((module) => (module ? module.open({ forms, blobs, uses }) : []));
};
