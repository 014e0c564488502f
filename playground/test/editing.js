// Making a piece: the first picture, typing, breaking and mending, and the editor's help.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { flat, HOME, linkTo, SITE, visit, withoutWebGpu } from "./support.js";

const gzipped = (names) => names.reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);

describe("the site", () => {
  // The target is 2.5 MB, which the compiler alone passes. This keeps the site from growing unnoticed.
  it("has under 3.7 MB of code", () => {
    const code = readdirSync(SITE, { recursive: true }).filter((name) => /\.(html|css|js|wasm)$/.test(name));
    assert.ok(gzipped(code) < 3_700_000, `it has ${gzipped(code)} bytes`);
  });

  it("moves its first picture on under 100 KB, with neither the editor nor the compiler", async (test) => {
    const fetched = new Set();
    const prepare = async (page) => {
      await page.setRequestInterception(true);
      page.on("request", (request) => {
        if (/app-\w+\.js|compiler\.wasm/.test(request.url())) return;
        if (request.url().startsWith("http")) fetched.add(request.url().split("/site/")[1]);
        request.continue();
      });
    };
    const { page } = await visit(test, { url: HOME, prepare });
    await page.waitForFunction(`parseFloat(document.querySelector("#clock").innerText) > 0`);
    assert.ok(gzipped([...fetched]) < 100_000, `${gzipped([...fetched])} bytes: ${[...fetched]}`);
  });
});

describe("editing", () => {
  it("makes a piece, breaks it, keeps the last good picture, and mends it", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.paste(flat("1, 0, 0"));
    await tab.sees([255, 0, 0]);
    assert.ok(await tab.page.$(".token-form"), "SJON is coloured");
    assert.ok(await tab.page.$(".token-keyword"), "WGSL is coloured");

    await tab.paste(flat("0, 0, 1", "; 🦀\n").replace("return vec4f", "return vec4g"));
    await tab.status("1 error");
    await tab.shows("#problems li", "vec4g");
    assert.equal(await tab.read(".cm-lintRange-error"), "vec4g");
    await tab.sees([255, 0, 0]);

    // The problem leads to its place.
    await tab.page.click("#problems li button");
    for (let letter = 0; letter < 5; letter++) await tab.page.keyboard.press("Delete");
    await tab.page.keyboard.type("vec4f");
    await tab.status();
    await tab.sees([0, 0, 255]);
  });

  it("completes forms and built-ins, and colours and plays GLSL", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.paste(" ");
    await tab.page.keyboard.type("(pass-gr");
    await tab.shows(".cm-tooltip-autocomplete", "pass-graph");

    await tab.page.click("#new");
    await tab.press("GLSL shader");
    await tab.shows("#tabs", "shader.glsl");
    await tab.paste("void mainImage(out vec4 color, in vec2 at) { color = vec4(0, 1, 0, 1); }");
    await tab.sees([0, 255, 0]);
    await tab.shows(".token-keyword", "out");
    await tab.page.keyboard.press("ArrowLeft");
    await tab.page.keyboard.type("iRes");
    await tab.shows(".cm-tooltip-autocomplete", "iResolution");
  });

  it("takes a completion at Tab, and at Enter unless the word is whole", async (test) => {
    const tab = await visit(test, { url: linkTo("a.wgsl", ""), prepare: withoutWebGpu });
    await tab.status("error");
    const lines = () => tab.page.$$eval(".cm-line", (all) => all.map((line) => line.textContent.trim()));
    for (const [typed, key, wanted] of [
      ["@fragment", "Enter", ["@fragment", ""]],
      ["else", "Enter", ["else", ""]],
      ["@fragm", "Enter", ["@fragment"]],
      ["@fragm", "Tab", ["@fragment"]],
    ]) {
      await tab.paste(" ");
      await tab.page.keyboard.type(typed);
      await tab.page.waitForSelector(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)");
      // The list takes no key in its first 75 ms.
      await sleep(100);
      await tab.page.keyboard.press(key);
      assert.deepEqual(await lines(), wanted);
      assert.ok(await tab.page.$(".cm-focused"));
      await tab.page.keyboard.press("Escape");
    }
  });

  it("leaves a paused feedback picture alone while a comment is typed", async (test) => {
    const code = `@fragment fn fs() -> @location(0) vec4f {
      return textureLoad(prev_main, vec2(0), 0) + vec4f(0.25, 0, 0, 1); }`;
    const tab = await visit(test, { url: linkTo("a.wgsl", code) });
    await tab.sees([255, 0, 0]);
    await tab.page.click("#pause");
    await tab.markPlayer();
    await tab.replace("return", "// It grows.\n return");
    // A download waits for the picture of the latest text.
    await tab.download("PNG", "a.png");
    assert.ok(await tab.hasMarkedPlayer());
    await tab.sees([255, 0, 0]);
  });

  it("keeps the clock and a moved control through an edit, and pauses and restarts", async (test) => {
    const tab = await visit(test);
    const { page } = tab;
    const control = "(uniform :name level :value [0] :range [0 1])";
    await tab.status();
    await tab.paste(flat("params.level, 0, 1", control));
    await tab.sees([0, 0, 255]);
    await tab.move("level", "End");
    await tab.shows(".cm-content", ":value [1]");
    await tab.sees([255, 0, 255]);

    await page.click("#pause");
    await page.evaluate(`document.querySelector("pngine-player").player.seek(50)`);
    await tab.replace("level, 0, 1", "level, pngine.time / 255, 0");
    await tab.sees([255, 50, 0]);
    await page.click("#restart");
    await tab.sees([255, 0, 0]);
    // Firefox gives the screen only to the window that has the focus.
    await page.bringToFront();
    await page.click("#full");
    await page.waitForFunction(`document.fullscreenElement?.id === "stage"`);
  });

  it("shows a paused simulation's first draw when it restarts", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.page.waitForFunction(`document.querySelector("#stage pngine-player")?.player?.currentTime > 0`);
    await tab.page.click("#pause");
    await tab.paste(flat("0, 0, f32(pngine.frame + 1) * 20 / 255"));
    // A new version draws time 0, and then the time at which the old one was paused.
    await tab.sees([0, 0, 40]);
    await tab.page.click("#restart");
    await tab.sees([0, 0, 20]);
  });

  it("has a tab for each file, and can be worked by the keyboard alone", async (test) => {
    const tab = await visit(test);
    const { page } = tab;
    const focused = () => page.evaluate("document.activeElement.id || document.activeElement.role");
    await tab.status();
    await tab.paste(flat("TINT").replace(":name main", `:name main :include ["common.wgsl"]`));
    await tab.status("1 error");

    await tab.chord("Shift", "Tab");
    await tab.chord("Shift", "Tab");
    assert.equal(await focused(), "add");
    await page.keyboard.press("Enter");
    for (let step = 0; step < 4; step++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await tab.shows("[aria-selected=true]", "common.wgsl");
    await tab.paste("const TINT = vec3f(1, 1, 0);");
    await tab.sees([255, 255, 0]);

    for (let step = 0; step < 3; step++) await tab.chord("Shift", "Tab");
    assert.equal(await focused(), "tab");
    await page.keyboard.press("ArrowLeft");
    await tab.shows(".cm-content", "pass-graph");
  });

  it("edits and checks with no WebGPU, says why there is no picture, and fits a phone", async (test) => {
    const prepare = async (page) => {
      await page.setViewport({ width: 360, height: 700, isMobile: true, hasTouch: true });
      await withoutWebGpu(page);
    };
    const tab = await visit(test, { url: HOME, prepare });
    await tab.shows("#veil", "no WebGPU");
    await tab.status();
    await tab.paste("(pas-graph)");
    await tab.shows("#problems li", "pass-graph");
    assert.deepEqual(await tab.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]"), [360, 700]);
  });
});
