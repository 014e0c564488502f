// Looking inside: the list of passes, any of them on screen, and the numbers under the pointer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { buildSync } from "esbuild";

import { decodePng, differingShare, pixel, pngine, repository } from "../../web/test/harness.js";
import { flat, link, linkTo, session, visit } from "./support.js";

const fragment = (color) => `:code "@fragment fn fs() -> @location(0) vec4f { return ${color}; }"`;

const PIECE = `(pass-graph
(pass :name bright :format rgba16float ${fragment("vec4f(3, -2, 0.5, 1)")})
(pass :name broken :format rgba16float ${fragment("vec4f(1 / pngine.progress)")})
(pass :name main ${fragment("vec4f(0, 0, 1, 1)")}))`;

const pointAtPicture = async ({ page }) => {
  const { x, y } = await (await page.$("#stage")).boundingBox();
  await page.mouse.move(x + 10, y + 10);
};

describe("looking inside", () => {
  it("times the passes, shows one, reads its numbers, and leaves the poster alone", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", PIECE) });
    await tab.sees([0, 0, 255]);
    const isFetched = () => performance.getEntriesByType("resource").some(({ name }) => name.includes("/inside-"));
    assert.equal(await tab.page.evaluate(isFetched), false);
    await tab.page.click("#pause");
    const stageHeight = () => tab.page.$eval("#stage", ({ clientHeight }) => clientHeight);
    const before = await stageHeight();
    await tab.page.click("#look");
    await tab.shows("#passes", "ms");
    assert.equal(await stageHeight(), before);
    assert.match(await tab.read("#passes"), /^bright\s+[\d.]+ ms\s+broken\s+[\d.]+ ms\s+main\s+[\d.]+ ms$/);
    await pointAtPicture(tab);
    await tab.shows("#readout", ": 0  0  1  1");

    await tab.press("bright");
    await tab.sees([255, 0, 128]);
    await pointAtPicture(tab);
    await tab.shows("#readout", ": 3  -2  0.5  1");
    // In some browsers, a first edit brings a notice that would cover the list.
    await tab.page.$eval("#notices", ({ style }) => (style.display = "none"));
    await tab.replace("3, -2", "0, 7");
    await tab.sees([0, 255, 128]);
    await tab.press("broken");
    await tab.sees([255, 0, 255]);
    assert.deepEqual(pixel(decodePng(readFileSync(await tab.download("PNG", "a.png")))), [0, 0, 255, 255]);

    await tab.page.click("#look");
    await tab.sees([0, 0, 255]);
    assert.equal(await tab.page.$eval("#inside", ({ hidden }) => hidden), true);
  });

  it("leaves out the passes of a default that has been replaced", async (test) => {
    const files = [
      ["a.sjon", `(input :name clip) (piece :name look :file "effect.sjon" (feed :from clip))`],
      ["effect.sjon", flat("textureLoad(footage, vec2(0), 0).rgb", `(input :name footage :file "unseen.sjon")`)],
      ["unseen.sjon", flat("1, 0, 0")],
    ];
    const tab = await visit(test, { url: link(JSON.stringify(files)) });
    await tab.page.click("#look");
    await tab.shows("#passes", "look.main");
    assert.doesNotMatch(await tab.read("#passes"), /footage/);
  });
});

describe("an observer shows every pass, and changes nothing that is drawn by", () => {
  const entryPoints = [repository("playground/src/inside/observer.js")];
  const options = { bundle: true, format: "esm", write: false, loader: { ".wgsl": "text" } };
  const module = session.serve(buildSync({ entryPoints, ...options }).outputFiles[0].text, "observer.js");

  /** Draws a piece alone and then observed, with each of its passes chosen in turn. It runs in the page. */
  const drawTwice = async (url, module) => {
    const { Observer } = await import(module);
    const canvases = [0, 1, 2].map(() => Object.assign(document.createElement("canvas"), { width: 64, height: 64 }));
    const faults = [];
    const onerror = ({ message }) => faults.push(message);
    const players = await Promise.all([0, 1].map((at) => window.pngine.load(canvases[at], url, { onerror })));
    const observer = Object.assign(new Observer(players[1].program, canvases[2]), { pointer: [0.5, 0.5] });
    const [probed, pictures] = [[], []];
    for (const [draw, pass] of [undefined, ...observer.passes].entries()) {
      observer.chosen = pass;
      const found = new Promise((resolve) => (observer.onfindings = resolve));
      for (const [at, player] of players.entries()) {
        await player.draw(draw / 10);
        pictures[at] = canvases[at].toDataURL();
      }
      if (faults.length > 0) break;
      if ((await found).texel && pass) probed.push(pass.name);
    }
    return { faults, probed, pictures };
  };

  const FIXTURES = "compute-pass copies depth feedback keys layers multisample timestamps unsigned-formats views";
  for (const name of FIXTURES.split(" ")) {
    it(name, async (test) => {
      const page = await session.open();
      test.after(() => page.close());
      const png = await pngine("pack", repository(`fixtures/language/${name}.sjon`), "-o", "-", "--poster", "none");
      const { faults, probed, pictures } = await page.evaluate(drawTwice, session.serve(png), module);
      assert.deepEqual(faults, []);
      assert.notEqual(probed.length, 0);
      const [alone, observed] = pictures.map((url) => decodePng(Buffer.from(url.split(",")[1], "base64")));
      assert.equal(differingShare(alone, observed, 1, 0), 0);
    });
  }
});
