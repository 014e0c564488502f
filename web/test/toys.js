// A shader from compute.toys, whose inputs are made of the pointer and the keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";

import { pixel, pngine, repository } from "./harness.js";
import { loaded, pointsOf, session, shown, write } from "./support.js";

const BYTES = readFileSync(repository("fixtures/language/assets/toy-bytes.wgsl"), "utf8");
const TOY = `${BYTES}
@compute @workgroup_size(16, 16) fn show(@builtin(global_invocation_id) id: uint3) {
  textureStore(screen, id.xy, bytes(float3(float(mouse.pos.x), float(mouse.click), float(keyDown(65)))));
}`;

describe("a toy", () => {
  it("follows a drag, and reads a key", async (test) => {
    const file = await pngine("pack", write("toy.wgsl", TOY), "-o", "-", "--poster", "none");
    const page = await loaded(test, session.serve(file));
    const draw = async () => pixel(await shown(page, "await waitFrames(2); await player.draw()")).slice(0, 3);
    const at = await pointsOf(page);
    await page.mouse.move(...at(30, 25));
    assert.deepEqual(await draw(), [6, 0, 0]);
    await page.mouse.down();
    await page.keyboard.down("a");
    assert.deepEqual(await draw(), [3, 1, 1]);
    await page.mouse.move(...at(80, 25));
    assert.deepEqual(await draw(), [9, 1, 1]);
    await page.mouse.up();
    await page.keyboard.up("a");
    await page.mouse.move(...at(10, 25));
    assert.deepEqual(await draw(), [9, 0, 0]);
  });
});
