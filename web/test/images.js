// An author's image gives the same texels in the browser as natively, however it is encoded.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { deflateSync } from "node:zlib";

import { browserStill, decodePng, pixel, stillFlags } from "./harness.js";
import { assertNear, joinPng, pack, session, shader, words, write } from "./support.js";

const STILL = { width: 32, height: 64, last: 0, fps: 1 };

/** The top half shows the texels' colours, and the bottom half their alpha. */
const SHOW = shader(
  `let texel = textureLoad(picture, min(vec2u(at.xy) % 32, textureDimensions(picture) - 1), 0);
  return vec4f(select(texel.rgb, texel.aaa, at.y > 32), 1);`,
  "",
  ":images [picture]",
);

/** A 16 by 8 PNG. `sample` gives the bytes of a pixel. */
const png = (depth, colorType, sample, extras = [], isInterlaced = false) => {
  const passes = isInterlaced
    ? [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
      ]
    : [[0, 0, 1, 1]];
  const rows = [];
  for (const [left, top, across, down] of passes) {
    for (let y = top; y < 8; y += down) {
      rows.push(0);
      for (let x = left; x < 16; x += across) rows.push(...sample(x, y));
    }
  }
  const header = Buffer.concat([words(16, 8), Buffer.from([depth, colorType, 0, 0, +isInterlaced])]);
  return joinPng([["IHDR", header], ...extras, ["IDAT", deflateSync(Buffer.from(rows))], ["IEND", Buffer.alloc(0)]]);
};

const WIDE_PRIMARIES = [31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000];
const rgb = (x, y) => [x * 16, y * 32, 128];
const exif = (orientation) =>
  Buffer.from([77, 77, 0, 42, 0, 0, 0, 8, 0, 1, 1, 18, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0]);

describe("images", () => {
  let page;
  before(async () => (page = await session.open()));
  after(() => page.close());

  /** Has the browser encode 32 by 16 pixels: a light half, and a dark one. */
  const encoded = async (type, colorSpace = "srgb", colors = ["#ddd", "#333"]) => {
    const url = await page.evaluate(
      (type, colorSpace, colors) => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 16 });
        const context = canvas.getContext("2d", { colorSpace });
        colors.forEach((fillStyle, i) => Object.assign(context, { fillStyle }).fillRect(i * 16, 0, 16, 16));
        return canvas.toDataURL(type, 1);
      },
      type,
      colorSpace,
      colors,
    );
    return Buffer.from(url.split(",")[1], "base64");
  };

  const turned = async (orientation) => {
    const jpeg = await encoded("image/jpeg");
    const segment = Buffer.concat([Buffer.from("\xff\xe1\0\x22Exif\0\0", "latin1"), exif(orientation)]);
    return Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2)]);
  };

  /** The ICC profile that the browser writes for Display P3, as a PNG chunk. */
  const p3 = async () => {
    const jpeg = await encoded("image/jpeg", "display-p3");
    const start = jpeg.indexOf("ICC_PROFILE\0") + 14;
    const profile = jpeg.subarray(start, start + jpeg.readUInt32BE(start));
    return ["iCCP", Buffer.concat([Buffer.from("p3\0\0"), deflateSync(profile)])];
  };

  const palette = [
    ["PLTE", Buffer.from([255, 0, 0, 0, 200, 0, 10, 20, 250])],
    ["tRNS", Buffer.from([255, 128, 0])],
  ];

  /** Each makes a file, and may name a pixel whose colour shows that the file is what it is meant to be. */
  const CASES = {
    translucent: [() => png(8, 6, (x, y) => [...rgb(x, y), x * 8]), [1, 1, [16, 32, 128]]],
    "16 bits": [() => png(16, 2, (x, y) => rgb(x, y).flatMap((high) => [high, x * 17]))],
    "grey with alpha": [() => png(8, 4, (x, y) => [x * 16, 255 - y * 30])],
    "a palette with tRNS": [() => png(8, 3, (x) => [x % 3], palette), [1, 32, [128, 128, 128]]],
    "a colour key": [() => png(8, 2, rgb, [["tRNS", Buffer.from([0, 16, 0, 0, 0, 128])]]), [1, 32, [0, 0, 0]]],
    interlaced: [() => png(8, 2, rgb, [], true), [3, 5, [48, 160, 128]]],
    "a JPEG with EXIF orientation 6": [() => turned(6), [8, 24, [51, 51, 51]]],
    "a JPEG with EXIF orientation 3": [() => turned(3), [4, 4, [51, 51, 51]]],
    "a PNG with EXIF orientation 6": [() => png(8, 2, rgb, [["eXIf", exif(6)]])],
    "a PNG with an ICC profile": [async () => png(8, 2, rgb, [await p3()])],
    "a JPEG with an ICC profile": [() => encoded("image/jpeg", "display-p3", ["#c63", "#c63"]), [4, 4, [204, 102, 51]]],
    "a WebP": [() => encoded("image/webp")],
    "gAMA of 1/2.2": [() => png(8, 2, rgb, [["gAMA", words(45455)]])],
    "gAMA of 1": [() => png(8, 2, rgb, [["gAMA", words(100000)]])],
    cHRM: [
      () =>
        png(8, 2, rgb, [
          ["gAMA", words(45455)],
          ["cHRM", words(...WIDE_PRIMARIES)],
        ]),
    ],
    cICP: [() => png(8, 2, rgb, [["cICP", Buffer.from([12, 13, 0, 1])]])],
  };

  for (const [name, [make, probe]] of Object.entries(CASES)) {
    it(name, async () => {
      write("picture.bin", await make());
      const forms = `(data :name file :file "picture.bin") (image-bitmap :name picture :data file)`;
      const file = await pack(forms + SHOW, stillFlags(STILL));
      const picture = await browserStill(page, session.serve(file), STILL);
      if (probe) assertNear(pixel(picture, probe[0], probe[1]).slice(0, 3), probe[2], 3);
      const worst = Math.max(...decodePng(file).data.map((value, i) => Math.abs(value - picture.data[i])));
      assert.ok(worst <= 3, `a channel is off by ${worst}`);
    });
  }
});
