// Inputs and layers: dropped images, videos and pieces, and what of them travels.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { decodePng, pixel, pngine } from "../../web/test/harness.js";
import { filesInLink, flat, folder, link, linkTo, picture, render, visit, withText, write } from "./support.js";

/** Gives the negative of its input's top left. */
const EFFECT = `(input :name footage)
(pass-graph (pass :name main :code """
@fragment fn fs() -> @location(0) vec4f { return vec4f(1 - textureLoad(footage, vec2(0), 0).rgb, 1); }"""))`;
/** The negative of the test card's. */
const CARD = [51, 51, 51];

const REEF = flat(
  "params.feed, params.tint.yz",
  `(meta :title "Reef <b>" :author "Zoë" :license "MIT")
  (uniform :name feed :value [0] :range [0 1]) (uniform :name tint :value [0.5 0 1] :range [0 1])`,
);
const reef = await pngine("pack", write("reef.sjon", REEF), "-s", "8x8", "-o", "-");

/** Two seconds, of which the first is grey and the second black. */
const frames = "color=0x606060:64x48:5:2,drawbox=c=black:t=fill:enable='gte(t,1)'";
execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", frames, "-c:v", "libvpx-vp9", `${folder}/clip.webm`]);
const clip = readFileSync(`${folder}/clip.webm`);

const visitEffect = async (test, text = EFFECT) => {
  const tab = await visit(test, { url: linkTo("effect.sjon", text) });
  await tab.sees(CARD);
  return tab;
};

describe("an input", () => {
  it("takes a dropped image as its `:file`, in place of the last, which Undo brings back", async (test) => {
    const tab = await visitEffect(test);
    await tab.drop({ "red.png": await picture("1, 0, 0") });
    await tab.sees([0, 255, 255]);
    await tab.shows(".cm-content", `(input :name footage :file "red.png")`);
    await tab.dismissNotices();
    await tab.drop({ "blue.png": await picture("0, 0, 1") });
    await tab.sees([255, 255, 0]);
    await tab.press("Undo");
    await tab.sees([0, 255, 255]);
    assert.deepEqual(Object.keys(filesInLink(await tab.copyLink())), ["effect.sjon", "red.png"]);

    await tab.drop({ "green.png": await picture("0, 1, 0") });
    await tab.sees([255, 0, 255]);
    assert.deepEqual(Object.keys(filesInLink(await tab.copyLink())), ["effect.sjon", "green.png"]);
    assert.deepEqual(await render(await tab.download("PNG", "effect.png")), [255, 0, 255, 255]);
  });

  it("plays a dropped video, through an edit and until an image replaces it", async (test) => {
    const tab = await visitEffect(test);
    await tab.drop({ "clip.webm": clip });
    await tab.shows("#notices", "clip.webm plays in the input footage for this visit only");
    await tab.sees([159, 159, 159]);
    await tab.sees([255, 255, 255]);
    await tab.replace("1 - textureLoad", "vec3f(0, 0, 1) + textureLoad");
    await tab.sees([96, 96, 255]);
    await tab.sees([0, 0, 255]);
    await tab.drop({ "red.png": await picture("1, 0, 0") });
    await tab.sees([255, 0, 255]);
    assert.doesNotMatch(await tab.read("#notices"), /this visit/);
  });

  it("lets nothing of a video travel, not even its traces in a poster", async (test) => {
    // It keeps the darkest that its input has ever been, and shows the negative of that.
    const text = EFFECT.replace("main", "main :feedback true").replace(
      "1 - textureLoad(footage, vec2(0), 0).rgb",
      "max(1 - textureLoad(footage, vec2(0), 0), textureLoad(prev_main, vec2(0), 0)).rgb",
    );
    const tab = await visitEffect(test, text);
    await tab.drop({ "clip.webm": clip });
    await tab.sees([255, 255, 255]);
    assert.deepEqual(filesInLink(await tab.copyLink()), { "effect.sjon": text });
    const path = await tab.download("PNG", "effect.png");
    assert.deepEqual(pixel(decodePng(readFileSync(path))), [...CARD, 255]);
    assert.deepEqual(await render(path), [...CARD, 255]);
    await tab.sees([255, 255, 255]);
  });

  it("says when the browser cannot play a video, and takes one that comes with its effect", async (test) => {
    const tab = await visitEffect(test);
    await tab.drop({ "torn.webm": "not a video" });
    await tab.shows("#notices .failure", "this browser cannot play torn.webm");
    await tab.drop({ "clip.webm": clip, "plain.sjon": EFFECT.replace("1 - ", "") });
    await tab.sees([96, 96, 96]);
    await tab.press("Undo");
    await tab.sees([204, 204, 204]);
  });
});

describe("a layer", () => {
  it("is made of a packed PNG that is dropped to be added, and is credited as text", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "reef.png": reef }, "#drop-add");
    await tab.replace("vec4f(0, 0, 0, 1)", await tab.advice());
    await tab.sees([0, 0, 255]);
    await tab.shows(".cm-content", `(piece :name reef_layer :file "reef.png")`);
    await tab.shows("#credit", "with Reef <b> by Zoë (MIT)");
  });

  it("has its moved controls saved, and keeps its program but not its poster in a link", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "outer.sjon": `(piece :name coral :file "reef.png")`, "reef.png": withText(reef, "Fern Lane") });
    await tab.sees([0, 0, 255]);
    await tab.move("coral.feed", "End");
    await tab.shows(".cm-content", "(uniform :name coral.feed :value [1])");
    await tab.move("coral.tint", "Home");
    await tab.shows(".cm-content", "(uniform :name coral.tint :value [0 0 1])");

    const address = await tab.copyLink();
    const shared = filesInLink(address)["reef.png"];
    assert.ok(!shared.includes("Fern Lane"));
    assert.equal(decodePng(shared).width, 1);
    const stranger = await visit(test, { url: address });
    await stranger.sees([255, 0, 255]);
    await stranger.shows("#credit", "Reef <b> by Zoë");
  });

  it("comes back as files of its own when the packed PNG is opened, and they can be edited", async (test) => {
    const inner = `(pass-graph (pass :name main :code-file "glow.wgsl"))`;
    const files = [
      [
        "outer.sjon",
        `(piece :name coral :file "reef.png") (piece :name glow :file "in/glow.sjon") ${flat("textureLoad(coral, vec2(0), 0).rgb + textureLoad(glow, vec2(0), 0).rgb")}`,
      ],
      ["reef.png", { base64: reef.toString("base64") }],
      ["in/glow.sjon", inner],
      ["in/glow.wgsl", "@fragment fn fs() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }"],
    ];
    const author = await visit(test, { url: link(JSON.stringify(files)) });
    await author.sees([0, 255, 255]);
    const packed = readFileSync(await author.download("PNG", "outer.png"));

    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "found.png": packed });
    await tab.sees([0, 255, 255]);
    const names = await tab.page.$$eval("#tabs button", (buttons) => buttons.map(({ title }) => title));
    assert.deepEqual(names.map((name) => name.split(".").at(-1)).sort(), ["png", "sjon", "sjon", "wgsl"]);
    await tab.page.click("#tabs [title$='.wgsl']");
    await tab.replace("0, 1, 0", "1, 0, 0");
    await tab.sees([255, 0, 255]);
  });
});
