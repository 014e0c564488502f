// Work is never lost, and a stranger's link is text and pixels only.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { flat, link, linkTo, visit } from "./support.js";

describe("work", () => {
  it("survives a reload, and the opening of an example, a link and a file", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.paste(flat("1, 0, 0", "; mine\n"));
    await tab.reload();
    await tab.sees([255, 0, 0]);

    await tab.press("Triangle");
    await tab.shows("#tabs", "triangle.sjon");
    await tab.page.goto(linkTo("theirs.sjon", flat("0, 1, 0")));
    await tab.sees([0, 255, 0]);
    await tab.drop({ "dropped.sjon": flat("0, 0, 1") });
    await tab.reload();
    await tab.sees([0, 0, 255]);

    await tab.page.click("#open");
    await tab.shows("#drafts", "dropped");
    await tab.page.click("#drafts li:last-child button");
    await tab.shows(".cm-content", "; mine");
    await tab.sees([255, 0, 0]);
  });

  it("is kept twice if two tabs change one draft", async (test) => {
    const first = await visit(test, { url: linkTo("a.sjon", flat("0, 0, 0")) });
    await first.status();
    await first.paste("; base");
    await first.saved();
    const second = await first.another();
    await second.shows(".cm-content", "; base");
    await second.paste("; second");
    await second.saved();
    await first.page.bringToFront();
    await first.paste("; first");
    await first.saved();
    await first.shows("#notices", "Another tab has changed this draft");
    await first.shows("#title", "a (2)");
    await first.page.click("#open");
    await first.page.waitForSelector("#drafts li:nth-child(2)");
    await first.page.click("#drafts li:last-child button");
    await first.shows(".cm-content", "; second");
  });

  it("that hung the GPU does not run again until it is asked to", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", flat("0, 1, 0")) });
    await tab.sees([0, 255, 0]);
    // From here on the GPU never finishes anything, as with a shader that never ends.
    await tab.page.evaluate("GPUQueue.prototype.onSubmittedWorkDone = () => new Promise(() => {})");
    await tab.paste(flat("1, 0, 0"));
    await tab.sees([255, 0, 0]);
    // An answer counts as late after two seconds.
    await sleep(2000);
    await tab.reload();
    await tab.status();
    await tab.shows("#veil", "hung the GPU");
    assert.equal(await tab.page.$("pngine-player"), null);
    await tab.press("Run it anyway");
    await tab.sees([255, 0, 0]);
  });

  it("plays on after a lost device, unless it loses the next one too", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", flat("0, 1, 0")) });
    const loseDevice = () =>
      tab.page.$eval("pngine-player >>> canvas", (it) => it.getContext("webgpu").getConfiguration().device.destroy());
    await tab.sees([0, 255, 0]);
    // However busy this machine is, the GPU is never late.
    await tab.page.evaluate("GPUQueue.prototype.onSubmittedWorkDone = async () => {}");
    await tab.page.click("#pause");
    await sleep(1000);
    await tab.markPlayer();
    await loseDevice();
    await tab.page.waitForFunction(
      `[...document.querySelectorAll("pngine-player:not(.loading)")].some((it) => !it.isMarked)`,
    );
    await tab.sees([0, 255, 0]);
    await loseDevice();
    await tab.shows("#veil", "hung the GPU");
    assert.equal(await tab.page.$("pngine-player"), null);
  });

  it("is not taken to have hung the GPU because another tab is just starting it", async (test) => {
    const url = linkTo("a.sjon", flat("0, 1, 0"));
    // The first tab gets no adapter until it is told to go on.
    const prepare = (page) =>
      page.evaluateOnNewDocument(() => {
        if (!location.search) return;
        const { requestAdapter } = GPU.prototype;
        const go = new Promise((resolve) => (window.goOn = resolve));
        GPU.prototype.requestAdapter = () => go.then(() => requestAdapter.call(navigator.gpu));
      });
    const first = await visit(test, { url: url.replace("#", "?slow#"), prepare });
    await first.page.waitForSelector("pngine-player.loading");
    const second = await first.another(url);
    await second.status();
    await first.page.evaluate("goOn()");
    await second.sees([0, 255, 0]);
  });

  it("outlives a crash of the compiler, which starts again", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", flat("0, 1, 0")) });
    await tab.sees([0, 255, 0]);
    // A panic is a trap in the module. This makes the next request throw at the same place.
    await tab.page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (message) {
        Worker.prototype.postMessage = postMessage;
        this.postMessage({ ...message, buffers: [null] });
      };
    });
    await tab.paste(flat("0, 0, 1"));
    await tab.shows("#notices", "The compiler crashed");
    await tab.page.keyboard.type(" ");
    await tab.sees([0, 0, 255]);
    assert.equal(await tab.page.$("#notices .failure"), null);
  });
});

describe("a stranger's link", () => {
  it("stays text", async (test) => {
    const markup = "<img src=x onerror=ran=1>";
    const forms = `(meta :title "${markup}" :url "javascript:ran=1") (uniform :name a :value [1] :range [0 1] :label "${markup}")`;
    const tab = await visit(test, { url: linkTo(`${markup}.sjon`, flat("params.a, 0, 0", forms)) });
    await tab.sees([255, 0, 0]);
    await tab.shows("#credit", markup);
    await tab.shows("#tabs", markup);
    assert.deepEqual(await tab.page.evaluate(`["ran" in window, document.querySelectorAll("[src=x], a").length]`), [
      false,
      0,
    ]);
  });

  it("is refused in words if it is damaged, huge, or names a path outside its folder", async (test) => {
    const tab = await visit(test, { url: linkTo("a.sjon", flat("0, 1, 0")).slice(0, -20) });
    await tab.shows("#notices", "cut short");
    await tab.status();
    for (const [url, message] of [
      [link(" ".repeat(9 << 20)), "passes the limit"],
      [link(`{"main": 1}`), "holds no piece"],
      [linkTo("../a.sjon", ""), "inside the piece's folder"],
    ]) {
      await tab.page.goto(url);
      await tab.shows("#notices", message);
    }
  });
});
