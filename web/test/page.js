// `pngine html`: the page, opened from disk, and the rules for replacing it. Also the gallery's page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { decodePng, pixel, pngine, repository } from "./harness.js";
import {
  assertNear,
  folder,
  open,
  pack,
  printedColors,
  reduceMotion,
  screenshot,
  session,
  shader,
  write,
} from "./support.js";

/** Red in a poster taken at time 1000; live, it has the uniform `tint`. */
const TINTED = `(uniform :name tint :value [0 1 0])
  ${shader("return vec4f(select(s.tint, vec3f(1, 0, 0), pngine.time > 900), 1);", "struct S { tint: vec3f } var<uniform> s: S;")}`;

/** Opens an exported page, and waits for it to play or fail. It may ask for nothing but itself. */
const visit = async (test, path, prepare) => {
  const page = await open(test, "", { prepare });
  await page.setViewport({ width: 300, height: 200 });
  const url = pathToFileURL(path).href,
    requests = [];
  page.on("request", (request) => /^(data|blob):/.test(request.url()) || requests.push(request.url()));
  await page.goto(url);
  await page.waitForFunction(() => window.spy.events.length);
  await page.evaluate(() => window.waitFrames(3));
  assert.deepEqual(
    requests.filter((each) => decodeURI(each) !== decodeURI(url)),
    [],
  );
  const [events, text] = await page.evaluate(() => [window.spy.events, document.body.innerText]);
  return { page, events, text, color: pixel(await screenshot(page, 300, 200), 290, 100) };
};

describe("the exported page", () => {
  it("plays a document from disk, minified and with a uniform set", async (test) => {
    await pngine("html", write("tinted.sjon", TINTED), "--minify", "--set", "tint=0,0,1");
    const { events, color } = await visit(test, `${folder}/tinted.html`);
    assert.deepEqual(events, ["load"]);
    assertNear(color, [0, 0, 255, 255]);
  });

  it("runs WASM and decodes images", async (test) => {
    await pngine("html", repository("fixtures/language/pass-inputs.sjon"), "-o", `${folder}/inputs.html`);
    assert.deepEqual((await visit(test, `${folder}/inputs.html`)).events, ["load"]);
  });

  it("shows a still of a document, which has no poster, to a visitor who prefers reduced motion", async (test) => {
    await pngine("html", write("still.sjon", TINTED));
    const { page, color } = await visit(test, `${folder}/still.html`, reduceMotion);
    assertNear(color, [0, 255, 0, 255]);
    assert.equal(await page.evaluate("spy.submits"), 1);
  });

  for (const [part, fixture] of Object.entries({ inputs: "sizes", steps: "copies" })) {
    it(`holds the optional part for ${part}`, async (test) => {
      await pngine("html", repository(`fixtures/language/${fixture}.sjon`), "-o", `${folder}/${part}.html`);
      assert.deepEqual((await visit(test, `${folder}/${part}.html`)).events, ["load"]);
    });
  }

  it("holds the optional part for deep images", async (test) => {
    write("sun.hdr", Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\0\x80\0\x81", "latin1"));
    const show = shader("return textureLoad(sun, vec2(0), 0);", "", ":images [sun]");
    await pngine(
      "html",
      write("sun.sjon", `(data :name file :file "sun.hdr") (image-bitmap :name sun :data file) ${show}`),
    );
    assertNear((await visit(test, `${folder}/sun.html`)).color, [0, 255, 0, 255]);
  });

  it("shows the poster and the reason with no WebGPU", async (test) => {
    await pngine("html", write("poster.png", await pack(TINTED, ["-s", "8x8", "-t", "1000"])));
    const prepare = (page) => page.evaluateOnNewDocument("delete Navigator.prototype.gpu");
    const { text, color } = await visit(test, `${folder}/poster.html`, prepare);
    assert.equal(text, "Cannot play: no WebGPU");
    assertNear(color, [255, 0, 0, 255]);
  });

  it("shows the poster without scripts, and prints it", async (test) => {
    await pngine("html", write("printed.png", await pack(TINTED, ["-s", "8x8", "-t", "1000"])));
    const { page } = await visit(test, `${folder}/printed.html`);
    const colors = await printedColors(page);
    assert.ok(colors.red > 0 && colors.green === 0, JSON.stringify(colors));
    const media = await page.evaluate(() => [...document.styleSheets[0].cssRules].map((rule) => rule.conditionText));
    assert.ok(media.includes("print"), "its rules for print are whole");
    // A sandbox turns scripts off in both browsers.
    const url = session.serve(readFileSync(`${folder}/printed.html`), "printed.html");
    const framing = await open(test, `<div id="cells"><iframe sandbox src="${url}" style="width:100%"></iframe></div>`);
    assertNear(pixel(await screenshot(framing), 30, 30), [255, 0, 0, 255]);
  });

  it("takes every drag of a finger, except in a frame, where the page around it must scroll", async (test) => {
    const text = `(camera :name eye :orbit true) ${shader("return vec4f(eye.position, 1);")}`;
    const url = session.serve(await pngine("html", write("turned.sjon", text), "-o", "-"), "turned.html");
    const touchAction = async (frame) => {
      await frame.waitForFunction(`document.querySelector("pngine-player")?.player`, { polling: 50 });
      return frame.evaluate("getComputedStyle(document.images[0]).touchAction");
    };
    const page = await open(test, `<iframe src="${url}"></iframe>`);
    assert.equal(await touchAction(page.frames()[1]), "pan-y");
    // A sandboxed frame would complain of it in the console.
    assert.equal(await page.frames()[1].$("[autofocus]"), null);
    await page.goto(url);
    assert.equal(await touchAction(page), "none");
  });

  it("keeps a hostile name as text", async (test) => {
    const name = `"'><img src=x onerror=ran=1><!--&amp;@@PLAYER@@$&é`;
    const source = TINTED.replace("struct S", "// </script><script>ran=1</script>\nstruct S");
    await pngine("html", write(`${name}.sjon`, source));
    const { page, events } = await visit(test, `${folder}/${name}.html`);
    assert.deepEqual(events, ["load"]);
    const found = await page.evaluate(() => [
      document.title,
      document.querySelector("pngine-player").alt,
      document.images.length,
      "ran" in window,
    ]);
    assert.deepEqual(found, [name, name, 1, false]);
  });

  it("replaces an exported page, but no other unless forced, and never its input", async () => {
    // With no title of its own, a page would be named after its output, and so differ in a pipe.
    const source = write("mine.sjon", `(meta :title "Mine") ${TINTED}`);
    const path = write("mine.html", "<p>my own page");
    await assert.rejects(pngine("html", source), /in the way/);
    assert.equal(readFileSync(path, "utf8"), "<p>my own page");
    await pngine("html", source, "--force");
    const first = readFileSync(path);
    assert.deepEqual(await pngine("html", source, "-o", "-"), first);
    await pngine("html", source, "--set", "tint=1");
    assert.notDeepEqual(readFileSync(path), first);
    await assert.rejects(pngine("html", source, "-o", source), /one of this command's inputs/);
  });
});

describe("the gallery", () => {
  it("shows its posters where the player does not load", async (test) => {
    const env = { ...process.env, GALLERY: `${folder}/gallery` };
    execFileSync(process.execPath, [repository("web/scripts/gallery.js"), "triangle"], { env, stdio: "pipe" });
    const poster = readFileSync(`${folder}/gallery/triangle.png`);
    session.serve(poster, "gallery/triangle.png");
    const page = await open(test);
    await page.goto(session.serve(readFileSync(`${folder}/gallery/index.html`), "gallery/index.html"));
    await page.waitForFunction("document.images[0].naturalWidth");
    const { width, height } = await page.evaluate(
      "({ width: document.images[0].width, height: document.images[0].height })",
    );
    assert.equal(await page.evaluate(`document.querySelector("pngine-player").shadowRoot`), null);
    const found = pixel(await screenshot(page, width, height), width >> 1, height >> 1);
    assertNear(found, pixel(decodePng(poster), 320, 240), 6);
  });
});
