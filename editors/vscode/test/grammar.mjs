// Runs the grammar through the engine that VS Code colours with.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../syntaxes/sjon.tmLanguage.json")),
});
const grammar = await registry.loadGrammar("source.sjon");

/** Checks the scopes of the last token that has each text. */
function expectScopes(document, expected) {
  const scopes = {};
  let state = textmate.INITIAL;
  for (const line of document.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) scopes[line.slice(token.startIndex, token.endIndex)] = token.scopes.slice(1).join(" ");
    state = ruleStack;
  }
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, scopes[text]])), expected);
}

test("a document's own tokens", () => {
  expectScopes(`(texture :name sky :dimension 2d :size [-1.5e3 0xFF] #| "a" |# :mipmaps true) ; (b)`, {
    texture: "keyword.control.sjon",
    sky: "entity.name.function.sjon",
    ":size": "entity.other.attribute-name.sjon",
    "2d": "variable.other.sjon",
    "-1.5e3": "constant.numeric.sjon",
    "0xFF": "constant.numeric.sjon",
    ' "a" ': "comment.block.sjon",
    true: "constant.language.sjon",
    "; (b)": "comment.line.semicolon.sjon",
  });
});

test("each shader is coloured as its key says, wherever its string starts", () => {
  expectScopes(
    `(pass :code\n  """\n  @fragment fn fs() { let a = vec4f(1); }""")\n(pass :glsl """#define A\nvec3 b;""")`,
    {
      "@fragment": "meta.embedded.block.wgsl entity.other.attribute-name.wgsl",
      let: "meta.embedded.block.wgsl storage.type.wgsl",
      vec4f: "meta.embedded.block.wgsl support.type.wgsl",
      fs: "meta.embedded.block.wgsl entity.name.function",
      "#define": "meta.embedded.block.glsl keyword.control.directive.glsl",
      vec3: "meta.embedded.block.glsl support.type.glsl",
    },
  );
});

test("a shader ends at its quotes, even in a comment, and nothing else is taken for one", () => {
  expectScopes(
    `(a :code """x // note""" :first 1 :code """/* open""" :second 2)\n(frame :init [seed] :label """fn""")`,
    {
      ":first": "entity.other.attribute-name.sjon",
      ":second": "entity.other.attribute-name.sjon",
      seed: "variable.other.sjon",
      fn: "string.quoted.triple.sjon",
    },
  );
});
