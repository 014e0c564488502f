// The package as npm would install it, in the small React site in site/: its types, a server, and Vite's build.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { build } from "vite";

import { pixel, repository, scratchFolder } from "./harness.js";
import { assertNear, events, GREEN, open, pack, screenshot, session, shader } from "./support.js";

const root = scratchFolder();
const installed = join(root, "node_modules/pngine-player");
const development = (name) => repository(`web/node_modules/${name}`);

cpSync(repository("web/test/site"), root, { recursive: true });
mkdirSync(installed, { recursive: true });
const archive = execFileSync("npm", ["pack", "--silent", repository("web")], { cwd: root, encoding: "utf8" }).trim();
execFileSync("tar", ["-xzf", join(root, archive), "-C", installed, "--strip-components=1"]);
for (const name of ["react", "react-dom", "@types"]) symlinkSync(development(name), join(root, "node_modules", name));

/** Green only if the optional part for the keyboard has come. Its control needs another part. */
const HERO = `(uniform :name level :value [1] :range [0 1])
  ${shader("return vec4f(0, f32(!key_down(65)) * s.level, 0, 1);", "struct S { level: f32 } var<uniform> s: S;")}`;

describe("the package", () => {
  it("has types for JSX", () => {
    const { stdout, status } = spawnSync(development(".bin/tsc"), { cwd: root, encoding: "utf8" });
    assert.deepEqual([stdout, status], ["", 0]);
  });

  it("plays in a production build of a React site, whose server renders the poster", async (test) => {
    const options = { root, base: "/site/", logLevel: "error" };
    await build(options);
    const output = { entryFileNames: "server.mjs" };
    await build({ ...options, build: { ssr: "server.tsx", outDir: "server", rolldownOptions: { output } } });
    // The server's bundle leaves the package out, so Node imports it as it was installed.
    assert.match(readFileSync(join(root, "server/server.mjs"), "utf8"), /import "pngine-player"/);
    const { html } = await import(pathToFileURL(join(root, "server/server.mjs")).href);
    assert.match(html, /<pngine-player [^>]*program="\/site\/hero.png"[^>]*><picture><img src="\/site\/poster.png"/);

    for (const name of readdirSync(join(root, "dist/assets"))) {
      session.serve(readFileSync(join(root, "dist/assets", name)), `site/assets/${name}`);
    }
    session.serve(await pack(HERO), "site/hero.png");
    session.serve(await pack(shader("return vec4f(1, 0, 0, 1);"), ["-s", "2x1"]), "site/poster.png");
    const index = readFileSync(join(root, "dist/index.html"), "utf8").replace(`id="root">`, (tag) => tag + html);
    const page = await open(test);
    await page.goto(session.serve(index, "site/index.html"));
    assert.deepEqual(await events(page), ["load"]);
    assertNear(pixel(await screenshot(page, 200, 100), 150, 60), GREEN);
    await page.click("main > button");
    await page.waitForFunction(`document.querySelector("output").textContent === "paused, with 1 control"`);
    // React would have replaced a tag that it could not hydrate, and that would have loaded again.
    assert.deepEqual(await events(page), ["load"]);
  });
});
