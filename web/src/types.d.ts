// The player's inner types. Those of the forms are inferred from the generated table.

import type { Forms } from "./schema.js";

export type Reader<T> = () => T;
export type Field = Reader<unknown> | readonly [Reader<unknown>] | readonly [Reader<unknown>, unknown];

/**
 * A form's fields. One that is absent and has no stated default is `undefined`, which the types leave
 * out: WebGPU takes it for its own default, and the player tests the few that it reads.
 */
export type Decoded<F> = {
  -readonly [K in keyof F]: F[K] extends readonly [Reader<infer T>, ...unknown[]]
    ? T
    : F[K] extends Reader<infer T>
      ? T
      : never;
};

/** A member of a choice. It may be asked for any member's field, which is `undefined` on the others. */
export type OneOf<T> = (T extends unknown ? (member: T) => void : never) extends (member: infer All) => void
  ? All
  : never;

/** The first instance of a pool, which stands for it wherever instance 0 is meant. */
export type Pooled<T> = T & { instances: T[]; bytes: number };
type Pipeline = GPURenderPipeline | GPUComputePipeline;
type Step = () => void;

/** A form that runs WASM, and what the player keeps on it. */
export type WasmCall = Partial<Omit<Form<"wasmCalls"> & Form<"gpuBuffers">, "file">> & {
  file: number;
  /** The instance's imports and exports. */
  running?: Record<string, any>;
  /** The bytes of its memory that the budget has paid for. */
  paid?: number;
};

/** What an id of each kind decodes to, once its list is made. */
export interface Built {
  shaders: GPUShaderModule;
  data: { file: number };
  images: ImageBitmap;
  wasmCalls: { file: number };
  gpuBuffers: Pooled<GPUBuffer> & { indexFormat: GPUIndexFormat };
  textures: Pooled<GPUTexture>;
  views: GPUTextureView;
  samplers: GPUSampler;
  querySets: GPUQuerySet;
  groupLayouts: GPUBindGroupLayout;
  pipelineLayouts: GPUPipelineLayout;
  renderPipelines: GPURenderPipeline;
  computePipelines: GPUComputePipeline;
  groups: (pipeline: Pipeline) => Pooled<GPUBindGroup>;
  bundles: GPURenderBundle;
  queues: Step;
  computePasses: Step;
  renderPasses: Step;
  frames: { init: Step[]; before: Step[]; perform: Step[] };
}

type Plain = ReturnType<typeof Forms>;
export type Form<K extends keyof Built | "blobs"> = Plain[K][number];
export type Uniform = Plain["uniforms"][number];
export type Setting = Plain["settings"][number];
export type Lists = { [K in keyof Built]: Built[K][] };
export type Makers = { [K in keyof Built]?: (form: Form<K>, index: number) => Built[K] };

/** What passes and bundles set before they draw or dispatch. */
export interface DrawState {
  pipeline?: Pipeline;
  bindGroups: Built["groups"][];
  bindGroupsPoolOffsets?: number[];
  vertexBuffers?: Built["gpuBuffers"][];
  vertexBuffersPoolOffsets?: number[];
  indexBuffer?: Built["gpuBuffers"];
}

/** A file's contents, which outlive a device. */
export interface Program {
  /** The bytecode, which an engine decodes again to build from it. */
  payload: Uint8Array<ArrayBuffer>;
  canvas: Plain["canvas"];
  blobs: Uint8Array<ArrayBuffer>[];
  images: ImageBitmap[];
  uniforms: Uniform[];
  /** The file's starting values by position, and then the host's latest values by name. */
  settings: Record<string, Setting>;
}
