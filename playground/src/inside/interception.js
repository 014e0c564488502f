// Watches the passes of one draw as the player encodes them, so that the player itself needs no code for that.

/** @import { Drawing } from "../../../web/src/engine/engine.js" */
/** @import { Pass } from "./passes.js" */

/**
 * @typedef {object} Watcher
 * @property {(pass: Pass) => GPURenderPassTimestampWrites | undefined} time Is not asked for a pass that has its own.
 * @property {(pass: Pass) => void} after Is called when a run of the pass has been encoded.
 */

/**
 * @param {Drawing} drawing One that has not encoded a pass yet.
 * @param {Pass[]} passes
 * @param {Watcher} watcher
 */
export const intercept = (drawing, passes, watcher) => {
  // An encoder is told only a pass's label. Names may be missing or the same, so for this draw each is a number.
  const { forms, encoder: plainEncoder } = drawing;
  const lists = { renderPasses: [...forms.renderPasses], computePasses: [...forms.computePasses] };
  passes.forEach(({ list, id }, index) =>
    Object.assign(lists[list], { [id]: { ...forms[list][id], name: `${index}` } }),
  );
  drawing.forms = { ...forms, ...lists };

  /**
   * @template {GPUComputePassDescriptor} Descriptor
   * @template {{ end(): undefined }} Encoder
   * @param {(descriptor: Descriptor) => Encoder} begin
   * @returns {(descriptor?: Descriptor) => Encoder}
   */
  const watched =
    (begin) =>
    (descriptor = /** @type {Descriptor} */ ({})) => {
      // The passes that the player makes for itself have no label.
      const pass = passes[Number(descriptor.label || NaN)];
      if (!pass) return begin(descriptor);
      const timestampWrites = descriptor.timestampWrites ?? watcher.time(pass);
      const encoder = begin({ ...descriptor, label: forms[pass.list][pass.id].name, timestampWrites });
      const end = encoder.end.bind(encoder);
      encoder.end = () => {
        end();
        watcher.after(pass);
      };
      return encoder;
    };

  drawing.encoder = () => {
    const encoder = plainEncoder();
    if (!Object.hasOwn(encoder, "beginRenderPass")) {
      encoder.beginRenderPass = watched(encoder.beginRenderPass.bind(encoder));
      encoder.beginComputePass = watched(encoder.beginComputePass.bind(encoder));
    }
    return encoder;
  };
};
