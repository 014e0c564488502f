// An author's image gives the same texels in the browser as natively, however it is encoded.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { deflateSync } from "node:zlib";

import { PNG } from "pngjs";

import { browserStill, decodePng, pixel, stillFlags } from "./harness.js";
import { assertNear, joinPng, pack, session, shader, splitPng, words, write } from "./support.js";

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

/** Its default image is `rgb`, and its one frame is black. */
const animated = () => {
  const [header, pixels, end] = splitPng(png(8, 2, rgb));
  const [, [, black]] = splitPng(png(8, 2, () => [0, 0, 0]));
  const control = Buffer.concat([words(0, 16, 8, 0, 0, 0x10001), Buffer.alloc(2)]);
  const frame = Buffer.concat([words(1), black]);
  return joinPng([header, ["acTL", words(1, 0)], pixels, ["fcTL", control], ["fdAT", frame], end]);
};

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
    "an APNG whose first frame is not its default image": [animated, [1, 1, [16, 32, 128]]],
    cICP: [() => png(8, 2, rgb, [["cICP", Buffer.from([12, 13, 0, 1])]])],
  };

  /** Shows a file with a document that reads `picture`, and compares that with the native player's poster. */
  const compare = async (image, document, probe) => {
    write("picture.bin", image);
    const file = await pack(`(data :name file :file "picture.bin") ${document}`, stillFlags(STILL));
    const picture = await browserStill(page, session.serve(file), STILL);
    if (probe) assertNear(pixel(picture, probe[0], probe[1]).slice(0, 3), probe[2], 3);
    const worst = Math.max(...decodePng(file).data.map((value, i) => Math.abs(value - picture.data[i])));
    assert.ok(worst <= 3, `a channel is off by ${worst}`);
  };

  for (const [name, [make, probe]] of Object.entries(CASES)) {
    it(name, async () => compare(await make(), `(image-bitmap :name picture :data file) ${SHOW}`, probe));
  }

  /** A document that uploads the image to a texture of that format, and shows `color` of each `texel`. */
  const through = (format, color) => `(image-bitmap :name bitmap :data file)
    (texture :name picture :size bitmap :format ${format} :usage [texture-binding copy-dst render-attachment])
    (queue :name upload (copy-external-image-to-texture (source :image bitmap) (destination :texture picture)))
    (shader-module :name code :code """
      @group(0) @binding(0) var picture: texture_2d<f32>;
      @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let stored = textureLoad(picture, vec2u(at.xy) % textureDimensions(picture), 0);
        let texel = select(stored.rgb, stored.aaa, at.y > 32);
        return vec4f(${color}, 1);
      }""")
    (render-pipeline :name showing :layout auto (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
    (bind-group :name shown :layout showing (entry :binding 0 :texture picture))
    (render-pass :name show :pipeline showing :bind-groups [shown]
      (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
    (frame :name main :perform [upload show])`;

  const LOW_BYTE = "(round(texel * 65535) % 256) / 255";
  const deep = (x, y) => [...rgb(x, y), 255 - x].flatMap((high, channel) => [high, x * 15 + channel * 7]);
  const radiance = () =>
    Buffer.concat([
      Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 3\n"),
      Buffer.from([200, 100, 50, 132, 128, 0, 255, 120, 255, 255, 255, 200]),
    ]);
  /** Sixteen bits, with the filter of each row chosen by an encoder. */
  const filtered = (filterType) => {
    const data = Buffer.from(Uint16Array.from({ length: 16 * 8 * 4 }, (_, i) => i * i * 31).buffer);
    return PNG.sync.write({ width: 16, height: 8, data }, { bitDepth: 16, filterType });
  };

  const UPLOADS = {
    "8 bits to rgb10a2unorm": [() => png(8, 6, (x, y) => [...rgb(x, y), 255]), "rgb10a2unorm", "texel"],
    "8 bits to rgba16float": [() => png(8, 6, (x, y) => [...rgb(x, y), x * 8]), "rgba16float", "texel"],
    "16 bits keep their low byte": [() => png(16, 6, deep), "rgba32float", LOW_BYTE, [2, 1, [30, 37, 44]]],
    "16 bits of grey": [() => png(16, 0, (x, y) => [y, x * 9]), "r32float", LOW_BYTE, [2, 1, [18, 0, 0]]],
    "16 bits to half floats": [() => png(16, 6, deep), "rgba16float", "fract(texel * 63.5)"],
    "16 bits to rgb10a2unorm": [() => png(16, 6, deep), "rgb10a2unorm", "(round(texel * 1023) % 4) / 3"],
    "16 bits with the average filter": [() => filtered(3), "rgba32float", LOW_BYTE],
    "16 bits with the Paeth filter": [() => filtered(4), "rgba32float", LOW_BYTE],
    "Radiance above 1": [radiance, "rgba16float", "texel / 16", [0, 0, [199, 100, 50]]],
  };

  for (const [name, [make, format, color, probe]] of Object.entries(UPLOADS)) {
    it(name, () => compare(make(), through(format, color), probe));
  }
});
