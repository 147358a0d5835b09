// An image classifier, which runs model.onnx with ONNX Runtime Web.

import { readRgbPixels, resizeImage } from "./images_pixels.js";

/** @typedef {string} Label */

/** @type {Label[]} */
export const CLASSES = []; // @value
const IMAGE_SIZE = 154; // @value
const MIN_FAMILIARITY = 0.5; // @value

/** @typedef {HTMLImageElement | HTMLCanvasElement | HTMLVideoElement | ImageBitmapSource} ImageSource */

/** @type {Promise<{ runtime: any, session: any }> | undefined} */
let loadedModel;
/** @type {Promise<unknown>} */
let lastRun = Promise.resolve();

/** Loads the model from this module's directory. The first prediction does this by itself. */
export function load() {
  loadedModel ??= createSession().catch((error) => {
    loadedModel = undefined;
    throw error;
  });
  return loadedModel;
}

async function createSession() {
  // A bundler finds these three assets only if each name is a literal.
  const runtimeUrl = new URL("./ort.js", import.meta.url).href;
  const wasmUrl = new URL("./ort.wasm", import.meta.url).href;
  const modelUrl = new URL("./model.onnx", import.meta.url).href;
  const runtime = await import(/* @vite-ignore */ /* webpackIgnore: true */ runtimeUrl);
  runtime.env.wasm.numThreads = 1;
  runtime.env.wasm.wasmPaths = { wasm: wasmUrl };
  const options = { freeDimensionOverrides: { size: IMAGE_SIZE } };
  return { runtime, session: await runtime.InferenceSession.create(modelUrl, options) };
}

/**
 * Returns the results of `predict`, `probabilities` and `isUnfamiliar` from one run of the model.
 * @param {ImageSource} image An image, canvas, video, file or blob.
 */
export async function classify(image) {
  if (globalThis.HTMLImageElement && image instanceof HTMLImageElement) await image.decode();
  const bitmap = await createImageBitmap(image);
  const pixels = readRgbPixels(resizeImage(bitmap, IMAGE_SIZE));
  bitmap.close();
  const { runtime, session } = await load();
  const input = { pixels: new runtime.Tensor("uint8", pixels, [IMAGE_SIZE, IMAGE_SIZE, 3]) };
  const run = lastRun.then(() => session.run(input)); // A session allows one run at a time.
  lastRun = run.catch(() => {});
  const output = await run;
  /** @type {number[]} */
  const values = Array.from(output.probabilities.data);
  const entries = CLASSES.map((name, index) => [name, values[index]]);
  return {
    prediction: CLASSES[values.indexOf(Math.max(...values))],
    probabilities: /** @type {Record<Label, number>} */ (Object.fromEntries(entries)),
    isUnfamiliar: output.familiarity.data[0] < MIN_FAMILIARITY,
  };
}

/**
 * Returns the most probable class.
 * @param {ImageSource} image
 */
export async function predict(image) {
  return (await classify(image)).prediction;
}

/**
 * Returns the probability of each class, by name.
 * @param {ImageSource} image
 */
export async function probabilities(image) {
  return (await classify(image)).probabilities;
}

/**
 * Returns whether the image is "none of these": unlike the examples of every class.
 * @param {ImageSource} image
 */
export async function isUnfamiliar(image) {
  return (await classify(image)).isUnfamiliar;
}
