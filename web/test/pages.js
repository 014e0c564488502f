// Pages that are generated from common wrappers and rules of CSS. In each, a tag must be what a plain image is there:
// the same box, the same stacking, and a pointer that lands where it is aimed.
//
// Each rule is tried in two wrappers. `ALL_PAGES=1` tries it in every one, which takes some minutes.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { decodePng, differingShare, pixel } from "./harness.js";
import { open, pack, session, shader } from "./support.js";

/** A ramp of greens, with a blue square at (0.7, 0.3) to aim at. After time 900 it is all red. */
const TARGET = shader(
  `let uv = at.xy / vec2f(pngine.width, pngine.height);
   if pngine.time > 900 { return vec4f(1, 0, 0, 1); }
   if all(abs(uv - vec2f(0.7, 0.3)) < vec2f(0.1)) { return vec4f(0, 0, 1, 1); }
   return vec4f(uv.y * 0.6, 0.5 + uv.x * 0.5, 0.2, 1 + pointer.x);`,
);
const plain = session.serve(await pack(TARGET, ["-s", "60x40"]));
const packed = session.serve(await pack(TARGET, ["-s", "60x40", "-t", "1000"]));

/** Each gives the markup around an image. `tag` puts the tag around something, or in the plain page does nothing. */
const WRAPPERS = {
  nothing: (tag, image) => tag(image),
  "a line of text": (tag, image) => `a ${tag(image)} b`,
  "white space": (tag, image) => `<div>\n${tag(`\n${image}\n`)}\n</div>`,
  "text-align": (tag, image) => `<div style="text-align:center">${tag(image)}</div>`,
  center: (tag, image) => `<center>${tag(image)}</center>`,
  th: (tag, image) => `<table style="width:100%"><tr><th>${tag(image)}</table>`,
  "right to left": (tag, image) => `<div dir="rtl">a ${tag(image)}</div>`,
  "a list": (tag, image) => `<ul style="margin:0;padding-left:16px"><li>${tag(image)}</ul>`,
  "a link outside": (tag, image) => `<p><a href="#">${tag(image)}</a></p>`,
  "a link inside": (tag, image) => tag(`<a href="#">${image}</a>`),
  "a paragraph inside": (tag, image) => tag(`<p>${image}</p>`),
  picture: (tag, image) => tag(`<picture><source media="(width < 9px)" srcset="none.png">${image}</picture>`),
  "a link and a picture": (tag, image) => tag(`<a href="#" style="opacity:.8"><picture>${image}</picture></a>`),
  "a figure with a caption over it": (tag, image) =>
    tag(`<figure style="position:relative;margin:4px;padding:3px;background:#999">${image}
      <figcaption style="position:absolute;left:0;top:30px;background:#fff">a</figcaption></figure>`),
  "a tilted card": (tag, image) =>
    tag(`<div style="width:56px;height:36px;margin:9px;overflow:hidden;rotate:9deg;border-radius:9px">${image}</div>`),
  "a scaled ancestor": (tag, image) => `<div style="transform:scale(.8) rotate(-8deg)">${tag(image)}</div>`,
  "a zoomed ancestor": (tag, image) => `<div style="zoom:1.25">${tag(image)}</div>`,
  "a scroller": (tag, image) => `<div class="scroller"><div style="height:30px"></div>${tag(image)}<br>a<br>b</div>`,
  columns: (tag, image) => `<div style="columns:2;gap:0"><div style="height:50px"></div><div>${tag(image)}</div></div>`,
  "a flex row": (tag, image) => `<div class="items" style="display:flex;justify-content:center">${tag(image)}</div>`,
  "a grid": (tag, image) => `<div style="display:grid;grid:auto/1fr 4fr">a<div>${tag(image)}</div></div>`,
};

/** Each is nested in the rule of its cell, which starts with an empty `<b>` and ends with an `<i>`. */
const RULES = [
  "img { width: 100% }",
  "img { display: block; margin: 8px auto }",
  "img { display: block; margin: 4px 0 } i { clear: both; margin-top: 12px }",
  "img { float: right; margin: 4px }",
  "img { vertical-align: middle; margin: 3.3px 7.6px }",
  "img { position: absolute; inset: 0; width: 100%; height: 100% }",
  "img { position: absolute; right: 5px; top: 5px; z-index: -1 }",
  "img { position: fixed; right: 0; bottom: 20px }",
  "img { position: relative; left: 9px; top: 4px }",
  "img { position: sticky; top: 0 }",
  "@media (width > 9px) { img { display: none } }",
  "img { visibility: hidden }",
  "img { opacity: 0.7; background: #f80 }",
  "img { transform: translate(12px, 6px) rotate(20deg) }",
  "img { scale: -1 1.2; transform-origin: 50% 0 }",
  "img { transform: perspective(200px) rotateY(25deg) }",
  "img { filter: brightness(0.8) drop-shadow(4px 4px 0 #000) }",
  "img { mix-blend-mode: multiply } & { background: #ccf }",
  "img { padding: 5px; border: 3px solid; background: linear-gradient(#f80, #888) }",
  "img { border-radius: 14px; padding: 2px; box-shadow: 3px 3px #000; outline: 2px solid }",
  "img { clip-path: polygon(0 0, 100% 0, 100% 100%) }",
  "img { mask: linear-gradient(#000 60%, #0000) }",
  "img { width: 60px; height: 60px; object-fit: contain; object-position: 0 100%; background: #888 }",
  "img { zoom: 1.2; transition: all 9s }",
  "img { object-position: 50% 50% !important; position: relative }",
  "* { max-width: 100% } img { width: 100% }",
  "a { background: #fc0 }",
  "b { position: fixed; inset: 0 0 auto; width: 30px; height: 70px; background: #000 }",
  "b { position: absolute; inset: 20px 0 auto; height: 9px; background: #000; z-index: 1 } img { position: relative }",
  "i { position: absolute; inset: 25px 0 auto; height: 12px } img { position: relative }",
];

const STYLE = `<style>
  header, ::part(button) { display: none }
  #cells { position: fixed; inset: 0; display: grid; grid: auto-flow 100px / repeat(8, 120px); background: #fff;
           font: 12px/14px sans-serif; text-align: start }
  #cells > div { contain: strict; padding: 4px }
  #cells p { margin: 4px 0 }
  i { display: block; height: 4px; background: #000 }
  .scroller { height: 45px; overflow: hidden }
  .items > pngine-player { display: contents }
</style>`;
const [COLUMNS, WIDTH, HEIGHT, PER_PAGE] = [8, 120, 100, 48];

const names = Object.keys(WRAPPERS);
/** The pairs that are known to differ. The manual has the first; in the second, the columns balance a fraction of a pixel apart. */
const isKnownToDiffer = ({ wrapper, rule }) =>
  (wrapper.includes("caption") && rule.includes("!important")) || (wrapper === "columns" && rule.includes("float"));

const cases = [
  ...names.map((wrapper) => ({ wrapper, rule: "" })),
  ...RULES.flatMap((rule, index) => {
    const two = [names[index % 5], names[5 + ((index * 7 + 3) % (names.length - 5))]];
    return (process.env.ALL_PAGES ? names : two).map((wrapper) => ({ wrapper, rule }));
  }),
].filter((each) => !isKnownToDiffer(each));

/** Opens a page with a cell for each case. */
const openCells = async (test, batch, tag, src) => {
  const cells = batch.map(({ wrapper, rule }, index) => {
    const markup = WRAPPERS[wrapper](tag, `<img src="${src}" width="60" height="40" alt="">`);
    return `<div id="c${index}"><style>#c${index} { ${rule} }</style><b></b>${markup}<i></i></div>`;
  });
  const prepare = (page) => page.setViewport({ width: COLUMNS * WIDTH, height: (PER_PAGE / COLUMNS) * HEIGHT });
  const page = await open(test, `${STYLE}<div id="cells">${cells.join("")}</div>`, { prepare });
  await page.evaluate(() => document.querySelectorAll(".scroller").forEach((box) => box.scrollTo(0, 28)));
  return page;
};

const cornerOf = (index) => [(index % COLUMNS) * WIDTH, Math.floor(index / COLUMNS) * HEIGHT];

const cellOf = ({ width, data }, index) => {
  const [left, top] = cornerOf(index);
  const rows = Array.from({ length: HEIGHT }, (_, y) =>
    data.subarray(((top + y) * width + left) * 4).subarray(0, WIDTH * 4),
  );
  return { width: WIDTH, height: HEIGHT, data: Buffer.concat(rows) };
};

/** The middle of the blue square in a cell, if it shows. */
const findTarget = (cell) => {
  const points = Array.from({ length: WIDTH * HEIGHT }, (_, at) => [at % WIDTH, Math.floor(at / WIDTH)]).filter(
    (point) => {
      const [red, green, blue] = pixel(cell, ...point);
      return blue > Math.max(red, green) + 90 && green < 100;
    },
  );
  const mean = (axis) => Math.floor(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return points.length > 30 ? [mean(0), mean(1)] : undefined;
};

/** Draws the tag in a cell, and gives the position that its program is told. */
const pointerIn = (page, index) =>
  page.evaluate(async (index) => {
    const { writeBuffer } = window.GPUQueue.prototype;
    let position;
    window.GPUQueue.prototype.writeBuffer = function (buffer, offset, words) {
      if (words.byteLength === 48) position = [...new Float32Array(words.buffer, 0, 2)];
      writeBuffer.call(this, buffer, offset, words);
    };
    await document.querySelector(`#c${index} pngine-player`).player.draw();
    window.GPUQueue.prototype.writeBuffer = writeBuffer;
    return position;
  }, index);

describe("generated pages", () => {
  for (let first = 0; first < cases.length; first += PER_PAGE) {
    const batch = cases.slice(first, first + PER_PAGE);
    it(`have the tag where they have an image, from case ${first}`, async (test) => {
      const boxes = () => [...document.images].map((image) => Object.values(image.getBoundingClientRect().toJSON()));
      const images = await openCells(test, batch, (inside) => inside, plain);
      const [wanted, wantedBoxes] = [decodePng(await images.screenshot()), await images.evaluate(boxes)];
      // An image that the page has put behind or under something else takes no pointer.
      const aims = batch.map((_, index) =>
        findTarget(cellOf(wanted, index))?.map((at, axis) => at + cornerOf(index)[axis]),
      );
      const isHit = await images.evaluate(
        (aims) => aims.map((aim) => aim && document.elementFromPoint(...aim).localName === "img"),
        aims,
      );
      assert.ok(isHit.includes(true), "nothing on the page can be aimed at");

      const page = await openCells(test, batch, (inside) => `<pngine-player paused>${inside}</pngine-player>`, packed);
      await page.waitForFunction(`spy.events.length === ${batch.length}`);
      await page.evaluate(async () => {
        await Promise.all([...document.querySelectorAll("pngine-player")].map(({ player }) => player.draw()));
        await window.waitFrames(3);
      });
      const [found, foundBoxes] = [decodePng(await page.screenshot()), await page.evaluate(boxes)];

      const faults = [];
      for (const [index, { wrapper, rule }] of batch.entries()) {
        const fault = (what) => faults.push(`in ${wrapper}, under \`${rule}\`: ${what}`);
        if (foundBoxes[index].some((side, k) => Math.abs(side - wantedBoxes[index][k]) > 0.25))
          fault("the image has moved");
        // The image is resampled where the program is drawn afresh, so edges differ a little.
        const share = differingShare(cellOf(found, index), cellOf(wanted, index), 2, 70);
        if (share > 0.003) fault(`${(share * 100).toFixed(1)}% of the picture differs`);
        if (!isHit[index]) continue;
        await page.mouse.move(...aims[index]);
        const [x, y] = await pointerIn(page, index);
        // Part of the square may be hidden, so the aim is only known to be within it.
        if (Math.abs(x - 0.7) > 0.1 || Math.abs(y - 0.3) > 0.1) fault(`the pointer is at ${x}, ${y}`);
      }
      assert.deepEqual(faults, []);
    });
  }
});
