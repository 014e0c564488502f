// Every feature through the player: from a PNG's bytes to the first submit, which leaves out the driver's work.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { startBrowser } from "../test/harness.js";
import { printTable } from "./pieces.js";

const { serve, open, close } = await startBrowser();

/** @param {string} folder */
const load = async (folder) => {
  const page = await open(`<canvas width="64" height="64"></canvas>`);
  const url = serve(readFileSync(join(folder, "piece.png")), "piece.png");
  const time = await page.evaluate(async (url) => {
    const png = await (await fetch(url)).arrayBuffer();
    // Nothing is drawn, so that one piece's shaders do not take the processor from the next.
    const start = performance.now();
    const submitted = new Promise((resolve, reject) => {
      window.GPUQueue.prototype.submit = () => resolve(performance.now());
      window.pngine.load(document.querySelector("canvas"), png).catch(reject);
    });
    return (await submitted) - start;
  }, url);
  await page.close();
  return time;
};

await printTable("Browser", { Load: load });
await close();
