// The compiler as WebAssembly, against the native command. PNGINE says where that is.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Compiler, CompilerCrash } from "../src/compiler.js";
import { pieceAt, standIn } from "./stand-in.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const command = process.env.PNGINE ?? join(root, "target/debug/pngine");

const compiler = new Compiler();
const native = (...args) => new Uint8Array(execFileSync(command, [...args, "-o", "-"], { stdio: "pipe" }));
const posterPath = join(root, "docs/forest.png");
const poster = readFileSync(posterPath);
const single = (text, main = "art.sjon") => ({ main, files: { [main]: text } });
const dropped = (name, text) => [name, new TextEncoder().encode(text)];
const shader = (body) => single(`@fragment fn fs() -> @location(0) vec4f { ${body} }`, "a.wgsl");

test("every fixture packs to the very bytes that the command writes", async () => {
  for (const folder of ["fixtures", "fixtures/language"].map((folder) => join(root, folder))) {
    const piece = pieceAt(folder, "");
    for (const main of readdirSync(folder).filter((name) => name.endsWith(".sjon"))) {
      const wanted = native("pack", join(folder, main), "--poster", posterPath);
      const packed = await compiler.pack({ ...piece, main }, poster);
      assert.ok(Buffer.from(packed).equals(wanted), main);
    }
  }
});

test("places count UTF-16, and a piece with an error has no program", async () => {
  const text = "; 🎨\n(bufer :name b :size 4 :usage [vertex])";
  const { diagnostics, version } = await compiler.compile(single(text));
  const [{ from, to, code, fix }] = diagnostics;
  assert.deepEqual([text.slice(from, to), code, fix.text, version], ["bufer", "unknown-form", "buffer", null]);

  const piece = shader("/* 🎨 */ let a = 1; return vec4f(pngine.time * a);");
  const wgsl = piece.files["a.wgsl"];
  const offered = await compiler.complete(piece, "a.wgsl", wgsl.indexOf("me *"));
  assert.ok(wgsl.slice(offered.from, offered.to) === "ti" && offered.items.some((item) => item.label === "time"));
  assert.match((await compiler.hover(piece, "a.wgsl", wgsl.indexOf("time"))).markdown, /Seconds/);
  assert.equal((await compiler.definitions(piece, "a.wgsl", wgsl.indexOf("a);")))[0].from, wgsl.indexOf("a = 1"));
  const coloured = (await compiler.highlights(piece, "a.wgsl")).map(
    ([from, to, kind]) => `${wgsl.slice(from, to)} ${kind}`,
  );
  assert.ok(coloured.includes("let keyword") && coloured.includes("/* 🎨 */ comment"));
});

test("a PNG and its page open as pieces that compile", async () => {
  const piece = single(`(meta :title "Red") (pass-graph (pass :name main :code-file "./a.wgsl"))`);
  Object.assign(piece.files, shader("return vec4f(1, 0, 0, 1);").files);
  const png = await compiler.pack(piece, poster);
  for (const file of [["a.png", png], dropped("a.html", await compiler.page(png, "red"))]) {
    const opened = await compiler.open(shader(""), [file]);
    assert.deepEqual([opened.title, await compiler.diagnose(opened.piece)], ["Red", []]);
  }
  await assert.rejects(compiler.open(shader(""), [dropped("a.html", "nothing")]), /not a PNG/);
});

test("a Shadertoy record is imported", async () => {
  const code = "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }";
  const record = JSON.stringify({ info: { name: "Grey" }, renderpass: [{ type: "image", code }] });
  const { piece } = await compiler.open(shader(""), [dropped("grey.json", record)]);
  assert.ok(Object.values(piece.files).some((text) => text.includes(code)) && (await compiler.compile(piece)).version);
});

test("a model is imported, and one that lacks its buffer asks for it", async () => {
  const { piece } = await compiler.open(shader(""), [dropped("shard.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
  assert.ok(piece.main === "shard.sjon" && (await compiler.compile(piece)).version);
  const gltf = JSON.stringify({ asset: { version: "2.0" }, buffers: [{ uri: "data/mesh.bin", byteLength: 4 }] });
  const { missing } = await compiler.open(piece, [dropped("a.gltf", gltf)]);
  assert.deepEqual(missing, [{ file: "data/mesh.bin" }]);
});

test("a model asks for its materials and textures, and takes no other texture for a second download", async () => {
  const triangles = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1/1 3/1 2/1";
  const files = [dropped("m.obj", `mtllib m.mtl\n${triangles}`)];
  const lack = (file) => ({ importing: "m.obj", missing: [{ file }], canGoWithout: true });
  assert.deepEqual(await compiler.open(shader(""), files), lack("m.mtl"));
  files.push(dropped("m.mtl", "newmtl a\nmap_Kd maps/skin.png\nnewmtl b\nmap_Kd maps/skin-1.png"));
  files.push(["skin-1.png", poster]);
  assert.deepEqual(await compiler.import("m.obj", files), lack("maps/skin.png"));
  const { piece, notes } = await compiler.import("m.obj", [["skin (1).png", poster], ...files]);
  assert.deepEqual([notes, await compiler.diagnose(piece)], [[], []]);
});

test("files of one name in two folders of a zip do not replace each other", async () => {
  const files = ["day/sky.png", "night/sky.png"].map((name) => [name, poster]);
  const { piece, overwrites } = await compiler.addFiles(shader(""), files);
  assert.deepEqual([overwrites, "day/sky.png" in piece.files, "night/sky.png" in piece.files], [false, true, true]);
});

test("a control starts at the shader's number as that was written, and is a colour only if it can be", async () => {
  const uniforms = "uniform float speed = 0.1; uniform vec3 glow = vec3(2.0, 0.5, 0.0);";
  const piece = single(`${uniforms} void mainImage(out vec4 c, vec2 p) { c = vec4(glow, speed); }`, "a.glsl");
  for (const [name, rest] of Object.entries({ speed: "[0.1] :range [0 1]", glow: "[2 0.5 0] :range [0 4]" })) {
    const { piece: added } = await compiler.addControl(piece, name, true);
    assert.ok(added.files["a.sjon"].includes(`(uniform :name ${name} :value ${rest})`), added.files["a.sjon"]);
    assert.deepEqual(await compiler.diagnose(added), []);
  }
});

test("a second document is not ignored in silence", async () => {
  const { notes } = await compiler.addText(single(""), "other.sjon");
  assert.deepEqual(notes, ["Added `other.sjon`. It plays as a layer once a `piece` form in `art.sjon` names it."]);
});

test("inputs and pieces are completed and explained, in a layer's own files too", async () => {
  const wgsl = "@fragment fn fs() -> @location(0) vec4f { return textureLoad(NAME, vec2(0), 0); }";
  const files = {
    "art.sjon": `(piece :name coral :file "in/fx.sjon") (pass-graph (pass :name main :code "${wgsl.replace("NAME", "coral")}"))`,
    "in/fx.sjon": `(input :name footage) (pass-graph (pass :name main :code-file "fx.wgsl"))`,
    "in/fx.wgsl": wgsl.replace("NAME", "footage"),
  };
  const piece = { main: "art.sjon", files };
  assert.deepEqual(await compiler.diagnose(piece), []);
  for (const [file, word] of [
    ["art.sjon", "piece"],
    ["art.sjon", "coral,"],
    ["in/fx.sjon", "input"],
    ["in/fx.wgsl", "footage"],
  ]) {
    const offset = files[file].indexOf(word) + 2;
    const { items } = await compiler.complete(piece, file, offset);
    assert.ok(
      items.some(({ label }) => label === word.replace(",", "")),
      `${word} in ${file}`,
    );
    assert.match((await compiler.hover(piece, file, offset)).markdown, /piece|input/, `${word} in ${file}`);
  }
});

test("of documents that are dropped together, one that another names is a layer", async () => {
  const inner = shader("return vec4f(1);").files["a.wgsl"];
  const layer = [dropped("a.wgsl", inner), dropped("a.sjon", `(pass-graph (pass :name main :code-file "a.wgsl"))`)];
  const { piece } = await compiler.open(single(""), [...layer, dropped("z.sjon", `(piece :name a :file "a.sjon")`)]);
  assert.deepEqual([piece.main, await compiler.diagnose(piece)], ["z.sjon", []]);
  const added = await compiler.addFiles(single(""), layer);
  assert.equal(added.piece.files["art.sjon"].trim(), `(piece :name a_layer :file "a.sjon")`);
  assert.deepEqual(await compiler.diagnose(added.piece), []);
});

test("an image or a video that the piece wants for something else does not go to its input", async () => {
  const piece = single(
    `(input :name footage :file "a.png") (data :name d :file "a.png") (audio :name s :file "s.mp4")`,
  );
  const image = (name) => [name, readFileSync(join(root, "fixtures/language/assets/quad.png"))];
  const supplied = await compiler.open(piece, [image("a.png")]);
  const filled = await compiler.open(supplied.piece, [image("b.png")]);
  assert.deepEqual([supplied.fillsInput, filled.fillsInput], [false, true]);
  assert.deepEqual(Object.keys(filled.piece.files), ["art.sjon", "a.png", "b.png"]);
  assert.equal((await compiler.open(filled.piece, [image("a.png")])).fillsInput, false);
  const inputs = await Promise.all(["s.mp4", "t.mp4"].map((name) => compiler.inputForVideo(piece, name)));
  assert.deepEqual(inputs, [null, "footage"]);
});

test("dropped files go to the paths that a piece names, whatever a browser has called them", async () => {
  const paths = ["maps/a.jpg", "a-2.jpg", "b.jpg", "c.jpg", "d.jpg"];
  const piece = single(paths.map((path, at) => `(data :name d${at} :file "./${path}")`).join("\n"));
  const names = ["a.jpg", "a-2.jpg", "b (1).jpg", "c(12).jpeg", "D-2.JPG"];
  const { piece: filled, title } = await compiler.open(piece, names.map((name) => dropped(name, name)).reverse());
  assert.deepEqual(
    [title, ...paths.map((path) => new TextDecoder().decode(filled.files[path]))],
    [undefined, ...names],
  );
});

test("a link's photo and song lose their metadata, even unused ones, and pack to the same program", async () => {
  const tagged = (source, ...flags) =>
    execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", source, ...flags, "-"]);
  const song = tagged("sine=d=0.2", "-metadata", "artist=Fern Lane", "-f", "mp3");
  const jpeg = tagged("color=s=8x8", "-frames:v", "1", "-f", "mjpeg");
  const exif = Buffer.from("\xFF\xE1\0\x1FExif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0Fern Lane", "latin1");
  const photo = Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]);
  const bare = shader("");
  const { piece } = await compiler.open(bare, Object.entries({ "photo.jpg": photo, "song.mp3": song }));
  Object.assign(
    piece.files,
    shader("return textureSample(photo_image, samp, vec2(0.5)) * audio_bass(song_sound);").files,
  );
  piece.files["unused.jpg"] = photo;

  const stripped = await compiler.strip(piece);
  const tellers = ({ files }) => Object.keys(files).filter((name) => Buffer.from(files[name]).includes("Fern Lane"));
  assert.deepEqual([tellers(piece), tellers(stripped)], [["photo.jpg", "song.mp3", "unused.jpg"], []]);
  assert.deepEqual(await compiler.pack(stripped, poster), await compiler.pack(piece, poster));
});

test("input as deep as the limits allow fits the stack", async () => {
  const nested = (open, inside, close, depth) => open.repeat(depth) + inside + close.repeat(depth);
  assert.deepEqual(
    await compiler.diagnose(shader(`var a = 1.0; return vec4f(${nested("(a + ", "a", ")", 100)});`)),
    [],
  );
  for (const piece of [
    shader(`var a = 1.0; return vec4f(a${" + a".repeat(500)});`),
    single(`(define :name N :value ${nested("(+ 1 ", "1", ")", 255)}) ${nested("(a ", "", ")", 1023)}`),
    single(`void mainImage(out vec4 c, vec2 p) { c = vec4(${nested("(p.x + ", "1.", ")", 100)}); }`, "a.glsl"),
  ]) {
    assert.ok(Array.isArray(await compiler.diagnose(piece)));
  }
});

test("after a call that never ends, a new worker is given the whole piece", async () => {
  const [impatient, piece] = [new Compiler({ timeout: 1 }), shader("return vec4f();")];
  assert.deepEqual(await impatient.diagnose(piece), []);
  standIn.isStuck = true;
  await assert.rejects(impatient.diagnose(piece), CompilerCrash);
  standIn.isStuck = false;
  assert.ok((await impatient.compile(piece)).version);
});
