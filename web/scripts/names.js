// Chooses the short names in a minified module so that it deflates well.
//
// A minifier picks names for their length. Picking them so that like code reads alike, by trial against
// deflate itself, saves another 3%: the room that the player has to spare.

import { deflateRawSync } from "node:zlib";

import { parse } from "acorn";
import { analyze } from "eslint-scope";

const LETTERS = [..."etrnaiosuldcmfpghbxvywSCPBAMOIFTLDEWGURkqVzjHNQXYZJK_$"];
const NAMES = [...LETTERS, ...LETTERS.flatMap((letter) => [`${letter}e`, `${letter}t`])];
/** Properties that mean something to the browser, or to a WASM module. */
const NOT_PROPERTIES = new Set(["m", "at"]);

/** What the minifier is to call the `n`th property that may be renamed. */
export const placeholder = (/** @type {number} */ n) => `$property${n}$`;

/**
 * A variable or a property.
 * @typedef {{ name?: string, isProperty?: boolean, uses: number, clashes: Set<Named> }} Named
 */

/**
 * Code with holes for names: each part is some text, and then a name.
 * @typedef {{ parts: [string, Named][], end: string, all: Named[] }} Template
 */

/**
 * @param {string} code A module with no shorthand properties, whose exports are all `local as exported`.
 * @returns {Template}
 */
export const template = (code) => {
  /** @type {Map<number, [end: number, Named]>} By where each starts. */
  const holes = new Map();
  /** @type {Map<unknown, Named>} */
  const all = new Map();
  const named = (/** @type {unknown} */ key) => all.get(key) ?? all.set(key, { uses: 0, clashes: new Set() }).get(key);
  const clash = (/** @type {Named} */ a, /** @type {Named} */ b) => a !== b && a.clashes.add(b) && b.clashes.add(a);

  for (const { 0: text, index } of code.matchAll(/\$property\d+\$/g)) {
    holes.set(index, [index + text.length, Object.assign(named(text), { isProperty: true })]);
  }
  for (const a of all.values()) for (const b of all.values()) clash(a, b);

  const options = { ecmaVersion: 2022, sourceType: "module", ranges: true };
  const declaredIn = (scope) => scope.variables.filter((variable) => variable.defs.length);
  for (const variable of analyze(parse(code, options), options).scopes.flatMap(declaredIn)) {
    for (const node of [...variable.identifiers, ...variable.references.map((use) => use.identifier)]) {
      holes.set(node.start, [node.end, named(variable)]);
    }
    // It clashes with whatever is declared beside it, or between it and a use.
    for (let scope of [variable.scope, ...variable.references.map((use) => use.from)]) {
      for (; scope !== variable.scope.upper; scope = scope.upper) {
        declaredIn(scope).forEach((other) => clash(named(variable), named(other)));
      }
    }
  }

  let done = 0;
  const parts = [...holes]
    .sort(([a], [b]) => a - b)
    .map(([start, [end, hole]]) => {
      const text = code.slice(done, start);
      done = end;
      hole.uses++;
      return [text, hole];
    });
  return { parts, end: code.slice(done), all: [...all.values()] };
};

const print = (/** @type {Template} */ { parts, end }) =>
  parts.reduce((code, [text, { name }]) => code + text + name, "") + end;

const isAllowed = (/** @type {Named} */ { name, isProperty, clashes }) =>
  !(isProperty && NOT_PROPERTIES.has(name)) && [...clashes].every((other) => other.name !== name);

/** Whether `code` is the template with some sound choice of names. */
export const isFilledBy = (/** @type {Template} */ holed, /** @type {string} */ code) => {
  let at = 0;
  for (const [text, hole] of holed.parts) {
    hole.name = /^[\w$]*/.exec(code.slice((at += text.length), at + 3))[0];
    at += hole.name.length;
  }
  return print(holed) === code && holed.all.every(isAllowed);
};

/**
 * The template with the best names found. The search ends once they deflate to `goal` bytes.
 * @param {Template} holed
 * @param {number} goal
 * @param {number} trials The most changes to try.
 */
export const fill = (holed, goal, trials) => {
  const { parts, all } = holed;
  for (const hole of all) hole.name = undefined;
  // Busy names that clash with few others go first, so that small functions all get the same parameters.
  for (const hole of all.toSorted((a, b) => b.uses / (b.clashes.size + 1) - a.uses / (a.clashes.size + 1))) {
    NAMES.find((name) => isAllowed(Object.assign(hole, { name })));
  }

  let seed = 1;
  const pick = (/** @type {any[]} */ items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  const size = () => deflateRawSync(print(holed), { level: 9 }).length;
  let best = size();
  while (trials && best > goal) {
    const hole = pick(all),
      from = hole.name,
      to = trials % 4 ? pick(parts)[1].name : pick(LETTERS);
    if (from === to) continue;
    trials--;
    // Swapping two names throughout a chain of clashes leaves no clash unsettled.
    const chain = new Set([hole]);
    for (const link of chain) for (const other of link.clashes) if ([from, to].includes(other.name)) chain.add(other);
    const swap = () => chain.forEach((link) => (link.name = link.name === from ? to : from));
    swap();
    const tried = [...chain].every(isAllowed) ? size() : Infinity;
    if (tried <= best) best = tried;
    else swap();
  }
  return print(holed);
};
