// Damaged files and programs past a limit are refused in words, and leave nothing behind.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { deflateRawSync, inflateRawSync } from "node:zlib";

import { PAYLOAD_BYTES, PRIMER, VERSION } from "../src/format/constants.js";
import { repository } from "./harness.js";
import { COUNTER, events, joinPng, loaded, open, pack, session, shader, splitPng, words, write } from "./support.js";

const good = await pack(COUNTER);

const withChunk = (data) => joinPng(splitPng(good).map(([type, old]) => [type, type === "pnGp" ? data : old]));
const withPayload = (payload) =>
  withChunk(Buffer.concat([Buffer.from([VERSION]), deflateRawSync(payload, { level: 1 })]));
const chunkOf = (file) => splitPng(file).find(([type]) => type === "pnGp")[1];
const payloadOf = (file) =>
  inflateRawSync(chunkOf(file).subarray(1), { dictionary: Buffer.from(PRIMER.slice(5), "latin1") });

/** @returns {number[]} */
const varint = (number) => (number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))]);

/** Packs a document, and then changes numbers or text in its bytecode to what the compiler would refuse. */
const forged = async (text, ...changes) =>
  withPayload(
    changes.reduce(
      (payload, change) => {
        const [from, to] = change.map((part) =>
          Buffer.from(typeof part === "number" ? varint(part) : part).toString("latin1"),
        );
        assert.ok(payload.includes(from, "latin1"), `${change[0]} is not in the bytecode`);
        return Buffer.from(payload.toString("latin1").split(from).join(to), "latin1");
      },
      payloadOf(await pack(text)),
    ),
  );

/** The message with which each file is refused; "plays" if it is not. */
const outcomes = (page, files) =>
  page.evaluate(
    async (urls) => {
      const results = [];
      for (const url of urls) {
        const loading = window.pngine.load(
          Object.assign(document.createElement("canvas"), { width: 4, height: 4 }),
          url,
        );
        results.push(
          await loading.then(
            (player) => (player.destroy(), "plays"),
            (error) => error.message,
          ),
        );
        if (window.spy.alive.size) throw Error(`${url} left GPU objects behind`);
      }
      return results;
    },
    files.map((file) => (typeof file === "string" ? file : session.serve(file))),
  );

/** A module whose `f(time)` runs `body` and returns address 0 of the memory that it exports. */
const wasm = (...body) => {
  const sections = "0061736d01000000 01060160017d017f 03020100 0503010001 070e0201660000066d656d6f72790200";
  const code = [10, body.length + 6, 1, body.length + 4, 0, ...body, 65, 0, 11];
  return Buffer.concat([Buffer.from(sections.replaceAll(" ", ""), "hex"), Buffer.from(code)]);
};
const NOPS = [1, 1, 1, 1, 1, 1];
const ENDLESS = [3, 64, 12, 0, 11, 1];
write("call.wasm", wasm(...NOPS));
const CALLER = `(wasm-call :name call :file "call.wasm" :func f :returns "f32" :args [time-total])
  (buffer :name result :size 4 :usage [copy-dst])
  (queue :name calling (write-buffer :buffer result :data call)) (frame :name main :perform [calling])`;

write("quad.png", readFileSync(repository("fixtures/language/assets/quad.png")));
const PICTURE = `(data :name file :file "quad.png") (image-bitmap :name quadImage :data file)
  ${shader("return textureLoad(quadImage, vec2(0), 0);", "", ":images [quadImage]")}`;
const repeated = (count, text) => Array.from({ length: count }, (_, i) => text.replaceAll("#", i)).join(" ");

const DAMAGED = /^the file is damaged: /;

/** @type {Record<string, [RegExp, () => unknown]>} */
const CASES = {
  "a missing file": [/could not be fetched: HTTP 404$/, () => "/missing.png"],
  "a WebP": [/^this is not a PNG: .* ask for the original file$/, () => Buffer.from("RIFF\0\0\0\0WEBPVP8 ")],
  "a PNG whose chunk was stripped": [
    /^there is no program inside this PNG: .* ask for the original file$/,
    () => joinPng(splitPng(good).filter(([type]) => type !== "pnGp")),
  ],
  "a PNG of the original pngine": [
    /made by the original pngine/,
    () => joinPng(splitPng(good).map(([type, data]) => [type === "pnGp" ? "pNGb" : type, data])),
  ],
  "a PNG that was sent as text": [/converted on the way/, () => good.filter((byte) => byte !== 13)],
  "another origin with no CORS": [/another origin needs CORS/, () => session.serveElsewhere(good)],
  "two programs": [
    /it holds two programs/,
    () => joinPng(splitPng(good).flatMap((chunk) => (chunk[0] === "pnGp" ? [chunk, chunk] : [chunk]))),
  ],
  "a chunk of a false length": [
    DAMAGED,
    () => Buffer.concat([good.subarray(0, 33), words(0xfffffff0), good.subarray(37)]),
  ],
  "a later version": [/made by a newer pngine/, () => withChunk(Buffer.from([VERSION + 1, 0]))],
  "an unknown key": [/made by a newer pngine/, () => withPayload(Buffer.from(varint(2 ** 40)))],
  "a stream that is cut short": [DAMAGED, () => withChunk(chunkOf(good).subarray(0, -9))],
  "bytes after the stream": [DAMAGED, () => withChunk(Buffer.concat([chunkOf(good), Buffer.from([0])]))],
  "bytes after the bytecode": [DAMAGED, () => withPayload(Buffer.concat([payloadOf(good), Buffer.from([0])]))],
  "a deflate bomb": [/limit of 134217728 bytes/, () => withPayload(Buffer.alloc(PAYLOAD_BYTES + 1))],
  "a list of a false length": [/limit of \d+ values/, () => withPayload(Buffer.from([4, ...varint(2 ** 31)]))],
  "an overlong integer": [DAMAGED, () => withPayload(Buffer.from([4, ...Array(200).fill(128), 0]))],
  "text of a false length": [DAMAGED, () => forged(COUNTER, ["\x08stepping", [...varint(2 ** 31)]])],
  "an id past the end of its list": [
    /refers to one that does not exist/,
    () => forged(PICTURE, ["quadImage\0\x02\x02", "quadImage\x07\x02\x02"]),
  ],
  "a huge pool": [
    /limit of 4096 in a pool/,
    () => forged(`(buffer :name b :size 4 :pool 4001 :usage [storage]) ${COUNTER}`, [4001, 2 ** 31]),
  ],
  "too many objects": [
    /GPU objects/,
    () => forged(`(query-set :name q :type occlusion :count 4001) ${COUNTER}`, [4001, 600_000]),
  ],
  "a buffer pool past the memory budget": [
    /limit of 2147483648 bytes of GPU memory/,
    () => forged(`(buffer :name b :size 4004 :pool 16 :usage [storage]) ${COUNTER}`, [4004, 2 ** 28]),
  ],
  "a texture past the memory budget": [
    /bytes of GPU memory/,
    () =>
      forged(
        `(texture :name t :size [401 401 3] :format rgba32float :usage [texture-binding]) ${COUNTER}`,
        [401, 8192],
      ),
  ],
  "an image of a false size": [
    /limit of \d+ pixels/,
    () =>
      forged(PICTURE, ["quadImage\0\x02\x02", [...Buffer.from("quadImage\0"), ...varint(20_000), ...varint(20_000)]]),
  ],
  "a damaged image": [/could not be decoded/, () => forged(PICTURE, ["IHDR", "XXXX"])],
  "WASM that traps": [/unreachable/, () => forged(CALLER, [NOPS, [0, 1, 1, 1, 1, 1]])],
  "WASM that takes too much memory": [
    /bytes of WASM memory/,
    () => forged(CALLER, [NOPS, [65, 0x80, 0x20, 64, 0, 26]]),
  ],
  "WGSL that the browser refuses": [
    /:\d+:\d+[^]*nonesuch/,
    () => forged(shader("return vec4f(saturate(at.x));"), ["saturate", "nonesuch"]),
  ],
  "a limit that the adapter lacks": [
    /workgroup/i,
    () => forged(COUNTER, ["@workgroup_size(1) fn step() { count++; }", "@workgroup_size(9999)fn step(){count++; }"]),
  ],
  "too many commands": [
    /limit of \d+ commands/,
    () => {
      const queues = `(buffer :name b :size 16 :usage [copy-dst]) (queue :name idle (write-buffer :buffer b :data pngine-inputs))
      (render-pass :name busy :pipeline shower :bind-groups [shown]
        (color-attachment :view context-current-texture :load-op clear :store-op store) ${repeated(1500, "(draw :vertex-count 0)")})`;
      const text = COUNTER.replace("[step show]", `[${repeated(1500, "idle")}]`) + queues;
      // Each step becomes render pass 1, in place of queue 0.
      return forged(text, [Array(1500).fill([2, 0]).flat(), Array(1500).fill([0, 1]).flat()]);
    },
  ],
};

describe("refusals", () => {
  it("a rate that is out of range or cut short is refused", async (test) => {
    const timed = await pack(`${COUNTER} (timeline :fps 25)`);
    const withRate = (data) => joinPng(splitPng(timed).map(([type, old]) => [type, type === "pnGr" ? data : old]));
    const rates = [0.001, 1000, 0, NaN, 1001].map((fps) => Buffer.from(Float64Array.of(fps).buffer));
    const [least, most, ...refusals] = await outcomes(await open(test), [...rates, Buffer.of(25)].map(withRate));
    assert.deepEqual([least, most], ["plays", "plays"]);
    for (const message of refusals) assert.match(message, /its rate cannot be read/);
  });

  it("each bad file gets its message", async (test) => {
    const page = await open(test);
    for (const [name, [wanted, make]] of Object.entries(CASES)) {
      await test.test(name, async () => assert.match((await outcomes(page, [await make()]))[0], wanted));
    }
    assert.deepEqual(await outcomes(page, [good, withPayload(payloadOf(good)), await pack(CALLER)]), [
      "plays",
      "plays",
      "plays",
    ]);
  });

  it("a file that is cut short, or has a bit flipped in its program, is damaged", async (test) => {
    const end = 33 + 12 + chunkOf(good).length;
    const places = Array.from({ length: 20 }, (_, i) => 41 + Math.floor((i * (end - 42)) / 19));
    const files = [0, 20, ...places]
      .map((at) => good.subarray(0, at))
      .concat(places.map((at) => good.map((byte, i) => (i === at ? byte ^ 4 : byte))));
    for (const message of await outcomes(await open(test), files)) assert.match(message, DAMAGED);
  });

  it("bytecode with a byte changed plays or is refused, and harms no other player", async (test) => {
    const payload = payloadOf(await pack(COUNTER, ["--poster", "none", "--minify"]));
    const files = Array.from({ length: 60 }, (_, i) =>
      withPayload(payload.map((byte, at) => (at === payload.length - 1 - i * 2 ? byte + 1 + (i % 3) : byte))),
    );
    const results = await outcomes(await open(test), [...files, good]);
    assert.ok(new Set(results).size > 4);
    assert.equal(results.at(-1), "plays");
  });

  it("a WASM call that never ends leaves the poster, an error and a page that still runs", async (test) => {
    const url = session.serve(await forged(CALLER, [NOPS, ENDLESS]));
    const page = await open(test, `<pngine-player id="art" src="${url}"></pngine-player>`);
    assert.match((await events(page))[0], /its WASM failed: it passes the limit of 4 seconds/);
    assert.equal(await page.evaluate("art.player"), undefined);
    assert.deepEqual(await outcomes(page, [await pack(CALLER)]), ["plays"]);
  });

  it("a WASM call that is cut short by a release is no failure", async (test) => {
    const page = await loaded(test, session.serve(await pack(CALLER)));
    const isAlive = await page.evaluate(async () => {
      const { player } = window;
      const { postMessage } = Worker.prototype;
      // The tag does this to a player that is scrolled far away.
      Worker.prototype.postMessage = () => queueMicrotask(() => player.release());
      await player.draw();
      Worker.prototype.postMessage = postMessage;
      await player.draw();
      return player.hasDrawn;
    });
    assert.equal(isAlive, true);
  });

  it("a page whose policy forbids WASM refuses it, and plays the rest", async (test) => {
    const page = await open(test, "", { headers: { "content-security-policy": "script-src 'self' 'unsafe-inline'" } });
    const endless = await forged(CALLER, [NOPS, ENDLESS]);
    await page.evaluate(
      (url) => (document.body.innerHTML = `<pngine-player src="${url}"></pngine-player>`),
      session.serve(endless),
    );
    await page.waitForFunction(() => window.spy.events.length);
    assert.match(await page.evaluate(() => window.spy.events[0]), /Content Security/i);
    assert.deepEqual(await outcomes(page, [good]), ["plays"]);
  });
});
