// What goes in and what comes out: drops, downloads and links.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { strFromU8, unzipSync } from "fflate";

import { programChunk } from "../../web/src/format/png.js";
import { decodePng, pixel, pngine, repository } from "../../web/test/harness.js";
import { filesInLink, flat, linkTo, picture, render, visit, withoutWebGpu, withText, write } from "./support.js";

const programOf = (file) => Buffer.from(programChunk(new Uint8Array(file)));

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

  it("a poster keeps the hue of a glow, as the command's does", async (test) => {
    const text = `(canvas :alpha-mode premultiplied) (pass-graph (pass :name main :code """
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return select(vec4f(1, 0.4, 0, 0.2), vec4f(0, 0.2, 0.4, 0), at.y > 1); }"""))`;
    const tab = await visit(test, { url: linkTo("glow.sjon", text) });
    await tab.page.waitForSelector("pngine-player:not(.loading)");
    const native = decodePng(await pngine("render", write("glow.sjon", text), "-s", "4x4", "-o", "-"));
    const corners = (png) => [pixel(png), pixel(png, png.width - 1, png.height - 1)].flat();
    assert.deepEqual(corners(native), [255, 102, 0, 255, 0, 128, 255, 102]);
    for (const state of ["playing", "paused"]) {
      const poster = decodePng(readFileSync(await tab.download("PNG", "glow.png")));
      assert.deepEqual(corners(poster), corners(native), state);
      await tab.page.click("#pause");
    }
  });

  it("the forest's program is the command's, even with no WebGPU", async (test) => {
    const tab = await visit(test, { prepare: withoutWebGpu });
    const document = repository("fixtures/forest.sjon");
    await tab.press("Forest");
    await tab.shows("#tabs", "forest.sjon");
    const packed = await pngine("pack", document, "--poster", "none", "-o", "-");
    assert.deepEqual(programOf(readFileSync(await tab.download("PNG", "forest.png"))), programOf(packed));
  });

  it("a poster is of the text as it is, even just after an edit, and comments travel if they are wanted", async (test) => {
    const tab = await visit(test);
    await tab.sees([0, 0, 0]);
    await tab.paste(flat("1, 1, 0", "; my thoughts\n"));
    const first = readFileSync(await tab.download("PNG", "black.png"));
    assert.deepEqual(pixel(decodePng(first)), [255, 255, 0, 255]);
    await tab.page.$eval("#keep-comments", (box) => box.click());
    const second = readFileSync(await tab.download("PNG", "black.png"));

    await tab.drop({ "first.png": first });
    await tab.shows("#tabs", "first.sjon");
    assert.doesNotMatch(await tab.read(".cm-content"), /my thoughts/);
    await tab.drop({ "second.png": second });
    await tab.shows(".cm-content", "; my thoughts");
  });
});

describe("drops", () => {
  it("an image joins a shader with feedback, is replaced, and comes back in a zip and, stripped, in a link", async (test) => {
    const [orange, pink] = [withText(await picture("1, 0.5, 0"), "Ada of Fern Lane"), await picture("1, 0, 1")];
    const shader =
      "\uFEFF@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {\r\n" +
      "  return vec4f(0, 1, 1, 1) + 0 * textureLoad(prev_main, vec2(0), 0);\r\n}\r\n";
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "glow.wgsl": shader });
    await tab.sees([0, 255, 255]);
    await tab.drop({ "My photo.png": orange });
    await tab.replace("vec4f(0, 1, 1, 1)", await tab.advice());
    await tab.sees([255, 128, 0]);
    await tab.drop({ "My photo.png": pink });
    await tab.sees([255, 0, 255]);
    await tab.press("Undo");
    await tab.sees([255, 128, 0]);

    const zip = readFileSync(await tab.download("Sources", "glow.zip"));
    const sources = unzipSync(zip);
    assert.deepEqual(Object.keys(sources), ["glow/glow.sjon", "glow/glow.wgsl", "glow/My photo.png"]);
    assert.match(strFromU8(sources["glow/glow.wgsl"]), /textureSample/);
    assert.deepEqual(Buffer.from(sources["glow/My photo.png"]), orange);

    const url = await tab.copyLink();
    assert.ok(!filesInLink(url)["My photo.png"].includes("Fern Lane"));

    const stranger = await visit(test, { url });
    await stranger.sees([255, 128, 0]);
    await stranger.paste("; gone");
    await stranger.drop({ "glow.zip": zip });
    await stranger.shows(".cm-content", "(image-bitmap");
    assert.deepEqual((await stranger.read("#tabs")).split("\n"), ["glow.sjon", "My photo.png", "glow.wgsl"]);
    await stranger.sees([255, 128, 0]);
  });

  it("an image's note works as it is written in GLSL", async (test) => {
    const tab = await visit(test, { url: linkTo("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(0); }") });
    await tab.status();
    await tab.drop({ "photo.png": await picture("0, 1, 0") });
    await tab.replace("vec4(0)", await tab.advice());
    await tab.sees([0, 255, 0]);
  });

  it("a Shadertoy export waits for its texture, under the name that a browser gave that", async (test) => {
    const code = "void mainImage(out vec4 color, in vec2 at) { color = texture(iChannel0, vec2(0.5)); }";
    const inputs = [{ channel: 0, ctype: "texture", src: "/media/a/rock.png" }];
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "rocks.json": JSON.stringify({ info: {}, renderpass: [{ type: "image", inputs, code }] }) });
    await tab.page.waitForSelector("#missing a[href='https://www.shadertoy.com/media/a/rock.png']");
    await tab.press("Close");
    await tab.drop({ "rock (1).png": await picture("0, 0, 1") });
    await tab.shows("#tabs", "rocks.sjon");
    await tab.sees([0, 0, 255]);
  });

  it("a model can be imported without the materials that it names", async (test) => {
    const tab = await visit(test, { prepare: withoutWebGpu });
    await tab.status();
    await tab.drop({ "shard.obj": "mtllib stone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3" });
    await tab.shows("#missing", "stone.mtl");
    await tab.press("Import without");
    await tab.shows("#tabs", "shard.sjon");
    await tab.shows("#notices", "its materials are left out");
  });

  it("a Shadertoy export and a model are imported", async (test) => {
    const code = "void mainImage(out vec4 color, in vec2 at) { color = vec4(1, 1, 0, 1); }";
    const pass = { type: "image", name: "Image", inputs: [], outputs: [], code };
    const record = { info: { id: "abc123", name: "Yolk", username: "someone" }, renderpass: [pass] };
    const tab = await visit(test);
    await tab.status();
    await tab.drop({ "yolk.json": JSON.stringify(record) });
    await tab.sees([255, 255, 0]);
    await tab.shows("#credit", "Yolk");
    await tab.drop({ "squares.gltf": readFileSync(repository("fixtures/language/assets/squares.gltf")) });
    await tab.shows(".cm-content", "(mesh");
    await tab.status();
  });
});

describe("other tools' shaders", () => {
  const isf = (inputs, color) => `/*{ "INPUTS": [${inputs}] }*/\nvoid main() { gl_FragColor = ${color}; }\n`;
  const level = `{ "NAME": "level", "TYPE": "float", "DEFAULT": 0 }`;

  it("an ISF file plays with its vertex shader, and a moved control gives it a document", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.drop({
      "glow.fs": isf(level, "vec4(level, 0, blue, 1)").replace("void", "varying float blue;\nvoid"),
      "glow.vs": "varying float blue;\nvoid main() { isf_vertShaderInit(); blue = 1.0; }\n",
    });
    await tab.sees([0, 0, 255]);
    await tab.move("level", "End");
    await tab.shows("#tabs", "glow.sjon");
    await tab.sees([255, 0, 255]);
  });

  it("an ISF shader may be pasted on the page", async (test) => {
    const tab = await visit(test);
    await tab.status();
    await tab.page.evaluate(
      (text) => {
        const clipboardData = { getData: () => text };
        document.body.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
      },
      isf(level, "vec4(level, 1, 0, 1)"),
    );
    await tab.shows("#tabs", "pasted.glsl");
    await tab.sees([0, 255, 0]);
  });
});
