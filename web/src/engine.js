// Runs a program on a device: the twin of src/engine/, and like it an interpreter with no policy.
//
// Each maker turns a decoded form into what other forms refer to: a GPU object, or a function that
// encodes a step. The device checks WebGPU's own rules, under the caller's error scopes.

import { FRAME_COMMANDS, GPU_MEMORY, GPU_OBJECTS, POOL } from "./constants.js";
import { budget, fail } from "./refuse.js";
import { Forms } from "./schema.js";
import { writeUniform } from "./uniforms.js";
import { createWasm } from "./wasm.js";
import { decode } from "./wire.js";

/** @import { Built, DrawState, Lists, Makers, Pooled, Program, Setting } from "./types.js" */

/** Render attachment, copy destination and copy source. */
const CANVAS_USAGE = 16 | 2 | 1;

/** The bytes in a texel, from the name of its format. Packed and depth formats count as 4. */
const texelBytes = (/** @type {string} */ format, /** @type {any} */ parts = /^([rgba]+)(8|16|32)/.exec(format)) =>
  parts ? (parts[1].length * parts[2]) / 8 : 4;

const free = (/** @type {Pooled<{ destroy(): void }>} */ pool) => pool.instances.map((instance) => instance.destroy());

/**
 * @param {GPUDevice} device
 * @param {HTMLCanvasElement} canvas
 * @param {Program} program
 */
export const createEngine = (device, canvas, program) => {
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  const runWasm = createWasm(program.blobs);
  const spendMemory = budget(GPU_MEMORY, "bytes of GPU memory");
  const made = /** @type {Lists} */ ({ images: program.images });
  /** @type {Pooled<any>[]} The pools that hold GPU memory. */
  const owned = [];

  /** The number of this draw. */
  let n = 0;
  let width = 0,
    height = 0,
    previousTime = 0;
  /** @type {Record<string, any>} This draw's built-in sources and arguments. */
  let inputs;
  /** @type {GPUTexture} The canvas's texture. */
  let target;
  /** @type {GPUCommandEncoder | undefined} */
  let pending;
  /** @type {unknown} Whether the `:init` passes are being held back for the writes that lead the frame. */
  let isHolding;
  /** @type {(amount: number) => unknown} */
  let spendObjects, /** @type {typeof spendObjects} */ spendCommands, /** @type {typeof spendObjects} */ spendWrites;

  /** @type {<T>(items: T[], run: (item: T, slot: number) => unknown) => void} Runs commands. */
  const each = (items, run) => {
    spendCommands(items.length);
    items.map(run);
  };

  const encoder = () => (pending ??= device.createCommandEncoder());

  // A queue write lands before the commands of the next submit, so it first submits what is pending.
  const submit = () => {
    if (pending && !isHolding) {
      device.queue.submit([pending.finish()]);
      pending = undefined;
    }
  };

  /** @type {(buffer: GPUBuffer, offset: number, bytes: GPUAllowSharedBufferSource) => void} */
  const write = (buffer, offset, bytes) => {
    spendWrites(bytes.byteLength);
    submit();
    device.queue.writeBuffer(buffer, offset, bytes);
  };

  /**
   * `form.pool` objects, each of which takes `bytes` of memory.
   * @template {object} T
   * @param {{ pool?: number, count?: number, entries?: unknown[] }} form
   * @param {number} bytes
   * @param {(instance: number) => T} create
   * @returns {Pooled<T>}
   */
  const allocate = ({ pool = 1, count = 1, entries = [] }, bytes, create) => {
    budget(POOL, "in a pool")(pool);
    spendObjects(pool * (count + entries.length));
    spendMemory(pool * bytes);
    const instances = [...Array(pool)].map((_, instance) => create(instance));
    const first = /** @type {Pooled<T>} */ (instances[0]);
    first.instances = instances;
    first.bytes = pool * bytes;
    if (/** @type {any} */ (first).destroy) owned.push(first);
    return first;
  };

  /**
   * Instance `turn`, counting round and round. What is no pool is the canvas.
   * @type {<T = GPUTexture>(pool: Pooled<T> | string, turn: number) => T}
   */
  const pick = (/** @type {any} */ { instances }, turn) =>
    instances ? instances[turn % instances.length] : /** @type {any} */ (target);

  /** @type {(source: any) => GPUAllowSharedBufferSource} The bytes of a `wasm-call`, a `data` or a built-in. */
  const contents = (source) =>
    source.args
      ? runWasm(source, ...source.args.map((/** @type {string} */ argument) => inputs[argument] ?? argument))
      : source.wasm
        ? runWasm(source.wasm)
        : (program.blobs[source.file]?.buffer ?? inputs[source]);

  /** @type {(pass: any, state: DrawState, turn: number) => void} Sets what a pass or a bundle draws with. */
  const bind = (pass, state, turn) => {
    const { pipeline, indexBuffer } = state;
    if (!pipeline) return;
    pass.setPipeline(pipeline);
    each(state.bindGroups, (group, slot) =>
      pass.setBindGroup(slot, pick(group(pipeline), turn + (state.bindGroupsPoolOffsets?.[slot] ?? 0))),
    );
    each(state.vertexBuffers ?? [], (buffer, slot) =>
      pass.setVertexBuffer(slot, pick(buffer, turn + (state.vertexBuffersPoolOffsets?.[slot] ?? 0))),
    );
    if (indexBuffer) pass.setIndexBuffer(indexBuffer, indexBuffer.indexFormat);
  };

  /** @type {Makers} The objects that a resize keeps. */
  const fixed = {
    shaders: (form) => device.createShaderModule({ ...form, code: form.code + form.supplied }),
    gpuBuffers: (form) => {
      const first = /** @type {Built["gpuBuffers"]} */ (allocate(form, form.size, () => device.createBuffer(form)));
      const generated = form.file >= 0 && runWasm(form);
      if (generated || form.data) first.instances.map((buffer) => write(buffer, 0, generated || contents(form.data)));
      first.indexFormat = form.indexFormat;
      return first;
    },
    samplers: (form) => device.createSampler(form),
    querySets: (form) => allocate(form, 0, () => device.createQuerySet(form)),
    groupLayouts: (form) =>
      device.createBindGroupLayout({ ...form, entries: form.entries.map((entry) => ({ ...entry, ...entry.layout })) }),
    pipelineLayouts: (form) => device.createPipelineLayout(form),
    renderPipelines: (form) => device.createRenderPipeline(form),
    computePipelines: (form) => device.createComputePipeline(form),
  };

  /** @type {Makers} The textures that follow the canvas, and all that may refer to one. */
  const sized = {
    textures: (form, index) => {
      const old = made.textures?.[index];
      if (old) {
        if (form.size !== /* @__KEY__ */ "canvas") return old;
        free(old);
        spendMemory(-old.bytes);
      }
      // A list of sides, an image, or the canvas.
      const size = /** @type {unknown} */ (form.size.map)
        ? form.size
        : [form.size.width ?? width, form.size.height ?? height];
      const levels = form.mipLevelCount > 1 ? 4 / 3 : 1;
      const bytes = size.reduce((all, side) => all * side, texelBytes(form.format) * form.sampleCount * levels);
      return allocate(form, bytes, () => device.createTexture({ ...form, size }));
    },

    views: (form) => form.texture.createView(form),

    // An `auto` layout fits only its own pipeline, so a group gets a twin under each that uses it.
    groups: (form) => {
      const twins = new Map(),
        layout = /** @type {any} */ (form.layout);
      return (pipeline) => {
        if (!twins.get(pipeline)) {
          twins.set(
            pipeline,
            allocate(form, 0, (i) =>
              device.createBindGroup({
                ...form,
                layout: layout.getBindGroupLayout ? pipeline.getBindGroupLayout(form.group) : layout,
                entries: form.entries.map((entry) => {
                  // Samplers and views are no pools. With no `:ping-pong` the sum is NaN, which stands for 0.
                  const resource = /** @type {any} */ (entry.resource);
                  const picked = resource.instances && pick(resource, i + entry.pingPong || 0);
                  return {
                    ...entry,
                    resource: picked ? (picked.createView?.() ?? { ...entry, buffer: picked }) : resource,
                  };
                }),
              }),
            ),
          );
        }
        return twins.get(pipeline);
      };
    },

    bundles: (form) => {
      const bundle = device.createRenderBundleEncoder(form);
      bind(bundle, form, 0);
      form.draw(bundle);
      return bundle.finish(form);
    },

    queues: (form) => () =>
      each(form.actions, (action) => {
        const { buffer, source, destination } = action;
        if (buffer) write(buffer, action.offset, contents(action.data));
        else if (!source) action(encoder());
        else if (source.texture) {
          const from = pick(source.texture, 0),
            to = pick(destination.texture, 0);
          const size = [Math.min(from.width, to.width), Math.min(from.height, to.height)];
          encoder().copyTextureToTexture({ texture: from }, { texture: to }, size);
        } else if (!(action.once && n)) {
          // There is one frame, so a queue's first run is in the first draw.
          spendWrites(source.image.width * source.image.height * 4);
          submit();
          device.queue.copyExternalImageToTexture({ source: source.image }, destination, source.image);
        }
      }),

    computePasses: (form) => () => {
      const pass = encoder().beginComputePass(form);
      bind(pass, form, n);
      each(form.commands, (command) => {
        if (!command.tile) command(pass);
        else {
          const cover = [width, height].map((side, axis) => Math.ceil(side / command.tile[axis]));
          pass.dispatchWorkgroups(
            .../** @type {[number]} */ (/** @type {unknown} */ (command.workgroups.map) ? command.workgroups : cover),
          );
        }
      });
      pass.end();
      isHolding = 0;
    },

    renderPasses: (form) => () => {
      const { colorAttachments, depthStencilAttachment: depth, viewport, scissorRect } = form;
      const pass = encoder().beginRenderPass({
        ...form,
        colorAttachments: colorAttachments.map((color) => ({
          ...color,
          view: pick(color.view, n).createView(),
          resolveTarget: color.resolveTarget && pick(color.resolveTarget, 0).createView(),
        })),
        depthStencilAttachment: depth && { ...depth, view: depth.view.createView() },
      });
      pass.setStencilReference(form.stencilReference);
      pass.setBlendConstant(form.blendConstant);
      // The depth range is 0 to 1 unless it is stated.
      if (viewport) pass.setViewport(.../** @type {[0, 0, 0, 0]} */ (viewport), 0, 1);
      if (scissorRect) {
        // The attachments are all of one size.
        const surface = pick((colorAttachments[0] ?? depth).view, 0);
        const [x, y, across, down] = scissorRect;
        const left = Math.min(x, surface.width),
          top = Math.min(y, surface.height);
        pass.setScissorRect(left, top, Math.min(across, surface.width - left), Math.min(down, surface.height - top));
      }
      bind(pass, form, n);
      each(form.commands, (command) => {
        if (!command.draws) command(pass);
        else {
          pass.beginOcclusionQuery(command.queryIndex);
          each(command.draws, (draw) => draw(pass));
          pass.endOcclusionQuery();
        }
      });
      each(form.executeBundles, (bundle) => pass.executeBundles([bundle]));
      pass.end();
      isHolding = 0;
    },

    frames: (form) => form,
  };

  const set = (/** @type {Setting} */ setting) =>
    writeUniform(program.uniforms, setting, (buffer, offset, words) => write(made.gpuBuffers[buffer], offset, words));

  /**
   * Runs the first frame once, on a canvas of that size. The first call builds the program.
   * @param {number} time
   * @param {Float32Array} pointerInputs
   * @param {number[]} size
   */
  const run = (time, pointerInputs, [across, down]) => {
    spendCommands = budget(FRAME_COMMANDS, "commands");
    spendWrites = budget(GPU_MEMORY, "bytes of GPU memory");
    if (width !== across || height !== down) {
      canvas.width = width = across;
      canvas.height = height = down;
      spendObjects = budget(GPU_OBJECTS, "GPU objects");
      decode(program.payload, Forms, made, n ? sized : { ...fixed, ...sized });
    }
    // A canvas keeps its texture until the page is painted, but each draw starts from zeros.
    if (!n || target === context.getCurrentTexture()) {
      context.configure({ ...program.canvas, device, format: "bgra8unorm", usage: CANVAS_USAGE });
    }
    target = context.getCurrentTexture();
    inputs = {
      pngineInputs: new Float32Array([time, width, height, width / height]),
      sceneTimeInputs: new Float32Array([time, width, height]),
      pointerInputs,
      canvasWidth: width,
      canvasHeight: height,
      timeTotal: time,
      timeDelta: n && time - previousTime,
    };
    const frame = made.frames?.[0] ?? fail("the file has no frame");
    if (!n) {
      Object.values(program.settings).map(set);
      // The `:init` passes are encoded first, and submitted after the writes that lead the frame.
      each([...new Set(frame.init)], (pass) => (isHolding = (pass(), 1)));
    }
    each([...frame.before, ...frame.perform], (step) => step());
    isHolding = 0;
    submit();
    previousTime = time;
    n++;
  };

  return { run, set, free: () => owned.map(free) };
};
