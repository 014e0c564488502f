// The built site in a real browser, and what a visitor does there. SITE names its folder, and PNGINE the command.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

import { decodePng, pixel, pngine, repository, scratchFolder, startBrowser } from "../../web/test/harness.js";

export const SITE = resolve(process.env.SITE ?? repository("target/playground/site"));
export const session = await startBrowser();
export const folder = scratchFolder();

// It is served from a folder, to show that it can be hosted anywhere.
for (const name of readdirSync(SITE, { recursive: true })) {
  if (statSync(join(SITE, name)).isFile()) session.serve(readFileSync(join(SITE, name)), `site/${name}`);
}
export const HOME = session.serve(readFileSync(join(SITE, "index.html")), "site/index.html");

/** Writes a file in the scratch folder, and returns its path. */
export const write = (name, contents) => {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
};

/** A document that fills the canvas with one colour. */
export const flat = (color, forms = "") => `${forms}(pass-graph (pass :name main :code """
@fragment fn fs() -> @location(0) vec4f { return vec4f(${color}, 1); }"""))`;

/** The address of a link that holds that JSON. */
export const link = (json) => `${HOME}#piece=${deflateRawSync(json).toString("base64url")}`;

export const linkTo = (name, text) => link(JSON.stringify([[name, text]]));

/** The colour at the top left of a packed file's first frame, as the command draws it. */
export const render = async (path) => pixel(decodePng(await pngine("render", path, "-s", "4x4", "-t", "0", "-o", "-")));

/** A PNG of one colour. */
export const picture = (color) => pngine("render", write("picture.sjon", flat(color)), "-s", "2x2", "-o", "-");

/** A PNG that names its author. */
export const withText = (png, text) => {
  const chunk = Buffer.from(`\0\0\0\0tEXtAuthor\0${text}\0\0\0\0`, "latin1");
  chunk.writeUInt32BE(chunk.length - 12);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return Buffer.concat([png.subarray(0, -12), chunk, png.subarray(-12)]);
};

/** The text or the bytes of each file in a link, by its name. */
export const filesInLink = (address) => {
  const listed = JSON.parse(inflateRawSync(Buffer.from(address.split("#piece=")[1], "base64url")));
  return Object.fromEntries(listed.map(([name, it]) => [name, it.base64 ? Buffer.from(it.base64, "base64") : it]));
};

/** Prepares a page. A test that needs no picture is also quicker without one. */
export const withoutWebGpu = (page) => page.evaluateOnNewDocument("delete Navigator.prototype.gpu");

/**
 * Prepares a page so that it gets no answer for a file until it calls `release()`, which settles once the answer has come.
 * @param {string} ending Of the file's address.
 */
export const holdBack = (page, ending) =>
  page.evaluateOnNewDocument((ending) => {
    const original = window.fetch;
    let answer, open;
    const gate = new Promise((resolve) => (open = resolve));
    window.fetch = (url, ...rest) =>
      `${url}`.endsWith(ending) ? (answer = gate.then(() => original(url))) : original(url, ...rest);
    window.release = async () => {
      open();
      await answer;
    };
  }, ending);

/** One tab, with the steps that the tests share. */
class Visit {
  constructor(page, downloads) {
    this.page = page;
    this.downloads = downloads;
  }

  /** Waits for the compiler's verdict on the piece. */
  status(text = "No problems") {
    return this.shows("#problems p", text);
  }

  async shows(selector, text) {
    const has = (selector, text) =>
      [...document.querySelectorAll(selector)].some((it) => it.innerText.replaceAll("\n", " ").includes(text));
    await this.page.waitForFunction(has, { polling: 50 }, selector, text).catch(async () => {
      assert.fail(`${selector} never showed "${text}"; the page says:\n${await this.read("body")}`);
    });
  }

  read(selector) {
    return this.page.$eval(selector, ({ innerText }) => innerText);
  }

  /** Replaces the text in the editor, as pasting does. */
  async paste(text) {
    await this.page.focus(".cm-content");
    await this.chord("Control", "a");
    await this.page.$eval(
      ".cm-content",
      (content, text) => {
        const clipboardData = { getData: () => text };
        content.dispatchEvent(
          Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }),
        );
      },
      text,
    );
  }

  /** Replaces a part of the text in the editor, which must be short enough to be shown whole. */
  async replace(part, replacement) {
    const text = await this.page.$$eval(".cm-line", (lines) => lines.map((line) => line.textContent).join("\n"));
    assert.ok(text.includes(part), `there is no "${part}" in:\n${text}`);
    await this.paste(text.replace(part, replacement));
  }

  /** Presses a key on a control's first slider. */
  async move(name, key) {
    const panel = await this.page.waitForSelector("pngine-player:not(.loading) >>> details");
    await panel.evaluate((details) => (details.open = true));
    await (await panel.$(`[name="${name}"]`)).press(key);
  }

  /** Submits one of the forms of the dialog that adds to the piece. */
  async add(form, name) {
    await this.page.click("#add");
    await this.page.focus(`${form} input`);
    if (name) await this.page.keyboard.type(name);
    await this.page.keyboard.press("Enter");
  }

  /** The code that the latest note suggests. */
  async advice() {
    await this.shows("#notices .action", "read");
    return this.read("#notices .action code:last-of-type");
  }

  dismissNotices() {
    return this.page.$$eval("#notices [aria-label=Dismiss]", (buttons) => buttons.forEach((it) => it.click()));
  }

  /** With `hasMarkedPlayer`, tells whether the piece has started again. */
  markPlayer() {
    return this.page.$eval("pngine-player", (tag) => (tag.isMarked = true));
  }

  hasMarkedPlayer() {
    return this.page.$$eval("pngine-player", (tags) => tags.length === 1 && tags[0].isMarked === true);
  }

  /** Whether both the first and the last corner of an element are on screen, and not clipped or covered. */
  isInSight(selector) {
    return this.page.$eval(selector, (node) => {
      const { left, top, right, bottom } = node.getBoundingClientRect();
      const isAt = (x, y) => node.contains(document.elementFromPoint(x, y));
      return node.scrollWidth <= node.clientWidth + 1 && isAt(left + 4, top + 4) && isAt(right - 4, bottom - 4);
    });
  }

  async copyLink() {
    await this.page.evaluate(() => {
      window.copied = undefined;
      navigator.clipboard.write = async ([item]) => (window.copied = await (await item.getType("text/plain")).text());
    });
    await this.press("Copy link");
    return (await this.page.waitForFunction("window.copied")).jsonValue();
  }

  async chord(modifier, key) {
    await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(modifier);
  }

  /** Clicks the button whose text starts so. */
  async press(text) {
    const find = (text) =>
      [...document.querySelectorAll("button")].find(
        (button) => button.checkVisibility() && !button.disabled && button.innerText.startsWith(text),
      );
    await (await this.page.waitForFunction(find, {}, text)).click();
  }

  /** Waits for the picture to have that colour near its top left, as the visitor sees it. */
  async sees(wanted) {
    let found;
    for (let looks = 0; looks < 150; looks++) {
      // An open panel may have scaled the picture down.
      const [x, y] = await this.page.$eval("#stage", (stage) => {
        const canvas = stage.querySelector("pngine-player:not(.loading)")?.shadowRoot.querySelector("canvas");
        const { left, top } = (canvas ?? stage).getBoundingClientRect();
        return [left, top];
      });
      const clip = { x: x + 20, y: y + 20, width: 1, height: 1 };
      found = pixel(decodePng(await this.page.screenshot({ clip, captureBeyondViewport: false }))).slice(0, 3);
      if (found.every((value, channel) => Math.abs(value - wanted[channel]) <= 2)) return;
      await sleep(100);
    }
    assert.fail(`the picture is ${found}, not ${wanted}; the page says:\n${await this.read("body")}`);
  }

  /** Drops files on the page. Each is a name and its contents. `zone` is the part to drag them over first. */
  drop(files, zone = "") {
    const listed = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
    return this.page.evaluate(
      (listed, zone) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of listed) {
          dataTransfer.items.add(
            new File([new Uint8Array(bytes)], name, { type: name.endsWith(".webm") ? "video/webm" : "" }),
          );
        }
        if (zone) {
          dispatchEvent(new DragEvent("dragover", { dataTransfer }));
          const { top, bottom } = document.querySelector(zone).getBoundingClientRect();
          dispatchEvent(new DragEvent("dragover", { dataTransfer, clientY: (top + bottom) / 2 }));
        }
        const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
        document.querySelector(".cm-content").dispatchEvent(drop);
      },
      listed,
      zone,
    );
  }

  /** Chooses a kind of download, and returns the path of the file that the browser saves. */
  async download(kind, name) {
    rmSync(join(this.downloads, name), { force: true });
    await this.page.click("#download");
    await this.press(kind);
    for (let looks = 0; looks < 400; looks++) {
      // Firefox makes an empty file first.
      const path = join(this.downloads, name);
      if (statSync(path, { throwIfNoEntry: false })?.size > 0) return path;
      await sleep(50);
    }
    assert.fail(`${name} was not saved: ${await this.read("#notices")}`);
  }

  /** Waits until nothing is left to save, which is when the page no longer objects to being left. */
  async saved() {
    await this.shows("#saved", "draft saved");
    const mayLeave = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
    await this.page.waitForFunction(mayLeave, { polling: 50 });
  }

  async reload() {
    await this.saved();
    await this.page.reload();
  }
}

/**
 * Opens the site in a browser profile of its own. Nothing may go uncaught there, or be asked of another origin.
 * It starts on a link to a plain piece, as the examples are slow to draw on a CPU.
 * `answer` is typed into any prompt. `another` opens a second tab in the same profile.
 */
export const visit = async (test, { url = linkTo("black.sjon", flat("0, 0, 0")), prepare, answer } = {}) => {
  const downloadPath = mkdtempSync(join(folder, "downloads-"));
  const profile = await session.browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath } });
  const faults = [];
  test.after(async () => {
    await profile.close();
    assert.deepEqual(faults, []);
  });
  const openTab = async (address) => {
    const page = await profile.newPage();
    page.setDefaultTimeout(60_000);
    // A small window, since the picture is drawn on the CPU.
    await page.setViewport({ width: 800, height: 500 });
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("dialog", (dialog) => dialog.accept(answer));
    page.on("request", (request) => {
      const { origin } = new URL(request.url());
      if (origin !== "null" && origin !== new URL(HOME).origin) faults.push(request.url());
    });
    await prepare?.(page);
    await page.goto(address);
    return new Visit(page, downloadPath);
  };
  return Object.assign(await openTab(url), { another: (address = HOME) => openTab(address) });
};
