// Load to first frame: the player against hand-written WebGPU for the same scene.
//
// The clock runs in a fresh document, until the GPU has finished the first submit. It starts either at the
// request for the module, so that the player also pays for its own download and for a second request, or
// once the module and the PNG's bytes are in hand. The two sides take turns, and must give the same
// picture. RUNS sets how many times each loads.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { decodePng, differingShare, pngine, repository, startBrowser } from "../test/harness.js";
import { litCube, main, triangle } from "./by-hand.js";
import { median } from "./pieces.js";

const RUNS = Number(process.env.RUNS ?? 15);
const SCENES = { triangle, "lit-cube": litCube };

const { browser, serve, close } = await startBrowser();
const blank = serve(`<!doctype html><canvas width="512" height="512"></canvas>`, "blank.html");
const page = await browser.newPage();

/**
 * Imports a module, and calls its `load`. Returns the milliseconds, and the picture.
 * @param {boolean} isInHand
 * @param {string} module
 * @param {string} [png]
 */
const measure = async (isInHand, module, png) => {
  await page.goto(blank);
  const [time, picture] = await page.evaluate(
    async (isInHand, module, png) => {
      if (isInHand) {
        await import(module);
        png &&= await (await fetch(png)).arrayBuffer();
      }
      // Let the new page settle.
      await new Promise((resolve) => setTimeout(resolve, 100));
      const canvas = document.querySelector("canvas"),
        { prototype } = window.GPUQueue,
        { submit } = prototype;
      const drawn = new Promise((resolve) => {
        prototype.submit = function (commands) {
          submit.call(this, commands);
          resolve(this.onSubmittedWorkDone());
        };
      });
      const start = performance.now();
      await (await import(module)).load(canvas, png);
      await drawn;
      return [performance.now() - start, canvas.toDataURL()];
    },
    isInHand,
    module,
    png,
  );
  return { time, picture: decodePng(Buffer.from(picture.split(",")[1], "base64")) };
};

const rows = {};
for (const [name, scene] of Object.entries(SCENES)) {
  const document = repository(`fixtures/${name}.sjon`);
  const code = readFileSync(document, "utf8").split('"""')[1];
  const byHand = serve(
    `export const load = (canvas) => (${main})(canvas, ${JSON.stringify(code)}, ${scene});`,
    `${name}.js`,
  );
  const png = serve(await pngine("pack", document, "-o", "-"));
  const cases = [true, false].flatMap((isInHand) => [
    [isInHand, byHand],
    [isInHand, "/pngine.js", png],
  ]);
  const times = cases.map(() => []);
  // The first turn warms the browser up, and is not counted.
  const [wanted, found] = [await measure(...cases[0]), await measure(...cases[1])];
  assert.ok(differingShare(wanted.picture, found.picture) < 0.001, `${name}: the pictures differ`);
  for (let run = 0; run < RUNS; run++) {
    // The order alternates, since each load also pays a little for the end of the one before.
    const order = run % 2 ? [3, 2, 1, 0] : [2, 3, 0, 1];
    for (const i of order) times[i].push((await measure(...cases[i])).time);
  }
  for (const [i, start] of ["bytes in hand", "the first request"].entries()) {
    const [hand, player] = times.slice(i * 2, i * 2 + 2).map(median);
    rows[`${name}, from ${start}`] = {
      "by hand, ms": +hand.toFixed(1),
      "player, ms": +player.toFixed(1),
      ratio: +(player / hand).toFixed(2),
    };
  }
}
console.log(`Load to first frame at 512x512, median of ${RUNS}, in ${await browser.version()} on SwiftShader`);
console.table(rows);
await close();
