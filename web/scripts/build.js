// Builds dist/pngine.js, unless it is current. With `--check`, fails instead of building.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";
import { minify } from "terser";

import { domprops } from "../node_modules/terser/tools/domprops.js";
import { fill, isFilledBy, placeholder, template } from "./names.js";

const MOST_GZIPPED = 8192;
/** The deflated size to search for: less gzip's 18 bytes, and a margin, since implementations differ. */
const GOAL = MOST_GZIPPED - 18 - 32;
/** Under a millisecond each. With none, the module works but is too large. */
const TRIALS = Number(process.env.TRIALS ?? 60_000);

/** Properties of the player's own whose names the DOM or WebGPU also use, though never on the same object. */
const OWN = new Set(
  (
    "actions before bundles bytes commands data element file frames group groups id image images init name once order " +
    "payload run update upload value views args instance settings indexFormat viewport queryIndex"
  ).split(" "),
);

const path = (/** @type {string} */ name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (/** @type {string} */ name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");

/** The members that a file of type declarations declares. */
const members = (/** @type {string} */ name) =>
  [
    ...read(name)
      .replace(/\/\*[^]*?\*\//g, "")
      .matchAll(/^\s*(?:readonly )?(\w+)\??[:(]/gm),
  ].map(([, member]) => member);

/** Every property is renamed but these. */
const reserved = [
  ...domprops,
  ...members("node_modules/@webgpu/types/dist/index.d.ts"),
  ...members("pngine.d.ts"),
  "resizeWidth",
  "resizeHeight",
  "premultiplyAlpha",
  "env",
  "memory",
  "initial",
  "gen",
  "m",
  "observedAttributes",
  "connectedCallback",
  "disconnectedCallback",
  "attributeChangedCallback",
].filter((name) => !OWN.has(name));

const bundle = await build({
  entryPoints: [path("src/index.js")],
  bundle: true,
  format: "esm",
  minifySyntax: true,
  write: false,
});
const minified = await minify(bundle.outputFiles[0].text, {
  module: true,
  ecma: 2020,
  compress: { passes: 3, pure_getters: true, unsafe_arrows: true, sequences: false },
  mangle: { properties: { builtins: true, reserved, nth_identifier: { get: placeholder } } },
  format: { shorthand: false, wrap_func_args: false },
});

const holed = template(minified.code);
let code = read("dist/pngine.js");
const isCurrent = isFilledBy(holed, code),
  isCheck = process.argv.includes("--check");
const size = () => gzipSync(code, { level: 9 }).length;
if (!isCheck && (!isCurrent || size() > MOST_GZIPPED))
  writeFileSync(path("dist/pngine.js"), (code = fill(holed, GOAL, TRIALS)));
console.log(`dist/pngine.js: ${Buffer.byteLength(code)} bytes, ${size()} gzipped, of ${MOST_GZIPPED} allowed`);

const problems = [
  isCheck && !isCurrent && "it is stale; run `npm run build`",
  size() > MOST_GZIPPED && "it is too large",
  (/<\/script|<!--|\r/i.test(code) || code.includes("\0")) &&
    "it cannot stand in the script element of an exported page",
].filter(Boolean);
for (const problem of problems) console.error(`dist/pngine.js: ${problem}`);
process.exitCode = problems.length ? 1 : 0;
