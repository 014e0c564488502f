// The tag in an article: what it may wrap, what it costs, and what is left of it where it cannot play.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { IS_FIREFOX, pixel } from "./harness.js";
import {
  assertNear,
  COUNTER,
  events,
  FLAG,
  folder,
  GREEN,
  isDrawing,
  joinPng,
  open,
  pack,
  pointsOf,
  printedColors,
  RED,
  screenshot,
  session,
  shader,
  splitPng,
  write,
} from "./support.js";

const flagFile = await pack(FLAG, ["-s", "200x100", "-t", "1000"]);
const flag = session.serve(flagFile);
const counter = session.serve(await pack(COUNTER));
/** The flag's red poster, as an image optimiser leaves it. */
const stripped = session.serve(joinPng(splitPng(flagFile).filter(([type]) => type !== "pnGp")));

const image = (src, rest = "") => `<img src="${src}" alt="A flag" width="200" height="100" ${rest}>`;
const around = (inside, rest = "") => `<pngine-player id="art" ${rest}>${inside}</pngine-player>`;

/** The colour that is on screen, clear of the button. */
const color = async (page) => pixel(await screenshot(page, 200, 100), 150, 60);

/** Waits for the picture to have that colour, as a paused tag follows a style sheet only a few times a second. */
const becomes = async (page, wanted) => {
  for (let look = 0; look < 40 && `${await color(page)}` !== `${wanted}`; look++) await page.evaluate("waitFrames(5)");
  assertNear(await color(page), wanted);
};

const CANVAS = `art.shadowRoot.querySelector("canvas")`;

describe("the tag in an article", () => {
  const FALLBACKS = {
    "an image with a `srcset`": [image(flag, `srcset="${stripped} 1x"`), ""],
    "a picture": [`<picture><source srcset="${stripped}">${image(flag)}</picture>`, ""],
    "a link": [`<a href="#far">${image(flag)}</a>`, ""],
    "a picture in a tag that has a size": [`<picture><img src="${flag}" width="20"></picture>`, `style="width:200px"`],
    "a stripped image, with `program`": [image(stripped), `program="${flag}"`],
    "an image with nothing but a `srcset`": [`<img srcset="${flag} 200w" sizes="200px">`, ""],
    "a video whose poster is packed": [`<video poster="${flag}" width="200" height="100"></video>`, ""],
  };
  it("plays over whatever it wraps, and leaves that alone", async (test) => {
    const page = await open(test);
    for (const [name, [inside, attributes]] of Object.entries(FALLBACKS)) {
      await test.test(name, async () => {
        await page.evaluate(`spy.events = []; stage.innerHTML = ${JSON.stringify(around(inside, attributes))}`);
        assert.deepEqual(await events(page), ["load"]);
        await becomes(page, GREEN);
        assert.equal(await page.evaluate("art.innerHTML"), inside.trimEnd().replace(" >", ">"));
        await page.evaluate("art.player.destroy()");
        await becomes(page, RED);
      });
    }
  });

  it("plays over a video, which goes on under it", async (test) => {
    const path = join(folder, "red.webm");
    execFileSync("ffmpeg", ["-v", "error", "-y", "-f", "lavfi", "-i", "color=red:s=200x100:d=1:r=5", path]);
    const video = `<video src="${session.serve(readFileSync(path), "red.webm")}" autoplay muted loop></video>`;
    const page = await open(test, around(video, `program="${flag}"`));
    assert.deepEqual(await events(page), ["load"]);
    await page.waitForFunction(`document.querySelector("video").currentTime > 0`);
    await becomes(page, GREEN);
  });

  it("changes its program and keeps its poster, and takes `program` alone", async (test) => {
    const page = await open(test, around(image(stripped), `program="${counter}"`));
    await events(page);
    await page.evaluate(`art.program = "${new URL(flag).pathname}"`);
    assert.deepEqual(await events(page, 2), ["load", "load"]);
    assert.deepEqual(await page.evaluate("[art.program, art.src]"), [flag, stripped]);
    assertNear(await color(page), GREEN);
    await page.evaluate("art.replaceChildren()");
    await events(page, 3);
    assert.equal(await page.evaluate("art.src"), flag);
    assertNear(await color(page), GREEN);
  });

  it("keeps a wrapped poster, and says why, with no WebGPU", async (test) => {
    const prepare = (page) => page.evaluateOnNewDocument("delete Navigator.prototype.gpu");
    const body = around(`<p><picture>${image(flag)}</picture></p>`) + around(image(counter));
    const page = await open(test, body, { prepare });
    assert.deepEqual(await events(page, 2), ["no WebGPU", "no WebGPU"]);
    assertNear(await color(page), RED);
    assert.deepEqual(await page.evaluate("spy.warnings"), ["<pngine-player> cannot play: no WebGPU"]);
  });

  it("tells the console once that a site has stripped the program, unless the page takes the error", async (test) => {
    const taken = around(image(`${stripped}?taken`), `onerror="event.preventDefault()"`);
    const page = await open(test, around(image(stripped)).repeat(3) + taken);
    await events(page, 4);
    const warnings = await page.evaluate("spy.warnings");
    assert.equal(warnings.length, 1);
    assert.ok(warnings[0].includes(`${stripped}: there is no program inside this PNG`), warnings[0]);
    assertNear(await color(page), RED);
  });

  it("follows its image while it is paused, and goes when a media query hides that", async (test) => {
    const sheet = `<style>@media (width < 500px) { img { display: none } } .dim img { opacity: 0.6 }</style>`;
    const page = await open(test, `${sheet}<span id="words"></span>${around(image(flag), "paused")}`);
    await events(page);
    await page.evaluate("art.player.draw()");
    await page.evaluate(`words.textContent = "Some words that push it a long way"; stage.className = "dim"`);
    await becomes(page, [102, 255, 102, 255]);
    await page.setViewport({ width: 400, height: 600 });
    await page.waitForFunction(`${CANVAS}.getClientRects().length === 0`);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
  });

  it("scrolls under a fixed header that has no `z-index`", async (test) => {
    for (const tag of [around(image(flag)), around("", `src="${flag}" style="width:200px"`)]) {
      const page = await open(test, tag);
      await events(page);
      await page.evaluate("scrollBy(0, 90); waitFrames(3)");
      const picture = await screenshot(page, 200, 100);
      assertNear(pixel(picture, 150, 20), [0x22, 0x33, 0x44, 255]);
      assertNear(pixel(picture, 150, 80), GREEN);
    }
  });

  it("has its button in the picture's corner, in a link too", async (test) => {
    const page = await open(test, around(`<a href="#far">${image(flag, `style="position:relative"`)}</a>`));
    await events(page);
    const at = await pointsOf(page);
    await page.mouse.click(...at(20, 20));
    assert.deepEqual(await page.evaluate("[art.paused, location.hash]"), [true, ""]);
    await page.mouse.click(...at(150, 60));
    await page.waitForFunction(`location.hash === "#far"`);
  });

  it("prints its poster, and plays on", async (test) => {
    const page = await open(
      test,
      `<style>.prose { display: none }</style>${around(`<picture>${image(flag)}</picture>`)}`,
    );
    await events(page);
    const colors = await printedColors(page);
    assert.ok(colors.red > 0 && colors.green === 0, JSON.stringify(colors));
    await becomes(page, GREEN);
  });

  it("holds a poster still only once all of it has come", async (test) => {
    const cut = flagFile.indexOf("IDAT") + 8;
    let finish;
    const slow = session.serve((response) => {
      response.write(flagFile.subarray(0, cut));
      finish = () => response.end(flagFile.subarray(cut));
    });
    const page = await open(test);
    await page.evaluate((html) => (window.stage.innerHTML = html), around(image(slow), `paused program="${flag}"`));
    await events(page);
    await page.evaluate("art.toggleAttribute('class'); waitFrames(5)");
    finish();
    await page.waitForFunction("document.images[0].complete");
    await becomes(page, RED);
  });

  it("shows what a script sets while it is paused on its poster", async (test) => {
    const tinted = shader("return vec4f(1 - s.green, s.green, 0, 1);", "struct S { green: f32 } var<uniform> s: S;");
    const page = await open(test, around(image(session.serve(await pack(tinted, ["-s", "200x100"]))), "paused"));
    await events(page);
    await page.evaluate(`art.player.set("green", 1)`);
    await becomes(page, GREEN);
    assert.equal(await isDrawing(page), false);
  });

  it("draws no more often than `fps`, and no more finely than `density`", async (test) => {
    const prepare = (page) => page.setViewport({ width: 400, height: 300, deviceScaleFactor: 3 });
    const page = await open(test, around(image(flag), `fps="5" density="1.5"`), { prepare });
    await events(page);
    const size = () => page.evaluate(`art.player.draw().then(() => [${CANVAS}.width, ${CANVAS}.height])`);
    assert.deepEqual(await size(), [300, 150]);
    const { draws, seconds, clock } = await page.evaluate(async () => {
      const { player } = window.art;
      const next = () => new Promise((drawn) => player.addEventListener("draw", drawn, { once: true }));
      await next().then(next);
      const [start, time] = [performance.now(), player.time];
      for (let count = 0; count < 5; count++) await next();
      return { draws: 5, seconds: (performance.now() - start) / 1000, clock: player.time - time };
    });
    // The first of them may be early, if the one before was late.
    assert.ok(clock >= (draws - 1.1) / 5, `${draws} draws took ${clock} s`);
    assertNear([clock], [seconds], 0.4);
    await page.evaluate(`art.density = "dense"; art.fps = undefined`);
    assert.deepEqual(await size(), [600, 300]);
    assert.equal(await page.evaluate(`art.hasAttribute("fps")`), false);
  });

  it("fetches nothing for a lazy tag or image until it is near", async (test) => {
    const far = `<div style="height:20000px"></div>`;
    const lazy = [
      around(image(`${flag}?1`, `loading="lazy"`)),
      around(image(stripped), `loading="lazy" program="${flag}?2"`),
      around("", `src="${flag}?3" loading="lazy" style="width:200px;height:100px"`),
    ];
    const page = await open(test, `${around(image(flag))}${far}<div id="end">${lazy.join("")}</div>`);
    const fetched = `performance.getEntriesByType("resource").filter(({ name }) => name.includes("?")).length`;
    assert.deepEqual(await events(page), ["load"]);
    await page.evaluate("waitFrames(10)");
    assert.equal(await page.evaluate(fetched), 0);
    await page.evaluate("end.scrollIntoView()");
    assert.deepEqual(await events(page, 4), Array(4).fill("load"));
  });

  it("holds only what is near the screen of fifty tags, and keeps a simulation through the scroll", async (test) => {
    const row = (src) => `<p style="height:400px;margin:0">${around(image(src), "paused").replace(`id="art"`, "")}</p>`;
    const page = await open(test, row(counter) + row(flag).repeat(49));
    assert.deepEqual(await events(page, 50), Array(50).fill("load"));
    await page.evaluate(`tags = document.querySelectorAll("pngine-player"); art = tags[0]; art.player.draw()`);
    const configured = () =>
      page.evaluate(() => {
        const contexts = [...window.tags].map((tag) => tag.shadowRoot.querySelector("canvas").getContext("webgpu"));
        return contexts.filter((context) => context.getConfiguration()).length;
      });
    assert.ok((await configured()) <= 3);
    for (let index = 2; index < 50; index += 4) {
      await page.evaluate(`tags[${index}].scrollIntoView(); tags[${index}].play()`);
      await page.waitForFunction(`tags[${index}].player.time > 0`);
      // Three or four are near, and four are parked. The flag holds one buffer, and the simulation three objects.
      assert.ok((await configured()) <= 8 && (await page.evaluate("spy.alive.size")) <= 10);
    }
    await page.evaluate("scrollTo(0, scrolledTo); waitFrames(3)");
    await page.evaluate("art.player.draw()");
    await becomes(page, [3, 200, 0, 255]);
    await page.evaluate(
      "for (const tag of [...tags].slice(0, 2)) tag.remove(); tags[2].scrollIntoView({ block: 'center' })",
    );
    await becomes(page, GREEN);
    await page.evaluate("stage.replaceChildren()");
    assert.deepEqual([await configured(), await page.evaluate("spy.alive.size")], [0, 0]);
  });

  it("holds a piece's decoded images only while it is built", async (test) => {
    write("flag.png", flagFile);
    const text = `(data :name file :file "flag.png") (image-bitmap :name picture :data file)
      ${shader("return textureLoad(picture, vec2(0), 0).grba;", "", ":images [picture]")}`;
    const row = `<p style="height:2000px">${around(image(session.serve(await pack(text))))}</p>`;
    const page = await open(test, row.repeat(7));
    await events(page, 7);
    await page.evaluate(`tags = [...document.querySelectorAll("pngine-player")]`);
    const decoded = () => page.evaluate("tags.map(({ player }) => player.program.images.length)");
    assert.deepEqual(await decoded(), [1, 0, 0, 0, 0, 0, 0]);
    for (let index = 1; index < 7; index++) {
      await page.evaluate(`tags[${index}].scrollIntoView()`);
      await page.waitForFunction(`tags[${index}].player.time > 0`);
    }
    assert.deepEqual(await decoded(), [0, 0, 1, 1, 1, 1, 1]);
    await page.evaluate("scrollTo(0, scrolledTo)");
    await becomes(page, GREEN);
  });

  it("frees a removed tag that has controls and sound, and gives its image back", async (test) => {
    const text = `(uniform :name level :value [1] :range [0 1])
      (audio :name tone :code """fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0); }""")
      ${shader("return textureLoad(tone, vec2(0), 0) * s.level;", "struct S { level: f32 } var<uniform> s: S;")}`;
    const page = await open(test, around(image(session.serve(await pack(text))), "controls"));
    await events(page);
    const left = await page.evaluate(() => {
      const tag = document.querySelector("pngine-player");
      window.held = [tag, tag.player].map((object) => new WeakRef(object));
      tag.remove();
      window.stage.append(...tag.children);
      return [window.spy.alive.size, document.getAnimations().length];
    });
    assert.deepEqual(left, [0, 0]);
    // Only Chromium can be told to collect garbage.
    if (IS_FIREFOX) return;
    await page.evaluate("new Promise((resolve) => setTimeout(resolve, 300))");
    await (await page.createCDPSession()).send("HeapProfiler.collectGarbage");
    assert.deepEqual(await page.evaluate("held.map((reference) => !!reference.deref())"), [false, false]);
  });
});
