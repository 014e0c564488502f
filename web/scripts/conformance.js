// Compares the player with a conformance folder: `npm run conformance -- DIR [NAME...]`.
//
// DIR holds documents/NAME.sjon, frames/NAME.png, and frames.tsv with each name's block size and the share
// of blocks that may differ. Each document is played as packed by default and as minified.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { browserStill, decodePng, differingShare, pngine, startBrowser } from "../test/harness.js";
import { adapterLacks } from "../test/adapter.js";

const STILL = { width: 256, height: 192, last: 5, fps: 4 };

const [folder, ...names] = process.argv.slice(2);
if (!folder) {
  console.error("usage: npm run conformance -- DIR [NAME...]");
  process.exit(2);
}
// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
const path = (/** @type {string} */ name) => resolve(process.env.INIT_CWD ?? ".", folder, name);
const rows = readFileSync(path("frames.tsv"), "utf8").trim().split("\n").slice(1).map((line) => line.split("\t"));

const { serve, open, close } = await startBrowser();
const page = await open();
const counts = { passed: 0, failed: 0, "beyond this adapter": 0 };

/** @returns {Promise<[keyof counts, string?]>} */
const check = async (/** @type {string[]} */ [name, block, allowed]) => {
  const document = path(`documents/${name}.sjon`);
  const lacks = await adapterLacks(page, document);
  if (lacks) return ["beyond this adapter", lacks];
  const wanted = decodePng(readFileSync(path(`frames/${name}.png`)));
  const variants = [[], ["--minify"]];
  const files = await Promise.all(variants.map((flags) => pngine("pack", document, "--poster", "none", "-o", "-", ...flags)));
  for (const [i, file] of files.entries()) {
    const share = differingShare(await browserStill(page, serve(file), STILL), wanted, +block);
    if (share > +allowed) {
      return ["failed", `${(share * 100).toFixed(2)}% differ${i ? " when minified" : ""}, and ${(allowed * 100).toFixed(2)}% may`];
    }
  }
  return ["passed"];
};

for (const row of rows.filter(([name]) => !names.length || names.includes(name))) {
  const [outcome, reason] = await check(row).catch((error) => ["failed", error.message]);
  counts[outcome]++;
  if (reason) console.log(`${row[0]}: ${outcome}: ${reason}`);
}
await close();
console.log(Object.entries(counts).map(([outcome, count]) => `${count} ${outcome}`).join(", "));
process.exitCode = counts.failed || !counts.passed ? 1 : 0;
