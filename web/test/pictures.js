// Inputs: the pictures that a page gives to a piece.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { PNG } from "pngjs";

import { pixel, repository } from "./harness.js";
import {
  assertNear,
  events,
  folder,
  GREEN,
  loaded,
  open,
  pack,
  RED,
  screenshot,
  session,
  shader,
  shown,
  words,
  write,
} from "./support.js";

const BLUE = [0, 0, 255, 255];
/** The top left of the test card. */
const CARD = [204, 204, 204, 255];

/** Its pixels are the input's first and last texels, the first one's alpha, its size and levels, and its last level. */
const gauge = (keys = "") =>
  `(input :name footage ${keys}) ${shader(`let size = textureDimensions(footage);
  let last = textureNumLevels(footage) - 1;
  let colors = array(
    textureLoad(footage, vec2(0), 0).rgb, textureLoad(footage, size - 1, 0).rgb, textureLoad(footage, vec2(0), 0).aaa,
    vec3f(vec3(size, last + 1)) / 255, textureLoad(footage, vec2(0), last).rgb);
  return vec4f(colors[min(u32(at.x), 4)], 1);`)}`;
const [FIRST, LAST, ALPHA, SIZE, MEAN] = [0, 1, 2, 3, 4];

const served = async (text) => session.serve(await pack(text));
const [plain, mipmapped] = await Promise.all([served(gauge()), served(gauge(`:mipmaps true :label "A <b>clip"`))]);

/** A PNG whose rows have those colours. */
const striped = (width, ...rows) => {
  const data = Buffer.from(rows.flatMap((color) => Array(width).fill(color).flat()));
  return PNG.sync.write({ width, height: rows.length, data });
};
const flag = session.serve(striped(4, RED, RED, BLUE, BLUE));

/** Two seconds of 64 by 48 pixels, at 5 frames a second. The top is red and then green, and the bottom is blue. */
const clip = (() => {
  const frames = "color=red:64x48:5:2,drawbox=c=lime:t=fill:enable='gte(t,1)',drawbox=y=24:c=blue:t=fill";
  const colors =
    "scale=out_color_matrix=bt601,setparams=colorspace=smpte170m:color_primaries=bt709:color_trc=iec61966-2-1";
  const flags = ["-v", "error", "-f", "lavfi", "-i", frames, "-vf", colors, "-c:v", "libvpx-vp9", "-lossless", "1"];
  execFileSync("ffmpeg", [...flags, `${folder}/clip.webm`]);
  return session.serve(readFileSync(`${folder}/clip.webm`), "clip.webm");
})();
/** A video's colours pass through luma and chroma. */
const VIDEO_ERROR = 6;

/** Gives a page the means to make pictures, and `copies`, which counts those that go to the GPU. */
const equip = (page) =>
  page.evaluate(() => {
    window.imageAt = async (src) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return image;
    };
    window.videoAt = async (url) => {
      // The server cannot send a part of a file, which seeking needs.
      const src = URL.createObjectURL(await (await fetch(url)).blob());
      return Object.assign(document.createElement("video"), { src, muted: true, preload: "auto" });
    };
    window.fill = (canvas, fillStyle, width = 4, height = 4) => {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.getContext("2d"), { fillStyle }).fillRect(0, 0, width, height);
      return canvas;
    };
    window.filled = (...args) => window.fill(document.createElement("canvas"), ...args);
    window.copies = 0;
    const { prototype } = window.GPUQueue;
    const { copyExternalImageToTexture } = prototype;
    prototype.copyExternalImageToTexture = function (...args) {
      copyExternalImageToTexture.apply(this, args);
      window.copies++;
    };
  });

const ready = async (test, url = plain) => {
  const page = await loaded(test, url);
  await equip(page);
  return page;
};

/** The picture that a paused player draws by itself after `script`. */
const redrawn = (page, script) => shown(page, `${script}; await nextEvent(player, "draw")`);

/** Waits until `look` gives that colour. */
const until = async (look, wanted, tolerance = 1) => {
  const isNear = (found) => found.every((value, at) => Math.abs(value - wanted[at]) <= tolerance);
  const end = Date.now() + 20_000;
  let found;
  do found = await look();
  while (!isNear(found) && Date.now() < end);
  assertNear(found, wanted, tolerance);
};

/** Waits until the canvas has that colour in one pixel, with no draw that the player does not make itself. */
const becomes = (page, x, ...rest) => until(async () => pixel(await shown(page, "await waitFrames(1)"), x), ...rest);

/** The message with which `set` refuses the value of that expression. */
const refusal = (page, expression, name = "footage") =>
  page.evaluate(`(async () => {
    const given = ${expression};
    try { player.set("${name}", given); } catch (error) { return error.message; }
  })()`);

describe("an input", () => {
  it("is listed, unless it is a layer's", async (test) => {
    write("effect.sjon", gauge());
    const page = await ready(test, mipmapped);
    assert.deepEqual(await page.evaluate("player.inputs"), [{ name: "footage", label: "A <b>clip", mipmaps: true }]);
    const outer = await ready(test, await served(`(piece :name effect :file "effect.sjon")`));
    assert.deepEqual(await outer.evaluate("player.inputs"), []);
    assert.match(await refusal(outer, `filled("red")`), /no input is called `footage`/);
  });

  const STILLS = {
    "an image": "image",
    "a bitmap, which may then be closed": "await createImageBitmap(image)",
    "a canvas": `draw(document.createElement("canvas"))`,
    "an offscreen canvas": "draw(new OffscreenCanvas(1, 1))",
    "a frame of video, which may then be closed": "new VideoFrame(image, { timestamp: 0 })",
  };
  for (const [kind, expression] of Object.entries(STILLS)) {
    it(`takes ${kind}: top row first, at its own size, with mip levels, on any device`, async (test) => {
      const page = await ready(test, mipmapped);
      const script = `const image = await imageAt("${flag}");
        const draw = (canvas) => (fill(canvas, "black").getContext("2d").drawImage(image, 0, 0), canvas);
        const given = ${expression};
        player.set("footage", given);
        given.close?.()`;
      const readings = (picture) => [FIRST, LAST, SIZE, MEAN].flatMap((x) => pixel(picture, x));
      const wanted = [RED, BLUE, [4, 4, 3, 255], [128, 0, 128, 255]].flat();
      assertNear(readings(await redrawn(page, script)), wanted);
      // An image's `load` may come after its `decode`, so a second draw may still be under way on the old device.
      await shown(page, `spy.devices[0].destroy(); do await nextEvent(player, "draw"); while (!spy.devices[1])`);
      await until(async () => readings(await shown(page, "await waitFrames(1)")), wanted);
    });
  }

  it("has straight alpha and sRGB values, and the whole of an image of double density", async (test) => {
    const page = await ready(test);
    const url = session.serve(striped(20, [200, 100, 50, 3]));
    const faint = await redrawn(page, `player.set("footage", await imageAt("${url}"))`);
    assertNear([...pixel(faint, FIRST), ...pixel(faint, ALPHA)], [200, 100, 50, 255, 3, 3, 3, 255]);
    await page.evaluate(`player.set("footage", Object.assign(new Image(), { srcset: "${flag} 2x" }))`);
    await becomes(page, SIZE, [2, 2, 1, 255]);
    assertNear(pixel(await shown(page), LAST), BLUE, 40);
  });

  it("keeps its picture until an image has loaded, follows a new `src`, and has its default again", async (test) => {
    write("own.png", striped(1, [0, 255, 255, 255]));
    const page = await ready(test, await served(gauge(`:file "own.png"`)));
    assertNear(pixel(await redrawn(page, `player.set("footage", (window.image = new Image()))`)), [0, 255, 255, 255]);
    await page.evaluate(`image.src = "${flag}"`);
    await becomes(page, FIRST, RED);
    await page.evaluate(`image.src = "${session.serve(striped(7, GREEN))}"`);
    await becomes(page, SIZE, [7, 1, 1, 255]);
    assert.equal(await page.evaluate("copies = 0, player.draw().then(() => copies)"), 0);
    assertNear(pixel(await redrawn(page, `player.set("footage", null)`)), [0, 255, 255, 255]);
  });

  it("follows a canvas as it is drawn on and resized, and so does a layer that it feeds", async (test) => {
    write("fed.sjon", gauge());
    const text = `(input :name footage) (piece :name fed :file "fed.sjon" (feed :from footage))`;
    const page = await ready(test, await served(text));
    await redrawn(page, `player.set("footage", (window.source = document.createElement("canvas")))`);
    assertNear(pixel(await shown(page, `fill(source, "red"); await player.draw()`)), RED);
    const picture = await shown(page, `fill(source, "lime", 9, 5); await player.draw()`);
    assertNear([...pixel(picture, LAST), ...pixel(picture, SIZE)], [...GREEN, 9, 5, 1, 255]);
    assert.deepEqual(await page.evaluate("spy.warnings"), []);
  });

  it("gives its size to `:size-of` and to a dispatch", async (test) => {
    const text = `(input :name footage)
      (buffer :name sized :size 16 :usage [uniform copy-dst]) (buffer :name counted :size 8 :usage [storage])
      (queue :name measure (write-buffer :buffer sized :data pngine-inputs :size-of footage))
      (shader-module :name code :code """
        @group(0) @binding(0) var<storage, read_write> counted: vec2u;
        @group(0) @binding(1) var<uniform> sized: vec4f;
        @compute @workgroup_size(1) fn count(@builtin(num_workgroups) groups: vec3u) { counted = groups.xy; }
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
          return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
        }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(sized.y, vec2f(counted), 255) / 255; }""")
      (compute-pipeline :name counter :layout auto (compute :module code))
      (render-pipeline :name shower :layout auto
        (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
      (bind-group :name counting :layout counter (entry :binding 0 :buffer counted))
      (bind-group :name showing :layout shower (entry :binding 0 :buffer counted) (entry :binding 1 :buffer sized))
      (compute-pass :name count :pipeline counter :bind-groups [counting] (dispatch :workgroups footage))
      (render-pass :name show :pipeline shower :bind-groups [showing]
        (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
      (frame :name main :perform [measure count show])`;
    const page = await ready(test, await served(text));
    assertNear(pixel(await redrawn(page, `player.set("footage", filled("red", 9, 5))`)), [9, 9, 5, 255], 0);
  });

  it("stops the piece that is its default while it is replaced", async (test) => {
    const count = "return vec4f(textureLoad(prev_main, vec2(0), 0).r + 10.0 / 255, 0, 0, 1);";
    write("counting.sjon", shader(count, "", ":feedback true"));
    const page = await ready(test, await served(gauge(`:file "counting.sjon"`)));
    const script = `player.set("footage", filled("lime")); await player.draw(); await player.draw()`;
    assertNear(pixel(await shown(page, script)), GREEN);
    assertNear(pixel(await shown(page, `player.set("footage", null); await player.draw()`)), [20, 0, 0, 255]);
  });

  it("restarts nothing, and a paused simulation shows a new picture with no step", async (test) => {
    const sum = "return textureLoad(prev_main, vec2(0), 0) + textureLoad(footage, vec2(0), 0) / 10;";
    const page = await ready(test, await served(`(input :name footage) ${shader(sum, "", ":feedback true")}`));
    assertNear(pixel(await redrawn(page, `player.set("footage", filled("red"))`)), [46, 20, 20, 255]);
    assertNear(pixel(await redrawn(page, `player.set("footage", filled("blue"))`)), [20, 20, 46, 255]);
    assertNear(pixel(await shown(page, "await player.draw(); await player.draw()")), [20, 20, 71, 255]);
  });

  it("follows a video that is paused, sought and played, and copies only new frames", async (test) => {
    const page = await ready(test);
    await page.evaluate(`videoAt("${clip}").then((made) => player.set("footage", (window.video = made)))`);
    await becomes(page, FIRST, RED, VIDEO_ERROR);
    const picture = await shown(page);
    assertNear(pixel(picture, LAST), BLUE, VIDEO_ERROR);
    assertNear(pixel(picture, SIZE), [64, 48, 1, 255]);
    await page.evaluate("video.currentTime = 1.5");
    await becomes(page, FIRST, GREEN, VIDEO_ERROR);
    await page.evaluate("video.currentTime = 0; player.play()");
    await becomes(page, FIRST, RED, VIDEO_ERROR);
    assert.equal(await page.evaluate("waitFrames(9).then(() => waitFrames(9, (copies = 0))).then(() => copies)"), 0);
    await page.evaluate(`video.play().then(() => nextEvent(video, "ended"))`);
    await becomes(page, FIRST, GREEN, VIDEO_ERROR);
    const copies = await page.evaluate("copies");
    assert.ok(copies > 1 && copies <= 10, `${copies} copies of 10 frames`);
  });

  it("has a phone's rotated video upright", async (test) => {
    execFileSync("ffmpeg", ["-v", "error", "-i", `${folder}/clip.webm`, "-c", "copy", `${folder}/clip.mp4`]);
    const file = readFileSync(`${folder}/clip.mp4`);
    // The track's matrix becomes a quarter turn clockwise. Releases of ffmpeg have no flag for that in common.
    words(0, 1 << 16, 0, -1 << 16, 0).copy(file, file.indexOf("tkhd") + 44);
    const url = session.serve(file, "turned.mp4");
    const page = await ready(test);
    await page.evaluate(`videoAt("${url}").then((video) => player.set("footage", video))`);
    await becomes(page, SIZE, [48, 64, 1, 255]);
    await becomes(page, FIRST, BLUE, VIDEO_ERROR);
    assertNear(pixel(await shown(page), LAST), RED, VIDEO_ERROR);
  });

  it("follows a stream whose size changes", async (test) => {
    const page = await ready(test);
    await page.evaluate(`window.look = ["red", 32, 16];
      const source = filled(...look);
      setInterval(() => fill(source, ...look), 50);
      player.set("footage", source.captureStream());`);
    await becomes(page, FIRST, RED, VIDEO_ERROR);
    await page.evaluate(`look = ["blue", 48, 64]; player.play()`);
    await becomes(page, SIZE, [48, 64, 1, 255]);
    await becomes(page, LAST, BLUE, VIDEO_ERROR);
  });

  it("refuses a picture that it cannot take, in words, and keeps the one that it has", async (test) => {
    const page = await ready(test);
    const foreign = `await imageAt("${session.serveElsewhere(striped(1, RED))}")`;
    await page.evaluate(`player.set("footage", filled("lime"))`);
    for (const expression of [
      foreign,
      `await createImageBitmap(${foreign})`,
      `filled("red"); given.getContext("2d").drawImage(${foreign}, 0, 0)`,
    ]) {
      assert.match(await refusal(page, expression), /^the input `footage` cannot.*another origin.*CORS.*crossorigin/);
    }
    assert.match(await refusal(page, `await createImageBitmap(filled("red")); given.close()`), /has been closed/);
    assert.match(await refusal(page, `"${flag}"`), /`footage` is an input; give it an image/);
    assert.match(await refusal(page, `filled("red")`, "film"), /no input is called `film`/);
    assertNear(pixel(await shown(page, "await player.draw()")), GREEN);
  });

  it("tells of a picture that fails later, and plays on with its default", async (test) => {
    const page = await ready(test);
    const made = (tag, src) => `Object.assign(document.createElement("${tag}"), { src: "${src}", preload: "auto" })`;
    const failures = [
      [made("img", session.serveElsewhere(striped(1, RED))), /another origin/],
      [made("video", session.serveElsewhere(readFileSync(`${folder}/clip.webm`), "far.webm")), /another origin/],
      [made("img", "/absent.png"), /could not be loaded/],
      [made("video", "/absent.webm"), /could not be played/],
      [`filled("red", spy.devices[0].limits.maxTextureDimension2D + 1, 1)`, /pixels a side at most/],
    ];
    for (const [expression, problem] of failures) {
      await redrawn(page, `player.set("footage", filled("lime"))`);
      const script = `player.set("footage", ${expression}); nextEvent(player, "error").then(({ message }) => message)`;
      assert.match(await page.evaluate(script), problem);
      assert.match(await page.evaluate("spy.warnings.pop()"), problem);
      await becomes(page, FIRST, CARD);
    }
  });

  it("holds one texture however often it is replaced, and lets go of the old pictures", async (test) => {
    const page = await ready(test);
    const counts = await page.evaluate(`(async () => {
      const before = spy.alive.size;
      const [frames, { clone }] = [[], VideoFrame.prototype];
      VideoFrame.prototype.clone = function () { return frames[frames.push(clone.call(this)) - 1]; };
      const open = () => frames.filter((frame) => frame.displayWidth > 0).length;
      for (let side = 2; side < 12; side += 2) {
        const frame = new VideoFrame(filled("red", side), { timestamp: 0 });
        player.set("footage", frame);
        frame.close();
        await player.draw();
      }
      const held = [spy.alive.size - before, open()];
      player.destroy();
      return [held, [spy.alive.size, open()]];
    })()`);
    assert.deepEqual(counts, [
      [1, 1],
      [0, 0],
    ]);
  });
});

describe("the tag's input", () => {
  /** The manual's page, with an effect that gives the negative of its footage. */
  const example = async (test) => {
    const negative = shader(
      "return vec4f(1 - textureSample(footage, samp, at.xy / vec2f(pngine.width, pngine.height)).rgb, 1);",
    );
    session.serve(await pack(`(input :name footage) ${negative}`, ["-s", "64x48"]), "effect.png");
    const manual = readFileSync(repository("docs/web.md"), "utf8");
    const [, markup] = /## A video or a camera\n[^]*?```html\n([^]*?)```/.exec(manual);
    const page = await open(test, markup);
    await events(page);
    return page;
  };
  /** Near the top, and clear of the button. */
  const seen = (page) => async () => pixel(await screenshot(page, 100, 8), 90, 4);

  it("runs an effect on a video and on the camera, as the manual shows", async (test) => {
    const page = await example(test);
    await until(seen(page), [0, 255, 255, 255], VIDEO_ERROR);
    await until(seen(page), [255, 0, 255, 255], VIDEO_ERROR);

    await page.evaluate(() => {
      const { getUserMedia } = navigator.mediaDevices;
      navigator.mediaDevices.getUserMedia = async (wanted) => {
        const srcObject = (window.stream = await getUserMedia.call(navigator.mediaDevices, wanted));
        window.mirror = Object.assign(document.createElement("video"), { srcObject, muted: true });
        await window.mirror.play();
        return srcObject;
      };
    });
    await page.click("button");
    await page.waitForFunction("window.mirror?.readyState > 1");
    // The top of each browser's fake camera is of one colour, which Firefox's slowly changes.
    const difference = async () => {
      const found = await seen(page)();
      const wanted = await page.evaluate(() => {
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(window.mirror, 180, 8, 1, 1, 0, 0, 1, 1);
        return [...context.getImageData(0, 0, 1, 1).data];
      });
      // Chromium converts its camera's primaries for WebGPU, as on screen, but not for this canvas,
      // which adds red to that green.
      return [1, 2].map((channel) => 255 - found[channel] - wanted[channel]);
    };
    await until(difference, [0, 0], 24);
    await page.evaluate(() => {
      const { prototype } = HTMLVideoElement;
      const { requestVideoFrameCallback } = prototype;
      window.followed = [];
      prototype.requestVideoFrameCallback = function (callback) {
        window.followed.push(this);
        return requestVideoFrameCallback.call(this, callback);
      };
    });
    await page.waitForFunction("followed.length > 3");

    await page.evaluate(`document.querySelector("pngine-player").remove()`);
    const left = await page.evaluate("[spy.alive.size, followed[0].srcObject, stream.active]");
    assert.deepEqual(left, [0, null, true], "it lets go of the stream, which is still the page's to stop");
  });

  it("waits for the piece to load, and shows in a paused tag in place of the poster", async (test) => {
    const page = await open(test, `<pngine-player id="art" paused style="width:100px"></pngine-player>`);
    await equip(page);
    const url = await served(`(input :name footage) ${shader("return textureLoad(footage, vec2(0), 0);")}`);
    await page.evaluate(`art.set("footage", filled("red")); art.set("footage", filled("lime")); art.src = "${url}"`);
    await until(seen(page), GREEN);
    await page.evaluate(`art.set("footage", null)`);
    await until(seen(page), CARD);
  });
});
