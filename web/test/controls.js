// Controls: what the API says of them, and the form elements that the tag and an exported page show.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { pixel, pngine, repository } from "./harness.js";
import { assertNear, folder, open, pack, screenshot, session } from "./support.js";

const FIXTURE = repository("fixtures/language/controls.sjon");
const MARKUP = "<img src=x onerror=alert(1)>";
const source = readFileSync(FIXTURE, "utf8").replace("Star", MARKUP);
const piece = session.serve(await pack(source, ["-s", "640x560", "--minify"]));

const openTag = async (test, attributes) => {
  const page = await open(test, `<pngine-player id="art" src="${piece}" style="width:640px" ${attributes}>`);
  await page.waitForFunction("art.player");
  return page;
};

/** `waitForSelector` would not notice a change inside the shadow tree. */
const field = (page, selector) =>
  page.waitForFunction(`document.querySelector("pngine-player").shadowRoot?.querySelector("${selector}")`);

const valueOf = (page, wanted) =>
  page.evaluate((wanted) => window.art.player.controls.find(({ name }) => name === wanted).value, wanted);

/** One of the fixture's four bands, clear of the button and the panel. */
const band = async (page, index) => {
  await page.evaluate("waitFrames(3)");
  return pixel(await screenshot(page, 64, 100), index * 8 + 4, 90);
};

describe("controls", () => {
  it("are described by the player, and shown only while the tag asks for them", async (test) => {
    const page = await openTag(test, "");
    const controls = await page.evaluate("JSON.stringify(art.player.controls)").then(JSON.parse);
    const level = { name: "level", label: "Level (both passes)", widget: "slider", range: [0.5, 1], step: 0.05 };
    assert.deepEqual(controls[0], { ...level, options: [], initial: [0.8], value: [0.8] });
    const summary = controls.slice(1).map(({ label, widget, range, step }) => `${label} ${widget} ${range} ${step}`);
    assert.deepEqual(summary, [
      "tint color 0,1 undefined",
      "centre point 0,1 undefined",
      "glow toggle 0,1 1",
      "shape choice 0,2 1",
      "petals slider 1,12 1",
    ]);
    await page.evaluate("art.controls = true");
    const slider = await field(page, "[name=level]");
    assert.ok(await slider.isVisible());
    await page.evaluate("art.controls = false");
    assert.ok(await slider.isHidden());
  });

  it("have names for a screen reader, and keep the author's text as text", async (test) => {
    const page = await openTag(test, "controls");
    assert.equal(await (await field(page, "option:last-child")).evaluate(({ text }) => text), MARKUP);
    const names = await (
      await field(page, "details")
    ).$$eval("label > input, select", (fields) =>
      fields.map(({ type, labels }) => `${type}: ${labels[0].firstChild.textContent}`),
    );
    assert.deepEqual(names, [
      "range: Level (both passes)",
      "color: tint",
      "range: centre x",
      "range: centre y",
      "checkbox: glow",
      "select-one: shape",
      "range: petals",
    ]);
  });

  it("move by keyboard, mouse and touch, even while paused, and reset", async (test) => {
    const page = await openTag(test, "controls paused");
    await (await field(page, "[name=level]")).press("End");
    assertNear(await band(page, 3), [255, 255, 0, 255]);
    await (await field(page, "[name=centre]")).press("ArrowRight");
    assert.deepEqual(await valueOf(page, "centre"), [0.21, 0.6]);
    await (await field(page, "[name=glow]")).click();
    await (await field(page, ".square")).tap();
    assertNear(await band(page, 1), [128, 128, 0, 255], 3);
    await (await field(page, "select")).select("0");
    assertNear(await band(page, 2), [0, 153, 0, 255]);
    await (await field(page, "[type=button]")).click();
    assertNear(await band(page, 1), [51, 153, 255, 255]);
  });

  it("follow a script, and go with their player", async (test) => {
    const page = await openTag(test, "controls");
    const picker = await field(page, "[name=tint]");
    await page.evaluate("art.player.set('tint', [0, 1])");
    assert.equal(await picker.evaluate(({ value }) => value), "#00ff00");
    await picker.evaluate((input) => Object.assign(input, { value: "#0033ff" }).dispatchEvent(new Event("input")));
    assertNear(await band(page, 0), [0, 51, 255, 255]);
    await page.evaluate("art.player.destroy()");
    assert.equal(await picker.evaluate(({ isConnected }) => isConnected), false);
  });

  it("are in an exported page", async (test) => {
    await pngine("html", FIXTURE, "-o", `${folder}/controls.html`);
    const page = await open(test, "");
    await page.goto(pathToFileURL(`${folder}/controls.html`).href);
    await (await field(page, "[name=level]")).press("End");
    assertNear(await band(page, 3), [255, 255, 0, 255]);
  });
});
