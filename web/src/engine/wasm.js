// Runs a program's WASM modules, all within one allowance of fuel and of memory.

import { budget, fail } from "../errors.js";
import { WASM_DRAW_FUEL, WASM_INSTANCES, WASM_LOAD_FUEL, WASM_MEMORY } from "../format/constants.js";
import { FUEL_EXPORT, withFuel } from "./fuel.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Bytes } from "../format/types.js" */

/** @typedef {{ members: Record<string, any>, paidBytes: number }} Instance `members` has its imports and exports. */

/** The native player counts fuel a little differently, and what it plays must not be refused here. */
const FUEL_MARGIN = 2;

/** @type {() => never} */
const outOfFuel = () => fail("its WASM passes the limit on fuel");

export class Wasm {
  #blobs;
  #fuel = WASM_LOAD_FUEL * FUEL_MARGIN;
  #spendMemory = budget(WASM_MEMORY, "bytes of WASM memory");
  #spendInstances = budget(WASM_INSTANCES, "WASM instances");
  /** @type {Map<unknown, Instance>} */
  #instances = new Map();

  /** @param {Bytes[]} blobs */
  constructor(blobs) {
    this.#blobs = blobs;
  }

  /** Starts a draw with a full tank. */
  refuel() {
    this.#fuel = WASM_DRAW_FUEL * FUEL_MARGIN;
  }

  /**
   * The result of a `wasm-data`.
   * @param {Schema.WasmData} form
   */
  data(form) {
    return this.#result(this.#instance(form.file, form), form, []);
  }

  /**
   * The result of a `wasm-call`.
   * @param {Schema.WasmCall} form
   * @param {number[]} args
   */
  call(form, args) {
    return this.#result(this.#instance(form.file, `${form.file} ${form.instance}`), form, args);
  }

  /**
   * The contents of a buffer with `:file`.
   * @param {number} file
   * @param {Schema.Buffer} form
   */
  generate(file, form) {
    const instance = this.#instance(file, form);
    if (instance.members.gen) this.#run(instance, "gen", []);
    return this.#read(instance, "m", form.start, form.size);
  }

  /**
   * @param {number} file
   * @param {unknown} owner Uses with the same owner share an instance.
   */
  #instance(file, owner) {
    let instance = this.#instances.get(owner);
    if (!instance) {
      this.#spendInstances(1);
      this.#spendMemory(this.#blobs[file].length);
      const env = { memory: new WebAssembly.Memory({ initial: 1 }), abort: () => fail("its WASM called `abort`") };
      const { exports } = new WebAssembly.Instance(withFuel(this.#blobs[file], this.#fuel), { env });
      instance = { members: { ...env, ...exports }, paidBytes: 0 };
      // Its start function may have used some.
      this.#fuel = instance.members[FUEL_EXPORT].value;
      this.#instances.set(owner, instance);
    }
    return instance;
  }

  /**
   * @param {Instance} instance
   * @param {{ func: string, returns: number }} form
   * @param {number[]} args
   */
  #result(instance, { func, returns }, args) {
    return this.#read(instance, "memory", this.#run(instance, func, args) >>> 0, returns);
  }

  /**
   * @param {Instance} instance
   * @param {string} func
   * @param {number[]} args
   * @returns {number}
   */
  #run({ members }, func, args) {
    const tank = members[FUEL_EXPORT];
    tank.value = this.#fuel;
    try {
      return members[func](...args);
    } catch (error) {
      if (tank.value < 0) outOfFuel();
      throw error;
    } finally {
      this.#fuel = tank.value;
    }
  }

  /**
   * @param {Instance} instance
   * @param {string} memory
   * @param {number} address
   * @param {number} length
   */
  #read(instance, memory, address, length) {
    /** @type {ArrayBuffer} */
    const buffer = instance.members[memory].buffer;
    // A browser cannot be told to refuse growth, so it is paid for afterwards.
    this.#spendMemory(buffer.byteLength - instance.paidBytes);
    instance.paidBytes = buffer.byteLength;
    return new Uint8Array(buffer, address, length);
  }
}
