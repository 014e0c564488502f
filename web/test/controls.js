// Controls: what the API says of them, and the form elements that the tag and an exported page show.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { IS_FIREFOX, pixel, pngine, repository } from "./harness.js";
import {
  asPhone,
  assertNear,
  events,
  folder,
  inTag,
  open,
  pack,
  screenshot,
  session,
  swipe,
  write,
} from "./support.js";

const FIXTURE = repository("fixtures/language/controls.sjon");
const MARKUP = "<img src=x onerror=alert(1)>";
const source = readFileSync(FIXTURE, "utf8").replace("Star", MARKUP);
const piece = session.serve(await pack(source, ["-s", "640x560", "--minify"]));

const openTag = async (test, attributes) => {
  const page = await open(test, `<pngine-player id="art" src="${piece}" style="width:640px" ${attributes}>`);
  await page.waitForFunction("art.player");
  return page;
};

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
    assert.deepEqual(controls[0], {
      ...level,
      options: [],
      values: [],
      initial: [0.8],
      value: [0.8],
      keyed: false,
      overridden: false,
    });
    const summary = controls.slice(1).map(({ label, widget, range, step }) => `${label} ${widget} ${range} ${step}`);
    assert.deepEqual(summary, [
      "tint color 0,1 undefined",
      "centre point 0,1 undefined",
      "glow toggle 0,1 1",
      "shape choice 0,2 1",
      "petals slider 1,12 1",
    ]);
    await page.evaluate("art.controls = true");
    const slider = await inTag(page, "[name=level]");
    assert.ok(await slider.isVisible());
    await page.evaluate("art.controls = false");
    assert.ok(await slider.isHidden());
  });

  it("have names for a screen reader, and keep the author's text as text", async (test) => {
    const page = await openTag(test, "controls");
    assert.equal(await (await inTag(page, "option:last-child")).evaluate(({ text }) => text), MARKUP);
    const names = await (
      await inTag(page, "details")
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
    await (await inTag(page, "[name=level]")).press("End");
    assertNear(await band(page, 3), [255, 255, 0, 255]);
    await (await inTag(page, "[name=centre]")).press("ArrowRight");
    assert.deepEqual(await valueOf(page, "centre"), [0.21, 0.6]);
    await (await inTag(page, "[name=glow]")).click();
    await (await inTag(page, ".square")).tap();
    assertNear(await band(page, 1), [128, 128, 0, 255], 3);
    await (await inTag(page, "select")).select("0");
    assertNear(await band(page, 2), [0, 153, 0, 255]);
    await (await inTag(page, "[type=button]")).click();
    assertNear(await band(page, 1), [51, 153, 255, 255]);
  });

  it("follow a script, and go with their player", async (test) => {
    const page = await openTag(test, "controls");
    const picker = await inTag(page, "[name=tint]");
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
    await (await inTag(page, "[name=level]")).press("End");
    assertNear(await band(page, 3), [255, 255, 0, 255]);
  });
});

describe("buttons and choices with values", async () => {
  const buttons = readFileSync(repository("fixtures/language/buttons.sjon"), "utf8");
  // Red counts the draws that have seen `first` pressed, and green those that have seen `beat`, 51 for each.
  const counting = buttons
    .replace(":name main", ":name main :feedback true")
    .replace(
      "params.first, params.beat",
      "textureLoad(prev_main, vec2u(0), 0).rg + vec2f(params.first, params.beat) / 5",
    );
  const [plain, counter] = await Promise.all(
    [buttons, counting].map(async (text) => session.serve(await pack(text, ["-s", "640x560"]))),
  );

  const openPaused = async (test, src) => {
    const page = await open(test, `<pngine-player id="art" src="${src}" style="width:640px" controls paused>`);
    await page.waitForFunction("art.player");
    return page;
  };

  it("let one step of a simulation see a press that was made while it was paused", async (test) => {
    const page = await openPaused(test, counter);
    await page.evaluate("art.player.draw(0.05)");
    assertNear(await band(page, 0), [51, 0, 51, 255]);
    await (await inTag(page, "[name=first]")).click();
    await page.evaluate("art.player.set('first', 0)");
    assertNear(await band(page, 0), [51, 0, 51, 255]);
    await page.evaluate("art.player.draw(0.1).then(() => art.player.draw(1)).then(() => art.player.draw(1.1))");
    assertNear(await band(page, 0), [102, 51, 51, 255]);
  });

  it("press a layer's button in that layer's first draw, if it starts pressed", async (test) => {
    write("counting.sjon", counting);
    const late = await pack(`(piece :name it :file "counting.sjon" :during [3 9])`, ["-s", "640x560"]);
    const page = await openPaused(test, session.serve(late));
    await page.evaluate("art.player.draw(0).then(() => art.player.draw(3)).then(() => art.player.draw(3.1))");
    assertNear(await band(page, 0), [51, 0, 51, 255]);
  });

  it("show a press on a paused picture that has no state, and send an option's value", async (test) => {
    const page = await openPaused(test, plain);
    await page.evaluate("art.player.draw(0.1)");
    await (await inTag(page, "[name=first]")).click();
    assertNear(await band(page, 0), [255, 0, 51, 255]);
    await (await inTag(page, "select")).select("3");
    assertNear(await band(page, 0), [0, 0, 31, 255]);
    await (await inTag(page, "[value=Reset]")).click();
    assertNear(await band(page, 0), [0, 0, 51, 255]);
    assert.equal(await (await inTag(page, "select")).evaluate(({ selectedIndex }) => selectedIndex), 1);
  });
});

describe("the panel", () => {
  const small = `<pngine-player id="art" controls paused>
    <img src="${piece}" style="width:358px;height:200px"></pngine-player>`;
  const boxOf = async (page, selector) =>
    (await inTag(page, selector)).evaluate((element) => element.getBoundingClientRect().toJSON());
  const values = (page) => page.evaluate("art.player.controls.flatMap(({ value }) => value)");

  /** Opens the panel, which must have been shut, and checks that it and the whole picture are on the screen, apart. */
  const unfold = async (page) => {
    await events(page);
    assert.ok((await boxOf(page, "details")).height <= 44);
    await (await inTag(page, "summary")).tap();
    await inTag(page, "details:popover-open");
    await page.evaluate("waitFrames(3)");
    const [panel, picture] = [await boxOf(page, "details"), await boxOf(page, "canvas")];
    const [width, height] = await page.evaluate("[innerWidth, innerHeight]");
    const found = JSON.stringify({ panel, picture });
    assert.ok(picture.top >= 0 && picture.bottom <= panel.top && panel.bottom <= height, found);
    assert.ok(panel.left >= 0 && panel.right <= width && panel.height >= 280, found);
    return picture;
  };

  it("opens below a small picture, moves nothing on the page, and shuts again", async (test) => {
    const page = await open(test, small, { prepare: asPhone });
    const length = await page.evaluate("document.documentElement.scrollHeight");
    assertNear([(await unfold(page)).height], [200]);
    assert.equal(await page.evaluate("document.documentElement.scrollHeight"), length);
    await (await inTag(page, "summary")).tap();
    await inTag(page, "details:not([open], [popover])");
    assertNear([(await boxOf(page, "details")).top], [(await boxOf(page, "canvas")).top + 6]);
  });

  it("below a picture is shut by Escape or a tap on the page, and not by one on the piece", async (test) => {
    const page = await open(test, small, { prepare: asPhone });
    const { left, top } = await unfold(page);
    const panel = await inTag(page, "details");
    const isOpen = () => panel.evaluate(({ open }) => open);
    await page.touchscreen.tap(left + 150, top + 100);
    assert.equal(await isOpen(), true);
    await (await inTag(page, "[name=level]")).press("Escape");
    assert.deepEqual(
      [await isOpen(), await page.evaluate("art.shadowRoot.activeElement.localName")],
      [false, "summary"],
    );
    await unfold(page);
    await page.touchscreen.tap(2, top + 100);
    assert.equal(await isOpen(), false);
  });

  it("leaves all of the piece in view in an exported page on a phone", async (test) => {
    await pngine("html", FIXTURE, "-o", `${folder}/phone.html`);
    const page = await open(test, "", { prepare: asPhone });
    await page.goto(pathToFileURL(`${folder}/phone.html`).href);
    assert.ok((await unfold(page)).height > 400);
  });

  it("scrolls under a finger that starts on a control, which moves only for one that goes sideways", async (test) => {
    const page = await open(test, small, { prepare: asPhone });
    await unfold(page);
    const [panel, before] = [await inTag(page, "details"), await values(page)];
    // Firefox's made-up touches scroll nothing, and move no slider.
    for (const selector of IS_FIREFOX ? [] : ["[name=level]", ".square"]) {
      await (await inTag(page, selector)).evaluate((element) => element.scrollIntoView({ block: "nearest" }));
      const [{ left, top }, scrolled] = [await boxOf(page, selector), await panel.evaluate((it) => it.scrollTop)];
      await swipe(page, [
        [left + 30, top + 20],
        [3, -80],
      ]);
      assert.ok((await panel.evaluate((it) => it.scrollTop)) > scrolled + 40);
      assert.deepEqual(await values(page), before);
    }
    for (const [selector, name] of [[".square", "centre"], ...(IS_FIREFOX ? [] : [["[name=level]", "level"]])]) {
      await (await inTag(page, selector)).evaluate((element) => element.scrollIntoView({ block: "nearest" }));
      const { left, top, width } = await boxOf(page, selector);
      await swipe(page, [
        [left + 30, top + 20],
        [width - 30, 0],
      ]);
      assertNear((await valueOf(page, name)).slice(0, 1), [1], 0.01);
    }
  });

  it("works inside a link, and does not follow it", async (test) => {
    const tag = `<pngine-player id="art" controls paused><img src="${piece}"></pngine-player>`;
    const page = await open(test, `<a href="#followed">${tag}</a>`, {
      prepare: (page) => page.setViewport({ width: 800, height: 700 }),
    });
    await events(page);
    const { left, right, top } = await boxOf(page, "[name=level]");
    await page.mouse.click(left + 2, top + 14);
    assert.deepEqual(await valueOf(page, "level"), [0.5]);
    await page.mouse.down();
    await page.mouse.move(right, top + 14, { steps: 5 });
    await page.mouse.up();
    assert.deepEqual(await valueOf(page, "level"), [1]);

    const glows = `art.player.controls.find(({ name }) => name === "glow").value[0]`;
    const initial = await page.evaluate(glows);
    for (const [selector, wanted] of [
      ["[name=glow]", 1 - initial],
      ["label:has([name=glow]) span", initial],
    ]) {
      await (await inTag(page, selector)).click();
      await page.waitForFunction(`${glows} === ${wanted}`);
    }
    await (await inTag(page, "[type=button]")).click();
    await page.waitForFunction("art.player.controls[0].value[0] < 1");
    await (await inTag(page, "summary")).click();
    await inTag(page, "details:not([open])");
    assert.equal(await page.evaluate("location.hash"), "");
    await page.mouse.click(left - 100, top + 100);
    await page.waitForFunction(`location.hash === "#followed"`);
  });
});
