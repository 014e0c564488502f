// Says why a device refused a program, in plainer words than the browser's where there are any.

/** @import { Forms } from "./format/schema.js" */

/**
 * Whether a program uses each optional feature, as in `optional_features` in the crate's src/webgpu/device.rs.
 * @param {Forms} forms
 * @returns {Record<string, boolean>}
 */
const featureUses = ({ shaders, textures, querySets, renderPipelines }) => {
  const directives = shaders.flatMap(({ code }) => code.replace(/\/\/.*|\/\*[^]*?\*\//g, "").match(/\benable\s[^;]*/g));
  const extensions = directives.join().split(/\W+/);
  const blended = renderPipelines.flatMap(({ fragment }) => fragment?.targets ?? []).filter(({ blend }) => blend);
  /** @type {(formats: RegExp, usage?: number) => boolean} */
  const hasTexture = (formats, usage = 0) =>
    textures.some((texture) => formats.test(texture.format) && (texture.usage & usage) === usage);
  return {
    "shader-f16": extensions.includes("f16"),
    "primitive-index": extensions.includes("primitive_index"),
    "dual-source-blending": extensions.includes("dual_source_blending"),
    "texture-formats-tier1": hasTexture(/^[rgba]+16[us]norm$/),
    "depth32float-stencil8": hasTexture(/^depth32float-stencil8$/),
    "bgra8unorm-storage": hasTexture(/^(bgra8unorm|preferred-canvas-format)$/, GPUTextureUsage.STORAGE_BINDING),
    "rg11b10ufloat-renderable": hasTexture(/^rg11b10ufloat$/, GPUTextureUsage.RENDER_ATTACHMENT),
    "float32-filterable": textures.some(({ filtered }) => filtered),
    "float32-blendable": blended.some(({ format }) => format.endsWith("32float")),
    "timestamp-query": querySets.some(({ type }) => type === "timestamp"),
    "depth-clip-control": renderPipelines.some(({ primitive }) => primitive.unclippedDepth),
  };
};

/**
 * The features and the stated limits that the device lacks, in the native player's words.
 * @param {GPUDevice} device
 * @param {Forms} forms
 */
const shortfalls = ({ features, limits }, forms) => {
  const lacks = [];
  for (const [feature, isUsed] of Object.entries(featureUses(forms))) {
    if (isUsed && !features.has(feature)) lacks.push(`it lacks \`${feature}\``);
  }
  for (const [name, needed] of Object.entries(forms.limits)) {
    const offered = Reflect.get(
      limits,
      name.replace(/\dd$/, (end) => end.toUpperCase()),
    );
    if (name.startsWith("max") ? offered < needed : offered > needed) {
      const key = name.replace(/[A-Z]|\d/g, (start) => `-${start.toLowerCase()}`);
      lacks.push(`its \`${key}\` is ${offered}, and the program needs ${needed}`);
    }
  }
  return lacks;
};

/**
 * The first error in a program's shaders, if there is one.
 * @param {GPUDevice} device
 * @param {Forms} forms
 */
const shaderError = async (device, forms) => {
  for (const { name, code, supplied } of forms.shaders) {
    // The scope keeps this second attempt's error out of the console.
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ label: name, code: code + supplied });
    device.popErrorScope().catch(() => {});
    const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
    if (error) return error.message.trim();
  }
  return undefined;
};

/**
 * @param {GPUDevice} device
 * @param {Forms} forms
 * @param {string} message The browser's.
 */
export const explainRefusal = async (device, forms, message) => {
  const lacks = shortfalls(device, forms);
  if (lacks.length > 0) return `this GPU cannot run the program: ${lacks.join("; ")}`;
  // Chromium's message quotes a shader's error, but Firefox's says only "Parsing error".
  const error = await shaderError(device, forms);
  return error && !message.includes(error) ? error : message;
};
