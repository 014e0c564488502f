// Gives the samples of a program's tracks at any time, as the crate's src/engine/tracks.rs and soundtrack.rs do.

import { fail } from "../errors.js";
import { TRACKS } from "../format/constants.js";
import { canPlay, RATE, stretchFrom } from "./clocks.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import * as Schema from "../format/schema.js" */

/** The speaker of each channel, for one channel and up, as in the crate's src/sound/downmix.rs. */
const LAYOUTS = ["M", "LR", "LRC", "LRlr", "LRClr", "LRC-lr", "LRC-Clr", "LRC-lrlr"];
const HALF = Math.SQRT1_2;
/** @type {Record<string, number[]>} What each speaker gives to the left and to the right. */
const WEIGHTS = { M: [1, 1], L: [1, 0], R: [0, 1], C: [HALF, HALF], l: [HALF, 0], r: [0, HALF], "-": [0, 0] };

/** @typedef {{ channels: Float32Array[], start: number }} Decoded `start` is where the track's first sample is. */

/**
 * @param {Schema.Track} track
 * @param {Schema.Bytes} file
 * @returns {Promise<Decoded>}
 */
const decodeFile = async ({ samples, tail }, file) => {
  // Only an MP3 or AAC has an ID3 tag, the compiler's own. Firefox would take it as the mark of an MP3.
  const isTagged = String.fromCharCode(...file.subarray(0, 3)) === "ID3";
  const decoding = new OfflineAudioContext(1, 1, RATE).decodeAudioData(file.slice(isTagged ? 10 + file[9] : 0).buffer);
  const buffer = await decoding;
  const channels = Array.from({ length: buffer.numberOfChannels }, (_, index) => buffer.getChannelData(index));
  // Decoders drop different amounts from the start of those, but none from the end.
  return { channels, start: isTagged ? buffer.length - tail - samples : 0 };
};

/** @type {(track: Schema.Track, first: number) => number} The least number that stands for that sample of the clock. */
const reduce = ({ samples, loop }, first) => (first >= 0 && loop ? first % samples : Math.min(first, samples));

export class Tracks {
  #forms;
  #blobs;
  /** @type {Promise<unknown> | undefined} */
  #decoding;
  /** @type {(Decoded | undefined)[]} */
  #decoded = [];
  /** @type {WeakMap<Scene["partBuffers"], Map<string, { samples: GPUBuffer, first: GPUBuffer, group?: GPUBindGroup }>>} */
  #buffers = new WeakMap();

  /**
   * @param {Schema.Forms} forms
   * @param {Schema.Bytes[]} blobs
   */
  constructor(forms, blobs) {
    if (forms.tracks.length > TRACKS) fail(`the program passes the limit of ${TRACKS} sounds`);
    this.#forms = forms;
    this.#blobs = blobs;
  }

  /** Starts to decode the files, unless that has begun. Resolves once each has been decoded, or has failed. */
  decode() {
    // What arrives after a release goes into a list that has been dropped.
    const decoded = this.#decoded;
    /** @type {(track: Schema.Track, id: number) => Promise<void>} */
    const decodeOne = async (track, id) => {
      if (track.file === undefined || !canPlay(track)) return;
      try {
        decoded[id] = await decodeFile(track, this.#blobs[track.file]);
      } catch {
        console.warn("pngine: this browser cannot decode a sound file of the piece, so that plays as silence");
      }
    };
    return (this.#decoding ??= Promise.all(this.#forms.tracks.map(decodeOne)));
  }

  /** Frees the decoded samples, which take about 20 MB a minute. */
  release() {
    this.#decoded = [];
    this.#decoding = undefined;
  }

  /**
   * Interleaved stereo samples, from the clock's sample `first` on.
   * @param {number} id Of a track that has a file.
   * @param {number} first
   * @param {number} count
   */
  #read(id, first, count) {
    const [track, samples] = [this.#forms.tracks[id], new Float32Array(count * 2)];
    const { channels = [], start = 0 } = this.#decoded[id] ?? {};
    channels.forEach((channel, index) => {
      const [left, right] = WEIGHTS[LAYOUTS[channels.length - 1]?.[index] ?? "-"];
      for (let i = Math.max(-first, 0); i < count; i++) {
        const at = reduce(track, first + i);
        const sample = (at < track.samples && channel[start + at]) || 0;
        samples[i * 2] += sample * left;
        samples[i * 2 + 1] += sample * right;
      }
    });
    return samples;
  }

  /**
   * Gives a buffer that holds `count` samples from `first` on, for the commands that follow in `encoder`.
   * Between two submits, calls with one `count` must have one `first`.
   * @param {Scene} scene
   * @param {GPUCommandEncoder} encoder
   * @param {number} id
   * @param {number} first
   * @param {number} count A multiple of 64.
   */
  fill(scene, encoder, id, first, count) {
    const [{ device }, track] = [scene, this.#forms.tracks[id]];
    const own = this.#buffersFor(scene, id, count);
    if (track.pipeline === undefined) {
      device.queue.writeBuffer(own.samples, 0, this.#read(id, first, count));
    } else {
      device.queue.writeBuffer(own.first, 0, Int32Array.of(reduce(track, Math.max(first, -count))));
      const pass = encoder.beginComputePass();
      pass.setPipeline(scene.computePipelines[track.pipeline]);
      pass.setBindGroup(0, own.group);
      pass.dispatchWorkgroups(count / 64);
      pass.end();
    }
    return own.samples;
  }

  /**
   * @param {Scene} scene
   * @param {number} id
   * @param {number} count
   */
  #buffersFor({ device, computePipelines, partBuffers }, id, count) {
    const [known, key] = [this.#buffers.get(partBuffers) ?? new Map(), `${id} ${count}`];
    this.#buffers.set(partBuffers, known);
    if (!known.has(key)) {
      const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
      const samples = device.createBuffer({ size: count * 8, usage: STORAGE | COPY_SRC | COPY_DST });
      const first = device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST });
      partBuffers.push(samples, first);
      const { pipeline } = this.#forms.tracks[id];
      const layout = pipeline === undefined ? undefined : computePipelines[pipeline].getBindGroupLayout(0);
      const entries = [samples, first].map((buffer, binding) => ({ binding, resource: { buffer } }));
      known.set(key, { samples, first, group: layout && device.createBindGroup({ layout, entries }) });
    }
    return known.get(key);
  }

  /**
   * @param {Scene} scene
   * @param {number} id Of a track that has a pipeline.
   * @param {number} first
   * @param {number} count
   */
  async #synthesise(scene, id, first, count) {
    const { device } = scene;
    const readback = device.createBuffer({ size: count * 8, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.fill(scene, encoder, id, first, count), 0, readback, 0, count * 8);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const samples = new Float32Array(readback.getMappedRange()).slice();
    readback.destroy();
    return samples;
  }

  /**
   * One track's part in the mix, which is delayed, cut off and looped as the timelines around it are.
   * @param {Scene} scene
   * @param {number} id
   * @param {number} first
   * @param {number} count
   */
  async #heard(scene, id, first, count) {
    const track = this.#forms.tracks[id];
    /** @type {Map<number, Float32Array>} Each time round a short loop starts at the same sample. */
    const made = new Map();
    /** @param {number} own */
    const make = (own) =>
      track.pipeline === undefined ? this.#read(id, own, count) : this.#synthesise(scene, id, own, count);
    const heard = new Float32Array(count * 2);
    for (let at = 0; at < count;) {
      const stretch = stretchFrom(this.#forms, track, first + at);
      const length = Math.min(stretch.length, count - at);
      if (stretch.first !== undefined) {
        // Few blocks have more than one stretch to make.
        // oxlint-disable-next-line no-await-in-loop
        const samples = made.get(stretch.first) ?? (await make(stretch.first));
        made.set(stretch.first, samples);
        heard.set(samples.subarray(0, length * 2), at * 2);
      }
      at += length;
    }
    return heard;
  }

  /**
   * All tracks together, as they are heard from the clock's sample `first` on. A file is silent until it is decoded.
   * @param {Scene} scene
   * @param {number} first
   * @param {number} count A multiple of 64.
   */
  async mix(scene, first, count) {
    const { tracks } = this.#forms;
    const all = await Promise.all(tracks.map((_, id) => this.#heard(scene, id, first, count)));
    const buffer = new AudioBuffer({ length: count, numberOfChannels: 2, sampleRate: RATE });
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let i = 0; i < count; i++) {
        const sum = all.reduce((total, samples, id) => total + samples[i * 2 + side] * tracks[id].volume, 0);
        // The pipeline is untrusted, and may write anything.
        channel[i] = Math.min(Math.max(sum, -1), 1) || 0;
      }
    }
    return buffer;
  }
}
