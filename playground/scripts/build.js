// Builds the site: `node scripts/build.js PNGINE COMPILER.wasm FOLDER`. `make playground` runs it.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import { stringifyPiece } from "../src/piece.js";
import { listExamples, listStarters } from "./examples.js";

const THUMBNAIL = ["render", "-s", "256x144"];

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

if (process.argv.length !== 5) {
  console.error("usage: node scripts/build.js PNGINE COMPILER.wasm FOLDER");
  process.exit(2);
}
const [pngine, wasm, site] = process.argv.slice(2).map((path) => resolve(path));
const [examples, starters] = [listExamples(), listStarters()];

mkdirSync(join(site, "examples"), { recursive: true });
for (const { name, piece } of [...examples, ...starters]) {
  writeFileSync(join(site, `examples/${name}.json`), stringifyPiece(piece));
}
for (const { name, path } of examples) {
  /** @param {...string} args */
  const run = (...args) => execFileSync(pngine, [...args, path, "-o", "-"], { maxBuffer: 1 << 28, stdio: "pipe" });
  writeFileSync(join(site, `examples/${name}.png`), run("pack", "--poster", "none"));
  // Drawing is the slow part of the build, so a thumbnail is kept until its document changes.
  const thumbnail = join(site, `examples/${name}-thumbnail.png`);
  if (!existsSync(thumbnail) || statSync(thumbnail).mtimeMs < statSync(path).mtimeMs) {
    // Two seconds in, a simulation has got going.
    writeFileSync(thumbnail, run(...THUMBNAIL, "-t", "2"));
  }
}

// The names of the bundle's parts change with their contents, so earlier ones would pile up.
for (const name of readdirSync(site).filter((file) => /^(app|chunk|inside)-\w+\.js$/.test(file)))
  rmSync(join(site, name));
const listed = (pieces) => pieces.map(({ name, title, summary }) => ({ name, title, summary }));
await build({
  entryPoints: ["main.js", "worker.js", "style.css"].map((name) => here(`src/${name}`)),
  outdir: site,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  loader: { ".wgsl": "text" },
  define: { BUILT: JSON.stringify({ examples: listed(examples), starters: listed(starters) }) },
});
cpSync(here("src/index.html"), join(site, "index.html"));
cpSync(here("../web/dist"), join(site, "player"), { recursive: true });
cpSync(wasm, join(site, "compiler.wasm"));

const code = readdirSync(site, { recursive: true }).filter((name) => /\.(html|css|js|wasm)$/.test(name));
const gzipped = code.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
console.log(`wrote ${site}, whose code is ${Math.round(gzipped / 1000)} KB gzipped; serve it with any web server`);
