// Controls: what is on screen is what is saved, linked and downloaded.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { decodePng, pixel } from "../../web/test/harness.js";
import { flat, holdBack, HOME, linkTo, render, visit } from "./support.js";

const LEVEL = "(uniform :name level :value [0] :range [0 1])\n";

describe("a moved control", () => {
  it("is in the text, the download and its poster, the link and the draft", async (test) => {
    const forms = "(uniform :name tint :value [0 (/ 1 5) 1] :range [0 1]) ; mine\n";
    const tab = await visit(test, { url: linkTo("a.sjon", flat("params.tint", forms)) });
    await tab.sees([0, 51, 255]);
    await tab.markPlayer();
    await tab.move("tint", "End");

    // There is no pause between the move and the download.
    const path = await tab.download("PNG", "a.png");
    assert.deepEqual(pixel(decodePng(readFileSync(path))), [255, 51, 255, 255]);
    assert.deepEqual(await render(path), [255, 51, 255, 255]);
    await tab.shows(".cm-content", ":value [1 (/ 1 5) 1] :range [0 1]) ; mine");
    assert.ok(await tab.hasMarkedPlayer(), "the piece has not started again");

    const url = await tab.copyLink();
    await tab.reload();
    await tab.sees([255, 51, 255]);
    await tab.page.goto(url);
    await tab.shows(".cm-content", ":value [1 (/ 1 5) 1]");
  });

  it("outlasts an edit that does not read it, follows the text, and is held to a new range", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", flat("params.level, 0, 1", LEVEL)) });
    await tab.sees([0, 0, 255]);
    await tab.move("level", "End");
    await tab.shows(".cm-content", ":value [1]");
    await tab.replace("params.level, 0", "0, 1");
    await tab.sees([0, 255, 255]);
    await tab.replace("0, 1, 1", "params.level, 0, 0");
    await tab.sees([255, 0, 0]);

    await tab.page.click("pngine-player >>> [value=Reset]");
    await tab.shows(".cm-content", ":value [0]");
    await tab.replace(":value [0]", ":value [0.8]");
    await tab.sees([204, 0, 0]);
    await tab.replace(":range [0 1]", ":range [0 0.5]");
    await tab.shows("#problems li", "must be from 0 to 0.5");
  });

  it("that a repeat makes is given a form of its own, which can be undone", async (test) => {
    const forms = "(repeat :index i :count 2 (uniform :name u$i :value [0] :range [0 1]))\n";
    const tab = await visit(test, { url: linkTo("a.sjon", flat("params.u0, params.u1, 1", forms)) });
    await tab.sees([0, 0, 255]);
    await tab.move("u1", "End");
    await tab.shows(".cm-content", "(uniform :name u1 :value [1]");
    await tab.sees([0, 255, 255]);
    await tab.press("Undo");
    await tab.shows(".cm-content", "(repeat");
    await tab.sees([0, 0, 255]);
  });

  it("is there in the first example, and is kept even if the compiler has not arrived", async (test) => {
    const prepare = (page) => holdBack(page, "compiler.wasm");
    const tab = await visit(test, { url: HOME, prepare });
    await tab.page.click("#pause");
    await tab.move("glow", "End");
    await tab.page.evaluate("release()");
    await tab.shows(".cm-content", ":name glow :value [3]");
    assert.doesNotMatch(await tab.read(".cm-content"), /pngine play/);
  });
});

describe("a bare shader", () => {
  it("gets a slider in one step, and a second file in another", async (test) => {
    const code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }";
    const tab = await visit(test, { url: linkTo("a.wgsl", code) });
    await tab.status();
    await tab.add("#add-slider");
    await tab.replace("0, 0, 1, 1", `${await tab.advice()}, 0, 1, 1`);
    await tab.sees([128, 0, 255]);

    await tab.add("#add-text");
    await tab.shows("[aria-selected=true]", "common.wgsl");
    await tab.paste("const GREEN = 1;");
    await tab.press("a.wgsl");
    await tab.replace(", 0, 1, 1", ", GREEN, 1, 1");
    await tab.sees([128, 255, 255]);
  });

  it("is run by a document that is added to it", async (test) => {
    const tab = await visit(test, { url: linkTo("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }") });
    await tab.status();
    await tab.add("#add-text", "piece.sjon");
    await tab.shows(".cm-content", `:feedback true :glsl-file "a.glsl"`);
    await tab.replace("(pass-graph", `(meta :title "Mine") (pass-graph`);
    await tab.shows("#credit", "Mine");
    await tab.sees([255, 255, 255]);
    // The document is the file that is shown, and the name that is offered is still for GLSL.
    await tab.add("#add-text");
    await tab.shows("#notices", "Added common.glsl. Its text goes before the shader's.");
  });
});

describe("an orbit camera", () => {
  it("zooms with the wheel, turns with the keys, and goes back", async (test) => {
    const text = flat("abs(eye.position) * 20 / 255", "(camera :name eye :orbit true)");
    const tab = await visit(test, { url: linkTo("a.sjon", text) });
    await tab.sees([0, 0, 100]);
    await tab.page.hover("#stage");
    await tab.page.click("#stage");
    await tab.page.mouse.wheel({ deltaY: 500 });
    await tab.sees([0, 0, 200]);
    for (let turn = 0; turn < 4; turn++) await tab.page.keyboard.press("ArrowLeft");
    await tab.sees([200, 0, 0]);
    await tab.page.click("pngine-player >>> [part=reset]");
    await tab.sees([0, 0, 100]);
  });

  it("is taken back for a download, so that the poster is what the file opens at", async (test) => {
    const text = flat("abs(eye.position) * 20 / 255", "(camera :name eye :orbit true)");
    const tab = await visit(test, { url: linkTo("a.sjon", text) });
    await tab.sees([0, 0, 100]);
    for (const state of ["playing", "paused"]) {
      await tab.page.click("#stage");
      for (let turn = 0; turn < 4; turn++) await tab.page.keyboard.press("ArrowLeft");
      await tab.sees([100, 0, 0]);
      const path = await tab.download("PNG", "a.png");
      assert.deepEqual(pixel(decodePng(readFileSync(path))), [0, 0, 100, 255], state);
      assert.deepEqual(await render(path), [0, 0, 100, 255]);
      assert.equal(await tab.page.$eval("#view-reset", ({ hidden }) => hidden), false);
      await tab.sees([0, 0, 100]);
      await tab.page.click("#pause");
    }
  });
});
