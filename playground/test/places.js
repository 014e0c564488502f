// Finding one's way: the tab's history, drafts, notices, and what must stay in sight.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { summaryOf } from "../../web/scripts/summary.js";
import { flat, holdBack, linkTo, visit, withoutWebGpu } from "./support.js";

describe("opening", () => {
  it("follows Back and Forward, and the later of two clicks wins", async (test) => {
    const prepare = (page) => Promise.all([withoutWebGpu(page), holdBack(page, "silk.json")]);
    const tab = await visit(test, { prepare });
    await tab.status();
    await tab.press("Silk");
    await tab.press("Ink");
    await tab.shows("#tabs", "ink.sjon");
    await tab.page.evaluate("release()");
    await tab.status();
    await tab.paste("; edited");
    await tab.saved();
    assert.equal(await tab.read("#tabs"), "ink.sjon");

    await tab.page.evaluate("history.back()");
    await tab.shows("#tabs", "black.sjon");
    await tab.page.evaluate("history.forward()");
    await tab.shows(".cm-content", "; edited");
  });

  it("says so if the editor cannot be loaded", async (test) => {
    const prepare = async (page) => {
      await page.setRequestInterception(true);
      page.on("request", (request) => (/app-\w+\.js/.test(request.url()) ? request.abort() : request.continue()));
    };
    await (await visit(test, { prepare })).status("could not be loaded");
  });
});

describe("drafts", () => {
  it("of one piece have different names and can be renamed, and the browser is asked to keep them", async (test) => {
    const prepare = async (page) => {
      await withoutWebGpu(page);
      await page.evaluateOnNewDocument(`StorageManager.prototype.persist = async () => !(window.wasAsked = true)`);
    };
    const tab = await visit(test, { prepare, answer: "Dusk" });
    await tab.status();
    await tab.drop({ "sky.sjon": flat("0, 0, 0") });
    await tab.saved();
    await tab.shows("#notices", "may delete drafts");
    assert.ok(await tab.page.evaluate("window.wasAsked"));
    await tab.drop({ "sky.sjon": flat("0, 0, 1") });
    await tab.shows("#title", "sky (2)");

    await tab.page.click("#open");
    await tab.press("Rename");
    await tab.shows("#title", "Dusk");
    await tab.reload();
    await tab.shows("#title", "Dusk");
  });
});

describe("on a phone", () => {
  it("the author, every tab and a problem's hint are in sight", async (test) => {
    const code = "void mainImage(out vec4 color, in vec2 at) { color = vec4(1); }";
    const passes = [..."ABCD"].map((letter) => ({ type: "buffer", name: `Buffer ${letter}`, code }));
    const renderpass = [...passes, { type: "common", code: "" }, { type: "image", code }];
    const info = { name: "A very long title ".repeat(5), username: "someone" };
    const prepare = async (page) => {
      await withoutWebGpu(page);
      await page.setViewport({ width: 360, height: 700 });
    };
    const tab = await visit(test, { prepare });
    await tab.status();
    await tab.drop({ "a-shader-with-a-long-name.json": JSON.stringify({ info, renderpass }) });
    await tab.shows("#credit", "someone");
    await tab.dismissNotices();
    assert.ok(await tab.isInSight("#credit .author"));
    assert.ok(await tab.isInSight("#tabs [title$='image.glsl']"));

    // The keyboard takes half of the screen.
    await tab.page.setViewport({ width: 360, height: 340 });
    await tab.paste("(pas-graph)");
    await tab.shows("#problems small", "pass-graph");
    assert.ok(await tab.isInSight("#problems small"));
    assert.ok(await tab.isInSight(".cm-line"));
  });
});

describe("the page's words", () => {
  it("are true with no WebGPU, and a failure's notice goes once it is mended", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", "(pas-graph)"), prepare: withoutWebGpu });
    await tab.shows("#veil", "no WebGPU");
    await tab.page.click("#download");
    await tab.press("PNG");
    await tab.shows("#notices", "the piece has errors");

    await tab.page.focus(".cm-content");
    await tab.page.keyboard.press("F8");
    await tab.shows(".cm-diagnosticAction", "pass-graph");
    assert.doesNotMatch(await tab.read(".cm-diagnosticAction"), /`/);

    await tab.paste(flat("0, 0, 0"));
    await tab.status();
    assert.equal(await tab.page.$("#notices .failure"), null);
    await tab.download("PNG", "a.png");
    await tab.shows("#notices", "the poster is a single pixel");

    await tab.drop({ "notes.pdf": "%PDF" });
    await tab.shows("#notices", "notes.pdf is not a piece");
    await tab.drop({ "b.sjon": flat("0, 0, 0") });
    await tab.shows("#tabs", "b.sjon");
    assert.equal(await tab.page.$("#notices .failure"), null);
  });

  it("mark the code in a caption, and show no backticks", () => {
    assert.deepEqual(summaryOf("; One `<b>` and\n; more. Not this.\n(meta)"), {
      text: "One <b> and more.",
      html: "One <code>&#60;b&#62;</code> and more.",
    });
  });
});
