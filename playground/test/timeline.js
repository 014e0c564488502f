// A piece with a timeline: its scrub bar, and controls that have keys.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { decodePng, pixel } from "../../web/test/harness.js";
import { filesInLink, flat, linkTo, visit } from "./support.js";

const FILM = flat(
  "params.level, params.plain, 0",
  `(timeline :duration 9000)
(uniform :name level :value [0] :range [0 1] (key :time 9000 :value [0.8]))
(uniform :name plain :value [0] :range [0 1])
`,
);

describe("a piece with a duration", () => {
  it("has a scrub bar, stays at its end through an edit, and restarts from there", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", FILM) });
    await tab.sees([0, 0, 0]);
    await (await tab.page.waitForSelector("#scrub", { visible: true })).press("End");
    await tab.sees([204, 0, 0]);
    await tab.shows("#clock", "150:00.0 / 150:00.0");
    await tab.page.waitForSelector("#pause[aria-label=Play]");
    await tab.replace(":value [0.8]", ":value [0.4]");
    await tab.sees([102, 0, 0]);
    await tab.page.click("#restart");
    await tab.sees([0, 0, 0]);
    await tab.page.waitForSelector("#pause[aria-label=Pause]");
    await tab.paste(flat("0, 0, 1"));
    await tab.page.waitForSelector("#scrub", { hidden: true });
  });

  it("stays on its last scene when an edit shortens it, and its end does not pause the next piece", async (test) => {
    const scene = (end, color) => `(timeline :duration ${end})
      (pass-graph (pass :name main :during [0 ${end}] :code "@fragment fn fs() -> @location(0) vec4f {
        return vec4f(${color}, 1); }"))`;
    const tab = await visit(test, { url: linkTo("a.sjon", scene(9000, "1, 0, 0")) });
    await (await tab.page.waitForSelector("#scrub", { visible: true })).press("End");
    await tab.page.waitForSelector("#pause[aria-label=Play]");
    await tab.paste(scene(60, "0, 1, 0"));
    await tab.shows("#clock", "1:00.0 / 1:00.0");
    await tab.sees([0, 255, 0]);
    await tab.drop({ "next.sjon": flat("0, 0, 1") });
    await tab.sees([0, 0, 255]);
    assert.equal(await tab.page.$eval("#pause", ({ ariaLabel }) => ariaLabel), "Pause");
  });

  it("keeps its place when an edit changes the length of its loop", async (test) => {
    const loop = (seconds) => flat("0, 0, 0", `(timeline :duration ${seconds} :loop true)`);
    const tab = await visit(test, { url: linkTo("a.sjon", loop(8)) });
    await tab.page.waitForSelector("#scrub", { visible: true });
    await tab.page.click("#pause");
    await tab.page.$eval("pngine-player", ({ player }) => player.seek(8 * 5 + 3));
    await tab.paste(loop(9));
    await tab.shows("#clock", "0:09.0");
    assert.equal(await tab.read("#clock"), "0:03.0 / 0:09.0");
  });

  it("keeps its keys when controls are moved, and in its poster", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", FILM) });
    await (await tab.page.waitForSelector("#scrub", { visible: true })).press("End");
    await tab.move("plain", "End");
    await tab.sees([204, 255, 0]);
    await tab.move("level", "Home");
    await tab.shows("#notices", "has keys");
    await tab.sees([0, 255, 0]);
    const moved = FILM.replace("plain :value [0]", "plain :value [1]");
    assert.deepEqual(filesInLink(await tab.copyLink()), { "a.sjon": moved });
    assert.deepEqual(pixel(decodePng(readFileSync(await tab.download("PNG", "a.png")))), [204, 255, 0, 255]);
  });

  it("follows an edit to the value that its keys start from", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", FILM) });
    await tab.status();
    await tab.sees([0, 0, 0]);
    await tab.replace("level :value [0]", "level :value [0.2]");
    await tab.sees([51, 0, 0]);
  });
});
