// The timeline: keys, spans, the end and the loop, and the tag's scrub bar.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { endOfSound, RATE, stretchFrom } from "../src/sound/clocks.js";
import { checkCurves } from "../src/timeline/curves.js";
import { browserStill, decodePng, differingShare, pixel, pngine, stillFlags } from "./harness.js";
import { assertNear, events, inTag, loaded, open, pack, session, shader, shown, write } from "./support.js";

const served = async (text) => session.serve(await pack(text));

/** Red is ten times the time, by its keys. Green is too, by the clock. */
const ramp = (timeline) => `(timeline ${timeline})
  (uniform :name level :value [0] :range [0 200] (key :time 20 :value [200]))
  ${shader("return vec4f(params.level, pngine.time * 10, 0, 255) / 255;")}`;

/** Opens a page whose tag is `art`, and whose `heard` lists the tag's events. */
const openTag = async (test, text, attributes = "controls paused", wrap = (markup) => markup) => {
  const image = `<img src="${await served(text)}" style="width:600px;height:400px">`;
  const page = await open(test, wrap(`<pngine-player id="art" ${attributes}>${image}</pngine-player>`));
  await events(page);
  await page.evaluate(`canvas = art.shadowRoot.querySelector("canvas"); heard = [];
    for (const type of ["play", "pause", "seeked", "ended"]) art.addEventListener(type, () => heard.push(type))`);
  return page;
};

describe("keys", () => {
  it("give way to a value that is set, until they are followed again", async (test) => {
    const page = await loaded(test, await served(ramp("")));
    const control = () => page.evaluate("(({ value, overridden }) => [...value, overridden])(player.controls[0])");
    assertNear(pixel(await shown(page, "await player.seek(5)")), [50, 50, 0, 255]);
    assert.deepEqual(await control(), [50, false]);
    assertNear(pixel(await shown(page, `player.set("level", 7); await player.seek(10)`)), [7, 100, 0, 255]);
    assert.deepEqual(await control(), [7, true]);
    const follow = `player.followKeys("level"); await nextEvent(player, "draw")`;
    assertNear(pixel(await shown(page, follow)), [100, 100, 0, 255]);
    assert.deepEqual(await control(), [100, false]);
    await assert.rejects(page.evaluate(`player.followKeys("nothing")`), /no uniform is called `nothing`/);
  });

  it("of an array give way when one element is set", async (test) => {
    const text = `(uniform :name pair :value [0 0 0 0 0 0 0 0] (key :time 1 :value [1 1 1 1 1 1 1 1]))
      ${shader("return vec4f(pair[0].x, pair[1].x, 0, 1);", "var<uniform> pair: array<vec4f, 2>;")}`;
    const page = await loaded(test, await served(text));
    const script = `await player.seek(0.2); player.set("pair.1", 0); await player.seek(1)`;
    assertNear(pixel(await shown(page, script)), [51, 0, 0, 255]);
  });

  it("are refused if they are out of order, of the wrong length, or by no layer's clock", () => {
    const stop = (time, value = [0]) => ({ time, value });
    const check = (setting) => () => checkCurves({ layers: [], settings: [{ value: [0], ...setting }] });
    assert.doesNotThrow(check({ stops: [stop(0), stop(1)] }));
    for (const setting of [{ stops: [stop(1), stop(1)] }, { stops: [stop(1, [0, 0])] }, { stops: [], clock: 0 }]) {
      assert.throws(check(setting), /keys are out of order/);
    }
  });

  it("move a camera that the visitor can still turn", async (test) => {
    const text = `(camera :name eye :orbit true :position [0 0 5] (key :time 1 :position [0 0 10]))
      ${shader("return vec4f(abs(eye.position.x) / 20, 0, length(eye.position) / 25.5, 1);")}`;
    const page = await openTag(test, text);
    assertNear(pixel(await shown(page, "await art.player.seek(1); art.focus()")), [0, 0, 100, 255]);
    await page.keyboard.press("ArrowLeft");
    let color = [0];
    for (let looks = 0; looks < 200 && color[0] === 0; looks++) color = pixel(await shown(page, "await waitFrames(2)"));
    assert.notEqual(color[0], 0);
    assertNear([color[2]], [100]);
    assert.equal(await page.evaluate("art.player.resetView()"), true);
    assert.deepEqual(await page.evaluate("[spy.events, spy.warnings]"), [["load"], []]);
  });
});

describe("as the native player does, a page draws", () => {
  write("counting.sjon", shader("return vec4f(f32(pngine.frame), f32(pngine.resized) * 99, 0, 255) / 255;"));
  write(
    "looping.sjon",
    `(timeline :duration 0.5 :bpm 60 :loop true) (uniform :name a :value [0] (key :time 1 :value [1]))
      ${shader("return vec4f(pngine.progress, pngine.beat, params.a, 1);")}`,
  );
  const inner = shader("return textureLoad(inner, vec2(0), 0);");
  const scene = (keys, color) => `(timeline :duration 1 :loop true) (pass-graph
    (pass :name inner :during [0.2 0.7] ${keys} :code "@fragment fn fs() -> @location(0) vec4f { return ${color}; }")
    (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return textureLoad(inner, vec2(0), 0); }"))`;
  const PIECES = {
    "a scene with feedback": scene(":feedback true", "textureLoad(prev_inner, vec2(0), 0) + 0.1"),
    "a scene that runs once": scene(":once true", "vec4f(pngine.time)"),
    "a layer that loops": `(piece :name inner :file "looping.sjon" :during [0.2 9]) ${inner}`,
    "a layer that comes round again": `(timeline :duration 1 :loop true)
      (piece :name inner :file "counting.sjon" :during [0.1 0.9]) ${inner}`,
  };
  for (const [name, text] of Object.entries(PIECES)) {
    it(name, async (test) => {
      const [page, file] = [await open(test), await pack(text)];
      for (const last of [3, 4, 8]) {
        const still = { width: 8, height: 8, fps: 5, last };
        const native = decodePng(await pngine("render", write("native.png", file), "-o", "-", ...stillFlags(still)));
        const picture = await browserStill(page, session.serve(file), still);
        assert.equal(differingShare(picture, native, 1, 1), 0, `draw ${last}: ${pixel(picture)}, not ${pixel(native)}`);
      }
    });
  }
});

describe("a duration", () => {
  it("stops play on its last scene, and Play starts it again", async (test) => {
    const text = `(timeline :duration 60) (pass-graph
      (pass :name scene :during [0 60] :code "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }")
      (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return textureLoad(scene, vec2(0), 0); }"))`;
    const page = await openTag(test, text);
    const end = `art.currentTime = 59.9; await nextEvent(art, "seeked"); art.play(); await nextEvent(art, "ended")`;
    assertNear(pixel(await shown(page, end)), [255, 255, 255, 255]);
    assert.deepEqual(await page.evaluate("heard"), ["seeked", "play", "pause", "ended"]);
    assert.deepEqual(await page.evaluate("[art.paused, art.ended, art.currentTime, art.duration]"), [
      true,
      true,
      60,
      60,
    ]);
    assert.deepEqual(await page.evaluate("art.play(); [art.ended, art.currentTime]"), [false, 0]);
  });

  it("that loops starts the time again while the clock runs on", async (test) => {
    const page = await loaded(test, await served(ramp(":duration 8 :loop true")));
    assertNear(pixel(await shown(page, "await player.seek(19)")), [30, 30, 0, 255]);
    assert.deepEqual(await page.evaluate("[player.time, player.currentTime, player.ended]"), [19, 3, false]);
    await page.evaluate("player.play()");
    await page.waitForFunction("player.time > 19");
    assert.equal(await page.evaluate("player.paused"), false);
  });

  it("has a scrub bar, with which the keyed controls move until one is moved by hand", async (test) => {
    const page = await openTag(test, ramp(":duration 20"), "controls paused", (tag) => `<a href="#away">${tag}</a>`);
    const [bar, level] = [await inTag(page, ".scrub input"), await inTag(page, "[name=level]")];
    const valueOf = (input) => input.evaluate(({ valueAsNumber }) => valueAsNumber);
    await bar.click();
    await page.waitForFunction("heard.includes('seeked')");
    assertNear([await page.evaluate("art.currentTime")], [10], 0.1);
    assertNear([await valueOf(level)], [100]);
    assert.equal(await page.evaluate("location.hash"), "");

    await page.evaluate("art.player.seek(10)");
    await level.press("End");
    await bar.press("ArrowLeft");
    await page.waitForFunction(({ ariaValueText }) => ariaValueText === "0:09.0 / 0:20.0", {}, bar);
    assertNear(pixel(await shown(page, "await waitFrames(4)")), [200, 90, 0, 255]);
    await (await inTag(page, "[value=Reset]")).press("Enter");
    assertNear(pixel(await shown(page, "await waitFrames(4)")), [90, 90, 0, 255]);
    assertNear([await valueOf(level)], [90]);
    await page.evaluate("art.controls = false");
    assert.ok(await bar.isHidden());
  });

  it("has a scrub bar that runs the way of its arrow keys in a page that reads from the right", async (test) => {
    const page = await openTag(test, ramp(":duration 20"), `controls paused dir="rtl"`);
    const { x, y, width, height } = await (await inTag(page, ".scrub input")).boundingBox();
    await page.mouse.click(x + width * 0.75, y + height / 2);
    await page.waitForFunction("heard.includes('seeked')");
    assertNear([await page.evaluate("art.currentTime")], [15], 1);
  });

  it("plays on from where the thumb is let go", async (test) => {
    const page = await openTag(test, ramp(":duration 2000"), "controls");
    await (await inTag(page, ".scrub input")).click();
    await page.waitForFunction("!art.paused && art.currentTime > 900");
    assert.deepEqual(await page.evaluate("heard.filter((type) => type !== 'seeked')"), ["pause", "play"]);
  });

  it("has its scrub bar in an exported page, which otherwise lacks the part", async (test) => {
    const exported = async (text) => `${await pngine("html", write("page.sjon", text), "-o", "-")}`;
    assert.doesNotMatch(await exported(`(timeline :fps 30) ${shader("return vec4f(1);")}`), /timeline\.js": "data:/);
    const page = await open(test);
    await page.goto(pathToFileURL(write("film.html", await exported(ramp(":duration 20")))).href);
    assert.equal(await (await inTag(page, ".scrub input")).evaluate(({ max }) => max), "20");
  });
});

describe("a track's clocks", () => {
  const track = { samples: RATE, volume: 1, clocks: [{ during: [1, 3.5], period: 2 }] };
  const formsOf = (loop) => ({ timeline: { duration: 5, loop }, tracks: [track] });

  it("delay it, loop it and cut it off, each time round the program's loop", () => {
    const stretchAt = (time) => {
      const { first, length } = stretchFrom(formsOf(true), track, time * RATE);
      return [first / RATE, length / RATE];
    };
    const wanted = [NaN, 1, NaN, 1, 0.5, 1.5, 0, 0.5, NaN, 1.5, 0, 2];
    assert.deepEqual([-1, 0, 1.5, 3, 3.5, 6].flatMap(stretchAt), wanted);
  });

  it("say when it has ended", () => {
    assert.deepEqual([endOfSound(formsOf(false)), endOfSound(formsOf(true))], [3.5, Infinity]);
    const idle = { ...track, clocks: [{ period: 2 }, { during: [0, 0] }] };
    assert.equal(endOfSound({ ...formsOf(false), tracks: [track, idle] }), 3.5);
  });
});
