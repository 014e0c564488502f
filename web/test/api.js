// `load`, and the player that it gives.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { browserStill, decodePng, pixel } from "./harness.js";
import { assertNear, COUNTER, open, pack, session, shader } from "./support.js";

const counter = session.serve(await pack(COUNTER));

/** Opens a page with `url` loaded as `player`, on a `canvas` of 100 by 50 CSS pixels. */
const loaded = async (test, url, options = {}) => {
  const page = await open(test, `<canvas id="canvas" width="12" height="1" style="width:100px;height:50px"></canvas>`);
  await page.evaluate(
    async (url, options) => {
      window.player = await window.pngine.load(window.canvas, url, options);
    },
    url,
    options,
  );
  return page;
};

/** The canvas's picture, after running `script` in the page. */
const shown = async (page, script = "") => {
  const url = await page.evaluate(`(async () => { ${script}; return canvas.toDataURL(); })()`);
  return decodePng(Buffer.from(url.split(",")[1], "base64"));
};

describe("the API", () => {
  it("stores 0.5 as 128, and ignores an opaque canvas's alpha, at awkward sizes", async (test) => {
    const page = await open(test);
    const url = session.serve(await pack(shader("return vec4f(1, 0.5, (at.x - 0.5) / 255, 0);")));
    for (const [width, height] of [
      [1, 1],
      [65, 3],
      [101, 75],
    ]) {
      const picture = await browserStill(page, url, { width, height, last: 0, fps: 1 });
      assertNear(pixel(picture, width - 1, height - 1), [255, 128, width - 1, 255]);
    }
  });

  it("loads from bytes, even a view into a larger buffer with more after the PNG", async (test) => {
    const page = await open(test, `<canvas id="canvas" width="7"></canvas>`);
    const picture = await shown(
      page,
      `
      const file = new Uint8Array(await (await fetch("${counter}")).arrayBuffer());
      await pngine.load(document.createElement("canvas"), file.buffer);
      await pngine.load(canvas, new Uint8Array([9, ...file, 9, 9]).subarray(1))`,
    );
    assertNear(pixel(picture), [1, 7, 0, 255], 0);
  });

  it("draws one step at a time, and seeks", async (test) => {
    const page = await loaded(test, counter);
    assertNear(
      pixel(await shown(page, "await waitFrames(3); await player.draw(); await player.draw()")),
      [3, 12, 0, 255],
      0,
    );
    const clock = await loaded(test, session.serve(await pack(shader("return vec4f(pngine.time / 255);"))));
    assert.equal(pixel(await shown(clock, "await player.seek(40)"))[0], 40);
    assert.equal(await clock.evaluate("player.time"), 40);
  });

  it("starts each draw from a canvas of zeros, however many share a frame", async (test) => {
    const adding = COUNTER.replace(":load-op clear", ":load-op load").replace(
      "preferred-canvas-format)",
      "preferred-canvas-format (blend (color :dst-factor one) (alpha)))",
    );
    const page = await loaded(test, session.serve(await pack(adding)));
    assert.equal(pixel(await shown(page, "await Promise.all([player.draw(), player.draw()])"))[0], 3);
  });

  it("paces draws at `fps` whatever the display's rate, and holds the clock while paused", async (test) => {
    const page = await loaded(test, counter);
    const seconds = await page.evaluate(async () => {
      let next,
        now = 1000;
      window.requestAnimationFrame = (callback) => ((next = callback), 1);
      const second = async (rate) => {
        const [submits, time] = [window.spy.submits, window.player.time];
        window.player.play();
        for (let frame = 0; frame < rate; frame++) await next((now += 1000 / rate));
        window.player.pause();
        await window.player.draw();
        now += 5000;
        return [window.spy.submits - submits - 1, window.player.time - time];
      };
      return [await second(60), await second(144), await second(75), await second(30)];
    });
    assertNear(
      seconds.map(([draws]) => draws),
      [60, 60, 60, 30],
    );
    assertNear(
      seconds.map(([, time]) => time),
      [1, 1, 1, 1],
      0.05,
    );
  });

  it("sets uniforms of each shape, and refuses an unknown name", async (test) => {
    const declarations = "struct S { gain: f32, tint: vec3f, n: i32, stops: array<vec4f, 2> } var<uniform> s: S;";
    const body =
      "return vec4f(array(s.tint, vec3(s.gain, f32(-s.n), 0), s.stops[0].xyz, s.stops[1].xyz)[u32(at.x) % 4] / 255, 1);";
    const page = await loaded(
      test,
      session.serve(await pack(`(uniform :name tint :value [1 2 3]) ${shader(body, declarations)}`)),
    );
    const picture = await shown(
      page,
      `
      player.set("tint", new Float32Array([10, 20]));
      player.set("gain", 30);
      player.set("n", -40.9);
      player.set("stops", [[1, 2, 3, 4], [5, 6, 7, 8]]);
      player.set("stops.1", [50]);
      await player.draw()`,
    );
    assert.deepEqual(
      [0, 1, 2, 3].map((x) => pixel(picture, x).slice(0, 3)),
      [
        [10, 20, 3],
        [30, 40, 0],
        [1, 2, 3],
        [50, 6, 7],
      ],
    );
    assert.ok((await page.evaluate("player.uniforms")).includes("stops"));
    for (const name of ["missing", "stops.2", "gain.0", "constructor"]) {
      await assert.rejects(
        page.evaluate((name) => window.player.set(name, 1), name),
        { message: new RegExp(`no uniform is called \`${name}\``) },
      );
    }
  });

  it("keeps one program's uniforms from another", async (test) => {
    const page = await loaded(test, counter);
    assert.equal(pixel(await shown(page, `player.set("blue", 9); await pngine.load(canvas, "${counter}")`))[2], 0);
  });

  it("replaces canvas-sized textures on a resize, and keeps the rest", async (test) => {
    const page = await loaded(test, counter);
    const picture = await shown(page, `player.set("blue", 5); canvas.width = 33; await player.draw()`);
    assertNear(pixel(picture, 32), [2, 33, 5, 255], 0);
    assert.equal(await page.evaluate("spy.alive.size"), 3);
  });

  it("reports the pointer", async (test) => {
    // Pixel k shows float k, as 128 + 4 times its value; the fractions are scaled up by 20.
    const fields = "x y clickX clickY dx dy buttons pressure modifiers scrollX scrollY".split(" ");
    const scaled = fields.map((field, k) => `pointer.${field} * ${k < 6 || k === 7 ? 20 : 1}`);
    const url = session.serve(await pack(shader(`return vec4f((128 + 4 * array(${scaled}, 0)[u32(at.x)]) / 255);`)));
    const page = await loaded(test, url);
    const expect = async (stated) => {
      const picture = await shown(page, "await waitFrames(2); await player.draw()");
      const found = fields.map((_, k) => (pixel(picture, k)[0] - 128) / 4 / (k < 6 || k === 7 ? 20 : 1));
      assertNear(
        found,
        fields.map((field) => stated[field] ?? 0),
        0.02,
      );
    };
    await expect({});
    await page.mouse.move(25, 25);
    await page.mouse.move(50, 10);
    await expect({ x: 0.5, y: 0.2, dx: 0.25, dy: -0.3 });
    await page.keyboard.down("Shift");
    await page.mouse.down();
    await page.keyboard.down("Space");
    const pressed = { clickX: 0.5, clickY: 0.2, buttons: 1, pressure: 0.5 };
    await expect({ x: 0.5, y: 0.2, ...pressed, modifiers: 17 });
    await page.keyboard.up("Shift");
    await page.keyboard.up("Space");
    await page.mouse.move(300, 25);
    await expect({ x: 1, y: 0.5, dx: 0.5, dy: 0.3, ...pressed });
    await page.mouse.up();
    await expect({ x: 1, y: 0.5, clickX: -0.5, clickY: -0.2 });
    // Coming back is not a move.
    await page.mouse.move(75, 25);
    await page.mouse.wheel({ deltaX: -3, deltaY: 120 });
    await expect({ x: 0.75, y: 0.5, clickX: -0.5, clickY: -0.2, scrollX: -1, scrollY: 1 });
  });

  it("survives a lost device, with its uniforms and its clock", async (test) => {
    const page = await loaded(test, counter);
    await page.evaluate(`player.set("blue", 77); player.seek(3)`);
    const submits = await page.evaluate("spy.devices[0].destroy(), spy.submits");
    await page.waitForFunction(`spy.submits > ${submits}`);
    assertNear(pixel(await shown(page, "await player.draw()")), [2, 12, 77, 255], 0);
    assert.deepEqual(await page.evaluate("[spy.devices.length, player.time]"), [2, 3]);
  });

  it("frees everything when it is destroyed, and then does nothing", async (test) => {
    const page = await loaded(test, counter);
    const state = await page.evaluate(async () => {
      window.player.play();
      window.player.destroy();
      window.player.play();
      await window.player.draw();
      await window.waitFrames(3);
      return [window.spy.alive.size, window.spy.submits];
    });
    assert.deepEqual(state, [0, 1]);
  });
});
