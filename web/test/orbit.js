// An orbit camera in a page: it turns and zooms by mouse, trackpad, finger and keyboard, and the page still scrolls.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { browserStill, differingShare, IS_FIREFOX, pixel, pngine, repository } from "./harness.js";
import {
  asPhone,
  assertNear,
  events,
  folder,
  inTag,
  loaded,
  open,
  pack,
  pointsOf,
  session,
  shader,
  shown,
  swipe,
  write,
} from "./support.js";

/** Its colour is where the camera is: how far round and up, in half turns, and how far out, in powers of two. */
const GAUGE = `(camera :name eye :orbit true) ${shader(`let p = eye.position;
  return vec4f(vec3f(atan2(p.x, p.z) / PI / 2, asin(p.y / length(p)) / PI, log2(length(p) / 5) / 6) + 0.5, 1);`)}`;
const gauge = session.serve(await pack(GAUGE, ["-s", "300x200", "--minify"]));

const tag = (url = gauge, attributes = "") =>
  `<pngine-player ${attributes}><img src="${url}" style="width:300px;height:200px"></pngine-player>`;

/** Waits for the page's tag, and makes its canvas the page's. Gives the points of its picture. */
const ready = async (page) => {
  await events(page);
  await page.evaluate(`canvas = document.querySelector("pngine-player").shadowRoot.querySelector("canvas"); 0`);
  return pointsOf(page);
};

/** The picture once the camera has come to rest. */
const settled = async (page) => {
  let [before, picture] = [undefined, await shown(page, "await waitFrames(6)")];
  while (!before || differingShare(before, picture, 1, 0) > 0) {
    before = picture;
    picture = await shown(page, "await waitFrames(6)");
  }
  return picture;
};

const expectView = async (page, { round = 0, up = 0, out = 0 }) => {
  const [red, green, blue] = pixel(await settled(page)).map((byte) => byte / 255 - 0.5);
  assertNear([red * 2, green, blue * 6], [round, up, out], 0.025);
};

const scrolled = (page) => page.evaluate("Math.round(scrollY - scrolledTo)");

const drag = async (page, from, to) => {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
};

describe("an orbit camera", () => {
  it("stays as it is while the wheel scrolls the page past it", async (test) => {
    const page = await open(test, tag());
    await page.mouse.move(...(await ready(page))(150, 150));
    await page.mouse.wheel({ deltaY: 40 });
    await page.waitForFunction("scrollY >= scrolledTo + 40");
    await expectView(page, {});
  });

  it("turns with a drag, even while paused, and Play then adds nothing", async (test) => {
    const page = await open(test, tag(gauge, "paused"));
    const at = await ready(page);
    await drag(page, at(100, 100), at(200, 150));
    await expectView(page, { round: -0.5, up: 0.25 });
    await (await inTag(page, "[part=button]")).click();
    await expectView(page, { round: -0.5, up: 0.25 });
  });

  it("zooms in proportion with Ctrl and the wheel, and the page holds still", async (test) => {
    const page = await open(test, tag());
    await page.mouse.move(...(await ready(page))(150, 100));
    await page.keyboard.down("Control");
    for (let k = 0; k < 10; k++) await page.mouse.wheel({ deltaY: -4 });
    await expectView(page, { out: -0.08 });
    await page.mouse.wheel({ deltaY: 540 });
    await expectView(page, { out: 1 });
    assert.deepEqual([await scrolled(page), await page.evaluate("devicePixelRatio")], [0, 1]);
  });

  it("follows a trackpad's pinch, which comes as a wheel with Ctrl though no key is down", async (test) => {
    const page = await open(test, tag());
    await ready(page);
    const reachedPage = await page.$eval("img", (image) => {
      const step = { deltaY: -10 * Math.LN2, ctrlKey: true, cancelable: true };
      return Array.from({ length: 10 }, () => image.dispatchEvent(new WheelEvent("wheel", step))).includes(true);
    });
    assert.equal(reachedPage, false);
    await expectView(page, { out: -1 });
  });

  for (const [deltaY, out] of [
    [100, 1],
    [-100, -2],
  ]) {
    it(`zooms with the wheel after a click, to ${2 ** out} times the distance, and then lets the page scroll`, async (test) => {
      const page = await open(test, tag());
      await page.mouse.move(...(await ready(page))(150, 100));
      await page.mouse.down();
      await page.mouse.up();
      for (let k = 0; k < Math.abs(out) * 5; k++) await page.mouse.wheel({ deltaY });
      await expectView(page, { out });
      assert.equal(await scrolled(page), 0);
      await page.mouse.wheel({ deltaY: deltaY / 2 });
      await page.waitForFunction("Math.abs(scrollY - scrolledTo) >= 49");
      await expectView(page, { out });
    });
  }

  it("gives the wheel back once the pointer has left", async (test) => {
    const page = await open(test, tag());
    const at = await ready(page);
    await page.mouse.click(...at(150, 100));
    await page.mouse.move(...at(350, 100));
    await page.mouse.move(...at(150, 150));
    await page.mouse.wheel({ deltaY: 40 });
    await page.waitForFunction("scrollY >= scrolledTo + 40");
    await expectView(page, {});
  });

  it("zooms with the wheel at once in an exported page, where nothing scrolls", async (test) => {
    await pngine("html", write("gauge.sjon", GAUGE));
    const page = await open(test);
    await page.setViewport({ width: 300, height: 200 });
    await page.goto(pathToFileURL(`${folder}/gauge.html`).href);
    await page.mouse.move(...(await ready(page))(150, 100));
    await page.mouse.wheel({ deltaY: -100 });
    await page.keyboard.press("ArrowLeft");
    await expectView(page, { round: 0.125, out: -0.2 });
  });

  it("goes back by its button, a double click or Home", async (test) => {
    const page = await open(test, tag());
    const at = await ready(page);
    const button = await inTag(page, "[part=reset]");
    for (const goBack of [
      () => button.click(),
      () => page.mouse.click(...at(150, 100), { count: 2 }),
      () => page.keyboard.press("Home"),
    ]) {
      assert.ok(await button.isHidden());
      await drag(page, at(100, 100), at(150, 100));
      await page.keyboard.press("-");
      await expectView(page, { round: -0.25, out: 0.2 });
      await goBack();
      await expectView(page, {});
    }
  });

  it("is reached by Tab, takes the arrows and the page keys, and gives them back on Escape", async (test) => {
    const page = await open(test, `<input id="field">${tag()}`);
    await ready(page);
    await page.focus("#field");
    for (const key of ["Tab", "ArrowRight", "ArrowRight", "ArrowDown", "PageUp", "+"]) await page.keyboard.press(key);
    await expectView(page, { round: -0.25, up: 0.125, out: -0.4 });
    assert.equal(await scrolled(page), 0);
    await page.keyboard.press("Escape");
    await page.waitForFunction("document.activeElement === document.body");
    await page.keyboard.press("ArrowDown");
    await page.waitForFunction("scrollY > scrolledTo");
    await expectView(page, { round: -0.25, up: 0.125, out: -0.4 });
  });

  it("turns with a finger that goes sideways, and zooms with two", async (test) => {
    const page = await open(test, tag(), { prepare: asPhone });
    const at = await ready(page);
    await swipe(page, [at(100, 150), [100, -30]]);
    await expectView(page, { round: -0.5, up: -0.15 });
    await swipe(page, [at(150, 80), [0, -20]], [at(150, 120), [0, 20]]);
    await expectView(page, { round: -0.5, up: -0.15, out: -1 });
    assert.deepEqual([await scrolled(page), await page.evaluate("visualViewport.scale")], [0, 1]);
  });

  it("leaves a finger that goes up or down to the page", async (test) => {
    const page = await open(test, tag(), { prepare: asPhone });
    await swipe(page, [(await ready(page))(150, 180), [5, -80]]);
    await expectView(page, {});
    assert.equal(await page.$eval("img", (image) => getComputedStyle(image).touchAction), "pan-y");
    if (!IS_FIREFOX) assert.ok((await scrolled(page)) > 40);
  });

  it("does not follow a link around it at the end of a drag", async (test) => {
    const page = await open(test, `<a href="#followed">${tag()}</a>`);
    const at = await ready(page);
    await drag(page, at(100, 100), at(200, 100));
    await expectView(page, { round: -0.5 });
    assert.equal(await page.evaluate("location.hash"), "");
    await page.mouse.click(...at(150, 100));
    await page.waitForFunction(`location.hash === "#followed"`);
  });

  it("turns on a canvas of the page's own", async (test) => {
    const page = await loaded(test, gauge);
    const at = await pointsOf(page);
    await drag(page, at(25, 25), at(50, 25));
    await expectView(page, { round: -0.5 });
    assert.deepEqual(await page.evaluate("[player.resetView(), player.resetView()]"), [true, false]);
    await expectView(page, {});
  });

  it("leaves a sideways wheel to a carousel, on a page that has nothing else to scroll", async (test) => {
    const still = "<style>html { overflow: clip } body { height: 0; overflow: clip }</style>";
    const carousel = `<div id="row" style="position:fixed;top:0;width:300px;overflow-x:auto;overflow-y:hidden">`;
    const page = await open(test, `${still}${carousel}<div style="width:900px;text-align:left">${tag()}</div></div>`);
    await page.mouse.move(...(await ready(page))(150, 100));
    await page.mouse.wheel({ deltaY: 100 });
    await page.mouse.wheel({ deltaX: 50, deltaY: 20 });
    await page.waitForFunction("row.scrollLeft >= 49");
    await expectView(page, { out: 0.2 });
  });

  it("stops turning if the release of the mouse was never told", async (test) => {
    const page = await open(test, tag());
    const at = await ready(page);
    await page.mouse.move(...at(100, 100));
    await page.evaluate(`addEventListener("pointerup", (event) => event.stopPropagation(), true)`);
    await drag(page, at(100, 100), at(150, 100));
    await page.mouse.move(...at(250, 100));
    await expectView(page, { round: -0.25 });
  });

  it("keeps its keys and its finger when it replaces a program that is still in its first draw", async (test) => {
    const page = await open(test);
    await page.evaluate((html) => {
      const { popErrorScope } = GPUDevice.prototype;
      const gate = new Promise((resolve) => (window.finishDraw = resolve));
      GPUDevice.prototype.popErrorScope = function () {
        const answer = popErrorScope.call(this);
        return window.spy.submits > 1 ? answer : gate.then(() => answer);
      };
      window.stage.innerHTML = html;
    }, tag());
    await page.waitForFunction("spy.submits === 1");
    await page.$eval("pngine-player", (it, url) => (it.program = url), `${gauge}?again`);
    const at = await ready(page);
    await page.evaluate("finishDraw(); waitFrames(3)");
    assert.equal(await page.$eval("img", (image) => getComputedStyle(image).touchAction), "pan-y");
    await page.mouse.click(...at(150, 100));
    await page.keyboard.press("ArrowLeft");
    await expectView(page, { round: 0.125 });
  });

  it("has these gestures in a PNG of an earlier release", async (test) => {
    const page = await open(test, tag(session.serve(readFileSync(repository("fixtures/v1/camera.png"))), "paused"));
    const at = await ready(page);
    // Its first pixel is the camera's position, at ten to a unit.
    const expectAt = async (...position) => assertNear(pixel(await settled(page)), [...position, 255]);
    await expectAt(10, 20, 50);
    await swipe(page, [at(130, 100), [-20, 0]], [at(170, 100), [20, 0]]);
    await expectAt(10, 20, 25);
    await (await inTag(page, "[part=reset]")).click();
    await expectAt(10, 20, 50);
  });

  it("shows the whole of an imported model on a portrait screen", async (test) => {
    write("plank.obj", "v -1 -0.2 0\nv 1 -0.2 0\nv 1 0.2 0\nv -1 0.2 0\nf 1 2 3 4\n");
    await pngine("import", `${folder}/plank.obj`);
    const url = session.serve(await pngine("pack", `${folder}/plank.sjon`, "-o", "-", "--poster", "none"));
    const picture = await browserStill(await open(test), url, { width: 39, height: 84, last: 0, fps: 1 });
    /** The largest step in red from one pixel of a column to the next. The backdrop is smooth. */
    const edgeIn = (x) =>
      Math.max(
        ...Array.from({ length: 83 }, (_, y) => Math.abs(pixel(picture, x, y)[0] - pixel(picture, x, y + 1)[0])),
      );
    assert.deepEqual(
      [0, 19, 38].map((x) => edgeIn(x) > 12),
      [false, true, false],
    );
  });
});
