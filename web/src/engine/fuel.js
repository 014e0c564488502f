// Rewrites a WASM module so that it counts the instructions that it runs, and traps when its fuel is spent.
//
// A browser cannot interrupt a module on the page's thread. A worker could be ended, but it would make each draw wait
// for a message, and many content security policies forbid one. So this meters as the native player's interpreter
// does: on entering a function, a loop or an arm of an `if`, the module pays for all the instructions in it.
//
// The encoding is that of the WebAssembly specification's chapter "Binary Format".

import { fail } from "../errors.js";
import { concat } from "../format/inflate.js";
import { bytes, Cursor, list, u32 } from "../format/wire.js";

/** @import { Bytes } from "../format/types.js" */

/** The name under which the module exports its fuel, as a global. */
export const FUEL_EXPORT = "pngine.fuel";

const HEADER_BYTES = 8;
const GLOBAL_SECTION = 6;
const EXPORT_SECTION = 7;
const CODE_SECTION = 10;
/** The ids of the sections that matter, in the order that they must have. */
const SECTION_ORDER = [1, 2, 3, 4, 5, GLOBAL_SECTION, EXPORT_SECTION, 8, 9, 12, CODE_SECTION, 11];

const UNREACHABLE = 0x00;
const BLOCK = 0x02;
const LOOP = 0x03;
const IF = 0x04;
const ELSE = 0x05;
const END = 0x0b;
const DROP = 0x1a;
const GLOBAL_GET = 0x23;
const GLOBAL_SET = 0x24;
const I32_CONST = 0x41;
const I32_LT_S = 0x48;
const I32_SUB = 0x6b;
const I32_SHR_U = 0x76;
const NO_RESULT = 0x40;
const MUTABLE_I32 = [0x7f, 1];
const GLOBAL_KIND = 3;

/** @type {() => never} */
const unsupported = () => fail("its WASM uses a feature that pngine does not support");

/**
 * A number below 2³¹ in five bytes, which read the same whether they are taken as signed or not.
 * @param {number} value
 */
const leb128 = (value) => [0, 7, 14, 21].map((shift) => ((value >> shift) & 127) | 128).concat(value >> 28);

/** @param {ArrayLike<number>} contents */
const withLength = (contents) => concat([leb128(contents.length), contents]);

/** @type {(code: number, first: number, last: number) => boolean} */
const within = (code, first, last) => code >= first && code <= last;

/** @param {Cursor} input */
const skipType = (input) => {
  // These two are typed references, which a second number follows.
  if (within(input.bytes[input.at], 0x63, 0x64)) unsupported();
  u32(input);
};

/** @param {Cursor} input */
const skipMemoryArgument = (input) => {
  const namesMemory = u32(input) & 0x40;
  list(u32, namesMemory ? 2 : 1)(input);
};

/** @param {Cursor} input */
const skipVectorInstruction = (input) => {
  const code = u32(input);
  // Loads and stores.
  if (code <= 11 || within(code, 84, 93)) skipMemoryArgument(input);
  // Constants and shuffles.
  if (within(code, 12, 13)) input.take(16);
  // Those that name a lane.
  if (within(code, 21, 34) || within(code, 84, 91)) input.take(1);
};

/**
 * Skips a conversion or a bulk instruction. Returns whether it takes a length, which is then on top of the stack.
 * @param {Cursor} input
 */
const skipBulkInstruction = (input) => {
  const code = u32(input);
  if (code > 17) unsupported();
  // `init` and `copy`, of a memory or of a table, have two indices.
  const isInitOrCopy = [8, 10, 12, 14].includes(code);
  if (code >= 8) list(u32, isInitOrCopy ? 2 : 1)(input);
  // The others are `memory.fill`, `table.grow` and `table.fill`.
  return isInitOrCopy || [11, 15, 17].includes(code);
};

/**
 * Skips what follows an opcode. Returns whether the instruction's work depends on a length.
 * @param {Cursor} input
 * @param {number} code
 */
const skipImmediates = (input, code) => {
  if (code === 0xfc) return skipBulkInstruction(input);
  if (code === 0xfd) skipVectorInstruction(input);
  // Exceptions, typed references, garbage collection and threads, none of which the native player has.
  else if (within(code, 0x06, 0x0a) || within(code, 0x14, 0x19) || code === 0x1f || code > 0xd2) unsupported();
  else if (within(code, BLOCK, IF)) skipType(input);
  // `select` with types.
  else if (code === 0x1c) list(skipType)(input);
  // `br_table`.
  else if (code === 0x0e) list(u32, u32(input) + 1)(input);
  // Indirect calls.
  else if (code === 0x11 || code === 0x13) list(u32, 2)(input);
  // Loads and stores.
  else if (within(code, 0x28, 0x3e)) skipMemoryArgument(input);
  // Constant floats.
  else if (within(code, 0x43, 0x44)) input.take(code === 0x43 ? 4 : 8);
  // Branches, calls, references, variables, a memory's size and constant integers.
  else if ([0x0c, 0x0d, 0x10, 0x12, 0xd0, 0xd2].includes(code) || within(code, 0x20, 0x42)) u32(input);
  return false;
};

/**
 * A function's body, with charges added.
 * @param {Bytes} body
 * @param {number} firstGlobal The index of the fuel. The next global is for a moment's use.
 */
const meterFunction = (body, firstGlobal) => {
  const [fuel, scratch] = [leb128(firstGlobal), leb128(firstGlobal + 1)];
  /** @param {number[]} amount Instructions that leave the cost on the stack. */
  const charge = (amount) =>
    [
      [GLOBAL_GET, ...fuel, ...amount, I32_SUB, GLOBAL_SET, ...fuel],
      [GLOBAL_GET, ...fuel, I32_CONST, 0, I32_LT_S, IF, NO_RESULT, UNREACHABLE, END],
    ].flat();
  /** A unit for each 64 bytes or elements. It leaves the length on the stack. */
  const lengthCharge = [GLOBAL_SET, ...scratch, GLOBAL_GET, ...scratch].concat(
    charge([GLOBAL_GET, ...scratch, I32_CONST, 6, I32_SHR_U]),
  );

  const input = new Cursor(body);
  for (let locals = u32(input); locals > 0; locals--) {
    u32(input);
    skipType(input);
  }

  /** @type {{ at: number, cost: number, code?: number[] }[]} Where to insert a charge: `code`, or else `cost`. */
  const charges = [];
  /** @type {typeof charges} The charge that pays for each block that is open. */
  const open = [];
  const openCharge = () => {
    const added = { at: input.at, cost: 1 };
    charges.push(added);
    open.push(added);
  };
  openCharge();
  while (open.length > 0) {
    const { at } = input;
    const code = input.byte();
    const current = open[open.length - 1];
    if (skipImmediates(input, code)) charges.push({ at, cost: 0, code: lengthCharge });
    if (code > END && code !== DROP) current.cost++;
    if (code === BLOCK) open.push(current);
    if (code === ELSE || code === END) open.pop();
    if (code === LOOP || code === IF || code === ELSE) openCharge();
  }

  const pieces = charges.flatMap(({ at, cost, code }, i) => [
    code ?? charge([I32_CONST, ...leb128(cost)]),
    body.subarray(at, charges[i + 1]?.at),
  ]);
  return concat([body.subarray(0, charges[0].at), ...pieces]);
};

/**
 * Compiles a module that starts with that much fuel, and exports it as `FUEL_EXPORT`. It is negative once spent.
 * @param {Bytes} file
 * @param {number} fuel
 */
export const withFuel = (file, fuel) => {
  // A valid module cannot name the globals that are added here, unless it moves them by importing one.
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(file));
  if (imports.some(({ kind }) => kind === "global")) unsupported();

  /** @type {Map<number, Bytes>} */
  const sections = new Map();
  for (const input = new Cursor(file.subarray(HEADER_BYTES)); !input.isDone;) sections.set(input.byte(), bytes(input));
  /** @param {number} id A section that is a list, and is empty if it is absent. */
  const read = (id) => new Cursor(sections.get(id) ?? Uint8Array.of(0));
  /** @type {(id: number, items: number[][]) => number} Returns the index of the first item. */
  const append = (id, items) => {
    const input = read(id);
    const count = u32(input);
    sections.set(id, concat([leb128(count + items.length), input.bytes.subarray(input.at), ...items]));
    return count;
  };

  const global = [...MUTABLE_I32, I32_CONST, ...leb128(fuel), END];
  const index = append(GLOBAL_SECTION, [global, global]);
  append(EXPORT_SECTION, [[...withLength(new TextEncoder().encode(FUEL_EXPORT)), GLOBAL_KIND, ...leb128(index)]]);
  const bodies = list(bytes)(read(CODE_SECTION)).map((body) => withLength(meterFunction(body, index)));
  sections.set(CODE_SECTION, concat([leb128(bodies.length), ...bodies]));

  const pieces = SECTION_ORDER.flatMap((id) => {
    const contents = sections.get(id);
    return contents ? [[id], withLength(contents)] : [];
  });
  return new WebAssembly.Module(concat([file.subarray(0, HEADER_BYTES), ...pieces]));
};
