// The browser that the tests share, and small programs and files to give it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";

import { decodePng, IS_FIREFOX, pngine, scratchFolder, startBrowser } from "./harness.js";

export const session = await startBrowser();
export const folder = scratchFolder();

/** Writes a file in the scratch folder, and returns its path. */
export const write = (/** @type {string} */ name, /** @type {string | Uint8Array} */ contents) => {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
};

let documents = 0;

/**
 * Packs a document, with no poster unless `flags` ask for one.
 * @param {string} text
 * @param {string[]} [flags]
 */
export const pack = (text, flags = ["--poster", "none"]) =>
  pngine("pack", write(`${documents++}.sjon`, text), "-o", "-", ...flags);

/** A document whose one full-screen fragment shader has this body. `at` is the pixel's position. */
export const shader = (/** @type {string} */ body, declarations = "", keys = "") =>
  `(pass-graph (pass :name main ${keys} :code """${declarations}
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { ${body} }"""))`;

/** A simulation: red is the number of draws so far, green the canvas's width, and blue is the uniform `blue`. */
export const COUNTER = `
  (buffer :name state :size 4 :usage [storage])
  (buffer :name settings :size 16 :usage [uniform copy-dst])
  (texture :name sized :size canvas :format rgba8unorm :usage [texture-binding])
  (shader-module :name stepping :code """
    @group(0) @binding(0) var<storage, read_write> count: u32;
    @compute @workgroup_size(1) fn step() { count++; }""")
  (shader-module :name showing :code """
    @group(0) @binding(0) var<storage> count: u32;
    @group(0) @binding(1) var sized: texture_2d<f32>;
    @group(0) @binding(2) var<uniform> blue: f32;
    @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
    }
    @fragment fn fs() -> @location(0) vec4f {
      return vec4f(f32(count), f32(textureDimensions(sized).x), blue, 255) / 255;
    }""")
  (compute-pipeline :name stepper :layout auto (compute :module stepping))
  (render-pipeline :name shower :layout auto
    (vertex :module showing) (fragment :module showing (target :format preferred-canvas-format)))
  (bind-group :name stepped :layout stepper (entry :binding 0 :buffer state))
  (bind-group :name shown :layout shower
    (entry :binding 0 :buffer state) (entry :binding 1 :texture sized) (entry :binding 2 :buffer settings))
  (compute-pass :name step :pipeline stepper :bind-groups [stepped] (dispatch :workgroups [1]))
  (render-pass :name show :pipeline shower :bind-groups [shown]
    (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
  (frame :name main :perform [step show])`;

/** @typedef {[type: string, data: Uint8Array]} Chunk */

/** @returns {Chunk[]} */
export const splitPng = (/** @type {Buffer} */ file) => {
  const chunks = [];
  for (let at = 8; at < file.length; at += file.readUInt32BE(at) + 12) {
    chunks.push([file.toString("latin1", at + 4, at + 8), file.subarray(at + 8, at + 8 + file.readUInt32BE(at))]);
  }
  return chunks;
};

/** Big-endian words. */
export const words = (/** @type {number[]} */ ...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();

export const joinPng = (/** @type {Chunk[]} */ chunks) =>
  Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunks.flatMap(([type, data]) => {
      const body = Buffer.concat([Buffer.from(type), data]);
      return [words(data.length), body, words(crc32(body))];
    }),
  ]);

const SHEET = session.serve(readFileSync(new URL("article.css", import.meta.url)), "article.css");

/** An ordinary page: `body` is centred in an article, which is scrolled to it, under a blog's style sheet. */
const inArticle = (/** @type {string} */ body) => `<meta name="viewport" content="width=device-width">
  <link rel="stylesheet" href="${SHEET}"><header>A blog</header>
  <article><h1>A heading</h1><p class="prose">Before.</p><div id="stage">${body}</div><p class="prose">After.</p></article>
  <script>scrollTo(0, stage.offsetTop - 90); scrolledTo = scrollY</script>`;

/**
 * Opens an article that is closed after the test, and on which nothing may go uncaught. It has `spy`, which
 * holds the devices that were opened, the buffers and textures that are alive, a count of submits, the tags'
 * events and the console's warnings.
 * @param {import("node:test").TestContext} test
 * @param {string} [body]
 * @param {Parameters<typeof session.open>[1]} [options]
 */
export const open = async (test, body = "", options = {}) => {
  const uncaught = [];
  const prepare = async (page) => {
    // Firefox reports the requests that it blocks in the same way as errors.
    page.on("pageerror", ({ message }) => /^(Content-Security|Cross-Origin)/.test(message) || uncaught.push(message));
    await page.evaluateOnNewDocument(() => {
      const spy = (window.spy = { devices: [], alive: new Set(), submits: 0, events: [], warnings: [] });
      console.warn = (text) => spy.warnings.push(text);
      const watch = ({ prototype }, method, note) => {
        const original = prototype[method];
        prototype[method] = function (...args) {
          const result = original.apply(this, args);
          note(result, this);
          return result;
        };
      };
      // The blank page that a tab starts with has no WebGPU in Firefox.
      if (!window.GPUAdapter) return;
      watch(window.GPUAdapter, "requestDevice", async (device) => spy.devices.push(await device));
      watch(window.GPUQueue, "submit", () => spy.submits++);
      for (const kind of ["Buffer", "Texture"]) {
        watch(window.GPUDevice, `create${kind}`, (object) => spy.alive.add(object));
        watch(window[`GPU${kind}`], "destroy", (_, object) => spy.alive.delete(object));
      }
      for (const type of ["load", "error"]) {
        document.addEventListener(
          type,
          ({ target, message }) => {
            if (target.localName === "pngine-player") spy.events.push(message ?? type);
          },
          true,
        );
      }
      window.nextEvent = (target, type) =>
        new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
      window.waitFrames = async (count) => {
        while (count--) await new Promise(requestAnimationFrame);
      };
    });
    await options.prepare?.(page);
  };
  const page = await session.open(inArticle(body), { ...options, prepare });
  test.after(async () => {
    await page.close();
    assert.deepEqual(uncaught, []);
  });
  return page;
};

/** The top left corner of the page's first picture, in the viewport. */
const cornerOf = (page) =>
  page.evaluate(() => {
    const { x, y } = document
      .querySelector("#cells, pngine-player:not(:has(img, video)), img, video, canvas")
      .getBoundingClientRect();
    return [Math.round(x), Math.round(y)];
  });

/** What the page shows in a box of that size, from the corner of its first tag. */
export const screenshot = async (/** @type {import("puppeteer-core").Page} */ page, width = 64, height = 64) => {
  const [[x, y], [left, top]] = [await cornerOf(page), await page.evaluate("[scrollX, scrollY]")];
  const clip = { x: x + left, y: y + top, width, height };
  return decodePng(await page.screenshot({ clip, captureBeyondViewport: false }));
};

/** Gives a function from a point of the page's first tag or canvas, as it now lies, to that point of the viewport. */
export const pointsOf = async (page) => {
  const [left, top] = await cornerOf(page);
  return (/** @type {number} */ x, /** @type {number} */ y) => [left + x, top + y];
};

/** How many pixels of the page's first printed sheet are pure red, and how many pure green. */
export const printedColors = async (/** @type {import("puppeteer-core").Page} */ page) => {
  const input = await page.pdf({ timeout: 120_000 });
  const { data } = decodePng(execFileSync("pdftoppm", ["-png", "-r", "30", "-singlefile"], { input }));
  const count = (color) =>
    data.filter((_, at) => at % 4 === 0 && color.every((value, k) => Math.abs(data[at + k] - value) < 9)).length;
  return { red: count(RED), green: count(GREEN) };
};

export const assertNear = (/** @type {number[]} */ found, /** @type {number[]} */ wanted, tolerance = 1) =>
  assert.ok(
    found.length === wanted.length && found.every((value, i) => Math.abs(value - wanted[i]) <= tolerance),
    `found ${found}, wanted ${wanted}`,
  );

/** Opens a page with `url` loaded as `player`, on a `canvas` of 12 by 1 pixels and 100 by 50 CSS pixels. */
export const loaded = async (test, url, options = {}, style = "") => {
  const page = await open(
    test,
    `<canvas id="canvas" width="12" height="1" style="display:block;width:100px;height:50px;${style}"></canvas>`,
  );
  await page.evaluate(
    async (url, options) => {
      window.player = await window.pngine.load(window.canvas, url, options);
    },
    url,
    options,
  );
  return page;
};

/** The picture on the page's `canvas`, after running `script` there. */
export const shown = async (page, script = "") => {
  const url = await page.evaluate(`(async () => { ${script}; return canvas.toDataURL(); })()`);
  return decodePng(Buffer.from(url.split(",")[1], "base64"));
};

/** Waits for the page's tags to have fired that many events, and returns them. */
export const events = async (page, count = 1) => {
  await page.waitForFunction(`spy.events.length >= ${count}`);
  return page.evaluate("waitFrames(3).then(() => spy.events)");
};

export const isDrawing = (page) =>
  page.evaluate(async () => {
    await window.waitFrames(4);
    const { submits } = window.spy;
    await window.waitFrames(4);
    return window.spy.submits > submits;
  });

/** A `prepare` for `open`. Only Chromium can be told to prefer reduced motion, so Firefox's answer is replaced. */
export const reduceMotion = (page) =>
  IS_FIREFOX
    ? page.evaluateOnNewDocument(() => (window.matchMedia = (query) => ({ matches: query.includes("reduced-motion") })))
    : page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);

/** A `prepare` for `open`. Firefox can be given a phone's size, and its touches, but those do not scroll. */
export const asPhone = (page) =>
  page.setViewport({ width: 390, height: 760, ...(!IS_FIREFOX && { isMobile: true, hasTouch: true }) });

/**
 * Moves fingers together in straight lines, and lifts them once they have come to rest, so that nothing is flung.
 * @param {import("puppeteer-core").Page} page
 * @param {...[from: number[], by: number[]]} lines
 */
export const swipe = async (page, ...lines) => {
  const STEPS = 10;
  const fingers = [];
  for (const [from] of lines) fingers.push(await page.touchscreen.touchStart(...from));
  for (let step = 1; step <= STEPS; step++) {
    for (const [index, [from, by]] of lines.entries()) {
      await fingers[index].move(...from.map((at, axis) => at + (by[axis] * step) / STEPS));
    }
  }
  await sleep(150);
  for (const finger of fingers) await finger.end();
};

/** The element of the first tag's shadow tree, once it is there. `waitForSelector` would not notice it come. */
export const inTag = (page, selector) =>
  page.waitForFunction(`document.querySelector("pngine-player").shadowRoot?.querySelector("${selector}")`);

/** The name that a screen reader gives the element that `expression` finds. Only Chromium shows its own tree. */
export const accessibleName = async (page, expression) => {
  const root = await page.evaluateHandle(expression);
  if (IS_FIREFOX) return root.evaluate((element) => element.ariaLabel ?? element.alt);
  return (await page.accessibility.snapshot({ root, interestingOnly: false })).name;
};

export const RED = [255, 0, 0, 255];
export const GREEN = [0, 255, 0, 255];
export const WHITE = [255, 255, 255, 255];

/** Red after time 900, and so in a poster taken then. Live, it is green. */
export const FLAG = shader("return select(vec4f(0, 1, 0, 1), vec4f(1, 0, 0, 1), pngine.time > 900);");
