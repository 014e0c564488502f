// The tag is laid out as an image is, and nothing moves when it comes alive.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { differingShare, pixel } from "./harness.js";
import { assertNear, events, FLAG, GREEN, open, pack, RED, screenshot, session, shader } from "./support.js";

const flag = session.serve(await pack(FLAG, ["-s", "80x40", "-t", "1000"]));
/** Green, both live and in its poster. */
const lawn = session.serve(await pack(shader("return vec4f(0, 1, 0, 1);"), ["-s", "80x40"]));

/** Each piece of markup in a cell of its own, with text after it that moves if its size is wrong. */
const grid = (cells) =>
  `<style>* { box-sizing: content-box }</style><div id="cells" style="position:fixed;inset:0;background:#fff;text-align:start;display:grid;grid:repeat(4,140px)/repeat(4,190px);line-height:0">${cells
    .map((cell) => `<div>${cell}<div style="height:4px;background:blue"></div></div>`)
    .join("")}</div>`;

const STYLES = [
  "width:160px",
  "max-height:20px",
  "max-width:50px",
  "height:70px",
  "width:120px;height:100px",
  "width:120px;padding:12px;background:red",
  "width:120px;max-height:50px;padding:10px;box-sizing:border-box;border:3px solid",
  "width:120px;height:120px;border-radius:50%",
  "border-radius:20px",
  "width:120px;height:120px;object-fit:contain",
  "width:120px;height:120px;object-fit:contain;object-position:right 0 bottom 10px",
  "width:120px;height:120px;object-fit:scale-down",
  "width:120px;height:120px;object-fit:none;object-position:0 0",
  "width:100px;aspect-ratio:1",
  "display:block;width:100px;margin:auto",
];

describe("layout", () => {
  const SPELLINGS = {
    "around an image": ["", (style) => `<pngine-player style="${style}"><img src="${lawn}"></pngine-player>`],
    "with a `src` of its own": [
      "display:block;width:100%;",
      (style) => `<pngine-player src="${lawn}" style="${style}"></pngine-player>`,
    ],
  };

  for (const [name, [defaults, tag]] of Object.entries(SPELLINGS)) {
    it(`CSS on the tag does what it does on an image, ${name}`, async (test) => {
      const images = await open(test, grid(STYLES.map((style) => `<img src="${lawn}" style="${defaults}${style}">`)));
      const wanted = await screenshot(images, 760, 560);
      const page = await open(test, `<style>::part(button){display:none}</style>${grid(STYLES.map(tag))}`);
      await events(page, STYLES.length);
      const found = await screenshot(page, 760, 560);
      const cell = ({ data }, k) => {
        const start = (y) => (((k >> 2) * 140 + y) * 760 + (k % 4) * 190) * 4;
        const rows = Array.from({ length: 140 }, (_, y) => data.subarray(start(y), start(y) + 190 * 4));
        return { width: 190, height: 140, data: Buffer.concat(rows) };
      };
      assert.deepEqual(
        STYLES.filter((_, k) => differingShare(cell(found, k), cell(wanted, k), 1, 100) > 0.001),
        [],
      );
    });
  }

  it("keeps an image within its container by `max-width: 100%` on the tag alone", async (test) => {
    const tags = ["", "display:block"].map(
      (style) => `<pngine-player style="max-width:100%"><img src="${lawn}" style="${style}"></pngine-player>`,
    );
    // The blog's style sheet would limit the images itself.
    const unstyle = `<script>document.querySelector("link").remove()</script>`;
    const page = await open(test, `${unstyle}<div style="width:60px">${tags.join("")}</div>`);
    await events(page, 2);
    const sizes = await page.evaluate("[...document.images].flatMap(({ width, height }) => [width, height])");
    assert.deepEqual(sizes, [60, 30, 60, 30]);
  });

  it("shows its image before the script runs, and then plays exactly there", async (test) => {
    const styles = [
      "",
      "display:block;margin:auto",
      "float:right",
      "width:100%;height:auto",
      "border:6px solid;padding:4px",
    ];
    const cells = styles.map(
      (style) => `a <pngine-player><img src="${flag}" width="120" height="60" style="${style}"></pngine-player> b`,
    );
    // The page's script waits until the test lets it define the element.
    const prepare = (page) =>
      page.evaluateOnNewDocument(() => {
        const { define } = window.CustomElementRegistry.prototype;
        customElements.define = (...args) => (window.defineNow = () => define.apply(customElements, args));
      });
    const page = await open(test, `<style>::part(button){display:none}</style>${grid(cells)}`, { prepare });
    const before = await screenshot(page, 760, 280);
    assertNear(pixel(before, 60, 30), RED);
    await page.evaluate("defineNow()");
    await events(page, styles.length);
    const after = await screenshot(page, 760, 280);
    assertNear(pixel(after, 60, 30), GREEN);
    // Red and green have changed places, and nothing else has changed.
    for (let at = 0; at < after.data.length; at += 4) after.data.subarray(at, at + 2).reverse();
    assert.ok(differingShare(before, after, 1, 200) < 0.002);
  });
});
