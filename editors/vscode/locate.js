// Finds the program that the setting `pngine.command` names.
//
// Node would look for a bare name in the server's working folder, which is the workspace: always on Windows, and
// elsewhere if the PATH has a relative entry. A stranger's workspace must not supply the program.

import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The absolute path of `command`, if there is such a program.
 * @param {string} command A name on the PATH, or a path.
 * @param {string | undefined} trustedFolder Where a relative path starts. With none, such a path is refused.
 */
export function locate(command, trustedFolder) {
  /** @type {string[]} */
  let paths = [];
  if (isAbsolute(command)) {
    paths = [command];
  } else if (basename(command) === command) {
    // Windows allows quotes around an entry.
    const folders = (process.env.PATH ?? "").split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, "$1"));
    paths = folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, command));
  } else if (trustedFolder) {
    paths = [join(trustedFolder, command)];
  }
  return paths.flatMap((path) => (process.platform === "win32" ? [`${path}.exe`, path] : path)).find(isProgram);
}
