// What the tests, the benchmark and the conformance run share: the `pngine` binary, a server on localhost,
// one headless Chromium, and a way to compare pictures.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

/** @typedef {{ width: number, height: number, data: Uint8Array }} Picture RGBA, with straight alpha. */
/** @typedef {{ width: number, height: number, last: number, fps: number }} Still Draws 0 to `last`. */

/** The path of something in the repository. */
export const repository = (/** @type {string} */ path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const BINARY = resolve(process.env.PNGINE ?? repository("target/release/pngine"));

/** WebGPU on SwiftShader, so that no GPU is needed. */
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  // Chromium's sandbox does not start as root, as in most containers.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".png": "image/png" };

/**
 * Runs `pngine`, and returns its standard output. Rejects if it fails.
 * @param {...string} args
 */
export const pngine = async (...args) =>
  (await promisify(execFile)(BINARY, args, { encoding: "buffer", maxBuffer: 1 << 28 })).stdout;

/** A folder that is removed when the process ends. */
export const scratchFolder = () => {
  const folder = mkdtempSync(join(tmpdir(), "pngine-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
};

const findChromium = () => {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((f) => join(f, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!found) throw Error("no chromium on PATH; install it, or name one in CHROMIUM");
  return found;
};

/** Starts the browser, and a server that has the built player and whatever is passed to `serve`. */
export const startBrowser = async () => {
  /** @type {Map<string, { body: string | Uint8Array, headers?: object }>} */
  const files = new Map([["/pngine.js", { body: readFileSync(repository("web/dist/pngine.js")) }]]);
  const server = createServer((request, response) => {
    const file = files.get(request.url);
    response.writeHead(file ? 200 : 404, {
      "content-type": TYPES[extname(request.url)] ?? "text/plain",
      ...file?.headers,
    });
    response.end(file?.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const browser = await puppeteer.launch({ executablePath: findChromium(), args: FLAGS, protocolTimeout: 120_000 });

  /**
   * Returns the file's URL.
   * @param {string | Uint8Array} body
   * @param {string} [name] A new one by default.
   * @param {object} [headers]
   */
  const serve = (body, name = `${files.size}.png`, headers = {}) => {
    files.set(`/${name}`, { body, headers });
    return `${origin}/${name}`;
  };

  /**
   * Opens a page on which the player's exports are the global `pngine`.
   * @param {string} [body]
   * @param {{ headers?: object, prepare?: (page: import("puppeteer-core").Page) => Promise<unknown> }} [options]
   */
  const open = async (body = "", { headers, prepare } = {}) => {
    const page = await browser.newPage();
    await prepare?.(page);
    const script = `<script type="module">import * as all from "/pngine.js"; window.pngine = all;</script>`;
    await page.goto(serve(`<!doctype html><body style="margin:0">${body}${script}`, `${files.size}.html`, headers));
    return page;
  };

  const close = async () => {
    await browser.close();
    server.close();
  };
  return { browser, serve, open, close };
};

/** @returns {Picture} */
export const decodePng = (/** @type {Uint8Array} */ file) => PNG.sync.read(Buffer.from(file));

/** The flags with which `pngine` draws that still. */
export const stillFlags = (/** @type {Still} */ { width, height, last, fps }) => [
  "-s",
  `${width}x${height}`,
  "-t",
  `${last / fps}`,
  "--fps",
  `${fps}`,
];

/**
 * Draws a still in the browser. Rejects with the player's error, if it has one.
 * @param {import("puppeteer-core").Page} page
 * @param {string} url
 * @param {Still} still
 * @param {Record<string, unknown>} [uniforms] Set after the first draw.
 */
export const browserStill = async (page, url, still, uniforms = {}) => {
  const dataUrl = await page.evaluate(
    async (url, { width, height, last, fps }, uniforms) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      let failure;
      const player = await window.pngine.load(canvas, url, { onerror: (error) => (failure = error) });
      for (const [name, value] of Object.entries(uniforms)) player.set(name, value);
      await Promise.all(Array.from({ length: last }, (_, k) => player.draw((k + 1) / fps)));
      if (failure) throw failure;
      const picture = canvas.toDataURL();
      // Destroying it later keeps the device open for the next.
      window.previous?.destroy();
      window.previous = player;
      return picture;
    },
    url,
    still,
    uniforms,
  );
  return decodePng(Buffer.from(dataUrl.split(",")[1], "base64"));
};

/**
 * The share of `block` × `block` squares whose premultiplied means differ by more than `tolerance` in a channel.
 * @param {Picture} a
 * @param {Picture} b
 */
export const differingShare = (a, b, block = 1, tolerance = 8) => {
  if (a.width !== b.width || a.height !== b.height) return 1;
  const mean = (/** @type {Picture} */ { width, height, data }, left, top, channel) => {
    let sum = 0,
      count = 0;
    for (let y = top; y < Math.min(top + block, height); y++) {
      for (let x = left; x < Math.min(left + block, width); x++, count++) {
        const at = (y * width + x) * 4;
        sum += data[at + channel] * (channel < 3 ? data[at + 3] / 255 : 1);
      }
    }
    return Math.round(sum / count);
  };
  let differing = 0,
    all = 0;
  for (let y = 0; y < a.height; y += block) {
    for (let x = 0; x < a.width; x += block, all++) {
      if ([0, 1, 2, 3].some((c) => Math.abs(mean(a, x, y, c) - mean(b, x, y, c)) > tolerance)) differing++;
    }
  }
  return differing / all;
};

/** The RGBA of one pixel. */
export const pixel = (/** @type {Picture} */ { width, data }, x = 0, y = 0) => [
  ...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4),
];
