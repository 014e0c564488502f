// Bind groups and bundles. They may refer to a texture that follows the canvas, so a resize builds them again.

import { encodeDraw, setRenderState } from "./draws.js";
import { gpuFormat, ifPresent, instanceAt, labelled } from "./objects.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Scene } from "./engine.js" */

export class Bindings {
  #scene;
  /** @type {Map<GPUObjectBase, GPUBindGroup[]>[]} For each group, its pool under each layout that it has met. */
  #pools;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#pools = scene.forms.groups.map(() => new Map());
    this.bundles = scene.forms.bundles.map((form) => this.#createBundle(form));
  }

  /**
   * A group's pool, for use with `pipeline`. An `auto` layout fits only its own pipeline, so a group that was
   * declared on a pipeline gets a twin under each other that uses it.
   * @param {number} id
   * @param {GPURenderPipeline | GPUComputePipeline} pipeline
   */
  group(id, pipeline) {
    const { device, forms, pipelines, allocator } = this.#scene;
    const form = forms.groups[id];
    const explicit = form.layout.kind === "bind-group-layout" ? pipelines.groupLayouts[form.layout.value] : undefined;
    let pool = this.#pools[id].get(explicit ?? pipeline);
    if (!pool) {
      const layout = explicit ?? pipeline.getBindGroupLayout(form.group);
      pool = allocator.pool(form.pool, { objects: 1 + form.entries.length }, (instance) => {
        const entries = form.entries.map((entry) => ({
          binding: entry.binding,
          resource: this.#resource(entry, instance),
        }));
        return device.createBindGroup({ label: form.name, layout, entries });
      });
      this.#pools[id].set(explicit ?? pipeline, pool);
    }
    return pool;
  }

  release() {
    for (const twins of this.#pools) twins.forEach((pool) => this.#scene.allocator.release(pool));
  }

  /**
   * @param {Schema.Entry} entry
   * @param {number} instance Of the entry's group.
   * @returns {GPUBindingResource}
   */
  #resource({ resource: { kind, value: id }, pingPong, offset, size }, instance) {
    const { resources } = this.#scene;
    const turn = pingPong === undefined ? 0 : instance + pingPong;
    switch (kind) {
      case "buffer":
        return { buffer: instanceAt(resources.buffers[id], turn), offset, size: size || undefined };
      case "sampler":
        return resources.samplers[id];
      case "texture":
        return instanceAt(resources.textures[id], turn).createView();
      case "texture-view":
        return resources.views[id];
    }
  }

  /** @param {Schema.Bundle} form */
  #createBundle(form) {
    const encoder = this.#scene.device.createRenderBundleEncoder({
      ...labelled(form),
      colorFormats: form.colorFormats.map(gpuFormat),
      depthStencilFormat: ifPresent(form.depthStencilFormat, gpuFormat),
    });
    setRenderState(encoder, form, { scene: this.#scene, bindings: this, turn: 0 });
    encodeDraw(encoder, form.draw, this.#scene);
    return encoder.finish({ label: form.name });
  }
}
