// The pointer and the keyboard, as a program reads them.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { IS_FIREFOX, pixel, pngine } from "./harness.js";
import {
  accessibleName,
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
  shown,
  swipe,
  write,
} from "./support.js";

/** A program whose pixel k has the kth of `values` as its red. They may read the uniform `input`, of that type. */
const probe = async (source, type, values) =>
  session.serve(
    await pack(`(buffer :name inputs :size 96 :usage [uniform copy-dst])
      (queue :name tick (write-buffer :buffer inputs :data ${source}))
      (shader-module :name code :code """
        @group(0) @binding(0) var<uniform> input: ${type};
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
          return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
        }
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
          let values = array(${values});
          return vec4f(values[min(u32(at.x), ${values.length - 1})] / 255);
        }""")
      (render-pipeline :name showing :layout auto
        (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
      (bind-group :name shown :layout showing (entry :binding 0 :buffer inputs))
      (render-pass :name show :pipeline showing :bind-groups [shown]
        (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
      (frame :name main :perform [tick show])`),
  );

/** Draws once, and returns the reds of the first pixels. */
const draw = async (page, count) => {
  const picture = await shown(page, "await waitFrames(2); await player.draw()");
  return Array.from({ length: count }, (_, x) => pixel(picture, x)[0]);
};

const FIELDS = "x y clickX clickY dx dy buttons pressure modifiers scrollX scrollY".split(" ");
/** Fractions are shown in hundredths, and counts in fourths. */
const scale = (k) => (k < 6 || k === 7 ? 100 : 4);
const pointer = await probe(
  "pointer-inputs",
  "array<vec4f, 3>",
  FIELDS.map((_, k) => `128 + input[${k >> 2}][${k % 4}] * ${scale(k)}`),
);

/** Draws once, and checks the fields that are stated. With `others`, it checks that the rest have that value. */
const expectPointer = async (page, stated, others) => {
  const found = (await draw(page, FIELDS.length)).map((red, k) => (red - 128) / scale(k));
  assertNear(
    found,
    FIELDS.map((field, k) => stated[field] ?? others ?? found[k]),
    0.011,
  );
};

/** Makes the `player` and the `canvas` of a paused tag the page's. */
const openTag = async (test, url, style, after = "", options = {}) => {
  const page = await open(
    test,
    `<pngine-player id="art" paused src="${url}" style="${style}"></pngine-player>${after}`,
    options,
  );
  await events(page);
  await page.evaluate(`player = art.player; canvas = art.shadowRoot.querySelector("canvas"); 0`);
  return page;
};

describe("the pointer", () => {
  it("moves, presses, drags outside and scrolls", async (test) => {
    const page = await loaded(test, pointer);
    // Space and the wheel would scroll the article.
    await page.evaluate("onkeydown = canvas.onwheel = () => false; 0");
    await expectPointer(page, {}, 0);
    const at = await pointsOf(page);
    await page.mouse.move(...at(25, 25));
    await page.mouse.move(...at(50, 10));
    await expectPointer(page, { x: 0.5, y: 0.2, dx: 0.25, dy: -0.3 }, 0);
    await page.keyboard.down("Shift");
    await page.mouse.down();
    await page.keyboard.down(" ");
    const pressed = { clickX: 0.5, clickY: 0.2, buttons: 1, pressure: 0.5 };
    await expectPointer(page, { x: 0.5, y: 0.2, ...pressed, modifiers: 17 }, 0);
    await page.keyboard.up("Shift");
    await page.keyboard.up(" ");
    await page.mouse.move(...at(300, 25));
    await expectPointer(page, { x: 1, y: 0.5, dx: 0.5, dy: 0.3, ...pressed }, 0);
    await page.mouse.up();
    await page.mouse.move(...at(301, 25));
    await expectPointer(page, { x: 1, y: 0.5, clickX: -0.5, clickY: -0.2 }, 0);
    // Coming back is not a move.
    await page.mouse.move(...at(75, 25));
    await page.mouse.wheel({ deltaX: -25, deltaY: 200 });
    await expectPointer(page, { x: 0.75, y: 0.5, clickX: -0.5, clickY: -0.2, scrollX: -0.25, scrollY: 2 }, 0);
  });

  it("scrolls by the distance, in whichever unit and however many events", async (test) => {
    const page = await loaded(test, pointer);
    for (const [event, count, scrollY] of [
      [{ deltaY: 2.5 }, 20, 0.5],
      [{ deltaY: -3, deltaMode: 1 }, 2, -2],
      [{ deltaY: 1, deltaMode: 2 }, 1, 1],
    ]) {
      const send = `canvas.dispatchEvent(new WheelEvent("wheel", ${JSON.stringify(event)}))`;
      await page.evaluate(`for (let k = 0; k < ${count}; k++) ${send}`);
      await expectPointer(page, { scrollX: 0, scrollY });
    }
  });

  it("is exact under zoom, padding, borders and transforms", async (test) => {
    const page = await loaded(test, pointer);
    for (const [style, x, y] of [
      ["zoom:2", 150, 20],
      ["padding:10px;border:5px solid;box-sizing:content-box", 90, 25],
      ["zoom:2;padding:10px;box-sizing:border-box", 140, 32],
      ["scale:3;transform-origin:0 0", 225, 30],
      ["rotate:180deg", 25, 40],
    ]) {
      await page.evaluate(`canvas.style = "display:block;width:100px;height:50px;${style}"`);
      const at = await pointsOf(page);
      await page.mouse.move(...at(x, y));
      await expectPointer(page, { x: 0.75, y: 0.2 });
    }
  });

  it("follows a page that the wheel scrolls under it, and counts that wheel only after a click", async (test) => {
    const page = await openTag(test, pointer, "width:200px;height:400px", `<div style="height:3000px"></div>`);
    const at = await pointsOf(page);
    await page.mouse.move(...at(100, 100));
    await page.mouse.wheel({ deltaY: 100 });
    await page.waitForFunction("scrollY >= scrolledTo + 100");
    await expectPointer(page, { x: 0.5, y: 0.5, scrollY: 0 });
    await page.mouse.click(...at(100, 100));
    await page.mouse.wheel({ deltaY: 100 });
    await page.waitForFunction("scrollY >= scrolledTo + 200");
    await expectPointer(page, { x: 0.5, y: 0.75, scrollY: 1 });
  });

  it("is found on a piece that jumps from far away to lie under it", async (test) => {
    const space = `<div style="height:4000px"></div>`;
    const image = `<img src="${pointer}" style="display:block;margin:auto;width:200px;height:100px">`;
    const page = await open(test, `${space}<pngine-player id="art" paused>${image}</pngine-player>${space}`);
    await events(page);
    await page.evaluate(`player = art.player; canvas = art.shadowRoot.querySelector("canvas"); 0`);
    // The browser's own event comes before the tag has been told that it is near, as this one does.
    await page.$eval("#art img", (poster) => {
      poster.scrollIntoView({ block: "center", behavior: "instant" });
      const { left, top } = poster.getBoundingClientRect();
      poster.dispatchEvent(
        new PointerEvent("pointerenter", { isPrimary: true, clientX: left + 50, clientY: top + 50 }),
      );
      poster.dispatchEvent(new PointerEvent("pointerleave", { isPrimary: true }));
    });
    await expectPointer(page, { x: 0.25, y: 0.5 }, 0);
  });

  it("is dragged sideways by a finger, and up and down only under `touch-action: none`", async (test) => {
    const tag = (style) =>
      `<pngine-player id="art" paused style="${style}"><picture><img src="${pointer}" style="width:200px;height:200px"></picture></pngine-player>`;
    for (const [style, action, by] of [
      ["", "pan-y pinch-zoom", [100, 0]],
      ["touch-action:none", "none", [0, -100]],
    ]) {
      const page = await open(test, tag(style), { prepare: asPhone });
      await events(page);
      await page.evaluate(`player = art.player; canvas = art.shadowRoot.querySelector("canvas"); 0`);
      assert.deepEqual(
        await page.$eval("img", (image) => [getComputedStyle(image).touchAction, image.style.touchAction]),
        [action, ""],
      );
      await swipe(page, [(await pointsOf(page))(50, 150), by]);
      await expectPointer(page, { dx: by[0] / 200, dy: by[1] / 200 });
      assert.equal(await page.evaluate("scrollY - scrolledTo"), 0);
    }
  });

  it("does not save up for Play what was done while paused", async (test) => {
    const page = await openTag(test, pointer, "width:200px;height:200px");
    const at = await pointsOf(page);
    await page.mouse.click(...at(150, 100));
    await page.mouse.down();
    await page.mouse.move(...at(100, 150), { steps: 4 });
    await page.mouse.up();
    await page.evaluate("player.play(); player.pause()");
    await expectPointer(page, { x: 0.5, y: 0.75 }, 0);
  });

  it("is the first finger, whatever a second one does", async (test) => {
    const page = await openTag(test, pointer, "width:200px;height:200px;touch-action:none");
    const at = await pointsOf(page);
    const first = await page.touchscreen.touchStart(...at(100, 150));
    const second = await page.touchscreen.touchStart(...at(180, 60));
    await second.move(...at(160, 20));
    await second.end();
    await expectPointer(page, { x: 0.5, y: 0.75, dx: 0, dy: 0, clickX: 0.5, buttons: 1 });
    await first.end();
    await expectPointer(page, { x: 0.5, y: 0.75, clickX: -0.5, buttons: 0 });
  });

  it("shows each click between two draws, and drags on a tag rather than dragging its picture", async (test) => {
    const page = await openTag(test, pointer, "width:200px;height:200px");
    const at = await pointsOf(page);
    await page.mouse.click(...at(100, 150));
    await page.mouse.click(...at(150, 100));
    for (const clickX of [0.5, -0.5, 0.75, -0.75]) await expectPointer(page, { clickX, buttons: +(clickX > 0) });
    await page.mouse.down();
    await page.mouse.move(...at(50, 150), { steps: 4 });
    await expectPointer(page, { x: 0.25, y: 0.75, buttons: 1 });
  });

  it("gives Shadertoy's numbers for a drag", async (test) => {
    const values = [0, 1, 2, 3].map((k) => `128 + input[${k}]`);
    const page = await loaded(test, await probe("drag-inputs", "vec4f", values), { fit: true });
    const expectDrag = async (...wanted) =>
      assert.deepEqual(
        (await draw(page, 4)).map((red) => red - 128),
        wanted,
      );
    const at = await pointsOf(page);
    await page.mouse.move(...at(25, 25));
    await expectDrag(0, 0, 0, 0);
    await page.mouse.down();
    await expectDrag(25, 25, 25, 25);
    await page.mouse.move(...at(75, 0));
    await expectDrag(75, 50, 25, -25);
    await page.mouse.up();
    await page.mouse.move(...at(10, 10));
    await expectDrag(75, 50, -25, -25);
  });
});

describe("the keyboard", async () => {
  /** Whether each of Q and the left arrow is down, pressed and toggled. */
  const bits = [81, 37].flatMap((key) =>
    [0, 2, 4].map((set) => `f32((input[${set}][${key >> 5}] >> ${key % 32}) & 1)`),
  );
  const keyboard = await probe("keyboard-inputs", "array<vec4u, 6>", bits);
  const keys = async (page) => (await draw(page, 6)).join("");

  it("reaches a tag only while it has the focus, and shows a short press in exactly one draw", async (test) => {
    const page = await openTag(test, keyboard, "width:200px", `<input id="field"><div style="height:3000px"></div>`);
    await page.keyboard.press("q");
    assert.equal(await keys(page), "000000");
    const at = await pointsOf(page);
    await page.mouse.click(...at(150, 150));
    await page.keyboard.press("q");
    await page.keyboard.down("ArrowLeft");
    assert.equal(await keys(page), "111111");
    assert.equal(await keys(page), "001101");
    await page.keyboard.press(" ");
    await page.focus("#field");
    await page.keyboard.press("q");
    assert.equal(await keys(page), "001001");
    assert.deepEqual(await page.evaluate("[field.value, scrollY - scrolledTo]"), ["q", 0]);
  });

  it("goes by a key's place and not its letter, and lets Tab through", async (test) => {
    const page = await loaded(test, keyboard);
    await page.evaluate(`document.body.append(document.createElement("input"))`);
    await page.keyboard.press("Tab");
    // That place is A on a French keyboard.
    await page.evaluate(
      `document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { code: "KeyQ", key: "a" }))`,
    );
    assert.equal(await keys(page), "111000");
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate("document.activeElement.localName"), "input");
  });

  const game = `<pngine-player id="art"><img src="${keyboard}" style="width:300px;height:200px"></pngine-player>`;
  /** Presses the down arrow, and says whether the piece took it from the page. */
  const steers = async (page) => {
    await page.evaluate(`addEventListener("keydown", (event) => (window.isTaken = event.defaultPrevented))`);
    await page.keyboard.press("ArrowDown");
    return page.evaluate("isTaken");
  };
  const hintOf = async (page) => (await inTag(page, ".hint")).evaluate((hint) => hint.textContent);

  for (const [way, leave] of Object.entries({
    Escape: (page) => page.keyboard.press("Escape"),
    "scrolling away": (page) =>
      page.mouse.wheel({ deltaY: 400 }).then(() => page.waitForFunction("scrollY >= scrolledTo + 400")),
  })) {
    it(`goes back to the page after ${way}, and the tag says how to have it again`, async (test) => {
      const page = await open(test, game);
      await events(page);
      await page.mouse.click(...(await pointsOf(page))(150, 100));
      assert.deepEqual([await steers(page), await hintOf(page)], [true, ""]);
      await leave(page);
      await page.waitForFunction("document.activeElement === document.body");
      const before = await page.evaluate("scrollY");
      assert.deepEqual([await steers(page), await hintOf(page)], [false, "Click to use the keyboard"]);
      await page.waitForFunction(`scrollY > ${before}`);
    });
  }

  it("takes the focus under its image's name, and leaves the image's markup alone", async (test) => {
    const page = await open(test, `<input id="field">${game.replace("<img", `<img alt="A maze"`)}`);
    await events(page);
    const ring = () => page.evaluate("getComputedStyle(art.shadowRoot.activeElement).outlineStyle");
    await page.mouse.click(...(await pointsOf(page))(150, 100));
    assert.deepEqual([await steers(page), await ring()], [true, "none"]);
    await page.focus("#field");
    await page.keyboard.press("Tab");
    assert.deepEqual([await steers(page), await ring()], [true, "auto"]);
    if (!IS_FIREFOX) assert.equal(await accessibleName(page, "art.shadowRoot.activeElement"), "A maze");
    await page.evaluate("field.focus(); art.focus()");
    assert.equal(await steers(page), true);
    assert.deepEqual(await page.evaluate("document.images[0].getAttributeNames()"), ["alt", "src", "style"]);
  });

  it("stays held down through a click on the piece", async (test) => {
    const page = await openTag(test, keyboard, "width:200px");
    const at = await pointsOf(page);
    await page.mouse.click(...at(150, 150));
    await page.keyboard.down("ArrowLeft");
    assert.equal(await keys(page), "000111");
    await page.mouse.click(...at(100, 150));
    assert.equal(await keys(page), "000101");
  });

  it("steers again after Pause and Play, without the keys that were pressed meanwhile", async (test) => {
    const page = await open(test, game);
    await events(page);
    await page.evaluate(`player = art.player; canvas = art.shadowRoot.querySelector("canvas"); 0`);
    const button = await inTag(page, "[part=button]");
    await button.click();
    await page.keyboard.press("q");
    await button.click();
    assert.equal(await keys(page), "000000");
    assert.equal(await steers(page), true);
  });

  it("steers an exported game at once, and after Escape, as nothing there scrolls", async (test) => {
    const packed = Buffer.from(await (await fetch(keyboard)).arrayBuffer());
    await pngine("html", write("game.png", packed));
    const page = await open(test);
    await page.goto(pathToFileURL(`${folder}/game.html`).href);
    await events(page);
    assert.equal(await steers(page), true);
    await page.keyboard.press("Escape");
    await page.evaluate("waitFrames(3)");
    assert.equal(await steers(page), true);
  });

  it("is not taken by `autofocus` from a field that has it", async (test) => {
    const page = await open(
      test,
      `<input id="field"><script>field.focus()</script>${game.replace(">", " autofocus>")}`,
    );
    await events(page);
    assert.equal(await page.evaluate("document.activeElement.id"), "field");
  });
});
