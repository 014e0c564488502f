// `<pngine-player>`, as a visitor sees it.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { IS_FIREFOX, pixel } from "./harness.js";
import {
  accessibleName,
  assertNear,
  COUNTER,
  events,
  FLAG,
  GREEN,
  isDrawing,
  open,
  pack,
  pointsOf,
  RED,
  reduceMotion,
  screenshot,
  session,
  shader,
} from "./support.js";

const BUTTON = `art.shadowRoot.querySelector("button")`;

const flag = session.serve(await pack(FLAG, ["-s", "32x16", "-t", "1000"]));
const counter = session.serve(await pack(COUNTER));

const tag = (src, rest = "") => `<pngine-player id="art" src="${src}" style="width:200px" ${rest}></pngine-player>`;

/** The colour that is on screen, clear of the button. */
const color = async (page) => pixel(await screenshot(page, 200, 100), 150, 60);

describe("the element", () => {
  it("takes the poster's aspect, comes alive, and keeps its text", async (test) => {
    const page = await open(test, tag(flag, `alt="a <b>flag"`));
    assert.deepEqual(await events(page), ["load"]);
    assert.deepEqual(await page.evaluate("[art.clientWidth, art.clientHeight]"), [200, 100]);
    assertNear(await color(page), GREEN);
    assert.equal(await accessibleName(page, `art.shadowRoot.querySelector("img")`), "a <b>flag");
  });

  it("shows the poster while the device is yet to open", async (test) => {
    const prepare = (page) => page.evaluateOnNewDocument("GPU.prototype.requestAdapter = () => new Promise(() => {})");
    assertNear(await color(await open(test, tag(flag), { prepare })), RED);
  });

  for (const script of ["delete Navigator.prototype.gpu", "GPU.prototype.requestAdapter = async () => null"]) {
    it(`keeps the poster, and says why, after ${script}`, async (test) => {
      const page = await open(test, tag(flag), { prepare: (page) => page.evaluateOnNewDocument(script) });
      assert.deepEqual(await events(page), ["no WebGPU"]);
      assertNear(await color(page), RED);
    });
  }

  it("goes back to the poster if the program fails later", async (test) => {
    const page = await open(test, tag(flag));
    await events(page);
    await page.evaluate("GPURenderPassEncoder.prototype.end = () => {}");
    assert.match((await events(page, 2))[1], /encoder/i);
    assertNear(await color(page), RED);
    assert.deepEqual(await page.evaluate("[spy.events.length, spy.alive.size, !!art.player]"), [2, 0, false]);
  });

  it("shows the page, and not the poster, through a premultiplied canvas", async (test) => {
    const veil = `(canvas :alpha-mode premultiplied) ${FLAG.replace("vec4f(0, 1, 0, 1)", "vec4f(0, 0, 0, 0.5)")}`;
    const page = await open(test, tag(session.serve(await pack(veil, ["-s", "32x16", "-t", "1000"]))));
    await events(page);
    assertNear(await color(page), [127, 127, 127, 255]);
  });

  it("follows its box and the pixel ratio", async (test) => {
    const page = await open(test, tag(counter));
    await events(page);
    const size = () =>
      page.evaluate(async () => {
        await window.waitFrames(4);
        const { width, height } = window.art.shadowRoot.querySelector("canvas");
        return [width, height];
      });
    assert.deepEqual(await size(), [200, 200]);
    await page.evaluate(`art.style = "width:160px;height:70px"`);
    assert.deepEqual(await size(), [160, 70]);
    assert.equal((await color(page))[1], 160);
    await page.setViewport({ width: 400, height: 300, deviceScaleFactor: 1.5 });
    assert.deepEqual(await size(), [240, 105]);
    await page.evaluate(`art.style = "width:9000px;height:2px"`);
    assert.deepEqual(await size(), [8192, 3]);
  });

  it("pauses off screen, and while hidden", async (test) => {
    const page = await open(test, `${tag(counter)}<div style="height:5000px"></div>`);
    await events(page);
    for (const [script, wanted] of [
      ["0", true],
      ["scrollBy(0, 2000)", false],
      ["scrollTo(0, scrolledTo)", true],
      ["art.hidden = true", false],
    ]) {
      await page.evaluate(script);
      assert.equal(await isDrawing(page), wanted, script);
    }
  });

  it("is paused and resumed from the keyboard", async (test) => {
    const page = await open(test, tag(counter));
    await events(page);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assert.equal(await isDrawing(page), false);
    assert.equal(await accessibleName(page, BUTTON), "Play");
    await page.keyboard.press(" ");
    assert.equal(await isDrawing(page), true);
  });

  it("waits on its poster for a visitor who prefers reduced motion", async (test) => {
    const page = await open(test, tag(flag), { prepare: reduceMotion });
    await events(page);
    assert.equal(await isDrawing(page), false);
    assertNear(await color(page), RED);
    const at = await pointsOf(page);
    await page.mouse.click(...at(10, 10));
    assert.equal(await isDrawing(page), true);
    assertNear(await color(page), GREEN);
  });

  it("holds an animated poster still while it is paused, even with no WebGPU", async (test) => {
    const blinking = shader("return vec4f(1, 0, fract(pngine.time * 5) * 2, 1);");
    const url = session.serve(await pack(blinking, ["-s", "32x16", "--duration", "0.2", "--fps", "10"]));
    const prepare = async (page) => {
      await reduceMotion(page);
      await page.evaluateOnNewDocument("delete Navigator.prototype.gpu");
    };
    const page = await open(test, tag(url), { prepare });
    await events(page);
    for (let look = 0; look < 6; look++) assertNear(await color(page), RED);
  });

  it("has the properties, methods and events of a video, and agrees with its player", async (test) => {
    const page = await open(test, tag(counter));
    await events(page);
    await page.evaluate(`told = []; art.onplay = art.onpause = ({ type }) => told.push(type)`);
    for (const [script, isPaused] of [
      ["art.paused = true", true],
      ["art.play()", false],
      ["art.player.pause()", true],
      ["art.player.play()", false],
      ["art.pause()", true],
      ["art.paused = false", false],
    ]) {
      await page.evaluate(script);
      const state = await page.evaluate(`[art.paused, art.player.paused, art.hasAttribute("paused")]`);
      assert.deepEqual([...state, !(await isDrawing(page))], Array(4).fill(isPaused), script);
    }
    assert.equal(await page.evaluate("told.join()"), "pause,play,pause,play,pause,play");
    await page.evaluate(`art.src = "${new URL(flag).pathname}"`);
    await events(page, 2);
    assert.equal(await page.evaluate("art.src"), flag);
    assertNear(await color(page), GREEN);
  });

  it("takes properties that were set before it was defined", async (test) => {
    const page = await open(test, `${tag(counter)}<script>art.src = "${flag}"; art.paused = true</script>`);
    assert.deepEqual(await events(page), ["load"]);
    assertNear(await color(page), RED);
  });

  it("has a button that a finger can hit, and that names its piece", async (test) => {
    const page = await open(test, tag(flag, `alt="A flag"`));
    await events(page);
    assert.deepEqual(await page.evaluate(`[${BUTTON}.offsetWidth, ${BUTTON}.offsetHeight]`), [44, 44]);
    assert.equal(await accessibleName(page, BUTTON), "Pause A flag");
    const at = await pointsOf(page);
    await page.touchscreen.tap(...at(45, 45));
    await page.waitForFunction("art.paused");
    assert.equal(await accessibleName(page, BUTTON), "Play A flag");
  });

  it("offers the packed PNG to a right click while it plays", async (test) => {
    const page = await open(test, `${tag(flag)}<pngine-player><img src="${flag}" width="200"></pngine-player>`);
    await events(page, 2);
    await page.evaluate(() => {
      window.offered = [];
      window.oncontextmenu = (event) => (window.offered.push(event.composedPath()[0].currentSrc), false);
    });
    const at = await pointsOf(page);
    for (const y of [60, 160]) await page.mouse.click(...at(150, y), { button: "right" });
    await page.waitForFunction("offered.length === 2");
    assert.deepEqual(await page.evaluate("offered"), [flag, flag]);
  });

  it("needs no inline style, and makes no markup from text", async (test) => {
    const headers = { "content-security-policy": "style-src 'none'; require-trusted-types-for 'script'" };
    const page = await open(test, `<pngine-player><img src="${flag}" width="200"></pngine-player>`, { headers });
    assert.deepEqual(await events(page), ["load"]);
    assertNear(await color(page), GREEN);
  });

  it("shares a device, and frees what a removed one held", async (test) => {
    const page = await open(test, tag(counter) + tag(counter).replace("art", "other"));
    await events(page, 2);
    assert.deepEqual(await page.evaluate("[spy.devices.length, spy.alive.size]"), [1, 6]);
    await page.evaluate(() => {
      const element = document.getElementById("other");
      window.held = [element, element.shadowRoot.querySelector("canvas")].map((object) => new WeakRef(object));
      element.remove();
    });
    assert.equal(await page.evaluate("spy.alive.size"), 3);
    assert.equal(await isDrawing(page), true);
    // Only Chromium can be told to collect garbage.
    if (!IS_FIREFOX) {
      await (await page.createCDPSession()).send("HeapProfiler.collectGarbage");
      assert.deepEqual(await page.evaluate("held.map((reference) => !!reference.deref())"), [false, false]);
    }
    await page.evaluate("art.remove()");
    assert.equal(await page.evaluate("spy.alive.size"), 0);
    assert.equal(await isDrawing(page), false);
  });

  it("plays only the last of several `src`s, and nothing if it is removed while it loads", async (test) => {
    const page = await open(test, "");
    await page.evaluate(
      (html, flag) => {
        document.body.innerHTML = html + html.replace("art", "other");
        window.other.remove();
        window.art.setAttribute("src", flag);
      },
      tag(counter),
      flag,
    );
    await events(page);
    await page.waitForNetworkIdle({ idleTime: 200 });
    await page.waitForFunction("spy.alive.size === 1");
    assert.deepEqual(await events(page), ["load"]);
    assertNear(await color(page), GREEN);
  });

  it("plays on after a lost device", async (test) => {
    const page = await open(test, tag(flag) + tag(counter));
    await events(page, 2);
    // Firefox stops painting a page that destroys its device in the middle of a frame, so the tags rest meanwhile.
    await page.evaluate(async () => {
      const tags = document.querySelectorAll("pngine-player");
      for (const each of tags) each.pause();
      await window.waitFrames(3);
      window.spy.devices[0].destroy();
      await window.spy.devices[0].lost;
      for (const each of tags) each.play();
    });
    await page.waitForFunction("spy.devices.length === 2");
    assert.equal(await isDrawing(page), true);
    assertNear(await color(page), GREEN);
    assert.deepEqual(await events(page), ["load", "load"]);
  });
});
