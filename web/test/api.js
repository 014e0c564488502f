// `load`, and the player that it gives.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { browserStill, pixel } from "./harness.js";
import { assertNear, COUNTER, loaded, open, pack, session, shader, shown } from "./support.js";

const counter = session.serve(await pack(COUNTER));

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

  it("loads from a file, a response and a promise of one, and names what else it is given", async (test) => {
    const page = await open(test, `<canvas id="canvas" width="7"></canvas>`);
    const fetched = `fetch("${counter}")`;
    for (const source of [`new File([await (await ${fetched}).blob()], "a.png")`, `await ${fetched}`, fetched]) {
      assertNear(pixel(await shown(page, `await pngine.load(canvas, ${source})`)), [1, 7, 0, 255], 0);
    }
    for (const [call, message] of [
      [`canvas, fetch("/missing.png")`, /HTTP 404/],
      ["canvas, undefined", /must be a URL, a Blob/],
      [`null, "${counter}"`, /must be a canvas/],
      [`canvas, "${counter}", { fps: 0 }`, /`fps` must be more than 0/],
    ]) {
      await assert.rejects(page.evaluate(`pngine.load(${call})`), message);
    }
  });

  it("refuses a time that is not finite, and keeps its clock", async (test) => {
    const page = await loaded(test, counter);
    await page.evaluate("player.seek(2)");
    for (const script of ["player.seek(NaN)", "player.draw(Infinity)", "player.time = 0 / 0"]) {
      await assert.rejects(page.evaluate(script), /must be finite/);
    }
    assert.equal(await page.evaluate("player.time"), 2);
  });

  /** Sets a uniform, and waits for the redraw. */
  const setting = (name, value) =>
    `player.set("${name}", ${value}); await new Promise((drawn) => player.addEventListener("draw", drawn))`;

  it("redraws once when uniforms are set while it is paused", async (test) => {
    const gain = shader("return vec4f(s.gain / 255);", "struct S { gain: f32 } var<uniform> s: S;");
    const page = await loaded(test, session.serve(await pack(gain)));
    assert.equal(pixel(await shown(page, `player.set("gain", 8); ${setting("gain", 9)}`))[0], 9);
    assert.deepEqual(await page.evaluate("waitFrames(4).then(() => [spy.submits, player.paused])"), [2, true]);
  });

  it("shows a paused simulation's new uniform without taking it a step on", async (test) => {
    const trail = `(pass-graph (pass :name main :feedback true :code """
      struct S { blue: f32 } var<uniform> s: S;
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(textureLoad(prev_main, vec2u(at.xy), 0).r + 1.0 / 255, 12.0 / 255, s.blue / 255, 1);
      }"""))`;
    for (const url of [counter, session.serve(await pack(trail))]) {
      const page = await loaded(test, url);
      const alive = await page.evaluate("spy.alive.size");
      // Each redraw is a preview of the second draw.
      for (const blue of [5, 6, 7]) assertNear(pixel(await shown(page, setting("blue", blue))), [2, 12, blue, 255], 0);
      assertNear(pixel(await shown(page, "await player.draw()")), [2, 12, 7, 255], 0);
      assert.equal(await page.evaluate("spy.alive.size"), alive);
    }
  });

  it("can save and restore every kind of buffer and texture for that", async (test) => {
    const idle = `(buffer :name readback :size 8 :usage [map-read copy-dst])
      (texture :name depth :size canvas :format depth24plus-stencil8 :sample-count 4 :usage [render-attachment])
      (texture :name volume :size [8 4 8] :dimension 3d :mip-level-count 3 :format r8unorm :usage [texture-binding])
      (texture :name layers :size [5 5 6] :mip-level-count 2 :format rgba16float :usage [texture-binding])`;
    const page = await loaded(test, session.serve(await pack(idle + COUNTER)));
    assertNear(pixel(await shown(page, setting("blue", 5))), [2, 12, 5, 255], 0);
  });

  it("names the feature or the limit that the adapter lacks", async (test) => {
    // This adapter has no optional feature, and WebGPU's default limits.
    const prepare = (page) =>
      page.evaluateOnNewDocument(() => {
        const { requestDevice } = window.GPUAdapter?.prototype ?? {};
        if (requestDevice)
          window.GPUAdapter.prototype.requestDevice = function () {
            return requestDevice.call(this);
          };
      });
    const page = await open(test, `<canvas id="canvas"></canvas>`, { prepare });
    const texture = (format, usage) => `(texture :name t :size [4 4] :format ${format} :usage [${usage}]) ${COUNTER}`;
    for (const [text, lack] of [
      [shader("return vec4f(f32(f16(at.x)));", "enable f16;"), "it lacks `shader-f16`"],
      [`(query-set :name q :type timestamp :count 2) ${COUNTER}`, "it lacks `timestamp-query`"],
      [texture("depth32float-stencil8", "render-attachment"), "it lacks `depth32float-stencil8`"],
      [texture("rg11b10ufloat", "render-attachment"), "it lacks `rg11b10ufloat-renderable`"],
      [texture("bgra8unorm", "storage-binding"), "it lacks `bgra8unorm-storage`"],
      [texture("r16unorm", "texture-binding"), "it lacks `texture-formats-tier1`"],
      [
        `(limits :max-texture-dimension-2d 9000) ${texture("r8unorm", "copy-dst").replace("[4 4]", "[9000 1]")}`,
        "its `max-texture-dimension-2d` is 8192, and the program needs 9000",
      ],
    ]) {
      const url = session.serve(await pack(text));
      const message = await page.evaluate(`pngine.load(canvas, "${url}").catch((error) => error.message)`);
      assert.equal(message, `this GPU cannot run the program: ${lack}`);
    }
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

  it("plays at the rate that the piece was packed with", async (test) => {
    const timed = shader("return vec4f(pngine.time, pngine.delta, 0, 255) * 1000 / 255;");
    const page = await loaded(test, session.serve(await pack(timed, ["--poster", "none", "--fps", "25"])));
    assertNear(pixel(await shown(page, "await player.draw(0.08)")), [80, 40, 0, 255]);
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

  it("skips the padding of a matrix's columns, unless the value has it", async (test) => {
    const body = "return vec4f(corners[u32(at.x) % 2][1] / 255, 1);";
    const page = await loaded(
      test,
      session.serve(await pack(shader(body, "var<uniform> corners: array<mat2x3f, 2>;"))),
    );
    const seconds = async (script) => {
      const picture = await shown(page, `${script}; await player.draw()`);
      return [0, 1].flatMap((x) => pixel(picture, x).slice(0, 3));
    };
    assert.deepEqual(await seconds(`player.set("corners", "1,2,3,4,5,6,7,8,9,10,11,12")`), [4, 5, 6, 10, 11, 12]);
    assert.deepEqual(await seconds(`player.set("corners.1", [1, 2, 3, 0, 7, 8, 9, 0])`), [4, 5, 6, 7, 8, 9]);
  });

  it("warns once of a whole number that the shader cannot hold", async (test) => {
    const declarations = "var<uniform> exact: u32;";
    const document = `(uniform :name seed :value [1]) ${shader("return vec4f(params.seed, f32(exact), 0, 1);", declarations)}`;
    const page = await loaded(test, session.serve(await pack(document)));
    const warnings = await page.evaluate(() => {
      const said = [];
      console.warn = (message) => said.push(message);
      for (const number of [0.1, 1e30, 20270102, 20270101, 20270103]) window.player.set("seed", number);
      for (const number of [20270101, 2 ** 32 + 5]) window.player.set("exact", number);
      return said;
    });
    assert.deepEqual(warnings, [
      "pngine: the type of `seed` in the shader cannot hold 20270101, so it becomes 20270100",
      "pngine: the type of `exact` in the shader cannot hold 4294967301, so it becomes 5",
    ]);
  });

  it("keeps one program's uniforms from another", async (test) => {
    const page = await loaded(test, counter);
    assert.equal(pixel(await shown(page, `player.set("blue", 9); await player.draw()`))[2], 9);
    assert.equal(pixel(await shown(page, `await pngine.load(canvas, "${counter}")`))[2], 0);
  });

  it("replaces canvas-sized textures on a resize, and keeps the rest", async (test) => {
    const page = await loaded(test, counter);
    const picture = await shown(page, `player.set("blue", 5); canvas.width = 33; await player.draw()`);
    assertNear(pixel(picture, 32), [2, 33, 5, 255], 0);
    assert.equal(await page.evaluate("spy.alive.size"), 3);
  });

  it("keeps the texels that still fit through a resize", async (test) => {
    const body =
      "return select(textureLoad(prev_trail, vec2u(at.xy), 0), vec4f((at.x + 9.5) / 255), pngine.time == 0);";
    const graph = `(pass-graph
      (pass :name trail :feedback true :code """
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { ${body} }""")
      (pass :name main :code """
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(trail, vec2u(at.xy), 0); }"""))`;
    const page = await loaded(test, session.serve(await pack(graph)));
    const picture = await shown(
      page,
      "canvas.width = 8; await player.draw(1); canvas.width = 20; await player.draw(2)",
    );
    assert.deepEqual(
      [0, 7, 8, 19].map((x) => pixel(picture, x)[0]),
      [10, 17, 0, 0],
    );
  });

  it("takes numbers as the text of a form field, and refuses other text", async (test) => {
    const body = "return vec4f(s.gain, s.pair.y, pngine.time, 255) / 255;";
    const url = session.serve(await pack(shader(body, "struct S { gain: f32, pair: vec2f } var<uniform> s: S;")));
    const page = await loaded(test, url);
    const picture = await shown(
      page,
      `player.set("gain", "12.0"); player.set("pair", "1, 34"); await player.seek("56")`,
    );
    assertNear(pixel(picture), [12, 34, 56, 255], 0);
    assert.equal(await page.evaluate("player.time"), 56);
    for (const script of [`player.set("gain", "fast")`, `player.set("gain", "")`, `player.seek("soon")`]) {
      await assert.rejects(page.evaluate(script), /is not a number/);
    }
  });

  it("fits a canvas to its box on a dense screen, whether or not CSS gives it a size", async (test) => {
    const page = await open(test);
    await page.setViewport({ width: 400, height: 300, deviceScaleFactor: 2 });
    const sizes = await page.evaluate(async (url) => {
      const found = [];
      for (const style of [
        "",
        "width:100px",
        "height:30px",
        "width:90px;height:20px;padding:5px;box-sizing:content-box",
        "zoom:2;width:60px",
      ]) {
        const canvas = Object.assign(document.createElement("canvas"), { width: 60, height: 30, style });
        const player = await window.pngine.load(document.body.appendChild(canvas), url, { fit: true });
        for (let draws = 0; draws < 3; draws++) await player.draw();
        found.push(`${canvas.width}x${canvas.height}`);
      }
      return found;
    }, counter);
    assert.deepEqual(sizes, ["120x60", "200x100", "120x60", "180x40", "240x120"]);
  });

  it("gives a fitted canvas no more pixels than `density` allows", async (test) => {
    const page = await loaded(test, counter, { fit: true, density: 0.5 });
    assert.deepEqual(await page.evaluate("[canvas.width, canvas.height]"), [50, 25]);
  });

  it("asks for the device again after a request fails", async (test) => {
    const page = await open(test, `<canvas id="canvas"></canvas>`);
    await page.evaluate(() => {
      navigator.gpu.requestAdapter = async () => (delete navigator.gpu.requestAdapter, null);
    });
    await assert.rejects(page.evaluate(`pngine.load(canvas, "${counter}")`), /no WebGPU/);
    assert.equal(pixel(await shown(page, `await pngine.load(canvas, "${counter}")`))[0], 1);
  });

  it("works when the module is loaded twice", async (test) => {
    const page = await open(test, `<canvas id="canvas"></canvas>`);
    assert.equal(pixel(await shown(page, `await (await import("/pngine.js?again")).load(canvas, "${counter}")`))[0], 1);
  });

  it("fetches no optional part for a program that needs none", async (test) => {
    const page = await loaded(test, counter);
    const paths = await page.evaluate(
      `performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname)`,
    );
    assert.deepEqual(
      paths.filter((path) => path.endsWith(".js")),
      ["/pngine.js"],
    );
  });

  it("survives a lost device, with its uniforms and its clock", async (test) => {
    const page = await loaded(test, counter);
    await page.evaluate(`player.set("blue", 77); player.seek(3).then(() => waitFrames(3))`);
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
