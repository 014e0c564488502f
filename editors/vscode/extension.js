// Starts `pngine lsp` for documents and shaders, and starts it again when its settings change.

import { commands, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { locate } from "./locate.js";

/** @type {LanguageClient | undefined} */
let client;

/** @param {import("vscode").ExtensionContext} context */
export async function activate(context) {
  context.subscriptions.push(
    commands.registerCommand("pngine.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("pngine") && restart()),
    workspace.onDidGrantWorkspaceTrust(restart),
  );
  await restart();
}

export async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

async function restart() {
  await deactivate();
  const settings = workspace.getConfiguration("pngine");
  const trustedFolder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const command = locate(settings.get("command", "pngine"), trustedFolder);
  if (!command) {
    reportFailure();
    return;
  }
  const root = settings.get("root", "");
  // The server tells a shader by its extension, which a file that has never been saved lacks.
  const documentSelector = [
    { language: "sjon" },
    { language: "wgsl", scheme: "file" },
    { language: "glsl", scheme: "file" },
  ];
  client = new LanguageClient(
    "pngine",
    { command, args: root ? ["lsp", "--root", root] : ["lsp"] },
    { documentSelector },
  );
  try {
    await client.start();
  } catch {
    reportFailure();
  }
}

function reportFailure() {
  window.showErrorMessage(
    "pngine's language server did not start. Install pngine, or give its path in the user setting pngine.command.",
  );
}
