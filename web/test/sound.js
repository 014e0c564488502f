// Sound: what shaders read of it, and what the visitor hears.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { browserStill, decodePng, IS_FIREFOX, pngine, stillFlags } from "./harness.js";
import { assertNear, events, folder, inTag, open, pack, session, shader, write } from "./support.js";

/** Makes a sound file from one of ffmpeg's expressions, and returns its bytes. */
const record = (name, expression, ...options) => {
  const source = ["-f", "lavfi", "-i", `aevalsrc='${expression}':d=2`];
  execFileSync("ffmpeg", ["-v", "error", "-y", ...source, ...options, join(folder, name)]);
  return readFileSync(join(folder, name));
};

/** A document that shows the texture of that file. */
const showing = (name) =>
  `(audio :name song :file "${name}" :smoothing 0) ${shader("return textureLoad(song, vec2u(at.xy), 0);")}`;
const NEEDS_DEVICE = { skip: IS_FIREFOX && "Firefox starts no audio context on a machine that has no sound device" };
const AFTER_A_SECOND = { width: 512, height: 2, last: 1, fps: 1 };
const row = ({ data }, y) => Array.from({ length: 512 }, (_, x) => data[(y * 512 + x) * 4]);
const SWEEP = "0.4*sin(2*PI*(200+300*t)*t)";

/** Makes a sound file of another, from 0.7 s on, by copying its packets. */
const cut = (name, ...options) => {
  record(`whole-${name}`, SWEEP, ...options);
  const whole = join(folder, `whole-${name}`);
  execFileSync("ffmpeg", ["-v", "error", "-y", "-ss", "0.7", "-i", whole, "-c", "copy", join(folder, name)]);
};

/** @type {Record<string, (name: string) => unknown>} How to make each kind of file. */
const FILES = {
  "a.flac": (name) => record(name, SWEEP),
  "a.ogg": (name) => record(name, SWEEP),
  "a.mp3": (name) => record(name, SWEEP),
  "b.mp3": (name) => record(name, SWEEP, "-ar", "48000"),
  "a.m4a": (name) => record(name, SWEEP),
  "a.aiff": (name) => record(name, `${SWEEP}|${SWEEP}|0.3:c=2.1`),
  "cut.flac": cut,
  "cut.ogg": cut,
  "cut.m4a": cut,
  "cut-mp3.mp4": (name) => cut(name, "-c:a", "libmp3lame"),
  "joined.mp3": (name) => write(name, Buffer.concat([record(name, SWEEP, "-t", "0.4"), record(name, SWEEP)])),
};

/** Left is a tone at all times. */
const TONE = `(audio :name tone :code """
  fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.5 * sin(TAU * f32(sample % 100) / 100), 0); }""")
  ${shader("return vec4f(1);")}`;

/** A `prepare` that keeps each sound device that is opened, and each block that is scheduled. */
const listen = (page) =>
  page.evaluateOnNewDocument(() => {
    const heard = (window.heard = { contexts: [], blocks: [] });
    window.AudioContext = class extends AudioContext {
      constructor(options) {
        super(options);
        heard.contexts.push(this);
      }
    };
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when, offset) {
      heard.blocks.push({ at: when - offset, offset, buffer: this.buffer });
      start.call(this, when, offset);
    };
  });

const soundButton = (page) => inTag(page, "[part=sound]");

describe("sound", () => {
  it("has the spectrum that the browser's own analyser gives", async (test) => {
    const page = await open(test);
    const signals = { tones: "0.01*sin(6500*t)+0.02*sin(30000*t)", sweep: SWEEP, noise: "0.2*(random(0)-0.5)" };
    for (const [name, expression] of Object.entries(signals)) {
      const file = record(`${name}.wav`, expression, "-c:a", "pcm_f32le");
      // An offline context renders whole blocks of 128 samples.
      const samples = 128 * 441;
      const still = { ...AFTER_A_SECOND, fps: 44_100 / samples };
      const picture = await browserStill(page, session.serve(await pack(showing(`${name}.wav`))), still);
      const wanted = await page.evaluate(
        async (url, length) => {
          const context = new OfflineAudioContext(1, length, 44_100);
          const buffer = await context.decodeAudioData(await (await fetch(url)).arrayBuffer());
          const source = new AudioBufferSourceNode(context, { buffer });
          const analyser = source.connect(new AnalyserNode(context, { fftSize: 2048, smoothingTimeConstant: 0 }));
          analyser.connect(context.destination);
          source.start();
          await context.startRendering();
          const levels = new Uint8Array(512);
          analyser.getByteFrequencyData(levels);
          return [...levels];
        },
        session.serve(file),
        samples,
      );
      assertNear(row(picture, 0), wanted, 2);
    }
  });

  for (const [name, make] of Object.entries(FILES)) {
    it(`has the wave of ${name} where the native player has it`, async (test) => {
      make(name);
      const packed = await pack(showing(name));
      const flags = stillFlags(AFTER_A_SECOND);
      const native = decodePng(await pngine("render", write(`${name}.png`, packed), "-o", "-", ...flags));
      const picture = await browserStill(await open(test), session.serve(packed), AFTER_A_SECOND);
      // The wave moves by up to 6 from one sample to the next.
      assertNear(row(picture, 1), row(native, 1), 8);
      assert.ok(Math.max(...row(native, 1)) > 170);
    });
  }

  for (const kind of ["shader", "file"]) {
    it(`plays a layer's ${kind} from the layer's start, and cuts it off at its end`, NEEDS_DEVICE, async (test) => {
      record("ramp.wav", "0.25+t/8", "-c:a", "pcm_f32le");
      const code = `:code "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.25 + time / 8); }"`;
      write(
        "ramp.sjon",
        `(audio :name ramp ${kind === "file" ? `:file "ramp.wav"` : code}) ${shader("return vec4f(1);")}`,
      );
      const page = await open(test, `<canvas id="canvas" width="4" height="4"></canvas><button>Go</button>`, {
        prepare: listen,
      });
      const url = session.serve(await pack(`(piece :name late :file "ramp.sjon" :during [1 1.1])`));
      await page.evaluate(`pngine.load(canvas, "${url}").then((loaded) => void (window.player = loaded))`);
      await page.click("button");
      await page.evaluate("player.muted = false, player.play()");
      // The span is shorter than a block, so the clock is sent back until one block holds all of it.
      const found = await page.waitForFunction(() => {
        if (window.player.time > 1.5) window.player.time = Math.random() / 2;
        const blocks = window.heard.blocks.splice(0).map(({ buffer }) => buffer.getChannelData(0));
        const sound = blocks.find((all) => !all[0] && !all.at(-1) && all.some(Boolean))?.filter(Boolean);
        return sound && [sound.length, sound[0], sound.at(-1)];
      });
      assertNear(await found.jsonValue(), [4410, 0.25, 0.2625], 1e-3);
    });
  }

  it("starts again with a timeline that loops, and follows a seek", NEEDS_DEVICE, async (test) => {
    const code = "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.25 + time); }";
    const piece = `(timeline :duration 0.1 :loop true) (audio :name ramp :code "${code}") ${shader("return vec4f(1);")}`;
    write("loop.sjon", piece);
    const text = `(timeline :duration 9000 :loop true) (piece :name late :file "loop.sjon" :during [4000 9000])`;
    const tag = `<pngine-player id="art" src="${session.serve(await pack(text))}" style="width:200px">`;
    const page = await open(test, tag, { prepare: listen });
    await (await soundButton(page)).click();
    await page.waitForFunction("heard.blocks.length > 0");
    assert.equal(await page.evaluate("heard.blocks[0].buffer.getChannelData(0).some(Boolean)"), false);
    await page.evaluate("void art.player.seek(9000 + 5000)");
    const found = await page.waitForFunction(() => {
      const sound = window.heard.blocks.at(-1).buffer.getChannelData(0);
      const start = sound.indexOf(0.25);
      return start >= 0 && [sound[start + 4409], sound[start + 4410]];
    });
    assertNear(await found.jsonValue(), [0.35, 0.25], 1e-3);
  });

  it("waits for its button, and then plays blocks end to end", NEEDS_DEVICE, async (test) => {
    const tag = `<pngine-player id="art" src="${session.serve(await pack(TONE))}" style="width:200px">`;
    const page = await open(test, tag, { prepare: listen });
    const button = await soundButton(page);
    await page.evaluate("waitFrames(5)");
    assert.deepEqual(await page.evaluate("[art.player.muted, heard.contexts.length]"), [true, 0]);

    await button.click();
    assert.equal(await button.evaluate((element) => element.ariaPressed), "true");
    // A busy machine may break a run, so any two blocks that meet will do.
    const joint = await page.waitForFunction(() => {
      const meets = ({ at }, i, all) => i && Math.abs(at - all[i - 1].at - all[i - 1].buffer.duration) < 1e-6;
      const index = window.heard.blocks.findIndex(meets);
      const left = (i) => window.heard.blocks[i].buffer.getChannelData(0);
      return index > 0 && [[...left(index - 1)].slice(-100), [...left(index)].slice(0, 100)];
    });
    const [before, after] = await joint.jsonValue();
    assertNear(after, before, 1e-4);
    assertNear([Math.max(...after)], [0.5], 1e-3);

    await page.evaluate("art.remove()");
    await page.waitForFunction(`heard.contexts[0].state === "closed"`);
  });

  it("plays silently, and says so, if the browser cannot decode the file", async (test) => {
    record("broken.flac", SWEEP);
    const prepare = (page) =>
      page.evaluateOnNewDocument(() => {
        BaseAudioContext.prototype.decodeAudioData = () => Promise.reject(new DOMException("", "EncodingError"));
      });
    const page = await open(test, "", { prepare });
    const picture = await browserStill(page, session.serve(await pack(showing("broken.flac"))), AFTER_A_SECOND);
    assertNear(row(picture, 1), Array(512).fill(128));
    assert.deepEqual(await page.evaluate("spy.warnings"), [
      "pngine: this browser cannot decode a sound file of the piece, so that plays as silence",
    ]);
  });

  it("is decoded only while its tag is built, and can be turned on before that", async (test) => {
    record("far.flac", SWEEP);
    const url = session.serve(await pack(showing("far.flac")));
    const prepare = (page) =>
      page.evaluateOnNewDocument(() => {
        const { getChannelData } = AudioBuffer.prototype;
        window.songs = [];
        AudioBuffer.prototype.getChannelData = function (channel) {
          const samples = getChannelData.call(this, channel);
          if (this.duration > 1.5) window.songs.push(new WeakRef(samples));
          return samples;
        };
      });
    const row = `<p style="height:2000px"><pngine-player src="${url}" style="width:64px"></pngine-player></p>`;
    const page = await open(test, row.repeat(7), { prepare });
    await events(page, 7);
    await page.evaluate(`tags = document.querySelectorAll("pngine-player"); tags[6].player.muted = false`);
    assert.equal(await page.evaluate("tags[6].player.muted"), false);
    for (let index = 0; index < 7; index++) {
      await page.evaluate(`tags[${index}].scrollIntoView()`);
      await page.waitForFunction(`tags[${index}].player.time > 0 && songs.length > ${index}`);
      assert.equal(await page.evaluate("songs.length"), index + 1);
    }
    // Only Chromium can be told to collect garbage.
    if (IS_FIREFOX) return;
    await (await page.createCDPSession()).send("HeapProfiler.collectGarbage");
    assert.deepEqual(await page.evaluate("songs.map((song) => Number(!!song.deref()))"), [0, 0, 1, 1, 1, 1, 1]);
  });

  it("of a default that has been replaced is not decoded, and gives no button", async (test) => {
    record("unheard.flac", SWEEP);
    write("unheard.sjon", showing("unheard.flac"));
    const effect = shader("return textureLoad(footage, vec2(0), 0);");
    write("effect.sjon", `(input :name footage :file "unheard.sjon") ${effect}`);
    const fed = `(input :name clip) (piece :name look :file "effect.sjon" (feed :from clip))`;
    const prepare = (page) =>
      page.evaluateOnNewDocument("BaseAudioContext.prototype.decodeAudioData = () => console.warn('decoding')");
    for (const own of ["", TONE]) {
      const tag = `<pngine-player id="art" src="${session.serve(await pack(fed + own))}" style="width:200px">`;
      const page = await open(test, tag, { prepare });
      assert.deepEqual(await events(page), ["load"]);
      const found = `["muted" in art.player, art.shadowRoot.querySelector("[part=sound]") !== null, spy.warnings]`;
      assert.deepEqual(await page.evaluate(found), [Boolean(own), Boolean(own), []]);
    }
  });

  it("is in an exported page", async (test) => {
    const path = join(folder, "tone.html");
    await pngine("html", write("tone.sjon", TONE), "-o", path);
    const page = await open(test);
    await page.goto(pathToFileURL(path).href);
    await soundButton(page);
  });
});

describe("the sound button", async () => {
  const tone = session.serve(await pack(TONE));
  const tag = (url, attributes = `id="art"`) =>
    `<pngine-player ${attributes} src="${url}" style="width:200px;height:100px"></pngine-player>`;
  const buttonOf = (id) => `${id}.shadowRoot.querySelector("[part=sound]")`;
  const press = async (page, id = "art") => (await page.waitForFunction(buttonOf(id))).click();
  const shows = (page, isOn, id = "art") => page.waitForFunction(`${buttonOf(id)}.ariaPressed === "${isOn}"`);

  /** Waits for a new block that is not silence. Firefox starts no context on a machine that has no sound device. */
  const hear = async (page) => {
    if (IS_FIREFOX) return;
    await page.evaluate("heard.blocks.length = 0");
    await page.waitForFunction("heard.blocks.some(({ buffer }) => buffer.getChannelData(0).some((it) => it > 0.1))");
  };

  it("turns off the sound of any other piece", async (test) => {
    const page = await open(test, tag(tone) + tag(tone, `id="other"`), { prepare: listen });
    await press(page);
    await shows(page, true);
    await press(page, "other");
    await Promise.all([shows(page, false), shows(page, true, "other")]);
    assert.deepEqual(await page.evaluate("[art.player.muted, other.player.muted]"), [true, false]);
    await hear(page);
  });

  it("shows that a paused piece is silent, and plays it", async (test) => {
    const page = await open(test, tag(tone, `id="art" paused`), { prepare: listen });
    for (let round = 0; round < 2; round++) {
      await press(page);
      await shows(page, true);
      assert.equal(await page.evaluate("art.paused"), false);
      await hear(page);
      await page.evaluate("art.pause()");
      await shows(page, false);
    }
  });

  it("shows that a song has ended, and starts it again", async (test) => {
    record("once.flac", SWEEP);
    const once = await pack(showing("once.flac").replace(":smoothing", ":loop false :smoothing"));
    const page = await open(test, tag(session.serve(once)), { prepare: listen });
    await press(page);
    await page.evaluate("art.player.seek(100)");
    await shows(page, false);
    await press(page);
    assert.ok((await page.evaluate("art.player.time")) < 100);
    await hear(page);
  });

  it("shows that the browser has stopped the sound, and brings it back", NEEDS_DEVICE, async (test) => {
    const page = await open(test, tag(tone), { prepare: listen });
    await press(page);
    await hear(page);
    await page.evaluate("heard.contexts[0].suspend()");
    await shows(page, false);
    await press(page);
    await shows(page, true);
    await hear(page);
  });

  it("asks an iPhone on silent for playback, while the sound is on", async (test) => {
    const prepare = (page) => page.evaluateOnNewDocument(() => (navigator.audioSession = { type: "auto" }));
    const page = await open(test, tag(tone), { prepare });
    await events(page);
    for (const type of ["auto", "playback", "auto"]) {
      assert.equal(await page.evaluate("navigator.audioSession.type"), type);
      await press(page);
    }
  });

  it("loses no time, of the picture or the song, in a hidden tab", async (test) => {
    const page = await open(test, tag(tone), { prepare: listen });
    await press(page);
    await hear(page);
    await page.evaluate(() => {
      const { player } = window.art;
      window.times = [];
      const note = () => window.times.push(player.time);
      document.addEventListener("visibilitychange", () => (document.hidden ? note() : requestAnimationFrame(note)));
    });
    const other = await open(test);
    await other.bringToFront();
    await page.waitForFunction("document.hidden", { polling: 50 });
    await sleep(2000);
    await page.bringToFront();
    await page.waitForFunction("times.length === 2");
    const [left, cameBack] = await page.evaluate("times");
    assertNear([cameBack], [left], 0.1);
    await hear(page);
  });

  /** A `prepare` under which the GPU takes that many seconds to give back a block of that many seconds. */
  const slowGpu = (cost) => async (page) => {
    await listen(page);
    await page.evaluateOnNewDocument(`{
      const { mapAsync } = GPUBuffer.prototype;
      GPUBuffer.prototype.mapAsync = async function (mode) {
        await new Promise((resolve) => setTimeout(resolve, (${cost})(this.size / 8 / 44100) * 1000));
        return mapAsync.call(this, mode);
      };
    }`);
  };

  it("gives unbroken sound from a GPU that answers late", NEEDS_DEVICE, async (test) => {
    const page = await open(test, tag(tone), { prepare: slowGpu(() => 0.6) });
    await press(page);
    await page.waitForFunction(() => {
      const meets = ({ at }, i, all) => i && Math.abs(at - all[i - 1].at - all[i - 1].buffer.duration) < 1e-6;
      return window.heard.blocks.some((block, i, all) => meets(block, i, all) && block.offset === 0);
    });
    await shows(page, true);
  });

  it("goes off, and says why, on a GPU that cannot keep up", NEEDS_DEVICE, async (test) => {
    const page = await open(test, tag(tone), { prepare: slowGpu((seconds) => seconds * 1.2 + 1) });
    await press(page);
    await shows(page, true);
    await shows(page, false);
    const note = await inTag(page, "[role=status]");
    assert.equal(await note.evaluate((it) => it.textContent), "This device is too slow for the sound");
    assert.match(await page.evaluate("spy.warnings.join()"), /as fast as it plays/);
  });
});
