// Tells the faults of the browser's software adapter from the player's.

import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

import { BINARY, decodePng, IS_FIREFOX, stillFlags } from "./harness.js";

/** What in a document's text calls for each optional feature. */
const FEATURES = {
  "primitive-index": /enable\s[^;]*primitive_index/,
  "dual-source-blending": /enable\s[^;]*dual_source_blending/,
  "shader-f16": /enable\s[^;]*f16/,
  "timestamp-query": /:type timestamp/,
  "depth-clip-control": /:unclipped-depth true/,
  "depth32float-stencil8": /depth32float-stencil8/,
  "float32-blendable": /:format (r|rg|rgba)32float \(blend/,
  "texture-formats-tier1": /:format (r|rg|rgba)16[us]norm/,
};

/**
 * The features and stated limits that the adapter lacks, in words; empty if it can run the document.
 * @param {import("puppeteer-core").Page} page
 * @param {string} document Its path.
 */
export const adapterLacks = async (page, document) => {
  const { features, limits } = await page.evaluate(
    () =>
      (window.offered ??= navigator.gpu.requestAdapter().then((adapter) => {
        const limits = {};
        for (const name in adapter.limits) limits[name.toLowerCase()] = adapter.limits[name];
        return { features: [...adapter.features], limits };
      })),
  );
  const text = readFileSync(document, "utf8").replace(/^\s*;.*/gm, "");
  const missing = Object.keys(FEATURES).filter(
    (feature) => FEATURES[feature].test(text) && !features.includes(feature),
  );
  const stated = [...(/\(limits\s[^]*?\)/.exec(text)?.[0] ?? "").matchAll(/:(max-[\w-]+)\s+(\d+)/g)];
  const short = stated.flatMap(([, name, needed]) => {
    const offered = limits[name.replaceAll("-", "")];
    return offered < +needed ? [`its ${name} is ${offered}, and the document needs ${needed}`] : [];
  });
  return [...missing.map((feature) => `it lacks ${feature}`), ...short].join("; ");
};

/**
 * The native player's picture on the browser's Vulkan driver. Firefox uses the system's, and Chromium's lies beside its
 * executable. Linux only.
 * @param {import("puppeteer-core").Page} page
 * @param {Uint8Array} input A packed PNG.
 * @param {import("./harness.js").Still} still
 */
export const renderOnSameDriver = (page, input, still) => {
  const executable = realpathSync(`/proc/${page.browser().process().pid}/exe`);
  const swiftShader = { VK_DRIVER_FILES: join(dirname(executable), "vk_swiftshader_icd.json") };
  const env = { ...process.env, ...(IS_FIREFOX ? {} : swiftShader) };
  return decodePng(
    execFileSync(BINARY, ["render", "-", "-o", "-", ...stillFlags(still)], { input, env, stdio: "pipe" }),
  );
};
