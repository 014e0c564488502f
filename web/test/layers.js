// Layers: each draws what its piece draws alone, through all that a player does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { checkNesting } from "../src/layers/nesting.js";
import { browserStill, differingShare, pixel, pngine, repository } from "./harness.js";
import {
  assertNear,
  COUNTER,
  events,
  folder,
  inTag,
  loaded,
  open,
  pack,
  pointsOf,
  screenshot,
  session,
  shader,
  shown,
  write,
} from "./support.js";

let pieces = 0;

/** A `piece` form that plays that document under the name `inner`. */
const layer = (text, keys = "") => {
  const name = `layer${pieces++}.sjon`;
  write(name, text);
  return `(piece :name inner :file "${name}" ${keys})`;
};

/** Shows the texels of `inner` from the top left, and repeats them. */
const TILED = shader("return textureLoad(inner, vec2u(at.xy) % textureDimensions(inner), 0);");

const served = async (text) => session.serve(await pack(text));

describe("a layer", () => {
  describe("that is late, scaled and nested draws what it draws alone", () => {
    let page;
    before(async () => (page = await session.open()));
    after(() => page.close());

    const FIXTURES = `camera canvas compute-pass copies deep-images depth dispatches feedback inputs layers mipmaps
      multisample order pass-runs pooled-buffers pooled-textures sequences sizes sound uniforms uploads wasm`;
    for (const name of FIXTURES.split(/\s+/)) {
      it(name, async () => {
        const file = await pngine("pack", repository(`fixtures/language/${name}.sjon`), "-o", "-", "--poster", "none");
        write(`${name}.png`, file);
        const middle = `(piece :name inner :file "${name}.png" :scale 0.5 :during [0.2 9]) ${TILED}`;
        const url = await served(`${layer(middle, ":scale 2 :during [0.2 9]")} ${TILED}`);
        const still = { width: 64, height: 64, fps: 5 };
        const alone = await browserStill(page, session.serve(file), { ...still, last: 5 });
        // The pieces around it are opaque, so they show its straight colours.
        alone.data.forEach((_, at) => at % 4 === 3 && (alone.data[at] = 255));
        assert.equal(differingShare(await browserStill(page, url, { ...still, last: 7 }), alone, 1, 2), 0);
      });
    }
  });

  it("shares no state with another copy, not even its WASM's memory", async (test) => {
    write("twin.png", await pngine("pack", repository("fixtures/language/wasm.sjon"), "-o", "-", "--poster", "none"));
    const text = `(piece :name a :file "twin.png") (piece :name b :file "twin.png" :during [0.4 9])
      ${shader("return vec4f(textureLoad(a, vec2(36, 4), 0).b, textureLoad(b, vec2(36, 4), 0).b, 0, 1);")}`;
    const still = { width: 64, height: 64, last: 5, fps: 5 };
    assertNear(pixel(await browserStill(await open(test), await served(text), still)), [110, 70, 0, 255]);
  });

  it("runs only in its span, by its own clock, and is zeros in every level outside it", async (test) => {
    const clock = shader("return vec4f(pngine.time * 10, f32(pngine.frame), 200, 255) / 255;");
    const text = `${layer(clock, ":during [2 4] :mipmaps true")}
      ${shader("return textureLoad(inner, vec2(0), u32(at.x) % 2 * 2);")}`;
    const page = await loaded(test, await served(text));
    const times = [
      [1, [0, 0, 0]],
      [2 - 1e-7, [0, 0, 200]],
      [3.5, [15, 90, 200]],
      [4, [0, 0, 0]],
      [3, [10, 60, 200]],
      [0, [0, 0, 0]],
    ];
    for (const [time, color] of times) {
      const picture = await shown(page, `await player.seek(${time})`);
      for (const x of [0, 1]) assertNear(pixel(picture, x), [...color, 255]);
    }
  });

  it("learns of a resize that came while it was not running", async (test) => {
    const text = shader("return vec4f(f32(pngine.resized), pngine.width / 255, 0, 1);");
    const page = await loaded(test, await served(`${layer(text, ":during [0 2] :scale 0.5")} ${TILED}`));
    assertNear(pixel(await shown(page, "await player.draw(1)")), [0, 6, 0, 255]);
    await page.evaluate("canvas.width = 40; player.draw(3)");
    assertNear(pixel(await shown(page, "await player.draw(1)")), [255, 20, 0, 255]);
    assertNear(pixel(await shown(page, "await player.draw(1)")), [0, 20, 0, 255]);
  });

  it("keeps its state through a resize, takes no step for a paused move, and survives a lost device", async (test) => {
    const page = await loaded(test, await served(`${layer(COUNTER, ":scale 0.5")} ${TILED}`));
    assertNear(pixel(await shown(page, "canvas.width = 40; await player.draw()")), [2, 20, 0, 255], 0);
    for (const blue of [9, 77]) {
      const moved = await shown(page, `player.set("inner.blue", ${blue}); await nextEvent(player, "draw")`);
      assertNear(pixel(moved), [3, 20, blue, 255], 0);
    }
    assertNear(pixel(await shown(page, "await player.draw()")), [3, 20, 77, 255], 0);
    const rebuilt = await shown(page, `spy.devices[0].destroy(); await nextEvent(player, "draw")`);
    assertNear(pixel(rebuilt), [1, 20, 77, 255], 0);
    assert.equal(await page.evaluate("player.destroy(), spy.alive.size"), 0);
  });

  it("gets the keys", async (test) => {
    const text = shader("return vec4f(f32(key_toggled(65)), 0, 1, 1);");
    const page = await loaded(test, await served(layer(text)));
    await page.evaluate("player.play(), canvas.focus()");
    await page.keyboard.press("a");
    assertNear(pixel(await shown(page, "await player.draw()")), [255, 0, 255, 255]);
  });

  it("has an orbit camera that turns while it is paused, and goes back", async (test) => {
    const text = `(camera :name eye :orbit true) ${shader("return vec4f(eye.position.x / 10 + 0.5, 0, 0, 1);")}`;
    const page = await loaded(test, await served(layer(text)));
    const at = await pointsOf(page);
    await page.mouse.move(...at(50, 25));
    await page.mouse.down();
    await page.mouse.move(...at(40, 25), { steps: 3 });
    await page.mouse.up();
    const [turned] = pixel(await shown(page, "await waitFrames(20); await player.draw()"));
    assert.ok(Math.abs(turned - 128) > 30, `${turned}`);
    assertNear(pixel(await shown(page, "player.resetView(); await player.draw()")), [128, 0, 0, 255]);
  });

  it("has its controls in the tag's panel, under its name", async (test) => {
    const text = `(uniform :name feed :value [0] :range [0 1]) ${shader("return vec4f(params.feed, 0, 1, 1);")}`;
    const url = await served(layer(text).replace("inner", "coral"));
    const page = await open(test, `<pngine-player id="art" controls src="${url}" style="width:600px"></pngine-player>`);
    await (await inTag(page, "details")).evaluate((panel) => (panel.open = true));
    assert.match(await page.evaluate(`art.shadowRoot.querySelector(".list").textContent`), /coral\.feed/);
    await (await inTag(page, "[name='coral.feed']")).press("End");
    await page.evaluate("waitFrames(4)");
    assertNear(pixel(await screenshot(page)), [255, 0, 255, 255]);
  });

  it("plays from an exported page, which credits it as text", async (test) => {
    const meta = `(meta :title "Reef \\"><img src=x>" :author "Zoë" :license "MIT" :url "https://example.com/reef")`;
    const reef = `${meta} (input :name card) ${shader("return textureLoad(card, vec2(200, 0), 0);")}`;
    const source = write("exported.sjon", layer(layer(reef)));
    await pngine("html", source);
    const page = await open(test);
    await page.goto(pathToFileURL(`${folder}/exported.html`).href);
    assert.deepEqual(await events(page), ["load"]);
    assertNear(pixel(await screenshot(page)), [204, 204, 0, 255]);
    const credits = await page.$$eval("meta[name='dcterms.hasPart']", (all) => all.map(({ content }) => content));
    assert.deepEqual(credits, [`Reef "><img src=x> by Zoë · MIT · https://example.com/reef`]);
    assert.equal(await page.evaluate("document.images.length"), 1);
  });

  it("and an input cost a plain piece no file, in a page or in an exported one", async (test) => {
    const plain = write("plain.sjon", shader("return vec4f(1);"));
    const page = await loaded(test, await served(readFileSync(plain, "utf8")));
    const fetched = await page.evaluate(`performance.getEntriesByType("resource").map(({ name }) => name).join()`);
    assert.match(fetched, /pngine\.js/);
    assert.doesNotMatch(fetched, /pngine-\w+\.js/);
    assert.doesNotMatch(`${await pngine("html", plain, "-o", "-")}`, /pngine-\w+\.js": "data:/);
  });

  it("is refused if it runs itself, runs twice, or lies too deep", () => {
    /** Layer `k` has frame `k + 1`, and holds all the layers after it. */
    const chain = (length) => ({
      shaders: [],
      frames: Array.from({ length: length + 1 }, (_, k) => ({ layers: k < length ? [{ layer: k }] : [] })),
      layers: Array.from({ length }, (_, k) => ({
        ranges: [
          [0, 0],
          [k + 1, length + 1],
          [k + 1, length],
        ],
      })),
    });
    const spoilt = (spoil) => () => {
      const forms = chain(2);
      spoil(forms);
      checkNesting(forms);
    };
    checkNesting(chain(8));
    assert.throws(() => checkNesting(chain(9)), /limit of 8 levels of layers/);
    assert.throws(() => checkNesting(chain(65)), /limit of 64 layers/);
    assert.throws(
      spoilt(({ frames }) => frames[1].layers.push({ layer: 0 })),
      /do not nest/,
    );
    assert.throws(
      spoilt(({ frames }) => frames[0].layers.push({ layer: 0 })),
      /do not nest/,
    );
    assert.throws(
      spoilt(({ layers }) => (layers[0].ranges[1][0] = 0)),
      /do not nest/,
    );
    assert.throws(
      spoilt(({ layers }) => (layers[0].ranges[2][0] = 0)),
      /do not nest/,
    );
  });
});
