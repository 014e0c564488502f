// When the extension starts the server, and which program it runs.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url)));
const [{ text: bundle }] = buildSync({
  entryPoints: [fileURLToPath(new URL("../extension.js", import.meta.url))],
  bundle: true,
  platform: "node",
  packages: "external",
  write: false,
}).outputFiles;

// The workspace holds a program of the same name as the installed one.
const root = mkdtempSync(join(tmpdir(), "pngine-"));
const [folder, installed] = [join(root, "workspace"), join(root, "bin")];
const PROGRAM = process.platform === "win32" ? "pngine.exe" : "pngine";
for (const place of [folder, installed]) {
  mkdirSync(place);
  writeFileSync(join(place, PROGRAM), "", { mode: 0o755 });
}
process.chdir(folder);
after(() => {
  process.chdir(tmpdir());
  rmSync(root, { recursive: true });
});

/** Activates the extension with stand-ins for VS Code, and gives the programs that it ran and its messages. */
async function activate({ path, command = "pngine", isTrusted = false }) {
  const seen = [];
  const standIns = {
    vscode: {
      commands: { registerCommand() {} },
      window: { showErrorMessage: () => seen.push("an error") },
      workspace: {
        isTrusted,
        workspaceFolders: [{ uri: { fsPath: folder } }],
        getConfiguration: () => ({ get: (key, fallback) => (key === "command" ? command : fallback) }),
        onDidChangeConfiguration() {},
        onDidGrantWorkspaceTrust() {},
      },
    },
    "vscode-languageclient/node": {
      LanguageClient: class {
        constructor(_name, server) {
          this.start = () => seen.push(server.command);
        }
      },
    },
  };
  const extension = {};
  const require = createRequire(import.meta.url);
  new Function("module", "require", bundle)(extension, (name) => standIns[name] ?? require(name));
  process.env.PATH = path.join(delimiter);
  await extension.exports.activate({ subscriptions: [] });
  return seen;
}

test("a file of any of its languages activates it", () => {
  for (const { id } of manifest.contributes.languages) {
    assert.ok(manifest.activationEvents.includes(`onLanguage:${id}`), id);
  }
});

test("a workspace's settings cannot choose the program", () => {
  assert.equal(manifest.contributes.configuration.properties["pngine.command"].scope, "machine");
});

test("a name is found on the PATH, and never in the workspace", async () => {
  assert.deepEqual(await activate({ path: ["", ".", installed] }), [join(installed, PROGRAM)]);
  assert.deepEqual(await activate({ path: ["", "."], isTrusted: true }), ["an error"]);
});

test("a relative path needs a trusted workspace, and an absolute one does not", async () => {
  assert.deepEqual(await activate({ path: [], command: "./pngine" }), ["an error"]);
  assert.deepEqual(await activate({ path: [], command: "./pngine", isTrusted: true }), [join(folder, PROGRAM)]);
  assert.deepEqual(await activate({ path: [], command: join(installed, "pngine") }), [join(installed, PROGRAM)]);
});
