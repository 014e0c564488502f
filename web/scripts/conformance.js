// Compares the player with a conformance folder: `npm run conformance -- DIR [NAME...]`.
//
// DIR holds documents/NAME.sjon, frames/NAME.png, and frames.tsv with each name's block size and the share
// of blocks that may differ. Each document is played as packed by default and as minified.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { adapterLacks, renderOnSameDriver } from "../test/adapter.js";
import { browserStill, decodePng, differingShare, pngine, startBrowser } from "../test/harness.js";

const STILL = { width: 256, height: 192, last: 5, fps: 4 };

/** `EVERY=4` takes every fourth document. */
const EVERY = Number(process.env.EVERY ?? 1);

const [folder, ...names] = process.argv.slice(2);
if (!folder) {
  console.error("usage: npm run conformance -- DIR [NAME...]");
  process.exit(2);
}
// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
const path = (/** @type {string} */ name) => resolve(process.env.INIT_CWD ?? ".", folder, name);
const rows = readFileSync(path("frames.tsv"), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"));

const { serve, open, close } = await startBrowser();
const page = await open();
const percent = (/** @type {number} */ share) => `${(share * 100).toFixed(2)}%`;

/** Packs a document in both ways. */
const pack = (/** @type {string} */ name) =>
  Promise.all(
    [[], ["--minify"]].map((flags) =>
      pngine("pack", path(`documents/${name}.sjon`), "--poster", "none", "-o", "-", ...flags),
    ),
  );

/** @returns {Promise<[outcome: keyof counts, reason?: string]>} */
const check = async (/** @type {string[]} */ [name, block, allowed], /** @type {Promise<Buffer[]>} */ files) => {
  const lacks = await adapterLacks(page, path(`documents/${name}.sjon`));
  if (lacks) return ["beyond this adapter", lacks];
  const wanted = decodePng(readFileSync(path(`frames/${name}.png`)));
  let result = ["passed"];
  for (const [i, file] of (await files).entries()) {
    const picture = await browserStill(page, serve(file), STILL);
    const share = differingShare(picture, wanted, +block);
    if (share <= +allowed) continue;
    // The reference comes from another driver. The native player on this one shows whose difference it is.
    const reason = `${percent(share)} differ${i ? " when minified" : ""}, and ${percent(allowed)} may`;
    const native = differingShare(picture, await renderOnSameDriver(page, file, STILL), +block);
    if (native > +allowed) return ["failed", reason];
    result = ["off by the driver", `${reason}; ${percent(native)} differ from the native player on this driver`];
  }
  return result;
};

const counts = { passed: 0, failed: 0, "off by the driver": 0, "beyond this adapter": 0 };
const chosen = rows.filter(([name]) => !names.length || names.includes(name)).filter((_, index) => index % EVERY === 0);
// Documents are packed one after another, ahead of the browser.
let packing = Promise.resolve();
const packed = chosen.map(([name]) => {
  const files = packing.then(() => pack(name));
  packing = files.catch(() => {});
  return files;
});
for (const [i, row] of chosen.entries()) {
  const [outcome, reason] = await check(row, packed[i]).catch((error) => ["failed", error.message]);
  counts[outcome]++;
  if (reason) console.log(`${row[0]}: ${outcome}: ${reason}`);
}
await close();
console.log(
  Object.entries(counts)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(", "),
);
process.exitCode = counts.failed || !chosen.length ? 1 : 0;
