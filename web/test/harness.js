// What the tests, the benchmark and the conformance run share: the `pngine` binary, a server on localhost,
// one headless browser, and a way to compare pictures.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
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

/** `ENGINE=firefox` chooses Firefox, which uses the system's Vulkan driver. The default is Chromium. */
export const IS_FIREFOX = process.env.ENGINE === "firefox";

/** Chromium's WebGPU on SwiftShader, so that no GPU is needed. */
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  // A camera that shows a test pattern, and is given with no question.
  "--use-fake-device-for-media-stream",
  "--use-fake-ui-for-media-stream",
  // Chromium's sandbox does not start as root, as in most containers.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".png": "image/png",
  ".webm": "video/webm",
};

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

/**
 * @param {string} variable The environment variable that may name the program.
 * @param {string[]} names
 */
const findProgram = (variable, names) => {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find((path) => existsSync(path));
  if (!found) throw Error(`no ${names[0]} on PATH; install it, or name one in ${variable}`);
  return found;
};

const launchOptions = () =>
  IS_FIREFOX
    ? {
        browser: "firefox",
        executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
        extraPrefsFirefox: {
          "dom.webgpu.enabled": true,
          "gfx.webgpu.ignore-blocklist": true,
          "media.navigator.streams.fake": true,
          "media.navigator.permission.disabled": true,
        },
      }
    : { executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]), args: FLAGS };

/** Starts the browser, and a server that has the built player and whatever is passed to `serve`. */
export const startBrowser = async () => {
  /** @type {Map<string, { body: string | Uint8Array | Function, headers?: object }>} */
  const files = new Map();
  for (const name of readdirSync(repository("web/dist"))) {
    files.set(`/${name}`, { body: readFileSync(repository(`web/dist/${name}`)) });
  }
  const listen = async () => {
    const server = createServer((request, response) => {
      const path = request.url.split("?")[0];
      const file = files.get(path);
      response.writeHead(file ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain", ...file?.headers });
      if (typeof file?.body === "function") file.body(response);
      else response.end(file?.body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server;
  };
  // Two ports make two origins.
  const servers = [await listen(), await listen()];
  const [origin, otherOrigin] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  const browser = await puppeteer.launch({ ...launchOptions(), timeout: 120_000, protocolTimeout: 120_000 });

  /**
   * Returns the file's URL.
   * @param {string | Uint8Array | ((response: import("node:http").ServerResponse) => void)} body A function sends it.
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
    page.setDefaultTimeout(60_000);
    await prepare?.(page);
    const script = `<script type="module">import * as all from "/pngine.js"; window.pngine = all;</script>`;
    await page.goto(serve(`<!doctype html><body style="margin:0">${body}${script}`, `${files.size}.html`, headers));
    return page;
  };

  const close = async () => {
    await browser.close();
    for (const server of servers) server.close();
  };
  /** As `serve`, but on an origin other than the pages'. */
  const serveElsewhere = (/** @type {Parameters<typeof serve>} */ ...args) =>
    serve(...args).replace(origin, otherOrigin);

  return { browser, serve, serveElsewhere, open, close };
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
      const player = await window.pngine.load(canvas, url, { fps, onerror: (error) => (failure = error) });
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
