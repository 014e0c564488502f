// The built site in a real browser, and what a visitor does there. SITE names its folder, and PNGINE the command.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateRawSync } from "node:zlib";

import { decodePng, pixel, repository, scratchFolder, startBrowser } from "../../web/test/harness.js";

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
    const has = (selector, text) => [...document.querySelectorAll(selector)].some((it) => it.innerText.includes(text));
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
    await this.page.keyboard.sendCharacter(text);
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
      const { x, y } = await (await this.page.$("#stage")).boundingBox();
      const clip = { x: x + 20, y: y + 20, width: 1, height: 1 };
      found = pixel(decodePng(await this.page.screenshot({ clip, captureBeyondViewport: false }))).slice(0, 3);
      if (found.every((value, channel) => Math.abs(value - wanted[channel]) <= 2)) return;
      await sleep(100);
    }
    assert.fail(`the picture is ${found}, not ${wanted}; the page says:\n${await this.read("body")}`);
  }

  /** Drops files on the page. Each is a name and its contents. */
  drop(files) {
    const listed = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
    return this.page.evaluate((listed) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of listed) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      document.querySelector(".cm-content").dispatchEvent(drop);
    }, listed);
  }

  /** Chooses a kind of download, and returns the path of the file that the browser saves. */
  async download(kind, name) {
    await this.page.click("#download");
    await this.press(kind);
    for (let looks = 0; looks < 400; looks++) {
      if (readdirSync(this.downloads).includes(name)) return join(this.downloads, name);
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
 * It starts on a link to a plain piece, as the examples are slow to draw on a CPU. `another` opens a second tab in the same profile.
 */
export const visit = async (test, { url = linkTo("black.sjon", flat("0, 0, 0")), prepare } = {}) => {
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
    page.on("dialog", (dialog) => dialog.accept());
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
