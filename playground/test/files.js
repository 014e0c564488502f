// What goes in and what comes out: drops, downloads and links.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { strFromU8, unzipSync } from "fflate";

import { programChunk } from "../../web/src/format/png.js";
import { decodePng, pixel, pngine, repository } from "../../web/test/harness.js";
import { flat, visit, write } from "./support.js";

const programOf = (file) => Buffer.from(programChunk(new Uint8Array(file)));
const render = async (path) => pixel(decodePng(await pngine("render", path, "-s", "4x4", "-t", "0", "-o", "-")));

describe("downloads", () => {
  it("a PNG has the present frame, the command's very program, plays natively, and opens again", async (test) => {
    const text = flat("0, pngine.time / 255, 1", `(meta :title "Sky" :author "Zoë <b>")\n`);
    const tab = await visit(test);
    await tab.status();
    await tab.page.click("#pause");
    await tab.drop({ "sky.sjon": text });
    await tab.sees([0, 0, 255]);
    await tab.page.evaluate(`document.querySelector("pngine-player").player.seek(80)`);

    const path = await tab.download("PNG", "sky.png");
    const file = readFileSync(path);
    assert.deepEqual(pixel(decodePng(file)), [0, 80, 255, 255]);
    assert.deepEqual(programOf(file), programOf(await pngine("pack", write("sky.sjon", text), "-o", "-")));
    assert.deepEqual(await render(path), [0, 0, 255, 255]);
    assert.deepEqual(await render(await tab.download("Web page", "sky.html")), [0, 0, 255, 255]);

    const stranger = await visit(test);
    await stranger.status();
    await stranger.drop({ "found.png": file });
    await stranger.shows("#credit", "Sky by Zoë <b>");
    await stranger.shows(".cm-content", "pngine.time / 255");
    await stranger.paste(flat("1, 0, 1"));
    await stranger.sees([255, 0, 255]);
  });

  it("the forest's program is the command's, even with no WebGPU", async (test) => {
    const tab = await visit(test, { prepare: (page) => page.evaluateOnNewDocument("delete Navigator.prototype.gpu") });
    const document = repository("fixtures/forest.sjon");
    await tab.press("Forest");
    await tab.shows("#tabs", "forest.sjon");
    const packed = await pngine("pack", document, "--poster", "none", "-o", "-");
    assert.deepEqual(programOf(readFileSync(await tab.download("PNG", "forest.png"))), programOf(packed));
  });
});

describe("drops", () => {
  it("a shader opens, an image joins it, and both come back as sources and in a link", async (test) => {
    const orange = await pngine("render", write("orange.sjon", flat("1, 0.5, 0")), "-s", "2x2", "-o", "-");
    const shader = "\uFEFF@fragment fn fs() -> @location(0) vec4f {\r\n  return vec4f(0, 1, 1, 1);\r\n}\r\n";
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "glow.wgsl": shader });
    await tab.sees([0, 255, 255]);
    await tab.drop({ "My photo.png": orange });
    await tab.shows("#notices", "my_photo_image");
    await tab.paste(
      "@fragment fn fs() -> @location(0) vec4f { return textureSample(my_photo_image, samp, vec2(0.5)); }",
    );
    await tab.sees([255, 128, 0]);

    const sources = unzipSync(readFileSync(await tab.download("Sources", "glow.zip")));
    assert.deepEqual(Object.keys(sources), ["glow/glow.sjon", "glow/glow.wgsl", "glow/My photo.png"]);
    assert.match(strFromU8(sources["glow/glow.wgsl"]), /textureSample/);
    assert.deepEqual(Buffer.from(sources["glow/My photo.png"]), orange);

    await tab.page.evaluate(() => {
      navigator.clipboard.write = async ([item]) => (window.copied = await (await item.getType("text/plain")).text());
    });
    await tab.press("Copy link");
    const url = await (await tab.page.waitForFunction("window.copied")).jsonValue();
    await (await visit(test, { url })).sees([255, 128, 0]);
  });

  it("a Shadertoy export and a model are imported, and a file of another kind is named", async (test) => {
    const code = "void mainImage(out vec4 color, in vec2 at) { color = vec4(1, 1, 0, 1); }";
    const pass = { type: "image", name: "Image", inputs: [], outputs: [], code };
    const record = { info: { id: "abc123", name: "Yolk", username: "someone" }, renderpass: [pass] };
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "yolk.json": JSON.stringify(record) });
    await tab.sees([255, 255, 0]);
    await tab.shows("#credit", "Yolk");
    await tab.drop({ "notes.pdf": "%PDF" });
    await tab.shows("#notices", "notes.pdf is not a piece");
    await tab.sees([255, 255, 0]);
    await tab.drop({ "squares.gltf": readFileSync(repository("fixtures/language/assets/squares.gltf")) });
    await tab.shows(".cm-content", "(mesh");
    await tab.status();
  });
});
