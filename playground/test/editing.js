// Making a piece: the first picture, typing, breaking and mending, and the editor's help.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";

import { flat, HOME, SITE, visit } from "./support.js";

const gzipped = (names) => names.reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);

describe("the site", () => {
  // The target is 2.5 MB, which the compiler alone passes. This keeps the site from growing unnoticed.
  it("has under 3.3 MB of code", () => {
    const code = readdirSync(SITE, { recursive: true }).filter((name) => /\.(html|css|js|wasm)$/.test(name));
    assert.ok(gzipped(code) < 3_300_000, `it has ${gzipped(code)} bytes`);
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

  it("keeps the clock and a moved control through an edit, and pauses and restarts", async (test) => {
    const tab = await visit(test);
    const { page } = tab;
    const control = "(uniform :name level :value [0] :range [0 1])";
    await tab.status();
    await tab.paste(flat("params.level, 0, 1", control));
    await tab.sees([0, 0, 255]);
    await (await page.waitForSelector("pngine-player >>> summary")).click();
    await (await page.$("pngine-player >>> [name=level]")).press("End");
    await tab.sees([255, 0, 255]);

    await page.click("#pause");
    await page.evaluate(`document.querySelector("pngine-player").player.seek(50)`);
    await tab.paste(flat("params.level, pngine.time / 255, 0", control));
    await tab.sees([255, 50, 0]);
    await page.click("#restart");
    await tab.sees([255, 0, 0]);
    await page.click("#full");
    await page.waitForFunction(`document.fullscreenElement?.id === "stage"`);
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
    assert.equal(await focused(), "add-file");
    await page.keyboard.press("Enter");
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
      await page.evaluateOnNewDocument("delete Navigator.prototype.gpu");
    };
    const tab = await visit(test, { url: HOME, prepare });
    await tab.shows("#veil", "no WebGPU");
    await tab.status();
    await tab.paste("(pas-graph)");
    await tab.shows("#problems li", "pass-graph");
    assert.deepEqual(await tab.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]"), [360, 700]);
  });
});
