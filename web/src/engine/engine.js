// Runs a program on a device, as the crate's src/engine/ does. The caller decides when to draw, and with what inputs.

import { checked } from "../device.js";
import { budget, fail } from "../errors.js";
import { FRAME_COMMANDS, GPU_MEMORY } from "../format/constants.js";
import { closeImages, decodeImages } from "../format/images.js";
import { saveCheckpoint } from "./checkpoint.js";
import { runCommand, writeUniform } from "./commands.js";
import { inputsAfter } from "./inputs.js";
import { buildPipelines } from "./pipelines.js";
import { planDraw } from "./plan.js";
import { buildResources, checkPool, destroyResources } from "./resources.js";
import { CANVAS_FORMAT, CANVAS_USAGE, emptyScene, ifPresent } from "./scene.js";
import { extentOf } from "./textures.js";

/** @import { Program } from "../format/program.js" */
/** @import * as Schema from "../format/schema.js" */
/** @import { Wasm } from "../pngine-wasm.js" */
/** @import { Given, Inputs } from "./inputs.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Assignment } from "./uniforms.js" */

/**
 * @typedef {object} Draw
 * @property {GPUTexture} canvas While a layer's command runs, this and `inputs` are the layer's.
 * @property {Inputs} inputs Pools turn once for each draw, so its `frame` is also how far they have turned.
 * @property {Iterator<Schema.Bytes, undefined>} results Those of its WASM calls, in order.
 * @property {(write: Schema.WriteBuffer, inputs: Inputs) => Inputs} inputsOf With the size that the write asks for.
 * @property {() => GPUCommandEncoder} encoder
 * @property {(bytes: number) => GPUQueue} queueFor The queue, for a write of that size that follows what is encoded.
 * @property {<T>(commands: T[], run: (command: T, index: number) => unknown) => void} each Runs each, within the limit on commands.
 * @property {(action: object) => boolean} hasRun Whether this was asked of that action before.
 */

/** @typedef {Scene & Draw} Drawing One draw in progress. */

/** @type {Wasm} That of a program which has none. */
const NO_WASM = { waiting: [], stop() {}, run: async () => [] };

/**
 * What each instance of each buffer starts with.
 * @param {Program} program
 * @param {Wasm} wasm
 */
const bufferContents = ({ forms, blobs }, wasm) =>
  Promise.all(
    forms.buffers.map(async ({ pool, data: dataId, file, start, size }, id) => {
      checkPool(pool);
      const instances = Array(pool);
      const data = ifPresent(dataId, (index) => forms.data[index]);
      if (data?.wasm) return wasm.run(instances.fill({ ...data.wasm, instance: `data ${dataId}` }));
      if (file === undefined) return instances.fill(ifPresent(data?.file, (blob) => blobs[blob].buffer));
      const [generated] = await wasm.run([{ file, instance: `buffer ${id}`, start, returns: size }]);
      return instances.fill(generated);
    }),
  );

/**
 * @param {GPUDevice} device
 * @param {HTMLCanvasElement} canvas
 * @param {Program} program
 */
export const createEngine = (device, canvas, program) => {
  const { forms } = program;
  const frame = forms.frames[0] ?? fail("the program has no frame to draw");
  const context = canvas.getContext("webgpu") ?? fail("the canvas has a context of another kind");
  const scene = emptyScene(device, program);
  const wasm = program.parts.find((part) => part.createWasm)?.createWasm?.() ?? NO_WASM;
  const contents = bufferContents(program, wasm);
  /** The assignments and the once-only actions that have been carried out. */
  const done = new WeakSet();
  /** @type {Inputs | undefined} */
  let previous;
  /** @type {GPUTexture | undefined} */
  let target;
  /** @type {Map<Schema.WriteBuffer, Schema.Bytes>} What each write of a WASM call last wrote. */
  const lastResults = new Map();
  let hasDrawn = false;
  let isDestroyed = false;
  let isDecoding = true;
  const decoding = decodeImages(program).then((images) => {
    isDecoding = false;
    if (isDestroyed) closeImages(images);
    else for (const image of images) program.images.push(image);
  });

  /** @param {object} task */
  const hasRun = (task) => done.has(task) || !done.add(task);

  /** A canvas keeps its texture until the page is painted or it is configured again, but a draw starts from zeros. */
  const blankCanvas = () => {
    if (!target || target === context.getCurrentTexture()) {
      context.configure({ ...forms.canvas, device, format: CANVAS_FORMAT, usage: CANVAS_USAGE });
    }
    return (target = context.getCurrentTexture());
  };

  /**
   * Runs the program's first frame once. The first call builds the program. Rejects if the device refuses anything.
   * @param {Given} given
   * @param {Assignment[]} assignments Every value that the uniforms have been given, in order.
   * @param {boolean} [isPreview] Whether to undo all of the draw but its picture and the assignments.
   */
  const draw = async (given, assignments, isPreview = false) => {
    if (isDestroyed) return;
    const { width, height } = given;
    const isResized = previous?.width !== width || previous.height !== height;
    const inputs = inputsAfter(previous, given, isResized);
    if (!isPreview) previous = inputs;

    /** @type {Draw["inputsOf"]} */
    const inputsOf = ({ sizeOf }, own) => {
      if (sizeOf === undefined) return own;
      const supplied = scene.replacements.get(sizeOf);
      const [across, down] = supplied
        ? [supplied.width, supplied.height]
        : extentOf(forms, forms.textures[sizeOf], inputs);
      return { ...own, width: across, height: down };
    };

    const spendCommands = budget(FRAME_COMMANDS, "commands");
    const commands = planDraw({ scene, size: inputs, isPreview, spend: spendCommands }, frame, inputs);

    // The WASM calls come first, since nothing may wait once the canvas's texture has been taken.
    const calls = commands.flatMap(({ kind, value, layer }) => {
      if (kind !== "write-buffer" || value.data.kind !== "wasm-call") return [];
      const own = inputsOf(value, layer?.inputs ?? inputs);
      return { write: value, call: { ...forms.wasmCalls[value.data.value], inputs: own } };
    });
    // A call may change its module's memory, which cannot be undone, so a preview repeats the last results.
    const [initial, results] = await Promise.all([
      contents,
      isPreview ? calls.flatMap(({ write }) => lastResults.get(write) ?? []) : wasm.run(calls.map(({ call }) => call)),
      decoding,
    ]);
    if (isDestroyed) return;
    calls.forEach(({ write }, index) => lastResults.set(write, results[index]));

    await checked(device, forms, () => {
      if (inputs.isFirst) buildPipelines(scene);
      if (isResized) buildResources(scene, inputs, initial);
      if (canvas.width !== width) canvas.width = width;
      if (canvas.height !== height) canvas.height = height;

      /** @type {GPUCommandEncoder | undefined} */
      let pending;
      const submit = () => {
        if (pending) device.queue.submit([pending.finish()]);
        pending = undefined;
      };
      const spendWrites = budget(GPU_MEMORY, "bytes of GPU memory");
      const blank = blankCanvas();
      /** @type {Drawing} */
      const drawing = {
        ...scene,
        canvas: blank,
        inputs,
        results: results.values(),
        inputsOf,
        hasRun,
        encoder: () => (pending ??= device.createCommandEncoder()),
        queueFor(bytes) {
          spendWrites(bytes);
          // A write lands before the commands of the next submit, whenever those were encoded.
          submit();
          return device.queue;
        },
        each(list, run) {
          spendCommands(list.length);
          list.forEach(run);
        },
      };
      for (const assignment of assignments) if (!hasRun(assignment)) writeUniform(drawing, forms.uniforms, assignment);
      const checkpoint = isPreview ? saveCheckpoint(drawing) : undefined;
      for (const command of commands) {
        const { layer } = command;
        drawing.inputs = layer?.inputs ?? inputs;
        drawing.canvas = layer ? scene.textures[layer.canvas][0] : blank;
        runCommand(drawing, command);
      }
      checkpoint?.restore();
      submit();
      checkpoint?.free();
    });
    hasDrawn = true;
  };

  /**
   * Shows what the next draw would with these assignments, at the last draw's time and size, and takes no step.
   * @param {Assignment[]} assignments
   */
  const preview = async (assignments) => {
    // A checkpoint doubles the memory of a program with state.
    if (!previous || (scene.isStateful && scene.bytes * 2 > GPU_MEMORY)) return;
    const pointer = previous.sources["pointer-inputs"]?.(previous);
    const atRest = pointer && (() => ({ ...pointer, dx: 0, dy: 0, scrollX: 0, scrollY: 0 }));
    await draw({ ...previous, sources: { ...previous.sources, "pointer-inputs": atRest } }, assignments, true);
  };

  const destroy = () => {
    isDestroyed = true;
    wasm.stop();
    destroyResources(scene);
    closeImages(program.images.splice(0));
  };

  return {
    device,
    context,
    scene,
    draw,
    preview,
    destroy,
    hasDrawn: () => hasDrawn,
    isWaiting: () => isDecoding || wasm.waiting.length > 0,
  };
};
